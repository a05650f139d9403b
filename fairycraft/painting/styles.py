"""A book's picture styles: words for a diffusion painter, a finish for the collage."""

from functools import cache

from fairycraft.book.schema import Colour, Frozen
from fairycraft.paths import asset_table


class Finish(Frozen):
    """How paint meets paper. Zero turns an effect off; the defaults are watercolour."""

    paper: Colour = "#fffaf0"
    ink: Colour = "#3a2c2a"
    colour: float = 1.08  # saturation: 0 is grey, 1 unchanged
    wash: float = 0.08  # how far the paint is thinned
    wobble: float = 1  # an unsteady hand
    blooms: float = 0.09  # pigment drying unevenly
    edges: float = 0.55  # pigment gathering at the rim of each shape
    strokes: float = 0  # bristle marks
    tooth: float = 0  # paper showing through a dry medium
    glow: float = 0  # smudged light
    relief: float = 0  # shadows between layers of card
    line: float = 0  # ink outlines
    hatching: float = 0  # ink shading
    dots: float = 0  # a printer's screen
    grain: float = 0.022  # the paper's own texture
    margin: float = 0  # bare paper around the picture, as a share of its shorter side


class Style(Frozen):
    id: str
    name: str
    words: str
    finish: Finish = Finish()


@cache
def styles() -> dict[str, Style]:
    """The bundled styles by id, the default first."""
    entries = asset_table("styles.toml")
    return {key: Style(id=key, **entry) for key, entry in entries.items()}


def style_of(choice: str) -> Style:
    """The bundled style with this id, or else a style made of the writer's own words."""
    return styles().get(choice) or Style(id=choice, name=choice, words=choice)
