"""Which pictures of a locked character a diffusion painter is shown."""

from pathlib import Path

from fairycraft.book.character import Lock
from fairycraft.book.folder import BookFolder


def face_references(folder: BookFolder, lock: Lock, style: str) -> list[Path]:
    return _approved(folder, lock, style) or list(map(folder.portrait, lock.portraits))


def body_references(folder: BookFolder, lock: Lock, style: str) -> list[Path]:
    photos = lock.bodies or lock.portraits
    return _approved(folder, lock, style) or list(map(folder.portrait, photos))


def _approved(folder: BookFolder, lock: Lock, style: str) -> list[Path]:
    """An old picture's request may name a portrait that has since been replaced."""
    name = lock.approved_in(style)
    return [file] if name and (file := folder.portrait(name)).is_file() else []
