"""The files in a book's folder: reaching them safely, and telling ours from the writer's."""

import os
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from fairycraft.errors import FairyCraftError

BOOK, LAST_GOOD = "book.json", "book.last-good.json"
UNDO = "book.undo.json"  # the words as they were before the last renaming or replacing
PARTS = ("pictures", "portraits", "print", "narration")
SPOKEN = "spoken-"  # begins the name of a page in the computer's voice

_MADE_HERE = re.compile(
    rf"(\.[0-9a-f]{{8}}\.)?(enlarged-|draft-|{SPOKEN})?(faces-|upscaled-)?"
    r"(?P<stem>[0-9a-f]{16})\.(jpg|png|safetensors|mp3)"
)


def inside(folder: Path, *names: str) -> Path:
    """The way to every file: in a book from someone else, a link could lead anywhere."""
    path = folder
    for name in names:
        path /= name
        is_plain = stat.S_ISDIR if name in PARTS else stat.S_ISREG
        with suppress(FileNotFoundError):
            if not is_plain(path.lstat().st_mode):
                raise FairyCraftError(
                    f"{path} is a link, or something else that a book should not hold. "
                    "Delete it, or put a plain copy in its place."
                )
    return path


def holds_book(folder: Path) -> bool:
    """Even if its book.json has gone."""
    return any(os.path.lexists(folder / name) for name in (BOOK, LAST_GOOD))


def made_files(folder: Path) -> dict[Path, str]:
    """What FairyCraft has put there, each with the stem of the picture or portrait it goes with."""
    return {
        file: made["stem"]
        for part in PARTS
        for file in inside(folder, part).glob("*")
        if (made := _MADE_HERE.fullmatch(file.name))
    }


def clear_book_scratch(folder: Path) -> None:
    """What a kill left of any copy of book.json that was being written."""
    for file in folder.glob(f".{'[0-9a-f]' * 8}.book.*json"):
        file.unlink(missing_ok=True)


def clear_parts(folder: Path) -> None:
    """A file of the writer's own that has strayed among the pictures stays."""
    for file in made_files(folder):
        file.unlink()
    for part in PARTS:
        with suppress(OSError):
            (folder / part).rmdir()


def remove(entry: Path) -> None:
    if entry.is_dir() and not entry.is_symlink():
        shutil.rmtree(entry)
    else:
        entry.unlink(missing_ok=True)


def stem(name: str) -> str:
    return name.partition(".")[0]
