"""A manuscript once it is understood: its details, and its story between page breaks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fairycraft.book.model import Page
from fairycraft.manuscript.document import LeftOut
from fairycraft.manuscript.styled import Styled


class Art(NamedTuple):
    """An art note, or a picture with its description."""

    text: str
    picture: bytes = b""
    at: int = 0  # a character of the words that it goes with


@dataclass(frozen=True)
class Section:
    """In its text, one blank line parts paragraphs and two part scenes or chapters."""

    text: Styled = field(default_factory=Styled)
    art: tuple[Art, ...] = ()
    translation: str = ""
    spread: bool = False
    is_page: bool = False  # the writer labelled it as one

    @property
    def art_note(self) -> str:
        return "\n".join(
            dict.fromkeys(one.text for one in self.art if one.text and not one.picture)
        )

    @property
    def pictures(self) -> list[Art]:
        return [one for one in self.art if one.picture]

    def part(self, start: int, end: int) -> "Section":
        """One of the pages into which it is split."""
        text = self.text[start:end].sub(r"\A\n+|\s+\Z", "").sub("\n\n\n", "\n\n")
        art = tuple(one for one in self.art if start <= one.at < max(end, 1))
        return replace(self, text=text, art=art)

    def page(self) -> Page:
        """Without its pictures, which only a book's folder can hold."""
        return Page(
            runs=self.text.runs(),
            translation=self.translation,
            art_note=self.art_note,
            spread=self.spread,
        )


@dataclass(frozen=True)
class Manuscript:
    sections: tuple[Section, ...]
    details: Mapping[str, str] = field(default_factory=dict)  # by the names of `Book`'s fields
    cover: Section = field(default_factory=Section)
    age: int | None = None  # if it says whom it is for
    left_out: tuple[LeftOut, ...] = ()
    picture_credit: str = ""

    @property
    def language(self) -> str:
        return self.details.get("language", "")
