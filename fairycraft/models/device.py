"""Where torch runs a model, at what precision, and with how much memory."""

import gc
import warnings
from math import inf

import torch

from fairycraft.models.nvidia import has_kernels_for


def best_device() -> torch.device:
    with warnings.catch_warnings(action="ignore"):  # `doctor` explains an old driver or card
        if torch.cuda.is_available() and has_kernels_for(
            torch.cuda.get_device_capability(), torch.cuda.get_arch_list()
        ):
            return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def best_precision(device: torch.device) -> torch.dtype:
    if device.type != "cpu":
        return torch.float16
    # Without instructions of its own, bfloat16 is emulated and slower than float32.
    processor = torch.cpu.get_capabilities()
    native = processor.get("avx512_bf16") or processor.get("amx_bf16")
    return torch.bfloat16 if native else torch.float32


def free_memory(device: torch.device) -> float:
    """The bytes that torch can still take on an NVIDIA card. Other devices set no limit."""
    if device.type != "cuda":
        return inf
    free, total = torch.cuda.mem_get_info()
    allowed = torch.cuda.get_per_process_memory_fraction() * total
    return min(free + torch.cuda.memory_reserved(), allowed) - torch.cuda.memory_allocated()


def release_memory() -> None:
    """Hand back to the system what no tensor uses any more."""
    gc.collect()
    torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
