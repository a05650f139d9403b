"""OpenDocument text, as LibreOffice saves it."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from fairycraft.manuscript.document import Document, Gap, Line
from fairycraft.manuscript.readers import tables
from fairycraft.manuscript.readers.builder import SPACES_TO_THE_POINT, Builder, ListNumbers, numeral
from fairycraft.manuscript.readers.package import Package, attributes, linked, tag_of
from fairycraft.manuscript.readers.units import points
from fairycraft.manuscript.styled import Style

Properties = dict[str, str]

_OMITTED = {
    "note": "A footnote",
    "annotation": "A comment",
    "tracked-changes": "Deleted words",
    "table-of-content": "The contents",
    "ruby-text": "Ruby readings",
    "hidden-text": "Hidden words",
}
_UNSEEN = {"title", "desc", "binary-data", "forms", "number"}
_FIELD_NAMESPACE = ":text:1.0}"  # in which “title” is a field that shows the title


def read_odt(package: Package) -> Document:
    content, styles = package.xml("content.xml"), package.optional_xml("styles.xml")
    [body] = content.iterfind("{*}body")
    out = Builder()
    _Reader(package, [styles, content]).read(body, out, {})
    for paragraph in styles.iterfind("{*}master-styles//{*}p"):
        out.leave_out("A header or footer", "".join(paragraph.itertext()))
    return out.finish()


class _Reader:
    def __init__(self, package: Package, roots: list[Element]) -> None:
        self.package = package
        self.styles = {
            attributes(style).get("name", ""): style
            for root in roots
            for style in (*root.iterfind("*/{*}style"), *root.iterfind("*/{*}list-style"))
        }
        self.numbers = ListNumbers()
        self.lists: list[tuple[object, str]] = []  # those now open: a key, and a style's name
        self.last_list: dict[str, object] = {}

    def read(self, parent: Element, out: Builder, look: Properties) -> None:
        """Text that stands outside any paragraph is only the file's own indentation."""
        self._write(parent.text, out, look)
        for element in parent:
            self._element(element, out, look)
            self._write(element.tail, out, look)

    def _element(self, element: Element, out: Builder, look: Properties) -> None:
        tag, values = tag_of(element), attributes(element)
        if tag in _OMITTED or values.get("display") == "none":
            said = [*element.iterfind(".//{*}p")] or [element]
            kind = _OMITTED.get(tag, "Hidden words")
            out.leave_out(kind, " ".join("".join(one.itertext()) for one in said))
        elif tag in ("p", "h"):
            self._paragraph(element, out)
        elif tag in ("s", "tab"):
            out.write("\t" if tag == "tab" else " " * min(int(values.get("c", 1)), 40))
        elif tag == "line-break":
            out.end_line(Gap.BREAK)
        elif tag == "list":
            self._list(element, out)
        elif tag == "table":
            rows = [[self._apart(cell, out) for cell in row] for row in _rows(element)]
            out.add(tables.lines_of(rows))
            out.close(Gap.BLANK)
        elif tag in ("frame", "custom-shape"):
            self._frame(element, out)
        elif tag not in _UNSEEN or (tag == "title" and _FIELD_NAMESPACE in element.tag):
            self.read(element, out, look and look | self._look(values.get("style-name", "")))

    def _write(self, text: str | None, out: Builder, look: Properties) -> None:
        if not (text and look):
            return
        if look.get("display") == "none":
            out.omit("Hidden words", text)
        elif look.get("text-line-through-style", "none") != "none":
            out.omit("Struck-out words", text)
        else:
            underlined = look.get("text-underline-style", "none") != "none"
            italic = look.get("font-style") in ("italic", "oblique") or underlined
            bold = look.get("font-weight") in ("bold", "600", "700", "800", "900")
            size = points(look.get("font-size", "")) or 12
            out.write(re.sub(r"[ \t\n]+", " ", text), Style(italic, bold, size=size))

    def _paragraph(self, paragraph: Element, out: Builder) -> None:
        name = attributes(paragraph).get("style-name", "")
        look = self._look(name)
        if look.get("break-before") == "page" or look.get("master-page-name"):
            out.mark("page")
        names = {name, *(attributes(one).get("parent-style-name") for one in self._ancestry(name))}
        out.role = "heading" if tag_of(paragraph) == "h" else "text"
        out.role = "subtitle" if "Subtitle" in names else "title" if "Title" in names else out.role
        left = points(look.get("margin-left", "")) + points(look.get("text-indent", ""))
        out.indent = left * SPACES_TO_THE_POINT
        self.read(paragraph, out, look | {"family": "paragraph"})
        out.end_line(Gap.ENTER)
        if look.get("break-after") == "page":
            out.mark("page")

    def _frame(self, frame: Element, out: Builder) -> None:
        """Several images in a frame are one picture in several formats."""
        if images := frame.findall("{*}image"):
            part = linked("", attributes(images[-1]).get("href", ""))
            description = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
            out.picture(self.package.picture(part), description, part.rpartition("/")[2])
        out.add(self._apart(frame, out))

    def _apart(self, element: Element, out: Builder) -> list[Line]:
        return out.apart(lambda inner: self.read(element, inner, {}))

    def _list(self, items: Element, out: Builder) -> None:
        values, level = attributes(items), len(self.lists)
        name = values.get("style-name") or (self.lists[-1][1] if self.lists else "")
        goes_on = values.get("continue-numbering") == "true" or "continue-list" in values
        if self.lists:  # a list within a list counts with it
            key = self.lists[-1][0]
        else:
            key = self.last_list[name] = self.last_list.get(name, items) if goes_on else items
        forms = map(attributes, self.styles.get(name, ()))
        form = next((one for one in forms if one.get("level") == str(level + 1)), {})
        self.lists.append((key, name))
        for item in items:
            if tag_of(item) == "list-item" and len(item) and tag_of(item[0]) != "list":
                count = self.numbers.advance(key, level, int(form.get("start-value", 1)))[level]
                number = numeral(count, form.get("num-format", ""))
                marker = f"{form.get('num-prefix', '')}{number}{form.get('num-suffix', '')}"
                out.marker = marker[:40] if form.get("num-format") else "•"
            self.read(item, out, {})
        self.lists.pop()

    def _look(self, name: str) -> Properties:
        layers = (part for style in self._ancestry(name)[::-1] for part in (style, *style))
        return {key: value for layer in layers for key, value in attributes(layer).items()}

    def _ancestry(self, name: str) -> list[Element]:
        found: list[Element] = []
        while name in self.styles and len(found) < 12:  # a damaged file's may form a loop
            found.append(self.styles[name])
            name = attributes(found[-1]).get("parent-style-name", "")
        return found


def _rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        yield from [child] if tag_of(child) == "table-row" else _rows(child)
