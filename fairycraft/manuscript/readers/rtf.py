"""Rich Text Format, as Word, WordPad, TextEdit and Scrivener save it."""

import re
from dataclasses import dataclass, replace

from fairycraft.manuscript.document import Document, Gap, Line
from fairycraft.manuscript.readers import tables
from fairycraft.manuscript.readers.builder import SPACES_TO_THE_POINT, Builder
from fairycraft.manuscript.styled import Style

SIGNATURE = b"{\\rtf"

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]+)++)|\\(?P<sign>.)|(?P<brace>[{}])",
    re.S,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]")
_SIGNS = {
    "tab": "\t",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "~": " ",
    "_": "-",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "emspace": " ",
    "enspace": " ",
    "zwj": "\u200d",
    "zwnj": "\u200c",
}
_FOR_OLDER_READERS = {"nonshppict", "nonesttables", "shprslt"}
_SKIPPED = {"colortbl", "stylesheet", "info", "objdata", "xe", "tc", "sn", *_FOR_OLDER_READERS}
_MUTE = {"fonttbl", "sv"}  # their control words count, but not their text
_OPTIONAL_BUT_READ = {"shppict", "shpinst", "footnote", "annotation"}
_ASIDES = {
    "header": "A header",
    "footer": "A footer",
    "footno": "A footnote",
    "annota": "A comment",
}
_SWITCHES = {
    "i": "italic",
    "ul": "underlined",
    "b": "bold",
    "caps": "capitals",
    "v": "hidden",
    "strike": "struck",
    "striked": "struck",
    "deleted": "struck",
}
_CHARSETS = {
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
}
_DEEPEST = 500


@dataclass
class _Group:
    destination: str = ""  # empty for the story
    switches: frozenset[str] = frozenset()
    size: float = 12
    font: int = 0
    left: int = 0  # the paragraph's indent, in twentieths of a point
    first: int = 0  # its first line's, from there
    fallback: int = 1  # characters after a Unicode one, for readers that lack it


def read_rtf(content: bytes) -> Document:
    if not content.startswith(SIGNATURE):
        raise ValueError("It is not RTF")
    reader, place = _Reader(), 0
    while len(reader.groups) > 1 or not place:
        token = _TOKEN.match(content, place)
        if token is None or len(reader.groups) > _DEEPEST:
            raise ValueError("It is cut short, or nested too deep")
        place, number = token.end(), int(token["number"] or 1)
        if token["word"] == b"bin":
            place += max(number, 0)
        elif token["brace"]:
            reader.brace(opens=token["brace"] == b"{")
        elif token["text"]:
            reader.text(token["text"])
        else:
            reader.control((token["word"] or token["sign"]).decode("latin-1"), number)
    reader.enter_table(False)
    return reader.body.finish()


class _Reader:
    def __init__(self) -> None:
        self.body = self.out = Builder()
        self.groups = [_Group()]
        self.code_page, self.fonts = "cp1252", dict[int, str]()
        self.is_optional = self.in_table = False
        self.to_skip = 0
        self.half = ""  # of a surrogate pair
        self.picture: list[bytes] = []
        self.rows: list[list[list[Line]]] = [[]]

    def brace(self, opens: bool) -> None:
        self.to_skip = 0
        if opens:
            self.groups.append(replace(self.groups[-1]))
        elif self.groups.pop().destination == "pict" != self.groups[-1].destination:
            self.out.picture(bytes.fromhex(b"".join(self.picture).decode()))
            self.picture = []

    def text(self, typed: bytes) -> None:
        group = self.groups[-1]
        if group.destination == "pict":
            self.picture.append(re.sub(rb"\s", b"", typed))
        elif group.destination not in ("skipped", "mute"):
            data = _ESCAPE.sub(lambda m: bytes([int(m[1], 16)]) if m[1] else m[2] or b"", typed)
            data, self.to_skip = data[self.to_skip :], max(self.to_skip - len(data), 0)
            self._write(data.decode(self.fonts.get(group.font, self.code_page), "replace"))

    def control(self, word: str, number: int) -> None:
        group = self.groups[-1]
        is_unknown = self.is_optional and word not in _OPTIONAL_BUT_READ
        self.is_optional = word == "*"
        if group.destination == "skipped" or is_unknown or word in _SKIPPED:
            group.destination = "skipped"
        elif word in _MUTE or word == "pict":
            group.destination = "pict" if word == "pict" else "mute"
        elif re.fullmatch("(header|footer)[lrf]?|footnote|annotation", word):
            group.destination = _ASIDES[word[:6]]
        elif word == "u":
            self._unicode(chr(number % 0x10000))
        elif word in _SIGNS:
            self._write(_SIGNS[word])
        else:
            self._format(word, number)
            if not group.destination:
                self._structure(word, number)

    def _format(self, word: str, number: int) -> None:
        group = self.groups[-1]
        if word in _SWITCHES or word == "ulnone":
            switch = {_SWITCHES[word.removesuffix("none")]}
            is_on = number and word != "ulnone"
            group.switches = group.switches | switch if is_on else group.switches - switch
        elif word == "plain":
            group.switches, group.size = frozenset(), 12
        elif word == "fs":
            group.size = number / 2
        elif word == "f":
            group.font = number
        elif word == "uc":
            group.fallback = number
        elif word == "fcharset" and number in _CHARSETS:
            self.fonts[group.font] = _CHARSETS[number]
        elif word == "ansicpg" and number:
            self.code_page = "mac_roman" if number == 10000 else f"cp{number}"

    def _structure(self, word: str, number: int) -> None:
        group = self.groups[-1]
        if word in ("par", "\n", "\r", "line", "nestcell"):
            self.enter_table(self.in_table)
            self.out.end_line(Gap.BREAK if word == "line" else Gap.ENTER)
        elif word in ("page", "pagebb", "sect") and number:
            self.enter_table(self.in_table)
            self.out.mark("page")
        elif word == "pard":
            self.in_table, group.left, group.first = False, 0, 0
        elif word == "li":
            group.left = number
        elif word == "fi":
            group.first = number
        elif word in ("intbl", "trowd"):
            self.enter_table(True)
        elif word == "cell":
            self.enter_table(True)
            self.out.close(Gap.BLANK)
            self.rows[-1].append(self.out.lines)
            self.out = Builder(self.body.document)
        elif word == "row":
            self.rows.append([])

    def enter_table(self, inside: bool) -> None:
        """RTF has no mark for a table's end: it ends at the first paragraph outside it."""
        self.in_table = inside
        if inside and self.out is self.body:
            self.out = Builder(self.body.document)
        elif not inside and self.out is not self.body and not self.rows[-1]:
            self.out.close(Gap.BLANK)
            self.body.add([*tables.lines_of(self.rows), *self.out.lines])
            self.out, self.rows = self.body, [[]]

    def _unicode(self, unit: str) -> None:
        self.to_skip = self.groups[-1].fallback
        if "\ud800" <= unit < "\udc00":
            self.half = unit
        else:
            units, self.half = (self.half + unit).encode("utf-16", "surrogatepass"), ""
            self._write(units.decode("utf-16", "replace").replace("\uf0b7", "•"))

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        on = group.switches
        if group.destination in _ASIDES.values():
            self.out.omit(group.destination, text)
        elif group.destination or not text:
            return
        elif on & {"hidden", "struck"}:
            self.out.omit("Hidden words" if "hidden" in on else "Struck-out words", text)
        elif text == "\u2028":
            self.out.end_line(Gap.BREAK)
        else:
            self.enter_table(self.in_table)
            self.out.indent = (group.left + group.first) / 20 * SPACES_TO_THE_POINT
            style = Style(bool(on & {"italic", "underlined"}), "bold" in on, size=group.size)
            self.out.write(text.upper() if "capitals" in on else text, style)
