"""Telling a poet's line ends from those that only mark where the margin was."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from fairycraft.book import prose
from fairycraft.manuscript.document import Gap, Line, paragraphs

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


def settle_gaps(pages: Sequence[Sequence[Line]], unwrap: bool) -> None:
    """Decide every line end. Afterwards a `WRAP` is only a space, and there is no `ENTER`."""
    stanzas = [stanza for lines in pages for stanza in paragraphs(lines, Gap.BLANK)]
    leaves_blank_lines = len(stanzas) > len(pages)
    for stanza in stanzas:
        _settle_enters(stanza, leaves_blank_lines)
    blocks = [block for lines in pages for block in paragraphs(lines)]
    texts = [[line.plain for line in block] for block in blocks]
    for block, wrapped in zip(blocks, _are_wrapped(texts), strict=True):
        _settle_wraps(block, wrapped and unwrap)
    for lines in pages if unwrap else ():
        _join_cut_sentences(lines)
    _settle_indents([block for lines in pages for block in paragraphs(lines)])


def joint(above: Line, below: Line) -> str:
    if below.gap == Gap.WRAP:
        return "" if re.search(r"\w(-|--|—)$", above.plain[-3:]) else " "
    return "\n" * {Gap.BREAK: 1, Gap.SCENE: 3}.get(below.gap, 2) + " " * below.indent


def _settle_enters(stanza: Sequence[Line], leaves_blank_lines: bool) -> None:
    """In a word processor, Enter may end a paragraph or a line of verse."""
    if any(line.gap < Gap.ENTER for line in stanza[1:]):  # lines end in another way here
        runs = [[line] for line in stanza]
    else:
        runs = [list(run) for _, run in groupby(stanza, lambda one: len(one.text) <= LONGEST_LINE)]
    for run in runs:
        widths = [len(line.text) for line in run]
        unfinished = sum(not prose.ends_sentence(line.plain) for line in run[:-1])
        is_stanza = leaves_blank_lines and len(run) == len(stanza) and max(widths) <= WIDE
        rhymes = _rhymes([line.plain for line in run])
        is_verse = is_stanza or 3 * max(unfinished, sum(rhymes)) >= len(run)
        # Wide lines may be wrapped prose, pasted in from a plain text file.
        gap = Gap.WRAP if median(widths) >= WIDE else Gap.BREAK
        for line in run[1:] if is_verse and max(widths) <= LONGEST_LINE else ():
            line.gap = gap
    for above, line in pairwise(stanza):
        if line.gap == Gap.ENTER:
            is_list = _LIST_ITEM.match(above.plain) and _LIST_ITEM.match(line.plain)
            line.gap = Gap.BREAK if is_list else Gap.BLANK


def _are_wrapped(blocks: Sequence[Sequence[str]]) -> list[bool]:
    margin = median([_width(lines) for lines in blocks if len(lines) > 1] or [0])
    # Narrow lines are the writer's own, unless sentences end in the middle of some.
    inner_lines = (line for lines in blocks for line in lines[:-1])
    if margin < WIDE and not any(map(_INNER_STOP.search, inner_lines)):
        margin = WIDE / _FULL
        eligible = [_width(lines) >= WIDE for lines in blocks]
    else:
        eligible = [True] * len(blocks)
    names = {name for lines in blocks for line in lines for name in _NAME.findall(line)}
    signs = [list(_signs_of_wrapping(lines, margin, names)) for lines in blocks]
    # Two or three lines prove little, so the manuscript's habit has a say.
    habit = math.tanh(3 * sum(map(sum, signs)) / max(sum(map(len, signs)), 1))
    return [may and sum(own) + 2.5 * habit > 0 for may, own in zip(eligible, signs, strict=True)]


def _rhymes(lines: Sequence[str]) -> list[bool]:
    """Whether each line rhymes with one of the next two."""
    ends = [match[1] if (match := _RHYME.search(line[-12:])) else None for line in lines]
    return [end is not None and end in ends[at + 1 : at + 3] for at, end in enumerate(ends)]


def _signs_of_wrapping(lines: Sequence[str], margin: float, names: set[str]) -> Iterator[float]:
    """For each line end, roughly the log odds that a margin made it and not a poet."""
    rhymes, width = _rhymes(lines), _width(lines)
    is_narrow = width < (_FULL * margin if margin >= WIDE else _NARROW)
    is_unpunctuated = all(line[-1].isalnum() for line in lines)
    for index, (line, following) in enumerate(pairwise(lines)):
        odds = (
            bool(_INNER_STOP.search(line)) - 2.0 * rhymes[index] - 1.5 * is_narrow - is_unpunctuated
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
    return max(map(len, lines), default=0)


def _fullness(line: str, following: str, width: int) -> float:
    """Above 1 when the next word would not have fitted on the line."""
    return (len(line) + 1 + len(following.split(maxsplit=1)[0])) / width


def _settle_wraps(block: Sequence[Line], wrapped: bool) -> None:
    width = _width([line.plain for line in block])
    indent = min((line.indent for line in block[1:]), default=0)
    for above, below in pairwise(block):
        line, following = above.plain, below.plain
        fullness = _fullness(line, following, width)
        starts_afresh = not following[0].islower()
        finished = starts_afresh and prose.ends_sentence(line)
        if below.gap == Gap.BREAK or _starts_list_item(line, following):
            below.gap = Gap.BREAK
        elif not wrapped:
            below.gap = Gap.BLANK if finished and width > LONGEST_LINE else Gap.BREAK
        elif (finished and fullness < _FULL) or (starts_afresh and below.indent > indent):
            below.gap = Gap.BLANK
        elif starts_afresh and fullness < 0.6:
            below.gap = Gap.BREAK


def _join_cut_sentences(lines: Sequence[Line]) -> None:
    """A break that was typed at the margin, in a line too long for verse, is only a space."""
    for above, below in pairwise(lines):
        if len(line := above.plain) > LONGEST_LINE and below.role == "text":
            is_open = not prose.ends_sentence(line) and line[-1] != ":"
            is_broken = below.gap == Gap.BREAK and is_open and not _LIST_ITEM.match(below.plain)
            if is_broken or (below.gap == Gap.BLANK and _LEANS_ON_NEXT_WORD.search(line[-8:])):
                below.gap = Gap.WRAP


def _settle_indents(blocks: Sequence[Sequence[Line]]) -> None:
    """Verse keeps its indents, less the margin that all lines share. Prose has none."""
    margin = min((line.indent for block in blocks for line in block), default=0)
    for block in blocks:
        is_verse = len(block) > 1 and all(line.gap == Gap.BREAK for line in block[1:])
        is_verse &= _width([line.plain for line in block]) <= LONGEST_LINE
        for line in block:
            indent = line.indent - margin
            line.indent = indent if is_verse and indent > 1 else 0  # one space is a slip


def _starts_list_item(line: str, following: str) -> bool:
    return bool(_LIST_ITEM.match(following) and (_LIST_ITEM.match(line) or line[-1] in ".:"))
