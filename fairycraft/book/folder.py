"""A book on disk: book.json, beside pictures and portraits that are never overwritten."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import Self

from filelock import FileLock
from PIL.Image import Image

from fairycraft.book.model import FORMAT, Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.paths import replacing

_ONE_AT_A_TIME = Lock()  # Windows will not replace a file that is being read
_last_seen: dict[Path, tuple[bytes, Book]] = {}  # parsing costs far more than reading


@dataclass(frozen=True)
class BookFolder:
    path: Path

    @classmethod
    def create(cls, path: Path, book: Book) -> Self:
        cls.require_vacant(path)
        path.mkdir(parents=True, exist_ok=True)
        folder = cls(path.absolute())
        folder._save(book)
        return folder

    @staticmethod
    def require_vacant(path: Path) -> None:
        if (path / "book.json").exists():
            raise FairyCraftError(
                f"{path} is already in use by a book. "
                "Go on with it by `fairycraft paint` and `export`, or choose a new folder."
            )
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise FairyCraftError(f"{path} is already in use. Choose a new or empty folder.")

    @property
    def file(self) -> Path:
        return self.path / "book.json"

    def load(self) -> Book:
        self._require_book()
        with _ONE_AT_A_TIME:
            content = self.file.read_bytes()
        known, book = _last_seen.get(self.path, (None, None))
        if book is None or content != known:
            book = self._parse(content)
            _last_seen[self.path] = content, book
        return book

    def change(self, edit: Callable[[Book], Book]) -> Book:
        """Apply `edit` to the newest book and save it. No other thread or process can cut in."""
        self._require_book()
        with FileLock(self.path / ".lock"):
            before = self.load()
            book = edit(before)
            if book != before:
                self._save(book)
        return book

    def change_page(self, page_id: str, edit: Callable[[Page], Page]) -> Book:
        return self.change(lambda book: book.with_page(page_id, edit))

    def discard(self) -> None:
        """Empty the folder. It may be the writer's own, or even the current one, so it stays."""
        for entry in self.path.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

    def picture(self, name: str) -> Path:
        return self.path / "pictures" / name

    def latent(self, picture_name: str) -> Path:
        """The numbers that a picture was decoded from, if its painter kept them."""
        return self.picture(picture_name).with_suffix(".safetensors")

    def print_copy(self, name: str) -> Path:
        return self.path / "print" / name

    def portrait(self, name: str) -> Path:
        return self.path / "portraits" / name

    def add_picture(self, image: Image, lossless: bool = False) -> str:
        return _store(image, self.picture(f"{token_hex(8)}.{'png' if lossless else 'jpg'}"))

    def add_latent(self, picture_name: str, safetensors: bytes) -> None:
        with replacing(self.latent(picture_name)) as scratch:
            scratch.write_bytes(safetensors)

    def add_print_copy(self, name: str, image: Image) -> None:
        _store(image, self.print_copy(name))

    def add_portrait(self, image: Image) -> str:
        return _store(image, self.portrait(f"{token_hex(8)}.jpg"))

    def add_token(self, safetensors: bytes) -> str:
        path = self.portrait(f"{token_hex(8)}.safetensors")
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors)
        return path.name

    def erase_picture(self, name: str) -> None:
        self.picture(name).unlink(missing_ok=True)
        self.latent(name).unlink(missing_ok=True)
        for copy in self.print_copy(name).parent.glob(f"*{Path(name).stem}.*"):
            copy.unlink()

    def _require_book(self) -> None:
        if not self.file.is_file():
            raise FairyCraftError(
                f"There is no book in {self.path}. Give a folder that holds a book.json, "
                "or make one with `fairycraft import`."
            )

    def _parse(self, content: bytes) -> Book:
        try:
            stored = json.loads(content)
            if stored["format"] > FORMAT:
                raise FairyCraftError(
                    f"{self.path} was saved by a newer FairyCraft. Update FairyCraft to open it."
                )
            return Book.model_validate(stored)
        except (ValueError, LookupError, TypeError) as error:
            raise FairyCraftError(
                f"{self.file} is damaged and was left as it is. Restore it from a copy."
            ) from error

    def _save(self, book: Book) -> None:
        content = book.model_dump_json(indent=1).encode()
        with _ONE_AT_A_TIME, replacing(self.file) as scratch:
            scratch.write_bytes(content)
        _last_seen[self.path] = content, book


def _store(image: Image, path: Path) -> str:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as scratch:
        image.save(scratch, quality=95, subsampling=0, comment=b"")
    return path.name
