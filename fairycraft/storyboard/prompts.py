"""The conversation in which a language model reads a story, lists its cast and plans its pages."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from fairycraft.book.character import Character
from fairycraft.book.model import Book, Page
from fairycraft.llm.protocol import LanguageModel, Prompt
from fairycraft.paths import asset_table

# In tokens. An excerpt holds a whole picture book of about 1,000 words.
_EXCERPT, _PAGE, _TITLE = 1500, 300, 40
NAME_LETTERS, LOOK_LETTERS = 40, 100


@dataclass(frozen=True)
class Excerpt:
    """As many pages as the model reads at once."""

    title: str
    pages: dict[str, str]  # by id, in order

    @property
    def text(self) -> str:
        return "\n".join([self.title, *self.pages.values()])

    def cast_prompt(self) -> Prompt:
        numbered = [f"{n}. {text}" for n, text in enumerate(self.pages.values(), 1)]
        story = "\n".join(filter(None, [self.title, *numbered]))
        return Prompt(_wording()["system"], (f"{story}\n\n{_wording()['cast']}",))

    def plan_prompt(self, cast: Sequence[Character], page_id: str, page: str) -> Prompt:
        """Every page's prompt begins with the cast's, so the story is read once."""
        number = list(self.pages).index(page_id) + 1
        question = _wording()["plan"].format(number=number, page=page)
        first = self.cast_prompt()
        return Prompt(first.system, (*first.turns, to_json(list(map(listed, cast))), question))


def excerpts(llm: LanguageModel, book: Book, page_ids: Collection[str]) -> Iterator[Excerpt]:
    """Those that hold any of these pages."""
    runs: list[dict[str, str]] = []
    room = 0
    for page in filter(lambda page: page.has_words, book.pages):
        text = llm.head(shown(page.text, page.art_note) or shown("", page.own_prompt), _PAGE)
        if (size := llm.count_tokens(text) + 4) > room:
            runs.append({})
            room = _EXCERPT
        runs[-1][page.id], room = text, room - size
    title = llm.head(shown(book.title), _TITLE)
    return (Excerpt(title, pages) for pages in runs if pages.keys() & page_ids)


def subject(llm: LanguageModel, page: Page) -> str:
    """What a picture is planned from: the writer's own prompt, or else the words and art note."""
    return llm.head(shown("", page.own_prompt) or shown(page.text, page.art_note), _PAGE)


def shown(text: str, note: str = "") -> str:
    """A page's words and its art note, on one line."""
    bracketed = _wording()["note"].format(note=note.strip()) if note.strip() else ""
    return " ".join(f"{text} {bracketed}".split())


def listed(member: Character) -> dict[str, Any]:
    """A character as the model writes one."""
    return {
        "name": member.name[:NAME_LETTERS],
        **({"role": member.aliases[0][:NAME_LETTERS]} if member.aliases else {}),
        "look": member.description[:LOOK_LETTERS],
        "kind": member.kind,
        **({"group": True} if member.group else {}),
    }


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@cache
def _wording() -> dict[str, str]:
    return asset_table("prompts/storyboard.toml")
