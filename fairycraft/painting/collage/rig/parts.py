"""Heads, hats, tails and other parts, drawn in the notation that docs/figures.md describes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import Any

from fairycraft.painting.collage.cutout import INK, outline_of, shade
from fairycraft.painting.collage.rig import geometry
from fairycraft.painting.collage.rig.canvas import Canvas
from fairycraft.painting.collage.rig.geometry import Axes, Path, Shape
from fairycraft.painting.colours import lightness, mix
from fairycraft.paths import asset_table

Palette = dict[str, str]
Part = dict[str, Any]  # layers of art, and the numbers that place other parts on it

_FILES = ("faces", "hair", "clothes", "heads", "animals")
_STROKE = re.compile(r"(?:(flat|in|line) )?([#\w]+)([-+!]?)(?: ([\d.]+))?: (.+)")
_SHADES: dict[str, Callable[[str], str]] = {
    "": str,
    "-": shade,
    "+": lambda colour: mix(colour, "#ffffff", 0.35),
    "!": outline_of,
}
_TEXTURES = {"wavy": (34, 0.17), "curly": (21, 0.46), "coily": (12, 0.42)}  # step and depth


@cache
def parts(kind: str) -> dict[str, Part]:
    return dict(_tables()[kind])


@dataclass(frozen=True)
class Brush:
    """Draws parts on a canvas in one figure's colours."""

    canvas: Canvas
    palette: Palette
    texture: str = "straight"

    @property
    def lips(self) -> str:
        """A line that shows on the muzzle, which may be paler than the face."""
        return INK if lightness(self.palette.get("pale", INK)) > 0.42 else self.palette["ink"]

    def edge_of(self, part: Part | None) -> list[complex]:
        """Points round a part's art, in its own coordinates."""
        strokes = _strokes((part or {}).get("art", ""), self.texture)
        shapes = (shape for mode, *_, shape in strokes if mode != "in")
        return [point for shape in shapes for path in shape for point in geometry.on_curve(path)]

    def but(self, **colours: str) -> "Brush":
        return Brush(self.canvas, self.palette | colours, self.texture)

    def draw(self, part: Part | None, layer: str, axes: Axes, clip: Shape | None = None) -> None:
        """A stroke whose colour the palette lacks is left out."""
        for mode, role, tone, number, own in _strokes((part or {}).get(layer, ""), self.texture):
            if not (colour := role if role[0] == "#" else self.palette.get(role)):
                continue
            colour, shape = _SHADES[tone](colour), axes.shape(own)
            if mode == "line":
                self.canvas.line(shape, colour, number * axes.scale)
            elif mode == "in":
                self.canvas.inside(clip or shape, shape, colour, number)
            elif mode:
                self.canvas.flat(shape, colour, number)
            else:
                self.canvas.solid(shape, colour)
                clip = shape


@cache
def _tables() -> dict[str, Any]:
    tables: dict[str, Any] = {}
    for name in _FILES:
        for kind, table in asset_table(f"collage/rig/{name}.toml").items():
            tables[kind] = tables.get(kind, {}) | table
    return tables


@cache
def _strokes(art: str, texture: str) -> list[tuple[str, str, str, float, Shape]]:
    strokes = []
    for text in Template(art).substitute(_tables()["shared"]).splitlines():
        if not text.strip():
            continue
        if not (match := _STROKE.fullmatch(text.strip())):
            raise ValueError(f"not a stroke: {text}")
        mode, role, tone, number, outlines = match.groups("")
        shape = [_path(outline.strip(), texture) for outline in outlines.split(";")]
        strokes.append((mode, role, tone, float(number or 1), shape))
    return strokes


def _path(outline: str, texture: str) -> Path:
    if outline.startswith("M"):
        return _svg_path(outline)
    kind, *words = outline.replace(",", " ").split()
    numbers = list(map(float, words))
    if kind == "oval":
        return geometry.oval(complex(*numbers[:2]), *numbers[2:])
    if kind == "taper":
        spots = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
        return geometry.taper([(complex(x, y), radius) for x, y, radius in spots])
    if kind == "box":
        return geometry.rounded(_points(numbers[1:]), numbers[0])
    points = _points(numbers)
    if kind in ("poly", "curve"):
        return geometry.polyline(points) if kind == "poly" else geometry.curve(points)
    blob = geometry.curve(points, closed=True)
    if kind == "spikes":
        return geometry.spiked(blob, 17)
    edge = {"blob": None, "fluff": _TEXTURES["curly"], "hair": _TEXTURES.get(texture)}[kind]
    return geometry.scalloped(blob, *edge) if edge else blob


def _svg_path(data: str) -> Path:
    """One subpath of absolute M, L, Q and C commands."""
    path: Path = []
    for command, text in re.findall(r"([MLQC])([^MLQC]+)", data):
        points = _points(list(map(float, text.replace(",", " ").split())))
        if command == "L":
            points = geometry.polyline([path[-1], *points])[1:]
        elif command == "Q":
            control, end = points
            points = [(path[-1] + 2 * control) / 3, (end + 2 * control) / 3, end]
        path += points
    return path


def _points(numbers: list[float]) -> list[complex]:
    return [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
