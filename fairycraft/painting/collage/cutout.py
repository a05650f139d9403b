"""Pieces of vector art that know their own extent."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from io import BytesIO
from typing import cast

import resvg_py
from PIL import Image, ImageColor

from fairycraft.painting.colours import mix as mix

_COLOUR = re.compile(r'(?<=")#(?:[0-9a-fA-F]{3}){1,2}(?=")')
_UNDYED = 0.25
_WORKBENCH = (-200, -320, 400, 400)  # every drawing fits in this view box


@dataclass(frozen=True)
class Cutout:
    """Art that faces left and stands on the origin, with half of its width to each side."""

    svg: str
    width: float
    height: float

    def scaled(self, factor: float) -> "Cutout":
        svg = f'<g transform="scale({factor:.4f})">{self.svg}</g>'
        return Cutout(svg, self.width * factor, self.height * factor)

    def mirrored(self, wanted: bool = True) -> "Cutout":
        return replace(self, svg=f'<g transform="scale(-1 1)">{self.svg}</g>') if wanted else self

    def at(self, x: float, y: float) -> str:
        return f'<g transform="translate({x:.1f} {y:.1f})">{self.svg}</g>'


@lru_cache(maxsize=512)
def cut_out(svg: str) -> Cutout:
    """Trim a drawing to what it really covers."""
    x, y, width, height = _WORKBENCH
    left, top, right, bottom = render(svg, _WORKBENCH, (width, height)).getbbox() or (0, 0, 1, 1)
    drawing = Cutout(svg, right - left, bottom - top)
    return replace(drawing, svg=drawing.at(-x - (left + right) / 2, -y - bottom))


def render(svg: str, view: tuple[float, ...], size: tuple[int, int]) -> Image.Image:
    document = (
        '<svg xmlns="http://www.w3.org/2000/svg" preserveAspectRatio="none" '
        f'viewBox="{" ".join(map(str, view))}" width="{size[0]}" height="{size[1]}">{svg}</svg>'
    )
    return Image.open(BytesIO(resvg_py.svg_to_bytes(document, skip_system_fonts=True)))


def shade(colour: str) -> str:
    return mix(colour, "#4a2c3a", 0.14)


def tinted(svg: str, colour: str, share: float) -> str:
    """Every colour of a drawing moved towards one, as by haze or dusk."""
    return _COLOUR.sub(lambda own: mix(own[0], colour, share), svg)


def dyed(svg: str, colour: str) -> str:
    """A drawing in shades of one colour. Its darkest parts, such as eyes and tyres, are spared."""

    def dye(own: re.Match[str]) -> str:
        lightness = cast("int", ImageColor.getcolor(own[0], "L")) / 255
        if lightness < _UNDYED:
            return own[0]
        return mix(colour, "#ffffff" if lightness > 0.6 else "#000000", abs(lightness - 0.6))

    return _COLOUR.sub(dye, svg)


def oval(x: float, y: float, across: float, down: float, fill: str, opacity: float = 1) -> str:
    return (
        f'<ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{across:.1f}" ry="{down:.1f}" '
        f'fill="{fill}" opacity="{opacity}"/>'
    )


def shape(outline: str, fill: str, opacity: float = 1) -> str:
    return f'<path d="{outline}" fill="{fill}" opacity="{opacity}"/>'


def line(path: str, colour: str, width: float, opacity: float = 1) -> str:
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" '
        f'stroke-linecap="round" opacity="{opacity}"/>'
    )
