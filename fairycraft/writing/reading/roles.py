"""Characters as the text knows them, and the phrases that may stand for each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Self

from fairycraft.book.model import Character
from fairycraft.writing.reading.phrases import Phrase, read
from fairycraft.writing.reading.story_words import BEINGS, contrast, gender, list_of, listed

NARRATOR = "Narrator"
_MOST_NAMESAKES = 40  # no story tells more Smiths, or more mice, apart


@dataclass(eq=False)
class Role:
    """A character as the text knows them."""

    names: list[str]
    noun: str = ""  # what they are: "rabbit", "miller", "mother"
    group: bool = False
    marks: frozenset[str] = frozenset()  # the words that may tell two of a kind apart
    pronoun: str = ""
    member: Character | None = None
    introduction: Phrase | None = None  # "a little girl", in "a little girl called Lucie"
    same_as: "Role | None" = None

    @classmethod
    def of(cls, member: Character) -> Self:
        names = [member.name, *member.aliases]
        described = read([member.description])[0].phrases[:1]
        marks = frozenset(_parts(" ".join(names))).union(*(phrase.words for phrase in described))
        noun = described[0].noun if described else ""
        return cls(names, noun, member.group, marks, gender(marks), member)

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def sort(self) -> str:
        return list_of("nouns", self.noun)

    @property
    def narrates(self) -> bool:
        return NARRATOR in self.names

    def is_named(self, phrase: Phrase) -> bool:
        """Whether `phrase` has one of this role's names, a part of one, or a fuller form."""
        said, names = _parts(phrase.name), list(map(_parts, self.names))
        if all(map(set(said).isdisjoint, names)) or contrast(self.marks, phrase.words):
            return False
        if not phrase.is_capitalised:
            return any(said[-len(name) :] == name for name in names)
        is_fuller = _shortens(max(names, key=len), said) and _opening(names[0]) in said
        return is_fuller or any(_shortens(said, name) for name in names)

    def is_called(self, phrase: Phrase) -> bool:
        """Whether `phrase` has the whole of this role's main name."""
        return phrase.words.issuperset(_parts(self.name))

    def is_a(self, phrase: Phrase) -> bool:
        """Whether `phrase` says what this role is, as "the rabbit" does of Peter."""
        if phrase.is_capitalised and len(phrase.nouns) > 1:
            return False
        fits = phrase.noun == self.noun or (phrase.sort in BEINGS and phrase.noun in self.marks)
        return fits and phrase.is_plural == self.group and not contrast(self.marks, phrase.words)


class Troupe:
    """A story's roles, filed under their words, so that a phrase is not tried against them all."""

    def __init__(self, roles: Iterable[Role]) -> None:
        self._arrival: dict[Role, int] = {}
        self._filed: defaultdict[str, set[Role]] = defaultdict(set)
        for role in roles:
            self.file(role)

    def __iter__(self) -> Iterator[Role]:
        return iter(self._arrival)

    def file(self, role: Role) -> None:
        """Take in a new role, or what has been learned of a known one."""
        self._arrival.setdefault(role, len(self._arrival))
        for word in {role.noun, *role.marks, *_parts(" ".join(role.names))}:
            if len(self._filed[word]) < _MOST_NAMESAKES:
                self._filed[word].add(role)

    def sharing_a_word_with(self, phrase: Phrase) -> list[Role]:
        """In the order of their arrival."""
        filed = (self._filed.get(word, ()) for word in (phrase.noun, *_parts(phrase.name)))
        return sorted(set(chain.from_iterable(filed)), key=self._arrival.__getitem__)

    @property
    def narrators(self) -> list[Role]:
        return [role for role in self._filed[NARRATOR.lower()] if role.narrates][:1]


@lru_cache(maxsize=8192)
def _parts(name: str) -> tuple[str, ...]:
    parts = name.casefold().replace("-", "").replace(".", " ").split()
    return tuple(list_of("synonyms", part) or part for part in parts if part not in ("the", "a"))


def _untitled(name: Sequence[str]) -> list[str]:
    titles = listed("people", "titles") | listed("nouns", "relative")
    return [part for part in name if part not in titles] or list(name)


def _opening(name: Sequence[str]) -> str:
    return next(iter(_untitled(name)), "")


def _shortens(short: Sequence[str], full: Sequence[str]) -> bool:
    """Whether `short` is to `full` as Peter is to Peter Rabbit, and Mrs. Rabbit is not."""
    if not short or not set(_untitled(short)) <= set(full):
        return False
    return set(short) <= set(full) or _opening(short) == _opening(full)
