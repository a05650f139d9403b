"""A composition as SVG: the backdrop, and each element on its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fairycraft.book.composition import Composition, Element
from fairycraft.painting.collage.cutout import line, oval, shape
from fairycraft.painting.collage.land import land, water
from fairycraft.painting.collage.room import room, wall_colour
from fairycraft.painting.collage.sky import Light, sky, weather
from fairycraft.painting.collage.sprites import Sprite, figure_sprite, prop_sprite
from fairycraft.painting.collage.view import HEIGHT, View
from fairycraft.painting.colours import mix

Cutouts = Mapping[str, Path]  # of the characters who are shown as themselves, by name

_VEILS = 14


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
            # Barely, so that a character's colours hold from page to page.
            back, front = (light.on(svg, 0.22) for svg in _placed(element, sprite, composition))
            layers.append(Layer(element.id, back))
            if front:
                last = max([at, *_occupants(element, composition)])
                fronts.setdefault(last, []).insert(0, Layer(element.id, front))
        layers += fronts.pop(at, [])
    return layers


def sprite_of(element: Element, seed: int, cutouts: Cutouts) -> Sprite | None:
    if element.figure:
        return figure_sprite(element.figure, seed, cutouts.get(element.what))
    return element.prop and prop_sprite(element.prop, seed)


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
        exposure = 0.75 if view.place.name == "bedroom" or view.place.arch else 0.3  # lamps are lit
        svg = light.on(room(view) + water(view), exposure)
        svg += _veil(view, mix(wall_colour(view), light.colour, light.strength * exposure))
    else:
        svg = sky(view, light) + light.on(land(view, haze=light.horizon)) + weather(view)
    return f"<style>{rules}</style>{view.framed(svg)}"


def _veil(view: View, colour: str) -> str:
    """Fades whatever still lies under the words into the wall."""
    if not (words := view.composition.framing.words):
        return ""
    left, top, right = view.x(words.left), view.y(words.top), view.x(words.right)
    left = view.left - 99 if words.left < 0.1 else left
    right = view.right + 99 if words.right > 0.9 else right
    top, bottom = view.top - 99 if words.top < 0.1 else top, view.y(words.bottom)
    step = view.composition.camera.span * 0.006
    return "".join(
        f'<rect x="{left - more:.1f}" y="{top - more:.1f}" width="{right - left + 2 * more:.1f}" '
        f'height="{bottom - top + 2 * more:.1f}" rx="{more + 6 * step:.1f}" fill="{colour}" '
        'opacity=".13"/>'
        for more in (step * (n - 3) for n in range(_VEILS))
    )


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
