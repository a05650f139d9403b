"""The art and the places that a collage is made of, as listed in assets/collage."""

from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random
from typing import Any, Literal

from fairycraft.book.schema import Colour, Frozen
from fairycraft.painting.collage.cutout import Cutout, dyed, outlined, render, tinted
from fairycraft.painting.collage.shapes import to_svg
from fairycraft.paths import asset_table
from fairycraft.publishing import emoji

_FILES = ("props", "scenery", "furniture", "vehicles", "outdoors", "objects", "marks")
_BOUNDS = (-340, -440, 680, 480)  # every drawing fits in this view box before it is scaled

_EDGE, _WARM = 0.6, "#e6c9a4"

ArtRole = Literal[
    "held", "loose", "furniture", "hung", "vehicle", "afloat", "landmark", "sky", "detail", "mark"
]
Spot = Literal["brow", "mouth", "face", "crown", "body", "back", "hand", "feet"]
Point = tuple[float, float]


class Named(Frozen):
    name: str
    words: str = ""  # what else a story may call it, with commas between

    @property
    def labels(self) -> list[str]:
        return [self.name, *filter(None, self.words.split(", "))]


class Art(Named):
    """One thing that can be shown: a Twemoji, plain SVG, or `shapes`.

    It faces left and stands on the origin. Its points are in centimetres, with y up.
    """

    role: ArtRole
    size: float = 1  # a Twemoji of size 1 is a metre tall
    emoji: str = ""
    svg: str = ""
    shapes: str = ""
    front: str = ""  # shapes that are drawn over whoever is in it
    tints: tuple[Colour, ...] = ("#000000",)
    dye: Colour | None = None
    seat: Point | None = None  # where it bears someone
    rim: float | None = None  # of its `front`, which a face must be above
    room: float = 0  # how wide the seat is, if it takes several
    pose: str = ""  # of whoever is on it
    pillow: Point | None = None
    top: float | None = None  # the height at which things can be put on it
    encloses: bool = False  # all of it is drawn over whoever is in it
    aloft: bool = False  # it floats above whoever holds it
    overhead: bool = False  # it is held above the head
    trails: bool = False  # it is held at its origin, and stretches ahead
    slant: float = 0  # degrees anticlockwise by which a tool is turned to point at the ground
    stands_for: tuple[str, ...] = ()  # other art, in a place that has this
    cues: str = ""  # words of a plan that make it the meaning of what it `stands_for`
    outside: bool = False  # from a room, it is seen only through the window
    only_in: tuple[str, ...] = ()  # places; anywhere else its name means something else
    spot: Spot = "brow"  # for a mark: where it goes on a figure


class Place(Named):
    """A setting: its colours, and the scenery to be found at each distance."""

    ground: Colour | None = None
    row: tuple[str, ...] = ()  # just behind the figures
    water: Literal["river", "pond", "sea", "open", "under"] | None = None
    airless: bool = False  # stars at any hour
    # What the action uses, if it does not say.
    seat: str = ""
    table: str = ""  # small things are put on it
    bed: bool = False  # sleepers are given one
    seats_child: bool = False  # a child is put in the seat
    seated: bool = False  # everyone sits
    vessel: str = ""  # everyone who cannot swim or fly is in one
    # A room.
    walls: tuple[Colour, ...] = ()
    outside: str = "street"  # the place from which its building is seen
    patterns: tuple[str, ...] = ("plain",)
    dado: Literal["panels", "tiles", "none"] = "panels"
    floor: Literal["boards", "chequered", "plain"] = "boards"
    rug: bool = False
    garages: bool = False  # a large vehicle fits in it
    high: str = ""  # hung near the ceiling
    arch: Colour | None = None  # of the rock or earth around it
    # Out of doors.
    hills: Colour = "#7db474"
    skyline: str = ""
    far: tuple[str, ...] = ()
    thickness: int = 8  # how many of `far` there are in six metres
    fence: str = ""
    sides: str = ""  # frames the picture
    near: tuple[str, ...] = ("grass", "grass", "wildflower")
    foreground: tuple[str, ...] = ("fern", "wildflower", "grass", "wildflower")
    way: Literal["none", "path", "road", "platform", "pitch"] = "none"
    snowy: bool = False
    groundless: bool = False
    raised: bool = False  # above the street

    @property
    def pieces(self) -> set[str]:
        return {name for slot in self.row for name in slot.split("/") if name}


@dataclass(frozen=True)
class Drawing:
    """A piece of art in one colour, trimmed like a `Cutout`."""

    back: str
    front: str
    width: float
    height: float
    origin: Point  # where the art's own origin has gone, with y down

    @property
    def whole(self) -> Cutout:
        return Cutout(self.back + self.front, self.width, self.height)


@cache
def gallery() -> dict[str, Art]:
    found: dict[str, Art] = {}
    for file in _FILES:
        for name, entry in asset_table(f"collage/{file}.toml").items():
            base = _inherited(found, entry)
            front = ";".join(filter(None, (base.get("front"), entry.get("front"))))
            found[name] = Art(**base | entry | {"name": name, "front": front})
    return found


@cache
def places() -> dict[str, Place]:
    found: dict[str, Place] = {}
    for name, entry in asset_table("collage/places.toml").items():
        found[name] = Place(**_inherited(found, entry) | entry | {"name": name})
    return found


def place_named(name: str) -> Place:
    """A book from another version may name a place that is not listed."""
    return places().get(name) or places()["meadow"]


@lru_cache(maxsize=1024)
def drawing(name: str, colour: str | None = None, seed: int = 0, edged: bool = False) -> Drawing:
    """Without a `colour`, the seed picks one of its tints. Props are `edged`, and scenery not."""
    art = gallery()[name]
    left, top, right, bottom = (edge * art.size for edge in _extent(name))
    origin = (-(left + right) / 2, -bottom)
    placing = f"translate({origin[0]:.1f} {origin[1]:.1f}) scale({art.size})"
    back, front = (
        f'<g transform="{placing}">{svg}</g>' if svg else "" for svg in _layers(art, colour, seed)
    )
    if edged and art.role != "mark":
        back, front = outlined(back, _EDGE), outlined(front, _EDGE)
    if art.encloses:
        back, front = "", back
    return Drawing(back, front, right - left, bottom - top, origin)


def _inherited(found: dict[str, Any], entry: dict[str, Any]) -> dict[str, Any]:
    """What an entry takes from the earlier one that it is `like`."""
    return found[entry.pop("like")].model_dump(exclude={"words", "cues"}) if "like" in entry else {}


def _layers(art: Art, colour: str | None, seed: int) -> tuple[str, str]:
    def use(name: str) -> str:
        other = gallery()[name]
        return f'<g transform="scale({other.size})">{"".join(_layers(other, None, seed))}</g>'

    colour = colour or art.dye
    tint = colour or Random(f"{art.name} {seed}").choice(art.tints)
    back = art.svg.replace("currentColor", tint) + to_svg(art.shapes, tint, use)
    if art.emoji:
        back = f'<g transform="translate(-50 -100)">{emoji.drawing(art.emoji, 100)}</g>'
        back = tinted(back, _WARM, 0.14)  # screen colours, brought nearer to the rest
    front = to_svg(art.front, tint, use)
    says_which_part = "currentColor" in art.svg or "tint" in art.shapes + art.front
    if colour and not says_which_part:
        return dyed(back, colour), dyed(front, colour)
    return back, front


@cache
def _extent(name: str) -> tuple[float, ...]:
    x, y, width, height = _BOUNDS
    svg = "".join(_layers(gallery()[name], None, 0))
    box = render(svg, _BOUNDS, (width // 2, height // 2)).getbbox() or (0, 0, 1, 1)
    return tuple(2 * edge + start for edge, start in zip(box, (x, y, x, y), strict=True))
