"""Finding a book's characters: the language model lists them, and the text must bear it out."""

import re
from collections.abc import Collection, Sequence
from typing import Any, get_args

from fairycraft.book.model import Book, Character, Kind
from fairycraft.book.prose import words
from fairycraft.llm.protocol import LanguageModel, Schema
from fairycraft.progress import Progress
from fairycraft.storyboard.prompts import LOOK_LETTERS, NAME_LETTERS, Excerpt, excerpts, listed
from fairycraft.storyboard.schemas import list_of, object_of, text_of

NARRATOR = "Narrator"

_LARGEST_CAST = 40  # a novel has more, but no picture book does
_MOST_SHOWN = 12  # known characters in one prompt
_MOST_NEW = 10  # from one excerpt
_TOKENS_EACH = 45


def find_cast(
    llm: LanguageModel, book: Book, progress: Progress, near: Collection[str] = ()
) -> tuple[Character, ...]:
    """The book's cast, followed by whoever else the text brings on.

    A member with no description gets one. Given the ids of some pages, a long book is read only
    `near` them.
    """
    cast = {member.name: member for member in book.cast}
    parts = list(excerpts(llm, book, near or [page.id for page in book.pages]))
    for done, excerpt in enumerate(parts):
        progress.step("Finding the characters", done / len(parts))
        known = cast_of(excerpt, list(cast.values()))
        budget = _TOKENS_EACH * (len(known) + _MOST_NEW)
        [answer] = llm.generate_json([excerpt.cast_prompt()], _schema(known), budget, progress)
        entries = [entry for entry in answer if "kind" in entry]  # the last may be cut short
        for member, entry in zip(known, entries, strict=False):
            if not member.description:
                cast[member.name] = _described(member, entry, cast.values())
        for entry in entries[len(known) :]:
            name = " ".join(entry["name"].split())
            if _is_new(name, cast.values()) and (name == NARRATOR or _is_named(name, excerpt)):
                cast[name] = _described(Character(name=name), entry, cast.values())
    return tuple(cast.values())


def cast_of(excerpt: Excerpt, cast: Sequence[Character]) -> list[Character]:
    """Who the model is told of: everyone or, from a large cast, first those whom it names."""
    if len(cast) <= _MOST_SHOWN:
        return list(cast)
    return sorted(cast, key=lambda member: not _is_named(member.name, excerpt))[:_MOST_SHOWN]


def _schema(known: Sequence[Character]) -> Schema:
    """The known members come first, word for word, so that the model only adds to them."""

    def entry(name: Schema) -> Schema:
        return object_of(
            optional=("role", "group"),
            name=name,
            role=text_of(NAME_LETTERS),
            look=text_of(LOOK_LETTERS),
            kind={"enum": list(get_args(Kind))},
            group={"const": True},
        )

    given = [
        {"const": listed(member)}
        if member.description
        else entry({"const": listed(member)["name"]})
        for member in known
    ]
    newcomers = list_of(entry(text_of(NAME_LETTERS)), len(given) + _MOST_NEW)
    return {**newcomers, "prefixItems": given, "minItems": len(given)}


def _described(member: Character, entry: dict[str, Any], cast: Collection[Character]) -> Character:
    """What the writer or a lock has settled stays as it is."""
    if member == Character(name=member.name, aliases=member.aliases):
        member = member.but(kind=entry["kind"], group="group" in entry)
    role = entry.get("role", "").strip()
    is_free = role and not any(one.answers_to(role) for one in (member, *cast))
    aliases = (*member.aliases, role) if is_free else member.aliases
    return member.but(description=entry["look"].strip(), aliases=aliases)


def _is_new(name: str, cast: Collection[Character]) -> bool:
    """A Dentist is not new beside someone known as "the dentist"."""
    is_known = any(one.answers_to(name) or one.answers_to(f"the {name}") for one in cast)
    return len(cast) < _LARGEST_CAST and not is_known


def _is_named(name: str, excerpt: Excerpt) -> bool:
    """Whether the text has the name's last word, give or take an ending."""
    word = "".join(words(name.casefold())[-1:])
    stem = word[: max(4, len(word) - 2)]
    return bool(stem) and bool(re.search(rf"(?<![a-z]){re.escape(stem)}", excerpt.text.casefold()))
