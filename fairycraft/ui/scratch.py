"""The private folder through which uploads come in and exports go out. Nothing stays in it."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from filelock import FileLock

from fairycraft.paths import cache_folder

KEPT_MINUTES = 15


def folder() -> Path:
    return Path(os.environ["GRADIO_TEMP_DIR"])


def exports() -> Path:
    """The only part that the browser may fetch from."""
    return folder() / "exports"


@contextmanager
def opened() -> Iterator[None]:
    """Give this app a folder of its own, and delete those of apps that were killed."""
    forget_abandoned()
    with _claimed(own := cache_folder().resolve() / f"uploads-{token_hex(4)}"):
        own.mkdir(mode=0o700)
        os.environ["GRADIO_TEMP_DIR"] = str(own)
        exports().mkdir()
        yield


def forget_abandoned() -> None:
    """The folders of apps that were killed. That of a running app is locked, and stays."""
    for place in cache_folder().resolve().glob("uploads-*/"):
        with suppress(OSError), _claimed(place):
            pass


def forget_old_files() -> None:
    """An upload that was never used, or an export that has had time to be saved."""
    oldest = time.time() - 60 * KEPT_MINUTES
    for place, _, names in os.walk(folder()):
        for file in (Path(place, name) for name in names):
            with suppress(OSError):  # just used and deleted or, on Windows, still open
                if file.stat().st_mtime < oldest:
                    file.unlink()


@contextmanager
def _claimed(place: Path) -> Iterator[None]:
    """Hold `place`, then delete it. The system frees the lock however its holder ends."""
    lock = FileLock(place.with_suffix(".lock"), blocking=False)
    lock.acquire()
    try:
        yield
    finally:
        shutil.rmtree(place, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
