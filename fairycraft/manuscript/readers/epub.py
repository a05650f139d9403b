"""EPUB books: their metadata, and their pages as a reading system shows them."""

import re
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cssselect2 import ElementWrapper

from fairycraft.book.punctuation import straightened
from fairycraft.manuscript.document import Document, Gap, Line, LineRole, give
from fairycraft.manuscript.readers import tables
from fairycraft.manuscript.readers.builder import SPACES_TO_THE_POINT, Builder, numeral
from fairycraft.manuscript.readers.css import Styles
from fairycraft.manuscript.readers.exports import read_exported_epub
from fairycraft.manuscript.readers.package import Package, attributes, linked
from fairycraft.manuscript.readers.units import points
from fairycraft.manuscript.styled import Style, Styled

_METADATA = {"title": "title", "author": "creator", "language": "language", "blurb": "description"}
# By tag, class or EPUB type.
_OMITTED = {
    **dict.fromkeys(("nav", "toc"), "The contents"),
    **dict.fromkeys(("footnote", "footnotes", "endnote", "endnotes"), "A footnote"),
    **dict.fromkeys(("rearnote", "rearnotes"), "A footnote"),
    **dict.fromkeys(("noteref", "pagenum", "linenum", "lnum", "folio"), ""),
    "rt": "Ruby readings",
}
# By tag or EPUB type.
_ROLES: dict[str, LineRole] = {
    **dict.fromkeys(("cover", "titlepage", "halftitlepage"), "credits"),
    "dedication": "dedication",
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
}
_IMPRINT = re.compile(r"copyright|imprint|colophon", re.I)  # in an EPUB type or a class
_SIZES = {"large": "120%", "larger": "120%", "x-large": "150%", "xx-large": "200%"}


class _Inherited(NamedTuple):
    style: Style = Style(size=12)
    role: LineRole = "text"
    indent: float = 0  # points
    spaces: str = "normal"
    is_imprint: bool = False


def read_epub(package: Package) -> Document:
    [root, *_] = package.xml("META-INF/container.xml").iterfind(".//{*}rootfile")
    contents = package.xml(opf := root.attrib["full-path"])
    items = {item.get("id"): item for item in contents.iterfind("{*}manifest/{*}item")}
    spine = (one for one in contents.iterfind("{*}spine/{*}itemref") if one.get("linear") != "no")
    parts = [*dict.fromkeys(linked(opf, items[one.get("idref")].attrib["href"]) for one in spine)]
    out, reader = Builder(), _Reader(package)
    for detail, tag in _METADATA.items():
        found = [one.text.strip() for one in contents.iterfind(f".//{{*}}{tag}") if one.text]
        value = ", ".join(found if detail == "author" else found[:1])
        out.document.details[detail] = re.sub(r"</?\w[^<>]*>", "", value)
    if exported := read_exported_epub(package, parts, out):
        for untyped in contents.iterfind(".//{*}meta[@name='fairycraft:untyped-marks']"):
            for line in (line for line in exported.lines if not line.picture):
                typed = straightened(line.plain, untyped.get("content", ""))
                line.text = Styled(typed, line.text.styles)
        return exported
    for part in parts:
        reader.read_page(part, out)
        out.mark("page")
    covers = {package.picture(linked(opf, one.attrib["href"])) for one in _covers(contents, items)}
    give("cover", (line for line in out.lines[:3] if line.picture and line.picture in covers))
    return out.finish()


def _covers(contents: Element, items: dict[str | None, Element]) -> list[Element]:
    """As EPUB 3 and EPUB 2 name the cover's picture."""
    named = {one.get("content") for one in contents.iterfind(".//{*}meta[@name='cover']")}
    return [
        item
        for name, item in items.items()
        if name in named or "cover-image" in item.get("properties", "")
    ]


def _is_contents(page: Element) -> bool:
    """Most of its words are links to other pages."""

    def letters(element: Element) -> int:
        return len("".join("".join(element.itertext()).split()))

    links = [one for one in page.iterfind(".//{*}a[@href]") if ":" not in one.attrib["href"]]
    words = sum(map(letters, page.iterfind("{*}body")))
    return len(links) > 2 and sum(map(letters, links)) > 0.7 * words


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package, self.part = package, ""
        self.styles_from = cache(Styles)
        self.styles = Styles(())

    def read_page(self, part: str, out: Builder) -> None:
        page = self.package.xml(part)
        if _is_contents(page):
            out.leave_out("The contents", " ".join(page.itertext()))
            return
        links = (linked(part, one.get("href", "")) for one in page.iterfind(".//{*}link"))
        sheets = [self.package.texts.get(name, b"").decode(errors="replace") for name in links]
        sheets += [one.text or "" for one in page.iterfind(".//{*}style")]
        self.part, self.styles = part, self.styles_from(tuple(sheets))
        self._read(ElementWrapper.from_xml_root(page), out, _Inherited())

    def _read(self, node: ElementWrapper, out: Builder, outer: _Inherited) -> None:
        css, element = self.styles.of(node), node.etree_element
        kinds = [*attributes(element).get("type", "").split(), node.local_name]
        if (omitted := _omitted(node, kinds, css)) is not None:
            out.omit(omitted, "".join(element.itertext()) if omitted else "")
            return
        is_block = css.get("display", "inline") in ("block", "list-item", "flex", "grid")
        if is_block or (node.local_name == "tspan" and _starts_a_line(node)):
            out.close(Gap.BREAK)
        if {css.get("page-break-before"), css.get("break-before")} & {"always", "page"}:
            out.mark("page")
        inner, written = _inherit(outer, node, kinds, css, is_block), len(out.lines)
        if not self._whole(node, out, inner):
            self._write(element.text, out, inner)
            for child in node.iter_children():
                self._read(child, out, inner)
                tail = child.etree_element.tail or ""
                is_placed = child.local_name == "tspan" and "x" in child.etree_element.attrib
                self._write("" if is_placed and tail.startswith("\n") else tail, out, inner)
        if is_block:  # one that holds several lines is a stanza
            out.close(Gap.BREAK if node.local_name in ("span", "li", "text") else Gap.ENTER)
            if len(out.lines) != written + 1:
                out.close(Gap.BLANK)
                for first in out.lines[written : written + 1]:
                    first.gap = Gap.BLANK
        if {css.get("page-break-after"), css.get("break-after")} & {"always", "page"}:
            out.mark("page")

    def _whole(self, node: ElementWrapper, out: Builder, inner: _Inherited) -> bool:
        """Write what the element itself shows. True if that is all there is to it."""
        tag, values = node.local_name, attributes(node.etree_element)
        if tag == "br":
            out.end_line(Gap.BREAK)
        elif tag == "hr":
            out.mark("scene")
        elif tag in ("img", "image") and inner.is_imprint:
            out.leave_out("A picture in the imprint", values.get("alt") or "…")
        elif tag in ("img", "image"):
            address = values.get("src") or values.get("href", "")
            content = self.package.picture(linked(self.part, address))
            # A title page's description must not become a page's art note.
            out.picture(content, values.get("alt", "") if inner.role != "credits" else "", address)
        elif tag == "li" and node.parent.local_name == "ol":
            listed = node.parent.etree_element
            number = int(listed.get("start", 1)) + node.index
            out.marker = f"{numeral(number, listed.get('type', '1'))}."
        elif tag == "li":
            out.marker = "•"
        elif tag == "table":
            parts = [node, *node.iter_children()]
            rows = [one for part in parts for one in part.iter_children() if one.local_name == "tr"]
            self._write(node.etree_element.findtext("{*}caption"), out, inner)
            out.close(Gap.BLANK)
            cells = [[self._cell(one, out, inner) for one in row.iter_children()] for row in rows]
            out.add(tables.lines_of(cells))
        return bool(tag == "table")

    def _cell(self, cell: ElementWrapper, out: Builder, outer: _Inherited) -> list[Line]:
        return out.apart(lambda inner: self._read(cell, inner, outer))

    def _write(self, text: str | None, out: Builder, inner: _Inherited) -> None:
        text = text or ""
        if not inner.spaces.startswith(("pre", "break-spaces")):
            text = re.sub(r"[ \t\r\n]+", " ", text)
            text = text if out.has_text else text.lstrip(" ")
        for place, line in enumerate(text.split("\n")):
            if place:
                out.end_line(Gap.BREAK)
            if line and not out.has_text:
                out.role, out.indent = inner.role, inner.indent * SPACES_TO_THE_POINT
            out.write(line, inner.style)


def _starts_a_line(tspan: ElementWrapper) -> bool:
    """Drawn words are placed in pieces, several of which may share a baseline."""
    own, above = tspan.etree_element, tspan.previous
    y = own.get("y")
    is_moved = y is not None and not (above is not None and above.etree_element.get("y") == y)
    return is_moved or bool(re.search("[1-9]", own.get("dy", "")))


def _omitted(node: ElementWrapper, kinds: list[str], css: dict[str, str]) -> str | None:
    """Why it is not story: empty if the writer need not be told, and None if it is story."""
    for kind in (*kinds, *node.classes):
        if kind in _OMITTED:
            return _OMITTED[kind]
    if "pagebreak" in kinds or node.local_name in ("head", "script", "style", "rp"):
        return ""
    if css.get("display") == "none" or css.get("visibility") == "hidden":
        return "Hidden words"
    return "Struck-out words" if "line-through" in css.get("text-decoration", "") else None


def _inherit(
    outer: _Inherited, node: ElementWrapper, kinds: list[str], css: dict[str, str], is_block: bool
) -> _Inherited:
    if any(map(_IMPRINT.match, [*kinds, *node.classes])):
        outer = outer._replace(role="credits", is_imprint=True)
    style, size = outer.style, css.get("font-size", "")
    if "font-style" in css:
        style = style._replace(italic=css["font-style"] in ("italic", "oblique"))
    if "font-weight" in css:
        style = style._replace(bold=css["font-weight"].startswith(("bold", "6", "7", "8", "9")))
    style = style._replace(size=points(_SIZES.get(size, size), style.size) or style.size)
    role = next((_ROLES[kind] for kind in kinds if kind in _ROLES), outer.role)
    sides = ("margin-left", "padding-left", *(["text-indent"] if is_block else []))
    indent = outer.indent + sum(points(css.get(side, "")) for side in sides)
    spaces = css.get("white-space", outer.spaces)
    role = role if outer.role == "text" else outer.role
    return outer._replace(style=style, role=role, indent=indent, spaces=spaces)
