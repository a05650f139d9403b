"""What `doctor` says on computers that the tests lack: the libraries' answers are faked."""

import builtins
import platform
import sys
from types import ModuleType, SimpleNamespace

import llama_cpp
import pytest
import torch

from fairycraft.models.hardware import Hardware
from fairycraft.models.nvidia import Card
from fairycraft.studio.install_checks import advice

NVIDIA = Hardware(cores=8, ram_gb=32, gpu_gb=12, gpu_name="RTX 4070")
APPLE = Hardware(cores=8, ram_gb=16, gpu_gb=10, gpu_name="Apple GPU")
PLAIN = Hardware(cores=8, ram_gb=16)


@pytest.fixture
def libraries(monkeypatch):
    def fake(system, *, llama_on_gpu=True, obstacle="", capability=(8, 9), machine="arm64"):
        card = Card("RTX 4070", 12, 11, capability)
        monkeypatch.setattr("fairycraft.studio.install_checks.first_card", lambda: card)
        monkeypatch.setattr("fairycraft.studio.install_checks.torch_obstacle", lambda _: obstacle)
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "machine", lambda: machine)
        monkeypatch.setattr(platform, "version", lambda: "xnu-11215/RELEASE_ARM64_T8112")
        monkeypatch.setattr(llama_cpp, "llama_supports_gpu_offload", lambda: llama_on_gpu)
        device = torch.device("cpu" if obstacle else "cuda")
        monkeypatch.setattr("fairycraft.models.device.best_device", lambda: device)

    return fake


def test_nothing_is_said_when_all_is_in_use_or_there_is_no_gpu(libraries):
    libraries("Linux")
    assert list(advice(NVIDIA)) == []
    libraries("Linux", llama_on_gpu=False, obstacle="no CUDA")
    assert list(advice(PLAIN)) == []


def test_each_idle_library_gets_its_own_command(libraries):
    libraries("Windows", llama_on_gpu=False, obstacle="no CUDA")
    about_llama, about_torch = advice(NVIDIA)
    assert about_llama.startswith("llama.cpp is not using the RTX 4070")
    assert f"llama-cpp-python=={llama_cpp.__version__} " in about_llama
    assert about_llama.endswith("/llama-cpp-python/whl/cu130")
    assert about_torch.startswith("torch is not using the RTX 4070")
    assert f" torch=={torch.__version__.partition('+')[0]} torchvision==" in about_torch
    assert about_torch.endswith(" --index-url https://download.pytorch.org/whl/cu130")


def test_a_cuda_torch_that_finds_no_gpu_needs_a_driver_and_not_a_reinstall(libraries):
    libraries("Linux", obstacle="old driver")
    [cure] = advice(NVIDIA)
    assert "driver" in cure
    assert "pip" not in cure


@pytest.mark.parametrize(("capability", "ending"), [((6, 1), "/whl/cu126"), ((3, 5), "processor.")])
def test_an_old_card_is_sent_to_a_build_that_has_its_kernels(libraries, capability, ending):
    libraries("Linux", obstacle="no kernels", capability=capability)
    [cure] = advice(NVIDIA)
    assert cure.endswith(ending)


def test_an_intel_python_on_apple_silicon_is_told_apart_from_a_native_one(libraries):
    libraries("Darwin", llama_on_gpu=False, machine="x86_64")
    [cure] = advice(PLAIN)
    assert "arm64 Python" in cure
    libraries("Darwin", llama_on_gpu=False)
    [cure] = advice(APPLE)
    assert cure.endswith("/whl/metal")


def test_doctor_prints_the_cure_for_an_intel_llama_that_will_not_load(
    libraries, fairycraft, monkeypatch
):
    def load(name, *arguments, usual=builtins.__import__, **named):
        if name == "fairycraft.models.llama":
            raise RuntimeError("incompatible architecture (have 'x86_64', need 'arm64')")
        return usual(name, *arguments, **named)

    libraries("Darwin")
    monkeypatch.setattr(builtins, "__import__", load)
    monkeypatch.setattr("fairycraft.models.catalogue.this_computer", lambda: APPLE)
    monkeypatch.setattr("fairycraft.studio.doctor.examine", lambda *_: [])
    report = fairycraft("doctor")
    assert "llama.cpp does not load: incompatible architecture" in report
    assert "/whl/metal\n" in report


def test_a_cuda_build_that_does_not_load_is_told_of_its_libraries(libraries, monkeypatch, tmp_path):
    libraries("Linux")
    (tmp_path / "libggml-cuda.so").touch()
    wheel = SimpleNamespace(locate_file=lambda _: tmp_path)
    monkeypatch.setattr("fairycraft.studio.install_checks.distribution", lambda _: wheel)

    def unloadable(name):
        raise RuntimeError("libcudart.so.13: cannot open shared object file")

    broken = ModuleType("fairycraft.models.llama")
    broken.__spec__, broken.__getattr__ = None, unloadable
    monkeypatch.setitem(sys.modules, broken.__name__, broken)
    [cure] = advice(PLAIN)
    assert "cuBLAS libraries: install NVIDIA's CUDA toolkit" in cure
