"""The book as a PDF. Its words reach Typst as data, so they are never read as markup."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, cast

import typst
from pydantic_core import to_json

from fairycraft.book.language import base_of
from fairycraft.paths import asset
from fairycraft.progress import Progress
from fairycraft.publishing import emoji, fonts
from fairycraft.publishing.document import Box, Document, Line, PageLayout, Side, Span, TextFrame
from fairycraft.publishing.encoding import encoded, for_print, for_screen
from fairycraft.publishing.pdf_images import stand_in, write_with_images
from fairycraft.publishing.typesetting import weight_of

Json = dict[str, object]


@dataclass(frozen=True)
class _Placed:
    """A page on a sheet: it starts at `corner`, and is seen through `window`."""

    page: PageLayout
    corner: tuple[float, float]
    window: Box


@dataclass(frozen=True)
class _Sheet:
    size: tuple[float, float]
    placed: list[_Placed]
    spine: str | None = None  # its colour


def write_pages(
    document: Document, files: Mapping[str, Path], target: Path, progress: Progress
) -> None:
    """`files` has, for each picture, the copy that is to be printed."""
    sheets = _folded(document) if document.paper.binding == "folded" else _single(document)
    _write(document, sheets, files, target, progress)


def write_cover(
    document: Document, files: Mapping[str, Path], target: Path, progress: Progress
) -> None:
    press = document.paper.press
    spine = press.spine_extra + press.spine_per_page * len(document.sides) if press else 0
    back, front = map(Side, document.cover)
    _write(document, [_side_by_side(document, back, front, spine)], files, target, progress)


def first_page(document: Document, files: Mapping[str, Path], progress: Progress) -> bytes:
    """As a PNG."""
    sheets = _single(document)[:1]
    pictures = encoded(for_screen, _shown(sheets, files), document, progress)
    return _compile(document, sheets, dict(pictures), "png")


def _single(document: Document) -> list[_Sheet]:
    paper = document.paper
    if paper.binding == "loose":
        return [
            _Sheet(page.size, [_Placed(page, (0, 0), Box(0, 0, *page.size))])
            for page in document.pages
        ]
    inner = paper.bleed if paper.press and paper.press.inner_bleed else 0
    window = Box(0, 0, paper.size[0] + inner + paper.bleed, paper.size[1] + 2 * paper.bleed)
    lefts = (paper.bleed, inner) if document.rtl else (inner, paper.bleed)
    return [
        _Sheet(window[2:], [_placed(document, side, lefts[index % 2], window)])
        for index, side in enumerate(document.sides)
    ]


def _folded(document: Document) -> list[_Sheet]:
    """Printed on both sides, stacked and folded, the sheets read in order."""
    sides = document.sides
    pairs = [(sides[-1 - index], sides[index]) for index in range(len(sides) // 2)]
    return [
        _side_by_side(document, early, late) if index % 2 else _side_by_side(document, late, early)
        for index, (late, early) in enumerate(pairs)
    ]


def _side_by_side(document: Document, left: Side, right: Side, spine: float = 0) -> _Sheet:
    """They change places in a book that is bound on the right."""
    (width, height), bleed = document.paper.size, document.paper.bleed
    half = Box(0, 0, bleed + width, height + 2 * bleed)
    fold, colour = half.width + spine, left.page.background if spine else None
    left, right = (right, left) if document.rtl else (left, right)
    placed = [
        _placed(document, left, bleed, half),
        _placed(document, right, 0, half._replace(x=fold)),
    ]
    return _Sheet((fold + half.width, half.height), placed, colour)


def _placed(document: Document, side: Side, left: float, window: Box) -> _Placed:
    page = replace(side.page, texts=tuple(side.texts(document.paper.size[0])))
    return _Placed(page, (left - side.offset, document.paper.bleed), window)


def _shown(sheets: Sequence[_Sheet], files: Mapping[str, Path]) -> dict[str, Path]:
    frames = (placed.page.picture for sheet in sheets for placed in sheet.placed)
    return {frame.file: files[frame.file] for frame in frames if frame}


def _write(
    document: Document,
    sheets: list[_Sheet],
    files: Mapping[str, Path],
    target: Path,
    progress: Progress,
) -> None:
    shown = _shown(sheets, files)
    pdf = _compile(document, sheets, {name: stand_in(n) for n, name in enumerate(shown)}, "pdf")
    jpegs = (jpeg for _, jpeg in encoded(for_print, shown, document, progress))
    write_with_images(pdf, jpegs, target)


def _compile(
    document: Document,
    sheets: list[_Sheet],
    pictures: Mapping[str, bytes],
    kind: Literal["pdf", "png"],
) -> bytes:
    letters = document.letters
    data = {
        "title": document.title,
        "author": document.author,
        "language": _language(document.language),
        "rtl": document.rtl,
        "families": [[own, emoji.FAMILY, *others] for own, *others in document.families],
        "sheets": [
            vars(sheet) | {"placed": [_described(document, one) for one in sheet.placed]}
            for sheet in sheets
        ],
    }
    # The scratch folder is all that Typst can read.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, picture in pictures.items():
            Path(scratch, f"{name}.jpg").write_bytes(picture)
        if fonts.has_emoji(letters):
            emoji.write_font(letters, Path(scratch, "emoji.ttf"))
        compiler = typst.Compiler(
            root=scratch,
            font_paths=fonts.print_fonts(letters, document.fonts, Path(scratch)),
            sys_inputs={"book": to_json(data).decode()},
        )
        template = asset("publishing/book.typ").read_bytes()
        return cast("bytes", compiler.compile(template, format=kind))


def _described(document: Document, placed: _Placed) -> Json:
    texts = [
        {"box": frame.box, "wash": frame.wash, "lines": list(_lines(document, frame))}
        for frame in placed.page.texts
    ]
    return vars(placed) | vars(placed.page) | {"page": None, "texts": texts}


def _lines(document: Document, frame: TextFrame) -> Iterator[Json]:
    """Each hangs from one point on its baseline: its left end, its middle or its right end."""
    top, box = frame.box.y, frame.box
    for line in frame.lines:
        top += line.before + line.height
        anchor = 0.5 if frame.align == "center" else int(line.rtl)
        yield {
            "anchor": anchor,
            "x": box.x + anchor * box.width + line.indent * (1 - anchor - line.rtl),
            "y": top - line.height / 2 + 0.33 * max(span.size for span in line.spans),
            "rtl": line.rtl,
            "language": _language(line.language),
            "spans": [_span(document, frame, line, span) for span in line.spans],
        }


def _span(document: Document, frame: TextFrame, line: Line, span: Span) -> Json:
    """A browser slants or thickens a font that lacks a style. Typst has to be told to."""
    letter = next(filter(str.isalpha, span.text), " ")
    font = fonts.font_for(letter, fonts.DISPLAY if span.display else document.typeface, span.italic)
    return span._asdict() | {
        "weight": weight_of(span),
        "colour": frame.accent if span.display or line.is_translation else frame.colour,
        "slanted": bool(font and span.italic and not font.is_italic),
        "thickened": bool(font and weight_of(span) > fonts.REGULAR == font.weights[1]),
    }


def _language(tag: str) -> Json:
    """Typst tells traditional Chinese by its region."""
    regions = (part for part in tag.replace("Hant", "TW").split("-")[1:] if len(part) == 2)
    return {"lang": base_of(tag), "region": next(regions, None)}
