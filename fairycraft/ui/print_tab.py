"""Getting the book out; see assets/app/print.js."""

import shutil
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import mkdtemp
from urllib.parse import quote

from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.book.schema import Frozen
from fairycraft.errors import FairyCraftError
from fairycraft.paths import asset_table
from fairycraft.progress import Progress
from fairycraft.publishing.papers import INCH, paper_for
from fairycraft.studio.colouring import export_colouring
from fairycraft.studio.cover import paint_cover
from fairycraft.studio.edition import Edition
from fairycraft.studio.exporting import WITH_COVER, check, export
from fairycraft.studio.print_copies import PrintCopies
from fairycraft.studio.shelf import file_stem, from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui import reader, scratch
from fairycraft.ui.parts import Json, actions_of, job_view, widget

_EXPORT = "export"


class _Offer(Frozen):
    about: str
    action: str = "Make the PDF"
    suffix: str = ".pdf"
    paper: str = ""
    printer: str = ""
    colouring: bool = False

    def described(self, book: Book) -> str:
        size = paper_for(self.paper, self.printer, None if book.fixed_trim else book.shape).size
        return self.about.format(trim=" × ".join(f"{side / INCH:g}" for side in size))

    def findings(self, tools: Toolbox, folder: BookFolder) -> list[str]:
        return check(tools.catalogue, folder, self.suffix, paper=self.paper, printer=self.printer)

    def file_name(self, stem: str) -> str:
        """Names the printer or paper, so that two downloads cannot be mixed up."""
        return (
            "-".join(filter(None, (stem, self.printer, self.paper, "colouring" * self.colouring)))
            + self.suffix
        )


def route() -> Mount:
    return Mount("/exports", StaticFiles(directory=scratch.exports()))


def build(studio: Studio) -> None:
    widget("print", *actions_of(Print(studio)))


class Print:
    """An `offer` is the name of a format. One that is not known stands for the first."""

    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        entries = asset_table("publishing/offers.toml")
        self._offers = {name: _Offer.model_validate(entry) for name, entry in entries.items()}
        # By book and offer: the newest files, and what they were made from.
        self._made: dict[tuple[str, str], tuple[list[Path], Book]] = {}

    def view(self, book: str, offer: str) -> Json:
        offer = self._known(offer)
        # Jobs first: the files of one that has finished are then listed.
        jobs = [job_view(job) for job in self._studio.jobs.of(book) if job.subject == _EXPORT]
        for job in jobs:
            if not job["finished"]:
                job["notices"] = []  # until those that the check has shown are taken out
        files, source = self._made.get((book, offer), ([], None))
        links = [link(file) for file in files if file.exists()]
        kept = f"Kept here for {scratch.KEPT_MINUTES} minutes; after that, make it again."
        story = from_shelf(book).load()
        if links and source != story:
            kept = "The book has changed since this was made. Make it again to have the changes."
        return {
            "offers": list(self._offers),
            "offer": offer,
            "about": self._offers[offer].described(story),
            "action": self._offers[offer].action,
            "files": links,
            "kept": kept if links else "",
            "jobs": jobs,
        }

    def proof(self, book: str, offer: str) -> Json:
        """What the check finds, and the address of the pages as they will print."""
        folder, chosen = from_shelf(book), self._offers[self._known(offer)]
        try:
            findings = chosen.findings(self._studio.tools, folder)
        except FairyCraftError as error:
            return {"findings": [str(error)], "preview": None}
        if chosen.colouring:  # the reader has only the coloured pages
            return {"findings": findings, "preview": None}
        if chosen.suffix == ".pdf":  # while the writer reads the proof
            catalogue = self._studio.tools.catalogue
            copies = PrintCopies(
                Edition.of(catalogue, folder, ".pdf", chosen.paper, chosen.printer)
            )
            key = copies.edition.book, offer
            self._studio.jobs.work_ahead("errands", book, copies.redraw, _EXPORT, key)
        # An address that is new each time, so that the frame shows the latest words.
        options = chosen.model_dump(include={"suffix", "paper", "printer"})
        preview = reader.address(folder, preview=token_hex(4), **options)
        return {"findings": findings, "preview": preview}

    def make(self, book: str, offer: str) -> None:
        folder, offer = from_shelf(book), self._known(offer)

        def work(progress: Progress) -> None:
            if self._offers[offer].suffix in WITH_COVER:  # first, since it changes the book
                paint_cover(self._studio.tools, folder, progress)
            source = folder.load()
            files = _make(self._studio.tools, folder, self._offers[offer], progress)
            voice = source.voice or folder.load().voice  # an audiobook may have chosen one
            self._made[book, offer] = files, source.but(voice=voice)

        self._studio.jobs.start("errands", book, work, _EXPORT)

    def repaint_cover(self, book: str) -> None:
        folder, seed = from_shelf(book), self._studio.next_seed()
        work = partial(paint_cover, self._studio.tools, folder, seed=seed, again=True)
        self._studio.jobs.start("painting", book, work, _EXPORT)

    def stop(self, book: str) -> None:
        self._studio.jobs.stop(book, _EXPORT)

    def _known(self, offer: str) -> str:
        return offer if offer in self._offers else next(iter(self._offers))


def _make(tools: Toolbox, folder: BookFolder, offer: _Offer, progress: Progress) -> list[Path]:
    place = Path(mkdtemp(dir=scratch.exports()), file_stem(folder.load()))
    place.mkdir()
    target = place / offer.file_name(place.name)
    already_shown = offer.findings(tools, folder)
    write = export_colouring if offer.colouring else export
    files = write(tools, folder, target, progress, paper=offer.paper, printer=offer.printer)
    progress.notices = [notice for notice in progress.notices if notice not in already_shown]
    if offer.suffix == ".md":  # a browser cannot download the pictures' folder
        return [Path(shutil.make_archive(str(place), "zip", place))]
    return files


def link(file: Path) -> Json:
    return {
        "address": f"exports/{quote(file.relative_to(scratch.exports()).as_posix())}",
        "name": file.name,
        "size": f"{max(0.1, file.stat().st_size / 1e6):.1f} MB",
    }
