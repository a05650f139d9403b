"""Reading a large network a tensor at a time.

The libraries' own loaders hold a whole float32 file in memory beside its 16-bit copy.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from diffusers import UNet2DConditionModel
from safetensors import safe_open
from transformers import CLIPVisionConfig, CLIPVisionModelWithProjection

from fairycraft.progress import Progress

_SHARD = re.compile(r"-\d+-of-\d+")


def read_unet(folder: Path, variant: str | None, dtype: torch.dtype) -> Any:
    with torch.device("meta"):
        unet = UNet2DConditionModel.from_config(json.loads((folder / "config.json").read_bytes()))
    stem = f"diffusion_pytorch_model.{variant}" if variant else "diffusion_pytorch_model"
    tensors: dict[str, torch.Tensor] = {}
    for file in (one for one in folder.glob("*.safetensors") if _SHARD.sub("", one.stem) == stem):
        with safe_open(file, "pt", backend="pread") as stored:
            for name in stored.offset_keys():
                tensor = stored.get_tensor(name)
                layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
                tensors[name] = tensor.to(dtype, memory_format=layout)
    unet.load_state_dict({name: tensors[name] for name in unet.state_dict()}, assign=True)
    return unet.eval()


@contextmanager
def streamed_image_encoder(file: Path, dtype: torch.dtype, progress: Progress) -> Iterator[Any]:
    """CLIP's image encoder, whose layers are read as they run, into reused buffers."""
    with torch.device("meta"):
        config = CLIPVisionConfig.from_pretrained(file.parent, local_files_only=True)
        encoder = CLIPVisionModelWithProjection(config).eval().to(dtype)
    patches = encoder.vision_model.embeddings
    patches.position_ids = torch.arange(patches.num_positions)[None]  # not among the weights

    @cache
    def buffer(name: str, shape: torch.Size) -> torch.Tensor:
        return torch.empty(shape, dtype=dtype)

    def load_layer(path: str, layer: torch.nn.Module, *_: object) -> None:
        progress.check()
        tensors = {
            name: buffer(name, blank.shape).copy_(stored.get_tensor(f"{path}.{name}"))
            for name, blank in layer.named_parameters(recurse=False)
        }
        layer.load_state_dict(tensors, strict=False, assign=True)

    with safe_open(file, "pt", backend="pread") as stored:
        for path, layer in encoder.named_modules():
            layer.register_forward_pre_hook(partial(load_layer, path))
        yield encoder
