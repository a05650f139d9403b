"""The bundled painters' entries, and the checkpoints and LoRAs that a user brings."""

import shutil
from fnmatch import fnmatch

import diffusers
import pytest
import tiny
import torch
from safetensors.torch import save_file
from tiny.checkpoints import save_single_file, stability_name
from tiny.helpers import REQUEST, distance, load, paint

from fairycraft.book.character import Character
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue
from fairycraft.models.hardware import Hardware
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress


def install(id_, source):
    """Copy what a download would fetch, if `source` were the model's repository."""
    model = Catalogue.load()[id_]
    names = [file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()]
    for pattern in model.files:
        matching = [name for name in names if fnmatch(name, pattern)]
        assert matching, pattern
        for name in matching:
            (model.location / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, model.location / name)


def entry(id_, role, path):
    return f'[{id_}]\nrole = "{role}"\npath = "{path.as_posix()}"'


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_a_bundled_entry_fetches_all_that_it_uses(
    family, models, add_models, photo, capfd, recwarn
):
    id_ = tiny.BUNDLED[family]
    install(id_, models / "painter")
    for need in Catalogue.load()[id_].needs:
        add_models(f'[{need}]\npath = "{(models / tiny.PARTS[need]).as_posix()}"')
    add_models(f"[{id_}]\nsettings = {{ size = 64, steps = 2 }}")
    capfd.readouterr()

    painter, progress = load(id_), Progress()
    painter.paint(REQUEST.but(figures=[Character(name="Mia")]), progress, {"Mia": [photo]})

    assert painter.accepts_portraits
    assert not progress.notices
    assert capfd.readouterr() == ("", "")
    assert not [warning for warning in recwarn if warning.category is not DeprecationWarning]


def test_one_changed_setting_leaves_the_others(add_models):
    add_models('[sdxl-lightning]\nsettings = { lora = "mine" }')
    recipe = Recipe.of("sdxl-lightning", Catalogue.load()["sdxl-lightning"].settings)
    assert (recipe.lora, recipe.distilling_lora, recipe.steps) == ("mine", "lightning-lora", 4)


@pytest.mark.parametrize(
    ("hardware", "expected"),
    [
        (Hardware(8, 8), "collage"),
        (Hardware(8, 16), "lcm-dreamshaper"),
        (Hardware(8, 8, 4), "lcm-dreamshaper"),
        (Hardware(8, 16, 6), "sdxl-lightning"),
        (Hardware(8, 16, 8), "sdxl-lightning"),  # too little memory for klein's offloaded layers
        (Hardware(8, 32, 8), "flux2-klein"),
        (Hardware(8, 32, 8, gpu_has_bfloat16=False), "sdxl-lightning"),
        (Hardware(8, 16, 12), "flux2-klein"),
        (Hardware(8, 16, 16 * 2 / 3, unified_memory=True), "lcm-dreamshaper"),
        (Hardware(8, 24, 24 * 2 / 3, unified_memory=True), "sdxl-lightning"),
        (Hardware(8, 36, 36 * 2 / 3, unified_memory=True), "flux2-klein"),
    ],
)
def test_the_painter_is_chosen_by_memory(hardware, expected):
    catalogue = Catalogue(Catalogue.load().models, hardware)
    assert expected in [model.id for model in catalogue.recommended()]


@pytest.mark.parametrize("family", ["sd15", "sdxl"])
def test_a_single_file_paints_as_its_folder_does(family, models, add_models, tmp_path):
    save_single_file(models / "painter", tmp_path / "my model.safetensors")
    add_models(entry("one-file", "painter", tmp_path / "my model.safetensors"))
    add_models(entry("folder", "painter", models / "painter"))
    with pytest.raises(FairyCraftError, match=f"models get {family}-layout"):
        load("one-file")
    install(f"{family}-layout", models / "painter")
    settings = {"size": 64, "steps": 3}
    assert paint(load("one-file", **settings)) == paint(load("folder", **settings))


@pytest.mark.parametrize("family", ["sd15", "sdxl"])
def test_a_style_lora_counts_as_in_diffusers(family, models, add_models, tmp_path):
    unchecked = {"safety_checker": None, "feature_extractor": None} if family == "sd15" else {}
    theirs = diffusers.DiffusionPipeline.from_pretrained(
        models / "painter", variant="fp16", **unchecked
    )
    file = tmp_path / "crayon.safetensors"
    if family == "sd15":
        tiny.save_lora(file, unet=theirs.unet, te=theirs.text_encoder)
    else:
        encoders = {"te1": theirs.text_encoder, "te2": theirs.text_encoder_2}
        tiny.save_lora(file, stability_name, unet=theirs.unet, **encoders)
    add_models(entry("crayon", "part", file))
    add_models(entry("mine", "painter", models / "painter"))
    settings = {"size": 128, "steps": 3, "guidance": 1, "precision": "float32"}

    ours = paint(load("mine", lora="crayon", lora_weight=0.6, **settings))

    theirs.load_lora_weights(file)
    theirs.fuse_lora(lora_scale=0.6)
    assert all(theirs.get_list_adapters()[part] for part in ("unet", "text_encoder"))
    width, height = REQUEST.size
    expected = theirs(
        REQUEST.prompt,
        width=width,
        height=height,
        num_inference_steps=3,
        guidance_scale=1,
        generator=torch.Generator().manual_seed(REQUEST.seed),
    )
    assert distance(ours, expected.images[0]) <= 1 < distance(ours, paint(load("mine", **settings)))


@pytest.mark.parametrize("family", ["sdxl"])
def test_a_style_lora_goes_with_the_distilling_one(models, add_models, tmp_path):
    load_unet = diffusers.UNet2DConditionModel.from_pretrained
    tiny.save_lora(
        tmp_path / "a.safetensors", unet=load_unet(models / "painter/unet", variant="fp16")
    )
    add_models(entry("crayon", "part", tmp_path / "a.safetensors"))
    plain = paint(load("tiny-sdxl"))
    assert paint(load("tiny-sdxl", lora="crayon", lora_weight=0)) == plain
    assert paint(load("tiny-sdxl", lora="crayon")) != plain


@pytest.mark.parametrize("family", ["sd15"])
@pytest.mark.parametrize(
    "keys",
    [
        ["weight"],
        ["transformer.blocks.0.lora_A.weight", "transformer.blocks.0.lora_B.weight"],
        [f"unet.down_blocks.0.resnets.0.conv1.lora_{half}.weight" for half in "AB"],
    ],
    ids=["no LoRA", "another family", "another size"],
)
def test_a_file_of_another_kind_is_explained(models, add_models, tmp_path, keys):
    save_file({key: torch.zeros(2, 2) for key in keys}, tmp_path / "odd.safetensors")
    add_models(entry("odd-lora", "part", tmp_path / "odd.safetensors"))
    add_models(entry("odd-painter", "painter", tmp_path / "odd.safetensors"))
    with pytest.raises(FairyCraftError, match=r"odd-lora.*another kind"):
        load("tiny-sd15", lora="odd-lora")
    with pytest.raises(FairyCraftError, match=r"odd-painter.*another kind"):
        load("odd-painter")
