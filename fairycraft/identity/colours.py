"""Skin and hair as flat paint colours, measured from photos. Colours here are CIELAB."""

from collections.abc import Sequence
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
_BARE_HEIGHT = 0.66  # face widths above its centre
_DYED = 20  # a chroma that no lamp gives to natural hair
_LEAST_COLOUR = 3.5  # JPEG alone leaves up to about this much stray colour
_ALIKE = 8.0  # colours this far apart begin to look different


class Colours(NamedTuple):
    skin: Lab | None
    hair: Lab | None


def measure_colours(photo: Image, face: Box) -> Colours:
    head, on_grid = _head(photo, face)
    pixels = head.reshape(-1, 3)
    across, down = (plane.ravel() for plane in on_grid.offsets((_GRID, _GRID)))
    cheeks = pixels[np.hypot(across / 0.27, (down - 0.03) / 0.17) < 1]
    # 1 is about the hairline, and 1.5 the outline of a full head of hair.
    outwards = np.hypot(across / 0.42, (down + 0.05) / 0.48)
    crown = pixels[(outwards > 0.85) & (outwards < 1.4) & (down < -0.35)]
    background = pixels[(outwards > 1.8) & (down < 0)]
    if not len(cheeks) or _is_monochrome(pixels, _lit(cheeks)):
        return Colours(None, None)
    # The darkest of these pixels are eyes, nostrils and the frames of glasses.
    skin = cheeks[cheeks[:, 0].argsort()][len(cheeks) // 5 :]
    return Colours(np.median(skin, axis=0), _hair(crown, cheeks, background))


def has_bare_crown(photo: Image, face: Box) -> bool:
    """Whether the forehead's colour runs on, with no edge, to well above where hair begins."""
    head, on_grid = _head(photo, face)
    across, down = on_grid.offsets((_GRID, _GRID))
    rows = (down[:, 0] > -_BARE_HEIGHT) & (down[:, 0] < 0)
    strip = head[rows][:, abs(across[0]) < 0.05]
    if down[0, 0] > -_BARE_HEIGHT or len(strip) < 2 or not strip.size:
        return False
    upwards = np.median(strip, axis=1)
    _, chroma, hue = color.lab2lch(upwards).T
    is_even = np.linalg.norm(np.diff(upwards, axis=0), axis=1).max() < _ALIKE / 2
    return bool(is_even and chroma.min() > 12 and np.ptp(hue) < radians(6))


def skin_paint(skins: Sequence[Lab]) -> str | None:
    """Its lightness is kept. Lamps shift hue more than people differ in it, so that is bounded."""
    if not skins:
        return None
    lightness, chroma, hue = color.lab2lch(np.median(skins, axis=0))
    usual_chroma = np.interp(lightness, (10, 24, 45, 65, 90), (9, 16, 28, 30, 16))
    chroma = np.clip(chroma, 0.8 * usual_chroma, 1.15 * usual_chroma)
    return _paint(lightness, chroma, min(max(_degrees(hue), 50), 68))


def hair_paint(hairs: Sequence[Lab], is_grey: bool = False) -> str | None:
    if not hairs:
        return None
    lightness, chroma, hue = color.lab2lch(np.median(hairs, axis=0))
    if is_grey:  # warm light, and the scalp beneath, make it look orange
        return _paint(np.interp(lightness, (20, 45, 80), (45, 60, 90)), 2, 85)
    if chroma > _DYED and not 25 < _degrees(hue) < 100:
        return _paint(lightness, chroma, _degrees(hue))
    # Half of a head of hair is the shadow between its strands, which a flat colour lacks.
    lightness = np.interp(lightness, (0, 25, 50, 100), (10, 27, 62, 95))
    return _paint(lightness, 1.15 * chroma, min(max(_degrees(hue), 50), 80))


def _head(photo: Image, face: Box) -> tuple[Lab, Box]:
    """The head and its background on a small grid, and where the face lies on that."""
    left, top, right, _ = region = face.surroundings(_HEAD_WIDTHS, photo)
    scale, (x, y) = _GRID / (right - left), face.centre
    pixels = color.rgb2lab(photo.resize((_GRID, _GRID), box=region, reducing_gap=2))
    return pixels, Box.square((x - left) * scale, (y - top) * scale, face.side * scale)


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
    _, chroma, hue = color.lab2lch(crown).T
    natural = crown[(chroma < 9) | ((hue > radians(15)) & (hue < radians(100)))]  # grey to gold
    if len(natural) <= len(crown) / 4:  # a hat, or a crop that cuts the hair off
        return None
    return distinct_colour(natural, skin, background)


def distinct_colour(crown: Lab, skin: Lab, background: Lab) -> Lab:
    """The colour that is commoner on the crown than on the face or behind it."""
    here, on_face, behind = (_similar_share(crown, zone) for zone in (crown, skin, background))
    # Dark hair before a dark wall is still hair, so the background counts against it only in part.
    evidence = here * (here / (here + 4 * on_face + 2 * behind)) ** 2
    apart = np.linalg.norm(crown - crown[evidence.argmax()], axis=1)
    return _lit(crown[apart < 2 * _ALIKE])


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
