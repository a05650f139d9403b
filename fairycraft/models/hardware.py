"""What this computer has, found without importing torch."""

import platform
from dataclasses import dataclass
from functools import cache

import psutil

from fairycraft.models.nvidia import first_card, torch_obstacle

_GB = 2**30
_FIRST_WITH_BFLOAT16 = 8, 0  # RTX 30xx


@dataclass(frozen=True)
class Hardware:
    cores: int
    ram_gb: float
    gpu_gb: float = 0
    gpu_name: str = ""
    # Whether these libraries, as installed, can use the GPU.
    llama_uses_gpu: bool = True
    torch_uses_gpu: bool = True
    unified_memory: bool = False  # the GPU's memory is part of `ram_gb`, so nothing is offloaded
    gpu_has_bfloat16: bool = True

    def __str__(self) -> str:
        gpu = f"{self.gpu_name} with {self.gpu_gb:.0f} GB" if self.gpu_name else "no GPU"
        if not (self.llama_uses_gpu and self.torch_uses_gpu):
            gpu += " (not fully in use; see `fairycraft doctor`)"
        return f"{self.cores} cores, {self.ram_gb:.0f} GB of memory, {gpu}"


@cache
def this_computer() -> Hardware:
    # Rounded, because an "8 GB" machine reports a little less.
    ram_gb = round(psutil.virtual_memory().total / _GB)
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(process := psutil.Process(), "cpu_affinity"):  # not on macOS
        cores = min(cores, len(process.cpu_affinity()))
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        # Metal may use about two thirds of the unified memory.
        return Hardware(cores, ram_gb, ram_gb * 2 / 3, "Apple GPU", unified_memory=True)
    if not (card := first_card()):
        return Hardware(cores, ram_gb)
    return Hardware(
        cores,
        ram_gb,
        round(card.total_gb),
        card.name,
        llama_uses_gpu=_llama_uses_gpu(),
        torch_uses_gpu=not torch_obstacle(card),
        gpu_has_bfloat16=(card.capability or (0, 0)) >= _FIRST_WITH_BFLOAT16,
    )


def _llama_uses_gpu() -> bool:
    try:
        from fairycraft.models.llama import runs_on_gpu
    except (ImportError, RuntimeError, OSError):  # such as a CUDA build without the CUDA runtime
        return False
    return runs_on_gpu()
