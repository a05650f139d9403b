"""Saying a selected passage again: simpler, shorter, more vivid, or as told."""

from collections.abc import Callable
from dataclasses import replace

from fairycraft.book.prose import words
from fairycraft.errors import FairyCraftError
from fairycraft.writing import drafts, steering
from fairycraft.writing.cowriter import Commission, CoWriter
from fairycraft.writing.features import Setting
from fairycraft.writing.lexicon import content_words, is_english, reading_age
from fairycraft.writing.wishes import Caret, Manner
from fairycraft.writing.wording import wording
from fairycraft.writing.writer import Draft

MOST_WORDS = 150
_SAME_SUBJECT = 0.55  # cosine similarity to the original
_DIRECTION_TOKENS = 60

# Whether a draft did as it was asked, given the original.
_OBEYS: dict[Manner, Callable[[str, str], bool]] = {
    "simpler": lambda new, old: (
        len(words(new)) <= len(words(old)) + 2
        and (not is_english(old) or reading_age(new) < reading_age(old))
    ),
    "shorter": lambda new, old: len(words(new)) < len(words(old)),
    "vivid": lambda new, old: len(content_words(new)) > len(content_words(old)),
    "as_told": lambda new, old: True,
}


def rewriting(
    cowriter: CoWriter, caret: Caret, selection: str, manner: Manner, direction: str = ""
) -> Commission:
    """`selection` stands at the caret, between its `before` and its `after`."""
    if not 0 < len(words(selection)) <= MOST_WORDS:
        raise FairyCraftError(f"Select up to {MOST_WORDS} words on the page, then try again.")
    if manner == "as_told" and not direction.strip():
        raise FairyCraftError("Say how it should be rewritten, such as “make it rhyme”.")
    vocabulary, lines = cowriter.writer.vocabulary, wording()["rewrite"]
    original = " ".join(selection.split())
    setting = Setting(caret.story, caret.book.age, f"{selection} {caret.following}")
    meaning = cowriter.embed([original])[0]

    def tidy(draft: Draft) -> str | None:
        finished = replace(draft, ended=draft.ended or _has_paragraph(draft.text))
        text = drafts.replacing(selection, finished, setting.whole)
        if not text or words(text) == words(original) or not _OBEYS[manner](text, original):
            return None
        return text if cowriter.embed([text])[0] @ meaning >= _SAME_SUBJECT else None

    how = lines[manner]["how"].format(direction=vocabulary.first(direction, _DIRECTION_TOKENS))
    turns = [
        turn
        for example in lines[manner]["examples"]
        for turn in (f"{example.get('how', how)}\n\n{example['old']}", example["new"])
    ]
    return Commission(
        vocabulary.chat(lines["system"], [*turns, f"{how}\n\n{original}"]),
        setting,
        most_tokens=2 * len(vocabulary.encode(original)) + 24,
        is_finished=_has_paragraph,
        tidy=tidy,
        steers=[steering.away_from(vocabulary, " ".join(turns[1::2]) * 2, f"{original} {how}")],
        aim=original,
    )


def _has_paragraph(text: str) -> bool:
    return "\n\n" in text.lstrip()
