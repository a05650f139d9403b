"""What is read aloud: the cover's words, then each page's, sentence by sentence."""

from functools import lru_cache
from typing import NamedTuple

from fairycraft.book import prose
from fairycraft.book.language import language_of
from fairycraft.book.model import MOST_PAGES, Book, Page, Recording
from fairycraft.book.schema import fingerprint
from fairycraft.publishing.typesetting import tidy

TITLE = 0  # the cover's number


class Script(NamedTuple):
    page: Page
    number: int
    sentences: tuple[str, ...]  # together they have every printed letter, in order

    @property
    def name(self) -> str:
        return "the title" if self.number == TITLE else f"page {self.number}"

    @property
    def source(self) -> str:
        """Punctuation and capitals do not put a recording out of date."""
        return fingerprint(*prose.words(" ".join(self.sentences).casefold().replace("’", "'")))

    @property
    def recording(self) -> Recording | None:
        """The newest one of these words."""
        return next((one for one in self.page.recordings[::-1] if one.source == self.source), None)


def scripts_of(book: Book) -> list[Script]:
    """For the cover and the pages that have words."""
    language = language_of(book)
    titles = filter(None, map(tidy, (book.title, book.subtitle, book.author)))
    scripts = [Script(book.cover, TITLE, tuple(titles))]
    scripts += [
        Script(page, number, _sentences(page.text, language))
        for number, page in enumerate(book.pages, 1)
    ]
    return [one for one in scripts if any(map(prose.words, one.sentences))]


def letters_in(text: str) -> int:
    """All but the spaces, which the layout adds and drops."""
    return len("".join(text.split()))


@lru_cache(maxsize=MOST_PAGES)
def _sentences(text: str, language: str) -> tuple[str, ...]:
    return tuple(prose.sentences(tidy(text), language))
