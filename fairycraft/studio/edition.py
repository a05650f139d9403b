"""A book as it stood at one moment, laid out for one paper."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import pixels_of
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import PictureRequest
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.engines import can
from fairycraft.painting.styles import style_of
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.colophon import colophon
from fairycraft.publishing.document import Document
from fairycraft.publishing.layout import Designer
from fairycraft.publishing.papers import Paper, paper_for, screen_for
from fairycraft.publishing.typesetting import tidy
from fairycraft.studio import finishing

_RAGGED_EDGE = 0.014  # how far a brushed border strays inwards


@dataclass(frozen=True)
class Edition:
    folder: BookFolder
    book: Book
    paper: Paper
    catalogue: Catalogue

    @classmethod
    def of(
        cls,
        catalogue: Catalogue,
        folder: BookFolder,
        suffix: str = ".html",
        paper: str | None = None,
        printer: str | None = None,
    ) -> "Edition":
        book = folder.load()
        shape = None if book.fixed_trim else book.shape
        chosen = paper_for(paper, printer, shape) if suffix == ".pdf" else screen_for(shape)
        return cls(folder, book, chosen, catalogue)

    @cached_property
    def document(self) -> Document:
        return self._designer.document(colophon(self.book, self.catalogue))

    def opening(self, page_id: str) -> Document:
        return self._designer.opening(page_id)

    @cached_property
    def arts(self) -> dict[str, Art]:
        """By page, for those whose picture can be printed."""
        return {page.id: art for page in self.book.pages_and_cover if (art := self._art(page))}

    @property
    def files(self) -> dict[str, Path]:
        names = (frame.file for frame in self.document.pictures)
        return {name: finishing.best_file(self.folder, name) for name in names}

    def is_vector_art(self, request: PictureRequest) -> bool:
        return can(self.catalogue.models.get(request.painter), "vector_art")

    @cached_property
    def _designer(self) -> Designer:
        return Designer(self.book, self._art, self.paper)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {page.id: number for number, page in enumerate(self.book.pages, 1)}

    def _art(self, page: Page) -> Art | None:
        if not (picture := page.picture):
            return None
        path, request = self.folder.picture(picture.file), page.painted_as
        if not (pixels := pixels_of(path)):
            return None
        place = f"page {self._numbers[page.id]}" if page.id in self._numbers else "the cover"
        alt = " ".join(tidy(picture.alt).split()) or f"The picture for {place}"
        if not request or not self.is_vector_art(request):  # only that keeps to its composition
            return Art(path, pixels[0] / pixels[1], alt, request.framing if request else None)
        margin = style_of(request.style).finish.margin
        elements = request.composition.elements if request.composition else ()
        border = margin and margin + _RAGGED_EDGE
        return Art(path, pixels[0] / pixels[1], alt, request.framing, elements, border)
