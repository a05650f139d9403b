"""Whether a book's pictures belong together: which is out of place, and which set agrees best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fairycraft.book.images import read_image
from fairycraft.errors import FairyCraftError
from fairycraft.painting.embedding_cache import cached_embedding, file_stamp
from fairycraft.paths import asset
from fairycraft.progress import Progress

if TYPE_CHECKING:
    from fairycraft.models.embedder import Vectors
    from fairycraft.models.vision import ImageEncoders

FEWEST_PICTURES = 4  # fewer do not show what is usual for the book
MOST_PICTURES = 5_000

# These and assets/style_statistics.npy were set on the tuning books of benchmarks/consistency.py.
ODD = 0.95
_DISSIMILARITY_WEIGHT = 0.1
_DIVERGENCE_WEIGHT = 0.002
_LEAST_USUAL_GAP = 0.35  # or, among near duplicates, any change of scene would stand out

_STARTS = 24


@dataclass(frozen=True)
class ImageFeatures:
    """One row for each picture. Each measure is a matrix over pairs; lower is closer."""

    predictions: Vectors  # the ResNet's log-probabilities
    subjects: Vectors  # DINOv2's unit vectors
    style_vectors: Vectors  # DINOv2's middle layers

    def divergence(self) -> Vectors:
        """FairyTailor's measure: KL divergence of the class predictions, summed both ways."""
        cross = np.exp(self.predictions) @ self.predictions.T
        one_way = cross.diagonal()[:, None] - cross
        both_ways: Vectors = one_way + one_way.T
        return both_ways

    def dissimilarity(self) -> Vectors:
        return _cosine_distance(self.subjects)

    def style_distance(self) -> Vectors:
        # Raw, the layers' features are nearly the same for every picture.
        mean, std = np.load(asset("style_statistics.npy"))
        return _cosine_distance((self.style_vectors - mean) / std)

    def distance(self) -> Vectors:
        """Mostly style: a story's subject changes from page to page, and its look should not."""
        distance: Vectors = (
            self.style_distance()
            + _DISSIMILARITY_WEIGHT * self.dissimilarity()
            + _DIVERGENCE_WEIGHT * self.divergence()
        )
        return distance


def extract_features(
    pictures: Sequence[Path], encoders: ImageEncoders, progress: Progress
) -> ImageFeatures:
    if len(pictures) > MOST_PICTURES:
        raise FairyCraftError(
            f"Only {MOST_PICTURES:,} pictures can be compared at once. Delete some alternatives."
        )
    predictions, layers = [], []
    for done, path in enumerate(pictures):
        progress.step("Comparing the pictures", done / len(pictures))
        predicted, seen = _features_of(path, encoders)
        predictions.append(predicted)
        layers.append(seen)
    return ImageFeatures(
        np.array(predictions),
        np.array([seen[0] for seen in layers]),
        np.array([seen[1:].ravel() for seen in layers]),
    )


def odd_one_out(
    pictures: Sequence[Path], encoders: ImageEncoders, progress: Progress
) -> int | None:
    """The index of the picture that looks out of place, if one does."""
    distinct = list(dict.fromkeys(pictures))  # or a repeat would be its own neighbour
    if len(distinct) < FEWEST_PICTURES:
        raise FairyCraftError(
            f"It takes {FEWEST_PICTURES} pictures to tell which is out of place. Paint more pages."
        )
    index, oddness = oddest(extract_features(distinct, encoders, progress).distance())
    return pictures.index(distinct[index]) if oddness > ODD else None


def oddest(distance: Vectors) -> tuple[int, float]:
    """The most isolated picture, with its gap to its neighbours times that gap over the usual one.

    Neighbours rather than the whole book, because a story may well move between a few settings.
    A longer book asks for more of them, so that two similar outliers are still found.
    """
    neighbours = min(3, 1 + len(distance) // 12)
    gaps = np.sort(distance)[:, 1 : 1 + neighbours].mean(axis=1)
    index = int(gaps.argmax())
    usual = max(float(np.median(np.delete(gaps, index))), _LEAST_USUAL_GAP)
    brevity = min(1, len(distance) / 8) ** 0.3  # in a short book, every gap is wider
    return index, float(brevity * gaps[index] ** 2 / usual)


def most_consistent(
    alternatives: Sequence[Sequence[Path]], encoders: ImageEncoders, progress: Progress
) -> list[int | None]:
    """For each page, the index of the alternative to show; None for a page that has none."""
    pictures = [picture for page in alternatives for picture in page]
    if not pictures:
        return [None] * len(alternatives)
    distance = extract_features(pictures, encoders, progress).distance()
    choices = iter(closest_set(distance, [len(page) for page in alternatives if page], progress))
    return [next(choices) if page else None for page in alternatives]


def closest_set(distance: Vectors, counts: Sequence[int], progress: Progress) -> list[int]:
    """One of each page's `counts` rows, such that the distance summed over pairs is low.

    There are too many sets to try. Each start takes every page's nearest picture to one anchor,
    so that a whole look is tried at once, and is then improved a page at a time.
    """
    pages = [slice(*ends) for ends in pairwise(accumulate(counts, initial=0))]
    between_pages = distance.astype(np.float64)
    for page in pages:
        between_pages[page, page] = 0

    def settled(anchor: int) -> list[int]:
        chosen = [page.start + int(distance[anchor, page].argmin()) for page in pages]
        costs = between_pages[chosen].sum(axis=0)
        improving = True
        while improving:
            progress.step("Choosing the pictures")
            improving = False
            for number, page in enumerate(pages):
                best = page.start + int(costs[page].argmin())
                if costs[best] < costs[chosen[number]] - 1e-6:
                    costs += between_pages[best] - between_pages[chosen[number]]
                    chosen[number], improving = best, True
        return chosen

    anchors = np.random.default_rng(0).permutation(len(distance))[:_STARTS]
    rows = min(map(settled, anchors), key=lambda rows: between_pages[np.ix_(rows, rows)].sum())
    return [row - page.start for row, page in zip(rows, pages, strict=True)]


def _features_of(path: Path, encoders: ImageEncoders) -> tuple[Vectors, Vectors]:
    image = cache(partial(read_image, path))
    classifier, dino = encoders.classifier, encoders.dino
    return (
        cached_embedding(
            (classifier.id, file_stamp(path)), lambda: classifier.predictions([image()])[0], path
        ),
        cached_embedding((dino.id, file_stamp(path)), lambda: dino.layers([image()])[0], path),
    )


def _cosine_distance(vectors: Vectors) -> Vectors:
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    distance: Vectors = 1 - units @ units.T
    return distance
