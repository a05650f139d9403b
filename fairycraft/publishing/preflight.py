"""What a writer should know before a book is printed, page by page."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import groupby

from fairycraft.book.model import Book
from fairycraft.publishing import isbn
from fairycraft.publishing.document import Document, PageLayout
from fairycraft.publishing.fonts import unprintable
from fairycraft.publishing.papers import INCH, PRINT_DPI

Place = int | str  # a page of the story, or another part by name
Remark = tuple[str, Place]

_SOFT_AT_HOME = 150
_USUAL_ENDPAPERS = 5
_UNPAINTED = "There is no picture yet"
_PARTS = {
    "cover": "the cover",
    "back": "the back cover",
    "title": "the title page",
    "dedication": "the dedication",
    "copyright": "the copyright page",
    "author": "the note on the author",
}


def lacking(book: Book, printable: Container[str]) -> list[Remark]:
    """The pages that go without their picture. `printable` has the ids of the others."""
    return [
        ("The picture's file is missing or damaged" if page.picture else _UNPAINTED, number)
        for number, page in enumerate(book.pages, 1)
        if page.id not in printable and book.chosen_layout(page) != "words"
        if page.picture or page.has_words
    ]


def gaps(book: Book, printable: Container[str]) -> list[str]:
    outdated = [
        ("The words, style, layout or characters have changed since the picture was made", number)
        for number, page in enumerate(book.pages, 1)
        if page.id in printable and book.is_outdated(page)
    ]
    found = [] if book.title.strip() else ["The book has no title. Give it one under Story."]
    if book.isbn.strip() and not isbn.digits_of(book.isbn):
        found.append("The ISBN has a wrong digit, so it gets no barcode. Check it under Story.")
    return found + by_page(lacking(book, printable) + outdated)


def fitting(document: Document) -> list[str]:
    return by_page(document.remarks)


def printing(document: Document, detail: Mapping[str, float]) -> list[str]:
    """`detail` is how many pixels across each picture truly has, before any enlarging."""
    return [*_glyphs(document), *_resolution(document, detail), *_padding(document)]


def _glyphs(document: Document) -> Iterator[str]:
    pages = document.cover + document.pages
    texts = [(_place(page), frame.text) for page in pages for frame in page.texts]
    if missing := unprintable("".join(text for _, text in texts)):
        places = [place for place, text in texts if not missing.isdisjoint(text)]
        shown = " ".join(f"{letter} (U+{ord(letter):04X})" for letter in sorted(missing)[:5])
        yield (
            f"No font on this computer has {shown}{' and more' if len(missing) > 5 else ''}, "
            f"so boxes will print on {_listed(places)}. Install a font for that script."
        )


def _resolution(document: Document, detail: Mapping[str, float]) -> Iterator[str]:
    press = document.paper.press
    found = [
        (round(detail[page.picture.file] * INCH / page.picture.image.width), _place(page))
        for page in document.cover + document.pages
        if page.picture and page.kind in ("cover", "story")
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


def _padding(document: Document) -> Iterator[str]:
    spare = sum(page.kind == "endpaper" for page in document.pages)
    if document.paper.multiple > 1 and spare > _USUAL_ENDPAPERS:
        yield (
            f"The binding needs {len(document.sides)} pages, so {spare} are endpapers. "
            "A longer story, or more spreads, would use them."
        )


def _place(page: PageLayout) -> Place:
    return page.number or _PARTS.get(page.kind, page.kind)


def by_page(remarks: Iterable[Remark]) -> list[str]:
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
