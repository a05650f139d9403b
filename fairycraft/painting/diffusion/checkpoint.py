"""Loading a diffusers folder or a single-file checkpoint, with its VAE and LoRAs."""

import warnings
from typing import Any

import diffusers
import torch
import transformers

from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.device import best_device, best_precision
from fairycraft.models.loading import loading
from fairycraft.painting.diffusion.family import Family
from fairycraft.painting.diffusion.klein import Klein
from fairycraft.painting.diffusion.offload import Offloader
from fairycraft.painting.diffusion.stable import StableDiffusion, StableDiffusionXL
from fairycraft.painting.diffusion.weights import read_unet
from fairycraft.painting.families import FamilyName, family_of, is_folder
from fairycraft.painting.recipe import Recipe

_FAMILIES: dict[FamilyName, type[Family]] = {
    "sd15": StableDiffusion,
    "sdxl": StableDiffusionXL,
    "klein": Klein,
}


def load_family(model: Model, catalogue: Catalogue, training: bool = False) -> Family:
    """For `training`, a distilling LoRA is left out: with it, a UNet no longer predicts noise."""
    for library in (diffusers, transformers):
        library.logging.set_verbosity(library.logging.CRITICAL)
        library.logging.disable_progress_bar()
    device = best_device()
    with loading(model):
        kind = _FAMILIES[family_of(model)]
        recipe = Recipe.of(model.id, kind.default_settings | model.settings)
        pipeline = _pipeline(kind, model, recipe, catalogue, device)
        loras = {recipe.distilling_lora: float(not training), recipe.lora: recipe.lora_weight}
        for id_, weight in loras.items():
            if id_ and weight:
                _fuse_lora(pipeline, catalogue.choose("part", id_), weight)
        family = kind(pipeline, Offloader(model, device), catalogue)
        family.place(recipe, training)
        return family


def _pipeline(
    family: type[Family], model: Model, recipe: Recipe, catalogue: Catalogue, device: torch.device
) -> Any:
    auto = recipe.precision == "auto"
    dtype = best_precision(device) if auto else getattr(torch, recipe.precision)
    options = {"dtype": dtype, "local_files_only": True, **family.loading_options}
    if recipe.vae:
        with loading(vae := catalogue.choose("part", recipe.vae)):
            options["vae"] = diffusers.AutoencoderKL.from_pretrained(
                vae.location, dtype=dtype, use_safetensors=True, local_files_only=True
            )
    kind = getattr(diffusers, family.pipeline_class)
    if is_folder(model):
        variant = "fp16" if any(model.location.glob("unet/*.fp16*.safetensors")) else None
        if family is not Klein:
            options["unet"] = read_unet(model.location / "unet", variant, dtype)
        return kind.from_pretrained(
            model.location, variant=variant, use_safetensors=True, **options
        )
    # A single file has no configuration, which diffusers would otherwise download.
    layout = catalogue.choose("part", recipe.layout).location
    return kind.from_single_file(str(model.weights("*.safetensors")), config=str(layout), **options)


def _fuse_lora(pipeline: Any, lora: Model, weight: float) -> None:
    with loading(lora), warnings.catch_warnings(action="ignore"):  # peft warns of a second LoRA
        file = lora.weights("*.safetensors")
        pipeline.load_lora_weights(
            file.parent, "lora", weight_name=file.name, use_safetensors=True, local_files_only=True
        )
        if not any(pipeline.get_list_adapters().values()):
            raise ValueError("none of its weights belong to this family")
        pipeline.set_adapters("lora", weight)
        pipeline.fuse_lora()
        pipeline.unload_lora_weights()
