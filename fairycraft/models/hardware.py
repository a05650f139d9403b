"""What this computer has, found without importing torch."""

import platform
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import psutil

_GB = 2**30


@dataclass(frozen=True)
class Hardware:
    cores: int
    ram_gb: float
    gpu_gb: float = 0
    gpu_name: str = ""
    # Whether these libraries, as installed, can use the GPU.
    llama_uses_gpu: bool = True
    torch_uses_gpu: bool = True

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
        return Hardware(cores, ram_gb, ram_gb * 2 / 3, "Apple GPU")
    gpu_gb, gpu_name = _nvidia_gpu()
    if not gpu_name:
        return Hardware(cores, ram_gb)
    # A plain torch wheel has CUDA on Linux and lacks it on Windows.
    build = version("torch").partition("+")[2] or (
        "cpu" if platform.system() == "Windows" else "cu"
    )
    return Hardware(cores, ram_gb, gpu_gb, gpu_name, _llama_uses_gpu(), build.startswith("cu"))


def _llama_uses_gpu() -> bool:
    try:
        from fairycraft.models.llama import runs_on_gpu
    except (RuntimeError, OSError):  # a CUDA build, without the CUDA runtime
        return False
    return runs_on_gpu()


def _nvidia_gpu() -> tuple[float, str]:
    if not shutil.which("nvidia-smi"):
        return 0, ""
    query = ["nvidia-smi", "--query-gpu=memory.total,name", "--format=csv,noheader,nounits"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, check=False, timeout=10)
    except subprocess.TimeoutExpired:  # its driver has hung
        return 0, ""
    mebibytes, _, name = answer.stdout.partition("\n")[0].partition(", ")
    return (round(int(mebibytes) / 1024), name) if mebibytes.isdigit() else (0, "")
