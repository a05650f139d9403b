"""Erasing a book for good, and none of the writer's own files with it."""

from contextlib import suppress
from pathlib import Path

from fairycraft.book import contents
from fairycraft.book.folder import BookFolder, erase_files
from fairycraft.errors import FairyCraftError

_FILE_MANAGERS_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")  # they may hold thumbnails


def erase_book(path: Path) -> None:
    """The folder goes too, unless something else is in it. A link is removed, never followed."""
    if path.is_symlink():
        path.unlink()
        return
    folder, parts = BookFolder(path), [path / name for name in contents.PARTS]
    for link in filter(Path.is_symlink, parts):
        link.unlink()
    for place in filter(Path.is_dir, (path, *parts)):
        for name in _FILE_MANAGERS_FILES:
            (place / name).unlink(missing_ok=True)
    with suppress(FairyCraftError):  # a damaged book's files are known by their names alone
        erase_files(list(folder.files_of(folder.load()).values()))
    for damaged in path.glob("book.damaged-??????.json"):
        damaged.unlink()
    contents.clear_book_scratch(path)
    folder.discard()
    if not any(path.iterdir()):
        path.rmdir()
