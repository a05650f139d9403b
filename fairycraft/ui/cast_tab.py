"""Who is in the story and how they look; see assets/app/cast.js."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import MOST_PHOTOS, Character, Kind
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book
from fairycraft.book.schema import Edges
from fairycraft.errors import FairyCraftError
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.preview import preview_svg
from fairycraft.progress import Progress
from fairycraft.studio import characters
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.shelf import from_shelf, shelved
from fairycraft.studio.studio import Studio
from fairycraft.ui import images, picker, scratch
from fairycraft.ui.parts import Json, actions_of, job_view, uploaded, widget
from fairycraft.ui.replacing_actions import ReplacingActions

_STUDIED_PIXELS = 2000


def build(studio: Studio) -> None:
    widget("cast", *actions_of(Cast(studio), ReplacingActions()))


class _Photo(BaseModel):
    name: str
    image: str
    box: Edges | None


@dataclass(frozen=True)
class Cast:
    """Wherever an action takes a `member`, that is a character's id."""

    studio: Studio

    def view(self, book: str) -> Json:
        folder, painter = from_shelf(book), self.studio.tools.model("painter")
        jobs = [job_view(job) for job in self.studio.jobs.of(book) if job.subject == "cast"]
        history = self.studio.histories(book).cast
        loaded = history.look()
        return {
            **history.offers,
            "members": [_card(folder, loaded, member, painter.id) for member in loaded.cast],
            "most_photos": MOST_PHOTOS,
            "can_approve": self.studio.tools.painter_can("references"),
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
                    {
                        "source": folder.path.name,
                        "member": one.id,
                        "name": one.name,
                        "title": other.title,
                    }
                    for one in other.cast
                    if one.lock and folder.path.name != book
                ]
        return found

    def bring(self, book: str, source: str, member: str) -> None:
        characters.bring(from_shelf(source), member, from_shelf(book))

    def add(self, book: str, name: str) -> None:
        characters.edit(from_shelf(book), name)

    def controls(self, book: str) -> list[Json]:
        return picker.groups()

    def drawing(self, book: str, member: str, chosen: Appearance) -> str:
        """An SVG of the character with these choices, which need not be saved yet."""
        loaded = from_shelf(book).load()
        return preview_svg(characters.member_of(loaded, member).but(appearance=chosen), loaded.cast)

    def preview(self, book: str, member: str) -> None:
        self.studio.illustrate(book, "cast", partial(_preview, member=member))

    def approve(self, book: str, member: str, preview: str | None) -> None:
        characters.approve(from_shelf(book), member, preview)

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
                folder = from_shelf(book)
                character = characters.member_of(folder.load(), member)
                characters.lock_member(self.studio.tools, folder, character, paths, progress, boxes)
            self.preview(book, member)

        self.studio.jobs.start("errands", book, lock, "cast")

    def learn(self, book: str, member: str) -> None:
        def learn(illustrating: Illustrating) -> None:
            characters.learn(
                illustrating.tools,
                illustrating.folder,
                member,
                illustrating.seed,
                illustrating.progress,
            )
            _preview(illustrating, member)

        self.studio.illustrate(book, "cast", learn)

    def undo(self, book: str) -> str | None:
        return self.studio.histories(book).cast.undo()

    def redo(self, book: str) -> str | None:
        return self.studio.histories(book).cast.redo()

    def stop(self, book: str) -> None:
        self.studio.jobs.stop(book, "cast")


def _preview(illustrating: Illustrating, member: str) -> None:
    """Nothing is painted for someone who has been removed meanwhile."""
    for character in illustrating.folder.load().cast:
        if character.id == member:
            illustrating.preview(character.name)


def _card(folder: BookFolder, book: Book, member: Character, painter: str) -> Json:
    lock = member.lock
    return member.model_dump(exclude={"lock"}) | {
        "settled": appearance_of(member, book.cast).model_dump(),
        "cutout": lock and lock.cutout and images.address(folder, "portrait", lock.cutout),
        "portrait": lock and images.address(folder, "portrait", lock.portraits[0]),
        "preview": lock and lock.preview and images.address(folder, "portrait", lock.preview),
        "approvable": lock and lock.preview_style == book.style and lock.preview,
        "approved": bool(lock and lock.approved_in(book.style)),
        "learned": bool(lock and painter in lock.learned),
    }
