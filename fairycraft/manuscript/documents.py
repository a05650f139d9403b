"""The text of Word, OpenDocument and EPUB files."""

import re
from collections.abc import Mapping
from functools import cache
from html.entities import name2codepoint
from io import BytesIO
from itertools import pairwise
from posixpath import dirname, join, normpath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from fairycraft.manuscript.flattening import heading, html_text, set_apart, take_credits
from fairycraft.manuscript.marked_text import LINE_BREAK, PAGE_BREAK, MarkedText

Parts = Mapping[str, bytes]  # the XML inside a document, by name

_WORD_STYLES = """
br[type='page'] => hr.new-page
p[style-name='Title'] => h1:fresh
p[style-name^='toc '] => !
"""
_ODT_NOT_STORY = {
    *("text:note", "text:tracked-changes", "text:table-of-content", "office:annotation"),
    *("svg:title", "svg:desc", "office:binary-data"),
}


def read_docx(parts: Parts) -> MarkedText:
    import mammoth

    bodies = [name for name in parts if re.fullmatch(r"word/document\d*\.xml", name)]
    html = mammoth.convert_to_html(
        _zipped({**parts, **{name: _simplified(parts[name]) for name in bodies}}),
        style_map=_WORD_STYLES,
        include_embedded_style_map=False,
        ignore_empty_paragraphs=False,
        convert_image=lambda _: [],
    ).value
    return MarkedText(html_text(ElementTree.fromstring(f"<body>{html}</body>")))


def _simplified(body: bytes) -> bytes:
    """With the kinds of page break that mammoth skips respelled, and without notes or fonts."""
    document = ElementTree.fromstring(body)
    w = document.tag.removesuffix("document")  # the namespace, which differs in strict files
    page_break = Element(f"{w}r")
    page_break.append(Element(f"{w}br", {f"{w}type": "page"}))
    sections = list(document.iter(f"{w}sectPr"))
    following = dict(pairwise(sections))
    for paragraph in document.iter(f"{w}p"):
        before = paragraph.find(f"{w}pPr/{w}pageBreakBefore")
        if before is not None and before.get(f"{w}val") not in ("0", "false", "off"):
            paragraph.insert(1, page_break)
        # A section says how it starts, so the next one says whether this one ends its page.
        ended = paragraph.find(f"{w}pPr/{w}sectPr")
        if ended in following and following[ended].find(f"*[@{w}val='continuous']") is None:
            paragraph.append(page_break)
    for run in document.iter(f"{w}r"):
        run[:] = [part for part in run if not part.tag.endswith(("noteReference", "}rPr"))]
    simplified: bytes = ElementTree.tostring(document)
    return simplified


def read_epub(parts: Parts) -> MarkedText:
    from fast_ebook import epub

    book = epub.read_epub(_zipped(parts), options={"ignore_ncx": True, "ignore_nav": True})
    package = ElementTree.fromstring(parts["META-INF/container.xml"]).findall(".//{*}rootfile")[0]
    folder = dirname(package.attrib["full-path"])  # from which the chapters' addresses start
    items = {item.get_id(): item for item in book.get_items()}
    in_order = (items[item_id] for item_id, is_linear in book.get_spine() if is_linear)
    addresses = (item.get_name() for item in in_order if "html" in item.get_media_type())
    chapters: list[str] = []
    credits: list[str] = []
    for name in dict.fromkeys(normpath(join(folder, unquote(one))) for one in addresses):
        chapter = _xhtml(parts[name])
        credits += take_credits(chapter)
        chapters.append(html_text(chapter))
    return MarkedText(
        PAGE_BREAK.join(chapters),
        title=next((title for title, _ in book.get_metadata("DC", "title")), ""),
        author=", ".join(name for name, _ in book.get_metadata("DC", "creator")),
        credits="\n\n".join(credits),
    )


def _xhtml(content: bytes) -> Element:
    def numbered(entity: re.Match[bytes]) -> bytes:
        code = name2codepoint.get(entity[1].decode())
        return b"&#%d;" % code if code else entity[0]

    return ElementTree.fromstring(re.sub(rb"&(\w+);", numbered, content))


def read_odt(parts: Parts) -> MarkedText:
    import odfdo

    document = odfdo.Document(_zipped(parts))
    listed = reversed(document.get_styles("paragraph"))
    styles = {style.name: style for style in listed if isinstance(style, odfdo.Style)}

    @cache
    def traits(style_name: str | None) -> frozenset[str]:
        """The names of a paragraph style and its ancestors, and the page breaks they ask for."""
        if not style_name or not (style := styles.get(style_name)):
            return frozenset({style_name} if style_name else ())
        found = {key for key, value in (style.get_properties() or {}).items() if value == "page"}
        if style.get_attribute_string("style:master-page-name"):
            found.add("fo:break-before")
        parent = style.get_attribute_string("style:parent-style-name")
        return traits(parent) | found | {style_name}

    def text_of(element: odfdo.Element) -> str:
        if element.tag in _ODT_NOT_STORY:
            return ""
        if element.tag in ("text:s", "text:tab", "text:line-break"):
            return LINE_BREAK if element.tag == "text:line-break" else " "
        if element.tag.startswith("text:") and element.tag not in ("text:list", "text:list-item"):
            inside = (text_of(child) + (child.tail or "") for child in element.children)
            text = (element.text or "") + "".join(inside)
        else:
            text = "".join(map(text_of, element.children))
        if element.tag not in ("text:p", "text:h"):
            return text
        style = traits(element.get_attribute_string("text:style-name"))
        text = heading(text) if element.tag == "text:h" or "Title" in style else text + "\n"
        before, after = (PAGE_BREAK * (f"fo:break-{end}" in style) for end in ("before", "after"))
        return before + text + after

    return MarkedText(set_apart(text_of(document.body)))


def _zipped(parts: Parts) -> BytesIO:
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    file.seek(0)
    return file
