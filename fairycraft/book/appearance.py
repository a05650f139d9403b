"""How a character looks, trait by trait."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from fairycraft.book.schema import Colour, Frozen

NOUN_LETTERS = 40

Noun = Annotated[str, StringConstraints(max_length=NOUN_LETTERS)]
Hairstyle = Literal[
    "loose", "spiky", "balding", "bun", "ponytail", "bunches", "plait", "plaits", "locs", "cornrows"
]
Headwear = Literal[
    "none", "hijab", "headscarf", "headwrap", "turban", "kippah", "kufi", "cap", "peaked cap",
    "sun hat", "top hat", "woolly hat", "beret", "bonnet", "hood", "hard hat", "helmet",
    "pointed hat", "party hat", "pirate hat", "chef's hat", "crown", "bow", "headband", "flowers",
]  # fmt: skip
Outfit = Literal[
    "none", "t-shirt", "shorts", "jumper", "jacket", "waistcoat", "coat", "dress", "skirt", "gown",
    "dungarees", "overalls", "pyjamas", "tunic", "robe", "sari", "suit", "uniform", "swimsuit",
    "armour", "spacesuit",
]  # fmt: skip
Markings = Literal["plain", "patches", "spots", "stripes", "bib", "saddle", "points"]


class Appearance(Frozen):
    """A trait that is None is left open."""

    age: Literal["baby", "child", "teen", "adult", "old"] | None = None
    sex: Literal["female", "male"] | None = None
    size: Literal["tiny", "small", "usual", "big", "giant"] | None = None  # for their kind and age
    build: Literal["slim", "usual", "plump"] | None = None
    skin: Colour | None = None
    freckles: bool | None = None
    hair_colour: Colour | None = None
    hair_length: Literal["none", "short", "medium", "long"] | None = None
    hair_texture: Literal["straight", "wavy", "curly", "coily"] | None = None
    hairstyle: Hairstyle | None = None
    facial_hair: bool | None = None
    beard: Literal["full", "short", "moustache"] | None = None  # the kind of facial hair
    glasses: bool | None = None
    hearing_aid: bool | None = None
    wheelchair: bool | None = None
    walking_stick: bool | None = None

    outfit: Outfit | None = None
    top_colour: Colour | None = None
    bottom_colour: Colour | None = None
    pattern: Literal["plain", "stripes", "spots", "checks"] | None = None
    shoes: Literal["none", "shoes", "boots"] | None = None
    shoe_colour: Colour | None = None
    headwear: Headwear | None = None
    headwear_colour: Colour | None = None
    neckwear: Literal["none", "scarf", "collar", "bow tie", "tie"] | None = None
    neckwear_colour: Colour | None = None
    overwear: Literal["none", "apron", "cloak", "shawl", "backpack"] | None = None
    overwear_colour: Colour | None = None
    wings: bool | None = None  # a fairy's
    fishtail: bool | None = None  # a mermaid's

    species: Noun | None = None  # None for a person
    breed: Noun | None = None
    coat: Colour | None = None  # fur, feathers or scales
    markings: Markings | None = None
    marking_colour: Colour | None = None

    def over(self, other: "Appearance") -> "Appearance":
        """These traits, and the other's where these are open."""
        return other.but(**self.model_dump(exclude_none=True))
