"""What a writer asks of the co-writer, and where. Plain data, so importing it loads no model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, get_args

from fairycraft.book.model import Book

Amount = Literal["sentence", "page", "ending"]
Manner = Literal["simpler", "shorter", "vivid", "as_told"]


def manner_of(how: str) -> Manner:
    """Anything but a manner's name is the writer's own instruction."""
    manners: tuple[Manner, ...] = get_args(Manner)
    return next((manner for manner in manners if manner == how.strip().lower()), "as_told")


@dataclass(frozen=True)
class Request:
    direction: str = ""  # in the writer's plain words: "a storm comes"
    amount: Amount = "sentence"


@dataclass(frozen=True)
class Effort:
    batches: tuple[int, ...]  # how many candidates are sampled together, batch after batch
    shown: int
    scored: bool = False  # whether the language model reads the candidates again, to rank them


BEST = Effort(batches=(2, 8), shown=3, scored=True)  # a small batch first, to have words on screen
QUICK = Effort(batches=(3,), shown=3)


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
    def earlier(self) -> dict[int, str]:
        """The words of the pages before this one, by index."""
        pages = enumerate(self.book.pages[: self.page])
        return {index: text for index, page in pages if (text := page.text.strip())}

    @cached_property
    def story(self) -> str:
        """Everything up to the caret."""
        return "\n\n".join([*self.earlier.values(), self.before]).strip()

    @cached_property
    def following(self) -> str:
        """Everything after the caret."""
        later = [page.text for page in self.book.pages[self.page + 1 :]]
        return "\n\n".join([self.after, *later]).strip()

    @property
    def surroundings(self) -> object:
        """Equal for two carets that the co-writer cannot tell apart: it sees no pictures."""
        settings = self.book.model_copy(update={"pages": ()})
        texts = [page.text for page in self.book.pages]
        return settings, texts, self.page, self.before, self.after
