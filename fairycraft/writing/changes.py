"""A proposed change to a few words, which the writer sees and may turn down."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fairycraft.book.model import Page, Run

Choices = Mapping[str, int | None]  # the writer's, by `Change.id`


@dataclass(frozen=True)
class Change:
    field: str  # the key of the text that it is in
    start: int
    old: str
    options: tuple[str, ...]
    choice: int | None = 0  # among the options; None leaves the words as they are
    doubtful: bool = False  # the choice is a guess

    @property
    def id(self) -> str:
        return f"{self.field}@{self.start}"

    @property
    def end(self) -> int:
        return self.start + len(self.old)

    @property
    def new(self) -> str:
        return self.old if self.choice is None else self.options[self.choice]

    def chosen(self, choices: Choices) -> "Change":
        choice = choices.get(self.id, self.choice)
        return replace(self, choice=choice if choice in range(len(self.options)) else None)


def changed(runs: Sequence[Run], changes: Iterable[Change]) -> tuple[Run, ...]:
    """New words take the type and the hand of the first letter that they replace."""
    parts: list[Run] = []
    done = 0
    for change in sorted(changes, key=lambda one: one.start):
        if change.choice is not None:
            first = next(run for run in between(runs, change.start, change.end) if run.text)
            parts += [*between(runs, done, change.start), first.but(text=change.new)]
            done = change.end
    return Page().followed_by(*parts, *between(runs, done, sum(len(one.text) for one in runs))).runs


def between(runs: Sequence[Run], start: int, end: int) -> Iterator[Run]:
    for run in runs:
        yield run.but(text=run.text[max(start, 0) : max(end, 0)])
        start, end = start - len(run.text), end - len(run.text)


def cased(new: str, found: str, sought: str = "") -> str:
    """`new`, with whatever capitals `found` has that `sought` lacks."""
    if found == sought:
        return new
    if found.isupper() and len(found) > 1:
        return new.upper()
    return new[:1].upper() + new[1:] if found[:1].isupper() and not sought[:1].isupper() else new
