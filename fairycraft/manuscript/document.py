"""The one form into which every kind of file is read: lines, each with a role."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from fairycraft.manuscript.styled import Styled

# The fields of a `Book` that a manuscript can fill.
Detail = Literal[
    "title",
    "subtitle",
    "author",
    "dedication",
    "copyright",
    "credits",
    "blurb",
    "about_author",
    "isbn",
]
LineRole = (
    Literal["text", "heading", "translation", "note", "picture", "page", "scene"]
    | Literal["cover", "cover_note"]
    | Literal["contact", "remark", "label"]  # never printed
    | Detail
)


class Gap(IntEnum):
    """What parts a line from the one above."""

    WRAP = 0  # a line end in plain text, which may only mark the margin
    BREAK = 1  # a line end that the writer meant
    ENTER = 2  # a word processor's paragraph, which may be a line of verse
    BLANK = 3
    SCENE = 4


@dataclass
class Line:
    text: Styled = field(default_factory=Styled)  # of a picture, its description
    role: LineRole = "text"
    gap: Gap = Gap.BLANK
    indent: int = 0  # in spaces
    picture: bytes = b""
    number: int = 0  # of a page that the writer labelled
    spread: bool = False  # of a label or a note
    wordless: bool = False  # of a note that stands for a whole page

    @property
    def plain(self) -> str:
        return self.text.plain

    @property
    def is_story(self) -> bool:
        return self.role in ("text", "heading")


class LeftOut(NamedTuple):
    kind: str  # as the writer is told it
    text: str


@dataclass
class Document:
    lines: list[Line] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)  # from the file's metadata
    left_out: list[LeftOut] = field(default_factory=list)
    letters: int = 0  # how many have been read
    is_exact: bool = False  # FairyCraft wrote it, so every role is known
    picture_credit: str = ""  # which every export of its pictures must carry


@dataclass(frozen=True)
class Choices:
    """What cannot be known from a file. The writer may settle each the other way."""

    title: bool | None = None  # an unmarked first line is the title; if None, only if it looks so
    unwrap: bool = True  # lines that look wrapped at a margin are joined
    brackets: bool = True  # a line in square brackets is an art note
    numbers: bool = False  # rising numbers that open paragraphs are page numbers
    translation: bool = True  # a second language is set apart


def paragraphs(lines: Iterable[Line], parted_by: Gap = Gap.ENTER) -> list[list[Line]]:
    found: list[list[Line]] = []
    for line in lines:
        if not found or line.gap >= parted_by:
            found.append([])
        found[-1].append(line)
    return found


def paragraph_from(lines: Sequence[Line], start: int) -> list[Line]:
    """The line at `start`, and the story's lines that go on from it."""
    end = start + 1
    while end < len(lines) and lines[end].role == "text" and lines[end].gap < Gap.ENTER:
        end += 1
    return list(lines[start:end])


def give(role: LineRole, lines: Iterable[Line]) -> None:
    for line in lines:
        line.role = role


def plain_text(lines: Iterable[Line]) -> str:
    return " ".join(line.plain for line in lines).strip()
