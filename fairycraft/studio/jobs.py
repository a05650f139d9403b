"""Background work. Each lane has one worker, so writing never queues behind painting."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from secrets import token_hex
from threading import Event, Lock
from typing import Any, Generic, Literal, TypeVar, get_args

from fairycraft.errors import Stopped, explain
from fairycraft.progress import Progress

Lane = Literal["writing", "painting", "speaking", "errands", "downloads"]
Result = TypeVar("Result")

_REMEMBERED = 20  # finished jobs, kept for a page that is reloading


@dataclass
class Job(Generic[Result]):
    lane: Lane
    book: str
    subject: str | None  # a page's id, or "cast"; None for the whole book
    key: object = None  # equal for two jobs that would give the same result
    id: str = field(default_factory=lambda: token_hex(6))
    progress: Progress = field(default_factory=lambda: Progress(label="Waiting"))
    finished: Event = field(default_factory=Event)
    result: Result | None = None
    error: str = ""

    def run(self, work: Callable[[Progress], Result]) -> None:
        try:
            self.progress.check()
            self.result = work(self.progress)
        except Stopped:
            pass
        except Exception as error:
            self.error = explain(error)
        finally:
            self.finished.set()


class Jobs:
    def __init__(self) -> None:
        self._workers = {lane: ThreadPoolExecutor(1, lane) for lane in get_args(Lane)}
        self._jobs: list[Job[Any]] = []
        self._guess: Job[Any] | None = None  # work that nobody has asked for yet
        self._lock = Lock()

    def start(
        self,
        lane: Lane,
        book: str,
        work: Callable[[Progress], Result],
        subject: str | None = None,
        key: object = None,
    ) -> Job[Result]:
        """Queue `work`, unless it was worked ahead under the same `key`."""
        with self._lock:
            if job := self._guessed(book, key):
                self._guess = None
            else:
                self._give_way()
                job = self._queued(Job(lane, book, subject, key), work)
            done = [old for old in self._jobs if old.finished.is_set()]
            forgotten = {old.id for old in done[:-_REMEMBERED]}
            self._jobs = [*(old for old in self._jobs if old.id not in forgotten), job]
        return job

    def work_ahead(
        self, lane: Lane, book: str, work: Callable[[Progress], object], subject: str, key: object
    ) -> None:
        """Begin, unseen, what may soon be started. It gives way to anything that is asked for."""
        with self._lock:
            busy = any(job.lane != "downloads" and not job.finished.is_set() for job in self._jobs)
            if not busy and not self._guessed(book, key):
                self._give_way()
                self._guess = self._queued(Job(lane, book, subject, key), work)

    def of(self, book: str) -> list[Job[Any]]:
        return [job for job in self._jobs if job.book == book]

    def stop(self, book: str, kind: str) -> None:
        """Stop the book's jobs in one lane, or those on one subject."""
        for job in self.of(book):
            if kind in (job.lane, job.subject):
                job.progress.stop.set()

    def close(self) -> None:
        self._give_way()
        for job in self._jobs:
            job.progress.stop.set()
        for worker in self._workers.values():
            worker.shutdown()

    def _queued(self, job: Job[Any], work: Callable[[Progress], object]) -> Job[Any]:
        self._workers[job.lane].submit(job.run, work)
        return job

    def _guessed(self, book: str, key: object) -> Job[Any] | None:
        guess = self._guess
        return (
            guess if guess and (guess.book, guess.key) == (book, key) and not guess.error else None
        )

    def _give_way(self) -> None:
        """A finished guess is in nobody's way, and may still be wanted."""
        if self._guess and not self._guess.finished.is_set():
            self._guess.progress.stop.set()
            self._guess = None
