"""Markdown, and plain text, in which only the marks that people type anywhere count."""

import re
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from html import unescape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from fairycraft.manuscript.document import Document, Gap, Line
from fairycraft.manuscript.notes import ART
from fairycraft.manuscript.readers import limits, tables
from fairycraft.manuscript.readers.builder import Builder, cleaned
from fairycraft.manuscript.styled import Style, Styled

LINE_END = re.compile(r"\r{0,2}\n|[\r\v\x85]")

# Lists are left alone, since their dashes and numbers are to print.
_TYPED = ["heading", "hr", "emphasis", "image", "table"]
_MARKDOWN = [
    *(*_TYPED, "backticks", "blockquote", "entity", "escape", "fence", "link", "reference"),
    *("html_inline", "strikethrough"),
]
_TAGS = {
    "i": "italic",
    "em": "italic",
    "u": "italic",
    "b": "bold",
    "strong": "bold",
    "big": "big",
    **dict.fromkeys(("s", "del", "strike"), "struck"),
    **dict.fromkeys(("center", "div", "p", "span", "font", "small", "a", "sup", "sub"), "other"),
}

_YAML_HEADER = re.compile(r"\A\s*---\n(\w+:.*\n(?:(?:[\w-]+:|[ -] ).*\n)*)(?:---|\.\.\.)\n")
_YAML_FIELD = re.compile(
    r"""^(title|subtitle|author|dedication|isbn|lang)(?:uage)?: *(["']?)(.*)\2 *$""", re.I | re.M
)
_PAGE_BREAK = re.compile(
    r"\f|^\\(?:newpage|pagebreak) *$|<!-- *(?:page[ -]?break|new ?page) *-->"
    r"|<div [^<>]*page-break[^<>]*>\s*</div>",
    re.I | re.M,
)
_COMMENT = re.compile(r"<!--((?:(?!<!--).)*?)-->", re.S)
_ART_NOTE = re.compile(rf"<!-- ?(?:{ART}): (.*?) ?-->", re.I)
_LINE_BREAK = re.compile(r"(?:(?<=\S)  +|(?<=[^\\])\\)\n(?= *[^\s#>|=-])")
_EMBEDDED = re.compile(r"data:image/[\w+.-]+;base64,([\w+/=]+)")  # as Google Docs saves one
_SPACED_ADDRESS = re.compile(r"(!\[[^\[\]]*\]\()([^()<>\"\n]* [^()<>\"\n]*\.\w{3,4})\)")
_TAG = re.compile(r"<(/?)(\w+)")
_TIMES_SIGN = re.compile(r"(?<=\d)\*(?=\d)")
_ADDRESS = re.compile(r"[/:#]|\.\w")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Only an address makes a link, so that “[Mia]: Hello!” keeps its words."""
        return _ADDRESS.search(url) is not None


def read_typed(
    text: str, name: str, is_markdown: bool = False, beside: Callable[[str], bytes] = lambda _: b""
) -> Document:
    """`beside` gives the picture at an address, or nothing."""
    out, embedded = Builder(), dict[str, bytes]()
    text = _EMBEDDED.sub(partial(_set_aside, embedded), text)
    text = cleaned(LINE_END.sub("\n", text)).replace("\u2029", "\n\n")
    limits.check_text(name, text)
    limits.check_markup(name, text)
    if (header := _YAML_HEADER.match(text)) and (fields := _YAML_FIELD.findall(header[1])):
        out.document.details = {
            key.lower().replace("lang", "language"): value for key, _, value in fields
        }
        text = text[header.end() :]
    text = _SPACED_ADDRESS.sub(r"\1<\2>)", _PAGE_BREAK.sub("\n\n##\n\n", _with_bars(text)))
    if is_markdown:
        # The space lets emphasis close at a line's end, as in “**Look!**”.
        text = _LINE_BREAK.sub(" \u2028\n", _COMMENT.sub(partial(_if_art_note, out), text))
    parser = _Parser("zero", {"maxNesting": limits.DEEPEST_QUOTE + 2, "html": True})
    parser.enable(_MARKDOWN if is_markdown else _TYPED)
    parser.inline.ruler.before("emphasis", "times_sign", _times_sign)
    reader = _Reader(text.split("\n"), lambda address: embedded.get(address) or beside(address))
    reader.read(iter(parser.parse(text)), out)
    return out.finish()


def _set_aside(embedded: dict[str, bytes], picture: re.Match[str]) -> str:
    address = f"embedded:{len(embedded)}"
    with suppress(ValueError):
        embedded[address] = b64decode(picture[1])
    return address


def _if_art_note(out: Builder, comment: re.Match[str]) -> str:
    if _ART_NOTE.fullmatch(one_line := " ".join(comment[0].split())):
        return one_line
    out.leave_out("A comment", comment[1])
    return ""


def _with_bars(text: str) -> str:
    """A table of pages that is pasted from a word processor has tabs between its cells."""
    lines = text.split("\n")
    for place, line in enumerate(lines[:60]):
        if "\t" in line.strip() and (roles := tables.column_roles(line.split("\t"))):
            end = max(at for at, one in enumerate(lines) if "\t" in one) + 1
            rows = [one for one in lines[place:end] if one.strip()]
            if all(0 < row.count("\t") < len(roles) for row in rows):
                head, *body = ("|" + row.replace("|", "\\|").replace("\t", "|") for row in rows)
                table = [head, "|-" * len(roles), *body]
                return "\n".join([*lines[:place], "", *table, "", *lines[end:]])
    return text


def _times_sign(state: StateInline, silent: bool) -> bool:
    """Keep the stars in 2*3*4, which Markdown would take for emphasis."""
    stars = _TIMES_SIGN.match(state.src, state.pos, state.posMax)
    if stars:
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return stars is not None


class _Reader:
    def __init__(self, source: list[str], picture_at: Callable[[str], bytes]) -> None:
        self.source, self.picture_at = source, picture_at

    def read(self, tokens: Iterator[Token], out: Builder) -> None:
        for token in tokens:
            if token.type == "hr":
                out.mark("scene")
            elif token.type == "fence":
                _write(token.content.replace("\n", "\u2028"), out, Style())
            elif token.type == "table_open":
                out.add(tables.lines_of(self._rows(tokens, out)))
            elif token.type == "paragraph_open" and token.map:
                first = self.source[token.map[0]]
                out.write(first[: len(first) - len(first.lstrip())])
                self._inline(next(tokens), out)
            elif token.type == "heading_open":
                if not (heading := next(tokens)).content:
                    out.mark("scene" if token.markup == "#" else "page")
                out.role = "heading"
                self._inline(heading, out)
            out.close(Gap.BLANK)
            out.role = "text"

    def _rows(self, tokens: Iterator[Token], out: Builder) -> list[list[list[Line]]]:
        rows: list[list[list[Line]]] = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(out.apart(partial(self._inline, token)))
        return rows

    def _inline(self, inline: Token, out: Builder) -> None:
        inside = Counter[str]()
        for token in inline.children or ():
            tag = _TAG.match(token.content) if token.type == "html_inline" else None
            name = tag[2].lower() if tag else token.tag
            if name == "br":
                out.end_line(Gap.BREAK)
            elif name == "img":
                self._picture(token, out)
            elif token.type == "html_inline" and (note := _ART_NOTE.fullmatch(token.content)):
                out.add([Line(Styled.of(unescape(note[1])), "note")])
            elif name in _TAGS:
                inside[_TAGS[name]] += token.nesting or (-1 if tag and tag[1] else 1)
            elif inside["struck"] > 0:
                out.omit("Struck-out words", token.content)
            else:
                style = Style(inside["italic"] > 0, inside["bold"] > 0, inside["big"] > 0)
                _write(token.content, out, style)

    def _picture(self, token: Token, out: Builder) -> None:
        if token.type == "image":
            words = (child.content for child in token.children or ())
            found = {"src": str(token.attrs["src"]), "alt": "".join(words)}
        else:
            pairs = re.findall(r"""(src|alt)=(["'])(.*?)\2""", token.content)
            found = {key: value for key, _, value in pairs}
        address = unquote(found.get("src", ""))
        out.picture(self.picture_at(address), found.get("alt", ""), address)


def _write(text: str, out: Builder, style: Style) -> None:
    for part in re.split(r"(\u2028\n?|\n)", text):
        if part == "\n":
            out.close(Gap.WRAP)
        elif part.startswith("\u2028"):
            out.end_line(Gap.BREAK)
        else:
            out.write(part, style)
