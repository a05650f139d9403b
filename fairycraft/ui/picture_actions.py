"""What the desk may ask for about a page's picture; see assets/app/picture.js."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from fairycraft.book.images import read_image
from fairycraft.book.schema import Edges
from fairycraft.errors import FairyCraftError
from fairycraft.studio import own_pictures, pages
from fairycraft.studio.cover import paint_cover
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.ui import images
from fairycraft.ui.parts import Json, uploaded

_MATCH_PIXELS = 200


@dataclass(frozen=True)
class PictureActions:
    studio: Studio

    def keep_picture(self, book: str, page: str, file: str) -> None:
        from_shelf(book).change(lambda old: pages.with_picture_kept(old, page, file))

    def choose_picture(self, book: str, page: str, file: str) -> None:
        from_shelf(book).change_page(page, lambda old: pages.showing_earlier(old, file))

    def plan(self, book: str, page: str) -> None:
        from_shelf(book).change_page(page, lambda old: pages.with_own_prompt(old, ""))
        self.studio.illustrate(book, page, lambda illustrating: illustrating.plan([page]))

    def paint(self, book: str, page: str, variations: Annotated[int, Field(ge=1, le=8)]) -> None:
        self.studio.illustrate(
            book, page, lambda illustrating: illustrating.paint(page, variations)
        )

    def paint_all(self, book: str, page: str, outdated: bool) -> None:
        def paint(illustrating: Illustrating) -> None:
            illustrating.paint_missing(outdated=outdated)
            paint_cover(illustrating.tools, illustrating.folder, illustrating.progress)

        self.studio.illustrate(book, None, paint)

    def restyle(self, book: str, page: str) -> None:
        self.studio.illustrate(book, page, lambda illustrating: illustrating.restyle(page))

    def retouch(self, book: str, page: str, mask: str) -> None:
        self.studio.illustrate(
            book, page, lambda illustrating: illustrating.retouch(page, images.from_inline(mask))
        )

    def give_likenesses(self, book: str, page: str, boxes: dict[str, Edges]) -> None:
        self.studio.illustrate(
            book, page, lambda illustrating: illustrating.give_likenesses(page, boxes)
        )

    def lock_from_picture(self, book: str, page: str, member: str, box: Edges) -> None:
        self.studio.illustrate(
            book, page, lambda illustrating: illustrating.lock_from_picture(page, member, box)
        )

    def add_upload(self, book: str, page: str, path: str) -> None:
        with uploaded([path]) as [file]:
            own_pictures.add(from_shelf(book), page, file)

    def erase(self, book: str, page: str, file: str) -> None:
        own_pictures.erase(from_shelf(book), page, file)

    def add_match(self, book: str, page: str, path: Path) -> None:
        own_pictures.add(from_shelf(book), page, path)

    def find_matches(self, book: str, page: str, among: str) -> str:
        def find(illustrating: Illustrating) -> list[Json]:
            folder = Path(among.strip().strip('"'))  # Windows copies a path with quotes
            found = own_pictures.matches(
                illustrating.tools, illustrating.folder.load(), page, folder, illustrating.progress
            )
            return [
                {
                    "path": str(one.path),
                    "name": one.path.name,
                    "thumbnail": images.inline(read_image(one.path), _MATCH_PIXELS),
                }
                for one in found
            ]

        if not among.strip():
            raise FairyCraftError("Type the path of a folder of pictures first.")
        return self.studio.illustrate(book, page, find)

    def find_odd_page(self, book: str, page: str) -> None:
        def check(illustrating: Illustrating) -> None:
            number = own_pictures.odd_page(
                illustrating.tools, illustrating.folder, illustrating.progress
            )
            odd = f"The picture on page {number} may be out of place."
            illustrating.progress.notice(odd if number else "The pictures go well together.")

        self.studio.illustrate(book, None, check)

    def choose_matching(self, book: str, page: str) -> None:
        def choose(illustrating: Illustrating) -> None:
            changed = own_pictures.choose_matching(
                illustrating.tools, illustrating.folder, illustrating.progress
            )
            illustrating.progress.notice(
                f"The best-matching pictures are shown. Pages changed: {changed}."
            )

        self.studio.illustrate(book, None, choose)
