"""What both sides are asked for, and how they are timed."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil
from PIL.Image import Image

# Each picture of a row has its own prompt and seed, so nothing is remembered from the last.
PROMPTS = ("a shepherd boy on a hill", "a wolf in a dark wood", "sheep by a village well")


@dataclass(frozen=True)
class Course:
    painter: str  # its id in models.toml
    home: Path
    size: int
    steps: int
    guidance: float
    rounds: int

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
        with _peaks() as peaks:
            for seed in range(rounds):
                started = perf_counter()
                results.append(work(PROMPTS[seed % len(PROMPTS)], seed))
                seconds.append(perf_counter() - started)
        self.rows[row] = {"seconds": median(seconds), **peaks}
        return results

    def __getitem__(self, row: str) -> float:
        return self.rows[row]["seconds"]


@contextmanager
def _peaks() -> Iterator[dict[str, float]]:
    """The resident set, mapped files included, every 10 ms; and all that torch holds of a GPU."""
    process, done, peaks = psutil.Process(), threading.Event(), {}
    resident = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            resident.append(process.memory_info().rss)

    if cuda := _cuda():
        cuda.reset_peak_memory_stats()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peaks
    finally:
        done.set()
    peaks["peak_gb"] = max(resident) / 1e9
    if cuda := _cuda():
        peaks["gpu_gb"] = cuda.max_memory_reserved() / 1e9


def _cuda():
    """Never imports torch, since that is part of the wait for the first picture."""
    torch = sys.modules.get("torch")
    return torch.cuda if torch and torch.cuda.is_initialized() else None
