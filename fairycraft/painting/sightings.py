"""What a model saw in a picture or a text, kept in the cache so that it need look only once."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fairycraft.paths import cache_folder, replacing


def remembered(key: object, look: Callable[[], NDArray[np.float32]]) -> NDArray[np.float32]:
    """The array that `look` gives. `key` must hold all that it depends on."""
    file = cache_folder() / "sightings" / f"{sha256(ascii(key).encode()).hexdigest()}.npy"
    seen: NDArray[np.float32]
    try:
        seen = np.load(file)
    except (OSError, ValueError, EOFError):
        seen = look()
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as scratch:
            np.save(scratch, seen)
    return seen


def stamp(path: Path) -> tuple[str, int, int] | None:
    """Changes when the file does."""
    if not path.exists():
        return None
    status = path.stat()
    return str(path.absolute()), status.st_size, status.st_mtime_ns
