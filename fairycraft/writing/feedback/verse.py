"""A book read as a poem: its lines, which should rhyme, and the metre that each should keep."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median
from typing import NamedTuple

from fairycraft.book.prose import words
from fairycraft.writing.feedback import metre
from fairycraft.writing.feedback.metre import Fit
from fairycraft.writing.feedback.rhyme import Match, match
from fairycraft.writing.feedback.scheme import Place, scheme

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_FRAGMENT = 0.35  # of the usual line's length
# Shares of the lines. A text is verse if it mostly rhymes, or has some rhyme and a steady metre.
_MOSTLY_RHYME, _SOME_RHYME, _STEADY = 0.45, 0.25, 0.75
_RHYMES: dict[Match | None, float] = {"full": 1, "near": 0.5}

_NEIGHBOURS = 8  # on each side, among the lines that have the same part
_RHYME_REACH = 4  # lines
# A ballad's lines have the same lengths whether or not the odd ones rhyme.
_PARTS = {
    "aaa": "aa",
    "aaxa": "aa",
    "abab": "xaxa",
    "xaxaxa": "xaxa",
    "aabccb": "xxaxxa",
    "aabxxb": "xxaxxa",
}


class Line(NamedTuple):
    page: int  # counted from 0
    stanza: int
    start: int  # in the page's text
    text: str
    words: tuple[str, ...]

    @property
    def syllables(self) -> int:
        return metre.syllables(self.words)[0]


@dataclass(frozen=True)
class Poem:
    pages: Sequence[str]

    @cached_property
    def lines(self) -> list[Line]:
        typed = list(_typed_lines(self.pages))
        return _whole_lines(typed, self.pages) if typed else []

    @cached_property
    def places(self) -> list[Place]:
        return scheme([line.words[-1] for line in self.lines], [one.stanza for one in self.lines])

    @cached_property
    def is_verse(self) -> bool:
        if not self.lines or median(len(one.words) for one in self.lines) > metre.MOST_SYLLABLES:
            return False
        pairs = {
            frozenset(self.lines[n].words[-1].lower() for n in (index, place.partner)): place.match
            for index, place in enumerate(self.places)
            if place.partner is not None and place.match in _RHYMES
        }
        # A refrain counts once, among the rhymes and among the lines.
        share = (
            2 * sum(_RHYMES[one] for one in pairs.values()) / len({one.text for one in self.lines})
        )
        if share < _SOME_RHYME or sum(one.match == "none" for one in self.places) > len(pairs):
            return False
        if share >= _MOSTLY_RHYME and len(pairs) > 1:
            return True
        return fmean(not fit.breaks for fit in self.fits if fit) > _STEADY

    @cached_property
    def fits(self) -> list[Fit | None]:
        return list(map(self._best_fit, range(len(self.lines))))

    def _best_fit(self, index: int) -> Fit | None:
        """The best among the groups that the line belongs to. None if it has no fellows."""
        fellowships = []
        for group in self._groups[index]:
            at = bisect_left(group, index)
            fellows = group[max(0, at - _NEIGHBOURS) : at] + group[at + 1 : at + 1 + _NEIGHBOURS]
            fellowships += [fellows] if len(fellows) >= 2 else []
        if not fellowships and (partner := self.places[index].partner) is not None:
            fellowships = [[partner]]
        said = self.lines[index].words
        fits = (metre.fit(said, tuple(self.lines[n].words for n in each)) for each in fellowships)
        return min(fits, default=None)

    @cached_property
    def _groups(self) -> list[list[list[int]]]:
        """For each line, those with its part in the scheme, and with its place in a stanza."""
        stanzas = defaultdict(list)
        for index, line in enumerate(self.lines):
            stanzas[line.stanza].append(index)
        groups: dict[Hashable, list[int]] = defaultdict(list)
        found = []
        for index, (line, place) in enumerate(zip(self.lines, self.places, strict=True)):
            stanza = stanzas[line.stanza]
            keys: list[Hashable] = [_part(place)]
            if len(stanza) > 2:
                keys.append((len(stanza), index - stanza[0]))
            for key in keys:
                groups[key].append(index)
            found.append([groups[key] for key in keys])
        return found


def _part(place: Place) -> tuple[str, str]:
    """Lines with the same part have the same metre."""
    form = _PARTS.get(place.form, place.form)
    return form, form[place.position % len(form)]


def _typed_lines(pages: Sequence[str]) -> Iterator[Line]:
    stanza = 0
    for page, text in enumerate(pages):
        end = None
        for line in _LINE.finditer(text):
            if said := tuple(words(line[0])):
                stanza += end is None or text.count("\n", end, line.start()) > 1
                end = line.end()
                yield Line(page, stanza, line.start(), line[0], said)


def _whole_lines(typed: Sequence[Line], pages: Sequence[str]) -> list[Line]:
    """A fragment such as “BOOM!” begins the line under it, or rhymes, or is left out."""
    longest = _FRAGMENT * median(len(line.words) for line in typed)
    lines: list[Line] = []
    for line in typed:
        last = lines[-1] if lines and lines[-1].stanza == line.stanza else None
        if last and len(last.words) <= longest and line.text[0].islower():
            text = pages[line.page][last.start : line.start + len(line.text)]
            lines[-1] = last._replace(text=text, words=last.words + line.words)
        else:
            lines.append(line)

    def rhymes(index: int) -> bool:
        near = lines[max(0, index - _RHYME_REACH) : index + _RHYME_REACH + 1]
        return any(match(lines[index].words[-1], one.words[-1]) == "full" for one in near)

    return [line for n, line in enumerate(lines) if len(line.words) > longest or rhymes(n)]
