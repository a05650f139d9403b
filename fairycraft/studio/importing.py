"""From a manuscript to a book, with the pictures that came in it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Self

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import COVER, MOST_PAGES, USUAL_AGE, Book, Page
from fairycraft.book.picture import Picture
from fairycraft.book.schema import Frozen
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import Manuscript
from fairycraft.manuscript.document import LeftOut
from fairycraft.manuscript.manuscript import Art
from fairycraft.manuscript.pagination import paginate
from fairycraft.manuscript.styled import Styled

_LARGEST = (6000, 3000)  # more than any spread prints


class PageCorrection(Frozen):
    text: str
    art_note: str
    translation: str
    spread: bool

    def applied_to(self, page: Page) -> Page:
        """The words that stay keep their emphasis."""
        runs = Styled.from_runs(page.runs).retyped(self.text.rstrip()).runs()
        return page.but(runs=runs, **self.model_dump(exclude={"text"}))


@dataclass(frozen=True)
class Imported:
    """A book that has no folder yet."""

    book: Book
    pictures: Mapping[str, Sequence[Art]]  # by page id
    left_out: Sequence[LeftOut]
    picture_credit: str

    @property
    def left_out_by_kind(self) -> dict[str, list[str]]:
        found = defaultdict[str, list[str]](list)
        for kind, text in self.left_out:
            found[kind].append(text)
        return found

    def corrected(self, details: Mapping[str, str], pages: Mapping[int, PageCorrection]) -> Self:
        """`pages` is by number."""
        changed = [
            pages[number].applied_to(page) if number in pages else page
            for number, page in enumerate(self.book.pages, 1)
        ]
        return replace(self, book=self.book.but(pages=changed, **details))

    @contextmanager
    def creating(self, place: Path, tell: Callable[[str], object]) -> Iterator[BookFolder]:
        """As `BookFolder.creating`, with the pictures. `tell` hears what was left out."""
        for kind, texts in self.left_out_by_kind.items():
            tell(f"Left out of the book. {kind}: {shorten(' / '.join(texts), 200)}")
        with BookFolder.creating(place, self.book) as hidden:
            changes = {
                page.id: {"pictures": kept, "chosen": kept[0].file}
                for page in self.book.pages_and_cover
                if (kept := list(self._stored(hidden, page, tell)))
            }
            if changes:
                hidden.change(lambda book: book.with_pages(changes))
            yield hidden

    def _stored(
        self, folder: BookFolder, page: Page, tell: Callable[[str], object]
    ) -> Iterator[Picture]:
        for art in self.pictures.get(page.id, ()):
            with TemporaryDirectory(dir=folder.path) as scratch:
                (file := Path(scratch, "A picture in the manuscript")).write_bytes(art.picture)
                try:
                    image = read_image(file)
                except FairyCraftError as error:
                    tell(str(error))
                    continue
            image.thumbnail(_LARGEST)
            yield Picture(
                file=folder.add_picture(image),
                request=None,
                label="Your picture",
                credit=self.picture_credit,
                alt=art.text,
                source=page.source,
            )


def book_from(manuscript: Manuscript, age: int | None, pages: int | None = None) -> Imported:
    """With no `age`, the book is for the age that the manuscript names, or the usual one."""
    age = age or manuscript.age or USUAL_AGE
    sections = paginate(manuscript, age, pages)
    if len(sections) > MOST_PAGES:
        raise FairyCraftError(
            f"The story would make {len(sections):,} pages, and a book holds {MOST_PAGES:,}. "
            "Split it into several books, or ask for fewer pages."
        )
    book = Book(age=age).but(
        pages=[section.page() for section in sections],
        cover=manuscript.cover.page().but(id=COVER),
        **manuscript.details,
    )
    with_pages = zip(book.pages_and_cover, (*sections, manuscript.cover), strict=True)
    pictures = {page.id: section.pictures for page, section in with_pages}
    return Imported(book, pictures, manuscript.left_out, manuscript.picture_credit)
