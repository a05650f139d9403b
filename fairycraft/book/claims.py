"""Who is at work in a book's folder. A claim is named for its process, and so dies with it.

It lists the files that its process left loose: added and not yet in the book, or let go of. No
others are ever tidied away, so an old book.json that is put back by hand costs no picture.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex
from typing import Literal

import psutil

from fairycraft.book.contents import inside

_PREFIX = ".in-use-"
_MOST_BYTES = 10**7


def own(folder: Path) -> Path:
    return folder / f"{_PREFIX}{os.getpid()}"


def is_staked(folder: Path) -> bool:
    return _is_plain(own(folder))


def stake(folder: Path) -> None:
    try:
        if own(folder).is_symlink():
            own(folder).unlink()
        inside(folder, own(folder).name).touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from error


def note(folder: Path, stems: Iterable[str], state: Literal["loose", "named"]) -> None:
    with inside(folder, own(folder).name).open("a", encoding="utf-8") as claim:
        claim.writelines(f"{stem} {state}\n" for stem in stems)


def loose(claim: Path) -> list[str]:
    if not _is_plain(claim):
        return []
    with claim.open(encoding="utf-8", errors="replace") as file:
        latest = dict(line.partition(" ")[::2] for line in file.read(_MOST_BYTES).splitlines())
    return [stem for stem, state in latest.items() if state == "loose"]


def hand_over(claim: Path) -> None:
    """Give it up, and leave its list to whoever is last."""
    claim.rename(claim.with_name(f"{_PREFIX}left-{token_hex(4)}"))


def every(folder: Path) -> list[Path]:
    return list(folder.glob(f"{_PREFIX}*"))


def living(folder: Path) -> set[Path]:
    running = {f"{_PREFIX}{pid}" for pid in psutil.pids()}
    return {claim for claim in every(folder) if claim.name in running}


def _is_plain(claim: Path) -> bool:
    """In a book from someone else, it could be anything."""
    return claim.is_file() and not claim.is_symlink()
