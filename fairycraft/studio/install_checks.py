"""Whether llama.cpp and torch were built for this computer, and the command that mends each."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from fairycraft.models.hardware import Hardware

_REINSTALL = "pip install --force-reinstall --no-deps"
_LLAMA_BUILDS = "https://abetlen.github.io/llama-cpp-python/whl"
_TORCH_BUILDS = "https://download.pytorch.org/whl"
_CUDA = "cu130"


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
        yield f"llama.cpp does not load: {error}\nReplace it with a build that does:\n  {plain}"
        return
    if gpu and not runs_on_gpu():
        first = "" if _is_a_mac() else " Install NVIDIA's CUDA 13 toolkit first."
        yield f"llama.cpp is not using the {gpu}.{first} Replace it:\n  {for_the_gpu}"


def _about_torch(gpu: str) -> Iterator[str]:
    import torch

    from fairycraft.models.device import best_device

    if best_device().type != "cpu":
        return
    if _is_a_mac():
        cure = "Update macOS."
    elif torch.version.cuda:
        cure = f"Update NVIDIA's driver to one that supports CUDA {torch.version.cuda}."
    else:
        both = f"{_as_installed('torch')} {_as_installed('torchvision')}"
        cure = f"Replace it:\n  {_REINSTALL} {both} --index-url {_TORCH_BUILDS}/{_CUDA}"
    yield f"torch is not using the {gpu}. {cure}"


def _reinstall_llama(build: str) -> str:
    name = "llama-cpp-python"
    return (
        f"{_REINSTALL} {_as_installed(name)} --only-binary {name} "
        f"--extra-index-url {_LLAMA_BUILDS}/{build}"
    )


def _as_installed(name: str) -> str:
    """The same release, less any mark of its build such as "+cpu"."""
    return f"{name}=={version(name).partition('+')[0]}"


def _is_a_mac() -> bool:
    return platform.system() == "Darwin"
