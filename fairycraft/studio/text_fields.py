"""Every piece of text in a book, each under a key, so that one edit can reach them all."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, TypeVar

from fairycraft.book.model import COVER, Book, Page, Run
from fairycraft.book.schema import Frozen

Runs = tuple[Run, ...]
Kind = Literal[
    "story",  # printed
    "translation",
    "credit",  # printed, and about the people who made the book
    "note",  # the writer's, and never printed
    "picture",  # plans, alt text and the cast, which say what the pictures show
]
_Owner = TypeVar("_Owner", bound=Frozen)
_Listed = Mapping[str, tuple[str, Kind]]  # each attribute's label and kind

_FRONT: _Listed = {
    "title": ("Title", "story"),
    "subtitle": ("Subtitle", "story"),
    "dedication": ("Dedication", "story"),
}
_BACK: _Listed = {
    "blurb": ("Blurb", "story"),
    "author": ("Author", "credit"),
    "about_author": ("About the author", "credit"),
    "copyright": ("Copyright notice", "credit"),
    "credits": ("Credits", "credit"),
    "notes": ("Notes for the co-writer", "note"),
}
_PAGE: _Listed = {
    "translation": ("translation", "translation"),
    "art_note": ("art note", "note"),
    "own_prompt": ("picture prompt", "note"),
}
_SCENE: _Listed = dict.fromkeys(("action", "place", "things"), ("plan", "picture"))
_MEMBER: _Listed = dict.fromkeys(("name", "aliases", "description"), ("in the cast", "picture"))


class TextField(NamedTuple):
    key: str
    label: str
    kind: Kind
    runs: Runs

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


def text_fields(book: Book) -> dict[str, TextField]:
    """By key, in reading order."""
    found: dict[str, TextField] = {}
    _edited(book, lambda field: found.setdefault(field.key, field).runs)
    return found


def with_texts(book: Book, texts: Mapping[str, Runs]) -> Book:
    return _edited(book, lambda field: texts.get(field.key, field.runs))


def _edited(book: Book, edit: Callable[[TextField], Runs]) -> Book:
    def text(key: str, label: str, kind: Kind, value: str) -> str:
        return "".join(run.text for run in edit(TextField(key, label, kind, (Run(text=value),))))

    def within(owner: _Owner, key: str, heading: str, listed: _Listed) -> _Owner:
        values: dict[str, object] = {}
        for name, (label, kind) in listed.items():
            value, own, label = getattr(owner, name), f"{key}/{name}", heading + label
            values[name] = (
                text(own, label, kind, value)
                if isinstance(value, str)
                else [text(f"{own}/{n}", label, kind, one) for n, one in enumerate(value)]
            )
        return owner.but(**values)

    def on_page(number: int, page: Page) -> Page:
        label = "Cover" if page.id == COVER else f"Page {number}"
        return within(
            page.but(
                runs=edit(TextField(page.id, label, "story", page.runs)),
                scene=page.scene and within(page.scene, page.id, f"{label}, ", _SCENE),
                pictures=[
                    within(one, one.file, f"{label}, ", {"alt": ("alt text", "picture")})
                    for one in page.pictures
                ],
            ),
            page.id,
            f"{label}, ",
            _PAGE,
        )

    book = within(book, "book", "", _FRONT)
    *pages, cover = (on_page(*numbered) for numbered in enumerate(book.pages_and_cover, 1))
    book = within(book.but(pages=pages, cover=cover), "book", "", _BACK)
    if outline := book.outline:
        beats = [
            within(beat, f"outline/{n}", f"Page {n}, ", {"text": ("outline", "note")})
            for n, beat in enumerate(outline.beats, 1)
        ]
        book = book.but(outline=outline.but(beats=beats))
    return book.but(cast=[within(one, one.id, f"{one.name}, ", _MEMBER) for one in book.cast])
