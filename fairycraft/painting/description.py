"""The traits that a description states or suggests, by the words in assets/looks.toml."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from pydantic import ConfigDict, Field

from fairycraft.book.appearance import NOUN_LETTERS, Appearance
from fairycraft.book.character import Kind
from fairycraft.book.schema import Colour, Frozen
from fairycraft.painting.colours import distance, mix
from fairycraft.painting.phrases import singulars, words_of
from fairycraft.painting.species import UNKNOWN, species_of, species_words
from fairycraft.paths import asset_table

Traits = dict[str, Any]

_MOST_LETTERS = 1000
_SUBJECT_ENDS = re.compile(
    r"\b(?:in|with|without|wearing|who|that|on|from|named|called|\w{2,}ing (?:an?|the|his|her))\b"
)
_OWN_COLOUR = 65  # a said colour this near a species' own means that one, as in "a red fox"
_STOPS = frozenset(["a", "an", "the", "in", "with", "wearing", "of", "who", "her", "his", "their"])
_TINTS = {"light": "#ffffff", "pale": "#ffffff", "dark": "#1c1620", "deep": "#1c1620"}
_YEARS = re.compile(r"(\w+)[ -]years?[ -]old")
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_AGES = ((2, "baby"), (13, "child"), (19, "teen"), (65, "adult"))  # each up to these years


class Cue(Frozen):
    """Words, and (as its other fields) the traits that they state."""

    model_config = ConfigDict(extra="allow")

    words: str
    dyes: str = ""
    usually: Traits = Field(default_factory=dict)

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(self.words.split(", "))


class Vocabulary(Frozen):
    people: tuple[Cue, ...]
    kin: str
    qualities: tuple[Cue, ...]
    animals: tuple[Cue, ...]
    body_plans: tuple[Cue, ...]
    features: tuple[Cue, ...]
    modifiers: dict[str, tuple[Cue, ...]]
    colours: dict[str, Colour]
    shades: dict[str, dict[str, Colour]]
    choices: dict[str, tuple[Colour, ...]]
    usual_colours: dict[str, Colour]
    wording: dict[str, dict[str, str]]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(**asset_table("looks.toml"))


@dataclass
class Reading:
    stated: Traits = field(default_factory=dict)
    suggested: Traits = field(default_factory=dict)

    def take(self, cues: Sequence[Cue], words: list[str]) -> None:
        for cue, _ in _found(cues, words):
            self.stated |= cue.model_extra or {}
            self.suggested |= cue.usually


def read(description: str, kind: Kind) -> Reading:
    text = description[:_MOST_LETTERS].casefold()
    subject, reading = subject_of(text), Reading()
    start, animal = _animal_in(subject, kind)
    if animal:
        reading.stated |= _with_body_plan(animal, text) | _coat(subject[:start], animal)
        reading.take(vocabulary().animals, subject)
    else:
        reading.take(vocabulary().people, subject)
        reading.stated |= _years(text) | _skin(subject)
    reading.take(vocabulary().qualities, subject)
    _take_features(reading, words_of(text), start if animal else -1)
    if animal and not re.search(r"\b(?:in|wearing|wears)\b", text):
        _take_coat_as_fur(reading)
    return reading


def subject_of(description: str) -> list[str]:
    """[a, small, rabbit] for "a small rabbit in a blue jacket"."""
    return words_of(_SUBJECT_ENDS.split(description.casefold())[0])


def colours_in(words: list[str], trait: str = "") -> list[str]:
    """In the order said. "Pale blue" and "blue-green" are one colour each."""
    known = vocabulary().colours | vocabulary().shades.get(trait, {})
    colours: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        if word in known:
            if before in known:
                colours.pop()
            colours.append(
                mix(known[word], _TINTS[before], 0.3) if before in _TINTS else known[word]
            )
    return colours


def _spans(words: list[str], labels: frozenset[str] | set[str]) -> Iterator[tuple[int, int, str]]:
    """Each listed word or phrase, the longest first, so that a bow tie is no bow and no tie."""
    start = 0
    while start < len(words):
        forms = (
            (end, form)
            for end in range(min(start + 3, len(words)), start, -1)
            for form in singulars(" ".join(words[start:end]))
        )
        end, label = next((pair for pair in forms if pair[1] in labels), (start + 1, ""))
        if label:
            yield start, end, label
        start = end


def _found(cues: Sequence[Cue], words: list[str]) -> Iterator[tuple[Cue, list[str]]]:
    """The cues in these words, in the cues' order, each with the words that qualify it."""
    qualifiers, last = {}, 0
    for start, end, label in _spans(words, {label for cue in cues for label in cue.labels}):
        first = max([last, *(at + 1 for at in range(start) if words[at] in _STOPS)])
        qualifiers[label], last = words[first:start], end
    for cue in cues:
        yield from ((cue, said) for label, said in qualifiers.items() if label in cue.labels)


def _animal_in(subject: list[str], kind: Kind) -> tuple[int, Traits]:
    """Where the species is named, and which it is. "A wolf" is a wolf whatever its kind says."""
    people = {label for cue in vocabulary().people for label in cue.labels} - {"little", "old"}
    persons = list(_spans(subject, people))
    animals = list(_spans(subject, set(species_words())))
    if kind != "animal":  # a lion tamer is no lion, and a crane truck no bird
        animals = animals if animals and animals[-1][1] == len(subject) else []
    if kind == "person" and (not animals or species_words()[animals[-1][2]].breed):  # a boxer
        return 0, {}
    if animals:
        said: Traits = {}
        for _, _, label in animals:  # "a labrador puppy" says more than either word
            own = species_words()[label].model_dump(exclude_none=True)
            if label != UNKNOWN or not said:
                said = said | own if said.get("species") == own["species"] else own
        return animals[-1][0], said
    if persons and persons[-1][1] == len(subject):
        return 0, {}
    return len(subject) - 1, {"species": subject[-1][:NOUN_LETTERS]} if subject else {}


def _with_body_plan(animal: Traits, text: str) -> Traits:
    """An unlisted quetzal "with feathers" is a quetzal bird, and so is drawn as a bird."""
    clues = _found(vocabulary().body_plans, words_of(text))
    if animal["species"] in species_words() or not (clue := next(clues, None)):
        return animal
    return {
        "species": f"{animal['species']} {(clue[0].model_extra or {})['species']}"[-NOUN_LETTERS:]
    }


def _coat(words: list[str], animal: Traits) -> Traits:
    coat, *others = colours_in(words, "coat") or [""]
    species, is_exact = species_of(Appearance(**animal))
    if others and is_exact and species.markings not in ("plain", "bib"):
        # A black and white zebra keeps its stripes, whichever colour is said first.
        coat, marking = sorted((coat, others[0]), key=lambda one: distance(one, species.coats[0]))
        return {"coat": coat, "marking_colour": marking}
    if coat and is_exact and distance(coat, species.coats[0]) < _OWN_COLOUR:
        coat = species.coats[0]
    if others:
        return {"coat": coat, "markings": "patches", "marking_colour": others[0]}
    return {"coat": coat} if coat else {}


def _skin(subject: list[str]) -> Traits:
    """From "a Black girl", but not from "a black-haired girl"."""
    shades = vocabulary().shades["skin"]
    for _, said in _found(vocabulary().people, subject):
        if said and said[-1] in shades:
            return {"skin": shades[said[-1]]}
    return {}


def _years(text: str) -> Traits:
    count = match[1] if (match := _YEARS.search(text)) else ""
    years = int(count) if count.isdecimal() else count in _NUMBERS and _NUMBERS.index(count) + 1
    return {"age": next((age for most, age in _AGES if years < most), "old")} if years else {}


def _take_features(reading: Reading, words: list[str], species_at: int) -> None:
    if species_at >= 0:  # its colour is not that of what follows
        words = [*words[:species_at], "a", *words[species_at + 1 :]]
    reading.take(vocabulary().features, words)
    for cue, said in _found(vocabulary().features, words):
        is_beard = "beard" in (cue.model_extra or {})
        if cue.dyes and (colours := colours_in(said, cue.dyes)):
            is_settled = is_beard and cue.dyes in reading.stated
            reading.stated |= {} if is_settled else {cue.dyes: colours[0]}
        if not is_beard:
            reading.take(vocabulary().modifiers.get(cue.dyes, ()), said)


def _take_coat_as_fur(reading: Reading) -> None:
    """A fox "with a red coat" is not dressed."""
    if reading.stated.get("outfit") == "coat":
        del reading.stated["outfit"]
        if colour := reading.stated.pop("top_colour", None):
            reading.stated["coat"] = colour
