"""Whether llama.cpp and torch were built for this computer, and the command that mends each."""

import platform
from collections.abc import Iterator
from importlib.metadata import distribution, version
from pathlib import Path

from fairycraft.models.hardware import Hardware
from fairycraft.models.nvidia import first_card, torch_obstacle

_REINSTALL = "pip install --force-reinstall --no-deps"
_LLAMA_BUILDS = "https://abetlen.github.io/llama-cpp-python/whl"
_TORCH_BUILDS = "https://download.pytorch.org/whl"
_LLAMA = "llama-cpp-python"
_NEEDS_CUDA = "Its CUDA build needs the cudart and cuBLAS libraries: install NVIDIA's CUDA toolkit."
_CUDA = "cu130"
_OLDER_CUDA = "cu126"  # it runs on drivers from 2023 on, and on cards back to the GTX 9xx
_OLDEST_CARDS = {_CUDA: (7, 5), _OLDER_CUDA: (5, 0)}


def advice(hardware: Hardware) -> Iterator[str]:
    # Under Rosetta the processor is reported as Intel's, but the kernel still gives its own name.
    if _is_a_mac() and platform.machine() != "arm64" and "ARM64" in platform.version():
        yield (
            "This is an Intel Python on Apple Silicon, so it is slow and cannot use the GPU. "
            "Install an arm64 Python, then install FairyCraft again with it."
        )
        return
    yield from _about_llama(hardware.gpu_name)
    if hardware.gpu_name:
        yield from _about_torch(hardware.gpu_name)


def _about_llama(gpu: str) -> Iterator[str]:
    for_the_gpu = _reinstall_llama("metal" if _is_a_mac() else _CUDA)
    try:
        from fairycraft.models.llama import runs_on_gpu
    except (RuntimeError, OSError) as error:  # such as an Intel build, or one that lacks CUDA
        plain = for_the_gpu if _is_a_mac() else _reinstall_llama("cpu")
        is_for_cuda = any(Path(str(distribution(_LLAMA).locate_file("llama_cpp"))).rglob("*cuda*"))
        cure = f"{_NEEDS_CUDA} Or replace" if is_for_cuda else "Replace"
        yield f"llama.cpp does not load: {error}\n{cure} it with a build that does:\n  {plain}"
        return
    if gpu and not runs_on_gpu():
        first = "" if _is_a_mac() else " Install NVIDIA's CUDA 13 toolkit first."
        yield f"llama.cpp is not using the {gpu}.{first} Replace it:\n  {for_the_gpu}"


def _about_torch(gpu: str) -> Iterator[str]:
    import torch

    from fairycraft.models.device import best_device

    if best_device().type == "cpu":
        cure = "Update macOS." if _is_a_mac() else _nvidia_cure(torch.version.cuda)
        yield f"torch is not using the {gpu}. {cure}"


def _nvidia_cure(cuda: str | None) -> str:
    if not (card := first_card()) or not (obstacle := torch_obstacle(card)):
        return "Its driver does not answer. Restart the computer, or install the driver again."
    builds = [
        name for name, oldest in _OLDEST_CARDS.items() if (card.capability or oldest) >= oldest
    ]
    if not builds:
        return "The card is too old for it, so pictures are painted on the processor."
    if obstacle == "old driver" and builds[0] == _CUDA:
        return f"Update NVIDIA's driver to one that supports CUDA {cuda}."
    both = f"{_as_installed('torch')} {_as_installed('torchvision')}"
    # With its dependencies, since on Linux each build needs its own CUDA libraries.
    index = f"{_TORCH_BUILDS}/{builds[0]}"
    return f"Replace it:\n  pip install --force-reinstall {both} --index-url {index}"


def _reinstall_llama(build: str) -> str:
    return (
        f"{_REINSTALL} {_as_installed(_LLAMA)} --only-binary {_LLAMA} "
        f"--extra-index-url {_LLAMA_BUILDS}/{build}"
    )


def _as_installed(name: str) -> str:
    """The same release, less any mark of its build such as "+cpu"."""
    return f"{name}=={version(name).partition('+')[0]}"


def _is_a_mac() -> bool:
    return platform.system() == "Darwin"
