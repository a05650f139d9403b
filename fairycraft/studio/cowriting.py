"""Writing with the language model: suggestions, rewrites, rankings and whole stories."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import MOST_PAGES, Book, Outline, Page, Run
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.progress import Progress
from fairycraft.studio.chance import dice
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing import story
from fairycraft.writing.continuing import continuation
from fairycraft.writing.cowriter import CoWriter
from fairycraft.writing.criteria import weights_of
from fairycraft.writing.features import Setting
from fairycraft.writing.ranking import Suggestion
from fairycraft.writing.rewriting import rewriting
from fairycraft.writing.wishes import BEST, Caret, Effort, Manner, Wish


@dataclass(frozen=True)
class CoWriting:
    tools: Toolbox
    progress: Progress
    seed: int | None = None

    def suggest(self, caret: Caret, wish: Wish, effort: Effort = BEST) -> list[Suggestion]:
        with self.cowriter(caret.book, "Thinking") as cowriter:
            return cowriter.write(continuation(cowriter, caret, wish), effort)

    def rewrite(
        self, caret: Caret, selection: str, manner: Manner, direction: str
    ) -> list[Suggestion]:
        with self.cowriter(caret.book, "Rewriting") as cowriter:
            return cowriter.write(rewriting(cowriter, caret, selection, manner, direction), BEST)

    def assess(
        self, book: Book, context: str, candidates: Sequence[str]
    ) -> list[Suggestion | None]:
        with self.cowriter(book, "Ranking") as cowriter:
            return cowriter.assess(candidates, Setting(context, book.age))

    def write_story(self, folder: BookFolder, pages: int) -> None:
        """Write on from where the text stops, to finish on page `pages`.

        Every sentence is saved as it comes, so the writer can stop this and take over.
        """
        book = folder.load()
        written = [n for n, page in enumerate(book.pages) if page.text.strip()]
        first = written[-1] if written else 0
        if not first < pages <= MOST_PAGES:
            raise FairyCraftError(f"Choose a last page from {first + 1} to {MOST_PAGES}.")
        with self.cowriter(book, "Planning the story") as cowriter:
            outline = story.outline(cowriter, book, pages)
        folder.change(lambda book: book.but(outline=_completed(book.outline, outline)))
        for index in range(first, pages):
            # Borrowed a page at a time, so that a picture can be planned in between.
            with self.cowriter(book, f"Writing page {index + 1} of {pages}", index) as cowriter:
                self.progress.fraction = index / pages
                _write_page(cowriter, folder, index, is_last=index == pages - 1)

    @contextmanager
    def cowriter(self, book: Book, label: str, *salt: int) -> Iterator[CoWriter]:
        embed = self.tools.embedder(self.progress)
        with self.tools.writer(self.progress) as writer:
            self.progress.step(label)
            yield CoWriter(writer, embed, weights_of(book), dice(self.seed, *salt), self.progress)


def _completed(own: Outline | None, planned: Outline) -> Outline:
    """What the writer typed while the model was planning comes first."""
    typed = own.model_dump(exclude={"pages"}, exclude_defaults=True) if own else {}
    return planned.but(**typed)


def _write_page(cowriter: CoWriter, folder: BookFolder, index: int, is_last: bool) -> None:
    book = folder.load()
    if index >= len(book.pages):
        book = folder.change(lambda book: book.but(pages=(*book.pages, Page())))
    page = book.pages[min(index, len(book.pages) - 1)]
    for sentence in story.page_sentences(cowriter, Caret(book, index, page.text), is_last):
        cowriter.progress.check()
        page = _append(folder, page, sentence)


def _append(folder: BookFolder, seen: Page, sentence: str) -> Page:
    def extended(page: Page) -> Page:
        if page.text != seen.text:
            raise Stopped  # the writer has taken over
        return page.followed_by(Run(text=sentence, machine=True))

    return folder.change_page(seen.id, extended).page(seen.id)
