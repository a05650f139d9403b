"""From a file, or pasted text, to a manuscript. Nothing outside the file is ever opened."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import documents, limits, markup
from fairycraft.manuscript.arranging import Manuscript, arrange
from fairycraft.manuscript.marked_text import MarkedText

_TEXTS = {".txt": markup.read_typed, ".md": markup.read_markdown}
_DOCUMENTS = {
    ".docx": documents.read_docx,
    ".odt": documents.read_odt,
    ".epub": documents.read_epub,
}
SUFFIXES = (*_TEXTS, *_DOCUMENTS)

_LINE_END = re.compile(r"\r{0,2}\n|[\r\v\x85]")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff]")
_INLINE_PICTURE = re.compile(
    r"(?<=data:)image/[\w+.-]+;base64,[\w+/=]+"
)  # as Google Docs saves one
_TEXT_PART = re.compile(r"^mimetype$|(ml|\.rels|\.opf)$|\.x?htm", re.IGNORECASE)
# Editors declare single letters, such as &nbsp;. Any other entity could swell, or name a file.
_ENTITY = re.compile(rb"""<!ENTITY(?!\s+\w+\s+["']&#\w+;["'])""")


def read_manuscript(path: Path) -> Manuscript:
    suffix = path.suffix.lower()
    if suffix in _TEXTS:
        marked = _read_typed(_TEXTS[suffix], read_text(path), path.name)
    elif suffix in _DOCUMENTS:
        marked = _read_document(path)
    else:
        raise FairyCraftError(
            f"{path.name} is not a kind of file that FairyCraft reads. "
            f"Save it as one of {', '.join(SUFFIXES)}, or paste its text."
        )
    manuscript = arrange(marked, path.name)
    return replace(manuscript, title=manuscript.title or path.stem)


def parse_manuscript(text: str) -> Manuscript:
    return arrange(_read_typed(markup.read_typed, text, "The story"), "The story")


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
    if encoding is None or data.startswith(rb"{\rtf"):
        raise FairyCraftError(
            f"{path.name} is not plain text, whatever its name says. "
            "Open it in the program that made it and save it as plain text (UTF-8)."
        )
    try:
        return _LINE_END.sub("\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        raise FairyCraftError(
            f"{path.name} is damaged or cut short. Copy it again from the original."
        ) from error


def _read_typed(read: Callable[[str], MarkedText], text: str, name: str) -> MarkedText:
    text = _plain(_INLINE_PICTURE.sub("", text), name)
    limits.check_markup(name, text)
    return read(text)


def _read_document(path: Path) -> MarkedText:
    if not (size := path.stat().st_size):
        return MarkedText("")
    limits.check_size(path, size, limits.MOST_DOCUMENT_MB)
    with path.open("rb") as file:
        try:
            marked = _DOCUMENTS[path.suffix.lower()](_text_parts(ZipFile(file), path.name))
        except (FairyCraftError, ImportError):
            raise
        except Exception as error:  # each library fails in many ways of its own
            raise FairyCraftError(
                f"{path.name} is damaged, locked or not really a {path.suffix} file. Open it in "
                "the program that made it and save a copy without a password, or paste its text."
            ) from error
    return replace(marked, text=_plain(marked.text, path.name).lstrip())


def _text_parts(archive: ZipFile, name: str) -> documents.Parts:
    """Pictures and fonts are never unpacked."""
    members = [member for member in archive.infolist() if _TEXT_PART.search(member.filename)]
    limits.check_parts(name, members)
    parts = {member.filename: _unpacked(archive, member) for member in members}
    limits.check_xml(name, parts.values())
    if any(_ENTITY.search(part.replace(b"\0", b"")) for part in parts.values()):  # UTF-16 too
        raise ValueError("It declares an XML entity")
    return parts


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    with archive.open(member) as part:
        return part.read(member.file_size)  # without a size, all is inflated, whatever it claims


def _plain(text: str, name: str) -> str:
    """`text` within the limits, with one spelling for each letter, space and line end."""
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", text)).replace("\u2029", "\n\n")
    limits.check_text(name, text)
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")
