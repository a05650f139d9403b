"""Publishing a book: checking it, and writing the files."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fairycraft.book import archive
from fairycraft.book.folder import BookFolder
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue
from fairycraft.paths import replacing
from fairycraft.progress import Progress
from fairycraft.publishing import preflight
from fairycraft.publishing.colophon import colophon, non_commercial
from fairycraft.publishing.document import Document
from fairycraft.publishing.epub import write_epub
from fairycraft.publishing.markdown import to_markdown
from fairycraft.publishing.narration.cues import cued
from fairycraft.publishing.papers import paper_for
from fairycraft.publishing.pdf import write_cover, write_pages
from fairycraft.publishing.web import to_html
from fairycraft.studio import finishing, narrating
from fairycraft.studio.cover import paint_cover
from fairycraft.studio.edition import Edition
from fairycraft.studio.narrating import Narration
from fairycraft.studio.overwriting import OverwriteGuard
from fairycraft.studio.print_copies import PrintCopies
from fairycraft.studio.toolbox import Toolbox

WITH_COVER = (".pdf", ".epub", ".html")
AUDIOBOOK = ".mp3"
SUFFIXES = (*WITH_COVER, AUDIOBOOK, ".md", archive.SUFFIX)


def require_target(
    target: Path, guard: OverwriteGuard, *, paper: str | None = None, printer: str | None = None
) -> None:
    """Refuse a file that could not be written, before any time is spent on its contents."""
    if target.suffix.lower() not in SUFFIXES:
        raise FairyCraftError(
            "A book is exported as a PDF, an EPUB, a web page, an audiobook, Markdown or a "
            f"FairyCraft file. End the name {target.name} with one of {', '.join(SUFFIXES)}."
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
    catalogue: Catalogue,
    folder: BookFolder,
    suffix: str = ".pdf",
    *,
    paper: str | None = None,
    printer: str | None = None,
) -> list[str]:
    """What the writer should know before that export, by page."""
    if suffix == AUDIOBOOK:
        return Narration.of(catalogue, folder).findings()
    edition = Edition.of(catalogue, folder, suffix, paper, printer)
    drafts = finishing.drafts_in(folder, edition.book)
    return finishing.foreseen(catalogue, drafts) + _findings(edition, suffix, foreseen=True)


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
    guard, suffix = OverwriteGuard(folder.path, folder.load(), force), target.suffix.lower()
    require_target(target, guard, paper=paper, printer=printer)
    if suffix == AUDIOBOOK:
        with _writing(guard, target) as scratch:
            scratch.write_bytes(narrating.audiobook(tools, folder, progress))
        return [target]
    if suffix in WITH_COVER:
        with ThreadPoolExecutor(1) as meanwhile:
            edition = Edition.of(tools.catalogue, folder, suffix, paper, printer)
            if suffix == ".pdf" and not edition.book.cover.picture:  # painting it takes one core
                # Whatever fails here is tried again below, and reported then.
                meanwhile.submit(PrintCopies(edition).redraw, Progress(stop=progress.stop))
            paint_cover(tools, folder, progress)
            progress.step("Preparing the pictures")
    edition = Edition.of(tools.catalogue, folder, suffix, paper, printer)
    if suffix == ".md":
        guard.check(_pictures_of(target) / name for name in _page_pictures(edition).values())
    finishing.finish(tools, folder, finishing.drafts_in(folder, edition.book), progress)
    if suffix == archive.SUFFIX:
        _report(edition, suffix, progress)
        with guard.writing(target):
            archive.pack(folder, target, progress)
        return [target]
    files = PrintCopies(edition).make(tools, progress) if suffix == ".pdf" else edition.files
    _report(edition, suffix, progress)
    if suffix == ".md":
        return _write_markdown(guard, edition, target)
    if suffix == ".pdf":
        return write_pdf(edition.document, files, guard, target, progress)
    document = cued(edition.document, narrating.clips_to_export(tools, folder, progress))
    with _writing(guard, target) as scratch:
        if suffix == ".html":
            scratch.write_bytes(to_html(document, files, progress))
        else:
            write_epub(document, files, scratch, progress, edition.book)
    return [target]


def write_pdf(
    document: Document,
    files: Mapping[str, Path],
    guard: OverwriteGuard,
    target: Path,
    progress: Progress,
) -> list[Path]:
    with ExitStack() as pending:  # a printer's two files are replaced together, or not at all
        write_pages(document, files, pending.enter_context(_writing(guard, target)), progress)
        if document.cover:
            cover = pending.enter_context(_writing(guard, _cover_of(target)))
            write_cover(document, files, cover, progress)
    return [target, _cover_of(target)] if document.cover else [target]


def _report(edition: Edition, suffix: str, progress: Progress) -> None:
    progress.step("Setting the pages")
    book = edition.book
    is_illustrated = suffix != archive.SUFFIX and any(page.picture for page in book.pages)
    lacking = preflight.lacking(book, edition.arts) if is_illustrated else []
    for message in preflight.by_page(lacking)[:1]:
        for part in (f"page {number}" for _, number in lacking):
            if part not in progress.skipped:  # by the painting before it
                progress.skip(part, message)
    for finding in _findings(edition, suffix):
        progress.notice(finding)


def _findings(edition: Edition, suffix: str, foreseen: bool = False) -> list[str]:
    """`foreseen` counts on the collages that are yet to be drawn at print size."""
    book = edition.book
    if suffix == archive.SUFFIX:
        locked = ", ".join(one.name for one in book.cast if one.lock)
        warning = f"This file holds the crops of your photos of {locked}. Share it with care."
        voices = "This file holds your recordings, even those that are not played."
        return [warning] * bool(locked) + [voices] * bool(book.recording_files)
    found = [*preflight.gaps(book, edition.arts), *non_commercial(book, edition.catalogue)]
    if suffix != ".md":
        found += preflight.fitting(edition.document)
    if suffix in (".epub", ".html"):
        found += Narration(edition.catalogue, edition.folder, book).findings()
    if suffix == ".pdf":
        found += preflight.printing(edition.document, PrintCopies(edition).detail(foreseen))
    return found


def _cover_of(target: Path) -> Path:
    return target.with_stem(f"{target.stem}-cover")


def _pictures_of(target: Path) -> Path:
    return target.with_name(f"{target.stem}-pictures")


def _page_pictures(edition: Edition) -> dict[str, str]:
    """The name of each page's picture, whatever its layout."""
    pages = (page for page in edition.book.pages if page.id in edition.arts)
    return {page.id: page.chosen for page in pages if page.chosen}


def _write_markdown(guard: OverwriteGuard, edition: Edition, target: Path) -> list[Path]:
    pictures, names = _pictures_of(target), _page_pictures(edition)
    for name in names.values():
        pictures.mkdir(exist_ok=True)
        with _writing(guard, pictures / name) as scratch:
            scratch.write_bytes(finishing.best_file(edition.folder, name).read_bytes())
    alts = {page_id: edition.arts[page_id].alt for page_id in names}
    small_print = colophon(edition.book, edition.catalogue)
    with _writing(guard, target) as scratch:
        scratch.write_bytes(to_markdown(edition.book, alts, pictures.name, small_print))
    return [target, pictures] if names else [target]


@contextmanager
def _writing(guard: OverwriteGuard, target: Path) -> Iterator[Path]:
    with guard.writing(target), replacing(target) as scratch:
        yield scratch
        guard.check([target])  # again, since writing a long book takes time
