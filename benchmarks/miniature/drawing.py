"""The miniature's world: children drawn by code, whose every trait is therefore known."""

from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Self

from PIL import Image, ImageDraw

from fairycraft.identity.box import Box

Colour = tuple[int, ...]

SIDE = 48
STYLE = "flat drawing"
HAIRS = {
    "black": (28, 24, 24),
    "brown": (104, 66, 38),
    "red": (188, 78, 30),
    "blond": (228, 194, 104),
    "grey": (188, 188, 186),
}
SKINS = [(250, 220, 200), (226, 176, 138), (182, 126, 86), (134, 86, 56), (98, 62, 42)]
SHIRTS = {
    "red": (205, 45, 50),
    "green": (50, 150, 70),
    "blue": (45, 90, 200),
    "yellow": (240, 210, 50),
    "purple": (130, 65, 170),
    "white": (240, 240, 240),
}
PLACES = {  # above and below the horizon
    "meadow": ((150, 200, 240), (110, 175, 85)),
    "beach": ((120, 190, 225), (235, 215, 160)),
    "forest": ((70, 130, 90), (95, 110, 55)),
    "garden": ((240, 190, 200), (120, 165, 110)),
    "cave": ((60, 60, 115), (80, 85, 110)),
    "room": ((205, 215, 190), (150, 120, 140)),
}
FEELINGS = ("happy", "calm", "sad", "surprised")

# A kind of child: hair, a stretch of the skin tones, glasses, a fringe.
_KINDS = list(product(HAIRS, range(len(SKINS) - 1), (False, True), (False, True)))
_TURN = {hair: number for number, hair in enumerate(HAIRS)}
HELD_OUT = [k for k in _KINDS if (_TURN[k[0]] + k[1] + 2 * k[2] + k[3]) % 4 == 0]
SEEN = [kind for kind in _KINDS if kind not in HELD_OUT]

_FINE = 4  # drawn this much larger, then reduced, for smooth edges
_INK = (20, 16, 28)


@dataclass(frozen=True)
class Identity:
    hair_word: str
    hair: Colour
    skin: Colour
    glasses: bool
    fringe: bool

    @classmethod
    def of(cls, kind: tuple[str, int, bool, bool], dice: Random) -> Self:
        """One child of a kind, with shades of their own."""
        hair, tone, glasses, fringe = kind
        share = dice.random()
        skin = [a + share * (b - a) for a, b in zip(SKINS[tone], SKINS[tone + 1], strict=True)]
        return cls(hair, _vary(HAIRS[hair], 12, dice), _vary(skin, 3, dice), glasses, fringe)


@dataclass(frozen=True)
class Figure:
    identity: Identity
    face: Box
    feeling: str
    shirt: str


@dataclass(frozen=True)
class Drawing:
    figures: tuple[Figure, ...]  # from left to right
    place: str
    seed: int

    @classmethod
    def of(cls, identities: list[Identity], dice: Random) -> Self:
        """A scene with up to two children, whose faces are 11 to 18 pixels wide."""
        alone, feeling = len(identities) == 1, dice.choice(FEELINGS)
        spans = [(15, 33)] if alone else [(10, 15), (33, 38)]
        figures = []
        for identity, span in zip(identities, spans, strict=False):
            side = dice.uniform(11, 18 if alone else 15)
            face = Box.square(dice.uniform(*span), dice.uniform(16, 27), side)
            figures.append(Figure(identity, face, feeling, dice.choice(list(SHIRTS))))
        return cls(tuple(figures), dice.choice(list(PLACES)), dice.getrandbits(32))

    def picture(self, view: Box | None = None, side: int = SIDE) -> Image.Image:
        """The whole scene, or the square `view` of it."""
        image = Image.new("RGB", (side * _FINE,) * 2)
        pen = _Pen(ImageDraw.Draw(image), view or Box(0, 0, SIDE, SIDE), image.width)
        _draw_place(pen, self.place, Random(self.seed))
        for figure in self.figures:
            _draw_figure(pen.within(figure.face), figure)
        return image.reduce(_FINE)


def scene_caption(subjects: list[str], feeling: str, place: str) -> str:
    return f"{feeling} {' and '.join(subjects)} in a {place}, {STYLE}"


def close_up(face: Box, dice: Random) -> Box:
    """A view of a head, loosely framed."""
    x, y = (at + face.side * dice.gauss(0, 0.1) for at in face.centre)
    return Box.square(x, y - face.side / 10, face.side * dice.uniform(1.6, 2.6))


def seen_in(view: Box, face: Box, side: int = SIDE) -> Box:
    """Where `face` lies in the picture of `view`."""
    origin = (view.left, view.top) * 2
    return Box(*((edge - at) * side / view.side for edge, at in zip(face, origin, strict=True)))


@dataclass(frozen=True)
class _Pen:
    draw: ImageDraw.ImageDraw
    view: Box  # the image's edges, in the pen's units
    pixels: int

    def within(self, face: Box) -> Self:
        """A pen that measures from the centre of `face`, in face widths."""
        edges = zip(self.view, face.centre * 2, strict=True)
        return type(self)(self.draw, Box(*((e - at) / face.side for e, at in edges)), self.pixels)

    def box(self, x: float, y: float, across: float, down: float) -> Box:
        return seen_in(self.view, Box(x - across, y - down, x + across, y + down), self.pixels)

    def width(self, units: float) -> int:
        return max(1, round(units * self.pixels / self.view.side))


def _draw_place(pen: _Pen, place: str, dice: Random) -> None:
    above, below = (_vary(colour, 22, dice) for colour in PLACES[place])
    pen.draw.rectangle(pen.box(0, 0, 200, 200), above)
    for _ in range(dice.randrange(3)):  # suns, clouds and bushes
        size = dice.uniform(3, 7)
        spot = pen.box(dice.uniform(0, SIDE), dice.uniform(0, 30), size * dice.uniform(1, 2), size)
        pen.draw.ellipse(spot, _vary(dice.choice([below, (245, 240, 215)]), 20, dice))
    pen.draw.ellipse(pen.box(dice.uniform(0, SIDE), dice.uniform(24, 40) + 60, 130, 60), below)


def _draw_figure(pen: _Pen, figure: Figure) -> None:
    who, draw = figure.identity, pen.draw
    draw.ellipse(pen.box(0, 1.75, 0.62, 1.3), SHIRTS[figure.shirt])
    draw.ellipse(pen.box(0, -0.14, 0.57, 0.56), who.hair)
    draw.ellipse(pen.box(0, 0.03, 0.44, 0.5), who.skin)
    if who.fringe:
        draw.chord(pen.box(0, -0.2, 0.5, 0.4), 180, 360, who.hair)
    for x in (-0.2, 0.2):
        if who.glasses:
            draw.ellipse(pen.box(x, 0, 0.2, 0.17), (205, 230, 245), _INK, pen.width(0.055))
        draw.ellipse(pen.box(x, 0, 0.06, 0.07), _INK)
    lips = (120, 16, 36)
    if figure.feeling == "happy":
        draw.chord(pen.box(0, 0.24, 0.2, 0.18), 0, 180, (255, 250, 245), lips, pen.width(0.04))
    elif figure.feeling == "sad":
        draw.arc(pen.box(0, 0.41, 0.2, 0.17), 190, 350, lips, pen.width(0.07))
    else:
        across, down = (0.15, 0.035) if figure.feeling == "calm" else (0.1, 0.11)
        draw.ellipse(pen.box(0, 0.32, across, down), lips)


def _vary(colour: Colour | list[float], by: float, dice: Random) -> Colour:
    shade = dice.uniform(-by, by)
    return tuple(min(255, max(0, round(c + shade + dice.uniform(-by, by) / 2))) for c in colour)
