"""Moving and scaling the elements of a finished composition."""

from collections.abc import Iterable, Sequence

from fairycraft.book.composition import Element
from fairycraft.book.schema import Area


def centre(area: Area) -> tuple[float, float]:
    return (area.left + area.right) / 2, (area.top + area.bottom) / 2


def around(areas: Iterable[Area]) -> Area:
    left, top, right, bottom = zip(
        *((a.left, a.top, a.right, a.bottom) for a in areas), strict=True
    )
    return Area(left=min(left), top=min(top), right=max(right), bottom=max(bottom))


def overlap(one: Area, other: Area) -> float:
    across = min(one.right, other.right) - max(one.left, other.left)
    down = min(one.bottom, other.bottom) - max(one.top, other.top)
    return max(across, 0) * max(down, 0)


def transformed(
    element: Element,
    pivot: tuple[float, float] = (0, 0),
    scale: tuple[float, float] = (1, 1),
    shift: tuple[float, float] = (0, 0),
) -> Element:
    """Scaled about `pivot`, then shifted. A negative scale across turns it round."""

    def moved(area: Area) -> Area:
        xs = [pivot[0] + (x - pivot[0]) * scale[0] + shift[0] for x in (area.left, area.right)]
        top, bottom = (
            pivot[1] + (y - pivot[1]) * scale[1] + shift[1] for y in (area.top, area.bottom)
        )
        return Area(left=min(xs), top=top, right=max(xs), bottom=bottom)

    turned = "left" if element.facing == "right" else "right"
    return element.but(
        area=moved(element.area),
        face=element.face and moved(element.face),
        facing=turned if scale[0] < 0 else element.facing,
    )


def with_attached(elements: Sequence[Element], id_: str) -> set[str]:
    """That id, and those of all that are on, in or under it."""
    ids = {id_}
    while more := {one.id for one in elements if one.to in ids} - ids:
        ids |= more
    return ids


def groups_of(elements: Sequence[Element]) -> list[list[Element]]:
    known = {one.id for one in elements}
    members = (with_attached(elements, one.id) for one in elements if one.to not in known)
    return [[one for one in elements if one.id in ids] for ids in members]


def freest_shift(area: Area, others: Sequence[Area]) -> float:
    """How far across to move an area, so that it is in the picture and covers least."""
    picture = Area(left=0.02, top=-9, right=0.98, bottom=9)

    def cost(shift: float) -> float:
        moved = area.but(left=area.left + shift, right=area.right + shift)
        outside = overlap(moved, moved) - overlap(moved, picture)
        return 2 * outside + sum(overlap(moved, other) for other in others) + 0.01 * abs(shift)

    return min((step / 20 for step in range(-16, 17)), key=cost)
