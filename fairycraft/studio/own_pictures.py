"""The writer's own pictures, and keeping a book's pictures in one look."""

from pathlib import Path

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.painting import consistency, library
from fairycraft.progress import Progress
from fairycraft.studio.pages import showing_earlier
from fairycraft.studio.toolbox import Toolbox

_LARGEST = (3000, 3000)  # more than any page prints


def add(folder: BookFolder, page_id: str, file: Path) -> None:
    image = read_image(file)
    image.thumbnail(_LARGEST)
    source = folder.load().page(page_id).source
    picture = Picture(
        file=folder.add_picture(image), request=None, label="Your picture", source=source
    )
    folder.change_page(page_id, lambda page: page.showing(picture))


def erase(folder: BookFolder, page_id: str, file: str) -> None:
    """Take a picture off its page and off the disk. The newest other one takes its place."""

    def without(page: Page) -> Page:
        kept = [one for one in showing_earlier(page, file).pictures if one.file != file]
        newest = kept[-1].file if kept else None
        return page.but(pictures=kept, chosen=newest if page.chosen == file else page.chosen)

    book = folder.change_page(page_id, without)
    if all(one.file != file for page in book.pages for one in page.pictures):
        folder.erase_picture(file)


def matches(
    tools: Toolbox, book: Book, page_id: str, among: Path, progress: Progress
) -> list[library.Match]:
    page = book.page(page_id)
    words = page.own_prompt or page.text
    if tools.has("matcher"):
        with tools.clip(progress) as clip:
            return library.best_matches(among, words, clip, progress)
    progress.notice(
        "Matched by captions and file names. "
        "With CLIP, from the Models page, the pictures themselves are compared."
    )
    return library.best_matches(among, words, tools.embedder(progress), progress)


def odd_page(tools: Toolbox, folder: BookFolder, progress: Progress) -> int | None:
    """The number of the page whose picture looks out of place, if one does."""
    shown = {
        number: folder.picture(page.picture.file)
        for number, page in enumerate(folder.load().pages, 1)
        if page.picture
    }
    with tools.image_encoders(progress) as encoders:
        index = consistency.odd_one_out(list(shown.values()), encoders, progress)
    return None if index is None else list(shown)[index]


def choose_matching(tools: Toolbox, folder: BookFolder, progress: Progress) -> int:
    """Show, on every page, the alternative that goes best with the rest. Counts the changes."""
    pages = folder.load().pages
    # A picture of older words never displaces one of the page as it now reads.
    options = [
        [one.file for one in page.pictures if one.source == page.source or one == page.picture]
        for page in pages
    ]
    with tools.image_encoders(progress) as encoders:
        paths = [list(map(folder.picture, files)) for files in options]
        choices = consistency.most_consistent(paths, encoders, progress)
    changes = {
        page.id: {"chosen": files[choice]}
        for page, files, choice in zip(pages, options, choices, strict=True)
        if choice is not None and files[choice] != page.chosen
    }
    folder.change(lambda book: book.with_pages(changes))
    return len(changes)
