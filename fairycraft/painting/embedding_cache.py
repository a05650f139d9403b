"""A disk cache of picture and text embeddings, so that each is computed once."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fairycraft.book.embeddings import folder_of
from fairycraft.paths import replacing


def cached_embedding(
    key: object, compute: Callable[[], NDArray[np.float32]], picture: Path | None = None
) -> NDArray[np.float32]:
    """The array that `compute` gives. `key` must hold all that it depends on.

    One that describes a `picture` must name it, and is then erased with it.
    """
    file = folder_of(picture) / f"{sha256(ascii(key).encode()).hexdigest()}.npy"
    embedding: NDArray[np.float32]
    try:
        embedding = np.load(file)
    except (OSError, ValueError, EOFError):
        embedding = compute()
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as scratch:
            np.save(scratch, embedding)
    return embedding


def file_stamp(path: Path) -> tuple[str, int, int] | None:
    """Changes when the file does."""
    if not path.exists():
        return None
    status = path.stat()
    return str(path.absolute()), status.st_size, status.st_mtime_ns
