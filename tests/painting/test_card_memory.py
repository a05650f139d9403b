"""Each painter, at full size on the meta device, within the smallest card that it is offered for.

Tensors are counted. The workspaces of cuDNN and cuBLAS are not, so room must be left for them.
"""

import json
import weakref

import diffusers
import pytest
import tiny
import torch
import transformers
from tiny.helpers import limit_memory, load
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion.offload import Offloader, bytes_of
from fairycraft.painting.recipe import Recipe

GB = 2**30
OUTSIDE_TORCH = 1 * GB  # the CUDA context and the desktop
WORKSPACES = 0.3 * GB
ARCHITECTURES = {"lcm": "sd15", "sdxl": "sdxl", "klein": "flux2-klein-4b"}


class PeakMemory(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.live, self.peak = weakref.WeakSet(), 0

    def __torch_dispatch__(self, function, _types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        given, made = (
            {one.untyped_storage() for one in tree_leaves(tensors) if torch.is_tensor(one)}
            for tensors in (arguments, result)
        )
        self.live |= made - given
        self.peak = max(self.peak, sum(storage.nbytes() for storage in self.live))
        return result


def at_full_size(pipeline, folder, dtype):
    for file in folder.glob("*/config.json"):
        kind, config = type(getattr(pipeline, file.parent.name)), json.loads(file.read_bytes())
        with torch.device("meta"):
            if issubclass(kind, diffusers.ModelMixin):
                network = kind.from_config(config | {"force_upcast": False})
            else:
                network = kind(kind.config_class.from_dict(config))
        setattr(pipeline, file.parent.name, torch.nn.Module.to(network, dtype))
    return pipeline


@pytest.mark.parametrize("family", ARCHITECTURES)
@torch.no_grad()
def test_a_painter_fits_its_smallest_card(family, models, data, monkeypatch):
    catalogue, small = Catalogue.load(), load(f"tiny-{family}", distilling_lora="")._family
    model = catalogue[tiny.BUNDLED[family]]
    recipe = Recipe.of(model.id, small.default_settings | model.settings)
    folder = data.parent / "architectures" / ARCHITECTURES[family]
    dtype = torch.bfloat16 if family == "klein" else torch.float16
    offloaded = []
    limit_memory(monkeypatch, model.gpu_gb * GB - OUTSIDE_TORCH)
    monkeypatch.setattr(
        "fairycraft.painting.diffusion.offload.apply_group_offloading",
        lambda layer, *_, **__: offloaded.append(layer),
    )
    monkeypatch.setattr(transformers.CLIPTokenizer, "__len__", lambda _: 10**6)
    # On a card, attention never holds all its scores.
    monkeypatch.setattr(
        "torch.nn.functional.scaled_dot_product_attention", lambda query, *_, **__: query.clone()
    )
    offloader = Offloader(model, torch.device("meta"))
    full = type(small)(at_full_size(small.pipeline, folder, dtype), offloader, catalogue)
    full.place(recipe, training=False)

    side = recipe.size // full.latent_scale
    with PeakMemory() as activations:
        full.decode(torch.empty(1, full.channels, side, side, dtype=dtype, device="meta"))
    adapter = catalogue[recipe.adapter].size_gb * 1e9 if recipe.adapter else 0
    weights = bytes_of([*full.text_encoders, full.denoiser, full.pipeline.vae])
    needed = weights + adapter + activations.peak + WORKSPACES + OUTSIDE_TORCH
    assert needed - bytes_of(offloaded) <= model.gpu_gb * GB
    assert 0 <= model.resident_gb - needed / GB < 1.5
