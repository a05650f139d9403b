"""Queueing the co-writer's work, and working ahead on the suggestion that is likely to be next."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from fairycraft.progress import Progress
from fairycraft.studio.studio import Studio
from fairycraft.writing.requests import BEST, Caret, Effort, Request

if TYPE_CHECKING:
    from fairycraft.studio.cowriting import CoWriting

Work = Callable[["CoWriting"], object]


class WritingJobs:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        # Drawn before it is needed, so that `--seed` gives the same words however long one pauses.
        self._seed = studio.next_seed()

    def start(self, book: str, page: str | None, work: Work, key: object = None) -> str:
        """Gives the job's id. The newest request is the one that counts, so others are stopped."""
        job, self._seed = self._seeded(work), self._studio.next_seed()
        self._studio.jobs.stop(book, "writing")
        return self._studio.jobs.start("writing", book, job, page, key).id

    def suggest(self, book: str, page: str, caret: Caret, request: Request, effort: Effort) -> str:
        return self.start(book, page, *self._suggesting(page, caret, request, effort))

    def work_ahead(self, book: str, page: str, caret: Caret, request: Request) -> None:
        """Make ready what `suggest` would give. A pause in typing is no reason to download."""
        if self._studio.tools.is_installed("writer", "embedder"):
            work, key = self._suggesting(page, caret, request, BEST)
            self._studio.jobs.work_ahead("writing", book, self._seeded(work), page, key)

    def _suggesting(
        self, page: str, caret: Caret, request: Request, effort: Effort
    ) -> tuple[Work, object]:
        """The work, and all that its answer depends on."""
        model = self._studio.tools.model("writer")
        key = (self._seed, model, page, request, effort, caret.surroundings)
        return lambda cowriting: cowriting.suggest(caret, request, effort), key

    def _seeded(self, work: Work) -> Callable[[Progress], object]:
        seed = self._seed

        def job(progress: Progress) -> object:
            from fairycraft.studio.cowriting import CoWriting  # slow, so not as the app starts

            return work(CoWriting(self._studio.tools, progress, seed))

        return job
