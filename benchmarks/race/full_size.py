"""Each family at its real size, with random weights, in the precision that it is published in.

The pictures are noise; the arithmetic is that of the real models.
"""

import json
import sys
from pathlib import Path

import diffusers
import torch
import transformers
from PIL import Image

sys.path.append(str(Path(__file__).parents[2] / "tests"))
import tiny

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.models.catalogue import Catalogue
from fairycraft.models.device import best_device

VIT_H = {
    "hidden_size": 1280,
    "intermediate_size": 5120,
    "num_hidden_layers": 32,
    "num_attention_heads": 16,
    "hidden_act": "gelu",
    "patch_size": 14,
    "projection_dim": 1024,
}
ADAPTER_WIDTHS = {"lcm": 768, "sdxl": 1280}
_LIGHTNING_RANK = 64
_LIGHTNING_LAYERS = ("to_q", "to_k", "to_v", "to_out.0", "net.0.proj", "net.2", "conv1", "conv2")


def build(family: str, architecture: Path, home: Path) -> None:
    """Make `home` a data folder in which the family's bundled painter is installed.

    It also gets a book, with one locked character.
    """
    configs = {
        file.parent.name: json.loads(file.read_bytes())
        for file in architecture.glob("*/config.json")
    }
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    with best_device():  # drawing billions of numbers takes minutes on a CPU
        {"lcm": _lcm, "sdxl": _sdxl, "klein": _klein}[family](configs, home)
    tiny.save_screen(home / "screen")
    painter = Catalogue.load()[tiny.BUNDLED[family]]
    # Only the paths are given, so every setting is the bundled one.
    paths = {id_: tiny.PARTS[id_] for id_ in painter.needs + painter.extras if id_ in tiny.PARTS}
    entries = (f'[{id_}]\npath = "{path}"\n' for id_, path in paths.items())
    own = "".join(entries) + f'[{painter.id}]\npath = "painter"\n'
    (home / "models.toml").write_text(own, encoding="utf-8")
    portrait = Image.radial_gradient("L").resize((512, 512)).convert("RGB")
    name = (folder := BookFolder.create(home / "book", Book())).add_portrait(portrait)
    boy = Character(name="Boy", lock=Lock(portraits=(name,)))
    folder.change(lambda book: book.with_character(boy))


def _lcm(configs: dict[str, dict], home: Path) -> None:
    unet = diffusers.UNet2DConditionModel.from_config(configs["unet"] | {"time_cond_proj_dim": 256})
    tiny.painters.save_painter(
        home / "painter",
        unet,
        diffusers.AutoencoderKL.from_config(configs["vae"]),
        transformers.CLIPTextModel(transformers.CLIPTextConfig.from_dict(configs["text_encoder"])),
        diffusers.LCMScheduler(**tiny.BETAS, steps_offset=1),
    )
    _parts(unet, ADAPTER_WIDTHS["lcm"], home)


def _sdxl(configs: dict[str, dict], home: Path) -> None:
    unet = diffusers.UNet2DConditionModel.from_config(configs["unet"]).half()
    texts = configs["text_encoder"], configs["text_encoder_2"]
    tiny.painters.save_sdxl(home / "painter", unet, configs["vae"], *texts)
    lora = home / "lightning" / "sdxl_lightning_4step_lora.safetensors"
    tiny.save_lora(lora, rank=_LIGHTNING_RANK, layers=_LIGHTNING_LAYERS, unet=unet)
    _parts(unet, ADAPTER_WIDTHS["sdxl"], home)


def _klein(configs: dict[str, dict], home: Path) -> None:
    qwen = transformers.Qwen3Config.from_dict(configs["text_encoder"])
    tiny.painters.save_klein(
        home / "painter",
        diffusers.Flux2Transformer2DModel.from_config(configs["transformer"]).bfloat16(),
        diffusers.AutoencoderKLFlux2.from_config(configs["vae"]),
        transformers.AutoModelForCausalLM.from_config(qwen, dtype=torch.bfloat16),
    )


def _parts(unet: diffusers.UNet2DConditionModel, adapter_width: int, home: Path) -> None:
    for adapter in ("adapter", "body"):
        tiny.save_adapter(home / adapter, unet, VIT_H["hidden_size"], adapter_width)
    tiny.save_image_encoder(home / "encoder", **VIT_H)
    tiny.save_draft_decoder(home / "draft")
