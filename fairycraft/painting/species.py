"""The kinds of animal that can be drawn, as listed in assets/collage/species.toml."""

from functools import cache
from typing import Literal

from pydantic import Field

from fairycraft.book.appearance import Appearance, Markings
from fairycraft.book.schema import Colour, Frozen
from fairycraft.painting.phrases import singulars
from fairycraft.paths import asset_table

UNKNOWN = "animal"


class Species(Frozen):
    """A species or a breed. Its parts are named in assets/collage/rig."""

    name: str
    words: str = ""  # what else a story may call it, with commas between
    young: str = ""  # the words for a young one
    near: str = ""  # other species, for which it can stand in
    like: str = ""  # the entry that gives whatever this one leaves out
    breed_of: str = ""
    plan: str = "four-legged"
    height: float = 60  # where a grown-up is 170
    lives: Literal["ground", "air", "water"] = "ground"
    flies: bool = False
    fierce: bool = False
    pet: bool = False  # it stays on four legs even in clothes
    home: str = "meadow"  # where it is shown when the scene names no place
    coats: tuple[Colour, ...] = ("#b08a63",)
    markings: Markings = "plain"
    marking_colour: Colour = "#f7f3ea"
    colours: dict[str, Colour] = Field(default_factory=dict)  # that a coat does not change
    parts: dict[str, str] = Field(default_factory=dict)
    shape: dict[str, float] = Field(default_factory=dict)  # where it differs from its plan


@cache
def all_species() -> dict[str, Species]:
    """Species and breeds, by name."""
    found: dict[str, Species] = {}
    for name, entry in asset_table("collage/species.toml").items():
        base = found.get(entry.get("like") or entry.get("breed_of"))
        taken = base.model_dump(exclude={"words", "young", "near", "breed_of"}) if base else {}
        merged = {
            key: taken[key] | own
            for key, own in entry.items()
            if isinstance(own, dict) and key in taken
        }
        found[name] = Species(**taken | entry | merged | {"name": name})
    return found


def breeds() -> dict[str, list[str]]:
    """Each species, with its breeds."""
    entries = all_species().values()
    return {
        one.name: [breed.name for breed in entries if breed.breed_of == one.name]
        for one in entries
        if not one.breed_of
    }


@cache
def species_words() -> dict[str, Appearance]:
    """What each word for an animal says of it."""
    said: dict[str, Appearance] = {}
    for one in all_species().values():
        own = Appearance(species=one.breed_of or one.name, breed=one.name if one.breed_of else None)
        said |= {word: Appearance(species=word) for word in _listed(one.near)}
        said |= dict.fromkeys([one.name, *_listed(one.words)], own)
        said |= dict.fromkeys(_listed(one.young), own.but(age="child"))
    return said


def species_of(appearance: Appearance) -> tuple[Species, bool]:
    """The entry to draw, and whether it is the very species asked for."""
    entries, name = all_species(), (appearance.species or UNKNOWN).casefold().strip()
    said = next(filter(None, map(species_words().get, singulars(name))), None)
    name = said.species or name if said else name
    breed = entries.get((appearance.breed or (said and said.breed) or "").casefold())
    if breed and breed.breed_of == name:
        return breed, True
    return (entries[name], True) if name in entries else (_nearest(name), False)


def usual_breed(species: str | None) -> str | None:
    """For a species that is listed only by a breed. Without the breed, a near one stands in."""
    listed = (one.name for one in all_species().values() if one.breed_of == species)
    return next(listed, None) if species and species not in all_species() else None


def _nearest(name: str) -> Species:
    """By the lists of near species, or else by the name's ending: a pufferfish is a fish."""
    endings = [
        (len(word), one)
        for one in all_species().values()
        for word in (one.name, *_listed(one.words), *_listed(one.near))
        if any(form == word or (len(word) > 3 and form.endswith(word)) for form in singulars(name))
    ]
    return max(endings, key=lambda ending: ending[0])[1] if endings else all_species()[UNKNOWN]


def _listed(words: str) -> list[str]:
    return list(filter(None, words.split(", ")))
