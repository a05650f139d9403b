"""Keeps what the writer placed by hand when a page is staged again."""

from collections.abc import Sequence

from fairycraft.book.character import Character
from fairycraft.book.composition import MOST_ELEMENTS, Composition, Element
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.composition.areas import (
    around,
    centre,
    freest_shift,
    groups_of,
    transformed,
)
from fairycraft.painting.composition.editing import kept_clear, redrawn, unreported, without


def keeping_pinned(
    staged: Composition, earlier: Composition, cast: Sequence[Character]
) -> Composition:
    """A pinned element keeps whatever it is attached to, and the camera that it was placed in."""
    staged = staged.but(pinned=earlier.pinned, removed=earlier.removed, dismissed=earlier.dismissed)
    staged = without(staged, set(earlier.removed))
    if cast:
        ids = {"", *(member.id for member in cast)}
        gone = {
            one.id for one in earlier.elements if one.figure and one.figure.character not in ids
        }
        earlier = without(earlier, gone)
    groups = [group for group in groups_of(earlier.elements) if any(one.pinned for one in group)]
    if not groups:
        return unreported(staged)
    stretch = earlier.framing.aspect / staged.framing.aspect
    kept = [
        transformed(
            _as_cast(one, earlier, cast), centre(around(m.area for m in group)), (stretch, 1)
        )
        for group in groups
        for one in group
    ]
    order = [one.id for one in earlier.elements]
    kept.sort(key=lambda one: order.index(one.id))

    zoom, ground = min(earlier.camera.adult / staged.camera.adult, 2), earlier.camera.ground
    taken = [one.area for one in kept] + kept_clear(staged.framing)
    fresh: list[Element] = []
    for group in groups_of(without(staged, {one.id for one in kept}).elements):
        pivot = centre(around(one.area for one in group))[0], staged.camera.ground
        group = [transformed(one, pivot, (zoom, zoom), (0, ground - pivot[1])) for one in group]
        shift = freest_shift(around(one.area for one in group), taken)
        fresh += (group := [transformed(one, shift=(shift, 0)) for one in group])
        taken.append(around(one.area for one in group))
    staged = staged.but(
        shot=earlier.shot,
        camera=earlier.camera,
        water=earlier.water if staged.place == earlier.place else staged.water,
        elements=[*fresh, *kept][-MOST_ELEMENTS:],
    )
    return unreported(staged)


def _as_cast(element: Element, earlier: Composition, cast: Sequence[Character]) -> Element:
    """With the name and the looks that its character has now."""
    member = next((one for one in cast if one.id == element.id), None)
    if not member or not element.figure:
        return element
    figure = element.figure.but(appearance=appearance_of(member, cast))
    if figure != element.figure and not figure.as_itself:
        element = redrawn(element, figure, earlier)
    return element.but(what=member.name)
