"""IP-Adapter: conditions a UNet on reference pictures through cross-attention."""

from collections.abc import Hashable, Iterator, Sequence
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
from fairycraft.painting.diffusion.conditioning import WHOLE, Subject
from fairycraft.painting.diffusion.offload import Offloader
from fairycraft.painting.diffusion.weights import streamed_image_encoder
from fairycraft.progress import Progress


class IPAdapters:
    """An adapter is in the UNet only inside `attached`, so it never affects a later picture.

    While memory is plentiful it is then cached, since SDXL's take most of a gigabyte to read.
    """

    def __init__(self, pipeline: Any, offloader: Offloader, style_blocks: str) -> None:
        """`style_blocks` begins the names of the layers that take a picture's style."""
        self._pipeline, self._offloader, self._style_blocks = pipeline, offloader, style_blocks
        self._cache: dict[str, tuple[dict[str, Any], Any]] = {}
        offloader.on_low_memory.append(self._cache.clear)

    @contextmanager
    def attached(self, adapter: Model, scale: float, style_share: float) -> Iterator[Hashable]:
        """Gives the UNet's state for a CUDA graph: None unless the weights stay in the cache."""
        try:
            for name, processor in self._attach(adapter).items():
                if hasattr(processor, "to_k_ip"):
                    share = style_share if name.startswith(self._style_blocks) else 1
                    processor.scale = [scale * share]
            yield (adapter.id, scale, style_share) if adapter.id in self._cache else None
        finally:
            self._pipeline.unload_ip_adapter()

    def _attach(self, adapter: Model) -> dict[str, Any]:
        """Gives the UNet's attention processors."""
        unet = self._pipeline.unet
        if adapter.id in self._cache:
            processors, unet.encoder_hid_proj = self._cache[adapter.id]
            unet.set_attn_processor(dict(processors))  # a copy, since diffusers empties it
            unet.config.encoder_hid_dim_type = "ip_image_proj"
            return processors
        with loading(adapter):
            file = adapter.weights("*.safetensors")
            self._pipeline.load_ip_adapter(
                str(file.parent), "", file.name, image_encoder_folder=None, local_files_only=True
            )
            processors, dtype = dict(unet.attn_processors), unet.dtype
            # diffusers leaves this undone in a UNet that has offloaded layers.
            for part in (unet.encoder_hid_proj, *processors.values()):
                if isinstance(part, torch.nn.Module):
                    part.requires_grad_(False).to(self._offloader.device, dtype)
        if self._offloader.has_room():
            self._cache[adapter.id] = processors, unet.encoder_hid_proj
        return processors


def subject_masks(subjects: Sequence[Subject], latents: Tensor) -> Tensor | None:
    """[1, references, height, width]: where each reference counts, unless that is everywhere."""
    if all(subject.area == WHOLE for subject in subjects):
        return None
    down, across = (  # finer than any layer
        (torch.arange(8 * side, device=latents.device) + 0.5) / (8 * side)
        for side in latents.shape[-2:]
    )
    inside = torch.stack(
        [
            ((area.top <= down) & (down < area.bottom))[:, None]
            & ((area.left <= across) & (across < area.right))
            for area in (subject.area for subject in subjects)
        ]
    )
    # Masked references are added up, so neither an overlap nor five photos may outweigh one.
    shares = inside / inside.sum(dim=0).clamp(min=1)
    masks = [
        share / len(subject.files)
        for subject, share in zip(subjects, shares, strict=True)
        for _ in subject.files
    ]
    return torch.stack(masks)[None]


class ReferenceEncoder:
    """The image encoder. It caches by path, since a book's files are never overwritten.

    The encoder is over half the size of Stable Diffusion 1.5 and is needed once for each character,
    so it runs on the CPU, streamed a layer at a time, to leave the memory to the UNet.
    """

    def __init__(self) -> None:
        self._embeds: dict[tuple[str, Path | None], Tensor] = {}

    def encode(
        self, files: Sequence[Path], model: Model, progress: Progress
    ) -> tuple[Tensor, Tensor]:
        """Each [1, files, patches, width]: the negative embeddings, and those of `files`."""
        if missing := [file for file in (None, *files) if (model.id, file) not in self._embeds]:
            self._embed(missing, model, progress)
        embeds = torch.stack([self._embeds[model.id, file] for file in files], dim=1)
        return self._embeds[model.id, None][:, None].expand_as(embeds), embeds

    @torch.no_grad()
    def _embed(self, files: Sequence[Path | None], model: Model, progress: Progress) -> None:
        progress.step("Studying the portraits")
        pictures = [read_image(file) if file else None for file in files]
        dtype = best_precision(torch.device("cpu"))
        with (
            loading(model),
            streamed_image_encoder(model.weights("*.safetensors"), dtype, progress) as encoder,
        ):
            pixels = torch.cat([_pixels(one, encoder.config.image_size) for one in pictures])
            layers = encoder(pixels.to(dtype), output_hidden_states=True).hidden_states
        # The last layer but one is what the "plus" adapters were trained on.
        for file, patches in zip(files, layers[-2].split(1), strict=True):
            self._embeds[model.id, file] = patches


def _pixels(picture: Image | None, side: Any) -> Tensor:
    if picture is None:
        return torch.zeros(1, 3, side, side)
    # Padded, or the encoder's square crop would cut off a standing child's head.
    square = ImageOps.pad(picture, (side, side), color="white")
    prepare = CLIPImageProcessor(size=side, crop_size=side)
    pixels: Tensor = prepare(square, return_tensors="pt").pixel_values
    return pixels
