"""Turns each figure's eyes and leading arm to what it acts on, once all have their places."""

from math import atan2, degrees

from fairycraft.painting.collage.art import Point
from fairycraft.painting.collage.rig import POSES
from fairycraft.painting.composition.placed import Placed, middle

_NEAREST = 30  # centimetres; a nearer thing would make the angle too steep
_OVERHEAD = 45  # degrees, for what is in the sky


def aim(members: list[Placed]) -> None:
    placed = {one.actor: one for one in members}
    for one in members:
        figure, face = one.actor.figure, one.face
        if not figure or not face or POSES[figure.pose].turn:
            continue
        target = placed.get(one.actor.target) if one.actor.target else _companion(one, members)
        is_ahead = target and one.way * (middle(target.box)[0] - one.x) > -_NEAREST
        if not target or not is_ahead or one.actor.flees:
            _aim_at_nothing(one)
            continue
        lowest = -15 if POSES[figure.pose].lean + POSES[figure.pose].head > 10 else -35
        rise = _rise(middle(face), middle(target.face or target.box), target)
        one.actor.change(gaze=_stepped(rise * (0.8 if target.face else 1), lowest, 40))
        if POSES[figure.pose].aims and one.actor.target and one.actor.has_hands:
            shoulder = middle(face)[0], face[3] + 0.2 * (face[3] - face[1])
            is_at_face = figure.pose in ("point", "touch", "kneel", "reach", "work")
            spot = middle(target.face if target.face and is_at_face else target.box)
            one.actor.change(aim=_stepped(90 + _rise(shoulder, spot, target), 55, 140))


def _aim_at_nothing(one: Placed) -> None:
    """Who points "up" or "down" points where they look."""
    figure = one.actor.figure
    if figure and figure.gaze and figure.pose == "point":
        one.actor.change(aim=95 + figure.gaze)


def _companion(one: Placed, members: list[Placed]) -> Placed | None:
    """Someone with nothing else to look at looks at the nearest face ahead."""
    if one.actor.figure and one.actor.figure.gaze:
        return None
    ahead = (other for other in members if other.face and other.way == -one.way)
    ahead = (other for other in ahead if one.way * (other.x - one.x) > 0)
    return min(ahead, key=lambda other: abs(other.x - one.x), default=None)


def _rise(start: Point, end: Point, target: Placed) -> float:
    if target.actor.role == "sky":
        return _OVERHEAD
    return degrees(atan2(start[1] - end[1], max(abs(end[0] - start[0]), _NEAREST)))


def _stepped(angle: float, least: int, most: int) -> int:
    """In steps, so that drawn figures can be cached."""
    return min(max(5 * round(angle / 5), least), most)
