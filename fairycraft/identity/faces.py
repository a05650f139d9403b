"""Finding faces, in photos and in paintings."""

import warnings
from collections.abc import Callable
from functools import partial
from math import sqrt
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from fairycraft.models.catalogue import Model
from fairycraft.models.loading import loading

Plane = NDArray[np.float64]

_SEARCH_PIXELS = 800  # the longest side of the copy that is searched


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

    def remoteness(self, size: tuple[int, int]) -> Plane:
        """For each pixel: 0 in the middle of the oval that the box holds, and 1 on its rim."""
        across, down = (2 * self.side * plane for plane in self.offsets(size))
        return np.hypot(across / (self.right - self.left), down / (self.bottom - self.top))


class FaceFinder(Protocol):
    def __call__(self, image: Image.Image) -> list[Box]:
        """The faces in `image`, surest first. A box may reach past the edge."""


def load_face_finder(model: Model) -> FaceFinder:
    if model.path or model.url or model.repo:
        return partial(_find, _retinaface(model))
    from fairycraft.identity.cascade import Cascade

    return partial(_find, Cascade())


def _find(detect: Callable[[Image.Image], list[Box]], image: Image.Image) -> list[Box]:
    # Detectors learnt from faces with room around them, so a tight crop needs a margin.
    for margin in (0, max(image.size) / 2):
        scale = min(2, _SEARCH_PIXELS / (max(image.size) + 2 * margin))
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        small = image.resize(size, reducing_gap=2)
        found = detect(ImageOps.expand(small, round(margin * scale), "grey"))
        boxes = (Box(*(edge / scale - margin for edge in box)) for box in found)
        if faces := [box for box in boxes if box.is_centred_in(image)]:
            return faces
    return []


def _retinaface(model: Model) -> Callable[[Image.Image], list[Box]]:
    # Not facexlib's `init_detection_model`, which downloads into its own package.
    import torch
    from facexlib.detection.retinaface import RetinaFace

    with loading(model), warnings.catch_warnings(action="ignore"):  # facexlib's torchvision is old
        stored = torch.load(model.weights("*.pth"), map_location="cpu", weights_only=True)
        network = RetinaFace(model.settings.get("backbone", "resnet50"), device="cpu")
        network.load_state_dict({key.removeprefix("module."): stored[key] for key in stored})

    @torch.inference_mode()
    def detect(image: Image.Image) -> list[Box]:
        return [Box(*row[:4].tolist()) for row in network.detect_faces(image)]

    return detect
