"""What differs between model families. The denoising loop is the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from fairycraft.book.schema import Settings
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion.compiler import Compiler
from fairycraft.painting.diffusion.conditioning import Conditioning
from fairycraft.painting.diffusion.cuda_graphs import CudaGraphs
from fairycraft.painting.diffusion.cuda_kernels import optimise_group_norms
from fairycraft.painting.diffusion.offload import Offloader
from fairycraft.painting.latents import Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

# (noisy latents, timestep, the clean latents being edited) -> what the scheduler steps by
Predict = Callable[[Tensor, Tensor, Tensor], Tensor]

# Memory beside the weights. The VAE needs the most: so many numbers for each pixel.
_NUMBERS_PER_PIXEL = 1300
_LIBRARY_BYTES = 0.3 * 2**30  # cuBLAS, cuDNN and the kernels that they load


class Family(ABC):
    """Works with the networks of a diffusers pipeline, which only holds and loads them."""

    pipeline_class: ClassVar[str]
    loading_options: ClassVar[dict[str, object]] = {}
    default_settings: ClassVar[Settings]

    denoiser: Any
    text_encoders: list[Any]
    compiler: Compiler
    dtype: torch.dtype  # of the denoiser and its latents
    channels: int
    latent_scale: int  # the side of one latent, in pixels
    size_multiple: int  # of a picture's width and height
    most_tokens: int

    def __init__(self, pipeline: Any, offloader: Offloader, catalogue: Catalogue) -> None:
        self.pipeline, self.offloader, self.catalogue = pipeline, offloader, catalogue
        self.graphs = CudaGraphs(offloader)

    def place(self, recipe: Recipe, training: bool) -> None:
        """Put the networks on the device, as far as its free memory allows."""
        networks = [*self.text_encoders, self.denoiser, self.pipeline.vae]
        for network in networks:
            network.requires_grad_(False).to(memory_format=torch.channels_last)
            if self.offloader.device.type == "cuda":
                optimise_group_norms(network)
        # Text encoders go first, since they run once for a picture and not at every step.
        offloadable: list[tuple[nn.Module, type[nn.Module]]] = [
            *((one, kind) for one in self.text_encoders for kind in (nn.Embedding, nn.Linear)),
            (self.denoiser, nn.Linear),
            (self.denoiser, nn.Conv2d),
        ]
        if training:  # backward needs the other layers' weights to stay on the device
            offloadable = [(self.denoiser, nn.Linear)]
        self.offloader.place(networks, offloadable, self.working_bytes(recipe))
        compiling = recipe.compile and not training and self.offloader.is_resident(self.denoiser)
        self.compiler = Compiler(self.denoiser, self.graphs, compiling)
        self.offloader.on_low_memory.append(self.compiler.disable)

    def working_bytes(self, recipe: Recipe) -> float:
        """The memory that painting needs beside the networks' weights."""
        itemsize: int = self.pipeline.vae.dtype.itemsize
        return _NUMBERS_PER_PIXEL * recipe.size**2 * itemsize + _LIBRARY_BYTES

    def run_denoiser(self, state: Hashable, progress: Progress, **inputs: Any) -> Tensor:
        """`state` is as for `CudaGraphs.run`."""

        def forward(**inputs: Any) -> Any:
            return self.denoiser(**inputs).sample

        return self.compiler.run(
            lambda: self.graphs.run(self.denoiser, state, forward, **inputs), progress
        )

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
    def schedule(
        self, recipe: Recipe, latents: Tensor, strength: float, steps: int | None
    ) -> tuple[Any, Tensor]:
        """A fresh scheduler, and its timesteps from the noise level `strength` down.

        The noise level is noise ÷ (noise + picture), by amplitude. They are spaced to be about
        `steps`, or with none as the model's own are, as a distilled one needs.
        """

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
        """The VAE, tiled once memory has run out."""
        vae = self.pipeline.vae
        if self.offloader.low_memory:
            vae.enable_tiling()
            # The default tiles are as large as a whole picture.
            vae.tile_latent_min_size = 32
            vae.tile_sample_min_size = 32 * self.pipeline.vae_scale_factor
        return vae
