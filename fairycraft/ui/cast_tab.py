"""Who is in the story and how they look; see assets/app/cast.js."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from fairycraft.book.character import MOST_PHOTOS, Character, Kind
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.schema import Edges
from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.studio import characters
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.shelf import from_shelf, shelved
from fairycraft.studio.studio import Studio
from fairycraft.ui import images, scratch
from fairycraft.ui.fields import member_among
from fairycraft.ui.parts import Json, actions_of, job_view, uploaded, widget

_STUDIED_PIXELS = 2000


def build(studio: Studio) -> None:
    widget("cast", *actions_of(Cast(studio)))


class _Photo(BaseModel):
    name: str
    image: str
    box: Edges | None


@dataclass(frozen=True)
class Cast:
    studio: Studio

    def view(self, book: str) -> Json:
        folder, painter = from_shelf(book), self.studio.tools.model("painter")
        jobs = [job_view(job) for job in self.studio.jobs.of(book) if job.subject == "cast"]
        return {
            "members": [_card(folder, member, painter.id) for member in folder.load().cast],
            "most_photos": MOST_PHOTOS,
            "can_learn": self.studio.tools.painter_can("textual_inversion"),
            "jobs": jobs,
        }

    def elsewhere(self, book: str) -> list[Json]:
        """The locked characters of the other books."""
        found = []
        for folder in shelved():
            with suppress(FairyCraftError, OSError):
                other = folder.load()
                found += [
                    {"source": folder.path.name, "member": one.name, "title": other.title}
                    for one in other.cast
                    if one.lock and folder.path.name != book
                ]
        return found

    def bring(self, book: str, source: str, member: str) -> None:
        characters.bring(from_shelf(source), member, from_shelf(book))

    def add(self, book: str, member: str) -> None:
        characters.edit(from_shelf(book), member)

    def name_of(self, book: str, names: list[str]) -> str:
        return member_among(from_shelf(book).load(), names).name

    def preview(self, book: str, names: list[str]) -> None:
        member = self.name_of(book, names)
        self.studio.illustrate(book, "cast", lambda easel: easel.preview(member))

    def unlock(self, book: str, member: str) -> None:
        characters.unlock(from_shelf(book), member)

    def dismiss(self, book: str, member: str) -> None:
        characters.dismiss(from_shelf(book), member)

    def discover(self, book: str) -> None:
        characters.forget_dismissed(from_shelf(book))  # this search was asked for
        work = partial(characters.discover, self.studio.tools, from_shelf(book))
        self.studio.jobs.start("errands", book, work, "cast")

    def study(self, book: str, path: str, kind: Kind) -> Json:
        """An upload, upright and fit for a browser, with its faces. No copy is kept."""
        with uploaded([path]) as [file]:
            photo = read_image(file)
        photo.thumbnail((_STUDIED_PIXELS, _STUDIED_PIXELS))
        find_faces = self.studio.tools.face_finder(Progress())
        faces = find_faces(photo) if kind == "person" else []
        return {"image": images.inline(photo, _STUDIED_PIXELS), "faces": faces}

    def lock(self, book: str, member: str, photos: list[_Photo]) -> None:
        def lock(progress: Progress) -> None:
            with TemporaryDirectory(dir=scratch.folder()) as place:
                paths = [Path(place, str(n), Path(one.name).name) for n, one in enumerate(photos)]
                for path, photo in zip(paths, photos, strict=True):
                    path.parent.mkdir()
                    images.from_inline(photo.image).save(path, "PNG", compress_level=1)
                boxes = {path: one.box for path, one in zip(paths, photos, strict=True) if one.box}
                characters.lock(self.studio.tools, from_shelf(book), member, paths, progress, boxes)
            self.studio.illustrate(book, "cast", lambda easel: easel.preview(member))

        self.studio.jobs.start("errands", book, lock, "cast")

    def learn(self, book: str, member: str) -> None:
        def learn(easel: Illustrating) -> None:
            characters.learn(easel.tools, easel.folder, member, easel.seed, easel.progress)
            easel.preview(member)

        self.studio.illustrate(book, "cast", learn)

    def stop(self, book: str) -> None:
        self.studio.jobs.stop(book, "cast")


def _card(folder: BookFolder, member: Character, painter: str) -> Json:
    lock = member.lock
    return member.model_dump(exclude={"lock"}) | {
        "portrait": lock and images.address(folder, "portrait", lock.portraits[0]),
        "preview": lock and lock.preview and images.address(folder, "portrait", lock.preview),
        "learned": bool(lock and painter in lock.learned),
    }
