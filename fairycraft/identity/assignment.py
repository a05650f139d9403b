"""Matching detected faces to characters, by the composition, or else by colour and position."""

from collections.abc import Sequence
from math import dist

import numpy as np
from PIL import ImageColor
from PIL.Image import Image
from scipy.optimize import linear_sum_assignment
from skimage.color import deltaE_ciede2000, rgb2lab

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.book.composition import Composition
from fairycraft.book.schema import Area
from fairycraft.identity.box import Box
from fairycraft.identity.colours import Lab, measure_colours
from fairycraft.painting.appearance import stated_appearance

_NEUTRAL_DELTA_E = 16.0  # colours this far apart count neither for a match nor against it
# The painter was told the description, but may never have seen the photos.
_DESCRIBED, _PHOTOGRAPHED = 1.0, 0.4
_LOCKED = 1.0  # where faces are too few, only clear evidence leaves a locked character without
_NEARER, _IN_LINE = 0.8, 0.6
_ELSEWHERE = 1e6  # pixels; the cost of a face that lies outside a figure's area


def placed(
    picture: Image, composition: Composition, figures: Sequence[Character], faces: Sequence[Box]
) -> dict[str, Box]:
    """Where each figure is in a picture painted to `composition`: a face, or a whole pet or toy.

    A painter keeps to it only roughly, so a person gets the nearest face found within their area.
    """
    elements = {element.what: element for element in composition.elements}
    shown = {one.name: elements[one.name] for one in figures if one.name in elements}
    areas = {name: _in_pixels(element.area, picture) for name, element in shown.items()}
    people = [one.name for one in figures if one.kind == "person" and one.name in shown]
    found = {name: area for name, area in areas.items() if name not in people and area.side}

    apart = np.full((len(people), len(faces)), _ELSEWHERE)
    for row, name in zip(apart, people, strict=True):
        head = _in_pixels(shown[name].face or shown[name].area, picture)
        for column, face in enumerate(faces):
            if areas[name].holds(face.centre):
                row[column] = dist(face.centre, head.centre)
    pairs = zip(*linear_sum_assignment(apart), strict=True)
    return found | {people[n]: faces[face] for n, face in pairs if apart[n, face] < _ELSEWHERE}


def _in_pixels(area: Area, picture: Image) -> Box:
    """Its part that is in view."""
    shares = np.clip([area.left, area.top, area.right, area.bottom], 0, 1)
    return Box(*(shares * np.tile(picture.size, 2)).tolist())


def assign(picture: Image, people: Sequence[Character], faces: Sequence[Box]) -> dict[str, Box]:
    """The likeliest face for each name, and no face twice."""
    if not people or not faces:
        return {}
    sizes = np.array([face.side for face in faces])
    rightwards = np.array([face.centre[0] / picture.width - 0.5 for face in faces])
    # Colours aside, the cast are nearer than a crowd, and stand as the painter lines them up:
    # the locked ones from the left in the scene's order, then the others.
    people = sorted(people, key=lambda person: not person.lock)
    places = np.arange(len(people)) - (len(people) - 1) / 2
    fit = _NEARER * sizes / sizes.max() + _IN_LINE * np.outer(places, rightwards)
    measured = [_measured(picture, face) for face in faces]
    for row, person in zip(fit, people, strict=True):
        expected = _expected(person)
        row += [_agreement(expected, seen) + _LOCKED * bool(person.lock) for seen in measured]
    pairs = zip(*linear_sum_assignment(fit, maximize=True), strict=True)
    return {people[person].name: faces[face] for person, face in pairs}


def _expected(person: Character) -> dict[str, tuple[Lab, float]]:
    """The colours of skin, hair and top, as far as they are known, and how surely."""
    seen = person.lock.seen if person.lock else Appearance()
    photographed = {"skin": seen.skin, "hair": seen.hair_colour}
    stated = stated_appearance(person)
    described = {"skin": stated.skin, "hair": stated.hair_colour, "top": stated.top_colour}
    return {
        part: (rgb2lab(np.divide(ImageColor.getrgb(str(colours[part])), 255)), weight)
        for colours, weight in ((photographed, _PHOTOGRAPHED), (described, _DESCRIBED))
        for part in ("skin", "hair", "top")
        if colours.get(part)
    }


def _measured(picture: Image, face: Box) -> dict[str, Lab]:
    seen: dict[str, Lab | None] = measure_colours(picture, face)._asdict()
    x, y = face.centre
    chest = Box.square(x, y + 1.15 * face.side, max(2, 0.5 * face.side))
    if chest.is_centred_in(picture):
        seen["top"] = np.median(rgb2lab(picture.crop(chest)).reshape(-1, 3), axis=0)
    return {part: colour for part, colour in seen.items() if colour is not None}


def _agreement(expected: dict[str, tuple[Lab, float]], seen: dict[str, Lab]) -> float:
    """Lightness counts half: a light blue coat, or one in shadow, is still a blue coat."""
    return sum(
        weight * max(-1, 1 - float(deltaE_ciede2000(colour, seen[part], kL=2)) / _NEUTRAL_DELTA_E)
        for part, (colour, weight) in expected.items()
        if part in seen
    )
