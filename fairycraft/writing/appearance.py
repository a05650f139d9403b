"""Saying once, for every picture, what a character looks like."""

from collections.abc import Sequence

from fairycraft.writing.picture_prompt import counted, with_article
from fairycraft.writing.reading.mentions import Mention
from fairycraft.writing.reading.phrases import Phrase
from fairycraft.writing.reading.roles import Role
from fairycraft.writing.reading.story_words import gender, list_of

_WEARING = {"wear", "in", "on"}  # "wore a hat", "dressed in a hat", "put on a hat"
_WEARERS_REACH = 7  # words before a garment


def clothes_worn(phrases: Sequence[Phrase], mentions: Sequence[Mention]) -> dict[Role, str]:
    """The first garment that each character wears, as fully as the story ever describes it."""
    garments = [phrase for phrase in phrases if phrase.sort == "garment" and phrase.head.is_real]
    first_looks = {garment.noun: garment.looks for garment in garments[::-1] if garment.looks}
    mention_at = {(id(one.phrase.page), one.phrase.start): one for one in mentions}
    clothes: dict[Role, str] = {}
    for garment in garments:
        earlier = ((id(garment.page), garment.start - back) for back in range(_WEARERS_REACH))
        if not (wearer := next(filter(None, map(mention_at.get, earlier)), None)):
            continue
        is_worn = garment.before().lemma in _WEARING and garment.determiner != "the"
        looks = garment.looks or first_looks.get(garment.noun, [])
        if is_worn or (looks and wearer.phrase.owns(garment)):
            clothes.setdefault(wearer.role, counted(" ".join([*looks[-2:], garment.head.lower])))
    return clothes


def narrators_pronoun(story: Sequence[Phrase]) -> str:
    """From "I am a girl", or from being asked "What is your name, boy?"."""
    for phrase in story:
        is_called = phrase.head.spoken and phrase.before().text == "," and phrase.after().tag == "."
        is_said = phrase.before(2).lower == "i" and phrase.before().lower in ("am", "'m", "was")
        if phrase.noun in ("boy", "girl", "son", "daughter") and (is_called or is_said):
            return gender(frozenset([phrase.noun]))
    return ""


def description(role: Role, part: Sequence[Phrase], clothes: str) -> str:
    named = [p for p in (role.introduction, *part) if p and not p.pronoun and not p.head.spoken]
    own = named[:1] + [phrase for phrase in named if phrase.is_capitalised]
    looks = next((phrase.looks for phrase in own if phrase.looks), [])[-2:]
    first = named[0] if named else None
    if first and not first.is_proper and (first.noun, first.is_plural) == (role.noun, role.group):
        trade = [w.lower for w in first.nouns[-2:-1] if w.tag == "NNP" or list_of("nouns", w.noun)]
        nouns = [*trade, first.plainly]  # "shepherd boy" says more than "boy"
    elif role.group:
        nouns = [role.name.lower()]
    else:
        nouns = [*_relation(role), role.noun]
    words = " ".join(dict.fromkeys([*looks, *_with_sex(nouns, role, part)]))
    if role.group:
        return words
    is_unique = role.noun in ("sun", "moon", "wind")
    worn = f" in {clothes}" if clothes else ""
    return (f"the {words}" if is_unique else with_article(words)) + worn


def _with_sex(nouns: list[str], role: Role, part: Sequence[Phrase]) -> list[str]:
    """A painter must be told that the traveler is "he", or "the man"."""
    is_person = role.sort in ("person", "relative") and not role.group
    called = gender(frozenset(phrase.noun for phrase in part if not phrase.pronoun))
    pronoun = called or role.pronoun
    if not is_person or not pronoun or gender(frozenset(nouns)):
        return nouns
    if nouns == ["child"]:
        return ["boy" if pronoun == "he" else "girl"]
    return ["male" if pronoun == "he" else "female", *nouns]


def _relation(role: Role) -> list[str]:
    """The word that makes "a rabbit" "a mother rabbit", or "a boy" "a baby boy"."""
    telling = {"mother", "father", "baby"} if role.sort == "animal" else {"baby"}
    return sorted(role.marks & telling)[:1]
