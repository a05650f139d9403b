"""What the desk may ask of the co-writer; see assets/app/cowriter.js."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from fairycraft.progress import Progress
from fairycraft.studio.shelf import from_shelf
from fairycraft.ui.parts import Studio
from fairycraft.writing.requests import BEST, QUICK, Amount, Caret, Effort, Manner, Request

if TYPE_CHECKING:
    from fairycraft.studio.cowriting import CoWriting

Task = Callable[["CoWriting"], object]


class Pen:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        # Drawn before it is needed, so that `--seed` gives the same words however long one pauses.
        self._seed = studio.next_seed()

    def suggest(
        self,
        book: str,
        page: str,
        before: str,
        after: str,
        direction: str,
        amount: Amount,
        quick: bool,
    ) -> str:
        caret, request = _caret(book, page, before, after), Request(direction, amount)
        return self._start(
            book, page, *self._suggesting(page, caret, request, QUICK if quick else BEST)
        )

    def think_ahead(
        self, book: str, page: str, before: str, after: str, direction: str, amount: Amount
    ) -> None:
        """Make ready what `suggest` would give. A pause in typing is no reason to download."""
        if self._studio.tools.is_installed("writer", "embedder"):
            caret, request = _caret(book, page, before, after), Request(direction, amount)
            task, key = self._suggesting(page, caret, request, BEST)
            self._studio.jobs.work_ahead("writing", book, self._work(task), page, key)

    def rewrite(
        self,
        book: str,
        page: str,
        before: str,
        selection: str,
        after: str,
        direction: str,
        manner: Manner,
    ) -> str:
        caret = _caret(book, page, before, after)
        return self._start(book, page, lambda pen: pen.rewrite(caret, selection, manner, direction))

    def plan_story(self, book: str, page: str, length: int) -> str:
        return self._start(book, None, lambda pen: pen.plan_story(from_shelf(book), length))

    def write_story(self, book: str, page: str, length: int) -> str:
        return self._start(book, None, lambda pen: pen.write_story(from_shelf(book), length))

    def _suggesting(
        self, page: str, caret: Caret, request: Request, effort: Effort
    ) -> tuple[Task, object]:
        """The task, and all that its answer depends on."""
        key = (
            self._seed,
            self._studio.tools.model("writer"),
            page,
            request,
            effort,
            caret.surroundings,
        )
        return lambda pen: pen.suggest(caret, request, effort), key

    def _start(self, book: str, page: str | None, task: Task, key: object = None) -> str:
        work, self._seed = self._work(task), self._studio.next_seed()
        self._studio.jobs.stop(book, "writing")  # the newest request is the one that counts
        return self._studio.jobs.start("writing", book, work, page, key).id

    def _work(self, task: Task) -> Callable[[Progress], object]:
        seed = self._seed

        def work(progress: Progress) -> object:
            from fairycraft.studio.cowriting import CoWriting  # slow, so not as the app starts

            return task(CoWriting(self._studio.tools, progress, seed))

        return work


def _caret(book: str, page: str, before: str, after: str) -> Caret:
    story = from_shelf(book).load()
    return Caret(story, story.index_of(page), before, after)
