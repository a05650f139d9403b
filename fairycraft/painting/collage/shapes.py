"""The short notation that most of the art is written in, and its translation to SVG.

Units are centimetres, and y runs up from the ground. A semicolon or a new line ends a shape.

    wood box LEFT RIGHT BOTTOM TOP [RADIUS]
    red oval X Y RADIUS [HEIGHT RADIUS]
    red M0 0...                a filled path
    red 3 M0 0...              a line, three wide
    use X Y SCALE NAME         another piece of art, mirrored if the scale is negative
    ... * 4 20 0               the shape four times, each 20 further right and 0 further up

A colour is one of `_PALETTE`, `tint` for the piece's own, `sky`, or `pane`, which is lit at night.
Each `-` after it darkens it, each `+` lightens it, and `/40` makes it 40% opaque.
"""

import re
from collections.abc import Callable

from fairycraft.painting.colours import mix

_PALETTE = {
    "bark": "#87603f", "wood": "#c08a57", "oak": "#e0b780", "mud": "#8a6446", "sand": "#f0d9a8",
    "cream": "#fbf3e0", "white": "#fefefc", "steel": "#d8dee5", "grey": "#a6afbb",
    "stone": "#cdc3b6", "black": "#3f3a45", "brick": "#c9765e", "red": "#d9574f",
    "pink": "#f0a0b0", "orange": "#ee9445", "yellow": "#f6cd55", "gold": "#eebd48",
    "green": "#6aa85c", "teal": "#4aa5a0", "blue": "#5b8fcc", "navy": "#3b4a7a",
    "purple": "#9273b8", "water": "#7cc4e4", "glass": "#d3ebf4", "pane": "#d3ebf4",
    "sky": "#bfe2f4",
}  # fmt: skip
_PAINT = re.compile(r"([a-z]+)([-+]*)(?:/(\d+))?")


def to_svg(shapes: str, tint: str, use: Callable[[str], str]) -> str:
    """`use` gives the SVG of another piece of art, by name."""
    svg = ""
    for statement in filter(None, map(str.strip, re.split(r"[;\n]", shapes))):
        shape, _, repeat = statement.partition(" * ")
        drawn = _shape(shape, tint, use)
        count, across, up = map(float, repeat.split() or (1, 0, 0))
        svg += drawn + "".join(
            f'<g transform="translate({n * across:g} {n * up:g})">{drawn}</g>'
            for n in range(1, int(count))
        )
    return f'<g transform="scale(1 -1)">{svg}</g>' if svg else ""


def _shape(shape: str, tint: str, use: Callable[[str], str]) -> str:
    paint, kind, *rest = shape.split()
    if paint == "use":
        y, scale, *name = rest
        placing = f"translate({kind} {y}) scale({scale} {-abs(float(scale))})"
        return f'<g transform="{placing}">{use(" ".join(name))}</g>'
    colour = _colour(paint, tint)
    if kind == "box":
        left, right, bottom, top, radius = map(float, [*rest, "0"][:5])
        size = f'width="{right - left:g}" height="{top - bottom:g}" rx="{radius:g}"'
        return f'<rect x="{left:g}" y="{bottom:g}" {size} fill={colour}/>'
    if kind == "oval":
        return (
            f'<ellipse cx="{rest[0]}" cy="{rest[1]}" rx="{rest[2]}" ry="{rest[-1]}" fill={colour}/>'
        )
    if kind.startswith("M"):
        return f'<path d="{kind} {" ".join(rest)}" fill-rule="evenodd" fill={colour}/>'
    return (
        f'<path d="{" ".join(rest)}" fill="none" stroke-width="{kind}" stroke-linecap="round" '
        f'stroke-linejoin="round" stroke={colour}/>'
    )


def _colour(paint: str, tint: str) -> str:
    """An attribute's value, and any attributes that go with it."""
    if not (match := _PAINT.fullmatch(paint)):
        raise ValueError(f"{paint} is not a colour")
    name, steps, opacity = match.groups()
    colour = tint if name == "tint" else _PALETTE[name]
    for step in steps:
        colour = mix(colour, "#4a2c3a", 0.16) if step == "-" else mix(colour, "#ffffff", 0.32)
    extra = f' class="{name}"' if name in ("sky", "pane") else ""
    if opacity:
        extra += f' fill-opacity="{int(opacity) / 100}" stroke-opacity="{int(opacity) / 100}"'
    return f'"{colour}"{extra}'
