"""How much a manuscript may hold. Each limit is checked before the work that it bounds."""

import re
from collections.abc import Collection
from pathlib import Path
from zipfile import ZipInfo

from fairycraft.book import prose
from fairycraft.errors import FairyCraftError

MOST_TEXT_MB = 20  # a text file
MOST_DOCUMENT_MB = 200  # a document, with its pictures
MOST_XML_MB = 40  # a document's text, unpacked
MOST_XML_PARTS = 5_000
MOST_XML_TAGS = 500_000
MOST_RTF_CODES = 2_000_000
MOST_LETTERS = 3_000_000
MOST_WORDS = 300_000
MOST_LINES = 100_000
LONGEST_WORD = 5_000  # room for a paragraph of Chinese, which has no spaces
MOST_MARKS = 50_000  # that open a quotation, and as many that may be Markdown's
DEEPEST_QUOTE = 20

_DIVIDE = "Split it into several books."
_LIGHTEN = "Save a copy without its pictures, or split it into several books."
_PASTE = "Paste its text instead, or split it into several books."
_DEEP_QUOTE = re.compile(rf"^(?: *+>){{{DEEPEST_QUOTE + 1}}}", re.MULTILINE)


class TooLong(Exception):
    """Stops a reader part of the way through a text far past the limit."""

    def explained(self, name: str) -> FairyCraftError:
        return FairyCraftError(
            f"{name} has more than the limit of {MOST_LETTERS:,} characters. {_DIVIDE}"
        )


def check_size(path: Path, size: int, most_mb: int) -> None:
    _within(
        size, most_mb * 10**6, f"{path.name} is larger than the limit of {most_mb} MB", _LIGHTEN
    )


def check_parts(name: str, parts: Collection[ZipInfo]) -> None:
    unpacked = sum(part.file_size for part in parts)
    fault = f"{name} unpacks to more than the limit of {MOST_XML_MB} MB of text"
    _within(unpacked, MOST_XML_MB * 10**6, fault, _PASTE)
    _count(name, len(parts), MOST_XML_PARTS, "parts", _PASTE)


def check_pictures(name: str, unpacked: int) -> None:
    fault = f"{name} unpacks to more than the limit of {MOST_DOCUMENT_MB} MB of pictures"
    _within(unpacked, MOST_DOCUMENT_MB * 10**6, fault, _LIGHTEN)


def check_xml(name: str, parts: Collection[bytes]) -> None:
    tags = sum(part.count(b"<") - part.count(b"</") for part in parts)
    _count(name, tags, MOST_XML_TAGS, "XML tags", _PASTE)


def check_rtf(name: str, content: bytes) -> None:
    _count(name, sum(map(content.count, (b"\\", b"{"))), MOST_RTF_CODES, "RTF codes", _PASTE)


def check_text(name: str, text: str) -> None:
    _count(name, len(text), MOST_LETTERS, "characters", _DIVIDE)
    _count(name, len(prose.words(text)), MOST_WORDS, "words", _DIVIDE)
    _count(name, sum(map(text.count, "\n\f\u2028")), MOST_LINES, "lines", _DIVIDE)
    _count(name, sum(map(text.count, "“‘«„(")), MOST_MARKS, "quotations and asides", _DIVIDE)
    longest = max(map(len, text.split()), default=0)
    _count(name, longest, LONGEST_WORD, "characters without a space", "Break them into lines.")


def check_markup(name: str, text: str) -> None:
    cure = "Save it without its formatting."
    _count(name, sum(map(text.count, "*_[`")), MOST_MARKS, "marks such as * and [", cure)
    if _DEEP_QUOTE.search(text):
        raise FairyCraftError(f"{name} has quotations more than {DEEPEST_QUOTE} deep. {cure}")


def _count(name: str, count: int, most: int, of_what: str, cure: str) -> None:
    _within(count, most, f"{name} has more than the limit of {most:,} {of_what}", cure)


def _within(amount: int, most: int, fault: str, cure: str) -> None:
    if amount > most:
        raise FairyCraftError(f"{fault}. {cure}")
