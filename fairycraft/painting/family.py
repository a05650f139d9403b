"""Who in a cast is related to whom, by words such as "Mia's mother"."""

import re
from collections.abc import Sequence
from functools import cache

from fairycraft.book.character import Character
from fairycraft.book.schema import fingerprint
from fairycraft.painting.description import read, subject_of, vocabulary
from fairycraft.painting.species import species_words

_OWNER = re.compile(r"(?:the )?(.+?)['’]s (.+)")
_TITLES = ("", "the ", "mr ", "mr. ", "mrs ", "mrs. ", "little ", "baby ", "big ", "old ")


def first_called(character: Character) -> str:
    """The common noun, such as "grandma" or "the fox", that gave the character its id, if one did.

    The name itself is not read, so that renaming changes nothing.
    """
    return _nouns_by_id().get(character.id, "")


def family_of(character: Character, cast: Sequence[Character]) -> tuple[str, list[Character]]:
    """An id that the whole family shares, and those of it who are in the cast."""
    people = {one.id: one for one in (*cast, character) if one.kind == "person"}
    links = {id_: _relative_of(one, list(people.values())) for id_, one in people.items()}

    def root(id_: str) -> str:
        path: list[str] = []
        while id_ not in path:
            path.append(id_)
            id_ = links.get(id_) or id_
        return min(path[path.index(id_) :])  # two may each be called the other's relative

    own = root(character.id)
    return own, [one for id_, one in people.items() if root(id_) == own]


def _relative_of(character: Character, people: list[Character]) -> str:
    roles = _roles(character)
    for match in filter(None, map(_OWNER.fullmatch, roles)):
        if _is_kin(match[2]):
            id_ = fingerprint(match[1])
            named = (one.id for one in people if one.id == id_ or one.answers_to(match[1]))
            return next(named, id_)
    if any(_is_kin(role) and not _OWNER.fullmatch(role) for role in roles):
        # A plain Mum or "her brother" belongs to the story's first child.
        others = [one for one in people if not any(map(_is_kin, _roles(one)))]
        return next(filter(_is_young, others), people[0]).id
    return ""


def _roles(character: Character) -> list[str]:
    roles = [*character.aliases, character.description.split(",")[0], first_called(character)]
    return [role.casefold() for role in roles if role]


def _is_young(character: Character) -> bool:
    reading = read(character.description, character.kind)
    return (reading.suggested | reading.stated).get("age") not in ("adult", "old")


def _is_kin(role: str) -> bool:
    return "".join(subject_of(role)[-1:]) in vocabulary().kin.split(", ")


@cache
def _nouns_by_id() -> dict[str, str]:
    nouns = [*species_words(), *(label for cue in vocabulary().people for label in cue.labels)]
    names = [title + noun + plural for noun in nouns for title in _TITLES for plural in ("", "s")]
    return {fingerprint(name): name for name in names}
