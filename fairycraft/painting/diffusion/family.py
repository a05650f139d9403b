"""What differs between the families of painters. The denoising loop is the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, ClassVar

import torch
from torch import Tensor

from fairycraft.book.model import Settings
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion.brief import Brief
from fairycraft.painting.diffusion.stage import Stage
from fairycraft.painting.latents import Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

Predict = Callable[[Tensor, Tensor], Tensor]  # (latents, timestep) -> what the scheduler steps by


class Family(ABC):
    """Works with the networks of a diffusers pipeline, which only holds and loads them."""

    pipeline_class: ClassVar[str]
    loading_options: ClassVar[dict[str, object]] = {}
    usual_settings: ClassVar[Settings]

    dtype: torch.dtype  # of the denoiser and its latents
    channels: int
    cell: int  # the side of one latent, in pixels
    grain: int  # a canvas's sides are multiples of this
    most_tokens: int

    def __init__(self, pipeline: Any, stage: Stage, catalogue: Catalogue) -> None:
        self.pipeline, self.stage, self.catalogue = pipeline, stage, catalogue

    @property
    def defaults(self) -> Settings:
        return self.usual_settings

    @abstractmethod
    def fits(self, prompt: str) -> bool:
        """Asked from another thread than the one that paints, so it needs its own tokenizers."""

    def wording(self, brief: Brief) -> str:
        """The whole prompt that the text encoder is given."""
        return brief.prompt

    def hindrance(self, adapter: str, recipe: Recipe) -> str:
        """Why it cannot take a likeness from pictures, or nothing if it can."""
        return ""

    def knows(self, token: Token) -> bool:
        """Whether a learned token has the shape of its own words."""
        return False

    def draft_decoder(self, recipe: Recipe) -> Any:
        """The tiny autoencoder that `recipe` names, or None if it has none that is installed."""
        return None

    @abstractmethod
    def encode(self, pixels: Tensor) -> Tensor: ...

    @abstractmethod
    def decode(self, latents: Tensor) -> Tensor: ...

    @abstractmethod
    def schedule(self, recipe: Recipe, steps: int, latents: Tensor) -> Any:
        """A fresh scheduler, with its timesteps set."""

    @abstractmethod
    def noised(self, scheduler: Any, clean: Tensor, noise: Tensor, timestep: Tensor) -> Tensor: ...

    @abstractmethod
    def attending(self, brief: Brief, progress: Progress) -> AbstractContextManager[Predict]:
        """The denoiser under `brief`, of which nothing remains after the block."""

    def autoencoder(self) -> Any:
        vae = self.stage.bring(self.pipeline.vae)
        if self.stage.cramped:
            vae.enable_tiling()
            # Its own tiles are as large as a whole picture.
            vae.tile_latent_min_size = 32
            vae.tile_sample_min_size = 32 * self.pipeline.vae_scale_factor
        return vae
