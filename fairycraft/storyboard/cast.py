"""Finding a book's characters: the language model lists them, and the text must bear it out."""

import re
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any, get_args

from fairycraft.book.character import Character, Kind
from fairycraft.book.model import Book
from fairycraft.book.prose import SPEECH, words
from fairycraft.llm.protocol import LanguageModel, Schema
from fairycraft.progress import Progress
from fairycraft.storyboard.prompts import (
    LOOK_LETTERS,
    NAME_LETTERS,
    Excerpt,
    excerpts,
    listed,
    to_json,
)
from fairycraft.storyboard.schemas import list_of, object_of, text_of

NARRATOR = "Narrator"

_LARGEST_CAST = 40  # a novel has more, but no picture book does
_MOST_SHOWN = 12  # known characters in one prompt
_MOST_NEW = 10  # from one excerpt
_TOKENS_EACH = 45
# Room for one more entry. Forbidden its comma, a model would say "group" to have one.
_SPARE = 1
_MID_SENTENCE_CAPITAL = re.compile(r"(?:(?<=[a-z,] )|(?<=[DM][rs]\. )|(?<=Mrs\. ))[A-Z][a-z]+")


def find_cast(
    llm: LanguageModel,
    book: Book,
    progress: Progress,
    near: Collection[str] = (),
    missed: Sequence[str] = (),
) -> tuple[Character, ...]:
    """The book's cast, followed by whoever else the text brings on.

    A member with no description gets one. Given the ids of some pages, a long book is read only
    `near` them. The model must list those who were `missed` before.
    """
    cast = {member.name: member for member in book.cast}
    parts = list(excerpts(llm, book, near or [page.id for page in book.pages]))
    for done, excerpt in enumerate(parts):
        progress.step("Finding the characters", done / len(parts))
        known = cast_of(excerpt, list(cast.values()))
        due = [
            name for name in missed if is_named(name, excerpt.text) and _is_new(name, cast.values())
        ]
        given = known + [Character(name=name) for name in due[:_MOST_NEW]]
        entries = _listed_by_model(llm, excerpt, given, progress)
        for member, entry in zip(known, entries, strict=False):
            if not member.description:
                cast[member.name] = _described(member, entry, cast.values())
        for entry in entries[len(known) :]:
            name = _in_full(" ".join(entry["name"].split()), excerpt)
            is_new = _is_new(name, cast.values(), entry["look"])
            if is_new and _is_in_text(name, entry["kind"], cast.values(), excerpt):
                entry = _looked_at_again(llm, excerpt, entry, progress)
                cast[name] = _described(Character(name=name), entry, cast.values())
    return tuple(cast.values())


def cast_of(excerpt: Excerpt, cast: Sequence[Character]) -> list[Character]:
    """Who the model is told of: everyone or, from a large cast, first those whom it names."""
    if len(cast) <= _MOST_SHOWN:
        return list(cast)
    return sorted(cast, key=lambda member: not is_named(member.name, excerpt.text))[:_MOST_SHOWN]


def _listed_by_model(
    llm: LanguageModel, excerpt: Excerpt, given: Sequence[Character], progress: Progress
) -> list[dict[str, Any]]:
    """A small model ends its list early, so it is asked for one more while names are left over."""

    def ask(schema: Schema) -> list[dict[str, Any]]:
        budget = _TOKENS_EACH * schema["maxItems"]
        [answer] = llm.generate_json([excerpt.cast_prompt()], schema, budget, progress)
        return [entry for entry in answer if "kind" in entry]  # the last may be cut short

    entries = ask(_schema(given))
    names = _possible_names(excerpt.text.removeprefix(excerpt.title))
    while len(entries) < len(given) + _MOST_NEW and (left := names - set(words(to_json(entries)))):
        count = len(entries) + 1
        so_far = {"prefixItems": [{"const": entry} for entry in entries]}
        limits = {"minItems": count, "maxItems": count + _SPARE}
        more = ask({**_schema(()), **so_far, **limits})[count - 1 : count]
        if not more or more[0]["kind"] == "thing" or not left & set(words(more[0]["name"])):
            break
        entries += more
    return entries


def _possible_names(text: str) -> set[str]:
    """Words that are capitalised inside a sentence, and the Narrator if someone tells it as "I"."""
    is_first_person = "I" in words(SPEECH.sub("", text))
    return {*_MID_SENTENCE_CAPITAL.findall(text), *[NARRATOR] * is_first_person}


def _in_full(name: str, excerpt: Excerpt) -> str:
    """The model may stop short of an unusual name. The text's one way of going on completes it."""
    uses = re.findall(rf"\b{re.escape(name)}\w*(?: [A-Z]\w+)?", excerpt.text)
    return uses[0] if len(uses) > 1 and len(set(uses)) == 1 else name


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


def _looked_at_again(
    llm: LanguageModel, excerpt: Excerpt, entry: dict[str, Any], progress: Progress
) -> dict[str, Any]:
    """A named animal, described from its first page alone, if its species may be another's.

    With the whole story in view, a small model gives Rex the species of the squirrel he chases.
    """
    name, species = entry["name"], _species_in(entry["look"])
    own = [text for text in excerpt.pages.values() if name in text][:1]
    is_elsewhere = is_named(species, excerpt.text) and not is_named(species, name)
    if entry["kind"] == "person" or not own or not is_elsewhere or species in own[0]:
        return entry
    page = Excerpt("", {"": own[0]})
    schema = {**_schema([Character(name=name)]), "maxItems": 1 + _SPARE}
    [answer] = llm.generate_json([page.cast_prompt()], schema, _TOKENS_EACH, progress)
    return next((one for one in answer[:1] if one.get("kind", "person") != "person"), entry)


def _species_in(look: str) -> str:
    return "".join(words(re.split(r",| (?:in|with|on) ", look)[0])[-1:])


def _described(member: Character, entry: dict[str, Any], cast: Collection[Character]) -> Character:
    """What the writer or a lock has settled stays as it is."""
    if member == Character(name=member.name, aliases=member.aliases):
        member = member.but(kind=entry["kind"], group="group" in entry)
    role = entry.get("role", "").strip()
    is_free = role and not any(one.answers_to(role) for one in (member, *cast))
    aliases = (*member.aliases, role) if is_free else member.aliases
    return member.but(description=entry["look"].strip(), aliases=aliases)


def member_called(name: str, cast: Collection[Character]) -> Character | None:
    """Whom a plan means: by name, then by role, and then Okafor for Dr. Okafor."""
    by_last_word = (member for member in cast if _ends_with(member.name, name))
    return member_known_as(name, cast) or next(by_last_word, None)


def member_known_as(name: str, cast: Collection[Character]) -> Character | None:
    """By their own name, or else by role: Dentist is whoever is known as "the dentist"."""
    named = (one for one in cast if listed(one)["name"].casefold() == name.casefold())
    by_alias = (one for one in cast if one.answers_to(name))
    by_role = (one for one in cast if any(_ends_with(alias, name) for alias in one.aliases))
    return next(chain(named, by_alias, by_role), None)


def _ends_with(full_name: str, name: str) -> bool:
    return full_name.casefold().endswith(f" {name.casefold()}")


def _is_new(name: str, cast: Collection[Character], look: str = "") -> bool:
    """Bear may be someone other than Baby Bear, if the model describes them differently."""
    if len(cast) >= _LARGEST_CAST or member_known_as(name, cast):
        return False
    namesake = member_called(name, cast)
    return not namesake or look not in ("", namesake.description)


def _is_in_text(name: str, kind: Kind, cast: Collection[Character], excerpt: Excerpt) -> bool:
    """Whether the text bears out a newcomer."""
    if any(_ends_with(name, member.name) for member in cast):  # Miss Mia, beside Mia
        return name.casefold() in excerpt.text.casefold()
    if kind == "thing" and name not in excerpt.text:  # with no name of its own, it must recur
        return sum(is_named(name, text) for text in excerpt.pages.values()) > 1
    return name == NARRATOR or is_named(name, excerpt.text)


def is_named(name: str, text: str) -> bool:
    """Whether the text has the name's last word, give or take an ending."""
    word = "".join(words(name.casefold())[-1:])
    stem = word[: max(4, len(word) - 2)]
    return bool(stem) and bool(re.search(rf"(?<![a-z]){re.escape(stem)}", text.casefold()))
