"""The art and the places that a collage is made of, as listed in assets/collage."""

from functools import cache
from random import Random
from typing import Any, Literal

from pydantic import Field

from fairycraft.book.schema import Colour, Frozen
from fairycraft.painting.appearance import Traits
from fairycraft.painting.collage.cutout import Cutout, cut_out, dyed
from fairycraft.paths import asset_table
from fairycraft.publishing import emoji

ArtRole = Literal[
    "creature", "held", "loose", "landmark", "afloat", "furniture", "hung", "sky", "detail"
]


class Named(Frozen):
    name: str
    words: str = ""  # what else a story may call it, with commas between

    @property
    def labels(self) -> list[str]:
        return [self.name, *filter(None, self.words.split(", "))]


class Art(Named):
    """One thing that can be shown: a Twemoji, a drawing, or a `body` of figures.svg.jinja."""

    role: ArtRole = "creature"
    size: float = 1  # a Twemoji of size 1 is half as tall as a grown-up
    emoji: str = ""
    svg: str = ""
    tints: tuple[Colour, ...] = ("#000000",)
    body: str = ""
    traits: Traits = Field(default_factory=dict)
    lives: Literal["ground", "air", "water"] = "ground"
    flies: bool = False
    dye: Colour | None = None  # for a golden egg or a blue coat
    grows_on: str = ""  # shown instead, out of doors, when nobody holds it
    home: str = "meadow"  # where it is shown when the scene names no place

    def cutout(self, random: Random) -> Cutout:
        svg = _twemoji(self.emoji) if self.emoji else self.svg
        tint = random.choice(self.tints)
        if "currentColor" in svg:  # the drawing says which part takes a colour
            svg = svg.replace("currentColor", self.dye or tint)
        elif self.dye:
            svg = dyed(svg, self.dye)
        return cut_out(svg).scaled(self.size)


class Place(Named):
    """A setting: its colours, and the scenery to be found at each distance."""

    ground: Colour = "#a8cd72"
    hills: Colour = "#7db474"
    walls: tuple[Colour, ...] = ()  # only rooms have them
    homely: bool = True  # wallpaper and a rug, rather than bare planks
    cave: Colour | None = None
    water: Literal["river", "pond", "sea", "under"] | None = None
    path: bool = False
    snowy: bool = False
    airless: bool = False  # stars and the Earth overhead, at any hour
    skyline: str = ""
    far: tuple[str, ...] = ()
    thickness: int = 8  # how many of `far` there are
    middle: tuple[str, ...] = ()  # each is shown once
    sometimes: tuple[str, ...] = ()  # one of these joins `middle`
    sides: tuple[str, ...] = ()
    near: tuple[str, ...] = ("grass", "grass", "wildflower")
    hung: tuple[str, ...] = ()

    @property
    def is_cramped(self) -> bool:
        """Whether water, walls or rock leave only a strip of ground to stand on."""
        return bool(self.water or self.walls or self.cave)


@cache
def gallery() -> dict[str, Art]:
    entries = read("creatures") | read("props") | read("scenery")
    return {name: Art(name=name, **entry) for name, entry in entries.items()}


@cache
def places() -> dict[str, Place]:
    return {name: Place(name=name, **entry) for name, entry in read("places").items()}


def read(name: str) -> dict[str, Any]:
    return asset_table(f"collage/{name}.toml")


@cache
def _twemoji(letters: str) -> str:
    return f'<g transform="translate(-50 -100)">{emoji.drawing(letters, 100)}</g>'
