"""Undo and redo for a book's pages: their words, order and pictures."""

import re
from collections import deque
from contextlib import suppress
from threading import Lock
from time import monotonic
from typing import NamedTuple

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.studio.arrangements import is_replaceable
from fairycraft.studio.recordings import carried_over

Pages = tuple[Page, ...]

_STEPS = 200
_PAUSE = 30  # seconds without typing, after which more typing is a new step


class _Typing(NamedTuple):
    """Where typing has reached. More of it from just there belongs to the same step."""

    page: str
    kind: str
    caret: int = 0


class History:
    """Learns by looking, so a step may come from any tab, job or command."""

    def __init__(self, folder: BookFolder, pause: float = _PAUSE) -> None:
        self._folder, self._pause = folder, pause
        with suppress(OSError):  # a read-only book can still be looked at
            folder.lease()  # keeps the pictures of deleted pages on the disk
        self._now: Pages = self._pages(folder.load())
        self.past: deque[Pages] = deque(maxlen=_STEPS)
        self.future: deque[Pages] = deque(maxlen=_STEPS)
        self._typing: _Typing | None = None
        self._typed_at = 0.0
        self._lock = Lock()

    def look(self) -> Book:
        """The book as it now is. If it has changed since the last look, that is one step."""
        with self._lock:
            book = self._folder.load()
            self._note(self._pages(book))
        return book

    def undo(self) -> str | None:
        """Gives the id of the page that changed."""
        return self._travel(self.past, self.future)

    def redo(self) -> str | None:
        return self._travel(self.future, self.past)

    def _pages(self, book: Book) -> Pages:
        return book.pages

    def _with_pages(self, book: Book, pages: list[Page]) -> Book:
        return book.but(pages=pages)

    def _note(self, pages: Pages) -> None:
        if pages == self._now:
            return
        known = {page.id: page for page in self._now}
        # Steps share the pages that they have in common.
        pages = tuple(known[p.id] if known.get(p.id) == p else p for p in pages)
        if list(map(_visible, pages)) != list(map(_visible, self._now)):
            continued, reached = _typed(self._now, pages)
            has_paused = monotonic() - self._typed_at >= self._pause
            if not continued or continued != self._typing or has_paused:
                self.past.append(self._now)
            self._typing, self._typed_at = reached, monotonic()
            if _words(pages) != _words(self._now):  # a picture arriving must not cost a redo
                self.future.clear()
        self._now = pages

    def _travel(self, towards: deque[Pages], behind: deque[Pages]) -> str | None:
        def moved(book: Book) -> Book:
            self._note(self._pages(book))
            return self._with_pages(book, self._restored(towards[-1])) if towards else book

        with self._lock:
            pages = self._pages(self._folder.change(moved))
            if not towards:
                return None
            towards.pop()
            self._typing = None
            behind.append(left := self._now)
            self._now = pages
        changed = (
            now for now, was in zip(pages, left, strict=False) if _visible(now) != _visible(was)
        )
        return next(changed, pages[-1]).id

    def _restored(self, pages: Pages) -> list[Page]:
        """An undone picture stays among the alternatives, and an erased one yields to another."""
        held = {picture.file for page in pages for picture in page.pictures}
        later = {
            page.id: [
                p for p in page.pictures if p.file not in held and not is_replaceable(page, p)
            ]
            for page in self._now
        }
        listed = {picture.file for page in self._now for picture in page.pictures}

        def restored(page: Page) -> Page:
            kept = {
                one.file: one
                for one in (*page.pictures, *later.get(page.id, ()))
                if one.file in listed or self._folder.picture(one.file).exists()
            }
            is_erased = page.chosen and page.chosen not in kept
            chosen = next(reversed(kept), None) if is_erased else page.chosen
            return page.but(pictures=tuple(kept.values()), chosen=chosen)

        return carried_over(self._folder, self._now, list(map(restored, pages)))


class CoverHistory(History):
    """Apart from the pages', since the desk does not show the cover."""

    def _pages(self, book: Book) -> Pages:
        return (book.cover,)

    def _with_pages(self, book: Book, pages: list[Page]) -> Book:
        return book.but(cover=pages[0])


def _visible(page: Page) -> object:
    """What the writer thinks of as the page. Planning its scene is not a step."""
    own = page.own_prompt, page.own_scene and page.scene
    return _chosen(page), page.runs, own, page.translation, page.art_note, _alt(page)


def _chosen(page: Page) -> object:
    """What is set with a click or a drag, and not typed."""
    return page.id, page.layout, page.spread, page.text_frame, page.chosen


def _alt(page: Page) -> str:
    return picture.alt if (picture := page.picture) else ""


def _typed(before: Pages, after: Pages) -> tuple[_Typing | None, _Typing | None]:
    """The typing that this change would continue, and where it leaves off."""
    changed = [(a, b) for a, b in zip(before, after, strict=False) if _visible(a) != _visible(b)]
    if len(before) != len(after) or len(changed) != 1:
        return None, None
    [(a, b)] = changed
    if _chosen(a) != _chosen(b):
        return None, None
    if a.runs == b.runs:
        field = _Typing(a.id, "another field")
        return field, field
    return _typed_in_text(a, b)


def _typed_in_text(before: Page, after: Page) -> tuple[_Typing | None, _Typing | None]:
    """A step is a word, typed or deleted, however slowly."""
    short, long = sorted((before.text, after.text), key=len)
    start = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
    end = start + len(long) - len(short)
    is_one_stretch = start < end and long[end:] == short[start:]
    if not is_one_stretch or _machine_letters(after) > _machine_letters(before):
        return None, None
    if long == after.text:
        kind, old, new = "adding", start, end
        crosses_words = re.search(r"\s\S", long[max(start - 1, 0) : end])
    else:
        kind, old, new = "deleting", end, start
        crosses_words = re.search(r"\s", long[start:end])
    return None if crosses_words else _Typing(after.id, kind, old), _Typing(after.id, kind, new)


def _machine_letters(page: Page) -> int:
    return sum(len(run.text) for run in page.runs if run.machine)


def _words(pages: Pages) -> object:
    return [
        (page.id, page.runs, page.own_prompt, page.translation, page.art_note) for page in pages
    ]
