"""Fit assets/portrait-probe.safetensors.

python training/portraits/train.py ../shared/data
"""

import sys
from pathlib import Path
from random import Random

import numpy as np
from photos import Portrait, cached_tokens, labelled, value_of, varied
from safetensors.numpy import save_file

from fairycraft.identity.box import Box
from fairycraft.identity.probe import GRID, PARTS, TRAITS, Head, head_crop, head_frame
from fairycraft.paths import asset

FOLDS = 10
# Below the aim of 5%, since the probe for parts has seen every fold, which flatters the count.
MOST_INVENTED = 0.03
PARTS_PENALTY, TRAITS_PENALTY = 0.45, 0.5  # times the features' variance


def main(data: Path) -> None:
    portraits = examples(data)
    crops = [head_crop(one.photo, one.box) for one in portraits]
    tokens = cached_tokens(crops, GRID)

    parts = np.concatenate([parts_of(one) for one in portraits])
    patches = tokens[:, 1:].reshape(len(parts), -1)
    known = parts >= 0
    weights = {"parts": ridge(patches[known], parts[known], len(PARTS), PARTS_PENALTY, 0.5)}

    heads = [Head.of(crop, own, weights) for crop, own in zip(crops, tokens, strict=True)]
    face = np.mean([head.face_vector for head in heads], axis=0)
    weights["face"] = face / np.linalg.norm(face)
    for trait in TRAITS:
        weights[trait] = fit_trait(trait, heads, portraits)
    stored = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
    save_file(stored, asset("portrait-probe.safetensors"))


def examples(data: Path) -> list[Portrait]:
    """Two in three are varied. Those with a rare trait are used both ways."""
    portraits, dice = labelled(data, "training"), Random(0)

    def is_rare(one: Portrait) -> bool:
        is_curly = one.labels["hair_texture"] in ("curly", "coily")
        return is_curly or value_of("facial_hair", one) == "yes"

    return [
        *(
            varied(one, data, dice) if n % 3 or is_rare(one) else one
            for n, one in enumerate(portraits)
        ),
        *filter(is_rare, portraits),
    ]


def parts_of(portrait: Portrait) -> np.ndarray:
    """Each patch's part, from where it lies on a face with such hair; -1 where that cannot tell."""
    frame, (x, y) = head_frame(portrait.box), portrait.face.centre
    scale = GRID / frame.side
    face = Box.square((x - frame.left) * scale, (y - frame.top) * scale, portrait.face.side * scale)
    across, down = (plane.ravel() for plane in face.offsets((GRID, GRID)))
    out, length = abs(across), portrait.labels["hair_length"]

    def within(half_width: float, top: float, bottom: float) -> np.ndarray:
        return (out < half_width) & (down > top) & (down < bottom)

    beside = (out > 0.35) & within(0.44, -0.35, 0.45 if length == "long" else 0.1)
    zones = [
        ("other", True, (out > 0.68) & (down < 0.2) | (abs(down) > 0.83) | within(0.15, 0.6, 1)),
        ("other", length in ("none", "short"), (down > 0.55) | (out > 0.52) & (down > 0.1)),
        ("other", length == "none", (down < -0.72) | (out > 0.5)),
        ("forehead", length == "none", within(0.18, -0.52, -0.25)),
        ("forehead", length == "short", within(0.15, -0.33, -0.25)),
        ("hair", length not in ("", "none"), within(0.22, -0.6, -0.48)),
        ("hair", length in ("medium", "long"), beside),
        ("eyes", True, within(0.25, -0.19, -0.06)),
        ("cheeks", True, within(0.24, -0.03, 0.08)),
        ("mouth", True, within(0.16, 0.12, 0.24)),
        ("chin", True, within(0.17, 0.28, 0.42)),
    ]
    parts = np.full(GRID * GRID, -1)
    for part, applies, zone in zones:
        parts[zone & applies] = PARTS.index(part)
    return parts


def fit_trait(trait: str, heads: list[Head], portraits: list[Portrait]) -> np.ndarray:
    """The plain value is favoured until, in cross-validation, the others are seldom invented."""
    parts, values = TRAITS[trait]
    known = [n for n, one in enumerate(portraits) if value_of(trait, one)]
    features = np.stack([heads[n].features(parts) for n in known])
    truth = np.array([values.index(value_of(trait, portraits[n])) for n in known])
    folds = np.unique([portraits[n].labels["file"] for n in known], return_inverse=True)[1] % FOLDS
    scores = np.zeros((len(truth), len(values)))
    for fold in range(FOLDS):
        left_out = folds == fold
        fitted = ridge(features[~left_out], truth[~left_out], len(values), TRAITS_PENALTY)
        scores[left_out] = features[left_out] @ fitted[:-1] + fitted[-1]

    lead = scores[truth == 0, 1:].max(axis=1) - scores[truth == 0, 0]
    # The kind of beard is asked only once there is one, so no kind is an invention.
    favour = 0 if trait == "beard" else max(0, np.quantile(lead, 1 - MOST_INVENTED))
    scores[:, 0] += favour
    right = scores.argmax(axis=1) == truth
    print(trait, {value: f"{right[truth == n].mean():.0%}" for n, value in enumerate(values)})
    weights = ridge(features, truth, len(values), TRAITS_PENALTY)
    weights[-1, 0] += favour
    return weights


def ridge(
    features: np.ndarray, truth: np.ndarray, classes: int, penalty: float, balance: float = 1
) -> np.ndarray:
    """One column for each class, with the bias last. At a `balance` of 1, classes count alike."""
    weight = np.bincount(truth)[truth] ** -float(balance)
    weight = (weight / weight.mean()).astype(np.float32)
    targets = np.eye(classes, dtype=np.float32)[truth]
    middle, usual = (np.average(array, axis=0, weights=weight) for array in (features, targets))
    centred = features - middle
    weighted = centred.T * weight
    shrinkage = penalty * centred.var(axis=0).sum() * np.eye(len(middle), dtype=np.float32)
    slopes = np.linalg.solve(weighted @ centred + shrinkage, weighted @ (targets - usual))
    return np.vstack([slopes, usual - middle @ slopes])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
