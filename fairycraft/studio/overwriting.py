"""An export may replace an earlier export, and no other file."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from fairycraft.book import archive
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError
from fairycraft.paths import clear_scratch
from fairycraft.publishing.colophon import MADE_WITH

_TYPESETTER = b"/Creator(Typst"  # a PDF's own words are drawn, and cannot be searched for
_LONGEST_LEAF = 10**6


def make_way(target: Path, book: Book) -> None:
    """Refuse a `target` that would be lost by exporting `book` to it."""
    if target.is_file() and target.stat().st_size and not _is_earlier_export(target, book):
        is_packed = target.suffix.lower() == archive.SUFFIX
        raise FairyCraftError(
            f"{target} is there already, and may be "
            f"{'another book' if is_packed else 'a manuscript, or some other file of yours'}. "
            "Rename or delete it, or choose another name."
        )
    clear_scratch(target)


def _is_earlier_export(file: Path, book: Book) -> bool:
    match file.suffix.lower():
        case archive.SUFFIX:
            packed = archive.book_in(file)
            return packed is not None and _is_same_book(packed, book)
        case ".pdf":
            return _TYPESETTER in file.read_bytes()
        case ".epub":
            return _has_colophon(file)
        case _:
            return MADE_WITH.encode() in file.read_bytes()


def _is_same_book(one: Book, other: Book) -> bool:
    """Not by title: a manuscript imported again is a new book, without the old one's work."""
    return not {page.id for page in one.pages}.isdisjoint(page.id for page in other.pages)


def _has_colophon(file: Path) -> bool:
    try:
        with ZipFile(file) as epub:
            leaves = (epub.open(name) for name in epub.namelist() if name.endswith(".xhtml"))
            return any(MADE_WITH.encode() in leaf.read(_LONGEST_LEAF) for leaf in leaves)
    except (BadZipFile, RuntimeError, zlib.error):
        return False
