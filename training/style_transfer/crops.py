"""The training pictures, as stacks of square crops: plates, photos and flat shapes."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageOps

Pixels = NDArray[np.uint8]

SIDE = 224
# In the order of the network's style input. Faded and tinted scans are left out.
PLATES = {
    "potter": ["peter-rabbit", "tom-kitten"],
    "winter": ["aesop-for-children"],
    "brooke": ["golden-goose-book"],
    "greenaway": ["pied-piper"],
}
PHOTOS = ["person_*/*.jpg", "group/*.jpg", "exif/Portrait_1.jpg", "no_face/coffee.jpg"]


def plates(data: Path, books: Sequence[str], count: int, random: Generator) -> Pixels:
    """Six channels: a plate, then the same plate without its lines and texture."""
    pairs = []
    for book in books:
        for file in sorted((data / "pictures" / book).glob("*.jpg")):
            plate = np.asarray(Image.open(file).convert("RGB"))[12:-12, 12:-12]
            # Some scans are dim, which is no part of the artist's style.
            gain = min(1.45, 250 / np.percentile(plate[::4, ::4], 99.5))
            plate = cv2.convertScaleAbs(plate, alpha=gain)
            if min(plate.shape[:2]) >= SIDE:
                pairs.append(np.dstack([plate, _flattened(plate)]))
    crops: list[Pixels] = []
    while len(crops) < count:
        crop = _crop(pairs[random.integers(len(pairs))], random)
        if (crop[::8, ::8, :3].min(axis=2) > 228).mean() < 0.45:  # not mostly bare paper
            crops.append(crop)
    return np.stack(crops)


def photos(data: Path, count: int, random: Generator) -> Pixels:
    scaled = []
    for file in sorted(file for pattern in PHOTOS for file in (data / "photos").glob(pattern)):
        photo = Image.open(file).convert("RGB")
        sides = [side for side in (260, 400, 560, 800) if side < 1.5 * min(photo.size)]
        scaled += [np.asarray(ImageOps.cover(photo, (side, side))) for side in sides]
    return np.stack([_crop(scaled[random.integers(len(scaled))], random) for _ in range(count)])


def shapes(count: int, random: Generator) -> Pixels:
    """Flat discs, polygons and strokes of all sizes, like a collage before its finish."""

    def colour() -> list[int]:
        hsv = np.array([[random.integers((0, 10, 70), (180, 190, 256))]], np.uint8)
        hsv[..., 2] = max(hsv[0, 0, 2], random.integers(40, 256))
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0].tolist()

    def drawing() -> Pixels:
        sheet = np.full((2 * SIDE, 2 * SIDE, 3), colour(), np.uint8)
        for size in sorted(np.exp(random.uniform(1.5, 5.6, random.integers(6, 45))), reverse=True):
            centre, kind = random.integers(0, 2 * SIDE, 2), random.random()
            corners = (centre + random.normal(0, size, (4, 2))).astype(np.int32)
            if kind < 0.55:
                axes = (2 * size, size * random.uniform(0.7, 2))
                cv2.ellipse(sheet, (centre.tolist(), axes, random.uniform(0, 180)), colour(), -1)
            elif kind < 0.85:
                cv2.fillConvexPoly(sheet, cv2.convexHull(corners), colour())
            else:
                cv2.polylines(sheet, [corners[:3]], False, colour(), int(random.integers(2, 10)))
        return cv2.resize(sheet, (SIDE, SIDE), interpolation=cv2.INTER_AREA)

    return np.stack([drawing() for _ in range(count)])


def _flattened(plate: Pixels) -> Pixels:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))
    flat = cv2.medianBlur(cv2.morphologyEx(plate, cv2.MORPH_CLOSE, disc), 5)
    return cv2.bilateralFilter(cv2.medianBlur(flat, 5), 9, 30, 5)


def _crop(picture: Pixels, random: Generator) -> Pixels:
    top, left = (random.integers(side - SIDE + 1) for side in picture.shape[:2])
    return picture[top : top + SIDE, left : left + SIDE][:, :: random.choice([1, -1])]
