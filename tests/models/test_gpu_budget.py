"""Which card can be used, and how it is shared. The driver's answers are faked."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from fairycraft.models import hardware, nvidia
from fairycraft.models.catalogue import Catalogue
from fairycraft.models.device import best_device
from fairycraft.models.hardware import Hardware
from fairycraft.models.llama import ALL_LAYERS, layers_within
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox


@pytest.fixture
def torch_build(tmp_path, monkeypatch):
    def install(cuda, architectures):
        (tmp_path / "version.py").write_text(f"debug = False\ncuda: Optional[str] = {cuda!r}\n")
        (tmp_path / "lib").mkdir()
        (tmp_path / "lib" / "torch_python.dll").write_bytes(b"MZ\0" + architectures + b"\0")
        monkeypatch.setattr(nvidia, "_torch_folder", lambda: tmp_path)

    return install


@pytest.mark.parametrize(
    ("cuda", "architectures", "driver", "capability", "obstacle"),
    [
        ("13.0", b"sm_75 sm_80 sm_86", 13, "8.9", ""),
        ("13.0", b"sm_75 sm_80 sm_86", 12, "8.9", "old driver"),
        ("13.0", b"sm_75 sm_80 sm_86", 13, "6.1", "no kernels"),
        ("12.6", b"sm_50 sm_60 sm_90", 13, "6.1", ""),
        ("12.6", b"sm_50 sm_60 sm_90", 13, "12.0", "no kernels"),
        ("12.6", b"sm_50 sm_90 compute_90", 13, "12.0", ""),
        (None, b"", 13, "8.9", "no CUDA"),
    ],
)
def test_the_driver_and_the_architectures_decide(
    torch_build, monkeypatch, cuda, architectures, driver, capability, obstacle
):
    torch_build(cuda, architectures)
    monkeypatch.setattr(nvidia, "_nvidia_smi", lambda _: f"12282, 11000, RTX, {capability}\n")
    monkeypatch.setattr(nvidia, "driver_cuda_version", lambda: driver)
    monkeypatch.setattr("platform.system", lambda: "Windows")
    assert nvidia.torch_obstacle(nvidia.first_card()) == obstacle
    computer = hardware.this_computer.__wrapped__()
    painter = Catalogue(Catalogue.load().models, computer).recommended()[1]
    assert computer.gpu_gb == 12
    assert (painter.id in ("sdxl-lightning", "flux2-klein")) == (not obstacle)


@pytest.mark.skipif(not torch.version.cuda, reason="this torch has no CUDA")
def test_torchs_own_architectures_are_read_without_importing_it():
    code = (
        "import sys; from fairycraft.models import hardware, nvidia; hardware.this_computer(); "
        "print(*nvidia._architectures(nvidia._torch_folder()), 'torch' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.split() == [*torch._C._cuda_getArchFlags().split(), "False"]


def test_a_card_without_kernels_is_not_used(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (6, 1))
    assert best_device().type != "cuda"
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 6))
    assert best_device().type == "cuda"


def test_layers_are_counted_with_their_cache(fetched):
    file = fetched("smollm2-135m").weights("*.gguf")  # 30 layers; a token's cache is 768 bytes each
    assert layers_within(0.5, file, 4096) == 0
    assert layers_within(2, file, 4096) == ALL_LAYERS
    assert layers_within(1.9, file, 2**17) == 10


@pytest.fixture
def loads(home, add_models, monkeypatch):
    """On an 8 GB card, the GB that each load of the language model is given, one layer for each."""
    (home / "mine.gguf").touch()
    add_models('[mine]\nrole = "writer"\npath = "mine.gguf"\nquality = 9')
    card, loads = SimpleNamespace(free_gb=7), []
    computer = Hardware(8, 32, 8, "RTX 4060")
    monkeypatch.setattr("fairycraft.models.catalogue.this_computer", lambda: computer)
    monkeypatch.setattr("fairycraft.studio.toolbox.first_card", lambda: card)
    monkeypatch.setattr("fairycraft.studio.toolbox.load_painter", lambda *_: None)
    monkeypatch.setattr("fairycraft.models.llama.layers_within", lambda gigabytes, *_: gigabytes)
    monkeypatch.setattr(
        "fairycraft.llm.llamacpp.LlamaCppModel",
        lambda model: loads.append(model.settings["gpu_layers"]),
    )
    return loads


def test_the_language_model_leaves_the_painter_its_share(loads, add_models):
    def write_and_paint():
        for _ in range(2):
            with tools.llm(Progress()):
                pass
            with tools.painter(tools.model("painter"), Progress()):
                pass

    tools = Toolbox()
    write_and_paint()
    assert loads == [7]  # all that is free, beside the collage painter
    add_models('[fetched]\nrole = "painter"\npath = "."\nquality = 9\ngpu_gb = 6')
    write_and_paint()
    assert loads == [7, 2]


def test_a_writers_own_gpu_layers_are_kept(loads, add_models):
    add_models("settings = { gpu_layers = 3 }")
    with Toolbox().llm(Progress()):
        assert loads == [3]
