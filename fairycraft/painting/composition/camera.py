"""Chooses the shot, and fits the staged groups into the part of the picture that is free."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import copysign
from random import Random

from fairycraft.book.composition import Camera, Framing, Shot
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Area, Edges
from fairycraft.painting.collage.art import Place
from fairycraft.painting.composition.actors import MOVING
from fairycraft.painting.composition.arranging import Group
from fairycraft.painting.composition.placed import middle, union

ADULT = 170  # centimetres

# The shares of the free height and width that are filled, and the most that a grown-up may measure.
_FILL: dict[Shot, tuple[float, float, float]] = {
    "wide": (0.7, 0.94, 1.3),
    "medium": (0.84, 0.97, 1.8),
    "close": (0.92, 0.98, 2.6),
}
_FOREGROUND: dict[Shot, float] = {"wide": 0.07, "medium": 0.03, "close": 0}
# How much of each side of a large prop may be cut off, and how much of its top.
_SPARED: dict[Shot, tuple[float, float]] = {
    "wide": (0, 0),
    "medium": (0.06, 0.15),
    "close": (0.14, 0.3),
}
_MARGIN, _GUTTER = 0.05, 0.035
_HAZE = 0.2
_BROAD = 1.35  # the aspect of a wide page


@dataclass(frozen=True)
class Projection:
    """From centimetres on the stage to shares of the picture."""

    scale: float  # shares of the height to a centimetre
    x: float  # where the stage's origin is
    ground: float
    aspect: float

    def area(self, box: Edges) -> Area:
        across = self.scale / self.aspect
        return Area(
            left=round(self.x + box[0] * across, 4),
            top=round(self.ground + box[1] * self.scale, 4),
            right=round(self.x + box[2] * across, 4),
            bottom=round(self.ground + box[3] * self.scale, 4),
        )


def choose_shot(
    scene: Scene, groups: list[Group], is_new_place: bool, avoid: list[Shot], random: Random
) -> Shot:
    """Wide for a new place or a journey, close for a feeling. `avoid` has the worst first."""
    figures = [one.actor for group in groups for one in group.members if one.actor.figure]
    is_moving = any(actor.pose in MOVING for actor in figures)
    is_felt = scene.feeling in ("sad", "afraid", "angry", "surprised")
    scores: dict[Shot, float] = {
        "wide": 0.55 + 0.35 * is_new_place + 0.2 * is_moving + (not figures),
        "medium": 0.75,
        "close": 0.6 + 0.7 * is_felt - 0.35 * is_new_place - 0.3 * is_moving,
    }
    for n, shot in enumerate(avoid):
        scores[shot] -= 10 / (n + 1)
    return max(scores, key=lambda shot: scores[shot] + random.uniform(0, 0.3))


def project(
    groups: list[Group], shot: Shot, framing: Framing, place: Place, random: Random
) -> Projection:
    """Across a fold, it may move the groups apart."""
    box, is_cropped = _subject(groups, shot)
    width, height, aspect = box[2] - box[0], box[3] - box[1], framing.aspect
    high, broad, most = _FILL[shot]
    most *= min(max(90 / height, 1), 1.8)  # a mouse is seen from nearer
    if aspect > _BROAD:  # the same figures would look lost in so much scenery
        high, broad, most = (2 * high + 1.1) / 3, 1, most * 1.25

    def scale_in(room: Edges, width: float = width) -> float:
        tall = min((room[3] - room[1]) * (0.9 if shot == "wide" else 1), high * (1 - 2 * _MARGIN))
        return min(tall / height, broad * (room[2] - room[0]) * aspect / width, most / ADULT)

    rooms = _free_areas(framing, random)
    room = max(rooms, key=lambda one: round(scale_in(one), 6))
    scale = scale_in(room)
    slack = room[2] - room[0] - width * scale / aspect
    inwards = copysign(0.15, 0.5 - middle(room)[0]) * framing.gutter
    shift = (inwards + random.uniform(-0.2, 0.2)) * slack
    x = middle(room)[0] + shift - middle(box)[0] * scale / aspect
    if framing.gutter and (parting := _fold(groups)):
        fold, overlap = parting
        top = framing.words.bottom + 0.02 if framing.words else _MARGIN
        page = (0.5 + _GUTTER, top, 1 - _MARGIN, 1 - _MARGIN)
        parted = scale_in(page, max(fold - box[0], box[2] - fold) + overlap)
        if parted >= 0.8 * scale:
            room, scale, x = page, parted, 0.5 - fold * parted / aspect
            apart = _GUTTER * aspect / scale + overlap
            for group in groups:
                group.move(copysign(apart, middle(group.box)[0] - fold), 0)
    foot = room[3] - min(_FOREGROUND[shot], room[3] - room[1] - height * scale)
    if place.groundless:
        foot = (room[1] + room[3] + height * scale) / 2
    elif is_cropped and room[3] > 0.85:
        foot = 1
    return Projection(scale, x, foot - box[3] * scale, aspect)


def camera_for(
    projection: Projection, framing: Framing, place: Place, others: Sequence[Camera], random: Random
) -> Camera:
    """Of a few views of the place, the one least like the `others`."""

    def difference(one: Camera, other: Camera) -> float:
        zoom, pan = abs(one.span - other.span) / one.span, abs(one.pan - other.pan) / one.span
        return zoom + pan / 2 + 3 * abs(one.back - other.back)

    views = [_view(projection, framing, place, random) for _ in range(4)]
    return max(views, key=lambda one: min((difference(one, other) for other in others), default=0))


def _view(projection: Projection, framing: Framing, place: Place, random: Random) -> Camera:
    """Scenery is further off than the figures, and never dwarfs a mouse or shrinks from a giant."""
    nearness, least, most = (0.68, 280, 440) if place.walls else (0.47, 430, 720)
    span = min(max(1 / (projection.scale * nearness), least), most)
    depth = 0.32 if place.water in ("river", "pond") else 0.16 if place.walls else 0.22
    freedom = 0.4 if place.walls else 1  # furniture must stay in proportion to the figures
    span *= 1 + freedom * random.uniform(-0.4, 0.15)
    depth *= 1 + freedom * random.uniform(-0.45, 0.35)
    ground = min(projection.ground, 1.15)
    back = min(ground - depth, 0.88)
    if (words := framing.words) and words.top < 0.3 and not framing.gutter:
        back = max(back, min(words.bottom + 0.3, ground - depth * 0.6))
        span = min(
            max(span, (165 if place.walls else 230) / max(back - words.bottom, 0.1)), most * 1.15
        )
    elif words and words.top < 0.3:
        back = max(back, min(words.bottom + 130 / span, ground - depth * 0.6))
    # The middle of the place, by which it is known, stays in sight.
    pan = random.uniform(-1, 1) * min((0.1 + 0.25 * freedom) * span * framing.aspect, 480)
    return Camera(
        span=round(span, 1),
        pan=round(pan, 1),
        back=round(back, 4),
        ground=round(ground, 4),
        adult=round(projection.scale * ADULT, 4),
        haze=_HAZE,
    )


def set_back(groups: list[Group], projection: Projection, camera: Camera, framing: Framing) -> None:
    """A door goes against the wall, a house into the middle distance, and the sun up high."""
    depth = (camera.back - projection.ground) / projection.scale
    for group in filter(_is_distant, groups):
        if group.is_touched and group.root.role != "sky":
            continue
        if group.root.role == "landmark":
            group.move(0, depth * 0.3)
        elif group.root.role != "sky":
            group.shrink(min(1, 1.08 / (camera.span * projection.scale * group.base.scale)))
            group.move(0, depth * 0.92 - group.base.y * group.base.grounded)
        area, words = projection.area(group.box), framing.words
        is_under = words and area.left < words.right and area.right > words.left
        ceiling = words.bottom if words and is_under and words.top < 0.3 else 0.02
        if group.root.role == "sky":
            group.shrink(min(1, 0.3 / (area.bottom - area.top)))
            group.move(0, (ceiling + 0.03 - projection.area(group.box).top) / projection.scale)
            continue
        foot = group.box[3]
        group.shrink(min(max((area.bottom - ceiling) / (area.bottom - area.top), 0.55), 1))
        group.move(0, foot - group.box[3])


def _is_distant(group: Group) -> bool:
    art = group.root.art
    if not art or not group.is_scenery or group.root.in_water:
        return False
    return (
        art.outside
        or art.role in ("landmark", "hung")
        or (art.role == "furniture" and not art.seat)
    )


def _subject(groups: list[Group], shot: Shot) -> tuple[Edges, bool]:
    """What must be seen, and whether the picture cuts the figures off at the waist."""
    members = [one for group in groups for one in group.members]
    figures = [one for one in members if one.actor.figure]
    tallest = max((one.height for one in figures), default=1000)
    distant = [one for group in filter(_is_distant, groups) for one in group.members]
    boxes = []
    for one in members:
        left, top, right, bottom = one.box
        bottom = bottom if one.level is None else min(bottom, one.level + 14)
        if one.actor.role in ("landmark", "furniture", "vehicle") and figures:
            side, above = _SPARED[shot]
            above = 0 if one.actor.role == "vehicle" else above
            side = max(side, 0.16) if one in distant and one.width > 1.5 * tallest else side
            top = max(top, bottom - max(tallest * 1.3, one.height * (1 - above)))
            left, right = left + side * one.width, right - side * one.width
        if one in distant:
            top = max(top, -tallest * (1.25 if one.actor.role == "landmark" else 1))
        if figures and one.actor.role == "landmark":  # a tree must not make a speck of a bird
            near = union([figure.box for figure in figures])
            reach = max(tallest, 60) * (1.3 if shot == "wide" else 0.8)
            left, right = max(left, near[0] - 1.5 * reach), min(right, near[2] + 1.5 * reach)
            top = max(top, near[1] - reach)
        boxes.append((left, top, right, bottom))
    left, top, right, bottom = union(boxes)
    bottom = max(bottom, 0)  # even a bird is seen above its ground
    is_upright = all(
        one.face and one.grounded and one.height > 1.3 * one.width and one.actor.pose not in MOVING
        for one in figures
    )
    brow = min((one.face[1] for one in figures if one.face), default=0)
    if shot == "close" and figures and is_upright and brow - top < 0.3 * tallest:
        waist = max(one.box[3] - one.height * 0.24 for one in figures)
        chin = max(one.face[3] + one.height * 0.1 for one in figures if one.face)
        props = (one.box[1] + one.height * 0.7 for one in members if not one.actor.figure)
        if max([chin, *props]) < waist:
            return (left, top, right, waist), True
    return (left, top, right, bottom), False


def _free_areas(framing: Framing, random: Random) -> list[Edges]:
    """The largest rectangles that hold neither words nor the fold, in any order."""
    margin = 2 * _MARGIN if framing.vignette else _MARGIN
    side = margin if framing.vignette else margin / max(framing.aspect, 1) ** 0.5
    spans = (
        [(side, 0.5 - _GUTTER), (0.5 + _GUTTER, 1 - side)] if framing.gutter else [(side, 1 - side)]
    )
    whole = [(left, margin, right, 1 - margin) for left, right in spans]
    areas, words = [], framing.words
    for left, top, right, bottom in whole:
        if not words or words.right <= left or words.left >= right:
            areas.append((left, top, right, bottom))
            continue
        areas += [
            (left, words.bottom + 0.015, right, bottom + 0.01),
            (left, top, right, words.top),
            (left, top, words.left, bottom),
            (words.right, top, right, bottom),
        ]
    areas = [area for area in areas if min(area[2] - area[0], area[3] - area[1]) > 0.12] or whole
    # Where they are equally good, the page without words is taken.
    random.shuffle(areas)
    return sorted(areas, key=lambda area: area[1] - area[3])


def _fold(groups: list[Group]) -> tuple[float, float] | None:
    """Where the action can be parted nearest its middle, and how far each side reaches over."""
    lined = sorted(groups, key=lambda group: middle(group.box)[0])
    centre = middle(union([group.box for group in groups]))[0]
    peopled = [group for group in lined if any(one.actor.figure for one in group.members)]
    gaps = [
        ((one.box[2] + other.box[0]) / 2, max(one.box[2] - other.box[0], 0) / 2)
        for one, other in pairwise(peopled)
        if not _are_joined(one, other)
    ]
    return min(gaps, key=lambda gap: abs(gap[0] - centre), default=None)


def _are_joined(one: Group, other: Group) -> bool:
    return any(
        actor.target.root is b.root
        for a, b in ((one, other), (other, one))
        for actor in (member.actor for member in a.members)
        if actor.target and (actor.touches or actor.pose in ("give", "hold hands", "read"))
    )
