"""Saving and reading a draft's latents. The file is untrusted, since books are shared."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from fairycraft.errors import FairyCraftError

_NAME = "latents"


def serialise_latents(latents: Tensor) -> bytes:
    return save({_NAME: latents.cpu().contiguous()})


def read_latents(file: Path, channels: int, most_latents: int) -> Tensor:
    """The shape is checked before any numbers are read."""
    unusable = FairyCraftError(
        "The numbers saved with it are damaged, or are another painter's. Paint it again."
    )
    try:
        with safe_open(file, "pt", backend="pread") as stored:
            batch, found, rows, columns = stored.get_slice(_NAME).get_shape()
            if (batch, found) != (1, channels) or not 0 < rows * columns <= most_latents:
                raise unusable
            latents: Tensor = stored.get_tensor(_NAME)
    except (OSError, SafetensorError, ValueError) as error:
        raise unusable from error
    is_float = latents.dtype in (torch.float32, torch.float16, torch.bfloat16)
    if not (is_float and latents.isfinite().all()):
        raise unusable
    return latents
