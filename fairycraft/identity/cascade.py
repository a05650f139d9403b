"""The face finder that needs no download: scikit-image's cascade, with a vote on its hits."""

from cmath import rect
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import dist, radians

import numpy as np
from PIL import Image
from skimage import data, feature

from fairycraft.identity.box import Box

_WINDOW = 24
_TILTS = (-28, -14, 0, 14, 28)  # degrees; the cascade itself knows only upright faces
_FEWEST_VOTES = 14
# How much the window grows from one size to the next, and its stride, in 24ths of itself.
_COARSE, _FINE = (1.15, 2.0), (1.12, 1.1)
_NEAR, _ALIKE = 0.2, 1.42  # hits of one face lie within this share of it, and this ratio in size


class Cascade:
    """A face is hit at many neighbouring places, sizes and tilts; clutter only by chance.

    A coarse scan of the whole picture finds candidates; a fine scan of each counts its hits.
    """

    def __init__(self) -> None:
        self._cascade = feature.Cascade(data.lbp_frontal_face_cascade_filename())

    def __call__(self, image: Image.Image) -> list[Box]:
        if min(image.size) <= _WINDOW:
            return []
        grey = image.convert("L")
        with ThreadPoolExecutor(len(_TILTS)) as threads:
            coarse_scan = partial(self._hits, grey, _COARSE, (_WINDOW, min(grey.size)))
            coarse_hits = [hit for hits in threads.map(coarse_scan, _TILTS) for hit in hits]
            places = _suppress_overlaps([place for _, place in _voted(coarse_hits)], _NEAR)
            counts = sorted(threads.map(partial(self._count, grey), places), reverse=True)
        return _suppress_overlaps([face for votes, face in counts if votes >= _FEWEST_VOTES], 0.5)

    def _count(self, grey: Image.Image, place: Box) -> tuple[int, Box]:
        crop = Box(*map(round, Box.square(*place.centre, 2 * place.side)))
        patch, sizes = grey.crop(crop), (place.side / _ALIKE, place.side * _ALIKE)
        hits = [hit for tilt in _TILTS for hit in self._hits(patch, _FINE, sizes, tilt)]
        votes, face = next(iter(_voted(hits)), (0, place))
        return votes, Box.square(crop.left + face.centre[0], crop.top + face.centre[1], face.side)

    def _hits(
        self, grey: Image.Image, steps: tuple[float, float], sizes: tuple[float, float], tilt: int
    ) -> list[Box]:
        least, most = (max(_WINDOW, round(size)) for size in sizes)
        windows = self._cascade.detect_multi_scale(
            np.asarray(grey.rotate(tilt, Image.Resampling.BILINEAR)),
            scale_factor=steps[0],
            step_ratio=steps[1],
            min_size=(least, least),
            max_size=(most, most),
            min_neighbor_number=1,
            intersection_score_threshold=1,  # ungrouped, since its grouping drops the counts
        )
        turn, middle, hits = rect(1, radians(tilt)), complex(*grey.size) / 2, []
        for window in windows:
            side = window["width"]
            centre = complex(window["c"] + side / 2, window["r"] + side / 2)
            upright = (centre - middle) * turn + middle
            hits.append(Box.square(upright.real, upright.imag, side))
        return hits


def _voted(hits: list[Box]) -> list[tuple[int, Box]]:
    """For each hit, how many agree with it, and their mean. The most agreed comes first."""
    boxes = np.array(hits)
    centres = np.array([complex(*hit.centre) for hit in hits])
    sides = np.array([hit.side for hit in hits])
    votes = []
    for centre, side in zip(centres, sides, strict=True):
        larger, smaller = np.maximum(sides, side), np.minimum(sides, side)
        neighbours = boxes[(abs(centres - centre) < _NEAR * larger) & (larger < _ALIKE * smaller)]
        votes.append((len(neighbours), Box(*neighbours.mean(axis=0).tolist())))
    return sorted(votes, reverse=True)


def _suppress_overlaps(boxes: list[Box], share: float) -> list[Box]:
    """Those whose centre is further from every earlier one's than this share of the larger."""
    kept: list[Box] = []
    for box in boxes:
        if all(dist(box.centre, one.centre) > share * max(box.side, one.side) for one in kept):
            kept.append(box)
    return kept
