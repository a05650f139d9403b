"""The bytes of book.json, which an editor may have saved, or a stranger made."""

import json
import re
from collections.abc import Iterable
from typing import IO

from pydantic import ValidationError

from fairycraft.book.character import Character
from fairycraft.book.migrations import migrated
from fairycraft.book.model import FORMAT, Book, Page
from fairycraft.book.schema import fingerprint
from fairycraft.errors import FairyCraftError

MOST_MEGABYTES = 100

# Size alone does not bound the memory: 100 MB of `{},` would parse to gigabytes.
_MOST_MARKS = {b"{": 500_000, b"[": 500_000, b",": 4_000_000}

# "hair" is format 1's. A value may be cut short by the end of the file.
_MEASURED = re.compile(
    rb'("(?:skin|hair|hair_colour|hair_length|hair_texture|facial_hair|beard|glasses)"\s*:\s*)'
    rb'(?:"[#\w]*"?|t\w*|f\w*)'
)


class Damaged(FairyCraftError):
    """The book cannot be understood."""


def encode(book: Book) -> bytes:
    content = book.model_dump_json(indent=1).encode()
    if _is_too_large(content):  # it could not be opened again
        raise FairyCraftError(
            f"The book has reached its limit of {MOST_MEGABYTES} MB of words and settings. "
            "Erase the pictures that you do not need, or go on in a second book."
        )
    return content


def read(file: IO[bytes]) -> bytes:
    """No more than it takes to tell that the file is too large."""
    return file.read(MOST_MEGABYTES * 10**6 + 1)


def decode(content: bytes, source: object) -> Book:
    """`source` is what a message calls the file."""
    if _is_too_large(content):
        raise FairyCraftError(
            f"{source} is too large: a book holds {MOST_MEGABYTES} MB of words and settings, "
            "or some 50,000 pictures. Split it into several books."
        )
    try:
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise FairyCraftError(
                f"{source} was saved by a newer FairyCraft. Update FairyCraft to open it."
            )
        book = Book.model_validate(migrated(stored))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Damaged(f"{source} is damaged{_place_of(error)}.") from error
    cast: dict[str, Character] = {}
    for member in book.cast:
        own = member.apart_from(cast.values()) if member.id in cast else member
        cast[own.id] = own
    return book.but(pages=_told_apart(book.pages), cast=tuple(cast.values()))


def format_of(content: bytes) -> int:
    """Of a file that can be decoded."""
    return int(json.loads(content)["format"])


def without_colours(content: bytes) -> bytes:
    """For a file too damaged to decode: what was measured on the characters' photos, taken out.

    A picture's figures mix that with what the writer chose, so every such trait goes.
    """
    return _MEASURED.sub(rb"\1null", content)


def _is_too_large(content: bytes) -> bool:
    return len(content) > MOST_MEGABYTES * 10**6 or any(
        content.count(mark) > most for mark, most in _MOST_MARKS.items()
    )


def _place_of(error: Exception) -> str:
    """For someone who was editing the file."""
    if isinstance(error, json.JSONDecodeError):
        return f" at line {error.lineno}"
    if isinstance(error, ValidationError) and error.error_count() < 100:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        return f" at {place[:80]!r}"
    return ""


def _told_apart(pages: Iterable[Page]) -> list[Page]:
    """A page copied in an editor has its twin's id. It gets another, the same at every reading."""
    by_id: dict[str, Page] = {}
    for page in pages:
        while page.id in by_id:
            page = page.but(id=fingerprint(page.id, str(len(by_id))))
        by_id[page.id] = page
    return list(by_id.values())
