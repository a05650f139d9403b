"""Editing pages. Each edit is a function from a book to a new book."""

import re
from collections.abc import Collection, Sequence

from fairycraft.book.model import MOST_PAGES, Beat, Book, Outline, Page, Run
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.storyboard.picture_prompt import describe
from fairycraft.writing.changes import between


def with_draft(
    book: Book, page_id: str, runs: Sequence[Run], bases: Collection[str], spare_id: str
) -> Book:
    """Save the writer's draft of a page, which was typed over one of the texts in `bases`.

    Nothing written elsewhere meanwhile gives way. What was added at the end stays there;
    after any other change the draft becomes a page of its own, with `spare_id`.
    """
    draft = Page(id=spare_id).followed_by(*runs)
    page = next((page for page in book.pages if page.id == page_id), None)
    if page and page.text == draft.text:
        bases = [page.text]
    known = [len(base) for base in bases if page and page.text.startswith(base)]
    if page is None or not known:
        return with_new_page(book, draft, after=(page or book.pages[-1]).id)
    merged = draft.followed_by(*between(page.runs, max(known), len(page.text)))
    return book.with_page(page_id, lambda page: page.but(runs=merged.runs))


def with_new_page(book: Book, page: Page, after: str) -> Book:
    if len(book.pages) >= MOST_PAGES:
        raise FairyCraftError(f"A book holds {MOST_PAGES:,} pages at most. Start a second one.")
    index = book.index_of(after) + 1
    return book.but(pages=(*book.pages[:index], page, *book.pages[index:]))


def without_page(book: Book, page_id: str) -> Book:
    return book.but(pages=[page for page in book.pages if page.id != page_id] or [Page()])


def with_page_moved(book: Book, page_id: str, places: int) -> Book:
    pages = list(book.pages)
    index = book.index_of(page_id)
    pages.insert(max(0, index + places), pages.pop(index))
    return book.but(pages=pages)


def with_page_split(book: Book, page_id: str, offset: int, second_id: str) -> Book:
    """The words from `offset` on move to a new page. The pictures stay."""
    page = book.page(page_id)
    end, start = len(page.text[:offset].rstrip()), len(page.text) - len(page.text[offset:].lstrip())
    second = Page(id=second_id).followed_by(*between(page.runs, start, len(page.text)))
    first = Page().followed_by(*between(page.runs, 0, end))
    return with_new_page(book.with_pages({page_id: {"runs": first.runs}}), second, after=page_id)


def with_next_page_merged(book: Book, page_id: str) -> Book:
    first, *others = book.pages[book.index_of(page_id) :]
    if not others:
        raise FairyCraftError("This is the last page, so there is none to join to it.")
    second = others[0]
    merged = first.followed_by(
        Run(text="\n\n" * bool(first.text and second.text)), *second.runs
    ).but(
        pictures=first.pictures + second.pictures,
        recordings=first.recordings + second.recordings,
        chosen=first.chosen or second.chosen,
        own_prompt=" ".join(filter(None, (first.own_prompt, second.own_prompt))),
        art_note=" ".join(filter(None, (first.art_note, second.art_note))),
        translation="\n\n".join(filter(None, (first.translation, second.translation))),
    )
    return without_page(book, second.id).with_page(page_id, lambda _: merged)


def showing_earlier(page: Page, file: str) -> Page:
    if all(picture.file != file for picture in page.pictures):
        raise FairyCraftError("That picture is not one of this page's. Reload and choose again.")
    return page.but(chosen=file)


def with_picture_edited(page: Page, file: str, **fields: object) -> Page:
    if all(picture.file != file for picture in page.pictures):
        raise FairyCraftError("That picture is no longer on its page.")
    return page.but(
        pictures=[one.but(**fields) if one.file == file else one for one in page.pictures]
    )


def with_picture_kept(book: Book, page_id: str, file: str) -> Book:
    """The picture is not out of date until something else changes."""
    source = book.picture_source(showing_earlier(book.page(page_id), file))
    return book.with_page(page_id, lambda page: with_picture_edited(page, file, kept_for=source))


def with_own_prompt(page: Page, prompt: str) -> Page:
    """The scene is then planned from this prompt or, if it is empty, from the page."""
    return page.but(own_prompt=prompt, own_scene=False, scene_source="")


def with_scene_edited(page: Page, **fields: object) -> Page:
    return page.but(scene=(page.scene or Scene()).but(**fields), own_scene=True, scene_source="")


def with_outline(book: Book, text: str) -> Book:
    """`text` has a line for each page, numbered or not. A line that has changed is the writer's."""
    outline = book.outline or Outline()
    planned = {beat.text for beat in outline.beats if beat.machine} & set(book.beats)
    lines = [re.sub(r"^\d+[.)](\s+|$)", "", line.strip()) for line in text.rstrip().splitlines()]
    beats = [Beat(text=line, machine=line in planned) for line in lines]
    return book.but(outline=outline.but(beats=beats, source=book.premise))


def prompt_of(book: Book, page: Page) -> str:
    """The writer's own picture prompt, or else the planned one."""
    planned = describe(page.scene, book.figures(page.scene)) if page.scene else ""
    return page.own_prompt or planned
