"""An NVIDIA card, its driver, and whether torch suits them, found without importing torch."""

import ctypes
import mmap
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

Capability = tuple[int, int]  # the card's generation: (6, 1) is a GTX 10xx
Obstacle = Literal["", "no CUDA", "old driver", "no kernels"]

_CUDA_VERSION = re.compile(r"""^cuda\b.*= ['"](\d+)\.""", re.MULTILINE)
_ARCHITECTURES = re.compile(rb"sm_\d+[a-z]?(?: (?:sm|compute)_\d+[a-z]?)+")


class Card(NamedTuple):
    name: str
    total_gb: float
    free_gb: float
    capability: Capability | None  # an old driver does not tell


def first_card() -> Card | None:
    for query in ("memory.total,memory.free,name,compute_cap", "memory.total,memory.free,name"):
        if found := re.match(r"(\d+), (\d+), ([^,\n]+)(?:, (\d+)\.(\d))?", _nvidia_smi(query)):
            total, free, name, major, minor = found.groups()
            capability = (int(major), int(minor)) if major else None
            return Card(name, int(total) / 1024, int(free) / 1024, capability)
    return None


def torch_obstacle(card: Card) -> Obstacle:
    """What keeps the installed torch from using `card`, read from torch's own files."""
    folder = _torch_folder()
    if not (built_for := _CUDA_VERSION.search((folder / "version.py").read_text("utf-8"))):
        return "no CUDA"
    if driver_cuda_version() < int(built_for[1]):
        return "old driver"
    architectures = _architectures(folder)
    if card.capability and architectures and not has_kernels_for(card.capability, architectures):
        return "no kernels"
    return ""


def has_kernels_for(capability: Capability, architectures: Sequence[str]) -> bool:
    """Machine code (sm_86) runs on later cards of its generation, and PTX on all later cards."""
    found = re.findall(r"(sm|compute)_(\d+)(\d)\b", " ".join(architectures))
    built = [(kind, (int(major), int(minor))) for kind, major, minor in found]
    return not built or any(  # a build for AMD cards lists neither kind
        target <= capability and (kind == "compute" or target[0] == capability[0])
        for kind, target in built
    )


def driver_cuda_version() -> int:
    """The newest major version of CUDA that the driver runs, or 0 without a driver."""
    version = ctypes.c_int()
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    driver.cuDriverGetVersion(ctypes.byref(version))
    return version.value // 1000


def _nvidia_smi(query: str) -> str:
    command = ["nvidia-smi", f"--query-gpu={query}", "--format=csv,noheader,nounits"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):  # there is no driver, or it has hung
        return ""


def _torch_folder() -> Path:
    spec = find_spec("torch")
    assert spec
    assert spec.origin
    return Path(spec.origin).parent


def _architectures(folder: Path) -> list[str]:
    """What `torch.cuda.get_arch_list` gives: one string in torch's binding to Python."""
    for library in (folder / "lib" / name for name in ("libtorch_python.so", "torch_python.dll")):
        if library.is_file():
            with (
                library.open("rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
            ):
                return b" ".join(_ARCHITECTURES.findall(content)).decode().split()
    return []
