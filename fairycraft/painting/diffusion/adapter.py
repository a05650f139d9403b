"""IP-Adapter: lets a UNet look at reference pictures, as it looks at a prompt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from PIL import ImageOps
from PIL.Image import Image
from torch import Tensor
from transformers import CLIPImageProcessor

from fairycraft.book.images import read_image
from fairycraft.models.catalogue import Model
from fairycraft.models.device import best_precision
from fairycraft.models.loading import loading
from fairycraft.painting.diffusion.brief import Likeness
from fairycraft.painting.diffusion.stage import Stage
from fairycraft.painting.diffusion.weights import passing_encoder
from fairycraft.progress import Progress


class Adapters:
    """An adapter is in the denoiser only inside `fitted`, so that no face leaks out of it.

    While memory is plentiful it is then set aside, since SDXL's take most of a gigabyte to read.
    """

    def __init__(self, pipeline: Any, stage: Stage) -> None:
        self._pipeline, self._stage = pipeline, stage
        self._set_aside: dict[str, tuple[dict[str, Any], Any]] = {}
        stage.when_cramped.append(self._set_aside.clear)

    @contextmanager
    def fitted(self, adapter: Model, weight: float) -> Iterator[None]:
        try:
            self._fit(adapter)
            self._pipeline.set_ip_adapter_scale(weight)
            yield
        finally:
            self._pipeline.unload_ip_adapter()

    def _fit(self, adapter: Model) -> None:
        unet = self._pipeline.unet
        if adapter.id in self._set_aside:
            processors, unet.encoder_hid_proj = self._set_aside[adapter.id]
            unet.set_attn_processor(dict(processors))  # a copy, since diffusers empties it
            unet.config.encoder_hid_dim_type = "ip_image_proj"
            unet.to(unet.device)  # the UNet may have moved meanwhile
            return
        with loading(adapter):
            file = adapter.weights("*.safetensors")
            self._pipeline.load_ip_adapter(
                str(file.parent), "", file.name, image_encoder_folder=None, local_files_only=True
            )
        if self._stage.has_room():
            self._set_aside[adapter.id] = unet.attn_processors, unet.encoder_hid_proj


def column_masks(likenesses: Sequence[Likeness], latents: Tensor) -> Tensor | None:
    """[1, references, height, width]: where each reference counts, unless that is everywhere."""
    if all(likeness.columns == 1 for likeness in likenesses):
        return None
    height, width = (8 * side for side in latents.shape[-2:])  # finer than any layer
    across = (torch.arange(width, device=latents.device) + 0.5) / width
    rows = [
        # Masked references are added up, so five photos must not outweigh one.
        ((across * likeness.columns).floor() == likeness.column) / len(likeness.files)
        for likeness in likenesses
        for _ in likeness.files
    ]
    return torch.stack(rows)[None, :, None].expand(-1, -1, height, -1)


class ReferenceReader:
    """Remembers what it has read, since a book's files are never overwritten.

    The encoder is over half the size of Stable Diffusion 1.5 and is needed once for each character,
    so it passes through the CPU a layer at a time. That leaves the memory to the painter.
    """

    def __init__(self) -> None:
        self._patches: dict[tuple[str, Path | None], Tensor] = {}

    def read(
        self, files: Sequence[Path], model: Model, progress: Progress
    ) -> tuple[Tensor, Tensor]:
        """Each [1, files, patches, width]: blanks for guidance to steer away from, and `files`."""
        if unread := [file for file in (None, *files) if (model.id, file) not in self._patches]:
            self._study(unread, model, progress)
        seen = torch.stack([self._patches[model.id, file] for file in files], dim=1)
        return self._patches[model.id, None][:, None].expand_as(seen), seen

    @torch.no_grad()
    def _study(self, files: Sequence[Path | None], model: Model, progress: Progress) -> None:
        progress.step("Studying the portraits")
        pictures = [read_image(file) if file else None for file in files]
        dtype = best_precision(torch.device("cpu"))
        with (
            loading(model),
            passing_encoder(model.weights("*.safetensors"), dtype, progress) as encoder,
        ):
            pixels = torch.cat([_pixels(one, encoder.config.image_size) for one in pictures])
            layers = encoder(pixels.to(dtype), output_hidden_states=True).hidden_states
        # The last layer but one is what the "plus" adapters were trained on.
        for file, patches in zip(files, layers[-2].split(1), strict=True):
            self._patches[model.id, file] = patches


def _pixels(picture: Image | None, side: Any) -> Tensor:
    if picture is None:
        return torch.zeros(1, 3, side, side)
    # Padded, or the encoder's square crop would cut off a standing child's head.
    square = ImageOps.pad(picture, (side, side), color="white")
    prepare = CLIPImageProcessor(size=side, crop_size=side)
    pixels: Tensor = prepare(square, return_tensors="pt").pixel_values
    return pixels
