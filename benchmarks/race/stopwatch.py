"""What both sides are asked for, and how they are timed."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil
from PIL.Image import Image

# Each picture of a row has its own prompt and seed, so nothing is remembered from the last.
PROMPTS = ("a shepherd boy on a hill", "a wolf in a dark wood", "sheep by a village well")
_OUTSIDE_TORCH_GB = 1  # of a card: the CUDA context and the desktop


@dataclass(frozen=True)
class Course:
    painter: str  # its id in models.toml
    home: Path
    size: int
    steps: int
    guidance: float
    rounds: int
    precision: str = ""  # in place of each side's own choice
    card_gb: int | None = None  # a smaller card to keep within
    writer_gb: float = 0  # what the language model takes of that card

    def limit_gpu_memory(self) -> None:
        import torch

        if self.card_gb and torch.cuda.is_available():
            allowed = (self.card_gb - _OUTSIDE_TORCH_GB - self.writer_gb) * 2**30
            torch.cuda.set_per_process_memory_fraction(
                min(1, allowed / torch.cuda.mem_get_info()[1])
            )

    @property
    def book(self) -> Path:
        return self.home / "book"

    @property
    def portrait(self) -> Path:
        return next((self.book / "portraits").glob("*.jpg"))


@dataclass
class Stopwatch:
    rows: dict[str, dict[str, float]] = field(default_factory=dict)
    pictures: list[Image] = field(default_factory=list)  # of the plain pages, by seed
    notices: list[str] = field(default_factory=list)

    def time(self, row: str, work: Callable[[str, int], object], rounds: int = 1) -> list:
        """Records the median time of `work(prompt, seed)`, and gives its results."""
        results, seconds = [], []
        for seed in range(rounds):
            started = perf_counter()
            results.append(work(PROMPTS[seed % len(PROMPTS)], seed))
            seconds.append(perf_counter() - started)
        self.rows[row] = {"seconds": median(seconds), **_peaks()}
        return results

    def __getitem__(self, row: str) -> float:
        return self.rows[row]["seconds"]


def _peaks() -> dict[str, float]:
    """The most that this process has held so far, mapped files included, and of a GPU."""
    import torch

    if sys.platform == "win32":
        resident = psutil.Process().memory_info().peak_wset
    else:
        from resource import RUSAGE_SELF, getrusage

        resident = getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    on_gpu = (
        {"gpu_gb": torch.cuda.max_memory_reserved() / 2**30} if torch.cuda.is_available() else {}
    )
    return {"peak_gb": resident / 1e9, **on_gpu}
