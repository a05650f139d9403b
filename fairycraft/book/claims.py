"""Who is at work in a book's folder. A claim is named for its process, and so dies with it."""

import os
from pathlib import Path

import psutil

_PREFIX = ".in-use-"


def own(folder: Path) -> Path:
    return folder / f"{_PREFIX}{os.getpid()}"


def stake(folder: Path) -> None:
    try:
        own(folder).touch(exist_ok=False)  # which follows no link
    except FileExistsError:
        pass  # another thread was first
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from error


def every(folder: Path) -> list[Path]:
    return list(folder.glob(f"{_PREFIX}*"))


def living(folder: Path) -> set[Path]:
    running = {f"{_PREFIX}{pid}" for pid in psutil.pids()}
    return {claim for claim in every(folder) if claim.name in running}
