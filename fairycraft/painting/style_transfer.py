"""Redraws a picture with an illustrator's line and texture, by a small trained network."""

from typing import Literal, get_args

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fairycraft.paths import asset

# These two must match training/style_transfer: the style input's order, and the noise planes.
Illustrator = Literal["potter", "winter", "brooke", "greenaway"]
_NOISE_CELLS = (1, 4, 16)

# The network always sees this many pixels, so its lines scale with the picture.
_AREA = 704 * 704
_LONGEST = 2048
_BORDER = 16  # mirrored around the picture, since the network paints its rim differently
_EDGE_VARIANCE = 60  # of grey levels; below it, detail counts as grain


def transfer(image: Image.Image, illustrator: Illustrator, seed: int) -> Image.Image:
    """An RGB picture redrawn, at its own size. It looks the same at any resolution."""
    scale = (_AREA / (image.width * image.height)) ** 0.5
    width, height = (min(max(16, 16 * round(side * scale / 16)), _LONGEST) for side in image.size)
    small = image.resize((width, height), Image.Resampling.LANCZOS)
    painted = _painted(np.asarray(small), illustrator, seed)
    if scale >= 1:
        return painted.resize(image.size, Image.Resampling.LANCZOS)
    return _enlarged(painted, small, image)


def _painted(pixels: NDArray[np.uint8], illustrator: Illustrator, seed: int) -> Image.Image:
    padded = np.pad(pixels, [(_BORDER, _BORDER)] * 2 + [(0, 0)], "reflect")
    height, width, _ = padded.shape
    random = np.random.default_rng(abs(seed))
    noise = [
        cv2.resize(random.standard_normal((height // cell, width // cell), "f"), (width, height))
        for cell in _NOISE_CELLS
    ]
    style = [name == illustrator for name in get_args(Illustrator)]
    # Loaded for each picture: that is quick, and a network may not be shared between threads.
    # From bytes, since OpenCV cannot open every Unicode path on Windows.
    network = cv2.dnn.readNetFromONNX(np.fromfile(asset("style-transfer.onnx"), np.uint8))
    network.setInput(cv2.dnn.blobFromImage(padded, 1 / 255), "picture")
    network.setInput(np.array([noise]), "noise")
    network.setInput(np.array([style], np.float32), "style")
    planes = network.forward()[0, :, _BORDER:-_BORDER, _BORDER:-_BORDER]
    return Image.fromarray(np.dstack(list((planes.clip(0, 1) * 255).round().astype(np.uint8))))


def _enlarged(painted: Image.Image, small: Image.Image, original: Image.Image) -> Image.Image:
    """`painted` at the original's size, with the detail that `small` lost put back along edges.

    The weight is a guided filter's slope: near one at an edge, near zero in a photo's grain.
    """
    grey = np.asarray(small.convert("L"), np.float32)
    variance = (cv2.blur(grey * grey, (3, 3)) - cv2.blur(grey, (3, 3)) ** 2).clip(0)
    weight = cv2.resize(variance / (variance + _EDGE_VARIANCE), original.size)
    planes = []
    for paint, coarse, fine in zip(painted.split(), small.split(), original.split(), strict=True):
        base, blurred = (
            cv2.resize(np.asarray(plane, np.float32), original.size, interpolation=cv2.INTER_CUBIC)
            for plane in (paint, coarse)
        )
        base += weight * (np.asarray(fine) - blurred)
        planes.append(Image.fromarray(base.round().clip(0, 255).astype(np.uint8)))
    return Image.merge("RGB", planes)
