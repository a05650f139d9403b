"""The denoising loop, written once for every family and every kind of picture."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import torch
from diffusers.utils.torch_utils import randn_tensor
from torch import Tensor

from fairycraft.errors import FairyCraftError
from fairycraft.painting.diffusion.family import Predict
from fairycraft.painting.diffusion.resolution import Size
from fairycraft.painting.diffusion.vae import VaeCodec
from fairycraft.painting.latents import Step

AfterStep = Callable[[Step], Tensor]


@dataclass(frozen=True)
class DenoisingLoop(VaeCodec):
    predict: Predict

    @property
    def face_strength(self) -> float:
        return self.recipe.face_strength

    @property
    def face_size(self) -> int:
        return min(self.recipe.face_size or self.side, self.side)

    def empty_latents(self, size: Size) -> Tensor:
        family = self.family
        shape = 1, family.channels, size[1] // family.latent_scale, size[0] // family.latent_scale
        return torch.zeros(shape, dtype=family.dtype, device=family.offloader.device)

    def denoise_face(
        self, latents: Tensor, strength: float, seed: int, after_step: AfterStep
    ) -> Tensor:
        return self.denoise(latents, strength, seed, after_step, self.recipe.face_steps)

    @torch.no_grad()
    def denoise(
        self,
        source: Tensor,
        strength: float,
        seed: int,
        after_step: AfterStep,
        steps: int | None = None,
    ) -> Tensor:
        """Denoise from the noise level `strength`; at 1, from noise alone."""
        family, source = self.family, source.to(self.family.dtype)
        scheduler, timesteps = self._schedule(source, strength, steps)
        generator, noise = noise_like(source, seed)
        step_options = {"generator": generator} if _takes_generator(scheduler) else {}
        if strength < 1:
            latents = family.add_noise(scheduler, source, noise, timesteps[0])
        else:
            latents = noise * getattr(scheduler, "init_noise_sigma", 1)
        for done, timestep in enumerate(timesteps, start=1):
            self.progress.check()
            output = self._model_output(scheduler, latents.to(source.dtype), timestep, source)
            latents = scheduler.step(output, timestep, latents, **step_options).prev_sample
            noisy_source = source
            if done < len(timesteps):
                noisy_source = family.add_noise(scheduler, source, noise, timesteps[done])
            latents = after_step(Step(latents, noisy_source, done / len(timesteps))).to(
                source.dtype
            )
        return latents

    def _model_output(
        self, scheduler: Any, latents: Tensor, timestep: Tensor, source: Tensor
    ) -> Tensor:
        if hasattr(scheduler, "scale_model_input"):
            latents = scheduler.scale_model_input(latents, timestep)
        return self.family.offloader.run(
            lambda: self.predict(latents, timestep, source), self.progress
        )

    def _schedule(self, latents: Tensor, strength: float, steps: int | None) -> tuple[Any, Tensor]:
        try:
            return self.family.schedule(self.recipe, latents, strength, steps)
        except ValueError as error:  # such as more steps than the scheduler has
            raise FairyCraftError(
                f"{self.model.id} cannot paint with its settings: {str(error).rstrip('.')}. "
                "Correct them in models.toml."
            ) from error


def noise_like(latents: Tensor, seed: int) -> tuple[torch.Generator, Tensor]:
    """Drawn on the CPU, so that it is the same whichever device paints."""
    generator = torch.Generator().manual_seed(seed % 2**64)
    return generator, randn_tensor(latents.shape, generator, latents.device, latents.dtype)


def _takes_generator(scheduler: Any) -> bool:
    return "generator" in signature(scheduler.step).parameters
