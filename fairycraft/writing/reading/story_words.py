"""What sort of word a word is: an animal, a place, a way of speaking, a sign of rain."""

from functools import cache, lru_cache
from typing import Any

from fairycraft.paths import asset_table

BEINGS = ("person", "relative", "animal", "toy")


def listed(table: str, name: str) -> frozenset[str]:
    """One list of assets/words/story.toml."""
    return _lists(table)[name]


@cache
def _lists(table: str) -> dict[str, frozenset[str]]:
    rows = _tables()[table].items()
    return {name: frozenset(row.split()) for name, row in rows if isinstance(row, str)}


def list_of(table: str, word: str) -> str:
    """The name of the first list in `table` that has `word`, or nothing."""
    return _index(table).get(word, "")


def gender(words: frozenset[str]) -> str:
    """The pronoun that these words of a name or description call for, if they settle it."""
    found = [pronoun for pronoun in ("he", "she") if words & listed("people", pronoun)]
    return found[0] if len(found) == 1 else ""


def contrast(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether these must be two characters, as "old" and "young" or "Mr." and "Mrs." are."""
    rows = zip(_sides(ours), _sides(theirs), strict=True)
    return any(we and they and not we & they for we, they in rows)


def agree(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether these point to one character, as "mother" and "Mrs." do."""
    shared = any(we & they for we, they in zip(_sides(ours), _sides(theirs), strict=True))
    return shared and not contrast(ours, theirs)


def telling(words: frozenset[str]) -> list[str]:
    """Those of `words` that can tell two of a kind apart."""
    return sorted(word for word in words if any(_sides(frozenset([word]))))


@lru_cache(maxsize=4096)
def _sides(words: frozenset[str]) -> list[set[int]]:
    """For each row of contrasts, the sides that `words` take."""
    return [{n for n, side in enumerate(sides) if side & words} for sides in _contrasts()]


@cache
def _index(table: str) -> dict[str, str]:
    return {word: name for name, words in reversed(_lists(table).items()) for word in words}


@cache
def _contrasts() -> list[list[frozenset[str]]]:
    return [[frozenset(side.split()) for side in row] for row in _tables()["people"]["contrasts"]]


@cache
def _tables() -> dict[str, Any]:
    return asset_table("words/story.toml")
