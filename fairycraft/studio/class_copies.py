"""A PDF of one book for each child in a class, with the child as its hero.

Each copy is a book of its own in a scratch folder, which is erased once its PDF is written.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from secrets import token_hex

from fairycraft.book.character import Character
from fairycraft.book.erasing import erase_book
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError, explain
from fairycraft.progress import Progress
from fairycraft.publishing import preflight
from fairycraft.publishing.papers import PRINT_DPI, paper_for
from fairycraft.studio import characters, finishing
from fairycraft.studio.class_list import Child
from fairycraft.studio.colouring import write_colouring
from fairycraft.studio.cover import paint_cover
from fairycraft.studio.edition import Edition
from fairycraft.studio.exporting import require_target, write_pdf
from fairycraft.studio.overwriting import OverwriteGuard
from fairycraft.studio.personalising import Personalising
from fairycraft.studio.print_copies import PrintCopies
from fairycraft.studio.recasting import is_human, pages_showing, played_by, repainted
from fairycraft.studio.shelf import file_stem
from fairycraft.studio.toolbox import Toolbox

_AT_ONCE = min(3, os.cpu_count() or 1)
_HOME_DPI = 200  # all that a school's printer shows, in half the time and half the bytes
_BYSTANDER = 0.6  # of the largest face's side; a smaller one is in the background


@dataclass(frozen=True)
class ClassCopies:
    tools: Toolbox
    source: BookFolder  # is only read
    plan: Personalising
    photos: Mapping[str, Path]  # by name
    scratch: Path
    paper: str | None = None
    printer: str | None = None
    colouring: bool = False
    force: bool = False

    def make(self, children: Sequence[Child], place: Path, progress: Progress) -> list[Path]:
        """A child whose copy cannot be made is skipped, with a notice."""
        self._require_ready(children)
        targets = [place / name for name in file_names(children)]
        for target in targets:
            require_target(target, self._guard, paper=self.paper, printer=self.printer)
        original = Edition.of(self.tools.catalogue, self.source)
        for finding in preflight.gaps(original.book, original.arts):
            progress.notice(finding)
        done: list[Child] = []

        def copy(master: BookFolder, child: Child, target: Path) -> list[Path]:
            progress.step(f"Copy {len(done) + 1} of {len(children)}", len(done) / len(children))
            own = Progress(stop=progress.stop)
            try:
                return self._copy(master, child, target, own)
            except (FairyCraftError, OSError) as error:
                progress.skip(child.label, f"{child.label} has no copy. {explain(error)}")
                return []
            finally:
                done.append(child)
                for notice in own.notices:
                    progress.notice(notice)

        with self._master(progress) as master, ThreadPoolExecutor(_AT_ONCE) as workers:
            made = workers.map(copy, [master] * len(children), children, targets)
            return [file for files in made for file in files]

    @cached_property
    def _guard(self) -> OverwriteGuard:
        return OverwriteGuard(self.source.path, self.plan.book, self.force)

    def _require_ready(self, children: Sequence[Child]) -> None:
        paper_for(self.paper, self.printer)
        if not children or not all(child.name.strip() for child in children):
            raise FairyCraftError("A copy needs a child's name. Fill in each name.")
        if open_ := [child.label for child in children if not child.pronouns]:
            raise FairyCraftError(
                f"No pronouns are given for {', '.join(open_)}. "
                "Give each child she, he or they; in the list, under the heading Pronouns."
            )
        for photo, count in Counter(child.photo for child in children if child.photo).items():
            whose = " and ".join(child.label for child in children if child.photo == photo)
            if count > 1:
                raise FairyCraftError(f"{photo} is given for {whose}. Give each their own photo.")
            if photo not in self.photos:
                raise FairyCraftError(
                    f"{photo}, for {whose}, is not among the photos. Add it, or leave it out."
                )

    @contextmanager
    def _master(self, progress: Progress) -> Iterator[BookFolder]:
        """What all the copies share, ready to print: nothing of the hero's, and a cover."""
        book, hero = self.plan.book, self.plan.hero
        unlocked = book.with_character(hero.but(lock=None))
        redone = {page.id for page in pages_showing(book, hero)}
        shared = unlocked.with_pages({id_: {"pictures": (), "chosen": None} for id_ in redone})
        with self._staged(unlocked, self.source, shared) as master:
            if not book.cover.picture:
                paint_cover(self.tools, master, progress)
            finishing.finish(self.tools, master, finishing.drafts_in(master, shared), progress)
            yield master

    def _copy(
        self, master: BookFolder, child: Child, target: Path, progress: Progress
    ) -> list[Path]:
        book, hero = master.load(), self.plan.hero
        member = played_by(child, hero, book.cast)
        # The original's pages, since removing a lock takes traits out of its pictures' requests.
        cover = self.plan.book.cover if self.plan.book.cover.picture else book.cover
        pages = pages_showing(self.plan.book.but(cover=cover), hero)
        book = book.with_pages({page.id: {"pictures": (), "chosen": None} for page in pages})
        with self._staged(book.with_character(member), master, book) as folder:
            if child.photo and is_human(hero):
                self._lock(folder, member, self.photos[child.photo], progress)
            new = {
                page.id: repainted(self.tools, folder, page, hero, self.plan.book.cast, progress)
                for page in pages
            }
            shown = {id_: {"pictures": [one], "chosen": one.file} for id_, one in new.items()}
            folder.change(lambda old: self.plan.book_for(child, old.with_pages(shown)))
            written = self._write(folder, target, progress)
            for name in book.picture_files:  # the next copy need not draw these again
                if folder.print_copy(name).exists() and not master.print_copy(name).exists():
                    master.add_copy(folder.print_copy(name), master.print_copy(name))
            return written

    def _lock(self, folder: BookFolder, member: Character, photo: Path, progress: Progress) -> None:
        """Where a lock would take the largest of several faces, that may be another child's."""
        quiet = Progress(stop=progress.stop)  # its verdicts call the child by the hero's name
        faces = sorted(self.tools.face_finder(quiet)(read_image(photo)), key=lambda one: -one.side)
        if not faces or (faces[1:] and faces[1].side > _BYSTANDER * faces[0].side):
            raise FairyCraftError(
                f"{photo.name} shows {'several faces' if faces else 'no face'}. "
                "Choose a photo of the child alone, from the front, or leave it out."
            )
        characters.lock_member(self.tools, folder, member, [photo], quiet, {photo: faces[0]})

    def _write(self, folder: BookFolder, target: Path, progress: Progress) -> list[Path]:
        edition = Edition.of(self.tools.catalogue, folder, ".pdf", self.paper, self.printer)
        if self.colouring:
            return write_colouring(edition, self._guard, target, progress)
        copies = PrintCopies(edition, PRINT_DPI if edition.paper.press else _HOME_DPI)
        files, document = copies.make(self.tools, progress), edition.document
        for finding in preflight.fitting(document):
            progress.notice(finding)
        return write_pdf(document, files, self._guard, target, progress)

    @contextmanager
    def _staged(self, book: Book, source: BookFolder, wanted: Book) -> Iterator[BookFolder]:
        """`book` in a scratch folder, with the shown pictures and the locks of `wanted`."""
        folder = BookFolder.create(self.scratch / token_hex(8), book)
        shown = {
            page.id: {"pictures": [page.picture] if page.picture else [], "recordings": ()}
            for page in wanted.pages_and_cover
        }
        try:
            for name, file in source.files_of(wanted.with_pages(shown)).items():
                if file.exists():
                    folder.add_copy(file, folder.path / name)
            yield folder
        finally:
            folder.release()
            erase_book(folder.path)


def file_names(children: Iterable[Child]) -> list[str]:
    """Each has only its own child's name, with a number if another has that too."""
    names: list[str] = []
    for child in children:
        stem = file_stem(Book(title=child.label))
        numbered = (f"{stem}{f'-{n}' * (n > 1)}.pdf" for n in range(1, len(names) + 2))
        names.append(next(name for name in numbered if name not in names))
    return names
