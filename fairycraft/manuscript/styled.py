"""Text that keeps its italics and bold while it is cut and joined."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, groupby
from typing import NamedTuple, Self

from fairycraft.book.model import Run


class Style(NamedTuple):
    italic: bool = False
    bold: bool = False
    big: bool = False
    size: float = 0  # as the file gives it; only its ratio to the story's usual size counts


PLAIN = Style()


@dataclass(frozen=True)
class Styled:
    plain: str = ""
    styles: tuple[Style, ...] = ()  # one for each character

    @classmethod
    def of(cls, text: str, style: Style = PLAIN) -> Self:
        return cls(text, (style,) * len(text))

    @classmethod
    def joined(cls, parts: Iterable["Styled"]) -> Self:
        parts = list(parts)
        styles = chain.from_iterable(part.styles for part in parts)
        return cls("".join(part.plain for part in parts), tuple(styles))

    @classmethod
    def from_runs(cls, runs: Iterable[Run]) -> Self:
        return cls.joined(cls.of(run.text, Style(run.italic, run.bold, run.big)) for run in runs)

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, span: slice) -> "Styled":
        return Styled(self.plain[span], self.styles[span])

    def __add__(self, other: "Styled") -> "Styled":
        return Styled(self.plain + other.plain, self.styles + other.styles)

    def strip(self) -> "Styled":
        return self[len(self) - len(self.plain.lstrip()) : len(self.plain.rstrip())]

    def sub(self, pattern: str, replacement: str) -> "Styled":
        parts, done = [], 0
        for match in re.finditer(pattern, self.plain):
            parts += [self[done : match.start()], Styled.of(replacement)]
            done = match.end()
        return Styled.joined([*parts, self[done:]]) if parts else self

    def restyled(self, change: Callable[[Style], Style]) -> "Styled":
        changed = {style: change(style) for style in set(self.styles)}
        return Styled(self.plain, tuple(map(changed.__getitem__, self.styles)))

    def is_all(self, test: Callable[[Style], bool]) -> bool:
        """Whether it has letters, and the style of each passes `test`."""
        used = {one for sign, one in zip(self.plain, self.styles, strict=True) if sign.isalpha()}
        return bool(used) and all(map(test, used))

    def retyped(self, text: str) -> "Styled":
        """`text`, in which the words that were here before keep their styles."""
        styles = [PLAIN] * len(text)
        for old, new, size in SequenceMatcher(None, self.plain, text).get_matching_blocks():
            styles[new : new + size] = self.styles[old : old + size]
        return Styled(text, tuple(styles))

    def runs(self) -> tuple[Run, ...]:
        """A space is styled only between two words that are styled alike."""
        styles = [PLAIN, *self.styles, PLAIN]
        for space in re.finditer(r"\s+", self.plain):
            before, after = styles[space.start()], styles[space.end() + 1]
            style = before if before == after else PLAIN
            styles[space.start() + 1 : space.end() + 1] = [style] * len(space[0])
        runs, start = [], 0
        for (italic, bold, big), alike in groupby(styles[1:-1], lambda style: style[:3]):
            end = start + len(list(alike))
            runs.append(Run(text=self.plain[start:end], italic=italic, bold=bold, big=big))
            start = end
        return tuple(runs)
