"""Publishing a book: checking it, bringing its pictures to print size, and writing the files."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PIL.Image import Image, Resampling

from fairycraft.book import archive
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import pixels_of, read_image
from fairycraft.book.model import Book
from fairycraft.book.picture import Picture, PictureRequest
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.painting.engines import can
from fairycraft.painting.styles import style_of
from fairycraft.paths import replacing
from fairycraft.progress import Progress
from fairycraft.publishing import preflight
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.epub import to_epub
from fairycraft.publishing.layout import lay_out
from fairycraft.publishing.leaves import Layout
from fairycraft.publishing.markdown import to_markdown
from fairycraft.publishing.papers import INCH, PRINT_DPI, Paper, paper_for
from fairycraft.publishing.pdf import to_pdf, to_wrap_cover
from fairycraft.publishing.typesetting import tidy
from fairycraft.publishing.web import to_html
from fairycraft.studio import finishing
from fairycraft.studio.overwriting import OverwriteGuard
from fairycraft.studio.requests import carry_out
from fairycraft.studio.toolbox import Toolbox

SUFFIXES = (".pdf", ".epub", ".html", ".md", archive.SUFFIX)
_RAGGED_EDGE = 0.014  # how far a brushed border strays inwards
_MOST_DRIFT = 25  # of 255, in any patch, between a collage and the same one drawn larger
_MOST_PRINT_PIXELS = 60e6  # a long, thin picture that fills a page would ask for billions


def require_target(
    target: Path, guard: OverwriteGuard, *, paper: str | None = None, printer: str | None = None
) -> None:
    """Refuse a file that could not be written, before any time is spent on its contents."""
    if target.suffix.lower() not in SUFFIXES:
        raise FairyCraftError(
            "A book is exported as a PDF, an EPUB, a web page, Markdown or a FairyCraft file. "
            f"End the name {target.name} with one of {', '.join(SUFFIXES)}."
        )
    paper_for(paper, printer)
    if (paper or printer) and target.suffix.lower() != ".pdf":
        raise FairyCraftError(
            f"Only a PDF has a paper or a printer. Leave that out, or write {target.stem}.pdf."
        )
    if target.is_dir():
        raise FairyCraftError(f"{target} is a folder. Give the name of the file to write.")
    if not target.absolute().parent.is_dir():
        raise FairyCraftError(f"There is no folder {target.parent}. Create it, or choose another.")
    guard.check([target, _cover_of(target)] if printer else [target])


def check(
    folder: BookFolder,
    suffix: str = ".pdf",
    *,
    paper: str | None = None,
    printer: str | None = None,
) -> list[str]:
    """What the writer should know before that export, by page."""
    edition = Edition.of(folder, paper, printer)
    drafts = finishing.drafts_in(folder, edition.book)
    return finishing.foreseen(edition.catalogue, drafts) + edition.findings(suffix, foreseen=True)


def export(
    tools: Toolbox,
    folder: BookFolder,
    target: Path,
    progress: Progress,
    *,
    paper: str | None = None,
    printer: str | None = None,
    force: bool = False,
) -> list[Path]:
    """Write `target` in the format that its suffix names. Gives it, and whatever goes with it."""
    edition, suffix = Edition.of(folder, paper, printer), target.suffix.lower()
    guard = OverwriteGuard(folder.path, edition.book, force)
    require_target(target, guard, paper=paper, printer=printer)
    if suffix == ".md":
        guard.check(_pictures_of(target) / name for name in edition.files)
    finishing.finish(tools, folder, finishing.drafts_in(folder, edition.book), progress)
    files = dict(edition.print_files(tools, progress)) if suffix == ".pdf" else edition.files
    progress.step("Setting the pages")
    for finding in edition.findings(suffix):
        progress.notice(finding)
    if suffix == archive.SUFFIX:
        with guard.writing(target):
            archive.pack(folder, target, progress)
        return [target]
    if suffix == ".md":
        return _write_markdown(guard, edition, target)
    layout = edition.layout
    if suffix == ".html":
        return [_write(guard, target, to_html(layout, files, progress))]
    if suffix == ".epub":
        identity = edition.book.pages[0].id
        return [_write(guard, target, to_epub(layout, files, progress, identity))]
    contents = {target: to_pdf(layout, files, progress)}
    if layout.wrap:
        contents[_cover_of(target)] = to_wrap_cover(layout, files, progress)
    return [_write(guard, path, content) for path, content in contents.items()]


@dataclass(frozen=True)
class Edition:
    """A book as it stood at one moment, on one paper."""

    folder: BookFolder
    book: Book
    paper: Paper
    catalogue: Catalogue

    @classmethod
    def of(
        cls, folder: BookFolder, paper: str | None = None, printer: str | None = None
    ) -> "Edition":
        return cls(folder, folder.load(), paper_for(paper, printer), Catalogue.load())

    @cached_property
    def arts(self) -> dict[str, Art]:
        """By page."""
        pictured = ((n, page, page.picture) for n, page in enumerate(self.book.pages, 1))
        return {
            page.id: art
            for number, page, picture in pictured
            if picture and (art := self._art(picture, number))
        }

    @property
    def files(self) -> dict[str, Path]:
        names = (art.path.name for art in self.arts.values())
        return {name: finishing.best_file(self.folder, name) for name in names}

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.book, self.arts, self.paper)

    def findings(self, suffix: str, foreseen: bool = False) -> list[str]:
        """`foreseen` counts on the collages that are yet to be drawn at print size."""
        if suffix == archive.SUFFIX:
            locked = ", ".join(one.name for one in self.book.cast if one.lock)
            warning = f"This file holds the crops of your photos of {locked}. Share it with care."
            return [warning] if locked else []
        layout, found = self.layout, preflight.gaps(self.book, self.arts)
        if suffix != ".md":
            found += preflight.fitting(layout)
        if suffix == ".pdf":
            detail = self._detail(self._redrawable if foreseen else ())
            found += preflight.printing(layout, detail)
            if self._collages and not self._redrawable:
                found.append(
                    "The collages cannot be drawn again at print size. For sharper ones, fetch "
                    f"{self._embedder.name} with `fairycraft models get {self._embedder.id}`."
                )
        return found

    def print_files(self, tools: Toolbox, progress: Progress) -> Iterator[tuple[str, Path]]:
        """Each picture's best file. Copies are kept, so that the next export is quick."""
        for index, (name, wanted) in enumerate(self._wanted.items()):
            progress.step("Preparing the pictures for print", index / len(self._wanted))
            if name in self._redrawable and self._sharpest(name)[1] < wanted:
                self._redraw(tools, name, wanted, progress)
            file, across = self._sharpest(name)
            is_short = across < wanted and self.paper.press
            yield name, self._enlarged(file, wanted) if is_short else file

    def _detail(self, redrawn: Container[str]) -> dict[str, int]:
        """How many pixels across each picture truly has, or will have once it is `redrawn`."""
        return {
            name: wanted if name in redrawn else self._sharpest(name)[1]
            for name, wanted in self._wanted.items()
        }

    def _redraw(self, tools: Toolbox, name: str, across: int, progress: Progress) -> None:
        """Another version of FairyCraft may draw it differently; the chosen picture then stays."""
        request = self._redrawable[name]
        larger = request.but(size=_scaled(request.size, across))
        redrawn = carry_out(tools, self.folder, larger, Progress(stop=progress.stop))
        if _look_alike(redrawn, read_image(self.folder.picture(name))):
            self.folder.add_print_copy(name, redrawn)

    def _art(self, picture: Picture, number: int) -> Art | None:
        path, request = self.folder.picture(picture.file), picture.request
        if not (pixels := pixels_of(path)):
            return None
        alt = " ".join(tidy(picture.alt).split()) or f"The picture for page {number}"
        if not request or not self._is_vector_art(request):
            return Art(path, pixels, alt)
        margin = style_of(request.style).finish.margin
        return Art(path, pixels, alt, margin and margin + _RAGGED_EDGE, has_sky=not request.base)

    def _is_vector_art(self, request: PictureRequest) -> bool:
        return can(self.catalogue.models.get(request.painter), "vector_art")

    @property
    def _embedder(self) -> Model:
        return self.catalogue.choose("embedder")

    @cached_property
    def _collages(self) -> dict[str, PictureRequest]:
        """A collage is vector art, so its request gives the same picture again at any size."""
        return {
            picture.file: request
            for page in self.book.pages
            if (picture := page.picture) and (request := picture.request) and page.id in self.arts
            if self._is_vector_art(request) and not (request.base or request.has_lost_lock)
            if request.size == self.arts[page.id].pixels  # it may be a stranger's word
        }

    @cached_property
    def _redrawable(self) -> dict[str, PictureRequest]:
        """What a book holds never starts a download, even of a starter."""
        return self._collages if self.catalogue.installed(self._embedder) else {}

    @cached_property
    def _wanted(self) -> dict[str, int]:
        """The pixels across that each picture needs where it is printed largest."""
        images = sorted((p.image.width, p.image.height, p.file) for p in self.layout.plates)
        return {
            name: ceil(min(width / INCH * PRINT_DPI, sqrt(_MOST_PRINT_PIXELS * width / height)))
            for width, height, name in images
        }

    def _sharpest(self, name: str) -> tuple[Path, int]:
        files = (finishing.best_file(self.folder, name), self.folder.print_copy(name))
        return max(((file, _across(file)) for file in files), key=lambda pair: pair[1])

    def _enlarged(self, file: Path, wanted: int) -> Path:
        """No sharper, but a printer's own check counts pixels."""
        # A draft's copy must not stand in for the finished picture's, later.
        kind = "draft" if finishing.is_draft(self.folder, file.name) else "enlarged"
        name = f"{kind}-{file.stem}.jpg"
        if _across(self.folder.print_copy(name)) < wanted:
            image = read_image(file)
            larger = image.resize(_scaled(image.size, wanted), Resampling.LANCZOS)
            self.folder.add_print_copy(name, larger)
        return self.folder.print_copy(name)


def _look_alike(one: Image, other: Image) -> bool:
    small = [np.asarray(image.resize((48, 48), Resampling.BOX), int) for image in (one, other)]
    return bool(np.abs(small[0] - small[1]).max() < _MOST_DRIFT)


def _across(file: Path) -> int:
    return (pixels_of(file) or (0, 0))[0]


def _scaled(size: tuple[int, int], across: int) -> tuple[int, int]:
    return across, ceil(size[1] * across / size[0])


def _cover_of(target: Path) -> Path:
    return target.with_stem(f"{target.stem}-cover")


def _pictures_of(target: Path) -> Path:
    return target.with_name(f"{target.stem}-pictures")


def _write_markdown(guard: OverwriteGuard, edition: Edition, target: Path) -> list[Path]:
    pictures = _pictures_of(target)
    for name, file in edition.files.items():
        pictures.mkdir(exist_ok=True)
        _write(guard, pictures / name, file.read_bytes())
    _write(guard, target, to_markdown(edition.book, edition.arts, pictures.name))
    return [target, pictures] if edition.files else [target]


def _write(guard: OverwriteGuard, target: Path, content: bytes) -> Path:
    with guard.writing(target), replacing(target) as scratch:
        scratch.write_bytes(content)
    return target
