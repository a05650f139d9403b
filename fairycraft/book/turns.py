"""The places where a page may turn, and how much a turn at each would disturb the story."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from fairycraft.book import prose
from fairycraft.book.manuscript.lines import LONGEST_LINE

ENORMOUS = 120  # words; only a sentence longer than this may run over a page
_LONG_SPEECH = 30  # words

# What it costs to turn the page at each kind of place.
_SCENE_END = -6.0  # one that the writer marked
_PARAGRAPH_END = 0.0
_SENTENCE_END = 2.0
_MID_SPEECH = 2.5  # on top of that
_LEAD_IN = 3.0  # a paragraph that stops at “…and their names were:”
_PAUSE = 8.0  # a comma, or the end of a line of verse
_MID_PHRASE = 14.0

_PARAGRAPH = re.compile(r"(?:[^\n]+\n?)+\n*")
_LINE = re.compile(r"[^\n]+\n*")
_STOP_IN_SPEECH = re.compile(r".+?(?:\b[a-z]{2,}[.!?] (?=[A-Z])|\Z)", re.S)
_CLAUSE_END = re.compile(r"(?<=[,;:] )")
_FEW_WORDS = re.compile(r"(?:\S+\s*){1,10}")
_QUOTE = re.compile(r"""(?P<opens>(?<![\w.,!?;])["“'‘](?=\w))|["”]|(?<=[.,!?;])['’]""")

_TIME_PASSES = re.compile(
    r"(?:\w+,? ){0,4}?(?:(?:one|next|that|following|same|second|third|in the|towards?) (?:\w+ )?"
    r"(?:day|morning|afternoon|evening|night|spring|summer|autumn|winter)"
    r"|meanwhile|meantime|later|at last|at length|suddenly|by and by|presently)\b",
    re.I,
)
_SETS_A_SCENE = re.compile(r"(?:When|After|Now|So|And so|As|At|In|On|While)\b")
_CARRIES_ON = re.compile(r"(?:He|She|They|His|Her|Their|It|And(?! so)|But|Yet|If|For)\b")


@dataclass(frozen=True)
class Passage:
    """Text that stays on one page, usually a sentence, with the space that follows it."""

    text: str
    words: int
    turn_cost: float  # of turning the page after it


def passages(section: str) -> list[Passage]:
    """Cut `section` wherever a page could turn. The passages, joined, are exactly `section`."""
    cuts = [cut for paragraph in _PARAGRAPH.findall(section) for cut in _cuts(paragraph)]
    return [
        Passage(text, len(prose.words(text)), cost - _scene_change(text.rstrip(), following))
        for (text, cost), (following, _) in pairwise([*cuts, ("", 0.0)])
    ]


def _cuts(paragraph: str) -> Iterator[tuple[str, float]]:
    """A paragraph's passages, each with what the layout says of a turn after it."""
    lines = _LINE.findall(paragraph)
    *inner, last = [
        piece
        for line in lines
        for piece in ([line] if len(lines) > 1 and len(line) <= LONGEST_LINE else _pieces(line))
    ]
    mid_speech = False
    for text in inner:
        for quote in _QUOTE.finditer(text):
            mid_speech = quote["opens"] is not None
        if prose.ends_sentence(text):
            yield text, _SENTENCE_END + _MID_SPEECH * mid_speech
        else:
            is_pause = text.endswith("\n") or not text.rstrip()[-1:].isalnum()
            yield text, _PAUSE if is_pause else _MID_PHRASE
    if not inner and len(last) < 60 and last.rstrip()[-1:].isalnum():
        yield last, _PAUSE  # a heading belongs with what follows it
    elif last.endswith("\n\n\n"):
        yield last, _SCENE_END
    else:
        yield last, _PARAGRAPH_END if prose.ends_sentence(last) or len(lines) > 1 else _LEAD_IN


def _pieces(line: str) -> Iterator[str]:
    for whole in prose.sentences(line):
        # A quotation comes whole, but a long speech may need more than one page.
        is_long = len(whole.split()) > _LONG_SPEECH
        for sentence in _STOP_IN_SPEECH.findall(whole) if is_long else [whole]:
            if len(sentence.split()) <= ENORMOUS:
                yield sentence
            else:
                for clause in _CLAUSE_END.split(sentence):
                    yield from _FEW_WORDS.findall(clause)


def _scene_change(before: str, after: str) -> float:
    """How strongly the wording says that a new scene starts between two sentences.

    The weights are log odds, fitted on the tuning half of benchmarks/page_breaks.py's tales.
    """
    was_speech = before.endswith(prose.CLOSING_QUOTES)
    talk_is_over = was_speech and not after.startswith(prose.OPENING_QUOTES)
    return (
        0.7 * bool(_TIME_PASSES.match(after))
        + 0.5 * bool(_SETS_A_SCENE.match(after))
        - 0.8 * bool(_CARRIES_ON.match(after))
        + 0.9 * talk_is_over
        - 0.3 * ("?" in before[-2:])
    )
