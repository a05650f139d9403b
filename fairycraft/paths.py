"""Where FairyCraft keeps things, and how a file is written safely."""

import glob
import os
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

import platformdirs


def data_folder() -> Path:
    """Holds the books, the models and the user's own models.toml."""
    return _home() or platformdirs.user_data_path("FairyCraft", appauthor=False)


def cache_folder() -> Path:
    """Holds only what can be made again."""
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path("FairyCraft", appauthor=False)


def bundled(name: str) -> Path:
    """A file shipped with FairyCraft: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


def asset(name: str) -> Path:
    return bundled("assets") / name


def asset_table(name: str) -> dict[str, Any]:
    """A TOML file among the assets."""
    return tomllib.loads(asset(name).read_text(encoding="utf-8"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` in one step, or vanishes if the block fails."""
    scratch = path.with_name(f".{token_hex(4)}.{path.name}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        rename(scratch, path)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):
            raise OSError(error.errno, error.strerror, str(path)) from error  # the name they know
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def clear_scratch(path: Path) -> None:
    """Delete what `replacing(path)` left behind when its process was killed."""
    for scratch in path.parent.glob(f".{'[0-9a-f]' * 8}.{glob.escape(path.name)}"):
        scratch.unlink(missing_ok=True)


def rename(source: Path, target: Path) -> Path:
    """Of a file, over any other, or of a folder.

    Windows refuses for as long as another program, such as a virus scanner, reads any of it.
    """
    for pause in (0.01, 0.05, 0.2, 0.5, 1, 2):
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(pause)
    return source.replace(target)


def _home() -> Path | None:
    home = os.environ.get("FAIRYCRAFT_HOME")
    return Path(home).expanduser().absolute() if home else None
