"""The bin, where a deleted book waits before it is erased.

An entry's name holds its date and state. Each change is then one rename, which needs no lock
against a second app and cannot be left half done.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fairycraft.book.erasing import erase_book
from fairycraft.book.folder import BookFolder
from fairycraft.errors import FairyCraftError
from fairycraft.paths import data_folder, rename
from fairycraft.studio import shelf

KEPT_DAYS = 30

_DATE = "%Y%m%dT%H%M%S%f%z"
_ERASED = "erased-"
_ENTRY = re.compile(rf"(?P<erased>{_ERASED})?(?P<date>\d{{8}}T\d{{12}}Z)-(?P<name>.+)", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    path: Path
    shelf_name: str
    expires: datetime
    is_erased: bool  # the folder is still there for the writer's own files


def throw_away(folder: BookFolder) -> str:
    """Gives the name of the new entry."""
    _bin().mkdir(exist_ok=True)
    name = f"{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}-{folder.path.name}"
    return rename(folder.path, _bin() / name).name


def entries() -> list[Entry]:
    """The most recently deleted first."""
    found = []
    for path in _bin().glob("*"):
        if parts := _ENTRY.fullmatch(path.name):
            with suppress(ValueError):
                expires = datetime.strptime(parts["date"], _DATE) + timedelta(days=KEPT_DAYS)
                found.append(Entry(path, parts["name"], expires, bool(parts["erased"])))
    return sorted(found, key=lambda entry: entry.expires, reverse=True)


def restore(name: str) -> None:
    entry = _waiting(name)
    place = shelf.shelf_folder() / entry.shelf_name
    place.parent.mkdir(exist_ok=True)
    rename(entry.path, shelf.vacancy(entry.shelf_name) if os.path.lexists(place) else place)


def erase(name: str) -> None:
    # Renamed first, so that a book which is half erased can never be restored.
    erase_book(rename(_waiting(name).path, _bin() / f"{_ERASED}{name}"))


def erase_expired() -> None:
    """Also finishes an erasing that was cut short. What fails is tried again next time."""
    for entry in entries():
        with suppress(FairyCraftError, OSError):
            if entry.is_erased:
                erase_book(entry.path)
            elif entry.expires <= datetime.now(UTC):
                erase(entry.path.name)


def _waiting(name: str) -> Entry:
    # Looked up among the real names, so that no name can lead anywhere else.
    for entry in entries():
        if entry.path.name == name and not entry.is_erased:
            return entry
    raise FairyCraftError("That book is no longer in the bin. It has been restored or erased.")


def _bin() -> Path:
    return data_folder() / "bin"
