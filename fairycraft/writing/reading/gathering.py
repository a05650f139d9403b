"""Everyone who might be a character, with the names that a story gives to each."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from fairycraft.book.model import Character
from fairycraft.progress import Progress
from fairycraft.writing.reading.mentions import Listener
from fairycraft.writing.reading.phrases import Phrase
from fairycraft.writing.reading.roles import NARRATOR, Role, Troupe
from fairycraft.writing.reading.story_words import BEINGS, gender, list_of, listed, telling

# What stands between a species and a name, and between a name and a species.
_NAMING = {"called", "named", ", called", ", named", "--", "—"}
_NAMING |= {"is called", "was called", "is named", "was named"}
_CHRISTENING = re.compile(r"(?:\S+ ){1,4}(?:called|named) (?:him|her|it)")  # ". She named him"
_BEING = {"is", "was", "are", "were", ", who was", ", who is", ", who were", ", who are"}
_INTRODUCING_ONESELF = ("my name is", " i am", " i 'm", "i am called")
_FILLERS = {"nothing", "but", "only", "really", "just", "also"}
_LISTING = {",", "and", ", and"}
_NARRATOR_SHARE = 0.1  # of all subjects; an author who says "I" now and then is no character


def gather_roles(
    phrases: Sequence[Phrase], cast: Sequence[Character], progress: Progress
) -> Troupe:
    """The roles of `cast`, then those with names, then those known only as "the fox"."""
    troupe = Troupe(map(Role.of, cast))
    nouns = [phrase for phrase in phrases if not phrase.pronoun]
    for phrase in nouns:
        progress.check()
        if phrase.is_capitalised and not phrase.head.spoken and not _names_a_species(phrase):
            _enter(phrase, troupe)
    listener = Listener(troupe)
    for name, species in _introductions(nouns):
        for role in listener.meant_by(name):
            _introduce(role, species)
            troupe.file(role)
    for phrase in phrases:
        progress.check()
        is_known = bool(listener.hear([phrase]))
        might_act = phrase.sort in BEINGS or phrase.speaks or phrase.is_capitalised
        if phrase.pronoun or not phrase.head.is_real or not might_act:
            continue
        if not is_known or any(r.is_named(phrase) for r in troupe.sharing_a_word_with(phrase)):
            _enter(phrase, troupe)
            listener.hear([phrase])
    subjects = [phrase for phrase in phrases if phrase.verb and phrase.head.is_real]
    own = sum(phrase.pronoun == "i" for phrase in subjects)
    if own > _NARRATOR_SHARE * len(subjects) and not troupe.narrators:
        named = (role for name in filter(_is_own_name, nouns) for role in listener.meant_by(name))
        narrator = next(named, Role([], "child"))
        narrator.names.append(NARRATOR)
        troupe.file(narrator)
    return troupe


def _is_own_name(name: Phrase) -> bool:
    """As in "My name is Omar" and "I'm Omar"."""
    lead = " ".join(name.before(distance).lower for distance in (3, 2, 1))
    return name.is_proper and not name.head.spoken and lead.endswith(_INTRODUCING_ONESELF)


def _names_a_species(phrase: Phrase) -> bool:
    """As "the Wolf" and "Mother" do, which may turn out to be someone with a name."""
    return len(phrase.nouns) == 1 and (phrase.sort in BEINGS or not phrase.is_proper)


def _enter(phrase: Phrase, troupe: Troupe) -> None:
    """Add what `phrase` tells to the role that it names, or start a role for it."""
    name = " ".join(word.text[0].upper() + word.text[1:] for word in phrase.nouns)
    if not phrase.is_capitalised:
        name = phrase.head.text.capitalize()
    roles = troupe.sharing_a_word_with(phrase)
    role = next((role for role in roles if role.is_named(phrase)), None)
    if role is None:
        if namesake := next((role for role in roles if name in role.names), None):
            name = _tell_apart(name, phrase, namesake)
        noun = _species(phrase)
        role = Role([name], noun, group=noun == phrase.noun and phrase.is_plural)
    role.marks |= phrase.words
    role.pronoun = role.pronoun or gender(phrase.words)
    if phrase.is_capitalised and name not in role.names:
        role.names.append(name)
    if not role.noun and phrase.sort == "animal":
        role.noun = phrase.noun
    troupe.file(role)


def _species(phrase: Phrase) -> str:
    """What a name tells of its owner: "Tom Kitten" and "King Arthur" do, "Mr. Baker" does not."""
    first = phrase.nouns[0].noun
    if phrase.sort == "animal" or (phrase.sort and not phrase.is_proper):
        return phrase.noun
    if list_of("nouns", first) in BEINGS:
        return first
    return "" if phrase.is_proper else phrase.noun


def _tell_apart(name: str, phrase: Phrase, namesake: Role) -> str:
    """Make two mice the Young Mouse and the Old Mouse, and return the newcomer's name."""
    theirs = telling(namesake.marks - phrase.words)
    ours = telling(phrase.words - namesake.marks)
    if theirs and not namesake.member and namesake.name == name:
        namesake.names[0] = f"{theirs[0].capitalize()} {name}"
    return f"{ours[0].capitalize() if ours else 'Other'} {name}"


def _introduce(role: Role, species: Phrase) -> None:
    is_vague = species.noun in ("person", "people", "animal")
    if species.sort == "relative" and not species.is_plural:
        role.names.append(species.noun.capitalize())
        role.marks |= {species.noun} | (species.words & {"baby"})
    elif not is_vague and species.sort != "relative" and role.sort != "animal":
        role.noun, role.group = role.noun or species.noun, False
        role.marks |= species.words
        role.introduction = role.introduction or species
    if not species.is_plural:
        role.pronoun = role.pronoun or gender(frozenset([species.noun]))


def _introductions(phrases: Sequence[Phrase]) -> Iterator[tuple[Phrase, Phrase]]:
    """Pairs of a name and what its owner is, from "a frog called Jeremy" and the like."""
    species = None  # the last one mentioned
    for before, names, after in _name_lists(phrases):
        species = next((p for p in reversed(before) if p.sort in BEINGS), species)
        if before and species and _announces(before[-1], species, names[0]):
            yield from ((name, species) for name in (names if species.is_plural else names[:1]))
        if after and after.sort in BEINGS and _is_being(names[-1], after):
            yield from ((name, after) for name in (names if after.is_plural else names[-1:]))


def _name_lists(
    phrases: Sequence[Phrase],
) -> Iterator[tuple[list[Phrase], list[Phrase], Phrase | None]]:
    """Each "Flopsy, Mopsy and Peter", with the phrases that lead up to it and the one after."""
    before: list[Phrase] = []
    names: list[Phrase] = []
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if not phrase.is_proper:
            before.append(phrase)
            continue
        names.append(phrase)
        if not (following and following.is_proper and _gap(phrase, following) in _LISTING):
            yield before, names, following
            before, names = [], []


def _gap(first: Phrase, second: Phrase) -> str | None:
    if first.page is not second.page:
        return None
    between = (word.lower for word in first.page[first.end : second.start])
    return " ".join(word for word in between if word not in _FILLERS)


def _announces(last: Phrase, species: Phrase, name: Phrase) -> bool:
    """Whether `last`, the phrase before a name, gives that name to `species`."""
    gap = _gap(last, name)
    if last.noun == "name":  # "their names were", perhaps at the foot of the page before
        return gap is None or gap.strip(" .-—:") in _BEING
    if gap and _CHRISTENING.fullmatch(gap):
        return species.page is name.page
    if last is not species or species.before().lemma in listed("verbs", "giving"):
        return False
    if species.is_plural:
        return gap in _NAMING
    if gap == "":
        return name.after().lower != "had"  # not "the finest bird Taro had ever seen"
    return gap in _NAMING or (gap == "," and _is_aside(name))


def _is_being(name: Phrase, species: Phrase) -> bool:
    gap = _gap(name, species)
    if species.is_proper or species.is_possessive:
        return False
    if gap == "":
        is_setting = name.before().lower in ("in", "on", "at")  # "On Monday the baker"
        return (
            species.determiner == "the"
            and not is_setting
            and name.before().lemma not in listed("verbs", "giving")
        )
    return gap in _BEING or (gap == "," and _is_aside(species))


def _is_aside(phrase: Phrase) -> bool:
    """Whether `phrase`, after a comma, renames the one before rather than continuing a list."""
    if phrase.after().lower == ",":
        return phrase.after(2).is_verb or phrase.after(2).lower == "who"
    return phrase.after().lower in (".", "!", ";", "who")
