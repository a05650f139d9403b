"""Ties the laid-out words to the sound: each sentence's spans get the number of its cue."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from fairycraft.publishing.document import Cue, Document, Line, PageLayout, Span, TextFrame
from fairycraft.publishing.narration.audio import Clip
from fairycraft.publishing.narration.script import TITLE, letters_in


class Piece(NamedTuple):
    """The part of a printed line that belongs to one cue."""

    cue: int | None
    line: Line
    spans: list[Span]
    is_last: bool


def cued(document: Document, clips: Mapping[int, Clip]) -> Document:
    """`clips` are by page number. A sentence that runs on to another page has a cue on each."""
    cues: list[Cue] = []
    cursors = {number: _Cursor(clip, cues) for number, clip in clips.items()}

    def cued_page(page: PageLayout) -> PageLayout:
        number = TITLE if page.kind == "cover" else page.number
        if number is None or number not in cursors:
            return page
        return replace(page, texts=tuple(map(cursors[number].cued, page.texts)))

    pages = tuple(map(cued_page, document.pages))
    return replace(document, pages=pages, cues=tuple(cues))


def overlays(document: Document) -> dict[int, dict[int, Cue]]:
    """The cues of each side that has any, by its number. Words across a fold are read once."""
    unread = dict(enumerate(document.cues))
    found = {}
    for number, side in enumerate(document.sides, 1):
        lines = (line for frame in side.texts(document.paper.size[0]) for line in frame.lines)
        shown = {span.cue for line in lines for span in line.spans if span.cue in unread}
        found[number] = {cue: unread.pop(cue) for cue in sorted(shown)}
    return {number: cues for number, cues in found.items() if cues}


def by_cue(lines: list[Line]) -> Iterator[tuple[int | None, Iterator[Piece]]]:
    """A paragraph regrouped, since an EPUB's overlay lights up one element for each cue."""
    pieces = []
    for line in lines:
        groups = [(cue, list(spans)) for cue, spans in groupby(line.spans, lambda span: span.cue)]
        for index, (cue, spans) in enumerate(groups):
            is_last = index == len(groups) - 1
            indent, ending = 0 if index else line.indent, line.ending if is_last else ""
            pieces.append(Piece(cue, line._replace(indent=indent, ending=ending), spans, is_last))
    return groupby(pieces, lambda piece: piece.cue)


class _Cursor:
    """Follows a clip through its page's printed letters, adding to `cues` as it goes."""

    def __init__(self, clip: Clip, cues: list[Cue]) -> None:
        self._clip, self._cues = clip, cues
        self._starts = list(accumulate(map(letters_in, clip.sentences), initial=0))
        self._passed = 0
        self._sentence: int | None = None  # of the newest cue, if more may be added to that

    def cued(self, frame: TextFrame) -> TextFrame:
        lines = []
        for paragraph in frame.paragraphs:
            self._sentence = None
            lines += [line if line.is_translation else self._line(line) for line in paragraph]
        return replace(frame, lines=tuple(lines))

    def _line(self, line: Line) -> Line:
        spans = (
            span._replace(text="".join(letters), cue=cue)
            for span in line.spans
            for cue, letters in groupby(span.text, self._cue_of)
        )
        return line._replace(spans=tuple(spans) or line.spans)

    def _cue_of(self, letter: str) -> int:
        if not letter.isspace() or self._sentence is None:
            sentence = bisect_right(self._starts, self._passed)
            if sentence != self._sentence:
                self._sentence = sentence
                self._cues.append(Cue(self._clip.file, self._time, self._time))
            self._passed += not letter.isspace()
            self._cues[-1] = self._cues[-1]._replace(end=self._time)
        return len(self._cues) - 1

    @property
    def _time(self) -> float:
        return round(float(np.interp(self._passed, self._starts, self._clip.times)), 3)
