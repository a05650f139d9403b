"""Iterative identity injection (Jeong, Kwon and Ye 2023), with a check on every cycle."""

from collections.abc import Callable
from functools import partial
from math import inf
from random import Random

import numpy as np
import torch
from PIL import Image

from fairycraft.errors import FairyCraftError
from fairycraft.painting.latents import Sitting, Step
from fairycraft.progress import Progress

# Colours say little of a real face's finer likeness, which grows with the cycles. So a cycle is
# kept unless it is clearly further from the portraits than the best before it.
_CLEARLY = 1.1


def best_cycle(
    sitting: Sitting,
    close_up: Image.Image,
    mask: Image.Image,
    distance: Callable[[Image.Image], float],
    cycles: int,
    seed: int,
    progress: Progress,
) -> Image.Image:
    """`close_up` repainted under `mask`. Each cycle goes on from the latents last kept."""
    latents = sitting.encode(close_up)
    *_, rows, columns = latents.shape
    small = np.array(mask.resize((columns, rows), Image.Resampling.BOX))
    cover = torch.from_numpy(small / 255).to(latents.dtype).to(latents.device)

    def hold_surroundings(cycle: int, step: Step) -> torch.Tensor:
        progress.step("Painting a face", (cycle + step.done) / cycles)
        # The feathered rim is freed only as the noise falls, so it joins what lies outside it.
        return torch.where(cover > 1 - step.done, step.latents, step.source)

    seeds = Random(seed)
    kept, nearest = None, inf
    for cycle in range(cycles):
        hold = partial(hold_surroundings, cycle)
        redrawn = sitting.redraw(latents, sitting.strength, seeds.getrandbits(63), hold)
        picture = sitting.sketch(redrawn)
        apart = distance(Image.composite(picture, close_up, mask))
        if apart < _CLEARLY * nearest:
            latents, kept, nearest = redrawn, picture, min(apart, nearest)
    if kept is None:
        raise FairyCraftError(
            "The face was lost each time that it was repainted. Paint the picture again, "
            "or raise the likeness to allow more tries."
        )
    return sitting.decode(latents) if sitting.sketches else kept
