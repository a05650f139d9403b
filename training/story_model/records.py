"""The forms of the training data. Run this file to check the data against them."""

import sys
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

DATA = Path(__file__).parent / "data"


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Member(Record):
    name: str
    role: str = ""
    look: str
    kind: Literal["person", "animal", "thing"]
    group: bool = False


class Presence(Record):
    place: str
    time: Literal["day", "sunrise", "sunset", "night"] = "day"
    weather: Literal["clear", "cloudy", "rain", "storm", "snow", "wind"] = "clear"
    characters: list[str]


class PlannedPage(Presence):
    text: str = ""
    note: str = ""
    action: str
    things: list[str] = Field(max_length=3)
    feeling: Literal["calm", "happy", "sad", "afraid", "angry", "surprised", "sleepy"]


class PlannedBook(Record):
    source: str = ""
    title: str = ""
    cast: list[Member]
    pages: list[PlannedPage]

    @model_validator(mode="after")
    def _shows_only_its_cast(self) -> Self:
        shown = {name for page in self.pages for name in page.characters}
        if strangers := shown - {member.name for member in self.cast}:
            raise ValueError(f"not in the cast: {strangers}")
        return self


class CastBook(Record):
    source: str = ""
    title: str = ""
    pages: list[str] = []
    cast: list[Member]
    shown: dict[int, Presence]  # by page, from 1


class Steer(Record):
    ask: str
    start: str = Field(alias="from")


class WrittenPage(Record):
    beat: str
    text: str
    steer: Steer | None = None

    @model_validator(mode="after")
    def _steer_is_on_the_page(self) -> Self:
        if self.steer and self.steer.start not in self.text:
            raise ValueError(f"not on the page: {self.steer.start}")
        return self


class Story(Record):
    title: str
    age: int
    premise: str
    verse: bool = False
    language: str = "en"
    pages: list[WrittenPage]


class Plot(Record):
    title: str
    age: int
    premise: str
    problem: str
    solution: str
    beats: list[str]


class Edit(Record):
    how: str = ""
    old: str = ""
    words: str = ""
    new: str = ""
    before: str = ""
    gap: str = ""
    after: str = ""


class Verdict(Record):
    text: str
    fit: bool


Form = TypeVar("Form", bound=Record)
FORMS = {
    "plans": PlannedBook,
    "casts": CastBook,
    "stories": Story,
    "outlines": Plot,
    "edits": Edit,
    "suitability": Verdict,
}


def read(file: Path, form: type[Form]) -> list[Form]:
    return list(map(form.model_validate_json, file.read_text(encoding="utf-8").splitlines()))


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:] or sorted(DATA.glob("*.jsonl"))):
        print(file.name, len(read(file, FORMS[file.name.split("-")[0]])))
