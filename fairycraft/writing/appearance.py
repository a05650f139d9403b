"""Saying once, for every picture, what a character looks like."""

from collections import defaultdict
from collections.abc import Sequence

from fairycraft.writing.picture_prompt import counted, with_article
from fairycraft.writing.reading.mentions import Mention
from fairycraft.writing.reading.phrases import Phrase
from fairycraft.writing.reading.roles import Role
from fairycraft.writing.reading.story_words import gender, list_of, listed

_WEARING = {"wear", "in", "on"}  # "wore a hat", "dressed in a hat", "put on a hat"
_HAVING = {"have", "with", "wear", "and"}  # "had red hair and glasses"
_WEARERS_REACH = 7  # words before a garment


class Outfits:
    """What the story says that each character wears, and has by way of hair or glasses."""

    def __init__(self, phrases: Sequence[Phrase], mentions: Sequence[Mention]) -> None:
        self._mention_at = {(id(one.phrase.page), one.phrase.start): one for one in mentions}
        self._garments: dict[Role, str] = {}
        self._features: defaultdict[Role, dict[str, str]] = defaultdict(dict)  # by noun
        narrated = [phrase for phrase in phrases if phrase.head.is_real]
        first_looks = {phrase.noun: phrase.looks for phrase in narrated[::-1] if phrase.looks}
        for phrase in narrated:
            if phrase.sort == "garment":
                self._note_garment(phrase, phrase.looks or first_looks.get(phrase.noun, []))
            elif phrase.head.lower in listed("scenery", "features"):
                self._note_feature(phrase)

    def of(self, role: Role) -> str:
        """Such as "with red hair in a blue coat". Only the first garment is told."""
        features, garment = " and ".join(self._features[role].values()), self._garments.get(role)
        return " ".join(
            filter(None, [features and f"with {features}", garment and f"in {garment}"])
        )

    def _note_garment(self, garment: Phrase, looks: Sequence[str]) -> None:
        is_worn = garment.before().lemma in _WEARING and garment.determiner != "the"
        wearer = self._just_before(garment)
        if wearer and (is_worn or (looks and wearer.phrase.owns(garment))):
            worn = counted(" ".join([*looks[-2:], garment.head.lower]))
            self._garments.setdefault(wearer.role, worn)

    def _note_feature(self, feature: Phrase) -> None:
        owner = self._just_before(feature)
        if not owner or (feature.noun == "hair" and not feature.looks):
            return
        is_theirs = feature.before().lemma in _HAVING or owner.phrase.owns(feature)
        if is_theirs and feature.after().lower != "of":  # not "glasses of milk"
            told = counted(" ".join([*feature.looks[-2:], feature.head.lower]))
            self._features[owner.role].setdefault(feature.noun, told)

    def _just_before(self, phrase: Phrase) -> Mention | None:
        earlier = ((id(phrase.page), phrase.start - back) for back in range(_WEARERS_REACH))
        return next(filter(None, map(self._mention_at.get, earlier)), None)


def narrators_pronoun(story: Sequence[Phrase]) -> str:
    """From "I am a girl", or from being asked "What is your name, boy?"."""
    for phrase in story:
        is_called = phrase.head.spoken and phrase.before().text == "," and phrase.after().tag == "."
        is_said = phrase.before(2).lower == "i" and phrase.before().lower in ("am", "'m", "was")
        if phrase.noun in ("boy", "girl", "son", "daughter") and (is_called or is_said):
            return gender(frozenset([phrase.noun]))
    return ""


def description(role: Role, part: Sequence[Phrase], outfit: str) -> str:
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
    return f"{f'the {words}' if is_unique else with_article(words)} {outfit}".strip()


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
