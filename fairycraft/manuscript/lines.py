"""Telling a poet's line ends from those that only mark where the margin was."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from fairycraft.book import prose
from fairycraft.manuscript.marked_text import LINE_BREAK

LONGEST_LINE = 100  # characters; anything longer is a paragraph
WIDE = 58  # verse is seldom wider than this, and a typed page seldom narrower
_NARROW = 20  # no margin is this tight
_FULL = 0.8  # well under 1, since not every margin is counted in characters

_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) ")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w*")
_INNER_STOP = re.compile(r"""[a-z]{3}[.!?]["”'’]? +["“'‘]?[A-Z]""")
_LEANS_ON_NEXT_WORD = re.compile(r"\b(?:a|an|the|of|to|and|his|my|their|with|was|had|for|at)$")
_OPENS_A_PHRASE = re.compile(
    r"(?:and|but|or|the|an?|to|in|on|with|for|from|over|under|like|as|when|where|who|that)\b"
)
_RHYME = re.compile(r"([aeiou]+[^aeiou\W]+e?|[aeiou][aeiouy])\W*$")


def unwrap(blocks: Sequence[str]) -> list[str]:
    """Rejoin wrapped prose and leave verse in its lines. A block may become several paragraphs."""
    lined = [[line for line in block.split("\n") if line.strip()] for block in blocks]
    margin = median([_width(lines) for lines in lined if len(lines) > 1] or [0])
    names = {name for block in blocks for name in _NAME.findall(block)}
    signs = [list(_signs_of_wrapping(lines, margin, names)) for lines in lined]
    # Two or three lines prove little, so the manuscript's habit has a say.
    habit = math.tanh(3 * sum(map(sum, signs)) / max(sum(map(len, signs)), 1))
    return [
        _joined(lines, wrapped=sum(own) + 2.5 * habit > 0)
        for lines, own in zip(lined, signs, strict=True)
    ]


def _signs_of_wrapping(lines: Sequence[str], margin: float, names: set[str]) -> Iterator[float]:
    """For each line end, roughly the log odds that a margin made it and not a poet."""
    lines = [line.strip() for line in lines]
    rhymes = [match[1] if (match := _RHYME.search(line[-12:])) else None for line in lines]
    width = _width(lines)
    is_narrow = width < (_FULL * margin if margin >= WIDE else _NARROW)
    is_unpunctuated = all(line[-1].isalnum() for line in lines)
    for index, (line, following) in enumerate(pairwise(lines)):
        rhymes_soon = rhymes[index] is not None and rhymes[index] in rhymes[index + 1 : index + 3]
        odds = (
            bool(_INNER_STOP.search(line)) - 2.0 * rhymes_soon - 1.5 * is_narrow - is_unpunctuated
        )
        if prose.ends_sentence(line):
            yield odds - (2.0 if len(line) > LONGEST_LINE else 0.4)
            continue
        runs_on = following[0].islower() or re.split(r"\W", following, maxsplit=1)[0] in names
        if _fullness(line, following, width) < _FULL:
            odds -= 2.0
        elif width >= WIDE:
            odds += 2.0 if runs_on else 0.5
        if not line[-1].isalnum():
            yield odds - (0.7 if runs_on else 2.0)
        elif _LEANS_ON_NEXT_WORD.search(line[-8:]):
            yield odds + (3.0 if runs_on else 1.0)
        else:
            yield odds + (
                -1.5 if not runs_on else -0.2 if _OPENS_A_PHRASE.match(following) else 1.5
            )


def _width(lines: Sequence[str]) -> int:
    return max((len(line.strip()) for line in lines), default=0)


def _fullness(line: str, following: str, width: int) -> float:
    """Above 1 when the next word would not have fitted on the line."""
    return (len(line) + 1 + len(following.split(maxsplit=1)[0])) / width


def _joined(lines: Sequence[str], wrapped: bool) -> str:
    width = _width(lines)
    indent = min(map(_indent, lines[1:]), default=0)
    parts = [" ".join(line.split()) for line in lines[:1]]
    for above, below in pairwise(lines):
        line, following = above.strip(), below.strip()
        fullness = _fullness(line, following, width)
        starts_afresh = not following[0].islower()
        finished = starts_afresh and prose.ends_sentence(line)
        if above.endswith(LINE_BREAK) or _starts_list_item(line, following):
            gap = "\n"
        elif not wrapped:
            gap = "\n\n" if finished and width > LONGEST_LINE else "\n"
        elif (finished and fullness < _FULL) or (starts_afresh and _indent(below) > indent):
            gap = "\n\n"
        elif starts_afresh and fullness < 0.6:
            gap = "\n"
        else:
            gap = "" if re.search(r"\w(-|--|—)$", line[-3:]) else " "
        parts += [gap, " ".join(following.split())]
    return "".join(parts)


def _starts_list_item(line: str, following: str) -> bool:
    return bool(_LIST_ITEM.match(following) and (_LIST_ITEM.match(line) or line[-1] in ".:"))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
