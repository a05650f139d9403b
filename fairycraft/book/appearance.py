"""How a character looks, trait by trait."""

from typing import Literal

from fairycraft.book.schema import Colour, Frozen


class Appearance(Frozen):
    """A trait that is None is left open."""

    age: Literal["baby", "child", "adult", "old"] | None = None
    sex: Literal["female", "male"] | None = None
    skin: Colour | None = None
    freckles: bool | None = None
    hair_colour: Colour | None = None
    hair_length: Literal["none", "short", "medium", "long"] | None = None
    hair_texture: Literal["straight", "wavy", "curly", "coily"] | None = None
    facial_hair: bool | None = None
    beard: Literal["full", "short", "moustache"] | None = None  # the kind of facial hair
    glasses: bool | None = None

    def over(self, other: "Appearance") -> "Appearance":
        """These traits, and the other's where these are open."""
        return other.but(**self.model_dump(exclude_none=True))
