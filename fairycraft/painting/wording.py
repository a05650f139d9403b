"""A character's appearance in words, for a painter that reads a prompt."""

import re
from collections.abc import Iterator, Sequence

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.painting.appearance import appearance_of, known_appearance
from fairycraft.painting.colours import distance
from fairycraft.painting.description import Traits, read, vocabulary

_PHRASE_STARTS = re.compile(r"(?=,? \b(?:in|with|wearing)\b)|(?= and (?:an?|the) )")
_WHO = {"age", "sex", "species", "breed", "coat"}
_HAIR = ("hair_length", "hair_texture", "hair_colour", "hairstyle")
_MOST_LETTERS = 1000


def in_words(character: Character, cast: Sequence[Character], *, fully: bool = False) -> str:
    """The description, less what the writer has overruled, plus what it leaves out.

    `fully` adds the defaults too, so that they are the same on every page. A lock has its photos
    for that, and a group varies.
    """
    look, known = appearance_of(character, cast), known_appearance(character)
    text = character.description.strip()
    subject, *phrases = _PHRASE_STARTS.split(text) if len(text) < _MOST_LETTERS else [text]
    if _contradicts(read(subject, character.kind).stated, look) or (not text and _names(known)):
        subject = _subject(look)
    kept = [one for one in phrases if not _contradicts(_phrase_traits(one, character), look)]
    if kept and kept[0].startswith(" and "):
        kept[0] = kept[0].replace("and", "with", 1)
    text = "".join([subject or character.name, *kept])
    is_open = fully and not (character.lock or character.group or look.species)
    wanted = (look if is_open else known).model_dump(exclude_none=True)
    said = read(text, character.kind).stated
    said |= {"facial_hair": True} if "beard" in said else {}
    said |= {"hair_length": "long"} if "hairstyle" in said else {}
    missing = Appearance(**{trait: wanted[trait] for trait in wanted.keys() - said.keys()})
    added = [*_body(missing, look), *_clothes(missing, look)]
    return f"{text} ({', '.join(added)})" if added else text


def _phrase_traits(phrase: str, character: Character) -> Traits:
    stated = read(f"{'an animal' if character.kind == 'animal' else ''} {phrase}", "person").stated
    return {trait: value for trait, value in stated.items() if trait not in _WHO - {"coat"}}


def _names(look: Appearance) -> bool:
    return bool(look.species or look.sex)


def _contradicts(stated: Traits, look: Appearance) -> bool:
    return any(getattr(look, trait) != value for trait, value in stated.items())


def _subject(look: Appearance) -> str:
    if look.species:
        young = "young" if look.age in ("baby", "child") else ""
        return _one(young, _colour(look.coat, "coat"), look.breed or look.species)
    return _one(vocabulary().wording["who"][f"{look.age} {look.sex}"])


def _body(missing: Appearance, look: Appearance) -> Iterator[str]:
    words = vocabulary().wording
    if look.species:
        yield from filter(None, [missing.breed])
        if missing.coat:
            yield f"{_colour(look.coat, 'coat')} all over"
        if missing.markings not in (None, "plain"):
            yield f"{_colour(look.marking_colour)} {look.markings}"
    elif missing.skin:
        yield f"{_nearest(missing.skin, words['skin'])} skin"
    if not look.species and any(getattr(missing, trait) for trait in _HAIR):
        yield from _hair(missing, look)
    if missing.facial_hair:
        yield words["beard"][look.beard or "short"]
    yield from (phrase for trait, phrase in words["has"].items() if getattr(missing, trait))


def _hair(missing: Appearance, look: Appearance) -> Iterator[str]:
    words = vocabulary().wording
    if look.hair_length == "none":
        yield from ["bald"] if missing.hair_length else []
    elif look.headwear not in ("hijab", "turban", "headwrap"):
        colour = missing.hair_colour and _nearest(missing.hair_colour, words["hair_colour"])
        length = words["hair_length"].get(missing.hair_length or "")
        style = words["hairstyle"].get(missing.hairstyle or "")
        if any((length, missing.hair_texture, colour, style)):
            yield _spaced(length, missing.hair_texture, colour, "hair", style)


def _clothes(missing: Appearance, look: Appearance) -> Iterator[str]:
    words = vocabulary().wording
    if look.outfit != "none" and (missing.outfit or missing.top_colour):
        garment = words["outfit"].get(missing.outfit or "", missing.outfit or "top")
        pattern = words["pattern"].get(missing.pattern or "")
        yield _spaced(_colour(missing.top_colour), pattern, garment)
    for trait in ("headwear", "neckwear", "overwear"):
        if (garment := getattr(missing, trait)) not in (None, "none"):
            yield _spaced(_colour(getattr(missing, f"{trait}_colour")), garment)
    if missing.shoes == "boots":
        yield _spaced(_colour(missing.shoe_colour), "boots")


def _colour(colour: str | None, trait: str = "") -> str:
    known = vocabulary().colours | vocabulary().shades.get(trait, {})
    plain = vocabulary().wording["colours"]["plain"].split(", ")
    return _nearest(colour, {name: known[name] for name in plain}) if colour else ""


def _nearest(colour: str, named: dict[str, str]) -> str:
    return min(named, key=lambda name: distance(named[name], colour))


def _spaced(*words: str | None) -> str:
    return " ".join(filter(None, words))


def _one(*words: str) -> str:
    phrase = _spaced(*words)
    return f"{'an' if phrase[:1] in 'aeiou' else 'a'} {phrase}"
