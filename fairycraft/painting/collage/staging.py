"""Arranges the figures and props: each in its own column, facing the others, filling the frame."""

from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from fairycraft.book.scene import Scene
from fairycraft.painting.collage.acting import pose_of
from fairycraft.painting.collage.backdrop import TILT, WATERLINE
from fairycraft.painting.collage.casting import Casting
from fairycraft.painting.collage.cutout import Cutout, Frame, line, oval
from fairycraft.painting.collage.figures import Figure, Pose

Level = Literal["ground", "air", "water"]

_ROOMY = 2.9  # a row wider than this many times its height starts to look small
_BULKY = 80  # a lower prop would be lost in the back row
_USED = 0.92  # of the picture's width
_FARTHEST, _NEAREST = 0.68, 0.85  # the size of the back row, beside the front row


@dataclass(frozen=True)
class Actor:
    """A figure or prop; once staged, `x` and `y` are where its feet are."""

    cutout: Cutout
    level: Level = "ground"
    extra: bool = False  # a group or a bulky prop, which may stand at the back
    tilt: float = 0  # how far the backdrop must rise to make room for two rows
    in_bed: bool = False
    x: float = 0
    y: float = 0
    zoom: float = 1
    faces_right: bool = False

    @property
    def svg(self) -> str:
        cutout = self.cutout.mirrored(self.faces_right)
        half = cutout.width / 2
        if self.level == "air":
            return cutout.at(self.x, self.y)
        if self.level == "ground":
            shadow = oval(self.x, self.y - 3, half * 0.9, 6 + half * 0.07, "#33402f", 0.16)
            return shadow + cutout.at(self.x, self.y)
        clip = f"surface{self.x:.0f}"
        return (
            f'<clipPath id="{clip}"><rect width="9999" height="{self.y}"/></clipPath>'
            f'<g clip-path="url(#{clip})">{cutout.at(self.x, self.y + cutout.height * 0.24)}</g>'
        ) + line(
            f"M{self.x - half} {self.y}" + f"q{half / 4} 10 {half / 2} 0" * 4, "#ffffff", 5, 0.8
        )


def stage(scene: Scene, casting: Casting, frame: Frame, random: Random) -> list[Actor]:
    """The actors in their places, those at the back first."""
    props = casting.things_for("held", "loose")
    awake = (
        one for one in casting.figures[:2] if not pose_of(one, casting.figures[0], scene).lying
    )
    holder = next((figure for figure in awake if figure.has_hands), None)
    held = next((prop for prop in props if prop.role == "held"), None) if holder else None
    actors = []
    for figure in casting.figures:
        own = held if held and figure is holder else figure.belonging
        actors.append(_actor(figure, scene, casting, own.cutout(random) if own else None))
    cutouts = [prop.cutout(random) for prop in props if prop is not held][:2]
    loose = [Actor(cutout, extra=cutout.height > _BULKY) for cutout in cutouts]
    if loose and _width(actors + loose) > _ROOMY:
        del loose[0 if held and len(actors) > 2 else 1 :]
    # Props lie between the main character and the rest, as what they are talking about.
    actors[1:1] = loose
    tallest = random.uniform(0.46, 0.56) if casting.figures else 0.26
    zoom = _zoom(actors, frame, tallest)
    if len(casting.figures) > 2 and any(actor.level == "ground" for actor in actors):
        deep = _in_depth(actors, frame, random, 0.615 if casting.place.is_cramped else 0.585)
        # Indoors, a back row would hide the furniture.
        if deep[-1].zoom > zoom * (1.45 if casting.place.walls else 1.15):
            return deep
    return _row(actors, frame, random, random.uniform(0.87, 0.91), zoom)


def _actor(figure: Figure, scene: Scene, casting: Casting, held: Cutout | None) -> Actor:
    pose = pose_of(figure, casting.figures[0], scene)
    level = _level(figure, pose, casting.place.water)
    pose = replace(
        pose,
        flying=level == "air",
        in_bed=pose.lying and figure.has_hands and bool(casting.place.walls),
        held=held.at(-held.width * 0.35, held.height * 0.36) if held and not pose.lying else "",
    )
    cutout = figure.drawn(pose)
    if level == "ground" and figure.art and figure.art.lives == "water":
        cutout = _in_a_bowl(cutout)
    extra = len(figure.members) > 1 and figure.name not in scene.action
    return Actor(cutout, level, extra=extra, in_bed=pose.in_bed)


def _in_a_bowl(fish: Cutout) -> Cutout:
    radius = max(fish.width, fish.height) * 0.72
    water = oval(0, -radius, radius, radius, "#b7e1f0")
    rim = line(f"M{-radius / 2} {-1.9 * radius}h{radius}", "#f3fafd", radius / 5)
    return Cutout(water + rim + fish.at(0, fish.height / 2 - radius), 2 * radius, 2 * radius)


def _in_depth(actors: list[Actor], frame: Frame, random: Random, behind: float) -> list[Actor]:
    """The actors in the sky, at the back and in front, divided so that all are largest."""
    aloft = [actor for actor in actors if actor.level == "air"]
    afloat = [actor for actor in actors if actor.level == "water"]
    standing = sorted((a for a in actors if a.level == "ground"), key=lambda actor: actor.extra)

    def zooms(in_front: int) -> tuple[float, float]:
        back = _zoom(standing[in_front:] + afloat, frame, 0.27)
        front = min(_zoom(standing[:in_front], frame, 0.94 - behind), back / _FARTHEST)
        return front, min(back, front * _NEAREST)

    count = max(range(1, len(standing) + 1), key=lambda n: (round(zooms(n)[1], 1), n))
    front, back = zooms(count)
    staged = _row(aloft, frame, random, 0, min(front * 1.3, _zoom(aloft, frame, 0.3)), TILT)
    staged += _row(standing[count:] + afloat, frame, random, behind, back, TILT)
    return staged + _row(standing[:count], frame, random, 0.96, front, TILT)


def _width(actors: list[Actor]) -> float:
    """How wide a row is, in heights of its tallest actor."""
    cutouts = [actor.cutout for actor in actors]
    return sum(cutout.width for cutout in cutouts) / max(cutout.height for cutout in cutouts)


def clear_spots(actors: list[Actor], random: Random) -> list[float]:
    """Places for scenery across a square frame, as shares of it, the least hidden first."""

    def hidden(x: float) -> float:
        overlaps = (
            (min(x + 130, actor.x + half) - max(x - 130, actor.x - half)) * actor.cutout.height
            for actor in actors
            for half in [actor.cutout.width / 2]
        )
        return sum(max(overlap, 0) for overlap in overlaps) + random.uniform(0, 12_000)

    spots: list[float] = []
    for x in sorted(range(150, 851, 25), key=hidden):
        if all(abs(x / 1000 - spot) >= 0.27 for spot in spots):
            spots.append(x / 1000)
    return spots


def _level(figure: Figure, pose: Pose, water: str | None) -> Level:
    art = figure.art
    if art and (art.role == "sky" or art.lives == "air" or (art.flies and pose.flying)):
        return "air"
    swims = art and (art.lives == "water" or art.role == "afloat")
    if water and (swims or pose.swimming):
        return "air" if water == "under" else "water"
    return "ground"


def _zoom(actors: list[Actor], frame: Frame, tallest: float) -> float:
    """The closest that a row can be seen. It is one zoom for all, so that their sizes compare."""
    limits = [7.0]
    for actor in actors:
        height = frame.height * tallest * (1 if actor.level == "ground" else 0.62)
        limits += [height / actor.cutout.height, frame.width * 0.6 / actor.cutout.width]
    if widths := sum(actor.cutout.width for actor in actors):
        limits.append((frame.width * _USED - 20 * len(actors)) / widths)
    return min(limits)


def _row(
    actors: list[Actor], frame: Frame, random: Random, feet: float, zoom: float, tilt: float = 0
) -> list[Actor]:
    """The main character faces the rest."""
    room = frame.width * _USED
    widths = [actor.cutout.width for actor in actors]
    gaps = [random.uniform(0.3, 1) for _ in range(len(actors) + 1)]
    spare = (room - zoom * sum(widths)) / sum(gaps)
    flipped = random.random() < 0.5
    edge = (frame.width - room) / 2
    staged = []
    for n, (actor, gap) in enumerate(zip(actors, gaps, strict=False)):
        cutout = actor.cutout.scaled(zoom)
        x = edge + gap * spare + cutout.width / 2
        edge = x + cutout.width / 2
        y = {
            "ground": frame.height * (feet + random.uniform(-0.01, 0.01)),
            "water": frame.height * (WATERLINE - tilt),
            "air": frame.height * (random.uniform(0.27, 0.33) - tilt) + cutout.height / 2,
        }[actor.level]
        faces_right = x < frame.width / 2 if len(actors) == 1 else n == 0
        x = frame.width - x if flipped else x
        placed = replace(actor, cutout=cutout, x=x, y=y, zoom=zoom, tilt=tilt)
        staged.append(replace(placed, faces_right=faces_right != flipped))
    return staged
