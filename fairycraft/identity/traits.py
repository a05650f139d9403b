"""A person's appearance, read from photos. Whatever they do not show is left open."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from fairycraft.book.appearance import Appearance
from fairycraft.identity.box import Box
from fairycraft.identity.colours import (
    Colours,
    hair_paint,
    has_bare_crown,
    measure_colours,
    skin_paint,
)
from fairycraft.identity.probe import GRID, TRAITS, Encoder, Head, head_crop, shipped_weights

# Shares of the face. With less of both hair and forehead than this, the head is covered.
_LEAST_HAIR, _LEAST_BARE_CROWN = 0.35, 0.25


class Reading(NamedTuple):
    """What one photo shows."""

    colours: Colours
    is_bare: bool  # by its colours alone
    head: Head | None  # None where the probes have not looked, or are out of their range

    @classmethod
    def of(cls, photo: Image, face: Box, encode: Encoder | None) -> "Reading":
        crop = head_crop(photo, face)
        head = Head.of(crop, encode([crop], GRID)[0], shipped_weights()) if encode else None
        head = head if head and head.is_in_range else None
        return cls(measure_colours(photo, face), has_bare_crown(photo, face), head)


def appearance_in(photos: Sequence[Reading]) -> Appearance:
    skin = skin_paint([one.colours.skin for one in photos if one.colours.skin is not None])
    if heads := [one.head for one in photos if one.head]:
        in_colour = [one.head for one in photos if one.head and one.colours.skin is not None]
        return _probed(heads, in_colour).but(skin=skin)
    if all(one.is_bare for one in photos):
        return Appearance(skin=skin, hair_length="none")
    hairs = [one.colours.hair for one in photos if one.colours.hair is not None]
    return Appearance(skin=skin, hair_colour=hair_paint(hairs))


def _probed(heads: Sequence[Head], in_colour: Sequence[Head]) -> Appearance:
    has_facial_hair = _value("facial_hair", heads) == "yes"
    uncovered = [head for head in heads if _is_uncovered(head)]
    length = _value("hair_length", uncovered)
    return Appearance.model_validate(
        {
            "glasses": _value("glasses", heads) == "yes",
            "facial_hair": has_facial_hair,
            "beard": _value("beard", heads) if has_facial_hair else None,
            "hair_length": length,
            "hair_texture": None if length == "none" else _value("hair_texture", uncovered),
            "hair_colour": _hair_colour(list(filter(_is_uncovered, in_colour)), length == "none"),
        }
    )


def _hair_colour(heads: Sequence[Head], is_bald: bool) -> str | None:
    is_grey = _value("grey", heads) == "yes"
    if is_bald:  # the little that is left colours the brows and any beard, but is too thin to read
        return "#b9b6b1" if is_grey else "#3a302a" if heads else None
    return hair_paint([head.colours[0] for head in heads], is_grey)


def _is_uncovered(head: Head) -> bool:
    return head.area("hair") > _LEAST_HAIR or head.area("forehead") > _LEAST_BARE_CROWN


def _value(trait: str, heads: Sequence[Head]) -> str | None:
    if not heads:
        return None
    _, values = TRAITS[trait]
    return values[int(np.mean([head.scores(trait) for head in heads], axis=0).argmax())]
