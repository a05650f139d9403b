"""The desk: what assets/app/desk.js may ask for, and the view that it draws."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from fairycraft.book.folder import BookFolder
from fairycraft.book.language import language_of
from fairycraft.book.model import Book, Outline, Page, Run
from fairycraft.book.scene import Feeling, TimeOfDay, Weather
from fairycraft.painting.styles import style_of
from fairycraft.studio import pages
from fairycraft.studio.edition import Edition
from fairycraft.studio.illustrating import needs_repainting
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.ui import arrange_actions, images, narration_actions, reader
from fairycraft.ui.feedback_actions import FeedbackActions
from fairycraft.ui.fields import Owner, save_field
from fairycraft.ui.narration_actions import NarrationActions
from fairycraft.ui.parts import Json, actions_of, job_view, widget
from fairycraft.ui.picture_actions import PictureActions
from fairycraft.ui.replacing_actions import ReplacingActions
from fairycraft.ui.story_tab import LAYOUTS
from fairycraft.ui.writing_actions import WritingActions
from fairycraft.writing.ranking import CRITERIA

_SNIPPET = 60
_PLACEHOLDER = Run(text="Once upon a time…")
_SCENE_CHOICES = {
    "feeling": get_args(Feeling),
    "time": get_args(TimeOfDay),
    "weather": get_args(Weather),
}


def build(studio: Studio) -> None:
    desk = Desk(studio)
    panels = WritingActions(studio), PictureActions(studio), FeedbackActions(), ReplacingActions()
    widget("desk", *actions_of(desk, *panels, NarrationActions(studio)))
    arrange_actions.build(studio)


@dataclass(frozen=True)
class Desk:
    """Every action is told the book and the page that the browser has open."""

    studio: Studio
    _last_printed: dict[str, tuple[object, Json]] = field(default_factory=dict)  # by book

    def view(self, book: str, page: str) -> Json:
        folder = from_shelf(book)
        # Jobs first: whatever a finished job has saved is then in the book that is read.
        jobs = list(map(job_view, self.studio.jobs.of(book)))
        history = self.studio.histories(book).desk
        story = history.look()
        shown = next((one for one in story.pages if one.id == page), story.pages[0])
        numbers = {one.id: number for number, one in enumerate(story.pages, 1)}
        return {
            "title": story.title,
            "language": language_of(story),
            "second_language": story.second_language,
            "style": style_of(story.style).name,
            "length": len(story.beats) or (story.outline or Outline()).pages,
            "beats": story.beats,
            "starters": self.studio.tools.starter_notice("writer", "painter"),
            "criteria": {name: criterion.label for name, criterion in CRITERIA.items()},
            "layouts": LAYOUTS,
            "choices": _SCENE_CHOICES,
            **history.offers,
            "outdated": sum(needs_repainting(story, one) for one in story.pages),
            "cast": [
                {"id": one.id, "name": one.name, "locked": bool(one.lock)} for one in story.cast
            ],
            "can_retouch": self.studio.tools.painter_can("inpainting"),
            "can_give_likenesses": self.studio.tools.painter_can("injection"),
            "pages": [_tile(folder, one) for one in story.pages],
            "page": _open_page(folder, story, shown)
            | {"printed": self._printed(book, story, shown)},
            "narration": narration_actions.view(self.studio.tools.catalogue, folder, story, shown),
            "jobs": [job | {"page": numbers.get(job["subject"])} for job in jobs],
        }

    def save(self, book: str, page: str, runs: list[Run], bases: list[str]) -> str:
        """Gives back the page that holds the draft: a new one after a conflict."""
        spare = Page().id
        saved = from_shelf(book).change(lambda old: pages.with_draft(old, page, runs, bases, spare))
        self.studio.histories(book).desk.look()
        return spare if any(one.id == spare for one in saved.pages) else page

    def save_field(
        self,
        book: str,
        owner: Owner,
        ids: list[str],
        name: str,
        value: str,
        bases: list[str] | None = None,
    ) -> Json:
        """For every tab. Undo then has the value that this one replaces."""
        self.studio.histories(book).look()
        return save_field(book, owner, ids, name, value, bases)

    def add_page(self, book: str, page: str) -> str:
        blank = Page()
        from_shelf(book).change(lambda old: pages.with_new_page(old, blank, after=page))
        return blank.id

    def delete_page(self, book: str, page: str) -> None:
        from_shelf(book).change(lambda old: pages.without_page(old, page))

    def move_page(self, book: str, page: str, places: int) -> None:
        from_shelf(book).change(lambda old: pages.with_page_moved(old, page, places))

    def split_page(self, book: str, page: str, before: str) -> str:
        second = Page().id
        from_shelf(book).change(lambda old: pages.with_page_split(old, page, len(before), second))
        return second

    def merge_pages(self, book: str, page: str) -> None:
        from_shelf(book).change(lambda old: pages.with_next_page_merged(old, page))

    def undo(self, book: str, page: str) -> str | None:
        return self.studio.histories(book).desk.undo()

    def redo(self, book: str, page: str) -> str | None:
        return self.studio.histories(book).desk.redo()

    def stop(self, book: str, page: str, lane: Literal["writing", "painting"]) -> None:
        self.studio.jobs.stop(book, lane)

    def _printed(self, book: str, story: Book, page: Page) -> Json:
        """The page's spread. It is laid out only after a change, since the desk asks so often."""
        folder = from_shelf(book)
        source = story, page.id, page.picture and images.is_whole(folder, page.picture.file)
        known, printed = self._last_printed.get(book, (None, {}))
        if known != source:
            if not (page.has_words or page.picture):  # a blank page shows where its words will go
                story = story.with_pages({page.id: {"runs": [_PLACEHOLDER]}})
            edition = replace(Edition.of(self.studio.tools.catalogue, folder), book=story)
            html = reader.spread(edition, page.id)
            printed = {"html": html, "is_placed": page.text_frame is not None}
            self._last_printed[book] = source, printed
        return printed


def _tile(folder: BookFolder, page: Page) -> Json:
    thumbnail = page.picture and images.address(folder, "thumbnail", page.picture.file)
    return {"id": page.id, "words": page.text[:_SNIPPET], "thumbnail": thumbnail}


def _open_page(folder: BookFolder, book: Book, page: Page) -> Json:
    picture = page.picture
    return {
        "id": page.id,
        "runs": [run.model_dump() for run in page.runs],
        **page.model_dump(include={"layout", "spread", "translation", "art_note"}),
        "prompt": pages.prompt_of(book, page),
        "own_prompt": bool(page.own_prompt),
        "scene": page.scene and page.scene.model_dump(),
        "own_scene": page.own_scene,
        "supplied": {
            "pictures": any(one.is_own for one in page.pictures),
            "recordings": bool(page.recordings),
        },
        "characters": [one.name for one in book.figures(page.scene)] if page.scene else [],
        "picture": picture
        and {
            "file": picture.file,
            "address": images.address(folder, "picture", picture.file),
            "whole": images.is_whole(folder, picture.file),
            "label": picture.label,
            "alt": picture.alt,
            "outdated": book.is_outdated(page),
        },
        "alternatives": [
            {
                "file": one.file,
                "thumbnail": images.address(folder, "thumbnail", one.file),
                "chosen": one == picture,
            }
            for one in page.pictures
        ],
    }
