"""Going on from the caret: a sentence, the rest of the page, or an ending."""

from collections.abc import Callable
from typing import Literal

from fairycraft.book.prose import reading_level, words
from fairycraft.writing import drafts, steering
from fairycraft.writing.briefing import briefing
from fairycraft.writing.cowriter import Commission, CoWriter
from fairycraft.writing.features import Setting
from fairycraft.writing.lexicon import is_english
from fairycraft.writing.wishes import Caret, Wish
from fairycraft.writing.wording import wording
from fairycraft.writing.writer import Draft

# Moments of a story that start with words of their own.
Turn = Literal["first", "event", "middle", "end", "last"]

_SENTENCE_TOKENS = 48
_LEAST_WORDS = 3
_WORN_SENTENCES = 6
_PLAN_SHARE = 0.3
_STALE = 0.7  # a candidate less fresh than this only goes round in a circle


def continuation(
    cowriter: CoWriter,
    caret: Caret,
    wish: Wish,
    turn: Turn | None = None,
    allows: Callable[[str], bool] = lambda text: True,
) -> Commission:
    book, vocabulary = caret.book, cowriter.writer.vocabulary
    prompt = briefing(caret, wish.direction, wish.ending, vocabulary, cowriter.progress)
    setting = Setting(caret.story, book.age, caret.following)
    least_words = _least_words(caret, wish)
    # The story's own subjects may come up again and again.
    subjects = " ".join([book.title, wish.direction, caret.plan, *(one.name for one in book.cast)])

    def tidy(draft: Draft) -> str | None:
        text = drafts.continuing(caret.before, draft, least_words)
        if not text or setting.repeats(text) or not allows(text):
            return None
        if setting.freshness(text) < _STALE and not wish.direction:
            return None
        return f"{text} " if caret.after[:1].strip() else text

    return Commission(
        prompt,
        setting,
        most_tokens=_SENTENCE_TOKENS + least_words * 3 // 2,
        is_finished=lambda text: drafts.finished_part(caret.before, text, least_words) is not None,
        tidy=tidy,
        steers=[
            steering.for_age(vocabulary, book.age),
            steering.without_echoes(vocabulary, prompt),
            steering.away_from(vocabulary, "".join(setting.recent[-_WORN_SENTENCES:]), subjects),
            steering.towards(vocabulary, wish.direction if caret.story else subjects),
        ],
        openers=_openers(caret, wish, turn),
        subjects=subjects,
        aim=_aim(caret, wish),
        aim_share=Commission.aim_share if wish.direction else _PLAN_SHARE,
    )


def _aim(caret: Caret, wish: Wish) -> str:
    """The outline guides a page's first sentence and the story's last, or each would repeat it."""
    premise = "" if caret.story else f"{caret.book.title} {caret.book.notes}".strip()
    return wish.direction or (caret.plan if wish.ending or not caret.before else "") or premise


def _openers(caret: Caret, wish: Wish, turn: Turn | None) -> list[str]:
    if not caret.story:
        turn = "first"
    elif wish.ending or wish.direction:
        turn = "last" if wish.ending else "event"
    if not turn or not drafts.between_sentences(caret.story) or not is_english(caret.story):
        return [""]
    openers: list[str] = wording()["openers"][turn]
    if caret.plan and turn == "first":  # left free, the model would recite the outline
        openers = list(filter(None, openers))
    return [f" {opener}" if opener and caret.story else opener for opener in openers]


def _least_words(caret: Caret, wish: Wish) -> int:
    if not wish.rest_of_page:
        return _LEAST_WORDS if drafts.between_sentences(caret.before) else 1
    level = reading_level(caret.book.age)
    room = level.words_per_page - len(words(caret.before)) - len(words(caret.after))
    return max(room - level.words_per_sentence // 2, level.words_per_sentence)
