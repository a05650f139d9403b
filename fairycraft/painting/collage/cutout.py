"""Pieces of vector art that know their own extent.

Nothing here has `opacity` or a gradient: at print size each costs more than many plain fills.
"""

import re
from dataclasses import dataclass, replace
from io import BytesIO

import resvg_py
from PIL import Image, ImageColor

from fairycraft.painting.colours import lightness, mix

_COLOUR = re.compile(r'(?<=")#(?:[0-9a-fA-F]{3}){1,2}(?=")')
_TRANSLUCENT = re.compile(r'<[^<>]*opacity="0?\.[^<>]*/>')
_UNDYED = 0.25
INK = "#2b1d22"


@dataclass(frozen=True)
class Cutout:
    """Art that faces left and stands on the origin, with half of its width to each side."""

    svg: str
    width: float
    height: float
    grip: float | None = None  # of its height, where a pole or a string must meet the hand

    def scaled(self, factor: float) -> "Cutout":
        svg = f'<g transform="scale({factor:.4f})">{self.svg}</g>'
        return replace(self, svg=svg, width=self.width * factor, height=self.height * factor)

    def mirrored(self, wanted: bool = True) -> "Cutout":
        return replace(self, svg=f'<g transform="scale(-1 1)">{self.svg}</g>') if wanted else self

    def at(self, x: float, y: float) -> str:
        return f'<g transform="translate({x:.1f} {y:.1f})">{self.svg}</g>'


def render(svg: str, view: tuple[float, ...], size: tuple[int, int]) -> Image.Image:
    document = (
        '<svg xmlns="http://www.w3.org/2000/svg" preserveAspectRatio="none" '
        f'viewBox="{" ".join(map(str, view))}" width="{size[0]}" height="{size[1]}">{svg}</svg>'
    )
    return Image.open(BytesIO(resvg_py.svg_to_bytes(document, skip_system_fonts=True)))


def shade(colour: str) -> str:
    return mix(colour, "#4a2c3a", 0.14)


def outline_of(colour: str) -> str:
    return mix(colour, INK, 0.42) if lightness(colour) > 0.36 else mix(colour, "#0d080b", 0.6)


def outlined(svg: str, width: float) -> str:
    """With an edge like a figure's, made of darker copies, since any art can be copied."""
    dark = _COLOUR.sub(lambda own: outline_of(own[0]), _TRANSLUCENT.sub("", svg))
    shifts = ((x, y) for x in (-width, width) for y in (-width, width))
    edge = "".join(Cutout(dark, 0, 0).at(*shift) for shift in shifts)
    return svg and f'<g class="edge">{edge}</g>{svg}'


def lit(svg: str, light: str) -> str:
    """As under a coloured light. Multiplying keeps colours rich, where mixing greys them."""

    def multiplied(own: re.Match[str]) -> str:
        pairs = zip(ImageColor.getrgb(own[0]), ImageColor.getrgb(light), strict=True)
        return "#" + "".join(f"{one * other // 255:02x}" for one, other in pairs)

    return _COLOUR.sub(multiplied, svg)


def tinted(svg: str, colour: str, share: float) -> str:
    """Every colour of a drawing moved towards one, as by haze."""
    return _COLOUR.sub(lambda own: mix(own[0], colour, share), svg)


def dyed(svg: str, colour: str) -> str:
    """A drawing in shades of one colour. Its darkest parts, such as eyes and tyres, are spared."""

    def dye(own: re.Match[str]) -> str:
        if (tone := lightness(own[0])) < _UNDYED:
            return own[0]
        return mix(colour, "#ffffff" if tone > 0.6 else "#000000", abs(tone - 0.6))

    return _COLOUR.sub(dye, svg)


def oval(x: float, y: float, across: float, down: float, fill: str, opacity: float = 1) -> str:
    return (
        f'<ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{across:.1f}" ry="{down:.1f}" '
        f'fill="{fill}" fill-opacity="{opacity}"/>'
    )


def shape(outline: str, fill: str, opacity: float = 1) -> str:
    return f'<path d="{outline}" fill="{fill}" fill-opacity="{opacity}"/>'


def line(path: str, colour: str, width: float, opacity: float = 1) -> str:
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" '
        f'stroke-linecap="round" stroke-opacity="{opacity}"/>'
    )
