"""Where a picture's cached embeddings are, so that they can be erased with it."""

import shutil
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from fairycraft.paths import cache_folder

_NAME_LETTERS = 16


def folder_of(picture: Path | None) -> Path:
    """By the random part of its name, which its copies share and which outlasts a book's move."""
    name = picture.stem[-_NAME_LETTERS:] if picture else ""
    return cache_folder() / "embeddings" / sha256(ascii(name).encode()).hexdigest()[:32]


def erase(pictures: Iterable[Path]) -> None:
    for picture in pictures:
        shutil.rmtree(folder_of(picture), ignore_errors=True)
    # Version 0.2.0 kept them all here, under names that do not say which picture each describes.
    shutil.rmtree(cache_folder() / "sightings", ignore_errors=True)
