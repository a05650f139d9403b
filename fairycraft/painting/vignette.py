"""Fades a picture into white paper."""

import numpy as np
from PIL import Image

_GRID = 400  # the edge is worked out at this size, so that it is the same at any other


def vignetted(picture: Image.Image, seed: int) -> Image.Image:
    """Within a rounded, slightly uneven edge, as if the wash had been brushed on freehand."""
    y, x = np.meshgrid(*[np.linspace(-1, 1, _GRID)] * 2, indexing="ij")
    angle, phases = np.arctan2(y, x), np.random.default_rng(abs(seed)).uniform(0, 2 * np.pi, 3)
    uneven = sum(np.sin(n * angle + phase) / n for n, phase in zip((3, 7, 13), phases, strict=True))
    reach = (np.abs(x) ** 3.6 + np.abs(y) ** 3.6) ** (1 / 3.6) + 0.035 * uneven
    paint = ((0.975 - reach) / 0.07).clip(0, 1)
    mask = Image.fromarray((255 * paint * paint * (3 - 2 * paint)).astype(np.uint8))
    paper = Image.new("RGB", picture.size, "white")
    return Image.composite(picture, paper, mask.resize(picture.size, Image.Resampling.BICUBIC))
