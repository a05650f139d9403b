"""A whole book as one file: a zip of book.json and every file that it names."""

import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import pixels_of
from fairycraft.book.model import FORMAT, Book
from fairycraft.errors import FairyCraftError
from fairycraft.paths import replacing
from fairycraft.progress import Progress

SUFFIX = ".fairycraft"
MOST_MEGABYTES = 2000  # unpacked
MOST_TEXT_MEGABYTES = 50

_BOOK = "book.json"


def pack(folder: BookFolder, target: Path, progress: Progress) -> None:
    book = folder.load()
    files = {name: file for name, file in _files(book, folder).items() if file.is_file()}
    text = book.model_dump_json().encode()
    _require_modest(target, len(text), sum(file.stat().st_size for file in files.values()))
    with replacing(target) as scratch, ZipFile(scratch, "w", strict_timestamps=False) as packed:
        packed.writestr(_BOOK, text, ZIP_DEFLATED)
        for index, (name, file) in enumerate(files.items()):
            progress.step("Packing the book", index / len(files))
            packed.write(file, name)


def unpack(file: Path, destination: Path) -> BookFolder:
    """Open a packed book into a new or empty folder."""
    try:
        with ZipFile(file) as packed:
            book = _read_book(file, packed)
            folder = BookFolder.create(destination, book)
            try:
                _extract(packed, book, folder)
            except BaseException:
                folder.discard()
                raise
    except (BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error) as error:
        raise FairyCraftError(
            f"{file.name} is damaged, is no FairyCraft book, or is from a newer FairyCraft. "
            "Export it again, or update FairyCraft."
        ) from error
    return folder


def _read_book(file: Path, packed: ZipFile) -> Book:
    entries = packed.infolist()
    # With these two methods, Python never expands an entry beyond the size that it declares.
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise BadZipFile
    text = packed.getinfo(_BOOK).file_size
    _require_modest(file, text, sum(entry.file_size for entry in entries) - text)
    with packed.open(_BOOK) as stored:
        book = Book.model_validate_json(stored.read(text))
    if book.format > FORMAT:
        raise BadZipFile
    return book


def _extract(packed: ZipFile, book: Book, folder: BookFolder) -> None:
    """Only what the book names is written, and a valid book has none but bare names."""
    files = _files(book, folder)
    for name in files.keys() & packed.namelist():
        files[name].parent.mkdir(exist_ok=True)
        with packed.open(name) as stored, files[name].open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        if not name.endswith(".safetensors") and not pixels_of(files[name]):
            raise BadZipFile


def _files(book: Book, folder: BookFolder) -> dict[str, Path]:
    return {file.relative_to(folder.path).as_posix(): file for file in _named(book, folder)}


def _named(book: Book, folder: BookFolder) -> Iterator[Path]:
    for picture in (picture for page in book.pages for picture in page.pictures):
        yield folder.picture(picture.file)
        yield folder.latent(picture.file)
        if request := picture.request:
            yield from map(folder.picture, filter(None, (request.base, request.mask)))
    for character in book.cast:
        if character.lock:
            yield from map(folder.portrait, sorted(character.lock.files))


def _require_modest(file: Path, text: int, pictures: int) -> None:
    if text > MOST_TEXT_MEGABYTES * 1e6 or text + pictures > MOST_MEGABYTES * 1e6:
        raise FairyCraftError(
            f"{file.name} is too large: a book in one file may unpack to {MOST_MEGABYTES} MB, "
            f"{MOST_TEXT_MEGABYTES} MB of it text. Copy the book's folder instead."
        )
