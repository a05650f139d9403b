"""What a writer should know before a book is printed, page by page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from fairycraft.book.model import Book
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.colophon import non_commercial
from fairycraft.publishing.fonts import unprintable
from fairycraft.publishing.leaves import Layout, Leaf
from fairycraft.publishing.papers import INCH, PRINT_DPI

Place = int | str  # a page of the story, or another part by name
Remark = tuple[str, Place]

_SOFT_AT_HOME = 150
_PARTS = {
    "cover": "the cover",
    "back": "the back cover",
    "title": "the title page",
    "dedication": "the dedication",
    "colophon": "the last page",
}


def gaps(book: Book, arts: Mapping[str, Art]) -> list[str]:
    def found() -> Iterator[Remark]:
        for number, page in enumerate(book.pages, 1):
            if page.picture and page.id not in arts:
                yield "The picture's file is missing or damaged", number
            elif book.is_outdated(page):
                yield (
                    "The words, style or characters have changed since the picture was made",
                    number,
                )
            elif page.has_words and not page.picture:
                yield "There is no picture yet", number

    untitled = [] if book.title.strip() else ["The book has no title. Give it one under Story."]
    return untitled + _by_page(found()) + non_commercial(book)


def fitting(layout: Layout) -> list[str]:
    return _by_page(layout.remarks)


def printing(layout: Layout, detail: Mapping[str, float]) -> list[str]:
    """`detail` is how many pixels across each picture truly has, before any enlarging."""
    return [*_glyphs(layout), *_resolution(layout, detail), *_padding(layout)]


def _glyphs(layout: Layout) -> Iterator[str]:
    texts = [
        (_place(leaf), paragraph.text)
        for leaf in layout.wrap + layout.leaves
        for words in leaf.words
        for paragraph in words.paragraphs
    ]
    if missing := unprintable("".join(text for _, text in texts)):
        places = [place for place, text in texts if not missing.isdisjoint(text)]
        shown = " ".join(f"{letter} (U+{ord(letter):04X})" for letter in sorted(missing)[:5])
        yield (
            f"No font on this computer has {shown}{' and more' if len(missing) > 5 else ''}, "
            f"so boxes will print on {_listed(places)}. Install a font for that script."
        )


def _resolution(layout: Layout, detail: Mapping[str, float]) -> Iterator[str]:
    press = layout.paper.press
    found = [
        (round(detail[leaf.plate.file] * INCH / leaf.plate.image.width), _place(leaf))
        for leaf in layout.wrap + layout.leaves
        if leaf.plate
    ]
    if soft := [one for one in found if one[0] < (PRINT_DPI if press else _SOFT_AT_HOME)]:
        least, most = min(dpi for dpi, _ in soft), max(dpi for dpi, _ in soft)
        yield (
            f"The picture's true resolution is {least}{f' to {most}' if most > least else ''} dpi "
            f"on {_listed([place for _, place in soft])}, so it may look soft in print."
            + (
                f" It is enlarged to the {PRINT_DPI} dpi that {press.name} asks for."
                if press
                else ""
            )
        )


def _padding(layout: Layout) -> Iterator[str]:
    if spare := sum(leaf.kind == "drawing" for leaf in layout.leaves):
        yield (
            f"The binding needs {len(layout.leaves)} pages, so the book ends with {spare} "
            "to draw on."
            + (" A longer story, or facing pages, would use them." if spare > 3 else "")
        )


def _place(leaf: Leaf) -> Place:
    return leaf.page or _PARTS.get(leaf.kind, leaf.kind)


def _by_page(remarks: Iterable[Remark]) -> list[str]:
    places = defaultdict(list)
    for remark, place in remarks:
        places[remark].append(place)
    return [f"{remark} on {_listed(where)}." for remark, where in places.items()]


def _listed(places: list[Place]) -> str:
    """Such as "the cover and pages 1, 4 to 9"."""
    numbers = sorted({place for place in places if isinstance(place, int)})
    spans = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        span = [str(number) for _, number in run]
        spans += [f"{span[0]} to {span[-1]}"] if len(span) > 3 else span
    pages = [f"{'page' if len(numbers) == 1 else 'pages'} {', '.join(spans)}"] if numbers else []
    *others, last = [*dict.fromkeys(one for one in places if isinstance(one, str)), *pages]
    return f"{', '.join(others)} and {last}" if others else last
