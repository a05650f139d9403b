"""The family's own recordings. Only erasing one takes it out of the book."""

from collections.abc import Sequence
from pathlib import Path

from fairycraft.book.contents import SPOKEN
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page, Recording
from fairycraft.errors import FairyCraftError
from fairycraft.publishing.narration import audio
from fairycraft.publishing.narration.alignment import trimmed
from fairycraft.publishing.narration.script import scripts_of


def add(folder: BookFolder, page_id: str, file: Path) -> str:
    """Only the sound is kept, none of the file's tags. Gives the recording's name."""
    folder.load().page(page_id)
    sound = trimmed(audio.read(file)).levelled()
    name = folder.add_narration(audio.to_mp3([sound], sound.rate))
    folder.change(lambda book: _playing(book, page_id, name))
    return name


def use(folder: BookFolder, page_id: str, name: str) -> None:
    """Play this one for the page's words as they now are."""

    def used(book: Book) -> Book:
        if all(one.file != name for one in book.page(page_id).recordings):
            raise FairyCraftError("That recording is no longer on its page.")
        return _playing(book, page_id, name)

    folder.change(used)


def erase(folder: BookFolder, name: str | None = None) -> None:
    """Without a name, all of them, with those of deleted pages that undo could bring back."""

    def is_erased(file: str) -> bool:
        return file == name if name else not file.startswith(SPOKEN)

    def without(book: Book) -> Book:
        kept = {
            page.id: {"recordings": [one for one in page.recordings if not is_erased(one.file)]}
            for page in book.pages_and_cover
        }
        return book.with_pages(kept)

    folder.change(without)
    folder.erase_narration(is_erased)


def carried_over(folder: BookFolder, now: Sequence[Page], then: Sequence[Page]) -> list[Page]:
    """The pages of `then`, for undo and redo, which neither lose a recording nor revive one.

    A recording whose page goes away moves to the page before it.
    """
    homes = {one.file: page.id for page in then for one in page.recordings}
    found = {
        one.file: one
        for page in then
        for one in page.recordings
        if folder.narration(one.file).exists()
    }
    ids, home = {page.id for page in then}, then[0].id
    for page in now:
        home = page.id if page.id in ids else home
        for one in page.recordings:
            homes.setdefault(one.file, home)
            found.pop(one.file, None)  # today's order says which is played
            found[one.file] = one
    by_page: dict[str, list[Recording]] = {page.id: [] for page in then}
    for one in found.values():
        by_page[homes[one.file]].append(one)
    return [page.but(recordings=by_page[page.id]) for page in then]


def _playing(book: Book, page_id: str, name: str) -> Book:
    source = next((one.source for one in scripts_of(book) if one.page.id == page_id), "")
    others = [one for one in book.page(page_id).recordings if one.file != name]
    return book.with_pages(
        {page_id: {"recordings": [*others, Recording(file=name, source=source)]}}
    )
