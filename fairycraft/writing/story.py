"""A whole story: an outline, then each page sentence by sentence, ranking at every one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fairycraft.book.model import Book, Outline
from fairycraft.book.prose import reading_level, words
from fairycraft.writing import drafts, steering
from fairycraft.writing.context import Tokens
from fairycraft.writing.continuing import Turn, continuation
from fairycraft.writing.cowriter import Commission, CoWriter, NoSuggestion
from fairycraft.writing.features import Setting
from fairycraft.writing.wishes import Caret, Effort, Wish
from fairycraft.writing.wording import wording
from fairycraft.writing.writer import Draft

_ONE_OF_EIGHT = Effort(candidates=8, shown=1)
_PARTS = ("beginning", "middle", "end")
_PLAN_TOKENS, _PLAN_WORDS, _PLAN_AGE = 48, 5, 9
_PREMISE_TOKENS = 300
_CLOSING = re.compile(
    r"\b(ever after|from (that \w+|then) on|in the end|ever since|good ?night|^\W*and so)\b", re.I
)


def outline(cowriter: CoWriter, book: Book, pages: int) -> Outline:
    """The book's outline for that many pages. Parts that the writer has filled in are kept."""
    vocabulary, lines = cowriter.writer.vocabulary, wording()["outline"]
    premise = vocabulary.first(f"{book.notes} {Caret.at_end(book).story}", _PREMISE_TOKENS).strip()

    def ask(title: str, notes: str = "") -> str:
        return str(lines["ask"]).format(title=title, notes=notes).strip()

    def listed(parts: dict[str, str]) -> str:
        return "\n".join(
            f"{lines['labels'][part]}: {parts[part]}".strip() for part in _PARTS if part in parts
        )

    turns = [turn for one in lines["examples"] for turn in (ask(one["title"]), listed(one))]
    turns.append(ask(vocabulary.first(book.title, _PLAN_TOKENS), premise))
    parts: dict[str, str] = {}
    for part in _PARTS:
        prompt = vocabulary.chat(wording()["system"], turns, listed(parts | {part: ""}))
        setting = Setting(" ".join([f"{book.title}.", premise, *parts.values()]), _PLAN_AGE)
        parts[part] = getattr(book.outline, part, "") or _plan(cowriter, prompt, setting, book)
    return Outline(**parts, pages=pages)


def _plan(cowriter: CoWriter, prompt: Tokens, setting: Setting, book: Book) -> str:
    vocabulary = cowriter.writer.vocabulary
    examples = " ".join(" ".join(one.values()) for one in wording()["outline"]["examples"])

    def tidy(draft: Draft) -> str | None:
        text = drafts.continuing("", draft, _PLAN_WORDS)
        return None if not text or setting.repeats(text) else text

    commission = Commission(
        prompt,
        setting,
        _PLAN_TOKENS,
        is_finished=lambda text: drafts.finished_part("", text, _PLAN_WORDS) is not None,
        tidy=tidy,
        steers=[
            steering.for_age(vocabulary, _PLAN_AGE),
            steering.without_echoes(vocabulary, prompt),
            steering.away_from(vocabulary, examples * 2, spared=setting.before),
        ],
        aim=book.title,
        aim_share=0.3,
    )
    return cowriter.write(commission, _ONE_OF_EIGHT)[0].text


def page_sentences(cowriter: CoWriter, caret: Caret, is_last: bool) -> Iterator[str]:
    """Sentences that fill the page from the caret on. Only the last page closes the story."""
    level = reading_level(caret.book.age)
    full = level.words_per_page - level.words_per_sentence * (3 if is_last else 1) // 2
    while len(words(caret.before)) < full or not drafts.between_sentences(caret.before):
        commission = continuation(
            cowriter,
            caret,
            Wish(),
            _turn(caret),
            allows=lambda text: not _CLOSING.search(text),
        )
        try:
            sentence = cowriter.write(commission, _ONE_OF_EIGHT)[0].text
        except NoSuggestion:
            if not caret.before:
                raise
            break  # a short page is better than no story
        caret = replace(caret, before=caret.before + sentence)
        yield sentence
    if is_last:
        commission = continuation(cowriter, caret, Wish(ending=True))
        yield cowriter.write(commission, _ONE_OF_EIGHT)[0].text


def _turn(caret: Caret) -> Turn | None:
    """The middle and the end are marked on their first page."""
    stage = caret.stage
    is_new = not caret.before and stage != replace(caret, page=caret.page - 1).stage
    return stage if is_new and stage != "beginning" else None
