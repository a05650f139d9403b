"""What differs between model families. The denoising loop is the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, ClassVar

import torch
from torch import Tensor

from fairycraft.book.schema import Settings
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion.conditioning import Conditioning
from fairycraft.painting.diffusion.offload import Offloader
from fairycraft.painting.latents import Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

Predict = Callable[[Tensor, Tensor], Tensor]  # (latents, timestep) -> what the scheduler steps by


class Family(ABC):
    """Works with the networks of a diffusers pipeline, which only holds and loads them."""

    pipeline_class: ClassVar[str]
    loading_options: ClassVar[dict[str, object]] = {}
    default_settings: ClassVar[Settings]

    dtype: torch.dtype  # of the denoiser and its latents
    channels: int
    latent_scale: int  # the side of one latent, in pixels
    size_multiple: int  # of a picture's width and height
    most_tokens: int

    def __init__(self, pipeline: Any, offloader: Offloader, catalogue: Catalogue) -> None:
        self.pipeline, self.offloader, self.catalogue = pipeline, offloader, catalogue

    @property
    def defaults(self) -> Settings:
        return self.default_settings

    @abstractmethod
    def fits(self, prompt: str) -> bool:
        """Called while another thread paints, so it needs its own tokenizers."""

    def full_prompt(self, conditioning: Conditioning) -> str:
        """The whole prompt that the text encoder is given."""
        return conditioning.prompt

    def adapter_problem(self, adapter: str, recipe: Recipe) -> str:
        """Why reference pictures cannot be used, or "" if they can."""
        return ""

    def accepts_token(self, token: Token) -> bool:
        """Whether a learned token has the shape of this family's token embeddings."""
        return False

    def draft_decoder(self, recipe: Recipe) -> Any:
        """The tiny VAE that `recipe` names, or None if it has none that is installed."""
        return None

    @abstractmethod
    def encode(self, pixels: Tensor) -> Tensor: ...

    @abstractmethod
    def decode(self, latents: Tensor) -> Tensor: ...

    @abstractmethod
    def make_scheduler(self, recipe: Recipe, steps: int, latents: Tensor) -> Any:
        """A fresh scheduler, with its timesteps set."""

    @abstractmethod
    def add_noise(
        self, scheduler: Any, clean: Tensor, noise: Tensor, timestep: Tensor
    ) -> Tensor: ...

    @abstractmethod
    def conditioned(
        self, conditioning: Conditioning, progress: Progress
    ) -> AbstractContextManager[Predict]:
        """The denoiser under `conditioning`, which is undone after the block."""

    def vae(self) -> Any:
        """The VAE, on the device, and tiled once memory has run out."""
        vae = self.offloader.onload(self.pipeline.vae)
        if self.offloader.low_memory:
            vae.enable_tiling()
            # The default tiles are as large as a whole picture.
            vae.tile_latent_min_size = 32
            vae.tile_sample_min_size = 32 * self.pipeline.vae_scale_factor
        return vae
