"""A composition as SVG: the backdrop, and each element on its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fairycraft.book.composition import Composition, Element
from fairycraft.painting.collage.cutout import line, oval, shape
from fairycraft.painting.collage.land import land, water
from fairycraft.painting.collage.room import room
from fairycraft.painting.collage.sky import Light, glow, sky, weather
from fairycraft.painting.collage.sprites import Sprite, figure_sprite, prop_sprite
from fairycraft.painting.collage.view import HEIGHT, View

Cutouts = Mapping[str, Path]  # of the characters who are shown as themselves, by name


class Layer(NamedTuple):
    """A boat or a bed has a second layer, in front of whoever is in it."""

    element: str  # its id; empty for the backdrop
    svg: str


def view_box(composition: Composition) -> tuple[float, float, float, float]:
    return 0, 0, HEIGHT * composition.framing.aspect, HEIGHT


def layers_of(composition: Composition, cutouts: Cutouts) -> list[Layer]:
    """From back to front, as fragments of one SVG document with `view_box`."""
    view = View(composition)
    light = Light.of(view)
    layers = [Layer("", _backdrop(view, light))]
    fronts: dict[int, list[Layer]] = {}
    for at, element in enumerate(composition.elements):
        if sprite := sprite_of(element, composition.scenery_seed, cutouts):
            # A character's colours must hold from page to page.
            exposure = 0.12 if element.figure else 0.3
            back, front = (light.on(svg, exposure) for svg in _placed(element, sprite, composition))
            layers.append(Layer(element.id, back))
            if front:
                last = max([at, *_occupants(element, composition)])
                fronts.setdefault(last, []).insert(0, Layer(element.id, front))
        layers += fronts.pop(at, [])
    return layers


def sprite_of(element: Element, seed: int, cutouts: Cutouts) -> Sprite | None:
    if element.figure:
        return figure_sprite(element.figure, seed, cutouts.get(element.what))
    return prop_sprite(element.prop, seed) if element.prop else None


def _occupants(element: Element, composition: Composition) -> list[int]:
    return [
        at
        for at, other in enumerate(composition.elements)
        if other.to == element.id and other.relation in ("in", "on")
    ]


def _backdrop(view: View, light: Light) -> str:
    rules = f".sky{{fill:{light.overhead}}}" + ("" if view.is_snowy else ".snow{display:none}")
    rules += ".pane{fill:#ffd76e}" if view.composition.time == "night" else ""
    if view.place.walls:
        svg = light.on(room(view) + water(view)) + glow(view)
    else:
        svg = sky(view, light) + light.on(land(view, light.horizon)) + glow(view) + weather(view)
    return f"<style>{rules}</style>{view.framed(svg)}"


def _placed(element: Element, sprite: Sprite, composition: Composition) -> tuple[str, str]:
    """The sprite's two layers, fitted into the element's area."""
    area, (_, _, across, _) = element.area, view_box(composition)
    width, height = (area.right - area.left) * across, (area.bottom - area.top) * HEIGHT
    x, foot = (area.left + area.right) / 2 * across, area.bottom * HEIGHT
    scale = min(width / sprite.width, height / sprite.height)
    placing = (
        f"translate({x:.1f} {foot:.1f}) "
        f"scale({scale if element.facing == 'right' else -scale:.4f} {scale:.4f}) "
        f"translate({-(sprite.box[0] + sprite.box[2]) / 2:.1f} {-sprite.box[3]:.1f})"
    )
    back, front = (
        svg and f'<g transform="{placing}">{svg}</g>' for svg in (sprite.svg, sprite.front)
    )
    if element.sunk:
        level = foot - element.sunk * height
        name = f"above{level:.0f}"
        above = shape(f"M-9999 -9999H9999V{level:.0f}H-9999z", "#000000")
        clip = f'<clipPath id="{name}">{above}</clipPath>'
        back, front = (
            svg and f'{clip}<g clip-path="url(#{name})">{svg}</g>' for svg in (back, front)
        )
        if not element.to:
            crests = max(2, round(width / 60))
            step = width * 1.1 / crests
            ripple = (
                f"M{x - width * 0.55:.0f} {level - 3:.0f}"
                + f"q{step / 2:.0f} 14 {step:.0f} 0" * crests
            )
            front += line(ripple, "#f2fafd", 7, 0.9)
    if element.grounded:
        back = oval(x, foot - 2, width * 0.5, min(width * 0.07, 20), "#3a2c3a", 0.14) + back
    return back, front
