"""A new book arrives in its folder whole, or not at all, and never in place of anything else.

It is made in a hidden folder there, which is also its maker's lease on the place.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairycraft.book import contents, leases
from fairycraft.errors import FairyCraftError
from fairycraft.paths import rename


@contextmanager
def atomic_create(place: Path) -> Iterator[Path]:
    """Yield a folder to make the book in. Neither a failure nor a kill blocks a second try."""
    staging, is_new = leases.own(place), not place.exists()
    clear_half_made(place)
    _require_vacant(place, staging)
    staging.mkdir(parents=True)
    try:
        _require_vacant(place, staging)  # of two that start together, one sees the other
        yield staging
        for name in (*contents.PARTS, contents.BOOK, contents.LAST_GOOD):
            if (staging / name).exists():
                rename(staging / name, place / name)
    finally:
        contents.remove(staging)
        if is_new and not any(place.iterdir()):
            place.rmdir()


def clear_half_made(place: Path) -> bool:
    """Remove a book whose maker has died, and say whether there was one."""
    unfinished = list(filter(Path.is_dir, leases.every(place)))
    if not unfinished or leases.living(place) - {leases.own(place)} or contents.holds_book(place):
        return False
    contents.clear_parts(place)
    for staging in unfinished:
        contents.remove(staging)
    return True


def _require_vacant(place: Path, staging: Path) -> None:
    if contents.holds_book(place):
        raise FairyCraftError(
            f"{place} is already in use by a book. "
            "Go on with it by `fairycraft paint` and `export`, or choose a new folder."
        )
    if place.exists() and (not place.is_dir() or set(place.iterdir()) - {staging}):
        raise FairyCraftError(f"{place} is already in use. Choose a new or empty folder.")
