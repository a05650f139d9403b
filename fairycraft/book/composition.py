"""Where everything stands in a picture."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from fairycraft.book.appearance import Appearance, Noun
from fairycraft.book.scene import Feeling, TimeOfDay, Weather
from fairycraft.book.schema import Area, Colour, Frozen

MOST_ELEMENTS = 60
FURTHEST = 4  # how many times its own size an area may reach beyond the picture

Shot = Literal["wide", "medium", "close"]
Facing = Literal["left", "right"]
Share = Annotated[float, Field(ge=-FURTHEST, le=1 + FURTHEST)]


class Framing(Frozen):
    """What the page asks of its picture."""

    aspect: float = Field(default=1, ge=0.25, le=4)  # width over height
    words: Area | None = None  # to be left calm, since words are set on it
    gutter: bool = False  # a fold runs down the middle
    vignette: bool = False  # it fades to white paper


class Prop(Frozen):
    art: Noun
    colour: Colour | None = None
    state: Noun = ""  # such as "broken" or "wet"
    count: int = Field(default=1, ge=1, le=6)  # of it, in one heap


class Figure(Frozen):
    """A person, an animal or a living thing, with all that is needed to draw them."""

    character: str = ""  # an id in the cast; empty for a passer-by
    appearance: Appearance = Appearance()
    pose: Noun = "stand"
    legs: Noun | None = None  # a second pose, for one who reads on a seat or waves from a bicycle
    expression: Feeling = "calm"
    gaze: int = Field(default=0, ge=-45, le=45)  # degrees above level
    aim: int | None = Field(default=None, ge=0, le=180)  # of the leading arm, from straight down
    held: Prop | None = None
    body: Prop | None = None  # for a thing with a face, such as a tractor
    as_itself: bool = False  # shown as the cut-out in the character's lock


class Element(Frozen):
    """A figure or a prop. In a close-up, its area reaches beyond the picture."""

    what: str  # a character's name, or a noun
    area: Area
    face: Area | None = None
    id: str = ""
    figure: Figure | None = None
    prop: Prop | None = None
    facing: Facing = "left"
    relation: Noun = ""  # to the element `to`: "on", "in", "under", "behind", "at" or "by"
    to: str = ""
    sunk: float = Field(default=0, ge=0, le=1)  # the share hidden in water, a boat or a hole
    grounded: bool = False  # it casts a shadow
    pinned: bool = False  # the writer has placed it, so painting again keeps it

    @field_validator("area")
    @classmethod
    def _is_near_the_picture(cls, area: Area) -> Area:
        for start, end in ((area.left, area.right), (area.top, area.bottom)):
            if not -FURTHEST <= start < end <= 1 + FURTHEST:
                raise ValueError("an element must have a size, and lie near its picture")
        return area


class Camera(Frozen):
    """Which part of the place is seen. Heights are shares of the picture's, from its top."""

    span: float = Field(default=420, ge=100, le=1500)  # centimetres of scenery from top to bottom
    pan: float = Field(default=0, ge=-500, le=500)  # centimetres right of the place's middle
    back: Share = 0.68  # where the scenery stands
    ground: Share = 0.9  # where the figures stand
    adult: float = Field(default=0.6, gt=0, le=10)  # how tall a grown-up is there
    haze: float = Field(default=0, ge=0, le=0.5)  # above 0, scenery pales and makes way for faces


class Composition(Frozen):
    place: Noun = "meadow"
    time: TimeOfDay = "day"
    weather: Weather = "clear"
    shot: Shot = "medium"
    camera: Camera = Camera()
    framing: Framing = Framing()
    scenery_seed: int = 0  # the same throughout a book, so that a place keeps its look
    water: tuple[Share, Share] | None = None  # from where to where it reaches the foreground
    elements: tuple[Element, ...] = Field(default=(), max_length=MOST_ELEMENTS)  # back to front
    not_drawn: tuple[str, ...] = ()  # what the plan asks for and the picture lacks
    # What else the writer has settled by hand.
    pinned: tuple[Literal["place", "time", "weather"], ...] = ()
    removed: tuple[str, ...] = ()  # ids of elements
    dismissed: tuple[str, ...] = ()  # what is not to be reported in `not_drawn` again

    @property
    def pinned_setting(self) -> dict[str, str]:
        """The place, time and weather, as far as the writer has chosen them by hand."""
        return {part: getattr(self, part) for part in self.pinned}
