"""Skin and hair as flat paint colours, measured from photos. Colours here are CIELAB."""

from collections.abc import Iterable
from math import degrees, radians
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from skimage import color

from fairycraft.identity.box import Box

Lab = NDArray[np.float64]  # one colour, or one a row

_GRID = 72  # pixels across the head and its background: enough to tell hair from wall
_HEAD_WIDTHS = 2.4
_MOST_BRIGHTENING = 1.25  # more would lighten dark skin in a photo that has nothing white in it
_LEAST_COLOUR = 3.5  # JPEG alone leaves up to about this much stray colour
_ALIKE = 8.0  # colours this far apart begin to look different


class Colours(NamedTuple):
    skin: Lab | None
    hair: Lab | None


def measure_colours(photo: Image, face: Box) -> Colours:
    left, top, right, _ = region = face.surroundings(_HEAD_WIDTHS, photo)
    scale = _GRID / (right - left)
    head = np.asarray(photo.resize((_GRID, _GRID), box=region, reducing_gap=2)) / 255
    pixels = color.rgb2lab(np.minimum(1, head * _brightening(photo))).reshape(-1, 3)

    x, y = face.centre
    on_grid = Box.square((x - left) * scale, (y - top) * scale, face.side * scale)
    across, down = (plane.ravel() for plane in on_grid.offsets((_GRID, _GRID)))
    cheeks = pixels[np.hypot(across / 0.27, (down - 0.03) / 0.17) < 1]
    # 1 is about the hairline, and 1.5 the outline of a full head of hair.
    outwards = np.hypot(across / 0.42, (down + 0.05) / 0.48)
    crown = pixels[(outwards > 0.85) & (outwards < 1.4) & (down < -0.35)]
    background = pixels[(outwards > 1.8) & (down < 0)]
    if not len(cheeks) or _is_monochrome(pixels, _lit(cheeks)):
        return Colours(None, None)
    return Colours(_lit(cheeks), _hair(crown, cheeks, background))


def skin_paint(measured: Iterable[Colours]) -> str | None:
    """Lamps and cameras shift hue far more than people differ in it, so it is held in range."""
    if not (skins := [colours.skin for colours in measured if colours.skin is not None]):
        return None
    lightness, chroma, hue = color.lab2lch(np.median(skins, axis=0))
    # With no shadows beside it, a flat colour looks darker than the same colour in a photo.
    lightness = np.interp(lightness, (10, 35, 55, 70, 90), (20, 37, 59, 76, 89))
    usual_chroma = np.interp(lightness, (24, 45, 65, 90), (16, 29, 32, 17))
    chroma = np.clip(chroma, 0.85 * usual_chroma, 1.1 * usual_chroma)
    return _paint(lightness, chroma, min(max(_degrees(hue), 57), 70))


def hair_paint(measured: Iterable[Colours]) -> str | None:
    if not (hairs := [colours.hair for colours in measured if colours.hair is not None]):
        return None
    lightness, chroma, hue = color.lab2lch(np.median(hairs, axis=0))
    lightness = np.interp(lightness, (0, 25, 50, 100), (12, 27, 60, 95))
    return _paint(lightness, 1.15 * chroma, min(max(_degrees(hue), 45), 85))


def _brightening(photo: Image) -> float:
    """What would make the lightest part of a dim photo white."""
    white = np.percentile(np.asarray(photo.resize((128, 128), reducing_gap=2)), 99.5)
    return float(min(_MOST_BRIGHTENING, 255 / max(white, 1)))


def _is_monochrome(pixels: Lab, skin: Lab) -> bool:
    """In a grey, sepia or tinted print, a pixel's lightness predicts its colour."""
    _, chroma, hue = color.lab2lch(skin)
    # So it may for brown skin and black hair before a white wall; but skin is redder than sepia.
    if chroma > 12 and 20 < _degrees(hue) < 65:
        return False
    curve, tint = np.vander(pixels[:, 0] / 100, 4), pixels[:, 1:]
    residual = tint - curve @ np.linalg.lstsq(curve, tint)[0]
    return bool(np.percentile(np.hypot(*residual.T), 95) < _LEAST_COLOUR)


def _hair(crown: Lab, skin: Lab, background: Lab) -> Lab | None:
    """The natural hair colour that is commoner on the crown than on the face or behind it."""
    _, chroma, hue = color.lab2lch(crown).T
    natural = crown[(chroma < 9) | ((hue > radians(15)) & (hue < radians(100)))]  # grey to gold
    if len(natural) <= len(crown) / 4:  # a hat, or a crop that cuts the hair off
        return None
    here, on_face, behind = (_similar_share(natural, zone) for zone in (crown, skin, background))
    # Dark hair before a dark wall is still hair, so the background counts against it only in part.
    evidence = here * (here / (here + 4 * on_face + 2 * behind)) ** 2
    return _lit(natural[np.linalg.norm(natural - natural[evidence.argmax()], axis=1) < 2 * _ALIKE])


def _similar_share(colours: Lab, zone: Lab) -> NDArray[np.float64]:
    """For each colour, the share of `zone` that looks like it."""
    apart = np.linalg.norm((colours[:, None] - zone) * (0.6, 1, 1), axis=2)  # shade matters less
    share: NDArray[np.float64] = np.exp(-((apart / _ALIKE) ** 2)).sum(axis=1) / max(1, len(zone))
    return share


def _lit(pixels: Lab) -> Lab:
    """The colour of a surface where it is neither in shadow nor shining."""
    by_lightness = pixels[pixels[:, 0].argsort()]
    lit: Lab = np.median(by_lightness[len(pixels) * 4 // 10 : len(pixels) * 9 // 10 + 1], axis=0)
    return lit


def _degrees(hue: float) -> float:
    """From -120 to 240, so that pinks lie next to reds and the break falls among the blues."""
    return (degrees(hue) + 120) % 360 - 120


def _paint(lightness: float, chroma: float, hue: float) -> str:
    lab = color.lch2lab(np.array([lightness, chroma, radians(hue)]))
    return "#" + bytes(round(255 * channel) for channel in color.lab2rgb(lab)).hex()
