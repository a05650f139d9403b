"""What is said about a book's words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from fairycraft.book.schema import fingerprint

Kind = Literal[
    "book_length", "page_length", "long_sentence", "hard_word", "spelling", "rhyme", "metre"
]

_FEWEST_NOTES = 3


@dataclass(frozen=True)
class Note:
    page: int | None  # counted from 1; None for the whole book
    kind: Kind
    text: str  # the words that it is about, exactly as on the page
    note: str
    start: int = 0  # of `text`, in the page's
    choices: tuple[str, ...] = ()  # what could stand in place of `text`

    @property
    def key(self) -> str:
        """Dismisses it for as long as its words stay, wherever they move."""
        return fingerprint(self.kind, *self.text.casefold().split())


def worst(measured: Iterable[tuple[float, Note]], pages: int, pages_a_note: int = 4) -> list[Note]:
    """A few notes of one kind, or a book meant for an older reader would have one on every line."""
    most = max(_FEWEST_NOTES, pages // pages_a_note)
    return [note for _, note in sorted(measured, key=lambda one: -one[0])[:most]]
