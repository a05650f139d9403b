"""Random-weight models of the real classes, saved as their makers publish them.

They prove calls, shapes and file names, and say nothing of how pictures look.
"""

import torch
from diffusers import LCMScheduler, PNDMScheduler

from .painters import BETAS, TRANSFORMER, save_tiny_klein, save_tiny_painter, save_tiny_sdxl
from .parts import (
    save_adapter,
    save_draft_decoder,
    save_face_finder,
    save_image_encoder,
    save_lora,
    save_screen,
)

FAMILIES = ("lcm", "sd15", "sdxl", "klein")
# The entries of models.toml that each family, and each folder beside its painter, can stand in for.
BUNDLED = {
    "lcm": "lcm-dreamshaper",
    "sd15": "sd15",
    "sdxl": "sdxl-lightning",
    "klein": "flux2-klein",
}
PARTS = {
    "picture-screen": "screen",
    "ip-adapter": "body",
    "ip-adapter-xl": "body",
    "ip-adapter-face": "adapter",
    "ip-adapter-face-xl": "adapter",
    "clip-vit-h": "encoder",
    "lightning-lora": "lightning",
    "sdxl-vae": "vae",
    "taesd": "draft",
    "taesdxl": "draft",
}
_SETTINGS = {
    "sd15": ', scheduler = "DDIM", steps = 4, face_steps = 3',
    "sdxl": ', steps = 4, guidance = 0, spacing = "trailing", vae = "tiny-sdxl-vae", '
    'distilling_lora = "tiny-sdxl-lightning"',
}


def tiny_models_toml(folder):
    """Entries for the painter "tiny", all that it needs, and a finder that always sees faces."""
    _save_once(folder, "lcm")
    return f"""{models_toml(folder, "tiny", size=128)}
[tiny-faces]
role = "faces"
quality = 9
path = "{folder.as_posix()}/faces"
settings = {{ backbone = "mobile0.25" }}
"""


def family_toml(folder, family):
    """Entries for the painter "tiny-FAMILY" and all that it needs, kept in `folder`/FAMILY."""
    _save_once(folder / family, family)
    return models_toml(folder / family, f"tiny-{family}", 128, _SETTINGS.get(family, ""))


def models_toml(folder, id_, size, settings=""):
    """The painter in `folder`, and an entry for each of its parts that lies beside it."""
    named = {
        "adapter": "adapter",
        "body": "body_adapter",
        "encoder": "image_encoder",
        "draft": "draft_decoder",
    }
    parts = [part for part in ("screen", "vae", "lightning", *named) if (folder / part).exists()]
    settings += "".join(f', {named[part]} = "{id_}-{part}"' for part in parts if part in named)
    return f"""
[{id_}]
role = "painter"
path = "{folder.as_posix()}/painter"
needs = {[f"{id_}-{part}" for part in parts]}
settings = {{ size = {size}{settings} }}
""" + "".join(
        f"""
[{id_}-{part}]
role = "{"screen" if part == "screen" else "part"}"
path = "{folder.as_posix()}/{part}"
"""
        for part in parts
    )


def _save_once(folder, family):
    if not (done := folder / "complete").exists():
        with torch.random.fork_rng():
            torch.manual_seed(0)
            _save(folder, family)
        done.touch()


def _save(folder, family):
    save_screen(folder / "screen", embed_dim=12, depth=1)
    painter = folder / "painter"
    match family:
        case "klein":
            save_tiny_klein(painter)
            return
        case "sdxl":
            unet = save_tiny_sdxl(painter)
            save_lora(folder / "lightning" / "sdxl_lightning_4step_lora.safetensors", unet=unet)
        case "sd15":
            scheduler = PNDMScheduler(**BETAS, skip_prk_steps=True, steps_offset=1)
            unet = save_tiny_painter(painter, scheduler, variant="fp16")
        case "lcm":
            unet = save_tiny_painter(painter, LCMScheduler(**BETAS, steps_offset=1), 16)
            save_face_finder(folder / "faces")
    for adapter in ("adapter", "body"):
        save_adapter(folder / adapter, unet, encoder_width=32, width=64)
    save_image_encoder(folder / "encoder", **TRANSFORMER, image_size=32, patch_size=8)
    save_draft_decoder(folder / "draft", width=4)
