"""Undo and redo for one part of a book, and what counts as one step of typing."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from threading import Lock
from time import monotonic
from typing import Generic, NamedTuple, TypeVar

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book

Part = TypeVar("Part")

_STEPS = 200
PAUSE = 30  # seconds without typing, after which more typing is a new step


class Typing(NamedTuple):
    """Where typing has reached. More of it from just there belongs to the same step."""

    place: object
    is_adding: bool
    caret: int


class Change(NamedTuple):
    continues: Typing | None = None
    reaches: Typing | None = None
    ends_redo: bool = True


class Steps(ABC, Generic[Part]):
    """Learns by looking, so a step may come from any tab, job or command."""

    def __init__(self, folder: BookFolder, pause: float = PAUSE) -> None:
        self._folder, self._pause = folder, pause
        self._now = self._part(folder.load())
        self.past: deque[Part] = deque(maxlen=_STEPS)
        self.future: deque[Part] = deque(maxlen=_STEPS)
        self._typing: Typing | None = None
        self._typed_at = 0.0
        self._lock = Lock()

    def look(self) -> Book:
        """The book as it now is. If the part has changed since the last look, that is one step."""
        with self._lock:
            book = self._folder.load()
            self._note(self._part(book))
        return book

    def undo(self) -> str | None:
        """Says where the change is. None if there was no step."""
        return self._travel(self.past, self.future)

    def redo(self) -> str | None:
        return self._travel(self.future, self.past)

    @property
    def offers(self) -> dict[str, bool]:
        return {"can_undo": bool(self.past), "can_redo": bool(self.future)}

    @abstractmethod
    def _part(self, book: Book) -> Part: ...

    @abstractmethod
    def _restored(self, book: Book, part: Part) -> Book: ...

    @abstractmethod
    def _change(self, before: Part, after: Part) -> Change | None:
        """None for one that the writer would not think of as a step."""

    @abstractmethod
    def _where(self, before: Part, after: Part) -> str: ...

    def _note(self, part: Part) -> None:
        if part == self._now:
            return
        if change := self._change(self._now, part):
            has_paused = monotonic() - self._typed_at >= self._pause
            if not change.continues or change.continues != self._typing or has_paused:
                self.past.append(self._now)
            self._typing, self._typed_at = change.reaches, monotonic()
            if change.ends_redo:
                self.future.clear()
        self._now = part

    def _travel(self, towards: deque[Part], behind: deque[Part]) -> str | None:
        def moved(book: Book) -> Book:
            self._note(self._part(book))
            return self._restored(book, towards[-1]) if towards else book

        with self._lock:
            book = self._folder.change(moved)
            if not towards:
                return None
            towards.pop()
            behind.append(left := self._now)
            self._now, self._typing = self._part(book), None
            return self._where(left, self._now)


def typed(place: object, before: object, after: object) -> Change:
    """Typing is adding or deleting one stretch of a text. Any other change is a step of its own."""
    if not (isinstance(before, str) and isinstance(after, str)):
        return Change()
    short, long = sorted((before, after), key=len)
    start = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
    end = start + len(long) - len(short)
    if start == end or long[end:] != short[start:]:
        return Change()
    is_adding = long == after
    old, new = (start, end) if is_adding else (end, start)
    return Change(Typing(place, is_adding, old), Typing(place, is_adding, new))


def differing(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]


def field_change(before: Mapping[str, object], after: Mapping[str, object]) -> Change | None:
    match differing(before, after):
        case []:
            return None
        case [name]:
            return typed(name, before.get(name), after.get(name))
    return Change()
