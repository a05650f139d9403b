"""The sizes and bindings that a book can be printed in."""

from functools import cache
from typing import Annotated

from pydantic import AfterValidator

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
    type_scale: float = 1
    multiple: int = 1  # of the page count
    folded: bool = False
    press: Press | None = None


def paper_for(paper: str | None = None, printer: str | None = None) -> Paper:
    if paper and printer:
        raise FairyCraftError("A printer has its own paper. Choose a paper or a printer, not both.")
    offered = {name: one for name, one in _papers().items() if bool(one.press) == bool(printer)}
    name = (printer or paper or "home").lower()
    if name not in offered:
        raise FairyCraftError(
            f"There is no {'printer' if printer else 'paper'} called {name}. "
            f"Choose one of: {', '.join(offered)}."
        )
    return offered[name]


@cache
def _papers() -> dict[str, Paper]:
    entries = asset_table("publishing/papers.toml")
    return {name: Paper.model_validate(entry) for name, entry in entries.items()}
