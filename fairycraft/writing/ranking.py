"""From measured features to an order, with a reason for each place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from fairycraft.book.model import Book, Feature

if TYPE_CHECKING:
    from fairycraft.writing.features import Values


class Criterion(NamedTuple):
    label: str
    weight: float
    span: float  # the smallest spread among candidates that deserves the whole scale
    praise: str
    fault: str


MOST_WEIGHT = 10

CRITERIA: dict[Feature, Criterion] = {
    "coherence": Criterion("Coherence", 5, 2.0, "follows on well", "strays from the story"),
    "readability": Criterion("Readability", 1, 0.7, "suits the age", "suits the age less"),
    "diversity": Criterion("Diversity", 2.5, 0.4, "fresh words", "echoes the story"),
    "sentiment": Criterion("Warmth", 0.5, 2.0, "warm", "gloomier"),
    "simplicity": Criterion("Simplicity", 0.5, 1.0, "simple words", "harder words"),
    "tale_likeness": Criterion("Tale-likeness", 0.5, 1.2, "sounds like a tale", "less tale-like"),
}

_WORTH_SAYING = 0.12  # how far from the candidates' average a feature must be to be a reason


@dataclass(frozen=True)
class Suggestion:
    text: str  # with whatever space joins it to the page
    score: float
    features: dict[Feature, float]  # 0 to 1, relative to the other candidates
    reason: str
    # What it replaces just before the selection: the "an " of "an enormous", for "a big".
    replaces_before: str = ""


def weights_of(book: Book) -> dict[Feature, float]:
    return {name: book.weights.get(name, rule.weight) for name, rule in CRITERIA.items()}


def scale(values: Values, span: float) -> Values:
    """Min-max scaling, except that a spread smaller than `span` stays small, around one half."""
    low, high = values.min(), values.max()
    scaled: Values = 0.5 + (values - (low + high) / 2) / max(high - low, span)
    return scaled


def score(
    texts: Sequence[str], measured: Mapping[Feature, Values], weights: Mapping[Feature, float]
) -> list[Suggestion]:
    """The texts in their own order, each with the weighted mean of its scaled features."""
    scaled = {
        name: scale(measured[name], CRITERIA[name].span) for name in CRITERIA if name in measured
    }
    total = sum(weights[name] for name in scaled) or 1
    return [
        Suggestion(
            text,
            score=float(sum(weights[name] * row[n] for name, row in scaled.items()) / total),
            features={name: round(float(row[n]), 3) for name, row in scaled.items()},
            reason=_reason({name: row[n] - fmean(row) for name, row in scaled.items()}, weights),
        )
        for n, text in enumerate(texts)
    ]


def _reason(leads: Mapping[Feature, float], weights: Mapping[Feature, float]) -> str:
    """The two features that lifted a candidate most, and the one that held it back most."""
    telling = [name for name in leads if weights[name] and abs(leads[name]) >= _WORTH_SAYING]
    telling.sort(key=lambda name: -abs(leads[name]) * weights[name])
    praise = ", ".join([CRITERIA[name].praise for name in telling if leads[name] > 0][:2])
    fault = next((CRITERIA[name].fault for name in telling if leads[name] < 0), "")
    return ("; but ".join(filter(None, (praise, fault))) or "a steady choice").capitalize()
