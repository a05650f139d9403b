"""The training loss of Stable Diffusion, through which a token learns a likeness."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from diffusers import DDPMScheduler
from torch import Tensor

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Model
from fairycraft.painting.diffusion.checkpoint import weigh_loras
from fairycraft.painting.diffusion.family import Family
from fairycraft.painting.diffusion.sitting import Easel, noise_like
from fairycraft.painting.diffusion.stable import StableDiffusion
from fairycraft.painting.latents import Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

_LOUDER = 1024  # gradients pass through the networks this much larger, or float16 would lose them


@dataclass(frozen=True)
class Lesson(Easel):
    family: StableDiffusion

    def embed(self, words: str) -> Token:
        return [
            encoder.get_input_embeddings()
            .weight[tokenizer(words, add_special_tokens=False).input_ids]
            .to(self.family.stage.device, torch.float32)
            for tokenizer, encoder in self.family.readers
        ]

    def errors(self, latents: Tensor, prompt: str, token: Token, seed: int) -> Tensor:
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

        def guess() -> Tensor:
            family.stage.bring(family.unet)
            if family.stage.taking_turns:
                family.unet.enable_gradient_checkpointing()
            quiet = [_with_gradient_times(1 / _LOUDER, vectors) for vectors in token]
            reading = family.read(prompt, quiet)
            return family.guess(noisy, timesteps, reading, self.recipe.guidance, self.progress)

        guesses = family.stage.run(guess, self.progress).float()
        errors: Tensor = (_with_gradient_times(_LOUDER, guesses) - target) ** 2
        return errors

    @cached_property
    def _schedule(self) -> Any:
        return DDPMScheduler.from_config(self.family.pipeline.scheduler.config)


@contextmanager
def lesson(model: Model, family: Family, recipe: Recipe, progress: Progress) -> Iterator[Lesson]:
    if not isinstance(family, StableDiffusion):
        raise FairyCraftError(
            f"{model.name} takes a likeness straight from the photos and cannot study them. "
            "Paint with it as it is, or choose a Stable Diffusion painter."
        )
    # With its distilling LoRA on, the UNet no longer predicts the noise that this loss measures.
    weigh_loras(family.pipeline, recipe, distilled=False)
    try:
        yield Lesson(model, family, recipe, progress)
    finally:
        weigh_loras(family.pipeline, recipe, distilled=True)


def _with_gradient_times(factor: float, values: Tensor) -> Tensor:
    still = values.detach()
    return still + factor * (values - still)
