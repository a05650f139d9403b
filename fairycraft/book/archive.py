"""A whole book as one file: a zip of book.json and every file that it names."""

import shutil
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from fairycraft.book import bookfile
from fairycraft.book.contents import BOOK
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import pixels_of
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError
from fairycraft.paths import replacing
from fairycraft.progress import Progress

SUFFIX = ".fairycraft"
MOST_MEGABYTES = 2000  # of pictures, unpacked
MOST_EXPANSION = 10  # pictures hardly compress, and `pack` does not try

_HARMLESS_BYTES = 50e6
_UNREADABLE = (BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error)


def pack(folder: BookFolder, target: Path, progress: Progress) -> None:
    book = folder.load()
    # A collage can be drawn for print anywhere; to decode a latent takes its painter.
    needless = {
        folder.print_copy(picture.file)
        for page in book.pages_and_cover
        for picture in page.pictures
        if picture.request and picture.request.composition
        if not folder.latent(picture.file).exists()
    }
    present = {
        name: file
        for name, file in folder.files_of(book).items()
        if file.exists() and file not in needless
    }
    files = {name: file for name, file in present.items() if _is_sound(file)}
    if damaged := sorted(present.keys() - files.keys()):
        progress.notice(f"Left out, being damaged: {', '.join(damaged)}.")
    _require_modest(target, sum(file.stat().st_size for file in files.values()))
    with replacing(target) as scratch, ZipFile(scratch, "w", strict_timestamps=False) as packed:
        packed.writestr(BOOK, bookfile.encode(book), ZIP_DEFLATED)
        for index, (name, file) in enumerate(files.items()):
            progress.step("Packing the book", index / len(files))
            packed.write(file, name)


def unpack(file: Path, destination: Path) -> BookFolder:
    """Open a packed book into a new or empty folder."""
    try:
        with ZipFile(file) as packed:
            book = _read_book(file, packed)
            with BookFolder.creating(destination, book) as hidden:
                _extract(packed, hidden.files_of(book))
    except _UNREADABLE as error:
        raise FairyCraftError(
            f"{file.name} is damaged, or is no FairyCraft book. Export it again."
        ) from error
    except bookfile.Damaged as error:
        raise FairyCraftError(f"{error} Export it again.") from error
    return BookFolder(destination.absolute())


def _read_book(file: Path, packed: ZipFile) -> Book:
    entries = packed.infolist()
    # With these two methods, Python never expands an entry beyond the size that it declares.
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise BadZipFile
    if any(entry.header_offset < 0 for entry in entries):  # zipfile would try to seek there
        raise BadZipFile
    pictures = sum(entry.file_size for entry in entries if entry.filename != BOOK)
    _require_modest(file, pictures)
    if pictures > max(_HARMLESS_BYTES, MOST_EXPANSION * file.stat().st_size):
        raise FairyCraftError(
            f"{file.name} would unpack to more than {MOST_EXPANSION} times its size, "
            "which no book does. Ask for it to be exported again."
        )
    with packed.open(BOOK) as stored:
        return bookfile.decode(bookfile.read(stored), file.name)


def _extract(packed: ZipFile, files: dict[str, Path]) -> None:
    """Only what the book names is written, and a valid book has none but bare names."""
    for name in files.keys() & packed.namelist():
        files[name].parent.mkdir(exist_ok=True)
        with packed.open(name) as stored, files[name].open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        if not _is_sound(files[name]):
            raise BadZipFile


def _is_sound(file: Path) -> bool:
    return file.suffix in (".safetensors", ".mp3") or pixels_of(file) is not None


def _require_modest(file: Path, pictures: int) -> None:
    if pictures > MOST_MEGABYTES * 1e6:
        raise FairyCraftError(
            f"{file.name} is too large: a book in one file holds {MOST_MEGABYTES} MB of pictures. "
            "Copy the book's folder instead."
        )
