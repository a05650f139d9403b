"""Correcting a composition by hand. Each function gives a new one, and pins what it changed.

Elements are named by `Element.id`. Distances are shares of the picture's width and height.
"""

from collections.abc import Callable, Sequence, Set
from typing import get_args

from fairycraft.book.character import Character
from fairycraft.book.composition import MOST_ELEMENTS, Composition, Element, Figure, Framing, Prop
from fairycraft.book.scene import Feeling, TimeOfDay, Weather
from fairycraft.book.schema import Area
from fairycraft.errors import FairyCraftError
from fairycraft.models.embedder import Embedder
from fairycraft.painting.collage.art import gallery, places
from fairycraft.painting.collage.layers import Cutouts
from fairycraft.painting.collage.rig import POSES
from fairycraft.painting.collage.sprites import Sprite, figure_sprite, prop_sprite
from fairycraft.painting.composition.areas import (
    centre,
    freest_shift,
    overlap,
    transformed,
    with_attached,
)
from fairycraft.painting.composition.camera import ADULT, Projection
from fairycraft.painting.composition.casting import figure_of
from fairycraft.painting.composition.matching import Matcher
from fairycraft.painting.phrases import singulars, words_of
from fairycraft.painting.species import species_words

_SMALLEST, _LARGEST = 0.03, 2  # an element's longer side
_FOLD = Area(left=0.46, top=0, right=0.54, bottom=1)


def choices() -> dict[str, list[str]]:
    """What the `set_` functions accept."""
    return {
        "pose": list(POSES),
        "expression": list(get_args(Feeling)),
        "place": sorted(places()),
        "time": list(get_args(TimeOfDay)),
        "weather": list(get_args(Weather)),
    }


def move(composition: Composition, id_: str, across: float, down: float) -> Composition:
    """Its middle goes no further out of the picture. One that is dragged off its seat leaves it."""
    x, y = centre(_element(composition, id_).area)
    shift = min(max(across, min(-x, 0)), max(1 - x, 0)), min(max(down, min(-y, 0)), max(1 - y, 0))
    moved = _changed(composition, id_, lambda one: transformed(one, shift=shift))
    element = _element(moved, id_)
    bearer = next((one for one in moved.elements if one.id == element.to), None)
    if bearer and not overlap(element.area, bearer.area):
        return _replaced(moved, element.but(to="", relation="", sunk=0))
    return moved


def resize(composition: Composition, id_: str, factor: float) -> Composition:
    """About its feet."""
    area = _element(composition, id_).area
    side = max(area.right - area.left, area.bottom - area.top)
    factor = min(max(factor, min(_SMALLEST / side, 1)), max(_LARGEST / side, 1))
    pivot = centre(area)[0], area.bottom
    return _changed(composition, id_, lambda one: transformed(one, pivot, (factor, factor)))


def flip(composition: Composition, id_: str) -> Composition:
    pivot = centre(_element(composition, id_).area)
    return _changed(composition, id_, lambda one: transformed(one, pivot, (-1, 1)))


def reorder(composition: Composition, id_: str, steps: int) -> Composition:
    """Forwards past that many others, or backwards if `steps` is negative."""
    elements, element = composition.elements, _element(composition, id_)
    ids = with_attached(elements, id_)
    others = [one for one in elements if one.id not in ids]
    at = sum(one.id not in ids for one in elements[: elements.index(element)]) + steps
    others[max(at, 0) : max(at, 0)] = [one for one in elements if one.id in ids]
    return _replaced(composition.but(elements=others), element)


def remove(composition: Composition, id_: str) -> Composition:
    removed = (*composition.removed, _element(composition, id_).id)
    return without(composition, {id_}).but(removed=removed)


def pin(composition: Composition, id_: str) -> Composition:
    return _replaced(composition, _element(composition, id_))


def release(composition: Composition, id_: str) -> Composition:
    """Leave it to the next painting: an element, a removed one, the place, time or weather."""
    return composition.but(
        elements=[one.but(pinned=False) if one.id == id_ else one for one in composition.elements],
        pinned=[one for one in composition.pinned if one != id_],
        removed=[one for one in composition.removed if one != id_],
    )


def dismiss_omission(composition: Composition, omission: str) -> Composition:
    """It is no longer reported, even after painting again."""
    if omission not in composition.not_drawn:
        return composition
    return unreported(composition.but(dismissed=(*composition.dismissed, omission)))


def unreported(composition: Composition) -> Composition:
    """Without the omissions that the writer has dismissed, or has added by hand."""
    pinned = [one for one in composition.elements if one.pinned]
    held = (one.figure.held.art for one in pinned if one.figure and one.figure.held)
    shown = {*held, *(one.what.casefold() for one in pinned)}

    def is_lacking(omission: str) -> bool:
        names = {omission.casefold(), *singulars("".join(words_of(omission)[-1:]))}
        return omission not in composition.dismissed and not names & shown

    return composition.but(not_drawn=list(filter(is_lacking, composition.not_drawn)))


def add_character(
    composition: Composition,
    character: Character,
    cast: Sequence[Character],
    embed: Embedder,
    cutouts: Cutouts,
) -> Composition:
    """The new element is the last."""
    figure = figure_of(character, cast, Matcher(lambda: embed))
    sprite = figure_sprite(figure, composition.scenery_seed, cutouts.get(character.name))
    return _added(composition, character.id, character.name, sprite, figure=figure)


def add_animal(composition: Composition, name: str) -> Composition:
    """One that is not in the cast. The new element is the last."""
    if name not in species_words():
        raise _no_drawing(name)
    figure = Figure(appearance=species_words()[name])
    sprite = figure_sprite(figure, composition.scenery_seed)
    return _added(composition, f"{name} 0", name, sprite, figure=figure)


def add_prop(composition: Composition, name: str) -> Composition:
    """The new element is the last."""
    if not (sprite := prop_sprite(Prop(art=_art(name)), composition.scenery_seed)):
        return composition
    return _added(composition, f"{name} 0", name, sprite, prop=Prop(art=name))


def set_pose(composition: Composition, id_: str, pose: str) -> Composition:
    element = _element(composition, id_)
    legs = {} if element.relation in ("on", "in") else {"legs": None}
    if not element.to and pose != "swim":  # it comes out of the water
        composition = _replaced(composition, element.but(sunk=0))
    return _refigured(composition, id_, pose=_chosen("pose", pose), aim=None, gaze=0, **legs)


def set_expression(composition: Composition, id_: str, expression: str) -> Composition:
    return _refigured(composition, id_, expression=_chosen("expression", expression))


def set_held(composition: Composition, id_: str, name: str | None) -> Composition:
    return unreported(_refigured(composition, id_, held=Prop(art=_art(name)) if name else None))


def set_place(composition: Composition, place: str) -> Composition:
    is_room, was_room = (
        bool(name in places() and places()[name].walls) for name in (place, composition.place)
    )
    span = composition.camera.span * (1 if is_room == was_room else 0.7 if is_room else 1 / 0.7)
    camera = composition.camera.but(span=min(max(span, 250), 800))
    return _settled(composition.but(camera=camera), "place", place)


def set_time(composition: Composition, time: str) -> Composition:
    return _settled(composition, "time", time)


def set_weather(composition: Composition, weather: str) -> Composition:
    return _settled(composition, "weather", weather)


def without(composition: Composition, ids: Set[str]) -> Composition:
    """Their marks go too, and whatever they bore comes down to the ground."""
    kept = [
        one
        for one in composition.elements
        if one.id not in ids and not (one.to in ids and one.relation == "mark")
    ]
    for orphan in [one for one in kept if one.to in ids]:
        group, drop = with_attached(kept, orphan.id), composition.camera.ground - orphan.area.bottom
        kept[kept.index(orphan)] = orphan.but(to="", relation="", sunk=0, grounded=True)
        kept = [transformed(one, shift=(0, drop)) if one.id in group else one for one in kept]
    return composition.but(elements=kept)


def redrawn(element: Element, figure: Figure, composition: Composition) -> Element:
    """With another figure, as large as before and on the same spot."""
    if not element.figure or figure.as_itself:
        return element.but(figure=figure)
    before, after = (
        figure_sprite(one, composition.scenery_seed) for one in (element.figure, figure)
    )
    scale = (element.area.bottom - element.area.top) / before.height
    way, aspect = 1 if element.facing == "right" else -1, composition.framing.aspect
    x = centre(element.area)[0] - way * (before.box[0] + before.box[2]) / 2 * scale / aspect
    projection = Projection(scale, x, element.area.bottom - before.box[3] * scale, aspect)
    turned = element.but(figure=figure, facing="right", **_areas(after, projection))
    return transformed(turned, (x, 0), (way, 1))


def kept_clear(framing: Framing) -> list[Area]:
    return [_FOLD] * framing.gutter + ([framing.words] if framing.words else [])


def _areas(sprite: Sprite, projection: Projection) -> dict[str, Area | None]:
    return {
        "area": projection.area(sprite.box),
        "face": sprite.face and projection.area(sprite.face),
    }


def _element(composition: Composition, id_: str) -> Element:
    if found := next((one for one in composition.elements if one.id == id_), None):
        return found
    raise FairyCraftError("That is no longer in the picture. Choose something else.")


def _chosen(kind: str, choice: str) -> str:
    if choice not in choices()[kind]:
        raise FairyCraftError(f"There is no {kind} called “{choice}”. Choose one from the list.")
    return choice


def _art(name: str) -> str:
    if name not in gallery():
        raise _no_drawing(name)
    return name


def _no_drawing(name: str) -> FairyCraftError:
    return FairyCraftError(f"There is no drawing of “{name}”. Search for another word.")


def _replaced(composition: Composition, element: Element) -> Composition:
    pinned = element.but(pinned=True)
    return composition.but(
        elements=[pinned if one.id == pinned.id else one for one in composition.elements]
    )


def _changed(
    composition: Composition, id_: str, change: Callable[[Element], Element]
) -> Composition:
    """What is attached to the element changes with it."""
    ids = with_attached(composition.elements, id_)
    changed = composition.but(
        elements=[change(one) if one.id in ids else one for one in composition.elements]
    )
    return _replaced(changed, _element(changed, id_))


def _refigured(composition: Composition, id_: str, **traits: object) -> Composition:
    element = _element(composition, id_)
    if not element.figure:
        raise FairyCraftError(f"The {element.what} is not a character. Choose a character.")
    if "pose" in traits:  # a snore or a song belonged to the old pose
        marks = {one.id for one in composition.elements if one.to == id_ and one.relation == "mark"}
        composition = without(composition, marks)
    return _replaced(composition, redrawn(element, element.figure.but(**traits), composition))


def _settled(composition: Composition, part: str, choice: str) -> Composition:
    pinned = tuple(dict.fromkeys((*composition.pinned, part)))
    return composition.but(pinned=pinned, **{part: _chosen(part, choice)})


def _added(
    composition: Composition, id_: str, what: str, sprite: Sprite, **drawn: object
) -> Composition:
    elements, camera, aspect = composition.elements, composition.camera, composition.framing.aspect
    if len(elements) >= MOST_ELEMENTS:
        raise FairyCraftError("This picture is full. Remove something first.")
    while any(one.id == id_ for one in elements):
        id_ += "+"
    scale = min(camera.adult / ADULT, 0.85 / sprite.height, 0.9 * aspect / sprite.width)
    ground = min(camera.ground, max(0.97, 0.3 + sprite.height * scale))
    areas = _areas(sprite, Projection(scale, 0.5, ground, aspect))
    element = Element.model_validate(
        {"what": what, "id": id_, "facing": "right", "grounded": True, "pinned": True}
        | areas
        | drawn
    )
    shift = freest_shift(
        element.area, [one.area for one in elements] + kept_clear(composition.framing)
    )
    turn = -1 if shift > 0 or element.prop else 1
    placed = transformed(element, (0.5, 0), (turn, 1), (shift, 0))
    return unreported(release(composition, id_).but(elements=[*elements, placed]))
