"""A book laid out, as plain data that every export and the preview only have to draw.

Lengths are in points, from the top left corner of the trimmed page.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fairycraft.publishing.papers import Paper

INK, SOFT_INK, RULE, CREAM = "#33281f", "#6b5c50", "#cdbfa8", "#fffaf0"
LEADING = 1.42  # from line to line, as a share of the type size
PARAGRAPH_GAP = 0.55

Kind = Literal["cover", "title", "dedication", "story", "blank", "drawing", "colophon", "back"]
Align = Literal["start", "center"]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def inset(self, by: float) -> "Box":
        return Box(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)

    def below(self, y: float) -> "Box":
        return self._replace(y=y, height=self.bottom - y)

    def holding(self, width: float, height: float, down: float = 0.5) -> "Box":
        """A box of that size, centred across this one and `down` of the way from top to bottom."""
        return Box(
            self.x + (self.width - width) / 2, self.y + (self.height - height) * down, width, height
        )


@dataclass(frozen=True)
class Paragraph:
    text: str
    rtl: bool


@dataclass(frozen=True)
class Words:
    box: Box
    paragraphs: tuple[Paragraph, ...]
    size: float
    align: Align = "start"
    colour: str = INK
    heading: bool = False
    middle: bool = False  # centred from top to bottom, should it take a line less than foreseen


@dataclass(frozen=True)
class Plate:
    """A picture, lying at `image` and seen through `box`."""

    file: str
    alt: str
    box: Box
    image: Box
    radius: float = 0


@dataclass(frozen=True)
class Panel:
    box: Box
    fill: str | None = None
    outline: str | None = None
    radius: float = 0


@dataclass(frozen=True)
class Leaf:
    """One side of a sheet. Drawn in this order: tint, plate, panels, words, folio."""

    kind: Kind
    tint: str | None = None
    plate: Plate | None = None
    panels: tuple[Panel, ...] = ()
    words: tuple[Words, ...] = ()
    folio: Words | None = None
    page: int | None = None  # the writer's number for a page of the story


@dataclass(frozen=True)
class Layout:
    title: str
    author: str
    paper: Paper
    leaves: tuple[Leaf, ...]  # the first is a right-hand page
    wrap: tuple[Leaf, ...]  # the back and the front, when a press prints the cover separately
    remarks: tuple[tuple[str, int], ...]  # where a page could not be set as asked, and its number

    @property
    def plates(self) -> Iterator[Plate]:
        return (leaf.plate for leaf in self.wrap + self.leaves if leaf.plate)

    def page_showing(self, file: str) -> int | None:
        shown = (leaf.page for leaf in self.leaves if leaf.plate and leaf.plate.file == file)
        return next(filter(None, shown), None)

    @property
    def spreads(self) -> list[tuple[Leaf | None, ...]]:
        """The left and the right page of each opening."""
        sides = (*self.wrap, None, *self.leaves, None)
        return list(zip(sides[::2], sides[1::2], strict=False))
