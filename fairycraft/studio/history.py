"""What each tab's Undo covers."""

import re
from contextlib import suppress
from typing import NamedTuple

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Outline, Page
from fairycraft.studio.arrangements import is_replaceable
from fairycraft.studio.characters import with_member_edited
from fairycraft.studio.recordings import carried_over
from fairycraft.studio.steps import PAUSE, Change, Steps, differing, field_change, typed

Pages = tuple[Page, ...]
Fields = dict[str, object]

_DESCRIBING = ("name", "aliases", "kind", "description", "appearance")


class _Written(NamedTuple):
    pages: Pages
    fields: Fields  # of the book

    @property
    def entered(self) -> Fields:
        """The fields, less the machine's lines in an outline."""
        return {
            name: _own_beats(value) if name == "outline" else value
            for name, value in self.fields.items()
        }


class History(Steps[_Written]):
    """The pages, with their words, order and pictures, and the writer's lines in the outline."""

    _FIELDS: tuple[str, ...] = ("outline",)

    def __init__(self, folder: BookFolder, pause: float = PAUSE) -> None:
        with suppress(OSError):  # a read-only book can still be looked at
            folder.lease()  # keeps the pictures of deleted pages on the disk
        self._known: dict[str, Page] = {}
        super().__init__(folder, pause)

    def _pages(self, book: Book) -> Pages:
        return book.pages

    def _with_pages(self, book: Book, pages: list[Page]) -> Book:
        return book.but(pages=pages)

    def _part(self, book: Book) -> _Written:
        known = self._known  # steps share the pages that they have in common
        pages = tuple(known[p.id] if known.get(p.id) == p else p for p in self._pages(book))
        self._known = {page.id: page for page in pages}
        return _Written(pages, {name: getattr(book, name) for name in self._FIELDS})

    def _restored(self, book: Book, part: _Written) -> Book:
        fields = {name: part.fields[name] for name in differing(self._now.entered, part.entered)}
        return self._with_pages(book.but(**fields), self._restored_pages(part.pages))

    def _change(self, before: _Written, after: _Written) -> Change | None:
        in_fields = field_change(before.entered, after.entered)
        if list(map(_visible, before.pages)) == list(map(_visible, after.pages)):
            return in_fields
        if in_fields:
            return Change()
        # A picture arriving must not cost a redo.
        ends_redo = _words(before.pages) != _words(after.pages)
        return _typed_on_page(before.pages, after.pages)._replace(ends_redo=ends_redo)

    def _where(self, before: _Written, after: _Written) -> str:
        """A page's id, or the name of a field of the book."""
        pairs = zip(after.pages, before.pages, strict=False)
        pages = [now.id for now, was in pairs if _visible(now) != _visible(was)]
        return [*pages, *differing(before.entered, after.entered), after.pages[-1].id][0]

    def _restored_pages(self, pages: Pages) -> list[Page]:
        """An undone picture stays among the alternatives, and an erased one yields to another."""
        held = {picture.file for page in pages for picture in page.pictures}
        later = {
            page.id: [
                p for p in page.pictures if p.file not in held and not is_replaceable(page, p)
            ]
            for page in self._now.pages
        }
        listed = {picture.file for page in self._now.pages for picture in page.pictures}

        def restored(page: Page) -> Page:
            kept = {
                one.file: one
                for one in (*page.pictures, *later.get(page.id, ()))
                if one.file in listed or self._folder.picture(one.file).exists()
            }
            is_erased = page.chosen and page.chosen not in kept
            chosen = next(reversed(kept), None) if is_erased else page.chosen
            return page.but(pictures=tuple(kept.values()), chosen=chosen)

        return carried_over(self._folder, self._now.pages, list(map(restored, pages)))


class StoryHistory(History):
    """The cover, and what holds for the whole book."""

    _FIELDS = (
        *("title", "subtitle", "author", "dedication", "notes", "blurb", "about_author"),
        *("isbn", "copyright", "credits", "language", "second_language", "age"),
        *("style", "shape", "fixed_trim", "layout", "typeface", "likeness", "weights"),
    )

    def _pages(self, book: Book) -> Pages:
        return (book.cover,)

    def _with_pages(self, book: Book, pages: list[Page]) -> Book:
        return book.but(cover=pages[0])


class _Cast(NamedTuple):
    members: tuple[Character, ...]
    dismissed: tuple[str, ...]

    @property
    def fields(self) -> Fields:
        return {
            f"{member.id}.{name}": ", ".join(value) if isinstance(value, tuple) else value
            for member in self.members
            for name, value in _described(member).items()
        }


class CastHistory(Steps[_Cast]):
    """Who is in the cast and how they are described. It neither keeps nor deletes any photo."""

    def _part(self, book: Book) -> _Cast:
        return _Cast(tuple(member.but(lock=None) for member in book.cast), book.dismissed)

    def _restored(self, book: Book, part: _Cast) -> Book:
        wanted, present = ({one.id: one for one in cast} for cast in (part.members, book.cast))
        locked = [one for one in book.cast if one.lock and one.id not in wanted]
        cast = [present.get(id_, member) for id_, member in wanted.items()]
        book = book.but(cast=[*cast, *locked], dismissed=part.dismissed)
        for member in cast:
            if (fields := _described(wanted[member.id])) != _described(member):
                book = with_member_edited(book, member.name, **fields)
        return book

    def _change(self, before: _Cast, after: _Cast) -> Change | None:
        return field_change(before.fields, after.fields)

    def _where(self, before: _Cast, after: _Cast) -> str:
        """A character's id."""
        return next(iter(differing(before.fields, after.fields)), "").partition(".")[0]


class Histories:
    """One book's."""

    def __init__(self, folder: BookFolder) -> None:
        self.desk, self.story = History(folder), StoryHistory(folder)
        self.cast = CastHistory(folder)

    def look(self) -> None:
        for history in (self.desk, self.story, self.cast):
            history.look()


def _described(member: Character) -> Fields:
    return {name: getattr(member, name) for name in _DESCRIBING}


def _own_beats(outline: object) -> str:
    beats = outline.beats if isinstance(outline, Outline) else ()
    return "\n".join("" if beat.machine else beat.text for beat in beats).rstrip()


def _visible(page: Page) -> object:
    """What the writer thinks of as the page. Planning its scene is not a step."""
    return _chosen(page), page.runs, _fields(page)


def _chosen(page: Page) -> object:
    """What is set with a click or a drag, and not typed."""
    return page.id, page.layout, page.spread, page.text_frame, page.chosen


def _fields(page: Page) -> Fields:
    scene = dict(page.scene) if page.scene and page.own_scene else {}
    fields = scene | page.model_dump(include={"own_prompt", "translation", "art_note"})
    fields["alt"] = page.picture.alt if page.picture else ""
    return {f"{page.id}.{name}": value for name, value in fields.items()}


def _typed_on_page(before: Pages, after: Pages) -> Change:
    changed = [(a, b) for a, b in zip(before, after, strict=False) if _visible(a) != _visible(b)]
    if len(before) != len(after) or len(changed) != 1:
        return Change()
    [(a, b)] = changed
    if _chosen(a) != _chosen(b):
        return Change()
    if a.runs == b.runs:
        return field_change(_fields(a), _fields(b)) or Change()
    return _typed_in_text(a, b) if _machine_letters(b) <= _machine_letters(a) else Change()


def _typed_in_text(before: Page, after: Page) -> Change:
    """A step is a word, typed or deleted, however slowly."""
    old, new, _ = change = typed(after.id, before.text, after.text)
    if not (old and new):
        return change
    if new.is_adding:
        crosses_words = re.search(r"\s\S", after.text[max(old.caret - 1, 0) : new.caret])
    else:
        crosses_words = re.search(r"\s", before.text[new.caret : old.caret])
    return Change(reaches=new) if crosses_words else change


def _machine_letters(page: Page) -> int:
    return sum(len(run.text) for run in page.runs if run.machine)


def _words(pages: Pages) -> object:
    return [
        (page.id, page.runs, page.own_prompt, page.translation, page.art_note) for page in pages
    ]
