"""Lengths as CSS and OpenDocument write them."""

import re

_POINTS = {"pt": 1, "px": 0.75, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12}
_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,9})([a-z%]*)")


def points(length: str, em: float = 12) -> float:
    """0 for anything that is not a length."""
    match = _LENGTH.fullmatch(length)
    units = _POINTS | {"em": em, "rem": 12, "%": em / 100}
    return float(match[1]) * units.get(match[2], 0) if match else 0
