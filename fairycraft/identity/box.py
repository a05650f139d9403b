"""A bounding box, usually of a face."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Plane = NDArray[np.float64]  # one number for each pixel


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def square(cls, x: float, y: float, side: float) -> "Box":
        return cls.around(x, y, side / 2, side / 2)

    @classmethod
    def around(cls, x: float, y: float, across: float, down: float) -> "Box":
        return cls(x - across, y - down, x + across, y + down)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def side(self) -> float:
        """Of the square with the same area. The finders disagree on shape, but not on this."""
        return sqrt((self.right - self.left) * (self.bottom - self.top))

    def holds(self, point: tuple[float, float]) -> bool:
        x, y = point
        return self.left < x < self.right and self.top < y < self.bottom

    def is_centred_in(self, image: Image.Image) -> bool:
        x, y = self.centre
        return 0 <= x < image.width and 0 <= y < image.height

    def surroundings(self, times: float, image: Image.Image) -> tuple[int, int, int, int]:
        """A square around the whole head, `times` as wide as the face, and inside `image`."""
        side = max(1, min(round(self.side * times), *image.size))
        x, y = self.centre
        left = min(max(0, round(x - side / 2)), image.width - side)
        top = min(max(0, round(y - side / 2 - self.side / 10)), image.height - side)
        return left, top, left + side, top + side

    def offsets(self, size: tuple[int, int]) -> tuple[Plane, Plane]:
        """How far right of and below the face's centre each pixel lies, in face widths."""
        rows, columns = np.indices(size[::-1]) + 0.5
        x, y = self.centre
        return (columns - x) / self.side, (rows - y) / self.side

    def radial_distance(self, size: tuple[int, int]) -> Plane:
        """For each pixel: 0 in the middle of the oval that the box holds, and 1 on its rim."""
        across, down = (2 * self.side * plane for plane in self.offsets(size))
        return np.hypot(across / (self.right - self.left), down / (self.bottom - self.top))
