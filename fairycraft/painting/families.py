"""A diffusion painter's family and IP-Adapters, as far as they can be known without torch."""

import json
from typing import Literal

from safetensors import safe_open

from fairycraft.book.schema import Settings
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.loading import loading
from fairycraft.painting.recipe import Recipe

FamilyName = Literal["sd15", "sdxl", "klein"]

KLEIN_PIPELINE = "Flux2KleinPipeline"
DEFAULT_ADAPTERS: dict[FamilyName, Settings] = {
    "sd15": {"adapter": "ip-adapter-face", "body_adapter": "ip-adapter"},
    "sdxl": {"adapter": "ip-adapter-face-xl", "body_adapter": "ip-adapter-xl"},
}


def family_of(model: Model) -> FamilyName:
    if is_folder(model):
        parts = json.loads((model.location / "model_index.json").read_bytes())
        if parts["_class_name"] == KLEIN_PIPELINE:
            return "klein"
        return "sdxl" if "text_encoder_2" in parts else "sd15"
    with safe_open(model.weights("*.safetensors"), "numpy") as checkpoint:
        parts = {name.partition(".")[0] for name in checkpoint.offset_keys()}
    if "conditioner" in parts:
        return "sdxl"
    if "cond_stage_model" in parts:
        return "sd15"
    raise ValueError("not a whole Stable Diffusion checkpoint")


def is_folder(model: Model) -> bool:
    """Whether it is a diffusers folder, rather than a single-file checkpoint."""
    return (model.location / "model_index.json").is_file()


def takes_references(model: Model, catalogue: Catalogue) -> bool:
    """False too for a painter that cannot be read, which says why when it is loaded."""
    try:
        with loading(model):
            if (family := family_of(model)) == "klein":
                return True
        recipe = Recipe.of(model.id, DEFAULT_ADAPTERS[family] | model.settings)
    except FairyCraftError:
        return False
    adapters = (recipe.adapter, recipe.body_adapter)
    return not all(ip_adapter_problem(one, recipe, catalogue) for one in adapters)


def ip_adapter_problem(adapter: str, recipe: Recipe, catalogue: Catalogue) -> str:
    """Why it cannot be used, or "" if it can."""
    if not adapter:
        return "Its entry in models.toml names no adapter."
    try:
        for part in (adapter, recipe.image_encoder):
            catalogue.choose("part", part)
    except FairyCraftError as error:
        return str(error)
    return ""
