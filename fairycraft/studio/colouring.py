"""Any book as a colouring book."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import pixels_of, read_image
from fairycraft.book.model import Page
from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.publishing import preflight
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.colophon import colophon
from fairycraft.publishing.colouring import uncoloured
from fairycraft.publishing.layout import Designer
from fairycraft.studio import finishing
from fairycraft.studio.cover import paint_cover
from fairycraft.studio.edition import Edition
from fairycraft.studio.exporting import require_target, write_pdf
from fairycraft.studio.overwriting import OverwriteGuard
from fairycraft.studio.toolbox import Toolbox

_AT_ONCE = 2


def export_colouring(
    tools: Toolbox,
    folder: BookFolder,
    target: Path,
    progress: Progress,
    *,
    paper: str | None = None,
    printer: str | None = None,
    force: bool = False,
) -> list[Path]:
    if target.suffix.lower() != ".pdf":
        raise FairyCraftError(f"A colouring book is a PDF. Write {target.stem}.pdf.")
    guard = OverwriteGuard(folder.path, folder.load(), force)
    require_target(target, guard, paper=paper, printer=printer)
    paint_cover(tools, folder, progress)
    edition = Edition.of(tools.catalogue, folder, ".pdf", paper, printer)
    for finding in preflight.gaps(edition.book, edition.arts):
        progress.notice(finding)
    return write_colouring(edition, guard, target, progress)


def write_colouring(
    edition: Edition, guard: OverwriteGuard, target: Path, progress: Progress
) -> list[Path]:
    book = edition.book
    if not (pages := [page for page in book.pages_and_cover if page.id in edition.arts]):
        raise FairyCraftError("The book has no pictures to colour. Paint its pages first.")
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(_AT_ONCE) as workers:

        def drawn(index: int, page: Page) -> tuple[str, Art]:
            progress.step("Drawing the outlines", index / len(pages))
            return page.id, _in_outline(edition, page, Path(scratch, f"{index}.png"))

        arts = dict(workers.map(drawn, range(len(pages)), pages))
        designer = Designer(book, lambda page: arts.get(page.id), edition.paper)
        document = uncoloured(designer.document(colophon(book, edition.catalogue)))
        files = {frame.file: Path(scratch, frame.file) for frame in document.pictures}
        detail = {name: (pixels_of(file) or (0, 0))[0] for name, file in files.items()}
        for finding in (*preflight.fitting(document), *preflight.printing(document, detail)):
            progress.notice(finding)
        return write_pdf(document, files, guard, target, progress)


def _in_outline(edition: Edition, page: Page, file: Path) -> Art:
    from fairycraft.painting.outlines import outlined, traced  # scikit-image is slow to load

    assert page.picture
    art, request = edition.arts[page.id], page.picture.request
    if request and request.composition and edition.is_vector_art(request) and not request.base:
        traced(request.composition).save(file, compress_level=1)
    else:
        picture = read_image(finishing.best_file(edition.folder, page.picture.file))
        outlined(picture).save(file, compress_level=1)
    # With no framing it is set whole, so that its frame is too.
    framing = art.framing if art.framing and art.framing.words else None
    return replace(art, path=file, framing=framing, border=0)
