"""Word documents. All text is read unless it is hidden, whatever element holds it."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from xml.etree.ElementTree import Element

from fairycraft.manuscript.document import Document, Gap, Line, LineRole
from fairycraft.manuscript.readers import tables
from fairycraft.manuscript.readers.builder import SPACES_TO_THE_POINT, Builder, ListNumbers, numeral
from fairycraft.manuscript.readers.package import Package, attributes, linked, tag_of
from fairycraft.manuscript.styled import Style

Properties = dict[str, dict[str, str]]  # each property's attributes, by its tag

_OMITTED = {"del": "Deleted words", "moveFrom": "", "rt": "Ruby readings", "Fallback": ""}
_SIGNS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_ROLES: dict[str, LineRole] = {"title": "title", "subtitle": "subtitle", "heading": "heading"}
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_ASIDES = {"header": "A header", "footer": "A footer", "comments": "A comment"} | dict.fromkeys(
    ("footnotes", "endnotes"), "A footnote"
)
_STANZA_SPACE = 100  # twentieths of a point more than the paragraph above has


def read_docx(package: Package) -> Document:
    [main, *_] = (name for name in package.texts if re.fullmatch(r"word/document\d*\.xml", name))
    out = Builder()
    reader = _Reader(package, main)
    reader.read(reader.body, out, {})
    for name in package.texts:
        if kind := _ASIDES.get(re.sub(r"^word/|\d*\.xml$", "", name)):
            for paragraph in package.xml(name).iterfind(".//{*}p"):
                out.leave_out(kind, _text_in(paragraph))
    return out.finish()


class _Reader:
    def __init__(self, package: Package, main: str) -> None:
        self.package, self.body = package, package.xml(main)
        styles = package.optional_xml("word/styles.xml")
        self.styles = _by("styleId", styles, "style")
        self.defaults = _properties(styles.find(".//{*}rPrDefault/{*}rPr"))
        numbering = package.optional_xml("word/numbering.xml")
        self.lists = _by("numId", numbering, "num")
        self.list_forms = _by("abstractNumId", numbering, "abstractNum")
        self.numbers = ListNumbers()
        links = package.optional_xml(main.replace("/", "/_rels/") + ".rels")
        self.links = {one.get("Id"): linked(main, one.get("Target", "")) for one in links}
        self.next_section = dict(pairwise(self.body.iterfind(".//{*}sectPr")))
        self.space_after: int | None = None
        self.description = ""  # of the drawing being read

    def read(self, parent: Element, out: Builder, run: Properties) -> None:
        for element in parent:
            tag = tag_of(element)
            if tag == "p":
                self._paragraph(element, out)
            elif tag == "r":
                own = self._inherited(element.find("{*}rPr"), "rStyle", "rPr")
                self.read(element, out, run | own)
            elif tag == "tbl":
                cell = partial(self._apart, out)
                rows = [list(map(cell, _within(row, "tc"))) for row in _within(element, "tr")]
                out.add(tables.lines_of(rows))
                out.close(Gap.BLANK)
            elif tag == "txbxContent":
                out.add(self._apart(out, element))
            elif tag in _OMITTED:
                out.omit(_OMITTED[tag], _text_in(element) if _OMITTED[tag] else "")
            elif not tag.endswith("Pr") or tag == "docPr":
                self._content(element, out, run)
                self.read(element, out, run)

    def _apart(self, out: Builder, element: Element) -> list[Line]:
        return out.apart(lambda inner: self.read(element, inner, {}))

    def _content(self, element: Element, out: Builder, run: Properties) -> None:
        tag, values = tag_of(element), attributes(element)
        text = (element.text or "") if tag == "t" else _SIGNS.get(tag, "")
        if _is_on(run, "vanish"):
            out.omit("Hidden words", text)
        elif _is_on(run, "strike") or _is_on(run, "dstrike"):
            out.omit("Struck-out words", text)
        elif text:
            out.write(text.upper() if _is_on(run, "caps") else text, _style(run))
        elif tag == "br" and values.get("type") == "page":
            out.mark("page")
        elif tag in ("br", "cr"):
            out.end_line(Gap.BREAK)
        elif tag == "docPr":
            self.description = values.get("descr", "")
        elif tag in ("blip", "imagedata"):
            part = self.links.get(values.get("embed") or values.get("id") or values.get("link"), "")
            out.picture(self.package.picture(part), self.description, part.rpartition("/")[2])
            self.description = ""

    def _paragraph(self, paragraph: Element, out: Builder) -> None:
        own = paragraph.find("{*}pPr")
        properties = self._inherited(own, "pStyle", "pPr")
        styles = list(self._ancestry(_value(properties, "pStyle")))
        names = [_value(_properties(one), "name").lower().split(" ")[0] for one in styles]
        names.append(_value(properties, "pStyle").lower().rstrip("123456789"))
        if "toc" in names:
            out.leave_out("The contents", _text_in(paragraph))
            return
        if _is_on(properties, "pageBreakBefore"):
            out.mark("page")
        out.role = next((_ROLES[name] for name in names if name in _ROLES), "text")
        indents = properties.get("ind", {})
        left = _number(indents.get("left") or indents.get("start"))
        first = _number(indents.get("firstLine")) - _number(indents.get("hanging"))
        out.indent = (left + first) / 20 * SPACES_TO_THE_POINT
        run = self.defaults | _merged(styles, "rPr")
        marker = out.marker = self._list_marker(properties)
        self.read(paragraph, out, run)
        self._end_paragraph(paragraph, properties, out, is_item=bool(marker))

    def _end_paragraph(
        self, paragraph: Element, properties: Properties, out: Builder, is_item: bool
    ) -> None:
        mark = _properties(paragraph.find("{*}pPr/{*}rPr"))
        is_drop_cap = properties.get("framePr", {}).get("dropCap", "none") != "none"
        if is_drop_cap or "del" in mark or _is_on(mark, "vanish"):
            return  # it runs on into the next
        above, self.space_after = self.space_after, _number(_value(properties, "spacing", "after"))
        ends_stanza = above is not None and self.space_after >= above + _STANZA_SPACE
        out.end_line(Gap.BLANK if ends_stanza and not is_item else Gap.ENTER)
        # A section says how it starts, so the next one says whether this one ends its page.
        ended = paragraph.find("{*}pPr/{*}sectPr")
        following = None if ended is None else self.next_section.get(ended)
        if following is not None and _value(_properties(following), "type") != "continuous":
            out.mark("page")

    def _list_marker(self, properties: Properties) -> str:
        key, level = _value(properties, "numId"), _number(_value(properties, "ilvl"))
        shape = self.list_forms.get(_value(_properties(self.lists.get(key)), "abstractNumId"))
        if shape is None:
            return ""
        levels = {_number(at): _properties(one) for at, one in _by("ilvl", shape, "lvl").items()}
        form = levels.get(level, {})
        if _value(form, "numFmt") == "bullet":
            return "•"
        counts = self.numbers.advance(key, level, _number(_value(form, "start") or "1"))

        def shown(place: re.Match[str]) -> str:
            depth = int(place[1]) - 1
            kind = _NUMERALS.get(_value(levels.get(depth, {}), "numFmt"), "1")
            return numeral(counts.get(depth, 1), kind)

        return re.sub(r"%(\d)", shown, _value(form, "lvlText")[:40])

    def _inherited(self, own: Element | None, style_tag: str, kind: str) -> Properties:
        properties = _properties(own)
        return _merged(list(self._ancestry(_value(properties, style_tag))), kind) | properties

    def _ancestry(self, style_id: str) -> Iterator[Element]:
        for _ in range(12):  # a damaged file's styles may be based on each other
            if (style := self.styles.get(style_id)) is None:
                return
            yield style
            style_id = _value(_properties(style), "basedOn")


def _style(run: Properties) -> Style:
    """In a manuscript, underlining stands for italics."""
    underlined = _is_on(run, "u") and _value(run, "rStyle") != "Hyperlink"
    size = _number(_value(run, "sz")) / 2
    return Style(_is_on(run, "i") or underlined, _is_on(run, "b"), size=size or 11)


def _properties(holder: Element | None) -> Properties:
    found = [] if holder is None else [*holder, *holder.iterfind("{*}numPr/*")]
    return {tag_of(one): attributes(one) for one in found}


def _merged(styles: list[Element], kind: str) -> Properties:
    layers = (_properties(style.find(f"{{*}}{kind}")) for style in reversed(styles))
    return {tag: values for layer in layers for tag, values in layer.items()}


def _value(properties: Properties, tag: str, attribute: str = "val") -> str:
    return properties.get(tag, {}).get(attribute, "")


def _is_on(properties: Properties, tag: str) -> bool:
    return tag in properties and _value(properties, tag) not in ("0", "false", "off", "none")


def _number(value: str | None) -> int:
    return int(value) if value and re.fullmatch(r"-?\d{1,9}", value) else 0


def _by(attribute: str, parent: Element, tag: str) -> dict[str, Element]:
    return {attributes(one).get(attribute, ""): one for one in parent.iterfind(f"{{*}}{tag}")}


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Rows or cells, which a content control may wrap."""
    for child in parent:
        yield from [child] if tag_of(child) == tag else _within(child, tag)


def _text_in(element: Element) -> str:
    return "".join(one.text or "" for one in element.iter() if tag_of(one) in ("t", "delText"))
