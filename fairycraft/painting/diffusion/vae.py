"""VAE encoding and decoding: between pictures and latents."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from PIL.Image import Image, fromarray
from torch import Tensor

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Model
from fairycraft.painting.diffusion.family import Family
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress


class Overflow(FairyCraftError):
    """A network gave numbers that are not finite."""

    def __init__(self, model: Model) -> None:
        super().__init__(
            f"The numbers of {model.name} overflowed, so nothing was made. "
            "Fetch the model again, or check its entry in models.toml."
        )


@dataclass(frozen=True)
class VaeCodec:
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
        return self.family.offloader.run(lambda: self.family.encode(pixels), self.progress)

    @torch.no_grad()
    def encode_draft(self, picture: Image) -> Tensor:
        """By the tiny VAE, if there is one: for a picture whose detail the noise will drown."""
        if (tiny := self.family.draft_decoder(self.recipe)) is None:
            return self.encode(picture)
        pixels = self.family.pipeline.image_processor.preprocess(picture)
        latents: Tensor = self.family.offloader.run(
            lambda: tiny.encode(pixels.to(tiny.device, tiny.dtype)).latents, self.progress
        )
        return latents

    @property
    def has_draft_decoder(self) -> bool:
        return self.family.draft_decoder(self.recipe) is not None

    def decode(self, latents: Tensor) -> Image:
        return self._picture(lambda: self.family.decode(latents))

    def decode_draft(self, latents: Tensor) -> Image:
        if (tiny := self.family.draft_decoder(self.recipe)) is None:
            return self.decode(latents)
        return self._picture(lambda: tiny.decode(latents.to(tiny.dtype)).sample)

    @torch.no_grad()
    def _picture(self, decode: Callable[[], Tensor]) -> Image:
        pixels = self.family.offloader.run(decode, self.progress)
        self.progress.check()
        if not pixels.isfinite().all():
            raise Overflow(self.model)
        levels = ((pixels[0].float() + 1) * 127.5).round().clamp(0, 255).byte()
        return fromarray(levels.permute(1, 2, 0).contiguous().cpu().numpy())
