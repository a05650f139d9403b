"""A book as the plain data that `fairycraft show` prints."""

from typing import Any

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.language import language_of
from fairycraft.book.model import Book, Page
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.composition.describing import drawn
from fairycraft.studio.finishing import best_file, is_draft
from fairycraft.studio.pages import prompt_of

_AS_STORED = {"title", "subtitle", "author", "dedication", "blurb", "isbn", "age"}


def summary(folder: BookFolder) -> dict[str, Any]:
    book = folder.load()
    return book.model_dump(include=_AS_STORED) | {
        "language": language_of(book),
        "cover": _page(folder, book, book.cover),
        "pages": [_page(folder, book, page) for page in book.pages],
        "cast": [_member(book, member) for member in book.cast],
    }


def _page(folder: BookFolder, book: Book, page: Page) -> dict[str, Any]:
    picture, composition = page.picture, page.composition
    return {
        "text": page.text,
        "translation": page.translation,
        "art_note": page.art_note,
        "prompt": prompt_of(book, page),
        "characters": [one.name for one in book.figures(page.scene)] if page.scene else [],
        "picture": picture and str(best_file(folder, picture.file)),
        "draft": picture and is_draft(folder, picture.file),
        "painter": picture and picture.label,
        "alt": picture and picture.alt,
        "drawn": drawn(composition) if composition else [],
        "not_drawn": composition.not_drawn if composition else [],
        "outdated": book.is_outdated(page),
        "alternatives": [str(folder.picture(one.file)) for one in page.pictures if one != picture],
    }


def _member(book: Book, member: Character) -> dict[str, Any]:
    """With the appearance that is painted, whatever it was settled from."""
    return member.model_dump(exclude={"lock"}) | {
        "appearance": appearance_of(member, book.cast).model_dump(),
        "locked": bool(member.lock),
    }
