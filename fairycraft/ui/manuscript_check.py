"""Before a manuscript becomes a book: what was understood, for the writer to correct."""

from dataclasses import asdict, dataclass
from secrets import token_hex
from typing import Annotated, Literal, get_args

from pydantic import Field

from fairycraft.book import language
from fairycraft.book.model import MOST_PAGES, OLDEST, YOUNGEST
from fairycraft.book.schema import Frozen
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import Choices, Source
from fairycraft.manuscript.document import Detail
from fairycraft.manuscript.pagination import page_range
from fairycraft.studio import shelf
from fairycraft.studio.importing import PageCorrection, book_from
from fairycraft.ui.parts import Json, book_address

_MOST_WAITING = 4
_MOST_SHOWN = 200  # pages, and things left out of each kind
_MOST_DOUBTED = 5000  # lines; each doubt costs a further reading

_Language = Literal["language", "second_language"]


@dataclass(frozen=True)
class Brought:
    sources: dict[str, Source]  # "file", "pasted" or both
    age: int | None  # if the writer chose one


class Answers(Frozen):
    source: Literal["file", "pasted", "both"] | None = None
    choices: Choices | None = None
    age: Annotated[int, Field(ge=YOUNGEST, le=OLDEST)] | None = None
    pages: int | None = None


def keep(waiting: dict[str, Brought], brought: Brought) -> str:
    """Hold it in memory until it is checked. Gives its key."""
    if len(brought.sources) == 1:
        _source(brought, Answers()).manuscript()  # an empty one is refused at once
    waiting[key := token_hex(8)] = brought
    for oldest in list(waiting)[:-_MOST_WAITING]:
        waiting.pop(oldest, None)
    return key


class ManuscriptCheck:
    def __init__(self, waiting: dict[str, Brought]) -> None:
        self._waiting = waiting

    def understand(self, key: str, answers: Answers) -> Json:
        brought = self._brought(key)
        if len(brought.sources) > 1 and not answers.source:
            return {"file": brought.sources["file"].name}
        source = _source(brought, answers)
        choices = answers.choices or source.usual
        manuscript = source.manuscript(choices)
        imported = book_from(manuscript, answers.age or brought.age, answers.pages)
        book, (fewest, most) = imported.book, page_range(manuscript)
        pages = [
            page.model_dump(include={"runs", *PageCorrection.model_fields})
            | {"text": page.text, "pictures": len(imported.pictures[page.id])}
            for page in book.pages[:_MOST_SHOWN]
        ]
        return {
            "details": book.model_dump(include={*get_args(Detail), *get_args(_Language)}),
            "languages": language.known(),
            "age": {"value": book.age, "min": YOUNGEST, "max": OLDEST},
            "count": {"value": len(book.pages), "min": fewest, "max": min(most, MOST_PAGES)},
            "pages": pages,
            "cover": {"note": book.cover.art_note, "pictures": len(manuscript.cover.pictures)},
            "choices": asdict(choices),
            "doubts": source.doubts(choices) if len(source.document.lines) <= _MOST_DOUBTED else {},
            "left_out": {
                kind: all_[:_MOST_SHOWN] for kind, all_ in imported.left_out_by_kind.items()
            },
        }

    def make(
        self,
        key: str,
        answers: Answers,
        details: dict[Detail | _Language, str],
        pages: dict[int, PageCorrection],
    ) -> str:
        """Gives the new book's address."""
        brought = self._brought(key)
        manuscript = _source(brought, answers).manuscript(answers.choices)
        imported = book_from(manuscript, answers.age or brought.age, answers.pages)
        tidied = {str(name): value.strip() for name, value in details.items()}
        folder = shelf.shelve_imported(imported.corrected(tidied, pages))
        self.forget(key)
        return book_address(folder)

    def forget(self, key: str) -> None:
        self._waiting.pop(key, None)

    def _brought(self, key: str) -> Brought:
        if key not in self._waiting:
            raise FairyCraftError("That story is no longer waiting. Bring it again.")
        return self._waiting[key]


def _source(brought: Brought, answers: Answers) -> Source:
    sources = brought.sources
    if len(sources) > 1 and answers.source == "both":
        return sources["file"].followed_by(sources["pasted"])
    return sources.get(answers.source or "") or next(iter(sources.values()))
