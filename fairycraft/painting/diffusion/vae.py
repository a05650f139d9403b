"""VAE encoding and decoding: between pictures and latents."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from PIL.Image import Image
from torch import Tensor

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Model
from fairycraft.painting.diffusion.family import Family
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress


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
            raise FairyCraftError(
                f"{self.model.name} gave a blank picture, because its numbers overflowed. "
                'Add precision = "float32" to its settings in models.toml.'
            )
        picture: Image = self.family.pipeline.image_processor.postprocess(pixels)[0]
        return picture
