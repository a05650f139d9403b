"""A book on disk: book.json, beside pictures and portraits that are never overwritten."""

from __future__ import annotations

import atexit
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout

from fairycraft.book import bookfile, contents, embeddings, leases
from fairycraft.book.atomic_create import atomic_create
from fairycraft.book.bookfile import Damaged
from fairycraft.book.contents import BOOK, LAST_GOOD, inside, stem
from fairycraft.book.model import FORMAT, Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.paths import rename, replacing

if TYPE_CHECKING:
    from PIL.Image import Image

_DAMAGED = "book.damaged-*.json"
_ORIGINAL = "book.format-*.json"  # as it was before its first save in a newer format
_LOCK = ".lock"
_PATIENCE = 30  # seconds; a save holds the lock for a few hundredths of one

_ONE_AT_A_TIME = Lock()  # Windows will not replace a file that is being read
_last_seen: dict[Path, tuple[bytes, Book]] = {}  # parsing costs far more than reading


class Recoverable(Damaged):
    """book.json is damaged or gone, and `BookFolder.recover` can bring it back."""

    def __init__(self, damage: Damaged, folder: Path, saved: datetime) -> None:
        self.offer = f"The last good version is from {saved:%d %B %Y, %H:%M}."
        super().__init__(
            f"{damage} {self.offer} Bring it back with Recover on the shelf, "
            f'or with `fairycraft recover "{folder}"`.'
        )


@dataclass(frozen=True)
class BookFolder:
    path: Path

    @classmethod
    def create(cls, path: Path, book: Book) -> Self:
        with cls.creating(path, book):
            return cls(path.absolute())

    @classmethod
    @contextmanager
    def creating(cls, path: Path, book: Book) -> Iterator[Self]:
        """Yield a hidden book to add to, which moves to the new or empty `path` at the end."""
        with atomic_create(path.absolute()) as staging:
            hidden = cls(staging)
            hidden._save(book)
            yield hidden

    @property
    def file(self) -> Path:
        return self.path / BOOK

    @property
    def holds_book(self) -> bool:
        return contents.holds_book(self.path)

    def load(self) -> Book:
        self._require_book()
        try:
            return self._read(BOOK)
        except Damaged as error:
            raise self._with_cure(error) from error

    def change(self, edit: Callable[[Book], Book]) -> Book:
        """Apply `edit` to the newest book and save it. No other thread or process can cut in.

        A lock that the edit removes takes its portraits and colours with it.
        """
        self.lease()
        with self._locked():
            before = self.load()
            book = edit(before).without_lost_locks()
            if book != before:
                leases.note(self.path, map(stem, before.files - book.files), "loose")
                self._keep_original()
                self._save(book)
                gone = before.portrait_files - book.portrait_files
                if gone or before != before.without_lost_locks():
                    self._erase_portraits(gone)
                leases.note(self.path, map(stem, book.files - before.files), "named")
        return book

    def change_page(self, page_id: str, edit: Callable[[Page], Page]) -> Book:
        return self.change(lambda book: book.with_page(page_id, edit))

    def recover(self) -> Path | None:
        """Put the last good version back. Gives the damaged file's new name, unless it was gone."""
        self.lease()
        with self._locked():
            with suppress(Recoverable):
                self.load()
                raise FairyCraftError(f"{self.file} is not damaged, so it was left as it is.")
            aside = self.path / _DAMAGED.replace("*", token_hex(3))
            kept = rename(self.file, aside) if self.file.exists() else None
            self._save(self._read(LAST_GOOD))
        return kept

    def picture(self, name: str) -> Path:
        return inside(self.path, "pictures", name)

    def latent(self, picture_name: str) -> Path:
        """The numbers that a picture was decoded from, if its painter kept them."""
        return self.picture(f"{stem(picture_name)}.safetensors")

    def print_copy(self, name: str) -> Path:
        return inside(self.path, "print", name)

    def face_layer(self, picture_name: str) -> Path:
        """The picture's injected faces, at a higher resolution."""
        return self.print_copy(f"faces-{stem(picture_name)}.png")

    def portrait(self, name: str) -> Path:
        return inside(self.path, "portraits", name)

    def narration(self, name: str) -> Path:
        """A recording, or speech, which the book does not name since it can be made again."""
        return inside(self.path, "narration", name)

    def files_of(self, book: Book) -> dict[str, Path]:
        """Every file that `book` may have, by its path within the folder."""
        pictures = sorted(book.picture_files)
        files = (
            *map(self.picture, pictures),
            *map(self.latent, pictures),
            *map(self.print_copy, pictures),
            *map(self.face_layer, pictures),
            *map(self.portrait, sorted(book.portrait_files)),
            *map(self.narration, sorted(book.recording_files)),
        )
        return {f"{file.parent.name}/{file.name}": file for file in files}

    def add_picture(self, image: Image, lossless: bool = False) -> str:
        return self._store(image, self.picture(self._new_name("png" if lossless else "jpg")))

    def add_latent(self, picture_name: str, safetensors: bytes) -> None:
        with self._adding(self.latent(picture_name)) as scratch:
            scratch.write_bytes(safetensors)

    def add_print_copy(self, name: str, image: Image) -> None:
        self._store(image, self.print_copy(name))

    def add_print_jpeg(self, name: str, jpeg: bytes) -> None:
        with self._adding(self.print_copy(name)) as scratch:
            scratch.write_bytes(jpeg)

    def add_portrait(self, image: Image, lossless: bool = False) -> str:
        return self._store(image, self.portrait(self._new_name("png" if lossless else "jpg")))

    def add_token(self, safetensors: bytes) -> str:
        name = self._new_name("safetensors")
        with self._adding(self.portrait(name)) as scratch:
            scratch.write_bytes(safetensors)
        return name

    def add_narration(self, mp3: bytes, name: str = "") -> str:
        with self._adding(file := self.narration(name or self._new_name("mp3"))) as scratch:
            scratch.write_bytes(mp3)
        return file.name

    def add_copy(self, original: Path, file: Path) -> None:
        with self._adding(file) as scratch:
            shutil.copyfile(original, scratch)

    def erase_picture(self, name: str) -> None:
        copies = (file for file, of in contents.made_files(self.path).items() if of == stem(name))
        erase_files([self.picture(name), self.latent(name), *copies])

    def erase_narration(self, is_unwanted: Callable[[str], bool]) -> None:
        for file in contents.made_files(self.path):
            if file.suffix == ".mp3" and file.name[0] != "." and is_unwanted(file.name):
                file.unlink(missing_ok=True)

    def lease(self) -> None:
        """Say that this process may want files that the book does not name: new ones, or for undo.

        The last process to leave tidies them away; after a crash, the next to arrive does.
        """
        self._require_book()
        if not leases.is_held(self.path):
            if leases.every(self.path):
                self._tidy()
            leases.acquire(self.path)
        _release_at_exit(self.path.absolute())

    def release(self) -> None:
        """Happens by itself when the process ends."""
        self._tidy(leaving=leases.own(self.path))

    def discard(self) -> None:
        """Erase the book. The folder may be the writer's own, or the current one, so it stays."""
        embeddings.erase(contents.made_files(self.path))
        contents.clear_parts(self.path)
        for entry in (
            *leases.every(self.path),
            *self.path.glob(_ORIGINAL),
            self.path / contents.UNDO,
            self.path / _LOCK,
            self._last_good,
            self.file,
        ):
            contents.remove(entry)

    def _keep_original(self) -> None:
        content, _ = _last_seen[self.file]
        if (format_ := bookfile.format_of(content)) < FORMAT:
            name = _ORIGINAL.replace("*", str(format_))
            with replacing(inside(self.path, name)) as scratch:
                scratch.write_bytes(content)

    def _erase_portraits(self, names: set[str]) -> None:
        """With them go the colours in any damaged or original file that was set aside."""
        erase_files(list(map(self.portrait, names)))
        for kept in (*self.path.glob(_DAMAGED), *self.path.glob(_ORIGINAL)):
            with inside(self.path, kept.name).open("rb") as file:
                content = bookfile.read(file)
            with replacing(kept) as scratch:
                scratch.write_bytes(bookfile.without_colours(content))

    def _tidy(self, leaving: Path | None = None) -> None:
        """A book that cannot be read or written just now is tidied another time."""
        with suppress(FairyCraftError, OSError), self._locked():
            # Listed first: whoever made one of these had taken a lease before.
            files, found = contents.made_files(self.path), leases.every(self.path)
            if leases.living(self.path) - {leaving}:
                if leaving:
                    leases.hand_over(leaving)
                return
            loose = {name for lease in found for name in leases.loose(lease)}
            loose -= set(map(stem, self.load().files))
            erase_files([one for one, of in files.items() if of in loose or one.name[0] == "."])
            for lease in found:
                contents.remove(lease)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._require_book()
        try:
            with FileLock(inside(self.path, _LOCK)).acquire(_PATIENCE, poll_interval=0.005):
                contents.clear_book_scratch(self.path)
                yield
        except Timeout as error:
            raise FairyCraftError(
                f"Another FairyCraft is holding on to {self.path}. Close it, then try again."
            ) from error

    @property
    def _last_good(self) -> Path:
        return self.path / LAST_GOOD

    def _require_book(self) -> None:
        if not self.holds_book:
            raise FairyCraftError(
                f"There is no book in {self.path}. Give a folder that holds a book.json, "
                "or make one with `fairycraft import`."
            )

    def _read(self, name: str) -> Book:
        path = inside(self.path, name)
        try:
            with _ONE_AT_A_TIME, path.open("rb") as file:
                content = bookfile.read(file)
        except FileNotFoundError as error:
            raise Damaged(f"{path} is missing.") from error
        known, book = _last_seen.get(path, (None, None))
        if book is None or content != known:
            book = bookfile.decode(content, path)
            _last_seen[path] = content, book
        return book

    def _with_cure(self, damage: Damaged) -> Damaged:
        try:
            self._read(LAST_GOOD)
        except FairyCraftError:
            return Damaged(f"{damage} It was left as it is. Mend it, or restore it from a copy.")
        saved = datetime.fromtimestamp(self._last_good.stat().st_mtime)
        return Recoverable(damage, self.path, saved)

    def _save(self, book: Book) -> None:
        """Twice, so that the last good version lacks no edit and keeps nothing that was deleted."""
        content = bookfile.encode(book)
        with _ONE_AT_A_TIME, replacing(self.file) as first:
            first.write_bytes(content)
            with replacing(self._last_good) as second:
                second.write_bytes(content)
        _last_seen[self.file] = content, book

    def _new_name(self, suffix: str) -> str:
        self.lease()
        leases.note(self.path, [new := token_hex(8)], "loose")
        return f"{new}.{suffix}"

    @contextmanager
    def _adding(self, file: Path) -> Iterator[Path]:
        self.lease()
        file.parent.mkdir(exist_ok=True)
        with replacing(file) as scratch:
            yield scratch

    def _store(self, image: Image, file: Path) -> str:
        with self._adding(file) as scratch:
            image.save(scratch, quality=95, subsampling=0, comment=b"")
        return file.name


def erase_files(files: list[Path]) -> None:
    """The embeddings go first: after a kill, nothing would lead to them."""
    embeddings.erase(files)
    for file in files:
        file.unlink(missing_ok=True)


@cache
def _release_at_exit(path: Path) -> None:
    atexit.register(BookFolder(path).release)
