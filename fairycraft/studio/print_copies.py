"""Bringing an edition's pictures to print size. Copies are kept, so the next export is quick."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil, sqrt
from pathlib import Path

from fairycraft.book.images import pixels_of, read_image
from fairycraft.book.picture import PictureRequest
from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.publishing.papers import INCH, PRINT_DPI
from fairycraft.studio import finishing, upscaling
from fairycraft.studio.edition import Edition
from fairycraft.studio.requests import cutouts_of
from fairycraft.studio.toolbox import Toolbox

_AT_ONCE = min(4, os.cpu_count() or 1)  # a spread takes 0.15 GB
_MOST_PRINT_PIXELS = 60e6  # a long, thin picture that fills a page would ask for billions


@dataclass(frozen=True)
class PrintCopies:
    edition: Edition
    dpi: int | None = None  # if less than a printer's is enough

    def make(self, tools: Toolbox, progress: Progress) -> dict[str, Path]:
        """Each picture's best file."""
        self.redraw(progress)
        files = {}
        for index, (name, wanted) in enumerate(self._wanted.items()):
            progress.step("Preparing the pictures for print", index / len(self._wanted))
            if name in self._upscalable:
                upscaling.upscale(tools, self.edition.folder, name, progress)
            file, across = self._sharpest(name)
            is_short = across < wanted and self.edition.paper.press
            files[name] = self._enlarged(file, wanted) if is_short else file
        return files

    def redraw(self, progress: Progress) -> None:
        """The collages that have no copy yet, or too small a one. It needs no model."""
        wanted = self._wanted
        due = [one for one in self._redrawable if self._sharpest(one)[1] < wanted.get(one, 0)]
        with ThreadPoolExecutor(_AT_ONCE) as workers:
            for done, _ in enumerate(workers.map(partial(self._redraw, progress=progress), due), 1):
                progress.step("Drawing the collages at print size", done / len(due))

    def detail(self, foreseen: bool = False) -> dict[str, int]:
        """How many pixels across each picture truly has or, if `foreseen`, will have."""
        now = {name: self._sharpest(name)[1] for name in self._wanted}
        redrawn = {name: self._wanted[name] for name in now if name in self._redrawable}
        upscaled = {name: now[name] * upscaling.USUAL_SCALE for name in self._upscalable}
        return now | redrawn | upscaled if foreseen else now

    def _redraw(self, name: str, progress: Progress) -> None:
        """Another version of FairyCraft may draw it differently; the chosen picture then stays."""
        from fairycraft.painting.print_size import at_print_size

        progress.check()
        request, folder = self._redrawable[name], self.edition.folder
        size = _scaled(request.size, self._wanted[name])
        try:
            picture = read_image(folder.picture(name))
            redrawn = at_print_size(picture, request, cutouts_of(folder, request.figures), size)
        except FairyCraftError as error:
            progress.notice(f"A collage could not be drawn again at print size. {error}")
            return
        if redrawn:
            folder.add_print_jpeg(name, redrawn)

    @cached_property
    def _redrawable(self) -> dict[str, PictureRequest]:
        """Vector art gives the same picture at any size, as long as its composition is stored."""
        edition = self.edition
        return {
            picture.file: request
            for page in edition.book.pages_and_cover
            if (picture := page.picture) and (request := picture.request) and request.composition
            if edition.is_vector_art(request) and not (request.base or request.has_lost_lock)
            # A received book may state a size that its file does not have.
            if request.size == pixels_of(edition.folder.picture(picture.file))
        }

    @cached_property
    def _upscalable(self) -> set[str]:
        """Paintings only: an upscaler makes up detail, which a writer's photo must not get."""
        edition = self.edition
        if not edition.catalogue.best_installed("upscaler"):
            return set()
        return {
            picture.file
            for page in edition.book.pages_and_cover
            if (picture := page.picture) and (request := page.painted_as)
            if picture.is_own or not edition.is_vector_art(request)  # reworked, so not redrawn
            if self._sharpest(picture.file)[1] < self._wanted.get(picture.file, 0)
            if not pixels_of(upscaling.upscaled_copy(edition.folder, picture.file))
        }

    @cached_property
    def _wanted(self) -> dict[str, int]:
        """The pixels across that each picture needs where it is printed largest."""
        frames, dpi = self.edition.document.pictures, self.dpi or PRINT_DPI
        images = sorted((one.image.width, one.image.height, one.file) for one in frames)
        return {
            name: ceil(min(width / INCH * dpi, sqrt(_MOST_PRINT_PIXELS * width / height)))
            for width, height, name in images
        }

    def _sharpest(self, name: str) -> tuple[Path, int]:
        folder = self.edition.folder
        copies = folder.print_copy(name), upscaling.upscaled_copy(folder, name)
        files = (finishing.best_file(folder, name), *copies)
        return max(((file, _across(file)) for file in files), key=lambda pair: pair[1])

    def _enlarged(self, file: Path, wanted: int) -> Path:
        """No sharper, but a printer's own check counts pixels."""
        folder = self.edition.folder
        # A draft's copy must not stand in for the finished picture's, later.
        kind = "draft" if finishing.is_draft(folder, file.name) else "enlarged"
        name = f"{kind}-{file.stem}.jpg"
        if _across(folder.print_copy(name)) < wanted:
            size = _scaled(pixels_of(file) or (1, 1), wanted)
            folder.add_print_copy(name, upscaling.resized(folder, file, size))
        return folder.print_copy(name)


def _across(file: Path) -> int:
    return (pixels_of(file) or (0, 0))[0]


def _scaled(size: tuple[int, int], across: int) -> tuple[int, int]:
    return across, ceil(size[1] * across / size[0])
