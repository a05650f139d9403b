"""Starting books, and the shelf of them in the data folder."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from fairycraft.book import archive, leases
from fairycraft.book.atomic_create import clear_half_made
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import TEXT_SUFFIXES, read_manuscript, read_text
from fairycraft.paths import data_folder
from fairycraft.studio.importing import Imported, book_from

_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]")


def book_from_file(path: Path, age: int | None, pages: int | None = None) -> Imported:
    return book_from(read_manuscript(path), age, pages)


def book_so_far(path: Path, age: int) -> Book:
    """The story in a file that is still being written, and so may be empty."""
    if path.suffix.lower() in ("", *TEXT_SUFFIXES) and not read_text(path).strip():
        return Book(age=age)
    return book_from_file(path, age).book


def file_stem(book: Book) -> str:
    """The title, in letters that any file system takes."""
    stem = "-".join(re.findall(r"[^\W_]+", book.title.lower()))[:40].strip("-") or "book"
    return f"{stem}-book" if _WINDOWS_DEVICES.fullmatch(stem) else stem


def shelf_folder() -> Path:
    return data_folder() / "books"


def vacancy(title: str) -> Path:
    """A place on the shelf for a new book."""
    return shelf_folder() / f"{file_stem(Book(title=title))}-{token_hex(3)}"


def shelve(book: Book, place: Path | None = None) -> BookFolder:
    """Keep a new book at `place`, or else on the shelf."""
    return BookFolder.create(place or vacancy(book.title), book)


def begin(book: Book, place: Path) -> BookFolder:
    """Keep a book that has no words yet at `place`, where a killed try may have left the same."""
    folder = BookFolder(place.absolute())
    if not folder.holds_book or leases.living(place) or not _is_unwritten(folder.load(), book):
        folder = BookFolder.create(place, book)
    folder.change(lambda _: book)  # also leases it, against a second try while this one lives
    return folder


def _is_unwritten(found: Book, wanted: Book) -> bool:
    """Whether `found` holds nothing of the writer's that `wanted` lacks."""
    beats = found.outline.beats if found.outline else ()
    return (
        all(beat.machine for beat in beats)
        and found.pages == (Page(id=found.pages[0].id),)
        and found.but(outline=None, pages=wanted.pages, age=wanted.age) == wanted
    )


def is_packed(file: Path) -> bool:
    return file.suffix.lower() == archive.SUFFIX


def bring(
    file: Path,
    age: int | None,
    pages: int | None = None,
    place: Path | None = None,
    tell: Callable[[str], object] = lambda _: None,
) -> BookFolder:
    """A new book from a manuscript or a packed book. `tell` hears what is left out."""
    if is_packed(file):
        return archive.unpack(file, place or vacancy(file.stem))
    return shelve_imported(book_from_file(file, age, pages), place, tell)


def shelve_imported(
    imported: Imported, place: Path | None = None, tell: Callable[[str], object] = lambda _: None
) -> BookFolder:
    place = (place or vacancy(imported.book.title)).absolute()
    with imported.creating(place, tell):
        return BookFolder(place)


def shelved() -> list[BookFolder]:
    """The most recently changed first."""
    folders = [one for one in map(BookFolder, shelf_folder().glob("*")) if one.holds_book]
    return sorted(folders, key=_last_change, reverse=True)


def from_shelf(name: str) -> BookFolder:
    # Looked up among the real names, so that no name can lead anywhere else.
    for path in shelf_folder().glob("*"):
        if path.name == name:
            return BookFolder(path)
    raise FairyCraftError("That book is not on the shelf. Go to the shelf and choose another.")


def duplicate(folder: BookFolder) -> None:
    book = folder.load()
    copy = book.but(title=f"{book.title} (copy)".strip())
    with BookFolder.creating(vacancy(copy.title), copy) as hidden:
        for name, file in folder.files_of(book).items():
            if file.exists():
                hidden.add_copy(file, hidden.path / name)


def clear_abandoned() -> None:
    """Remove the books that a crash left half made."""
    for place in shelf_folder().glob("*"):
        with suppress(FairyCraftError, OSError):
            if clear_half_made(place):
                place.rmdir()


def _last_change(folder: BookFolder) -> float:
    return (folder.file if folder.file.exists() else folder.path).stat().st_mtime
