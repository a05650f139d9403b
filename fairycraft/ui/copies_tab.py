"""A copy for each child in a class; see assets/app/copies.js."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Literal

from pydantic import BaseModel

from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.studio.class_copies import ClassCopies
from fairycraft.studio.class_list import Child, read_class_list, with_photos
from fairycraft.studio.personalising import Personalising, heroes
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.ui import scratch
from fairycraft.ui.parts import Json, actions_of, job_view, uploaded, widget
from fairycraft.ui.print_tab import link
from fairycraft.ui.replacing_actions import proposal_view

_SUBJECT = "copies"


def build(studio: Studio) -> None:
    widget("copies", *actions_of(Copies(studio)))


class _Order(BaseModel):
    """The browser keeps it, so that no child's name is stored."""

    children: list[Child]
    hero: str | None
    pronouns: Literal["she", "he"] | None
    choices: dict[str, int | None]

    def plan(self, book: str) -> Personalising:
        return Personalising.of(from_shelf(book).load(), self.hero, self.pronouns, self.choices)


class Copies:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._made: dict[str, Path] = {}  # by book

    def read_list(self, book: str, path: str) -> list[Json]:
        with uploaded([path]) as [file]:
            return [child.model_dump() for child in read_class_list(file)]

    def match_photos(self, book: str, children: list[Child], files: list[str]) -> list[Json]:
        return [child.model_dump() for child in with_photos(children, files)]

    def review(self, book: str, order: _Order) -> Json:
        plan = order.plan(book)
        return proposal_view(plan.proposal) | {
            "heroes": [{"id": one.id, "name": one.name} for one in heroes(plan.book)],
            "hero": plan.hero.id,
            "pronouns": plan.pronouns,
            "cautions": list(filter(None, (*plan.cautions(order.children), plan.own_pictures))),
        }

    def make(
        self,
        book: str,
        order: _Order,
        source: str,
        photos: dict[str, str],
        paper: str | None,
        colouring: bool,
    ) -> None:
        """`photos` has the upload for each name."""
        tools, plan = self._studio.tools, order.plan(book)

        def work(progress: Progress) -> None:
            with (
                uploaded(list(photos.values())) as uploads,
                TemporaryDirectory(dir=scratch.folder()) as place,
            ):
                plan.proposal.require_seen(source)
                files = dict(zip(photos, uploads, strict=True))
                (pdfs := Path(place, "class-copies")).mkdir()
                copies = ClassCopies(
                    tools, from_shelf(book), plan, files, Path(place), paper, colouring=colouring
                )
                if not copies.make(order.children, pdfs, progress):
                    raise FairyCraftError("No copy could be made. The notices say why.")
                progress.step("Packing the copies")
                packed = Path(mkdtemp(dir=scratch.exports()), pdfs.name)
                self._made[book] = Path(shutil.make_archive(str(packed), "zip", pdfs))

        self._made.pop(book, None)
        self._studio.jobs.start("errands", book, work, _SUBJECT)

    def view(self, book: str) -> Json:
        jobs = [job_view(job) for job in self._studio.jobs.of(book) if job.subject == _SUBJECT]
        file = self._made.get(book)
        return {"jobs": jobs, "files": [link(file)] if file and file.exists() else []}

    def stop(self, book: str) -> None:
        self._studio.jobs.stop(book, _SUBJECT)
