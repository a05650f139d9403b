"""Offloading changes no picture. It is checked on an NVIDIA card, or else on a simulated one."""

import diffusers
import pytest
import tiny
import torch
from PIL import Image
from tiny.card import CARD, SimulatedCard
from tiny.helpers import REQUEST, distance, limit_memory, load, paint, run_out

from fairycraft.book.character import Character
from fairycraft.book.composition import Composition
from fairycraft.errors import Stopped
from fairycraft.painting.diffusion.cuda_kernels import optimise_group_norms
from fairycraft.painting.latents import PLACEHOLDER
from fairycraft.progress import Progress

ON_CUDA = torch.cuda.is_available()
needs_cuda = pytest.mark.skipif(not ON_CUDA, reason="needs an NVIDIA card")
# Without a card, only the wiring is left to check, which the other two families share.
every_family = pytest.mark.parametrize("family", tiny.FAMILIES if ON_CUDA else ["sdxl", "klein"])
MIA, TOM = Character(name="Mia"), Character(name="Tom")


@pytest.fixture
def card(models, monkeypatch):
    if ON_CUDA:
        yield
        return
    for module in ("diffusion.checkpoint", "safety_checker"):
        monkeypatch.setattr(f"fairycraft.painting.{module}.best_device", lambda: CARD)
    # Gradient checkpointing compares devices, and notes the first where the simulation is off.
    checks = torch.utils.checkpoint._allowed_determinism_checks_to_fns
    monkeypatch.setitem(checks, "default", checks["none"])
    with SimulatedCard():
        yield


def every_kind_of_picture(painter, photo, folder):
    progress, request = Progress(), REQUEST.but(settings={"steps": 2})
    page = painter.paint(request, progress)
    pair = request.but(figures=[MIA, TOM])
    pictures = [
        page,
        painter.paint(pair, progress, {"Mia": [photo], "Tom": [photo, photo]}),
        painter.img2img(page, request, progress),
        painter.inpaint(page, Image.linear_gradient("L"), request, progress),
    ]
    sketched = request.but(composition=Composition(), settings={"steps": 2, "sketch": "always"})
    pictures.append(painter.paint(sketched, progress))
    if draft := painter.draft(request, progress):
        (folder / "latent").write_bytes(draft.latent)
        pictures += [draft.picture, painter.finish(folder / "latent", request.size, progress)]
    with painter.denoising(request, [photo], None, progress) as loop:
        face = loop.denoise_face(loop.encode(page), 0.68, 1, lambda step: step.latents)
        pictures.append(loop.decode(face))
    assert not progress.notices
    return pictures


def learned(painter, photo, progress=None):
    return painter.learn_token(MIA, [Image.open(photo)], 1, progress or Progress())


def networks(painter):
    return [*painter._family.text_encoders, painter._family.denoiser]


@pytest.mark.parametrize("family", ["klein"])
def test_the_card_refuses_a_layer_that_was_left_behind(family, card):
    painter = load("tiny-klein", precision="float32")
    weight = painter._family.denoiser.proj_out.weight
    weight.data = weight.data.cpu()
    with pytest.raises(RuntimeError, match="device"):
        paint(painter)


@every_family
def test_every_kind_of_picture_is_the_same_offloaded(family, card, photo, tmp_path, monkeypatch):
    resident = load(f"tiny-{family}", precision="float32")
    pictures = every_kind_of_picture(resident, photo, tmp_path)
    limit_memory(monkeypatch, 0)
    offloaded = load(f"tiny-{family}", precision="float32")
    assert max(map(distance, pictures, every_kind_of_picture(offloaded, photo, tmp_path))) <= 1
    assert all(map(resident._family.offloader.is_resident, networks(resident)))
    assert not any(map(offloaded._family.offloader.is_resident, networks(offloaded)))


@pytest.mark.parametrize("family", ["klein"])
def test_a_card_that_is_a_little_short_keeps_the_denoiser(family, models, monkeypatch):
    roomy = load("tiny-klein")
    pipeline = roomy._family.pipeline
    kept = sum(one.nbytes for part in (*networks(roomy), pipeline.vae) for one in part.parameters())
    limit_memory(monkeypatch, kept + roomy._family.working_bytes(roomy._recipe({})) - 100)
    painter, progress = load("tiny-klein"), Progress()
    is_resident = painter._family.offloader.is_resident
    assert list(map(is_resident, networks(painter))) == [False, True]

    run_out(monkeypatch, diffusers.Flux2Transformer2DModel, "forward", {1})
    assert distance(painter.paint(REQUEST, progress), paint(roomy)) <= 1
    assert list(map(is_resident, networks(painter))) == [False, False]
    assert "ran out of memory" in progress.notices[0]


@pytest.mark.parametrize("family", ["lcm", "sd15", "sdxl"] if ON_CUDA else ["sdxl"])
def test_a_deep_lock_keeps_the_text_encoders_on_the_card(family, card, photo, monkeypatch):
    class Watching(Progress):
        def step(self, label, fraction=None):
            residents.append(list(map(painter._family.offloader.is_resident, networks(painter))))

    settings = {"size": 64, "learn_steps": 2, "precision": "float32"}
    roomy, residents = learned(load(f"tiny-{family}", **settings), photo), []
    limit_memory(monkeypatch, 0)
    painter = load(f"tiny-{family}", **settings)
    run_out(monkeypatch, torch.autograd, "backward", {1})
    token = learned(painter, photo, progress := Watching())
    assert all(torch.allclose(*pair, atol=1e-3) for pair in zip(token, roomy, strict=True))
    assert residents[-1] == [True] * len(token) + [False]
    assert "ran out of memory" in progress.notices[0]


@needs_cuda
@every_family
def test_cuda_graphs_give_the_pictures_of_plain_launches(family, models, photo, tmp_path):
    graphed, plain = load(f"tiny-{family}"), load(f"tiny-{family}")
    plain._family.graphs._usable = False
    expected = every_kind_of_picture(plain, photo, tmp_path)
    for _ in range(2):
        assert max(map(distance, expected, every_kind_of_picture(graphed, photo, tmp_path))) <= 1
    assert graphed._family.graphs._graphs
    assert distance(paint(graphed, prompt="a wolf"), paint(plain, prompt="a wolf")) <= 1


@needs_cuda
@pytest.mark.parametrize("family", ["lcm", "sd15", "sdxl"])
@pytest.mark.parametrize("offloaded", [False, True])
def test_a_token_is_learned_and_used_in_float16(family, models, photo, monkeypatch, offloaded):
    def face(token):
        with painter.denoising(REQUEST.but(prompt=PLACEHOLDER), [], token, progress) as loop:
            return loop.denoise_face(loop.empty_latents((64, 64)), 1, 1, lambda step: step.latents)

    if offloaded:
        limit_memory(monkeypatch, 0)
    painter, progress = load(f"tiny-{family}", learn_steps=3), Progress()
    token = learned(painter, photo, progress)
    assert not torch.equal(face(token), face([-part for part in token]))
    assert not progress.notices


@needs_cuda
@every_family
def test_stop_gives_back_the_cards_memory(family, models, photo, monkeypatch):
    class Impatient(Progress):
        def step(self, label, fraction=None):
            if fraction:
                raise Stopped

    limit_memory(monkeypatch, 0)  # so that nothing is cached
    painter, request = load(f"tiny-{family}"), REQUEST.but(figures=[MIA])
    painter.paint(request, Progress(), {"Mia": [photo]})
    before = torch.cuda.memory_allocated()
    with pytest.raises(Stopped):
        painter.paint(request, Impatient(), {"Mia": [photo]})
    assert torch.cuda.memory_allocated() <= before


@needs_cuda
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@torch.no_grad()
def test_the_cuda_group_norm_equals_torchs_own(dtype):
    norm = torch.nn.GroupNorm(32, 128, device="cuda", dtype=dtype)
    for weights in norm.parameters():
        weights.normal_()
    # The variance is beyond float16's range, as in a VAE.
    maps = 500 * (torch.randn(2, 128, 96, 128) + torch.randn(2, 128, 1, 1)).to("cuda", dtype)
    exact = torch.group_norm(maps.double(), 32, norm.weight.double(), norm.bias.double(), norm.eps)
    optimise_group_norms(norm)
    assert (norm(maps) - exact).norm() / exact.norm() < max(torch.finfo(dtype).eps, 1e-5)
