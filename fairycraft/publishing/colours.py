"""Colours taken from the pictures, and an ink that can be read on them."""

import colorsys
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from fairycraft.publishing.document import INK, WHITE, TextFrame, Wash

LEAST_CONTRAST, _EASY_CONTRAST, _TITLE_CONTRAST = 4.5, 6, 3  # as WCAG measures it

Pixels = NDArray[np.float32]  # rows of sRGB colours, from 0 to 1

_WORST = 3  # the percentile of the ground at which contrast is judged
_MOST_CLUTTER, _WASH_ON_CLUTTER = 0.035, 0.8
_FAINT_WASH = 0.3  # up to this, it passes for light in the picture
_NIGHT = "#14172b"


@dataclass(frozen=True)
class Palette:
    hue: float = 0.04

    @classmethod
    def of(cls, pixels: Pixels) -> "Palette":
        """From the commonest strong hue."""
        colours = pixels[::4, ::4].reshape(-1, 3).tolist()
        hue, saturation, value = np.array([colorsys.rgb_to_hsv(*one) for one in colours]).T
        strength = np.bincount((hue * 24).astype(int) % 24, (saturation * value) ** 2)
        return cls(float(strength.argmax() + 0.5) / 24)

    @property
    def deep(self) -> str:
        """A dark orange, yellow or lime is muddy, so it leans to brick red or to green."""
        if self._is_warm:
            return Palette(0.02)._shade(0.36, 0.66)
        return Palette(0.42 if self.hue < 0.33 else self.hue)._shade(0.26, 0.6)

    @property
    def soft(self) -> str:
        return self._shade(0.8, 0.85 if self._is_warm else 0.45)

    @property
    def pale(self) -> str:
        return self._shade(0.955, 0.55)

    @property
    def _is_warm(self) -> bool:
        return self.hue <= 0.18

    def _shade(self, lightness: float, saturation: float) -> str:
        return hex_of(colorsys.hls_to_rgb(self.hue, lightness, saturation))


LOUD_INKS = ("#b3201a", "#ffe27a")  # for sound words and titles, on light and on dark


def inked(frame: TextFrame, ground: Pixels, accent: str = LOUD_INKS[0]) -> TextFrame:
    """In ink or white, whichever reads better on `ground`; over a wash only if neither will do.

    A text face's thin, dark strokes need more contrast, if a faint and wide wash can give it.
    """
    is_thin = not all(span.display for line in frame.lines for span in line.spans)
    least = _WASH_ON_CLUTTER if clutter(ground) > _MOST_CLUTTER else 0
    for opacity in (least, *(step / 10 for step in range(1, 11) if step / 10 > least)):
        options = [
            (ink, loud, veil, ground + opacity * (rgb_of(veil) - ground))
            for ink, loud, veil in ((INK, accent, WHITE), (WHITE, LOUD_INKS[1], _NIGHT))
        ]
        ink, loud, veil, seen = max(options, key=lambda one: contrast(one[0], one[3]))
        wants_more = is_thin and ink == INK and opacity < _FAINT_WASH
        if contrast(ink, seen) >= (_EASY_CONTRAST if wants_more else LEAST_CONTRAST):
            break
    feather = min(frame.size, 22) * (5 if opacity <= _FAINT_WASH else 1.6)
    wash = Wash(veil, opacity, feather) if opacity else None
    is_large = not any(line.is_translation for line in frame.lines)
    reads = contrast(loud, seen) >= (_TITLE_CONTRAST if is_large else LEAST_CONTRAST)
    return replace(frame, colour=ink, accent=loud if reads else ink, wash=wash)


def contrast(ink: str, ground: Pixels) -> float:
    ratios = (_luminance(ground) + 0.05) / (_luminance(rgb_of(ink)) + 0.05)
    return float(np.percentile(np.maximum(ratios, 1 / ratios), _WORST))


def clutter(ground: Pixels) -> float:
    """The mean step in tone between neighbouring pixels."""
    tone = ground.mean(axis=-1)
    steps = [np.abs(np.diff(tone, axis=axis)) for axis in (0, 1)]
    return float(sum(step.mean() for step in steps if step.size)) / 2


def edges(ground: Pixels) -> float:
    """The root mean square step in colour, so that a single horizon counts for much."""
    steps = [np.diff(ground, axis=axis) ** 2 for axis in (0, 1)]
    return float(np.sqrt(sum(step.mean() for step in steps if step.size)))


def rgb_of(colour: str) -> Pixels:
    return np.array(ImageColor.getrgb(colour), np.float32) / np.float32(255)


def hex_of(colour: ArrayLike) -> str:
    return "#" + bytes(round(255 * float(part)) for part in np.asarray(colour)).hex()


def _luminance(colours: Pixels) -> Pixels:
    linear = np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    return np.asarray(linear @ (0.2126, 0.7152, 0.0722), np.float32)
