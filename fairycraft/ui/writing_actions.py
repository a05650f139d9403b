"""What the desk may ask of the co-writer; see assets/app/cowriter.js."""

from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.studio.writing_jobs import WritingJobs
from fairycraft.writing.requests import BEST, QUICK, Amount, Caret, Manner, Request


class WritingActions:
    def __init__(self, studio: Studio) -> None:
        self._jobs = WritingJobs(studio)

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
        return self._jobs.suggest(book, page, caret, request, QUICK if quick else BEST)

    def think_ahead(
        self, book: str, page: str, before: str, after: str, direction: str, amount: Amount
    ) -> None:
        caret = _caret(book, page, before, after)
        self._jobs.work_ahead(book, page, caret, Request(direction, amount))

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
        return self._jobs.start(
            book, page, lambda cowriting: cowriting.rewrite(caret, selection, manner, direction)
        )

    def plan_story(self, book: str, page: str, length: int) -> str:
        return self._jobs.start(
            book, None, lambda cowriting: cowriting.plan_story(from_shelf(book), length)
        )

    def write_story(self, book: str, page: str, length: int) -> str:
        return self._jobs.start(
            book, None, lambda cowriting: cowriting.write_story(from_shelf(book), length)
        )


def _caret(book: str, page: str, before: str, after: str) -> Caret:
    story = from_shelf(book).load()
    return Caret(story, story.index_of(page), before, after)
