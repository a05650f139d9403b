"""Chooses the shot, and fits the staged groups into the part of the picture that is free."""

from dataclasses import dataclass
from itertools import pairwise
from random import Random

from fairycraft.book.composition import Camera, Framing, Shot
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Area, Edges
from fairycraft.painting.collage.art import Place
from fairycraft.painting.composition.actors import MOVING
from fairycraft.painting.composition.arranging import Group
from fairycraft.painting.composition.grouping import middle, union

ADULT = 170  # centimetres

# The shares of the free height and width that are filled, and the most that a grown-up may measure.
_FILL: dict[Shot, tuple[float, float, float]] = {
    "wide": (0.64, 0.92, 1.2),
    "medium": (0.8, 0.98, 1.7),
    "close": (0.92, 1.06, 2.6),
}
_MARGIN, _GUTTER = 0.05, 0.035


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
        "wide": 0.2 + 0.6 * is_new_place + 0.4 * is_moving + (not figures),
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
    high, broad, most = _FILL[shot]
    width, height = box[2] - box[0], box[3] - box[1]
    rooms = _free_areas(framing, random)

    def scale_in(room: Edges) -> float:
        tall = min(room[3] - room[1], high * (1 - 2 * _MARGIN))
        tall *= 0.9 if shot == "wide" and tall < high * 0.9 else 1
        return min(
            tall / height, broad * (room[2] - room[0]) * framing.aspect / width, most / ADULT
        )

    room = max(rooms, key=scale_in)
    scale = scale_in(room)
    fold = _fold(groups) if framing.gutter else None
    if fold is not None:
        top = framing.words.bottom if framing.words and framing.words.top < 0.3 else _MARGIN
        page = (0.5 + _GUTTER, top + 0.03, 1 - _MARGIN / 2, room[3] - 0.07 * (shot == "wide"))
        half = max(fold - box[0], box[2] - fold)
        across = min(
            scale_in(page) * 2,
            (page[3] - page[1]) / height,
            high * 0.9 / height,
            most / ADULT,
            (page[2] - page[0]) * framing.aspect / half,
        )
        if across >= 0.85 * scale:
            scale, room = across, page
            for group in groups:
                side = 1 if middle(group.box)[0] > fold else -1
                group.move(side * _GUTTER * framing.aspect / scale, 0)
        else:
            fold = None
    slack = (room[2] - room[0]) - width * scale / framing.aspect
    x = (
        middle(room)[0]
        + random.uniform(-0.2, 0.2) * slack
        - middle(box)[0] * scale / framing.aspect
    )
    x = x if fold is None else 0.5 - fold * scale / framing.aspect
    foot = (
        1
        if is_cropped
        else room[3]
        - min({"wide": 0.07, "medium": 0.03}.get(shot, 0), room[3] - room[1] - height * scale)
    )
    if place.groundless:
        foot = (room[1] + room[3] + height * scale) / 2
    return Projection(scale, x, foot - box[3] * scale, framing.aspect)


def camera_for(
    projection: Projection, shot: Shot, framing: Framing, place: Place, random: Random
) -> Camera:
    """Scenery is further off than the figures, and never dwarfs a mouse or shrinks from a giant."""
    nearness, least, most = (0.68, 280, 440) if place.walls else (0.47, 430, 720)
    span = min(max(1 / (projection.scale * nearness), least), most)
    depth = 0.32 if place.water in ("river", "pond") else 0.16 if place.walls else 0.22
    ground = min(projection.ground, 1.15)
    back = min(ground - depth, 0.88)
    if (words := framing.words) and words.top < 0.3 and not framing.gutter:
        back = max(back, min(words.bottom + 0.3, ground - depth * 0.6))
        span = min(
            max(span, (165 if place.walls else 230) / max(back - words.bottom, 0.1)), most * 1.15
        )
    pan = random.uniform(-45, 45) * (1.6 if shot == "close" else 1)
    return Camera(
        span=round(span, 1),
        pan=round(pan, 1),
        back=round(back, 4),
        ground=round(ground, 4),
        adult=round(projection.scale * ADULT, 4),
    )


def _subject(groups: list[Group], shot: Shot) -> tuple[Edges, bool]:
    """What must be seen, and whether the picture cuts the figures off at the waist."""
    members = [one for group in groups for one in group.members]
    figures = [one for one in members if one.actor.figure]
    tallest = max((one.height for one in figures), default=1000)
    boxes = []
    for one in members:
        left, top, right, bottom = one.box
        bottom = bottom if one.level is None else min(bottom, one.level + 14)
        if one.actor.role in ("landmark", "furniture", "vehicle") and figures:
            # The edges of a tree can be spared, but not so much as to hide what it is.
            spare = (right - left) * {"wide": 0, "medium": 0.1, "close": 0.16}[shot]
            top = max(
                top,
                bottom
                - max(tallest * 1.3, one.height * {"wide": 1, "medium": 0.85, "close": 0.7}[shot]),
            )
            left, right = left + spare, right - spare
        boxes.append((left, top, right, bottom))
    left, top, right, bottom = union(boxes)
    bottom = (
        max(bottom, 0)
        if any(one.grounded for one in members)
        or (bottom > -400 and not all(one.actor.role == "sky" for one in members))
        else bottom + 120
    )
    is_upright = all(
        one.face and one.grounded and one.height > 1.3 * one.width and one.actor.pose not in MOVING
        for one in figures
    )
    if shot == "close" and figures and is_upright and top > -1.35 * tallest:
        waist = max(one.box[3] - one.height * 0.24 for one in figures)
        if all(one.box[1] + one.height * 0.7 < waist for one in members if not one.actor.figure):
            return (left, top, right, waist), True
    return (left, top, right, bottom), False


def _free_areas(framing: Framing, random: Random) -> list[Edges]:
    """The largest rectangles that hold neither words nor the fold, in any order."""
    margin = 2 * _MARGIN if framing.vignette else _MARGIN
    side = margin / max(framing.aspect, 1)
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


def _fold(groups: list[Group]) -> float | None:
    """The gap between two groups that is nearest the middle, if the action can be parted there."""
    lined = sorted(groups, key=lambda group: middle(group.box)[0])
    centre = middle(union([group.box for group in groups]))[0]
    gaps = [
        (one.box[2] + other.box[0]) / 2
        for one, other in pairwise(lined)
        if other.box[0] - one.box[2] > -4
        and any(member.actor.figure for member in one.members)
        and any(member.actor.figure for member in other.members)
        and not any(
            member.actor.pose in ("give", "hold hands") for member in one.members + other.members
        )
    ]
    return min(gaps, key=lambda gap: abs(gap - centre), default=None)
