"""Writing with the language model: suggestions, rewrites, rankings and whole stories."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import MOST_PAGES, Book, Outline, Page, Run
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.progress import Progress
from fairycraft.studio.seeds import seeded_rng
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing import rewrites, stories
from fairycraft.writing.cowriter import CoWriter
from fairycraft.writing.ranking import Suggestion, weights_of
from fairycraft.writing.requests import BEST, Caret, Effort, Manner, Request
from fairycraft.writing.suggestions import suggestion
from fairycraft.writing.surroundings import Surroundings


@dataclass(frozen=True)
class CoWriting:
    tools: Toolbox
    progress: Progress
    seed: int | None = None

    def suggest(self, caret: Caret, request: Request, effort: Effort = BEST) -> list[Suggestion]:
        with self.cowriter(caret.book, "Thinking") as cowriter:
            return cowriter.write(suggestion(cowriter, caret, request), effort)

    def rewrite(
        self, caret: Caret, selection: str, manner: Manner, direction: str
    ) -> list[Suggestion]:
        with self.cowriter(caret.book, "Rewriting") as cowriter:
            task = rewrites.rewrite(cowriter, caret, selection, manner, direction)
            return cowriter.write(task, rewrites.EFFORT)

    def assess(
        self, book: Book, context: str, candidates: Sequence[str]
    ) -> list[Suggestion | None]:
        with self.cowriter(book, "Ranking") as cowriter:
            return cowriter.assess(candidates, Surroundings(context, book.age))

    def plan_story(self, folder: BookFolder, pages: int) -> None:
        """Give each of so many pages a beat. Those that the machine planned before are replaced."""
        seen = folder.load()
        _first_unfinished(seen, pages)
        with self.cowriter(seen, "Planning the story") as cowriter:
            outline = stories.outline(cowriter, seen, pages)

        def outlined(book: Book) -> Book:
            if book.outline != seen.outline:
                raise Stopped  # the writer has taken over
            return book.but(outline=outline)

        folder.change(outlined)

    def write_story(self, folder: BookFolder, pages: int) -> None:
        """Write on from where the text stops, to finish on page `pages`.

        Every page is saved as it comes, so the writer can stop this and take over.
        """
        book = folder.load()
        first = _first_unfinished(book, pages)
        if len(book.beats) == pages and all(book.beats[first:]):
            outline = (book.outline or Outline()).but(pages=pages)
            folder.change(lambda book: book.but(outline=outline))
        else:
            self.plan_story(folder, pages)
        for index in range(first, pages):
            # Borrowed a page at a time, so that a picture can be planned in between.
            with self.cowriter(book, f"Writing page {index + 1} of {pages}", index) as cowriter:
                self.progress.fraction = index / pages
                _write_page(cowriter, folder, index, is_last=index == pages - 1)

    @contextmanager
    def cowriter(self, book: Book, label: str, *salt: int) -> Iterator[CoWriter]:
        embed = self.tools.embedder(self.progress)
        with self.tools.llm(self.progress) as llm:
            self.progress.step(label)
            yield CoWriter(
                llm, embed, weights_of(book), seeded_rng(self.seed, *salt), self.progress
            )


def _first_unfinished(book: Book, pages: int) -> int:
    """The last page with words, or else the first. It must be among so many `pages`."""
    first = max((n for n, page in enumerate(book.pages) if page.text.strip()), default=0)
    if not first < pages <= MOST_PAGES:
        raise FairyCraftError(f"Choose a last page from {first + 1} to {MOST_PAGES}.")
    return first


def _write_page(cowriter: CoWriter, folder: BookFolder, index: int, is_last: bool) -> None:
    seen = folder.load()
    index = min(index, len(seen.pages))  # the writer may have deleted some
    begun = seen.pages[index] if index < len(seen.pages) else Page()
    text = stories.page(cowriter, Caret(seen, index, begun.text), is_last)
    cowriter.progress.check()

    def written(book: Book) -> Book:
        if index == len(seen.pages):
            book = book.but(pages=(*book.pages, begun))
        if book.page(begun.id).text != begun.text:
            raise Stopped  # the writer has taken over
        return book.with_page(begun.id, lambda page: page.followed_by(Run(text=text, machine=True)))

    folder.change(written)
