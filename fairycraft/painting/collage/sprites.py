"""A figure or a prop as drawn, with the spots by which it is placed among others."""

from base64 import b64encode
from dataclasses import dataclass, replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from PIL import Image

from fairycraft.book.composition import Figure, Prop
from fairycraft.book.schema import Edges
from fairycraft.painting.collage.art import Drawing, Point, drawing, gallery
from fairycraft.painting.collage.cutout import Cutout, line
from fairycraft.painting.collage.rig import POSES, draw_figure
from fairycraft.painting.collage.states import heaped, in_state, states, turned

_LARGEST_HELD, _STRING = 46, 62  # centimetres
_BODY_HEIGHTS = (55, 130)  # of a thing that is a character
_CUTOUT_PIXELS = 1600


@dataclass(frozen=True)
class Sprite:
    """It faces right. Lengths are centimetres from the ground under it, with y down."""

    svg: str
    box: Edges
    front: str = ""  # drawn over whoever is in it
    face: Edges | None = None
    hand: Point = (0, 0)
    seat: Point = (0, 0)  # what it sits with
    back: Point = (0, 0)  # where others sit
    origin: Point = (0, 0)  # of the points in its `Art`
    stand_in: str = ""

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]


def prop_sprite(prop: Prop, seed: int) -> Sprite | None:
    """None for art that is not listed, as a book from another version may ask for."""
    if prop.art not in gallery():
        return None
    art = _drawing(prop, seed)
    back, front = (svg and f'<g transform="scale(-1 1)">{svg}</g>' for svg in (art.back, art.front))
    box = (-art.width / 2, -art.height, art.width / 2, 0)
    return Sprite(back, box, front, origin=(-art.origin[0], art.origin[1]))


def figure_sprite(figure: Figure, seed: int, cutout: Path | None = None) -> Sprite:
    drawn = _drawn(figure, seed)
    if figure.as_itself and cutout and cutout.is_file():
        return _photographed(cutout, _drawn(Figure(appearance=figure.appearance), seed).height)
    return drawn


@lru_cache(maxsize=256)
def _drawn(figure: Figure, seed: int) -> Sprite:
    pose = figure.pose if figure.pose in POSES else "stand"
    held, body = _cutout(figure.held, seed), _cutout(figure.body, seed)
    if held and figure.held:
        art = gallery()[figure.held.art]
        if POSES[pose].wields:
            held = turned(held, -art.slant)
        if art.role != "held":
            held = held.scaled(min(1, _LARGEST_HELD / max(held.width, held.height)))
        tall = _drawn(Figure(appearance=figure.appearance), seed).height
        if art.overhead:
            held = replace(held.scaled(tall / held.height), grip=0.16)
        else:
            held = held.scaled(min(1, 0.7 * tall / held.height, 0.5 * tall / held.width))
        if art.aloft:
            string = line(f"M0 0V{-_STRING - 8}", "#6b6470", 0.8)
            held = Cutout(string + held.at(0, -_STRING), held.width, held.height + _STRING, 0.02)
    if body:
        least, most = _BODY_HEIGHTS
        body = body.scaled(min(max(body.height, least), most) / body.height)
    drawn = draw_figure(
        figure.appearance,
        pose,
        figure.expression,
        held=held,
        body=body,
        legs=figure.legs if figure.legs in POSES else None,
        gaze=figure.gaze,
        aim=figure.aim,
    )
    return Sprite(
        drawn.cutout.svg,
        drawn.box,
        face=drawn.face,
        hand=drawn.hands[1],
        seat=drawn.seat,
        back=drawn.back,
        stand_in=drawn.stand_in,
    )


def _cutout(prop: Prop | None, seed: int) -> Cutout | None:
    if prop is None or prop.art not in gallery():
        return None
    return _drawing(prop, seed).whole.mirrored()


@lru_cache(maxsize=256)
def _drawing(prop: Prop, seed: int) -> Drawing:
    plain = drawing(prop.art, prop.colour, seed, edged=True)
    if prop.count == 1 and prop.state not in states():
        return plain
    whole = in_state(heaped(plain.whole, prop.count), prop.state)
    return Drawing(whole.svg, "", whole.width, whole.height, plain.origin)


@lru_cache(maxsize=8)
def _photographed(file: Path, height: float) -> Sprite:
    with Image.open(file) as opened:
        image = opened.convert("RGBA")
    image.thumbnail((_CUTOUT_PIXELS, _CUTOUT_PIXELS))
    image.save(png := BytesIO(), "PNG", compress_level=1)
    height *= min(1, 1.8 * image.height / image.width)
    half = height * image.width / image.height / 2
    svg = (
        f'<image x="{-half:.1f}" y="{-height:.1f}" width="{2 * half:.1f}" height="{height:.1f}" '
        f'href="data:image/png;base64,{b64encode(png.getvalue()).decode()}"/>'
    )
    face = (-half, -height, half, -height / 2)
    box = (-half, -height, half, 0)
    return Sprite(svg, box, face=face, hand=(half, -height / 2), back=(0, -height * 0.7))
