"""What a character looks like: read from the description, and otherwise settled by the name."""

import re
from functools import cache
from random import Random

from fairycraft.book.character import Character
from fairycraft.book.schema import Colour, Frozen
from fairycraft.painting.appearance import Cue, Traits, colour_in, cued_traits, described_traits
from fairycraft.painting.collage.art import Art, read
from fairycraft.painting.collage.cutout import mix
from fairycraft.painting.phrases import phrases_of, words_of

_RELATIVE = re.compile(r"(.+)['’]s \w+")  # "Mia's mother"


class Wardrobe(Frozen):
    people: tuple[Cue, ...]
    animals: tuple[Cue, ...]
    choices: dict[str, tuple[Colour | bool, ...]]


@cache
def wardrobe() -> Wardrobe:
    return Wardrobe(**read("wardrobe"))


def is_a_person(words: list[str]) -> bool:
    """Whether these words end with one for a person."""
    return any(cue.find(words[-1:]) is not None for cue in wardrobe().people)


def subject_of(character: Character) -> list[str]:
    """[a, small, rabbit] for "a small rabbit in a blue jacket"."""
    return phrases_of(character.description.replace(",", " ") or character.name)[0]


def person_traits(character: Character, member: int, sounds_female: bool) -> Traits:
    """The traits of a person, or of one member of a group. They never depend on the page."""
    random = Random(f"{character.name.casefold()} {member}")
    traits = _random_traits(random)
    who = _who(character)
    known = character.description or any(cue.find(who) is not None for cue in wardrobe().people)
    traits |= {"dressed": True, "build": "adult" if known else "child"}
    traits["female"] = member % 2 == 1 if character.group else sounds_female
    traits |= cued_traits(wardrobe().people, who) | _family_likeness(character)

    dark = traits["skin"] in wardrobe().choices["skin"][3:]
    if dark and not traits.get("old"):
        traits["hair"] = wardrobe().choices["hair"][0]
    if not traits["female"]:
        hairdos = ["bald"] if traits.get("old") else ["short", "curly" if dark else "short"]
    elif traits["build"] == "adult":
        hairdos = ["bun"] if traits.get("old") else ["bun", "long", "bun" if dark else "bob"]
    else:
        hairdos = ["plaits", "bunches", "bunches" if dark else "long"]
    traits = {"hairdo": random.choice(hairdos), "dress": traits["female"]} | traits
    traits |= described_traits(character, human=True)
    if character.lock:
        seen = {"skin": character.lock.seen.skin, "hair": character.lock.seen.hair_colour}
        traits |= {part: colour for part, colour in seen.items() if colour}
    return traits


def _family_likeness(character: Character) -> Traits:
    """Someone also known as "Mia's mother" has the skin that Mia's name gives her."""
    for match in filter(None, map(_RELATIVE.fullmatch, (character.name, *character.aliases))):
        traits = _random_traits(Random(f"{match[1].casefold()} 0"))
        return {"skin": (traits | cued_traits(wardrobe().people, words_of(match[1])))["skin"]}
    return {}


def animal_traits(character: Character, art: Art) -> Traits:
    traits = _random_traits(Random(character.name.casefold())) | art.traits
    traits |= {"animal": True, "build": "animal", "striped": False}
    traits |= cued_traits(wardrobe().animals, _who(character))
    if (
        art.body in ("upright", "on_all_fours")
        and not character.group
        and not _is_just_a(character, art)
    ):
        # Flopsy and Mopsy must be told apart, so a named animal gets a shade and scarf of its own.
        shade = Random(character.name.casefold()).choice(("#fffaf0", "#a5652f", "#6a6470"))
        traits |= {"skin": mix(str(traits["skin"]), shade, 0.22), "neckerchief": traits["top"]}
    if coat := colour_in(_who(character)):
        traits["wool" if "wool" in traits else "skin" if art.body else "dye"] = coat
    return traits | described_traits(character, human=False)


def _is_just_a(character: Character, art: Art) -> bool:
    """Whether the character is simply called Fox, or The Fox."""
    return " ".join(words_of(character.name)).removeprefix("the ") in art.labels


def _who(character: Character) -> list[str]:
    """The words that say who this is, without those for what they have or wear."""
    return phrases_of(character.name)[0] + subject_of(character)


def _random_traits(random: Random) -> Traits:
    return {trait: random.choice(options) for trait, options in wardrobe().choices.items()}
