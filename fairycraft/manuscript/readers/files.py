"""Choosing a file's reader. No address is fetched, and no file but its own pictures opened."""

import re
from functools import partial
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

from fairycraft.errors import FairyCraftError
from fairycraft.manuscript.document import Document
from fairycraft.manuscript.readers import limits, rtf
from fairycraft.manuscript.readers.epub import read_epub
from fairycraft.manuscript.readers.exports import as_exported
from fairycraft.manuscript.readers.markdown import LINE_END, read_typed
from fairycraft.manuscript.readers.opendocument import read_odt
from fairycraft.manuscript.readers.package import Package
from fairycraft.manuscript.readers.word import read_docx

TEXT_SUFFIXES = (".txt", ".md", ".markdown")
_PACKAGES = {".docx": read_docx, ".odt": read_odt, ".epub": read_epub}
SUFFIXES = (*TEXT_SUFFIXES, *_PACKAGES, ".rtf")


def read_document(path: Path) -> Document:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise FairyCraftError(
            f"{path.name} is not a kind of file that FairyCraft reads. "
            f"Save it as one of {', '.join(SUFFIXES)}, or paste its text."
        )
    if suffix in TEXT_SUFFIXES:
        pictures = partial(_picture_beside, path, {})
        return as_exported(read_typed(read_text(path), path.name, suffix != ".txt", pictures))
    if not (size := path.stat().st_size):
        return Document()
    limits.check_size(path, size, limits.MOST_DOCUMENT_MB)
    with path.open("rb") as file:
        try:
            document = _read_formatted(file, path)
        except FairyCraftError:
            raise
        except limits.TooLong as error:
            raise error.explained(path.name) from error
        except Exception as error:  # zip, XML and CSS each fail in many ways of their own
            raise FairyCraftError(
                f"{path.name} is damaged, locked or not really a {path.suffix} file. Open it in "
                "the program that made it and save a copy without a password, or paste its text."
            ) from error
    limits.check_text(path.name, "\n".join(line.plain for line in document.lines))
    return document


def read_text(path: Path) -> str:
    """A text file in any common encoding, with "\\n" for its line ends."""
    import chardet

    with path.open("rb") as file:
        data = file.read(limits.MOST_TEXT_MB * 10**6 + 1)
    limits.check_size(path, len(data), limits.MOST_TEXT_MB)
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None or data.startswith(rtf.SIGNATURE):
        raise FairyCraftError(
            f"{path.name} is not plain text, whatever its name says. "
            "Open it in the program that made it and save it as plain text (UTF-8)."
        )
    try:
        return LINE_END.sub("\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        raise FairyCraftError(
            f"{path.name} is damaged or cut short. Copy it again from the original."
        ) from error


def _read_formatted(file: BinaryIO, path: Path) -> Document:
    if read := _PACKAGES.get(path.suffix.lower()):
        return read(Package(ZipFile(file), path.name))
    content = file.read()
    limits.check_rtf(path.name, content)
    return rtf.read_rtf(content)


def _picture_beside(manuscript: Path, found: dict[Path, bytes], address: str) -> bytes:
    """Only from a folder named after it, so that a stranger's file cannot take in one's photos."""
    address = address.removeprefix("./")
    file = manuscript.parent.resolve() / address
    is_own = re.fullmatch(
        rf"{re.escape(manuscript.stem)}[\w .-]{{0,20}}/\w[\w .-]{{0,60}}", address
    )
    if file not in found and is_own and file.is_file() and file.resolve() == file:
        limits.check_pictures(manuscript.name, sum(map(len, found.values())) + file.stat().st_size)
        found[file] = file.read_bytes()
    return found.get(file, b"")
