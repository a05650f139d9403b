"""From a document's elements to marked text."""

import re
from collections.abc import Iterator
from itertools import groupby
from statistics import median
from xml.etree.ElementTree import Element

from fairycraft.book import prose
from fairycraft.manuscript.lines import LONGEST_LINE, WIDE
from fairycraft.manuscript.marked_text import HEADING, LINE_BREAK, PAGE_BREAK, SCENE_BREAK

_BLOCKS = {"p", "div", "li", "dt", "dd", "blockquote", "section", "aside", "td", "th", "figcaption"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# Tags, classes and EPUB types.
_NOT_STORY = {
    *("head", "script", "style", "svg", "nav", "rt", "toc", "pagenum", "linenum", "lnum"),
    *("noteref", "footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes"),
}
_CREDITS = {
    *("cover", "titlepage", "halftitlepage", "dedication"),
    *("copyright-page", "imprint", "colophon"),
}
_EDGE = "\x1e"  # of an HTML block; several in a row end just one paragraph


def html_text(element: Element) -> str:
    return set_apart(re.sub(f" ?{_EDGE}[ {_EDGE}]*", "\n", _html(element)))


def take_credits(element: Element) -> Iterator[str]:
    """Empty an EPUB's title page, dedication and imprint, and give their text."""
    if _roles(element) & _CREDITS:
        yield html_text(element)
        element.text, element[:] = "", []
    for child in element:
        yield from take_credits(child)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _roles(element: Element) -> set[str]:
    epub_type = element.get("{http://www.idpf.org/2007/ops}type", "")
    return {_tag(element), *epub_type.split()}


def _html(element: Element, preformatted: bool = False) -> str:
    tag, classes = _tag(element), set(element.get("class", "").split())
    if (_roles(element) | classes) & _NOT_STORY or "pagebreak" in _roles(element):
        return ""
    if tag == "br":
        return LINE_BREAK
    if tag == "hr":
        return PAGE_BREAK if "new-page" in classes else f"\n\n{SCENE_BREAK}\n\n"
    preformatted |= tag == "pre"

    def spaced(text: str | None) -> str:
        return (text or "") if preformatted else re.sub(r"[ \t\n]+", " ", text or "")

    text = spaced(element.text)
    text += "".join(_html(child, preformatted) + spaced(child.tail) for child in element)
    if tag in _HEADINGS:
        return heading(text)
    if tag == "pre" or (tag in _BLOCKS and (_EDGE in text or not text.strip())):
        return f"\n\n{text}\n\n"  # a stanza, or the empty paragraph between two
    return f"{_EDGE}{text}{_EDGE}" if tag in _BLOCKS else text


def heading(text: str) -> str:
    return PAGE_BREAK.join(
        f"\n\n{HEADING}{' '.join(part.split())}\n\n" if part.strip() else ""
        for part in text.split(PAGE_BREAK)
    )


def set_apart(text: str) -> str:
    """Put blank lines between paragraphs, except where Enter was pressed after each line."""
    blocks: list[str] = []
    paragraphs = text.replace(PAGE_BREAK, f"\n\n{PAGE_BREAK}\n\n").split("\n")
    for short, group in groupby(paragraphs, lambda one: 0 < len(one.strip()) <= LONGEST_LINE):
        run = list(group)
        under_title = run[1:] if prose.is_title_case(run[0]) else run
        unfinished = sum(not prose.ends_sentence(line) for line in under_title[:-1])
        if short and 3 * unfinished >= len(run):
            # Wide lines may be wrapped prose, pasted in from a plain text file.
            blocks.append(("\n" if median(map(len, run)) >= WIDE else LINE_BREAK).join(run))
        else:
            blocks += run
    return "\n\n".join(blocks)
