"""What is the same for every family: stopping, the safety checker, memory and faulty files."""

import shutil
from dataclasses import dataclass, field

import diffusers
import pytest
import tiny
import torch
from diffusers.models.autoencoders.vae import Decoder
from PIL import Image
from tiny.helpers import REQUEST, load, paint, run_out

from fairycraft.book.character import Character
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.models.device import best_precision
from fairycraft.painting.safety_checker import SafetyChecker
from fairycraft.progress import Progress

GREY, BRUSHED = Image.new("RGB", (64, 64), "grey"), Image.linear_gradient("L")
PATHS = {
    "paint": lambda painter, progress: painter.paint(REQUEST, progress),
    "img2img": lambda painter, progress: painter.img2img(GREY, REQUEST, progress),
    "inpaint": lambda painter, progress: painter.inpaint(GREY, BRUSHED, REQUEST, progress),
}
every_path = pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)


@dataclass
class Watched(Progress):
    """Records every step, and presses Stop at a chosen one."""

    stop_at: tuple[str, float] | None = None
    steps: list = field(default_factory=list)

    def step(self, label, fraction=None):
        self.steps.append((label, fraction))
        if (label, fraction) == self.stop_at:
            self.stop.set()
        super().step(label, fraction)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "Zoë's #1"
    tiny.tiny_models_toml(folder)
    return folder


@pytest.fixture
def painter(models, add_models):
    add_models(tiny.tiny_models_toml(models))
    return load("tiny")


@pytest.fixture
def own(models, add_models, tmp_path):
    """A copy of the tiny models that a test may spoil."""
    add_models(tiny.tiny_models_toml(shutil.copytree(models, tmp_path / "own")))
    return tmp_path / "own"


@pytest.fixture
def verdicts(monkeypatch):
    """The safety checker's next verdicts. When they run out, pictures pass."""
    script = []
    monkeypatch.setattr(SafetyChecker, "passes", lambda *_: script.pop(0) if script else True)
    return script


def test_the_request_decides_the_picture(painter):
    first = paint(painter)
    assert (first.mode, first.size) == ("RGB", REQUEST.size)
    assert paint(painter, seed=-8) != first
    assert paint(painter, prompt="a wolf") != first
    assert paint(painter, settings={"guidance": 3}) != first
    assert paint(painter) == first == paint(load("tiny"))
    assert paint(painter, size=(101, 67)).size == (101, 67)


@pytest.mark.parametrize(
    "file",
    [
        "painter/model_index.json",
        "painter/tokenizer/vocab.json",
        "painter/text_encoder/model.safetensors",
        "painter/unet/diffusion_pytorch_model.safetensors",
        "screen/config.json",
        "screen/model.safetensors",
    ],
)
@pytest.mark.parametrize("fault", ["missing", "truncated"])
def test_a_broken_folder_is_explained(own, file, fault):
    if fault == "missing":
        (own / file).unlink()
    else:
        (own / file).write_bytes((own / file).read_bytes()[:50])
    with pytest.raises(FairyCraftError, match=r"model tiny.*models\.toml"):
        load("tiny")


def test_a_tokenizer_without_a_vocabulary_is_refused(own):
    for name in ("vocab.json", "merges.txt"):
        (own / "painter/tokenizer" / name).unlink()
    with pytest.raises(FairyCraftError, match="incomplete"):
        load("tiny")


@pytest.mark.parametrize("settings", [{"steps": 0}, {"steps": 60}, {"scheduler": "Quick"}])
def test_unusable_settings_are_explained(painter, settings):
    with pytest.raises(FairyCraftError, match=r"setting.*models\.toml"):
        paint(painter, settings=settings)


def test_overflow_is_an_error_and_not_a_black_page(own):
    vae = diffusers.AutoencoderKL.from_pretrained(own / "painter/vae")
    vae = diffusers.AutoencoderKL.from_config(vae.config)
    vae.decoder.conv_in.bias.data[0] = torch.inf
    vae.save_pretrained(own / "painter/vae")
    with pytest.raises(FairyCraftError, match="overflowed"):
        paint(load("tiny"))


@every_path
def test_an_overflow_in_float16_is_retried_in_float32(own, path):
    vae = diffusers.AutoencoderKL.from_pretrained(own / "painter/vae")
    vae = diffusers.AutoencoderKL.from_config(vae.config)
    vae.decoder.conv_in.bias.data[0] = 1e5  # float16 ends at 65,504
    vae.save_pretrained(own / "painter/vae")
    progress = Progress()
    picture = path(load("tiny", precision="float16"), progress)
    assert picture == path(load("tiny", precision="float32"), Progress())
    assert "now works in float32" in progress.notices[0]


@pytest.mark.parametrize(
    ("device", "processor", "expected"),
    [
        ("cpu", {"avx2": True, "avx512_bf16": False}, torch.float32),
        ("cpu", {"avx512_bf16": True}, torch.bfloat16),
        ("cuda", {}, torch.float16),
        ("mps", {}, torch.float16),
    ],
)
def test_precision_suits_the_processor(monkeypatch, device, processor, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: processor)
    assert best_precision(torch.device(device)) == expected


def test_without_the_safety_checker_the_painter_does_not_run(own):
    shutil.rmtree(own / "screen")
    with pytest.raises(FairyCraftError, match="screen is not installed"):
        load("tiny")


def test_a_flagged_picture_is_replaced_the_same_way_each_time(painter, verdicts):
    flagged, progress = paint(painter), Progress()
    verdicts.append(False)
    replacement = painter.paint(REQUEST, progress)
    verdicts.append(False)
    assert paint(painter) == replacement != flagged
    assert "discarded" in progress.notices[0]


@every_path
def test_a_safety_checker_that_flags_everything_lets_nothing_through(own, path):
    tiny.save_screen(own / "screen", verdict="NSFW", embed_dim=12, depth=1)
    with pytest.raises(FairyCraftError, match="turned down 3 pictures"):
        path(load("tiny"), Progress())


def test_an_inpainted_part_is_checked_in_close_up_too(painter, verdicts):
    verdicts.extend([True, False] * 3)
    with pytest.raises(FairyCraftError, match="turned down"):
        PATHS["inpaint"](painter, Progress())


def test_inpainting_nothing_is_refused(painter):
    with pytest.raises(FairyCraftError, match="Nothing is brushed"):
        painter.inpaint(GREY, Image.new("L", GREY.size), REQUEST, Progress())


def test_a_minimal_entry_paints_and_says_what_likeness_needs(own, add_models, photo):
    add_models(f'[mine]\nrole = "painter"\npath = "{(own / "painter").as_posix()}"')
    painter, progress = load("mine", size=128), Watched()
    request = REQUEST.but(figures=[Character(name="Mia")])
    assert painter.paint(request, progress, {"Mia": [photo]}) == paint(painter)
    assert [fraction for _, fraction in progress.steps] == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])
    assert not painter.accepts_portraits
    assert "ip-adapter" in progress.notices[0]


def test_a_fourth_locked_character_is_left_out_with_a_notice(painter, photo):
    cast, progress = [Character(name=name) for name in "ABCD"], Progress()
    four = painter.paint(REQUEST.but(figures=cast), progress, {name: [photo] for name in "ABCD"})
    assert four == paint(painter, {name: [photo] for name in "ABC"}, figures=cast)
    assert "first 3 locked characters" in progress.notices[0]


def test_stop_ends_at_that_step_and_leaves_no_trace(painter, photo):
    page, progress = paint(painter), Watched(stop_at=("Painting", 0.4))
    with pytest.raises(Stopped):
        painter.paint(REQUEST.but(figures=[Character(name="Mia")]), progress, {"Mia": [photo]})
    assert progress.steps[-1] == progress.stop_at
    assert paint(painter) == page


@every_path
def test_short_of_memory_it_carries_on_and_says_so(painter, monkeypatch, path):
    page, progress = path(painter, Progress()), Progress()
    run_out(monkeypatch, diffusers.UNet2DConditionModel, "forward", {1})
    assert path(painter, progress) == page
    assert "ran out of memory" in progress.notices[0]


def test_short_of_memory_it_decodes_in_tiles(painter, monkeypatch):
    run_out(monkeypatch, diffusers.AutoencoderKL, "decode", {0})
    real, widths = Decoder.forward, []
    monkeypatch.setattr(
        Decoder, "forward", lambda self, tile: widths.append(tile.shape[-1]) or real(self, tile)
    )
    assert paint(painter, size=(640, 160), settings={"size": 320}).size == (640, 160)
    assert max(widths) == 32


def test_running_out_of_memory_for_good_is_explained(painter, monkeypatch):
    page = paint(painter)
    run_out(monkeypatch, diffusers.AutoencoderKL, "decode", range(99))
    with pytest.raises(FairyCraftError, match="not enough memory"):
        paint(painter)
    monkeypatch.undo()
    assert paint(painter) == page
