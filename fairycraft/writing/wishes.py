"""What a writer asks of the co-writer, and where. Plain data, so importing it loads no model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from fairycraft.book.model import Book

Stage = Literal["beginning", "middle", "end"]
Manner = Literal["simpler", "shorter", "vivid", "as_told"]


@dataclass(frozen=True)
class Wish:
    direction: str = ""  # in the writer's plain words: "a storm comes"
    rest_of_page: bool = False
    ending: bool = False


@dataclass(frozen=True)
class Effort:
    candidates: int
    shown: int
    streamed: bool = False


BEST = Effort(candidates=10, shown=3)
QUICK = Effort(candidates=3, shown=3, streamed=True)


@dataclass(frozen=True)
class Caret:
    """A place in a book, with the page's words on either side as the writer has them now."""

    book: Book
    page: int  # counted from 0
    before: str
    after: str = ""

    @classmethod
    def at_end(cls, book: Book) -> Self:
        return cls(book, len(book.pages) - 1, book.pages[-1].text)

    @cached_property
    def earlier(self) -> list[str]:
        return [text for page in self.book.pages[: self.page] if (text := page.text.strip())]

    @cached_property
    def story(self) -> str:
        """Everything up to the caret."""
        return "\n\n".join([*self.earlier, self.before]).strip()

    @cached_property
    def following(self) -> str:
        """Everything after the caret."""
        later = [page.text for page in self.book.pages[self.page + 1 :]]
        return "\n\n".join([self.after, *later]).strip()

    @property
    def stage(self) -> Stage | None:
        """Where the outline has got to: a quarter begins the story and a quarter ends it."""
        if self.book.outline is None:
            return None
        pages = max(self.book.outline.pages, len(self.book.pages))
        quarter = max(1, round(pages / 4))
        if self.page >= pages - quarter:
            return "end"
        return "beginning" if self.page < quarter else "middle"

    @property
    def plan(self) -> str:
        """The outline's sentence for this part of the story."""
        return str(getattr(self.book.outline, self.stage)) if self.stage else ""

    @property
    def surroundings(self) -> object:
        """Equal for two carets that the co-writer cannot tell apart: it sees no pictures."""
        settings = self.book.model_copy(update={"pages": ()})
        texts = [page.text for page in self.book.pages]
        return settings, texts, self.page, self.before, self.after
