"""Any prop broken, wet, spilled or heaped up, as listed in assets/collage/states.toml."""

from functools import cache
from math import cos, inf, radians, sin
from zlib import crc32

from fairycraft.book.schema import Colour
from fairycraft.painting.collage.art import Named
from fairycraft.painting.collage.cutout import Cutout, tinted
from fairycraft.painting.collage.shapes import to_svg
from fairycraft.paths import asset_table

# Each one's spot, back to front, in shares of its own width and height.
_HEAPS = {
    2: ((0.25, 0), (-0.25, 0)),
    3: ((0, 0.42), (0.33, 0), (-0.33, 0)),
    6: ((0, 0.9), (0.33, 0.45), (-0.33, 0.45), (0.66, 0), (-0.66, 0), (0, 0)),
}


class State(Named):
    """Its paths are in a box round the prop: from -50 to 50 across, and from 0 to 100 upwards."""

    verbs: str = ""  # that leave a thing so
    largest: float = inf  # centimetres; it would look wrong on a taller prop
    stretch: tuple[float, float] = (1, 1)
    turn: float = 0  # degrees anticlockwise
    tint: Colour | None = None
    pieces: tuple[tuple[str, float, float], ...] = ()  # each an outline, a shift and a turn
    behind: str = ""  # shapes
    shapes: str = ""
    margin: tuple[float, float] = (0, 0)  # how far they reach beside and above the box

    @property
    def is_general(self) -> bool:
        """Whether any prop can show it, without art of its own."""
        return not self.model_fields_set <= {"name", "words", "verbs"}


@cache
def states() -> dict[str, State]:
    table = asset_table("collage/states.toml")
    return {name: State(name=name, **entry) for name, entry in table.items()}


def heaped(one: Cutout, count: int) -> Cutout:
    if count == 1:
        return one
    spots = _HEAPS[min(size for size in _HEAPS if size >= count)][-count:]
    is_long = one.height > 1.5 * one.width  # such things stand side by side
    spots = tuple((x, 0 if is_long else y) for x, y in spots)
    across, up = (max(values) for values in zip(*spots, strict=True))
    svg = "".join(one.at(x * one.width, -y * one.height) for x, y in spots)
    return Cutout(svg, one.width * (1 + 2 * across), one.height * (1 + up))


def turned(whole: Cutout, degrees: float) -> Cutout:
    """Anticlockwise, and still standing on the origin."""
    along, across = (abs(part(radians(degrees))) for part in (cos, sin))
    width = whole.width * along + whole.height * across
    height = whole.height * along + whole.width * across
    svg = f'<g transform="rotate({-degrees})">{whole.at(0, whole.height / 2)}</g>'
    return Cutout(Cutout(svg, 0, 0).at(0, -height / 2), width, height)


def in_state(whole: Cutout, name: str) -> Cutout:
    """Unchanged by a state that is not listed, as a book from another version may ask for."""
    if not (state := states().get(name)):
        return whole
    svg = tinted(whole.svg, state.tint, 0.55) if state.tint else whole.svg
    if state.pieces:
        svg = "".join(_piece(svg, whole, *piece) for piece in state.pieces)
    across, up = state.stretch
    svg = f'<g transform="scale({across} {up})">{svg}</g>'
    whole = turned(Cutout(svg, whole.width * across, whole.height * up), state.turn)
    width, height = whole.width, whole.height
    behind, before = (
        f'<g transform="scale({width / 100:.3f} {height / 100:.3f})">{to_svg(shapes, "", str)}</g>'
        for shapes in (state.behind, state.shapes)
    )
    return Cutout(
        behind + whole.svg + before,
        width * (1 + state.margin[0] / 50),
        height * (1 + state.margin[1] / 100),
    )


def _piece(svg: str, whole: Cutout, outline: str, shift: float, turn: float) -> str:
    scale = f"scale({whole.width / 100:.3f} {-whole.height / 100:.3f})"
    name = f"piece{crc32((outline + scale).encode()):x}"
    return (
        f'<clipPath id="{name}"><path d="{outline}" transform="{scale}"/></clipPath>'
        f'<g transform="translate({shift * whole.width / 100:.1f} 0) rotate({-turn})">'
        f'<g clip-path="url(#{name})">{svg}</g></g>'
    )
