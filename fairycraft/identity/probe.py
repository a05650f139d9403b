"""Linear probes on DINOv2's patches: where the parts of a head lie, and what each part shows.

training/portraits fits the weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import softmax
from skimage.color import rgb2lab

from fairycraft.identity.box import Box
from fairycraft.identity.colours import Lab, distinct_colour
from fairycraft.paths import asset

Array = NDArray[np.float32]
Weights = dict[str, Array]
# For each picture the class token, then one token for each patch of a square grid of that size.
Encoder = Callable[[Sequence[Image.Image], int], Array]

GRID = 16
PARTS = ("other", "hair", "forehead", "eyes", "cheeks", "mouth", "chin")
# The parts that each trait is read from, and its values. The first value is the plain one.
TRAITS = {
    "glasses": (("eyes",), ("no", "yes")),
    "facial_hair": (("mouth", "chin"), ("no", "yes")),
    "beard": (("chin",), ("moustache", "short", "full")),
    "hair_length": (("hair", "forehead", "outline"), ("short", "none", "medium", "long")),
    "hair_texture": (("hair",), ("straight", "wavy", "curly", "coily")),
    "grey": (("hair", "colours"), ("no", "yes")),
}

_PIXELS = 224
_HEAD_WIDTHS = 1.9
_SHARPNESS = 10  # turns a ridge regression's scores, which lie near 0 and 1, into shares
# In face widths from its centre. Whatever lies further off is a neighbour's.
_REACH = {
    "other": 1,
    "hair": 0.85,
    "forehead": 0.75,
    "eyes": 0.5,
    "cheeks": 0.5,
    "mouth": 0.6,
    "chin": 0.7,
}
_SAMPLES = 64  # pixels across the crop, where its colours are read
_SURE = 0.7
_OUTLINE_WEIGHT = 40  # makes five numbers count beside a token's 384
# Photos of people score above 0.7, and drawings and animals below 0.5.
_LEAST_LIKENESS = 0.6


@cache
def shipped_weights() -> Weights:
    return load_file(asset("portrait-probe.safetensors"))


def head_frame(face: Box) -> Box:
    return Box.square(*face.centre, _HEAD_WIDTHS * face.side)


def head_crop(photo: Image.Image, face: Box) -> Image.Image:
    """Centred on the face, and grey wherever it reaches past the photo."""
    frame = Box(*map(round, head_frame(face)))
    size = _PIXELS, _PIXELS
    inside = Image.new("L", photo.size, 255).crop(frame).resize(size)
    crop = photo.crop(frame).resize(size, reducing_gap=2)
    return Image.composite(crop, Image.new("RGB", size, "grey"), inside)


@dataclass(frozen=True)
class Head:
    crop: Image.Image
    patches: Array
    shares: dict[str, Array]  # how much of each patch each part takes
    weights: Weights

    @classmethod
    def of(cls, crop: Image.Image, tokens: Array, weights: Weights) -> "Head":
        patches = tokens[1:]
        shares = softmax(_SHARPNESS * _linear(patches, weights["parts"]), axis=1)
        face = Box.square(GRID / 2, GRID / 2, GRID / _HEAD_WIDTHS)
        apart = np.hypot(*face.offsets((GRID, GRID))).ravel()
        own = {part: shares[:, PARTS.index(part)] * (apart < far) for part, far in _REACH.items()}
        return cls(crop, patches, own, weights)

    @property
    def face_vector(self) -> Array:
        vector = self.features(("eyes", "cheeks", "mouth"))
        return vector / np.linalg.norm(vector)

    @property
    def is_in_range(self) -> bool:
        """Whether it is a photo of a person. Of anything else the probes know nothing."""
        return bool(self.face_vector @ self.weights["face"] > _LEAST_LIKENESS)

    def area(self, part: str) -> float:
        """As a share of the face below the brows, so that the size of the box does not matter."""
        face = sum(self.shares[own].sum() for own in ("eyes", "cheeks", "mouth", "chin"))
        return float(self.shares[part].sum() / (face + 1e-6))

    @cached_property
    def colours(self) -> tuple[Lab, Lab]:
        """Of hair and skin. A patch is wider than short hair, so it holds skin and wall too."""
        size = _SAMPLES, _SAMPLES
        pixels = rgb2lab(self.crop.resize(size, Image.Resampling.BOX))

        def surest(share: Array) -> Lab:
            grid = Image.fromarray(share.reshape(GRID, GRID))
            fine = np.asarray(grid.resize(size, Image.Resampling.BILINEAR))
            chosen: Lab = pixels[fine >= _SURE * fine.max()]
            return chosen

        skin = surest(self.shares["forehead"] + self.shares["cheeks"])
        behind = surest(self.shares["other"] * _upper_half())
        return distinct_colour(surest(self.shares["hair"]), skin, behind), np.median(skin, axis=0)

    def features(self, parts: Sequence[str]) -> Array:
        return np.concatenate([self._feature(part) for part in parts])

    def scores(self, trait: str) -> Array:
        """One for each of the trait's values."""
        return _linear(self.features(TRAITS[trait][0]), self.weights[trait])

    def _feature(self, part: str) -> Array:
        if part == "colours":  # DINOv2 was trained to overlook them
            return np.divide(self.colours, (3, 1, 1)).ravel().astype(np.float32)
        if part == "outline":
            return self._outline()
        return np.average(self.patches, axis=0, weights=self.shares[part] + 1e-6)

    def _outline(self) -> Array:
        """How much forehead shows, and how much hair hangs below the eyes, mouth and chin."""
        rows, hair = np.arange(GRID * GRID) // GRID, self.shares["hair"]
        levels = (
            np.average(rows, weights=self.shares[p] + 1e-6) for p in ("eyes", "mouth", "chin")
        )
        hanging = [hair[rows > level].sum() / (hair.sum() + 1e-6) for level in levels]
        areas = [self.area("hair"), self.area("forehead")]
        return _OUTLINE_WEIGHT * np.sqrt([*areas, *hanging], dtype=np.float32)


def _upper_half() -> Array:
    return (np.arange(GRID * GRID) < GRID * GRID / 2).astype(np.float32)


def _linear(features: Array, weights: Array) -> Array:
    """The last row of `weights` is the bias."""
    scores: Array = features @ weights[:-1] + weights[-1]
    return scores
