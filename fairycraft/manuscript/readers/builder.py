"""What a reader writes a document with."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable
from io import BytesIO

from PIL import Image

from fairycraft.book import prose
from fairycraft.manuscript.document import Document, Gap, LeftOut, Line, LineRole
from fairycraft.manuscript.readers.limits import MOST_LETTERS, TooLong
from fairycraft.manuscript.styled import PLAIN, Style, Styled

SPACES_TO_THE_POINT = 1 / 9  # half an inch of indent is four spaces

_DEEPEST_INDENT = 24
_SMALLEST_PICTURE = 32  # pixels; anything smaller is a bullet or a rule
_PICTURE_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP")
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]"
)
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv")]


def cleaned(text: str) -> str:
    """With one spelling for each letter and space."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")


class Builder:
    def __init__(self, document: Document | None = None) -> None:
        self.document = document or Document()
        self.lines: list[Line] = []
        self.role: LineRole = "text"  # of the lines being written
        self.indent = 0.0
        self.marker = ""  # a list item's number or bullet, which waits for its first word
        self._gap = Gap.BLANK
        self._pending: list[Styled] = []
        self._floating: list[Line] = []
        self._omitted: defaultdict[str, str] = defaultdict(str)

    @property
    def has_text(self) -> bool:
        return any(part.plain.strip() for part in self._pending)

    def write(self, text: str, style: Style = PLAIN) -> None:
        self.document.letters += len(text)
        if self.document.letters > 2 * MOST_LETTERS:  # with room for the file's own spacing
            raise TooLong
        if self.marker and text.strip():
            text, self.marker = f"{self.marker} {text.lstrip()}", ""
        self._pending.append(Styled.of(cleaned(text), style))

    def end_line(self, gap: Gap) -> None:
        """If the line is empty, it is a blank line."""
        self.close(gap if self.has_text else Gap.BLANK)

    def close(self, gap: Gap) -> None:
        """End the line, if one is begun, and leave at least `gap` before the next."""
        text = Styled.joined(self._pending)
        if words := text.strip().sub(r"\s{2,}|[^\S \u3000]", " "):
            lead = text.plain[: len(text) - len(text.plain.lstrip())].expandtabs(4)
            indent = min(max(round(self.indent), 0) + len(lead), _DEEPEST_INDENT)
            self.lines.append(Line(words, self.role, self._gap, indent))
            self._gap = gap
        self._gap = max(self._gap, gap)
        self.lines += self._floating
        for kind, omitted in self._omitted.items():
            self.leave_out(kind, omitted)
        self._pending, self._floating = [], []
        self._omitted.clear()

    def mark(self, role: LineRole) -> None:
        """A page break or a change of scene."""
        self.close(Gap.BLANK)
        self.lines.append(Line(role=role))

    def add(self, lines: list[Line]) -> None:
        """A picture, a box or a table. It follows the line in which it is anchored."""
        (self._floating if self.has_text else self.lines).extend(lines)

    def picture(self, content: bytes, description: str = "", name: str = "") -> None:
        """One that cannot be had leaves its description as an art note."""
        text = Styled.of(" ".join(cleaned(description).split()))
        side = _shorter_side(content)
        if side >= _SMALLEST_PICTURE:
            self.add([Line(text, "picture", Gap.WRAP, picture=content)])
        elif not side:
            self.leave_out("A picture that is linked, or cannot be read", name or text.plain or "…")
            is_file_name = re.search(r"\.\w{3,4}$", text.plain)
            if prose.word_count(text.plain) > 1 and not (is_file_name or self.has_text):
                self.add([Line(text, "note", Gap.WRAP)])

    def omit(self, kind: str, text: str) -> None:
        """Leave out a part of the line."""
        self._omitted[kind] += text

    def leave_out(self, kind: str, text: str) -> None:
        if text := " ".join(cleaned(text).split()):
            self.document.left_out.append(LeftOut(kind, text))

    def apart(self, read: Callable[["Builder"], object]) -> list[Line]:
        """The lines that `read` writes, for a cell or a box."""
        inner = Builder(self.document)
        inner._gap = Gap.ENTER
        read(inner)
        inner.close(Gap.BLANK)
        return inner.lines

    def finish(self) -> Document:
        self.close(Gap.BLANK)
        self.document.lines = self.lines
        return self.document


class ListNumbers:
    """Counts the items of lists, whose numbers a document shows but does not store."""

    def __init__(self) -> None:
        self._counts: defaultdict[Hashable, dict[int, int]] = defaultdict(dict)

    def advance(self, key: Hashable, level: int, first: int = 1) -> dict[int, int]:
        """The numbers now in force, by level. An item starts the levels below it again."""
        counts = {depth: count for depth, count in self._counts[key].items() if depth <= level}
        counts[level] = counts.get(level, first - 1) + 1
        self._counts[key] = counts
        return counts


def numeral(number: int, form: str) -> str:
    """`number` in the form of "1", "a", "A", "i" or "I"."""
    if form.lower() == "a" and 0 < number <= 26:
        return chr(ord(form) + number - 1)
    if form.lower() != "i" or not 0 < number < 400:
        return str(number)
    roman = ""
    for value, letters in [*_ROMAN, (1, "i")]:
        times, number = divmod(number, value)
        roman += letters * times
    return roman if form.islower() else roman.upper()


def _shorter_side(content: bytes) -> int:
    try:
        with warnings.catch_warnings(action="ignore"):
            return min(Image.open(BytesIO(content), formats=_PICTURE_FORMATS).size)
    except (OSError, ValueError, Image.DecompressionBombError):
        return 0
