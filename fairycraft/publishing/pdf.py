"""The book as a PDF. Its words reach Typst as data, so they are never read as markup."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, cast

import typst
from pydantic_core import to_json

from fairycraft.paths import asset
from fairycraft.progress import Progress
from fairycraft.publishing import emoji, fonts
from fairycraft.publishing.encoding import encoded, for_print
from fairycraft.publishing.leaves import LEADING, PARAGRAPH_GAP, Box, Layout, Leaf


@dataclass(frozen=True)
class _Placed:
    """A leaf on a sheet: its trimmed page starts at `corner`, and is seen through `window`."""

    leaf: Leaf
    corner: tuple[float, float]
    window: Box


@dataclass(frozen=True)
class _Sheet:
    size: tuple[float, float]
    placed: list[_Placed]
    tint: str | None = None


def to_pdf(layout: Layout, files: Mapping[str, Path], progress: Progress) -> bytes:
    """`files` has, for each plate's file, the copy that is to be printed."""
    sheets = _folded(layout) if layout.paper.folded else _single(layout)
    return _compile(layout, sheets, files, progress)


def to_wrap_cover(layout: Layout, files: Mapping[str, Path], progress: Progress) -> bytes:
    press = layout.paper.press
    spine = press.spine_extra + press.spine_per_page * len(layout.leaves) if press else 0
    back, front = layout.wrap
    return _compile(layout, [_side_by_side(layout, back, front, spine)], files, progress)


def first_page(layout: Layout, files: Mapping[str, Path], progress: Progress) -> bytes:
    """As a PNG."""
    return _compile(layout, _single(layout)[:1], files, progress, "png")


def _single(layout: Layout) -> list[_Sheet]:
    (width, height), bleed, press = layout.paper.size, layout.paper.bleed, layout.paper.press
    inner = bleed if press and press.inner_bleed else 0
    size = (width + inner + bleed, height + 2 * bleed)
    return [
        _Sheet(size, [_Placed(leaf, (bleed if index % 2 else inner, bleed), Box(0, 0, *size))])
        for index, leaf in enumerate(layout.leaves)
    ]


def _folded(layout: Layout) -> list[_Sheet]:
    """Printed on both sides, stacked and folded, the sheets read in order."""
    leaves = layout.leaves
    pairs = [(leaves[-1 - index], leaves[index]) for index in range(len(leaves) // 2)]
    return [
        _side_by_side(layout, early, late) if index % 2 else _side_by_side(layout, late, early)
        for index, (late, early) in enumerate(pairs)
    ]


def _side_by_side(layout: Layout, left: Leaf, right: Leaf, spine: float = 0) -> _Sheet:
    (width, height), bleed = layout.paper.size, layout.paper.bleed
    half = Box(0, 0, bleed + width, height + 2 * bleed)
    fold = half.width + spine
    placed = [
        _Placed(left, (bleed, bleed), half),
        _Placed(right, (fold, bleed), half._replace(x=fold)),
    ]
    return _Sheet((fold + half.width, half.height), placed, left.tint if spine else None)


def _compile(
    layout: Layout,
    sheets: list[_Sheet],
    files: Mapping[str, Path],
    progress: Progress,
    kind: Literal["pdf", "png"] = "pdf",
) -> bytes:
    data = {
        "title": layout.title,
        "author": layout.author,
        "families": fonts.FAMILIES,
        "leading": LEADING,
        "paragraph-gap": PARAGRAPH_GAP,
        "sheets": sheets,
    }
    book = to_json(data).decode()
    plates = (placed.leaf.plate for sheet in sheets for placed in sheet.placed)
    shown = {plate.file: files[plate.file] for plate in plates if plate}
    # The scratch folder is all that Typst can read.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, picture in encoded(for_print, shown, layout, progress):
            Path(scratch, f"{name}.pdf").write_bytes(picture)
        if fonts.has_emoji(book):
            emoji.write_font(book, Path(scratch, "emoji.ttf"))
        compiler = typst.Compiler(
            root=scratch, font_paths=fonts.print_fonts(Path(scratch)), sys_inputs={"book": book}
        )
        template = asset("publishing/book.typ").read_bytes()
        return cast("bytes", compiler.compile(template, format=kind))
