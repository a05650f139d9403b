"""Iterative identity injection (Jeong, Kwon and Ye 2023), with a check on every cycle."""

from collections.abc import Callable
from functools import partial
from math import inf
from random import Random

import numpy as np
import torch
from PIL import Image

from fairycraft.book.model import USUAL_CYCLES
from fairycraft.errors import FairyCraftError
from fairycraft.painting.latents import DenoisingLoop, Step
from fairycraft.progress import Progress

# Colours say little of a real face's finer likeness, which grows with the cycles. So a cycle is
# kept unless it is clearly further from the portraits than the best before it.
_TOLERANCE = 1.1
_LEAST_GAIN = 0.03  # the share of the distance that a cycle must take off, to earn another


def best_cycle(
    loop: DenoisingLoop,
    close_up: Image.Image,
    mask: Image.Image,
    distance: Callable[[Image.Image], float],
    cycles: int | None,
    seed: int,
    progress: Progress,
) -> Image.Image:
    """`close_up` repainted under `mask`. Each cycle goes on from the latents last kept.

    With no number of `cycles`, it ends as soon as one gains nothing.
    """
    latents, most = loop.encode_draft(close_up), cycles or USUAL_CYCLES
    *_, rows, columns = latents.shape
    small = np.array(mask.resize((columns, rows), Image.Resampling.BOX))
    cover = torch.from_numpy(small / 255).to(latents.dtype).to(latents.device)

    def keep_unmasked(cycle: int, step: Step) -> torch.Tensor:
        progress.step("Painting a face", (cycle + step.done) / most)
        # The feathered rim is freed only as the noise falls, so it joins what lies outside it.
        return torch.where(cover > 1 - step.done, step.latents, step.source)

    seeds = Random(seed)
    kept, nearest = None, inf
    for cycle in range(most):
        hold = partial(keep_unmasked, cycle)
        denoised = loop.denoise_face(latents, loop.face_strength, seeds.getrandbits(63), hold)
        picture = loop.decode_draft(denoised)
        apart = distance(Image.composite(picture, close_up, mask))
        has_settled = apart > (1 - _LEAST_GAIN) * nearest
        if apart < _TOLERANCE * nearest:
            latents, kept, nearest = denoised, picture, min(apart, nearest)
        if has_settled and not cycles:
            break
    if kept is None:
        raise FairyCraftError(
            "The face was lost each time that it was repainted. Paint the picture again, "
            "or raise the likeness to allow more tries."
        )
    return loop.decode(latents) if loop.has_draft_decoder else kept
