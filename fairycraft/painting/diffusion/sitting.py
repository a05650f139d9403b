"""The denoising loop, written once for every family and every kind of picture."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from math import ceil
from typing import Any

import torch
from diffusers.utils.torch_utils import randn_tensor
from PIL.Image import Image
from torch import Tensor

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Model
from fairycraft.painting.diffusion.canvas import Size
from fairycraft.painting.diffusion.family import Family, Predict
from fairycraft.painting.latents import Step
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

AfterStep = Callable[[Step], Tensor]


@dataclass(frozen=True)
class Easel:
    """Between pictures and latents."""

    model: Model
    family: Family
    recipe: Recipe
    progress: Progress

    @property
    def side(self) -> int:
        return self.recipe.size

    @torch.no_grad()
    def encode(self, picture: Image) -> Tensor:
        pixels = self.family.pipeline.image_processor.preprocess(picture)
        return self.family.stage.run(lambda: self.family.encode(pixels), self.progress)

    @property
    def sketches(self) -> bool:
        return self.family.draft_decoder(self.recipe) is not None

    def decode(self, latents: Tensor) -> Image:
        return self._picture(lambda: self.family.decode(latents))

    def sketch(self, latents: Tensor) -> Image:
        if (tiny := self.family.draft_decoder(self.recipe)) is None:
            return self.decode(latents)
        return self._picture(lambda: tiny.decode(latents.to(tiny.dtype)).sample)

    @torch.no_grad()
    def _picture(self, decode: Callable[[], Tensor]) -> Image:
        pixels = self.family.stage.run(decode, self.progress)
        self.progress.check()
        if not pixels.isfinite().all():
            raise FairyCraftError(
                f"{self.model.name} gave a blank picture, because its numbers overflowed. "
                'Add precision = "float32" to its settings in models.toml.'
            )
        picture: Image = self.family.pipeline.image_processor.postprocess(pixels)[0]
        return picture


@dataclass(frozen=True)
class Sitting(Easel):
    predict: Predict

    @property
    def strength(self) -> float:
        return self.recipe.face_strength

    def blank(self, size: Size) -> Tensor:
        family = self.family
        shape = 1, family.channels, size[1] // family.cell, size[0] // family.cell
        return torch.zeros(shape, dtype=family.dtype, device=family.stage.device)

    def redraw(self, latents: Tensor, strength: float, seed: int, after_step: AfterStep) -> Tensor:
        return self.draw(latents, strength, seed, after_step, self.recipe.face_steps)

    @torch.no_grad()
    def draw(
        self,
        source: Tensor,
        strength: float,
        seed: int,
        after_step: AfterStep,
        steps: int | None = None,
    ) -> Tensor:
        """Denoise over the last `strength` of the schedule; at 1, from noise alone."""
        family, source = self.family, source.to(self.family.dtype)
        scheduler, timesteps = self._schedule(source, strength, steps)
        generator, noise = noise_like(source, seed)
        chance = {"generator": generator} if _takes_generator(scheduler) else {}
        if strength < 1:
            latents = family.noised(scheduler, source, noise, timesteps[0])
        else:
            latents = noise * getattr(scheduler, "init_noise_sigma", 1)
        for done, timestep in enumerate(timesteps, start=1):
            self.progress.check()
            guess = self._guess(scheduler, latents.to(source.dtype), timestep)
            latents = scheduler.step(guess, timestep, latents, **chance).prev_sample
            backdrop = source
            if done < len(timesteps):
                backdrop = family.noised(scheduler, source, noise, timesteps[done])
            latents = after_step(Step(latents, backdrop, done / len(timesteps))).to(source.dtype)
        return latents

    def _guess(self, scheduler: Any, latents: Tensor, timestep: Tensor) -> Tensor:
        if hasattr(scheduler, "scale_model_input"):
            latents = scheduler.scale_model_input(latents, timestep)
        return self.family.stage.run(lambda: self.predict(latents, timestep), self.progress)

    def _schedule(self, latents: Tensor, strength: float, steps: int | None) -> tuple[Any, Tensor]:
        """With no `steps` it keeps to the painter's own timesteps, as a distilled one must."""
        whole = ceil(steps / strength) if steps else self.recipe.steps
        # Of four steps, 0.9 would round to all, and nothing of the picture would be left.
        steps = steps or max(1, min(round(whole * strength), whole - (strength < 1)))
        try:
            scheduler = self.family.schedule(self.recipe, whole, latents)
        except ValueError as error:  # such as more steps than the scheduler has
            raise FairyCraftError(
                f"{self.model.id} cannot paint with its settings: {str(error).rstrip('.')}. "
                "Correct them in models.toml."
            ) from error
        first = (whole - steps) * scheduler.order
        if hasattr(scheduler, "set_begin_index"):
            scheduler.set_begin_index(first)
        return scheduler, scheduler.timesteps[first:]


def noise_like(latents: Tensor, seed: int) -> tuple[torch.Generator, Tensor]:
    """Drawn on the CPU, so that it is the same whichever device paints."""
    generator = torch.Generator().manual_seed(seed % 2**64)
    return generator, randn_tensor(latents.shape, generator, latents.device, latents.dtype)


def _takes_generator(scheduler: Any) -> bool:
    return "generator" in signature(scheduler.step).parameters
