"""Arithmetic on colours written as #rrggbb."""

import math
from functools import lru_cache

from PIL import ImageColor


@lru_cache(maxsize=4096)
def mix(colour: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(own + (its - own) * share):02x}" for own, its in pairs)


def lightness(colour: str) -> float:
    """From 0 for black to 1 for white."""
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def distance(colour: str, other: str) -> float:
    return math.dist(ImageColor.getrgb(colour), ImageColor.getrgb(other))
