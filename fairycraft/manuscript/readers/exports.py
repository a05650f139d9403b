"""FairyCraft's own Markdown and EPUB, in which the place of everything is known."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

from fairycraft.book import prose
from fairycraft.manuscript import bilingual, fields
from fairycraft.manuscript.document import (
    Document,
    Gap,
    Line,
    LineRole,
    give,
    paragraphs,
    plain_text,
)
from fairycraft.manuscript.emphasis import settle_styles
from fairycraft.manuscript.readers.builder import Builder
from fairycraft.manuscript.readers.package import Package, linked
from fairycraft.manuscript.styled import Style, Styled

_MADE_WITH = re.compile(r".{0,24}FairyCraft.{0,24}")  # in any language
_PIXELS = re.compile(r"(?:padding-(?:left|right)|--size):([\d.]+)px")
_SPACE = 0.4  # of the type's size, in an indent


def as_exported(document: Document) -> Document:
    """Markdown with its roles given, if FairyCraft wrote it. Rules part its pages."""
    alike = groupby(document.lines, lambda line: line.role == "scene")
    parts = [list(lines) for is_rule, lines in alike if not is_rule]
    if len(parts) < 2 or not any(_MADE_WITH.fullmatch(line.plain) for line in parts[-1]):
        return document
    front = parts.pop(0) if parts[0][0].role == "heading" and len(parts) > 2 else []
    back = parts.pop()
    notes = (line for page in parts for line in page if line.role == "note")
    give("label", (line for line in notes if line.gap == Gap.WRAP))  # a lost picture's alt text
    pages, document.details["second_language"] = bilingual.with_translations(parts)
    settle_styles([line for page in pages for line in page if line.is_story])
    _mark_front(front)
    _mark_back(back, document, plain_text(line for line in front if line.role == "author"))
    story = [
        line for n, page in enumerate(pages, 1) for line in (Line(role="page", number=n), *page)
    ]
    document.lines, document.is_exact = [*front, *story, *back], True
    return document


def _mark_front(front: Sequence[Line]) -> None:
    for place, line in enumerate(line for line in front if line.role == "heading"):
        line.role = "subtitle" if place else "title"
    for place, paragraph in enumerate(paragraphs(line for line in front if line.is_story)):
        is_name = not (place or paragraph[1:] or fields.is_dedication(paragraph[0].plain, True))
        give("author" if is_name else "dedication", paragraph)


def _mark_back(back: Sequence[Line], document: Document, author: str) -> None:
    """A note on the author, the blurb and the small print follow each other unmarked."""
    found = paragraphs(back)
    start = next(
        at for at, one in enumerate(found) if _is_small_print(one[0]) or at == len(found) - 1
    )
    names = set(prose.words(author))
    about = [at for at in range(start) if names & set(prose.words(plain_text(found[at])))]
    for place, paragraph in enumerate(found[:start]):
        give("about_author" if place <= max(about, default=-1) else "blurb", paragraph)
    _mark_small_print([line for one in found[start:] for line in one], document, author)


def _is_small_print(line: Line) -> bool:
    is_named = fields.is_credit(line.plain) or fields.field_of(line) == "isbn"
    return is_named or _MADE_WITH.fullmatch(line.plain) is not None


def _mark_small_print(lines: Sequence[Line], document: Document, author: str) -> None:
    """What follows “Made with FairyCraft” says how the pictures were made, and stays with them."""
    end = next((at for at, one in enumerate(lines) if _MADE_WITH.fullmatch(one.plain)), len(lines))
    document.picture_credit = " ".join(line.plain for line in lines[end + 1 :])
    give("label", lines[end:])
    for place, line in enumerate(lines[:end]):
        if fields.field_of(line) == "isbn":
            fields.take_field([line], 0, "isbn")
        elif re.fullmatch(rf"© \d{{4}} {re.escape(author)}", line.plain):
            line.role = "label"  # every export makes it afresh
        else:
            line.role = "copyright" if not place and "©" in line.plain else "credits"


def read_exported_epub(package: Package, parts: Sequence[str], out: Builder) -> Document | None:
    """None if FairyCraft did not write it. One page of the book may be several of the EPUB's."""
    sides = [(part, package.xml(part).find("{*}body/{*}div[@data-kind]")) for part in parts]
    if not any(side is not None and "data-number" in side.attrib for _, side in sides):
        return None
    document = out.document
    others: defaultdict[str, list[Element]] = defaultdict(list)
    pages: defaultdict[str, list[tuple[str, Element]]] = defaultdict(list)
    for part, side in ((part, side) for part, side in sides if side is not None):
        if number := side.get("data-number"):
            pages[number].append((part, side))
        else:
            others[side.get("data-kind", "")] += _frames(side)
    _read_details(others, out)
    for place, page in enumerate(pages.values(), 1):
        shown = [image.get("src") for _, side in page for image in side.iterfind(".//{*}img")]
        out.add([Line(role="page", number=place, spread=len(shown) > len(set(shown)))])
        out.add(_pictures(package, page))
        frames = [frame for _, side in page for frame in _frames(side)]
        out.add(_lines(frames, out))
        for second in (
            one for frame in frames for one in frame.iterfind("*[@class='translation']")
        ):
            document.details["second_language"] = second.get("lang", "")
    covers = [(part, side) for part, side in sides[:1] if side is not None]
    on_pages = {line.picture for line in out.lines}  # a book without a cover shows one of these
    give(
        "cover", cover := [one for one in _pictures(package, covers) if one.picture not in on_pages]
    )
    out.add(cover)
    document.is_exact = True
    return out.finish()


def _read_details(frames: dict[str, list[Element]], out: Builder) -> None:
    def italic(frame: Element) -> bool:
        return all(one.text.is_all(lambda style: style.italic) for one in _lines([frame], out))

    small_print = _lines([one for one in frames["copyright"] if not italic(one)], out)
    _mark_small_print(small_print, out.document, out.document.details["author"])
    out.add(small_print)
    details: dict[LineRole, list[Element]] = {
        "subtitle": list(filter(italic, frames["cover"])),
        "dedication": list(filter(italic, frames["dedication"] + frames["copyright"])),
        "about_author": frames["author"][-1:],
        "blurb": [one for one in frames["back"][:1] if "ISBN" not in "".join(one.itertext())],
    }
    for role, found in details.items():
        give(role, lines := _lines(found, out))
        out.add(lines)


def _frames(side: Element) -> list[Element]:
    return side.findall(".//{*}div[@class='words']")


def _pictures(package: Package, sides: Sequence[tuple[str, Element]]) -> list[Line]:
    images = {
        linked(part, image.get("src", "")): image.get("alt", "")
        for part, side in sides
        for image in side.iterfind(".//{*}img")
    }
    found = (
        Line(Styled.of(alt), "picture", picture=package.picture(at)) for at, alt in images.items()
    )
    return [line for line in found if line.picture]


def _lines(frames: Sequence[Element], out: Builder) -> list[Line]:
    """After each printed line is what its break stands for: a space, a line end or nothing."""

    def read(inner: Builder) -> None:
        for frame in frames:
            for paragraph in frame:
                inner.role = "translation" if paragraph.get("class") == "translation" else "text"
                for line in paragraph.findall("*[@id]/*") or paragraph:  # narrated, or not
                    if not inner.has_text:
                        inner.indent = _pixels(line) / (_SPACE * _pixels(frame) or 1)
                    for span in line:
                        looks = span.get("class", "").split()
                        is_big = "display" in looks  # whose typeface is always heavy
                        style = Style("italic" in looks, "bold" in looks or is_big, is_big)
                        inner.write(span.text or "", style)
                    if (line.tail or "").startswith("\n"):
                        inner.close(Gap.BREAK if "ends" in line.get("class", "") else Gap.BLANK)
                    else:
                        inner.write(line.tail or "")

    return out.apart(read)


def _pixels(element: Element) -> float:
    found = _PIXELS.search(element.get("style", ""))
    return float(found[1]) if found else 0
