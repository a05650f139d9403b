"""The hair, skin and clothes that a description names, by the words in assets/appearance.toml."""

from functools import cache

from pydantic import ConfigDict

from fairycraft.book.character import Character
from fairycraft.book.schema import Colour, Frozen
from fairycraft.painting.phrases import phrases_of, singulars, words_of
from fairycraft.paths import asset_table

Traits = dict[str, bool | float | str]


class Cue(Frozen):
    """Words, and (as its other fields) the traits that they stand for."""

    model_config = ConfigDict(extra="allow")

    words: str
    dyes: str = ""

    def find(self, words: list[str]) -> int | None:
        """Where in `words` this cue starts."""
        own = set(self.words.split(", "))
        for start in range(len(words)):
            if own & {*singulars(words[start]), " ".join(words[start : start + 2])}:
                return start
        return None


class Vocabulary(Frozen):
    features: tuple[Cue, ...]
    colours: dict[str, Colour]
    shades: dict[str, dict[str, Colour]]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(**asset_table("appearance.toml"))


def described_traits(character: Character, *, human: bool) -> Traits:
    """Said of a `human`, a word such as "fair" or "red" means a shade of skin or hair."""
    cues, shades = vocabulary().features, vocabulary().shades if human else {}
    traits = cued_traits(cues, words_of(f"{character.name} {character.description}"))
    for words in phrases_of(character.name) + phrases_of(character.description):
        for cue in cues:
            if cue.dyes and (start := cue.find(words)):
                colours = vocabulary().colours | shades.get(cue.dyes, {})
                for word in words[max(start - 2, 0) : start]:
                    if word in colours:
                        traits[cue.dyes] = colours[word]
    return traits


def colour_in(words: list[str]) -> str | None:
    colours = vocabulary().colours
    return next((colours[word] for word in reversed(words) if word in colours), None)


def cued_traits(cues: tuple[Cue, ...], words: list[str]) -> Traits:
    found = (cue for cue in cues if cue.find(words) is not None)
    return {trait: value for cue in found for trait, value in (cue.model_extra or {}).items()}
