"""Randomness that `--seed` makes repeatable."""

import numpy as np


def seeded_rng(seed: int | None, *salt: int) -> np.random.Generator:
    """`salt` tells apart the draws of one run, such as those for different pages."""
    return np.random.default_rng(None if seed is None else [seed, *salt])


def draw_seed(seed: int | None, *salt: int) -> int:
    return int(seeded_rng(seed, *salt).integers(2**31))
