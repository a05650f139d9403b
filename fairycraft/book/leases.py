"""Who is at work in a book's folder. A lease is named for its computer and process.

It lists the files that its process left loose: added and not yet in the book, or let go of. No
others are ever tidied away, so an old book.json that is put back by hand costs no picture.
"""

import os
import platform
import re
import time
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex
from typing import Literal

import psutil

from fairycraft.book.contents import inside
from fairycraft.book.schema import fingerprint
from fairycraft.paths import rename

_PREFIX = ".in-use-"
_LEASE = re.compile(rf"{re.escape(_PREFIX)}(?P<computer>[0-9a-f]{{12}})-(?P<pid>[0-9]+)")
_MOST_BYTES = 10**7
_TRUSTED_SECONDS = 30 * 24 * 3600


def own(folder: Path) -> Path:
    return folder / f"{_PREFIX}{_this_computer()}-{os.getpid()}"


def is_held(folder: Path) -> bool:
    return _is_plain(own(folder))


def acquire(folder: Path) -> None:
    try:
        if own(folder).is_symlink():
            own(folder).unlink()
        inside(folder, own(folder).name).touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from error


def note(folder: Path, stems: Iterable[str], state: Literal["loose", "named"]) -> None:
    with inside(folder, own(folder).name).open("a", encoding="utf-8") as lease:
        lease.writelines(f"{stem} {state}\n" for stem in stems)
    own(folder).touch()  # shows other computers that it is still in use


def loose(lease: Path) -> list[str]:
    if not _is_plain(lease):
        return []
    with lease.open(encoding="utf-8", errors="replace") as file:
        latest = dict(line.partition(" ")[::2] for line in file.read(_MOST_BYTES).splitlines())
    return [stem for stem, state in latest.items() if state == "loose"]


def hand_over(lease: Path) -> None:
    """Give it up, and leave its list to whoever is last."""
    rename(lease, lease.with_name(f"{_PREFIX}left-{token_hex(4)}"))


def every(folder: Path) -> list[Path]:
    return list(folder.glob(f"{_PREFIX}*"))


def living(folder: Path) -> set[Path]:
    return set(filter(_is_living, every(folder)))


def _is_living(lease: Path) -> bool:
    """On a synced folder, another computer's processes cannot be seen: its lease is trusted."""
    if not (name := _LEASE.fullmatch(lease.name)):
        return False
    if name["computer"] == _this_computer():
        return int(name["pid"]) in psutil.pids()
    try:
        return time.time() - lease.lstat().st_mtime < _TRUSTED_SECONDS
    except FileNotFoundError:
        return False


def _this_computer() -> str:
    return fingerprint(platform.node())


def _is_plain(lease: Path) -> bool:
    """In a book from someone else, it could be anything."""
    return lease.is_file() and not lease.is_symlink()
