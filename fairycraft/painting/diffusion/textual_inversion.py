"""Textual inversion (Gal et al. 2022): learning a token embedding from a character's portraits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from diffusers import DDPMScheduler
from PIL import Image, ImageOps
from pydantic import Field
from torch import Tensor
from torch.utils.checkpoint import set_checkpoint_early_stop

from fairycraft.book.character import Character
from fairycraft.models.catalogue import Model
from fairycraft.models.device import free_memory
from fairycraft.painting.diffusion.denoise import noise_like
from fairycraft.painting.diffusion.stable import StableDiffusion
from fairycraft.painting.diffusion.vae import Overflow, VaeCodec
from fairycraft.painting.latents import PLACEHOLDER, Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

_EXAMPLES = 20  # encoded once, and shared out among the portraits
_INITIALISER_WORDS = {"person": "person", "animal": "animal", "thing": "toy"}
# They say "photo" and "close-up", so that the token does not learn those.
_CAPTIONS = ("a photo of {}", "a close-up photo of {}", "a portrait of {}")
_NUMBERS_PER_PIXEL = 7000  # that backward keeps, without gradient checkpointing
_LOSS_SCALE = 1024  # or gradients would underflow in float16


class _Settings(Recipe, frozen=True):
    learn_steps: int = Field(default=1000, ge=1, le=20_000)
    learn_rate: float = Field(default=0.005, gt=0, le=1)
    learn_batch: int = Field(default=1, ge=1, le=64)


class _Example(NamedTuple):
    latents: Tensor
    weights: Tensor  # of each latent in the loss


def train_token(
    model: Model,
    family: StableDiffusion,
    recipe: Recipe,
    character: Character,
    portraits: Sequence[Image.Image],
    seed: int,
    progress: Progress,
) -> Token:
    settings, rng = _Settings.of(model.id, model.settings), Random(seed)
    loss, examples = DenoisingLoss(model, family, recipe, progress), []
    for number in range(_EXAMPLES):
        progress.step("Studying the portraits", number / _EXAMPLES)
        examples.append(_augmented(portraits[number % len(portraits)], loss, rng))
    return _optimise(loss, character, examples, settings, rng, progress)


@dataclass(frozen=True)
class DenoisingLoss(VaeCodec):
    """Stable Diffusion's training loss, with every network frozen."""

    family: StableDiffusion

    def embed(self, words: str) -> Token:
        """The token embeddings of `words`, in float32."""
        return [
            encoder.get_input_embeddings()
            .weight[tokenizer(words, add_special_tokens=False).input_ids]
            .to(self.family.offloader.device, torch.float32)
            for tokenizer, encoder in zip(
                self.family.tokenizers, self.family.text_encoders, strict=True
            )
        ]

    def errors(self, latents: Tensor, prompt: str, token: Token, seed: int) -> Tensor:
        """The squared error at each latent, with each picture's noise and timestep from `seed`."""
        family, schedule = self.family, self._schedule
        clean = latents.float()
        generator, noise = noise_like(clean, seed)
        timesteps = torch.randint(len(schedule), [len(clean)], generator=generator).to(clean.device)
        noisy = schedule.add_noise(clean, noise, timesteps).to(family.dtype)
        target = {
            "epsilon": noise,
            "v_prediction": schedule.get_velocity(clean, noise, timesteps),
            "sample": clean,
        }[schedule.config.prediction_type]
        unscaled = [_with_gradient_times(1 / _LOSS_SCALE, vectors) for vectors in token]
        embeddings = family.encode_prompt(prompt, unscaled)
        # Stopping a recomputation early would leave an offloaded layer on the device.
        with set_checkpoint_early_stop(False):
            outputs = family.run_unet(
                noisy, timesteps, embeddings, self.recipe.guidance, self.progress
            ).float()
        errors: Tensor = (_with_gradient_times(_LOSS_SCALE, outputs) - target) ** 2
        return errors

    @cached_property
    def _schedule(self) -> Any:
        return DDPMScheduler.from_config(self.family.pipeline.scheduler.config)


def _with_gradient_times(factor: float, values: Tensor) -> Tensor:
    detached = values.detach()
    return detached + factor * (values - detached)


def _augmented(portrait: Image.Image, vae: VaeCodec, rng: Random) -> _Example:
    """Smaller, shifted and perhaps mirrored, so that the token does not learn the framing."""
    side = vae.side
    inner = round(side * rng.uniform(0.72, 1))
    left, top = (round((side - inner) * rng.uniform(0.25, 0.75)) for _ in range(2))
    small = ImageOps.fit(portrait, (inner, inner), Image.Resampling.LANCZOS)
    margins = (top, side - inner - top), (left, side - inner - left), (0, 0)
    pixels = np.asarray(ImageOps.mirror(small) if rng.random() < 0.5 else small)
    latents = vae.encode(Image.fromarray(np.pad(pixels, margins, "edge")))
    # Only the middle of the portrait counts, so that the token does not learn the background.
    rows, columns = (np.indices(latents.shape[-2:]) + 0.5) * side / latents.shape[-1]
    radius = inner / 2
    distance = np.hypot(columns - left - radius, rows - top - radius) / radius
    weights = np.clip((1 - distance) / 0.3, 0, 1)
    return _Example(latents, torch.from_numpy(weights / weights.mean()).float()[None, None])


def _optimise(
    loss: DenoisingLoss,
    character: Character,
    examples: list[_Example],
    settings: _Settings,
    rng: Random,
    progress: Progress,
) -> Token:
    initial = loss.embed(_INITIALISER_WORDS[character.kind])
    token = [part.detach().clone().requires_grad_() for part in initial]
    optimiser = torch.optim.Adam(token)
    steps, family = settings.learn_steps, loss.family
    activations = _NUMBERS_PER_PIXEL * loss.side**2 * settings.learn_batch * family.dtype.itemsize
    checkpointing = family.unet.enable_gradient_checkpointing
    if family.offloader.low_memory or free_memory(family.offloader.device) < activations:
        checkpointing()
    family.offloader.on_low_memory.append(checkpointing)

    def backpropagate(batch: list[_Example], caption: str, seed: int) -> None:
        latents, weights = (torch.cat(parts) for parts in zip(*batch, strict=True))
        errors = loss.errors(latents, caption, token, seed)
        optimiser.zero_grad()
        torch.autograd.backward((errors * weights.to(errors.device)).mean())

    for step in range(steps):
        progress.step(f"Learning the look of {character.name}", step / steps)
        batch = rng.choices(examples, k=settings.learn_batch)
        caption = rng.choice(_CAPTIONS).format(PLACEHOLDER)
        family.offloader.run(partial(backpropagate, batch, caption, rng.getrandbits(63)), progress)
        optimiser.param_groups[0]["lr"] = settings.learn_rate * min(1, 2 * (1 - step / steps))
        optimiser.step()
        if not all(part.isfinite().all() for part in token):
            raise Overflow(loss.model)
    return [part.detach().cpu() for part in token]
