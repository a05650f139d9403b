"""The ways to arrange a page, and the shape of picture that each needs."""

from typing import Literal

from fairycraft.book.composition import Framing
from fairycraft.book.picture import Shape

Layout = Literal[
    "spread",  # one picture across both pages, with the words on it
    "bleed",  # the picture fills one page, with the words on it
    "vignette",  # the picture fades into white paper
    "above",
    "facing",
    "words",  # no picture
    "picture",  # no words
]

PAGE_ASPECTS: dict[Shape, float] = {"square": 1, "landscape": 1.3, "portrait": 0.8}
_TIMES_THE_PAGE: dict[Layout, float] = {"spread": 2, "above": 1.45, "vignette": 1.3}


def picture_aspect(layout: Layout, shape: Shape) -> float:
    return round(PAGE_ASPECTS[shape] * _TIMES_THE_PAGE.get(layout, 1), 3)


def painted_for(framing: Framing, shape: Shape) -> Layout:
    """A picture for "picture" and one for "facing" are alike."""
    if framing.gutter:
        return "spread"
    if framing.vignette:
        return "vignette"
    if framing.words:
        return "bleed"
    return "above" if framing.aspect == picture_aspect("above", shape) else "facing"


def suits(framing: Framing, layout: Layout | None, shape: Shape, has_text: bool) -> bool:
    """Whether a picture with that framing can be used in `layout`, or in any if it is None."""
    painted = painted_for(framing, shape)
    if framing.aspect != picture_aspect(painted, shape):
        return False
    fills_a_page = layout in ("picture", "facing") or (layout == "bleed" and not has_text)
    return layout in (None, "words", painted) or (fills_a_page and painted in ("bleed", "facing"))
