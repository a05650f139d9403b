"""A book laid out, as plain data that every export, the reader and the desk only have to draw.

Lengths are in points, from the top left corner of the trimmed page or spread.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from fairycraft.book.schema import Area
from fairycraft.publishing.fonts import DISPLAY, Font, fonts_for
from fairycraft.publishing.papers import Paper

INK, SOFT_INK, WHITE = "#1f1a17", "#5c5048", "#ffffff"

Kind = Literal[
    "cover", "endpaper", "title", "copyright", "dedication", "story", "end", "author", "back"
]
Align = Literal["start", "center"]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def inset(self, by: float) -> "Box":
        return Box(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)

    def below(self, y: float) -> "Box":
        return self._replace(y=y, height=self.bottom - y)

    def above(self, y: float) -> "Box":
        return self._replace(height=y - self.y)

    def holding(self, width: float, height: float, down: float = 0.5, across: float = 0.5) -> "Box":
        """A box of that size, `down` and `across` of the way through the room that is left."""
        x, y = self.x + (self.width - width) * across, self.y + (self.height - height) * down
        return Box(x, y, width, height)

    def part(self, area: Area) -> "Box":
        x, y = self.x + area.left * self.width, self.y + area.top * self.height
        width, height = area.right - area.left, area.bottom - area.top
        return Box(x, y, width * self.width, height * self.height)

    def within(self, other: "Box") -> "Box":
        """What the two have in common."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(0, right - x), max(0, bottom - y))

    def around(self, other: "Box") -> "Box":
        """The least that holds both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def overlap(self, other: "Box") -> float:
        common = self.within(other)
        return common.width * common.height


class Span(NamedTuple):
    text: str
    size: float
    italic: bool = False
    bold: bool = False
    display: bool = False  # in the typeface of titles and sound words
    cue: int | None = None  # its place in `Document.cues`


class Cue(NamedTuple):
    """The stretch of a sound file, in seconds, in which a sentence is read."""

    file: Path
    begin: float
    end: float


class Line(NamedTuple):
    spans: tuple[Span, ...]
    width: float  # with its indent
    height: float
    before: float  # the space above it
    indent: float
    rtl: bool
    language: str
    is_translation: bool
    ending: Literal["", " ", "\n", "\n\n"]  # what the line break stands for

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class Wash:
    """A soft-edged veil between a picture and the words on it."""

    colour: str
    opacity: float
    feather: float


@dataclass(frozen=True)
class TextFrame:
    """Its lines are broken already, so they are the same in every format."""

    box: Box  # just holds the lines
    room: Box  # what they were fitted into, which is what the writer moves and resizes
    lines: tuple[Line, ...]
    size: float
    align: Align = "start"
    colour: str = INK
    accent: str = INK  # for sound words, titles and a translation
    wash: Wash | None = None

    @property
    def paragraphs(self) -> list[list[Line]]:
        found: list[list[Line]] = [[]]
        for line in self.lines:
            found[-1].append(line)
            found += [[]] * (line.ending == "\n\n")
        return list(filter(None, found))

    @property
    def text(self) -> str:
        return "".join(line.text + line.ending for line in self.lines).strip()


@dataclass(frozen=True)
class PictureFrame:
    """A picture, lying at `image` and seen through `box`. One with no `file` is yet to come."""

    file: str
    alt: str
    box: Box
    image: Box
    radius: float = 0


@dataclass(frozen=True)
class Rectangle:
    box: Box
    fill: str
    radius: float = 0


@dataclass(frozen=True)
class PageLayout:
    """One page, or two that share a picture. Drawn from the background up, in this order."""

    kind: Kind
    size: tuple[float, float]
    background: str = WHITE
    picture: PictureFrame | None = None
    rectangles: tuple[Rectangle, ...] = ()
    texts: tuple[TextFrame, ...] = ()
    is_spread: bool = False
    number: int | None = None  # the writer's, for a page of the story


class Side(NamedTuple):
    """One printed page: a layout, or the half of a spread that starts `offset` from its left."""

    page: PageLayout
    offset: float = 0

    def texts(self, width: float) -> list[TextFrame]:
        """Those that show in `width` from there."""
        frames = self.page.texts
        return [one for one in frames if -one.box.width < one.box.x - self.offset < width]


@dataclass(frozen=True)
class Document:
    title: str
    author: str
    language: str
    rtl: bool  # it is bound on the right
    typeface: str
    paper: Paper
    pages: tuple[PageLayout, ...]  # in reading order; the first has none facing it
    cover: tuple[PageLayout, ...] = ()  # back and front, when a press prints them separately
    remarks: tuple[tuple[str, int], ...] = ()  # what could not be set as asked, by page number
    cues: tuple[Cue, ...] = ()  # if it is narrated

    @property
    def pictures(self) -> Iterator[PictureFrame]:
        return (page.picture for page in self.cover + self.pages if page.picture)

    @property
    def sounds(self) -> list[Path]:
        return list(dict.fromkeys(cue.file for cue in self.cues))

    @cached_property
    def letters(self) -> str:
        """Each one that is printed, once."""
        frames = (frame for page in self.cover + self.pages for frame in page.texts)
        return "".join(sorted({letter for frame in frames for letter in frame.text}))

    @cached_property
    def font_stacks(self) -> list[list[Font]]:
        """For the text and for titles, each in the order in which its fonts are tried."""
        return [fonts_for(self.letters, family) for family in (self.typeface, DISPLAY)]

    @property
    def fonts(self) -> list[Font]:
        return list(dict.fromkeys(font for stack in self.font_stacks for font in stack))

    @property
    def families(self) -> list[list[str]]:
        return [list(dict.fromkeys(font.family for font in stack)) for stack in self.font_stacks]

    @property
    def sides(self) -> list[Side]:
        """In reading order."""
        halves = (0, self.paper.size[0])[:: -1 if self.rtl else 1]
        return [Side(one, x) for one in self.pages for x in (halves if one.is_spread else (0,))]

    @property
    def openings(self) -> list[list[PageLayout]]:
        """What is seen together, in reading order."""
        found: list[list[PageLayout]] = []
        is_full = True
        for index, page in enumerate(self.pages):
            is_whole = page.is_spread or (index == 0 and page.kind != "story")
            if is_full or is_whole:
                found.append([])
            found[-1].append(page)
            is_full = is_whole or len(found[-1]) == 2
        return found

    def page_showing(self, file: str) -> int | None:
        shown = (one.number for one in self.pages if one.picture and one.picture.file == file)
        return next(filter(None, shown), None)
