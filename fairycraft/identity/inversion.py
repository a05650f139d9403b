"""Deep locking: textual inversion (Gal et al. 2022) learns a word for one character."""

from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load, save

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Character
from fairycraft.errors import FairyCraftError
from fairycraft.identity.faces import Box
from fairycraft.painting.latents import PLACEHOLDER, LatentPainter, Lesson, Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

_VIEWS = 20  # encoded once, and shared out among the portraits
_FIRST_GUESS = {"person": "person", "animal": "animal", "thing": "toy"}
# They say "photo" and "close-up", so that the token need not.
_CAPTIONS = ("a photo of {}", "a close-up photo of {}", "a portrait of {}")


class _Settings(Recipe, frozen=True):
    learn_steps: int = Field(default=1000, ge=1, le=20_000)
    learn_rate: float = Field(default=0.005, gt=0, le=1)
    learn_batch: int = Field(default=1, ge=1, le=64)


class _View(NamedTuple):
    latents: torch.Tensor
    weights: torch.Tensor  # how much each latent matters


def learn(
    character: Character, painter: LatentPainter, folder: BookFolder, seed: int, progress: Progress
) -> Character:
    """`character` with a token for this painter. Nothing is saved unless learning ends."""
    if not (lock := character.lock):
        raise FairyCraftError(f"{character.name} has no photos yet. Lock the character first.")
    settings = _Settings.of(painter.id, painter.settings)
    portraits = [read_image(folder.portrait(name)) for name in lock.portraits]
    dice = Random(seed)
    with painter.lesson(progress) as lesson:
        views = []
        for number in range(_VIEWS):
            progress.step("Studying the portraits", number / _VIEWS)
            views.append(_view(portraits[number % len(portraits)], lesson, dice))
        token = _descend(lesson, character, views, settings, dice, progress)
    progress.check()
    file = folder.add_token(save({f"encoder_{n}": part for n, part in enumerate(token)}))
    return character.but(lock=lock.but(learned=lock.learned | {painter.id: file}))


def read_token(file: Path) -> Token:
    try:
        stored = load(file.read_bytes())
        return [stored[f"encoder_{number}"] for number in range(max(1, len(stored)))]
    except (OSError, SafetensorError, KeyError) as error:
        raise FairyCraftError(
            f"The learned likeness {file} is missing or damaged. Lock the character deeply again."
        ) from error


def _view(portrait: Image.Image, lesson: Lesson, dice: Random) -> _View:
    """Smaller, shifted and perhaps mirrored, so that the token does not learn the framing."""
    side = lesson.side
    inner = round(side * dice.uniform(0.72, 1))
    left, top = (round((side - inner) * dice.uniform(0.25, 0.75)) for _ in range(2))
    small = ImageOps.fit(portrait, (inner, inner), Image.Resampling.LANCZOS)
    margins = (top, side - inner - top), (left, side - inner - left), (0, 0)
    pixels = np.asarray(ImageOps.mirror(small) if dice.random() < 0.5 else small)
    latents = lesson.encode(Image.fromarray(np.pad(pixels, margins, "edge")))
    # Only the middle of the portrait counts, so that it does not learn the room either.
    cells = latents.shape[-1]
    frame = Box(*(edge * cells / side for edge in (left, top, left + inner, top + inner)))
    weights = np.clip((1 - frame.remoteness((cells, cells))) / 0.3, 0, 1)
    return _View(latents, torch.from_numpy(weights / weights.mean()).float()[None, None])


def _descend(
    lesson: Lesson,
    character: Character,
    views: list[_View],
    settings: _Settings,
    dice: Random,
    progress: Progress,
) -> Token:
    guess = lesson.embed(_FIRST_GUESS[character.kind])
    token = [part.detach().clone().requires_grad_() for part in guess]
    optimiser = torch.optim.Adam(token)
    steps = settings.learn_steps
    for step in range(steps):
        progress.step(f"Learning the look of {character.name}", step / steps)
        batch = dice.choices(views, k=settings.learn_batch)
        latents, weights = (torch.cat(parts) for parts in zip(*batch, strict=True))
        caption = dice.choice(_CAPTIONS).format(PLACEHOLDER)
        errors = lesson.errors(latents, caption, token, dice.getrandbits(63))
        loss = (errors * weights.to(errors.device)).mean()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.param_groups[0]["lr"] = settings.learn_rate * min(1, 2 * (1 - step / steps))
        optimiser.step()
        if not all(part.isfinite().all() for part in token):
            raise FairyCraftError(
                f"Learning {character.name} failed, because the painter's numbers overflowed. "
                'Add precision = "float32" to its settings in models.toml.'
            )
    return [part.detach().cpu() for part in token]
