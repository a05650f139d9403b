"""A composition in flat colours with hard edges, and its drawn lines in pure black.

It has no light, shading or haze, so wherever two colours meet there is an outline.
"""

import re
from math import sqrt
from xml.etree.ElementTree import Element, fromstring, tostring

from PIL.Image import Image

from fairycraft.book.composition import Composition
from fairycraft.painting.collage.cutout import render
from fairycraft.painting.collage.layers import layers_of, view_box

_FAINTEST = 0.64  # opacity; anything fainter is a shadow, a glow or a blush
_LINE, _WIDEST_LINE = 2.6, 9  # drawing units; a wider stroke is a shape, such as a rail
_BLACK, _NEARLY_BLACK = "#000000", "#010101"
_TRANSFORM = re.compile(r"(scale|matrix)\(([^)]*)\)")


def flats(composition: Composition, size: tuple[int, int]) -> Image:
    """Those who are shown as a photo's cut-out are drawn instead."""
    drawing = fromstring(f"<g>{''.join(one.svg for one in layers_of(composition, {}))}</g>")
    _flatten(drawing, 1)
    drawing.set("shape-rendering", "crispEdges")
    return render(tostring(drawing, "unicode"), view_box(composition), size).convert("RGB")


def _flatten(group: Element, scale: float) -> None:
    for part in list(group):
        opacities = [key for key in part.attrib if key.endswith("opacity")]
        if (
            any(float(part.attrib.pop(key)) < _FAINTEST for key in opacities)
            or part.get("class") == "edge"
        ):
            group.remove(part)
            continue
        own = scale * _scale_of(part.get("transform", ""))
        if part.get("fill") in (_BLACK, "#000"):
            part.set("fill", _NEARLY_BLACK)
        width = float(part.get("stroke-width", 0)) * own
        if part.get("paint-order"):  # a figure's outline, half of which its fill covers
            part.attrib |= {"stroke": _BLACK, "stroke-width": f"{2 * _LINE / own:.3f}"}
        elif 0 < width <= _WIDEST_LINE:
            part.attrib |= {"stroke": _BLACK, "stroke-width": f"{_LINE * 0.85 / own:.3f}"}
        _flatten(part, own)


def _scale_of(transform: str) -> float:
    scale = 1.0
    for kind, listed in _TRANSFORM.findall(transform):
        a, *rest = map(float, listed.replace(",", " ").split())
        area = a * rest[2] - rest[0] * rest[1] if kind == "matrix" else a * (rest or [a])[0]
        scale *= sqrt(abs(area))
    return scale or 1
