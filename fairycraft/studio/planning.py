"""Keeping each page's scene up to date with its words and the cast."""

from collections.abc import Collection

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.progress import Progress
from fairycraft.storyboard import scenes
from fairycraft.studio import characters
from fairycraft.studio.toolbox import Toolbox


def plan(tools: Toolbox, folder: BookFolder, page_ids: Collection[str], progress: Progress) -> None:
    """Find any new characters, then plan those of these pages that need it."""
    if unplanned(folder.load(), page_ids):
        characters.discover(tools, folder, progress, near=page_ids)
        plan_scenes(tools, folder, page_ids, progress)


def plan_scenes(
    tools: Toolbox,
    folder: BookFolder,
    page_ids: Collection[str],
    progress: Progress,
) -> None:
    book = folder.load()
    if not (pages := unplanned(book, page_ids)):
        return

    with tools.llm(progress) as llm:
        plans = scenes.plan_scenes(llm, book, [page.id for page in pages], progress)
    if missed := [name for name in scenes.newcomers(book, plans) if name not in book.dismissed]:
        characters.discover(tools, folder, progress, [page.id for page in pages], missed)
        book = book.but(cast=folder.load().cast)
    changes = {
        page.id: {
            "scene": scenes.within_cast(scene, book.cast),
            "scene_source": book.scene_source(page),
        }
        for page, scene in zip(pages, plans, strict=True)
    }

    def planned(book: Book) -> Book:
        edited = {page.id for page in book.pages if page.own_scene}  # perhaps in the meantime
        return book.with_pages({id_: changes[id_] for id_ in changes.keys() - edited})

    folder.change(planned)


def unplanned(book: Book, page_ids: Collection[str]) -> list[Page]:
    return [
        page
        for page in book.pages
        if page.id in page_ids
        and page.has_words
        and not page.own_scene
        and page.scene_source != book.scene_source(page)
    ]
