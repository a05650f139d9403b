"""Characters and compositions as the collage draws them, whichever painter is chosen."""

from collections.abc import Sequence

from fairycraft.book.character import Character
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.collage.layers import layers_of, view_box
from fairycraft.painting.collage.rig import portrait_svg

__all__ = ["layers_of", "preview_svg", "view_box"]


def preview_svg(character: Character, cast: Sequence[Character]) -> str:
    """`character` stands in for the member of `cast` who has the same id."""
    cast = [character if member.id == character.id else member for member in cast]
    return portrait_svg(appearance_of(character, cast))
