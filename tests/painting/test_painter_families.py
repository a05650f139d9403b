"""Every family, through the product's loader, against diffusers' own pipelines."""

from contextlib import contextmanager
from functools import partial

import diffusers
import numpy as np
import pytest
import tiny
import torch
import transformers
from diffusers.image_processor import IPAdapterMaskProcessor
from diffusers.models.autoencoders.vae import Decoder, DiagonalGaussianDistribution
from PIL import Image, ImageDraw
from tiny.helpers import REQUEST, changed, distance, load, paint, run_out

from fairycraft.book.character import Character
from fairycraft.book.composition import Composition, Element
from fairycraft.errors import FairyCraftError
from fairycraft.painting.diffusion.conditioning import WHOLE, Subject
from fairycraft.painting.diffusion.ip_adapter import subject_masks
from fairycraft.painting.diffusion.resolution import native_size
from fairycraft.painting.diffusion.textual_inversion import DenoisingLoss
from fairycraft.painting.latents import PLACEHOLDER
from fairycraft.progress import Progress

UNETS = ("lcm", "sd15", "sdxl")
MIA, TOM, WOLF = Character(name="Mia"), Character(name="Tom"), Character(name="Wolf", kind="animal")
every_family = pytest.mark.parametrize("family", tiny.FAMILIES)
every_unet = pytest.mark.parametrize("family", UNETS)


@pytest.fixture
def painter(family, models):
    return load(f"tiny-{family}")


@pytest.fixture
def exact(family, models):
    """In float32, where a difference is not lost in rounding."""
    return load(f"tiny-{family}", precision="float32")


@pytest.fixture
def photos(tmp_path):
    files = [tmp_path / f"{number}.png" for number in range(3)]
    for number, file in enumerate(files):
        pixels = np.random.default_rng(number).integers(256, size=(4, 4, 3), dtype=np.uint8)
        Image.fromarray(pixels).resize((64, 64)).save(file)
    return files


def makers_pipeline(family, models):
    """Set up as each model's card does it, with the arguments that the card calls it with."""
    load = diffusers.DiffusionPipeline.from_pretrained
    unchecked = {"safety_checker": None, "feature_extractor": None}
    match family:
        case "lcm":
            pipeline, guidance = load(models / "painter", **unchecked), 8
        case "sd15":
            pipeline, guidance = load(models / "painter", variant="fp16", **unchecked), 7.5
            config = pipeline.scheduler.config
            pipeline.scheduler = diffusers.DDIMScheduler.from_config(config, clip_sample=False)
        case "sdxl":
            vae = diffusers.AutoencoderKL.from_pretrained(models / "vae")
            pipeline, guidance = load(models / "painter", variant="fp16", vae=vae), 0
            pipeline.load_lora_weights(
                models / "lightning", weight_name="sdxl_lightning_4step_lora.safetensors"
            )
            pipeline.fuse_lora()
            pipeline.scheduler = diffusers.EulerDiscreteScheduler.from_config(
                pipeline.scheduler.config, timestep_spacing="trailing"
            )
        case "klein":
            pipeline, guidance = load(models / "painter"), 1
    return pipeline, {
        "prompt": REQUEST.prompt,
        "width": REQUEST.size[0],
        "height": REQUEST.size[1],
        "num_inference_steps": 4,
        "guidance_scale": guidance,
        "generator": torch.Generator().manual_seed(REQUEST.seed),
    }


@contextmanager
def loss_of(painter, progress):
    recipe = painter._recipe({})
    with painter._reloader.for_training(recipe):
        yield DenoisingLoss(painter._model, painter._family, recipe, progress)


def with_adapter(pipeline, models):
    folder = models / "body" / "models"
    (weights,) = folder.glob("*.safetensors")
    encoder = transformers.CLIPVisionModelWithProjection.from_pretrained(
        models / "encoder" / "models" / "image_encoder"
    )
    pipeline.register_modules(image_encoder=encoder)
    pipeline.load_ip_adapter(str(folder), "", weights.name, image_encoder_folder=None)
    pipeline.set_ip_adapter_scale(0.5)


@every_family
def test_painting_equals_the_makers_own_pipeline(family, models, exact):
    pipeline, call = makers_pipeline(family, models)
    assert distance(paint(exact), pipeline(**call).images[0]) <= 1
    assert distance(paint(exact), paint(exact, prompt="a wolf")) > 1


@pytest.mark.parametrize("family", ["sdxl"])
@pytest.mark.parametrize("negative", [None, "a wolf"])
def test_guided_sdxl_equals_the_makers_own_pipeline(family, models, exact, negative):
    pipeline, call = makers_pipeline(family, models)
    theirs = pipeline(**call | {"guidance_scale": 5}, negative_prompt=negative).images[0]
    ours = paint(exact, settings={"guidance": 5, "negative_prompt": negative or ""})
    assert distance(ours, theirs) <= 1


@every_family
def test_two_characters_equal_the_makers_own_pipeline(family, models, exact, photos, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # the image encoder in float32 too
    pipeline, call = makers_pipeline(family, models)
    images = [Image.open(file) for file in photos[:2]]
    if family == "klein":
        call["prompt"] += ". Image 1 shows Mia, on the left. Image 2 shows Tom, on the right."
        call["image"] = images
    else:
        with_adapter(pipeline, models)
        left = torch.zeros(REQUEST.size[::-1])
        left[:, : REQUEST.size[0] // 2] = 1
        call["ip_adapter_image"] = [[one.resize((32, 32)) for one in images]]
        call["cross_attention_kwargs"] = {"ip_adapter_masks": [torch.stack([left, 1 - left])[None]]}
    everywhere = {"photo_style": 1}
    references = {"Mia": photos[:1], "Tom": photos[1:2]}
    ours = paint(exact, references, figures=(MIA, TOM), settings=everywhere)
    assert distance(ours, pipeline(**call).images[0]) <= 1

    # The same picture, with the two named in the other order and placed by a composition.
    halves = {"Tom": WHOLE.but(left=0.5), "Mia": WHOLE.but(right=0.5)}
    placed = Composition(elements=[Element(what=name, area=halves[name]) for name in halves])
    swapped = {"figures": (TOM, MIA), "settings": everywhere}
    assert distance(ours, paint(exact, references, **swapped)) > 1
    if family != "klein":  # it numbers its references
        assert distance(ours, paint(exact, references, composition=placed, **swapped)) <= 1


@pytest.mark.parametrize("family", ["lcm"])
def test_photos_count_for_less_in_the_style_blocks(family, models, exact, photos, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    pipeline, call = makers_pipeline(family, models)
    with_adapter(pipeline, models)
    pipeline.set_ip_adapter_scale({"down": 0.5, "mid": 0.5, "up": {"block_1": 0.125}})
    theirs = pipeline(**call, ip_adapter_image=Image.open(photos[0]).resize((32, 32))).images[0]
    ours = partial(paint, exact, {"Mia": photos[:1]}, figures=[MIA])
    assert distance(ours(), theirs) <= 1 < distance(ours(settings={"photo_style": 1}), theirs)


@every_family
@pytest.mark.parametrize("strength", [0.4, 0.68, 0.85])
def test_strength_is_the_noise_level_in_every_family(exact, strength):
    family, one = exact._family, torch.ones(1, 1, 64, 64)
    scheduler, timesteps = family.schedule(exact._recipe({}), one, strength, 8)
    picture, noise = (
        family.add_noise(scheduler, *pair, timesteps[0]).mean()
        for pair in ((one, 0 * one), (0 * one, one))
    )
    assert abs(len(timesteps) - 8) <= 1
    assert noise / (noise + picture) == pytest.approx(strength, abs=0.06)


@pytest.mark.parametrize("family", ["klein"])
def test_klein_edits_a_face_with_the_close_up_as_its_first_reference(exact, photos):
    seen = []
    exact._family.denoiser.register_forward_pre_hook(
        lambda _, __, inputs: seen.append(inputs["hidden_states"]), with_kwargs=True
    )
    with exact.denoising(REQUEST, photos[1:2], None, Progress()) as loop:
        close_up = loop.encode(Image.open(photos[0]))
        loop.denoise_face(close_up, loop.face_strength, 1, lambda step: step.latents)
    count = close_up[0, 0].numel()
    assert torch.equal(seen[0][:, count : 2 * count], close_up.flatten(2).mT)
    assert seen[0].shape[1] > 2 * count


@pytest.mark.parametrize(
    ("family", "scheduler"),
    [
        *((family, None) for family in UNETS),
        *(("sd15", name) for name in ("DPMSolverMultistep", "EulerAncestralDiscrete")),
    ],
)
def test_img2img_equals_the_makers_own_pipeline(family, scheduler, models, exact, photos):
    pipeline, call = makers_pipeline(family, models)
    # The noise level of the third of four timesteps, which DDIM spaces lower than the others.
    settings = {"restyle_strength": 0.5 if family == "sd15" else 0.62}
    if scheduler:
        kind = getattr(diffusers, f"{scheduler}Scheduler")
        pipeline.scheduler = kind.from_pretrained(models / "painter" / "scheduler")
        settings["scheduler"] = scheduler
    kind = "StableDiffusionXL" if family == "sdxl" else "StableDiffusion"
    redrawing = getattr(diffusers, f"{kind}Img2ImgPipeline")(**pipeline.components)
    picture = Image.open(photos[0]).resize((call.pop("width"), call.pop("height")))
    encoded = pipeline.vae.encode(pipeline.image_processor.preprocess(picture)).latent_dist.mode()
    theirs = redrawing(image=encoded * pipeline.vae.config.scaling_factor, strength=0.5, **call)
    ours = exact.img2img(picture, REQUEST.but(settings=settings), Progress())
    assert distance(ours, theirs.images[0]) <= 1


@pytest.mark.parametrize("family", ["sd15", "sdxl", "klein"])
def test_inpainting_equals_the_makers_own_pipeline(family, models, exact, photos, monkeypatch):
    pipeline, call = makers_pipeline(family, models)
    kind = {"sd15": "StableDiffusion", "sdxl": "StableDiffusionXL", "klein": "Flux2Klein"}[family]
    inpainting = getattr(diffusers, f"{kind}InpaintPipeline")(**pipeline.components)
    picture, mask = Image.open(photos[0]).resize(REQUEST.size), Image.new("L", REQUEST.size)
    mask.paste(255, (32, 16, 112, 96))
    monkeypatch.setattr(
        DiagonalGaussianDistribution, "sample", lambda self, _=None, **__: self.mode()
    )
    theirs = inpainting(image=picture, mask_image=mask, strength=0.75, **call).images[0]
    level = 0.62 if family == "sd15" else 0.8  # of the second of four timesteps
    if family == "klein":
        level = inpainting.scheduler.sigmas[1].item()
    request = REQUEST.but(settings={"retouch_strength": level})
    ours = exact.inpaint(picture, mask, request, Progress())
    inside = 40, 24, 104, 88
    assert distance(ours.crop(inside), theirs.crop(inside)) <= 1


@every_family
def test_references_count_and_never_leak(painter, photos):
    plain = paint(painter, figures=(MIA, WOLF))
    as_mia = paint(painter, {"Mia": photos[:2]}, figures=(MIA, WOLF))
    assert as_mia != plain
    assert paint(painter, {"Mia": photos[2:]}, figures=(MIA, WOLF)) != as_mia
    assert paint(painter, {"Mia": photos[:2]}, figures=(MIA, WOLF)) == as_mia
    assert paint(painter, {"Tom": photos}, figures=(MIA, WOLF)) == plain


@every_family
def test_any_shape_is_painted_and_restyled(painter, photos):
    for size in [(101, 67), (60, 200)]:
        assert paint(painter, size=size).size == size
    for size in [(700, 3), (1, 1), (90, 131)]:
        picture = Image.open(photos[0]).resize(size).convert("P")
        restyled = painter.img2img(picture, REQUEST, Progress())
        assert (restyled.mode, restyled.size) == ("RGB", size)
    assert painter.img2img(picture, REQUEST, Progress()) == restyled
    assert painter.img2img(picture.rotate(180), REQUEST, Progress()) != restyled


@every_family
def test_inpainting_changes_only_what_is_brushed(painter, photos):
    picture, mask = Image.open(photos[0]).resize((301, 203)), Image.new("1", (301, 203))
    ImageDraw.Draw(mask).line([(0, 20), (150, 120), (280, 40)], 1, width=30)
    differs = changed(picture, painter.inpaint(picture, mask, REQUEST, Progress()))
    assert differs[np.asarray(mask)].mean() > 0.95
    assert not differs[~np.asarray(mask)].any()


@every_family
def test_denoising_follows_its_portraits_and_leaves_no_trace(painter, photos):
    def redrawn(portraits):
        steps = []
        with painter.denoising(REQUEST, portraits, None, Progress()) as loop:
            source = loop.encode(page).repeat(2, 1, 1, 1)
            latents = loop.denoise_face(
                source, 0.6, 1, lambda now: steps.append(now) or now.latents
            )
            assert torch.equal(steps[-1].source, source)
            assert not torch.equal(steps[0].source, source)
            return loop.decode(latents[:1])

    page = paint(painter)
    assert painter.accepts_portraits
    assert redrawn(photos[:2]) == redrawn(photos[:2]) != redrawn(photos[2:])
    assert paint(painter) == page


@every_family
def test_it_paints_in_half_precision_and_in_tiles(family, models, photos, monkeypatch):
    """As on a small graphics card."""
    painter, progress = load(f"tiny-{family}", precision="float16", vae=""), Progress()
    run_out(monkeypatch, Decoder, "forward", {0})
    request = REQUEST.but(figures=[MIA], size=(576, 144), settings={"size": 288, "steps": 1})
    picture = painter.paint(request, progress, {"Mia": photos[:1]})
    assert "ran out of memory" in progress.notices[0]
    assert painter.img2img(picture, request, progress).size == request.size


@every_unet
def test_a_token_stands_exactly_where_its_words_would(exact):
    def redrawn(prompt, token):
        with exact.denoising(REQUEST.but(prompt=prompt), [], token, Progress()) as loop:
            return loop.denoise_face(loop.empty_latents((64, 64)), 1, 1, lambda step: step.latents)

    with loss_of(exact, Progress()) as loss:
        boy, cat = loss.embed("boy"), loss.embed("cat")
    plain = redrawn("a boy on a hill", None)
    assert torch.equal(redrawn(f"a {PLACEHOLDER} on a hill", boy), plain)
    assert not torch.equal(redrawn(f"a {PLACEHOLDER} on a hill", cat), plain)
    with pytest.raises(FairyCraftError, match="does not fit"):
        redrawn(PLACEHOLDER, [torch.zeros(1, 7)])


@every_unet
def test_textual_inversion_gives_the_token_its_true_gradient(exact, photos):
    page = paint(exact)
    with loss_of(exact, Progress()) as loss:
        latents = loss.encode(Image.open(photos[0])).repeat(2, 1, 1, 1)
        token = [vectors.requires_grad_() for vectors in loss.embed("boy")]

        def mean(token):
            return loss.errors(latents, f"a {PLACEHOLDER}", token, 3).double().mean()

        mean(token).backward()
        assert all(vectors.grad.any() for vectors in token)
        slope = sum(vectors.grad.square().sum() for vectors in token).sqrt()
        up, down = (mean([one + way * one.grad / slope for one in token]) for way in (1e-3, -1e-3))
    assert ((up - down) / 2e-3).item() == pytest.approx(slope.item(), rel=0.1)
    assert paint(exact) == page


@pytest.mark.parametrize("family", ["sdxl"])
def test_textual_inversion_switches_the_distilling_lora_off(exact, photos):
    def errors(painter):
        with loss_of(painter, Progress()) as loss:
            latents = loss.encode(Image.open(photos[0]))
            return loss.errors(latents, PLACEHOLDER, loss.embed("boy"), 3)

    base = load("tiny-sdxl", precision="float32", distilling_lora="")
    assert torch.allclose(errors(exact), errors(base))
    assert not errors(exact).requires_grad
    assert distance(paint(exact), paint(base)) > 1


@pytest.mark.parametrize("family", ["klein"])
def test_klein_says_that_it_learns_no_token(painter):
    with pytest.raises(FairyCraftError, match="cannot study"):
        painter.learn_token(MIA, [], 0, Progress())


@pytest.mark.parametrize(("family", "most"), [("lcm", 75), ("sdxl", 75), ("klein", 494)])
def test_a_long_prompt_is_never_cut_silently(painter, most):
    assert painter.fits("a" * most)
    assert not painter.fits("a" * (most + 1))
    progress = Progress()
    painter.paint(REQUEST.but(prompt="a" * (most + 1)), progress)
    assert "reads only the first" in progress.notices[0]
    with painter.denoising(
        REQUEST.but(prompt="a" * (most + 1)), [], None, for_a_face := Progress()
    ):
        assert for_a_face.notices == progress.notices


@pytest.mark.parametrize(("side", "grain", "layers"), [(512, 64, 4), (1024, 32, 3)])
def test_columns_reach_every_layer_upright_at_any_shape(side, grain, layers):
    subjects = [Subject("Mia", ["a", "b"], WHOLE.but(right=0.5))]
    for width, height in {native_size((width, 100), side, grain) for width in range(25, 400, 5)}:
        masks = subject_masks(subjects, torch.empty(1, 4, height // 8, width // 8))
        for cell in (8 * 2**layer for layer in range(layers)):
            rows, columns = height // cell, width // cell
            seen = IPAdapterMaskProcessor.downsample(masks.sum(1), 1, rows * columns, 1)
            seen = seen.reshape(rows, columns)
            assert torch.allclose(seen[:, : columns // 2], torch.tensor(1.0))
            assert not seen[:, -(columns // 2) :].any()
