"""The sizes and bindings that a book can be printed in."""

from functools import cache
from math import sqrt
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from fairycraft.book.picture import Shape
from fairycraft.book.schema import Frozen
from fairycraft.errors import FairyCraftError
from fairycraft.paths import asset_table

INCH = 72
PRINT_DPI = 300
MOST_BOUND_PAGES = 700  # a thicker book needs a wider inside margin

Points = Annotated[float, AfterValidator(lambda inches: inches * INCH)]


class Press(Frozen):
    """What a print-on-demand service asks for."""

    name: str
    fewest_pages: int
    inner_bleed: bool
    spine_per_page: Points
    spine_extra: Points = 0


class Paper(Frozen):
    size: tuple[Points, Points]  # of one page, trimmed
    margin: Points = 0.6 * INCH
    bleed: Points = 0
    binding: Literal["loose", "bound", "folded"] = "bound"
    turns: bool = False  # a spread goes on one sheet of the same paper, on its side
    multiple: int = 1  # of the page count
    press: Press | None = None

    @property
    def spread(self) -> tuple[float, float]:
        return (max(self.size), min(self.size)) if self.turns else (2 * self.size[0], self.size[1])

    @property
    def type_scale(self) -> float:
        return min(1.1, sqrt(self.size[0] * self.size[1]) / (8.5 * INCH))


def paper_for(
    paper: str | None = None, printer: str | None = None, shape: Shape | None = None
) -> Paper:
    """With no `shape`, in its usual size."""
    if paper and printer:
        raise FairyCraftError("A printer has its own paper. Choose a paper or a printer, not both.")
    offered = {name: one for name, one in _entries().items() if ("press" in one) == bool(printer)}
    name = (printer or paper or "home").lower()
    if name not in offered:
        raise FairyCraftError(
            f"There is no {'printer' if printer else 'paper'} called {name}. "
            f"Choose one of: {', '.join(offered)}."
        )
    entry = dict(offered[name])
    entry["size"] = entry.pop("trims", {}).get(shape, entry["size"])
    return Paper.model_validate(entry)


def screen_for(shape: Shape | None) -> Paper:
    """The page of the EPUB, the reader and the desk."""
    return paper_for(shape=shape).model_copy(update={"binding": "bound"})


@cache
def _entries() -> dict[str, Any]:
    return asset_table("publishing/papers.toml")
