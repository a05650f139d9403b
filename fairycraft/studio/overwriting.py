"""An export replaces only what the same book wrote at that path, and only if it is unchanged."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError
from fairycraft.paths import clear_scratch, data_folder, replacing


class _Record(BaseModel):
    """One book's exports. It is not in the book's folder, which may be read-only or given away."""

    page_ids: set[str] = set()
    checksums: dict[str, str] = {}  # by the hash of the file's path


@dataclass(frozen=True)
class OverwriteGuard:
    book_path: Path
    book: Book
    force: bool = False

    def check(self, files: Iterable[Path]) -> None:
        """Refuse if writing any of `files` would lose something."""
        checksums = self._load().checksums
        for file in filter(os.path.lexists, files):
            if file.is_dir():
                raise FairyCraftError(f"{file} is a folder. Move it, or choose another name.")
            if self.force:
                continue
            known = checksums.get(_hash_of_path(file))
            if known is None or known != _checksum(file):
                why = "has changed since it was exported" if known else "is not this book's export"
                raise FairyCraftError(
                    f"{file} is there already, and {why}. "
                    "Choose another name, or add --force to replace it."
                )

    @contextmanager
    def writing(self, file: Path) -> Iterator[None]:
        """Checks again, since the file may have been saved while the export was being prepared."""
        self.check([file])
        clear_scratch(file)
        yield
        with suppress(OSError):  # without the record, the next export only asks for --force
            self._remember(file)

    def _remember(self, file: Path) -> None:
        self._record_file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._record_file.with_name(".lock")):
            record = self._load()
            record.page_ids = {page.id for page in self.book.pages}
            record.checksums[_hash_of_path(file)] = _checksum(file)
            with replacing(self._record_file) as scratch:
                scratch.write_text(record.model_dump_json(), encoding="utf-8")

    def _load(self) -> _Record:
        with suppress(OSError, ValidationError):
            record = _Record.model_validate_json(self._record_file.read_bytes())
            # With no page in common, another book has since been made in the same folder.
            if any(page.id in record.page_ids for page in self.book.pages):
                return record
        return _Record()

    @property
    def _record_file(self) -> Path:
        return data_folder() / "exported" / f"{_hash_of_path(self.book_path)}.json"


def _hash_of_path(path: Path) -> str:
    """Hashed, so that no title outlives its book here."""
    return sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()


def _checksum(file: Path) -> str:
    """Empty for a link or a device, which no export is."""
    if file.is_symlink() or not file.is_file():
        return ""
    with file.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()
