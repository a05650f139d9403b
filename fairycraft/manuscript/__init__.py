"""A writer's manuscript, read from a file or pasted.

`readers` make a `Document` of lines; `arranging` gives each line its role and makes a
`Manuscript`; `pagination` splits that into pages.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from fairycraft.errors import FairyCraftError
from fairycraft.manuscript.arranging import arrange
from fairycraft.manuscript.document import Choices, Document
from fairycraft.manuscript.manuscript import Manuscript
from fairycraft.manuscript.readers.files import SUFFIXES, TEXT_SUFFIXES, read_document, read_text
from fairycraft.manuscript.readers.markdown import read_typed

__all__ = [
    "SUFFIXES",
    "TEXT_SUFFIXES",
    "Choices",
    "Manuscript",
    "Source",
    "parse_manuscript",
    "read_manuscript",
    "read_text",
]


@dataclass(frozen=True)
class Source:
    """A file or a pasted text that has been read, and can be understood in several ways."""

    document: Document
    name: str = "The story"
    untitled: str = ""  # the title, if it has none
    usual: Choices = field(default_factory=Choices)

    @classmethod
    def of_file(cls, path: Path) -> Self:
        return cls(read_document(path), path.name, path.stem)

    @classmethod
    def pasted(cls, text: str) -> Self:
        """Its line ends are the writer's own."""
        return cls(read_typed(text, cls.name), usual=Choices(unwrap=False))

    def followed_by(self, other: Self) -> Self:
        lines = [*self.document.lines, *other.document.lines]
        left_out = [*self.document.left_out, *other.document.left_out]
        return replace(self, document=Document(lines, self.document.details, left_out))

    def manuscript(self, choices: Choices | None = None) -> Manuscript:
        found = arrange(self.document, self.name, choices or self.usual)
        return replace(found, details={"title": self.untitled, **found.details})

    def doubts(self, choices: Choices) -> dict[str, bool]:
        """The choices that would change the book if made the other way, and how each is made."""
        found, doubts = self.manuscript(choices), {}
        for name, made in asdict(choices).items():
            for other in {True, False} - {made}:
                with suppress(FairyCraftError):
                    if self.manuscript(replace(choices, **{name: other})) != found:
                        doubts[name] = not other
        return doubts


def read_manuscript(path: Path) -> Manuscript:
    return Source.of_file(path).manuscript()


def parse_manuscript(text: str) -> Manuscript:
    return Source.pasted(text).manuscript()
