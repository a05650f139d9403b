"""A draft's latents as a file, which may have come in a stranger's book."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from fairycraft.errors import FairyCraftError

_NAME = "latents"


def pack(latents: Tensor) -> bytes:
    return save({_NAME: latents.cpu().contiguous()})


def unpack(file: Path, channels: int, most_cells: int) -> Tensor:
    """The shape is checked before any numbers are read."""
    unusable = FairyCraftError(
        "The numbers saved with it are damaged, or are another painter's. Paint it again."
    )
    try:
        with safe_open(file, "pt", backend="pread") as stored:
            batch, found, rows, columns = stored.get_slice(_NAME).get_shape()
            if (batch, found) != (1, channels) or not 0 < rows * columns <= most_cells:
                raise unusable
            latents: Tensor = stored.get_tensor(_NAME)
    except (OSError, SafetensorError, ValueError) as error:
        raise unusable from error
    is_float = latents.dtype in (torch.float32, torch.float16, torch.bfloat16)
    if not (is_float and latents.isfinite().all()):
        raise unusable
    return latents
