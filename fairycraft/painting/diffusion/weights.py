"""Reading a large network a tensor at a time.

The libraries' own loaders hold a whole float32 file in memory beside its 16-bit copy.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import init_empty_weights  # type: ignore[import-untyped]
from diffusers import UNet2DConditionModel
from safetensors import safe_open
from transformers import CLIPVisionConfig, CLIPVisionModelWithProjection

from fairycraft.progress import Progress


def read_unet(folder: Path, variant: str | None, dtype: torch.dtype) -> Any:
    with init_empty_weights():
        unet = UNet2DConditionModel.from_config(UNet2DConditionModel.load_config(folder))
    stem = f"diffusion_pytorch_model.{variant}" if variant else "diffusion_pytorch_model"
    tensors: dict[str, torch.Tensor] = {}
    for file in (*folder.glob(f"{stem}.safetensors"), *folder.glob(f"{stem}-*.safetensors")):
        with safe_open(file, "pt", backend="pread") as stored:
            tensors |= {name: stored.get_tensor(name).to(dtype) for name in stored.offset_keys()}
    unet.load_state_dict({name: tensors[name] for name in unet.state_dict()}, assign=True)
    return unet.eval()


@contextmanager
def passing_encoder(file: Path, dtype: torch.dtype, progress: Progress) -> Iterator[Any]:
    """CLIP's image encoder, each of whose layers is in memory only while it runs."""
    with init_empty_weights():
        config = CLIPVisionConfig.from_json_file(file.with_name("config.json"))
        encoder = CLIPVisionModelWithProjection(config).eval().to(dtype)

    def fetch(path: str, layer: torch.nn.Module, *_: object) -> None:
        progress.check()
        own = dict(layer.named_parameters(recurse=False))
        tensors = {name: stored.get_tensor(f"{path}.{name}").to(dtype) for name in own}
        layer.load_state_dict(tensors, strict=False, assign=True)

    def drop(layer: torch.nn.Module, *_: object) -> None:
        layer.to_empty(device="meta", recurse=False)

    with safe_open(file, "pt", backend="pread") as stored:
        for path, layer in encoder.named_modules():
            layer.register_forward_pre_hook(partial(fetch, path))
            layer.register_forward_hook(drop)
        yield encoder
