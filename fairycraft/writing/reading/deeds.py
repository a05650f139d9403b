"""Who does what on a page, and how they feel as they do it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from fairycraft.writing.reading.dictionary import participle
from fairycraft.writing.reading.mentions import Mention
from fairycraft.writing.reading.phrases import Phrase, Reading
from fairycraft.writing.reading.roles import Role
from fairycraft.writing.reading.story_words import BEINGS, list_of, listed
from fairycraft.writing.reading.tagging import Word, is_denied
from fairycraft.writing.suitability import unfit_words

_LONGEST_ACTION = 8  # words
_HELPERS = {"be", "have", "get", "look", "feel"}  # "was caught" and "looked surprised" are no deeds
_SETTING_ABOUT = {"begin", "start", "continue", "try", "have", "go", "come", "stop"}
_PARTICLES = {"up", "down", "away", "off", "out", "home", "back", "asleep", "together", "sideways"}
_NEW_CLAUSE = {"and", "or", "as", "when", "while", "until", "till", "because", "so", "that", "if"}
_NEW_CLAUSE |= {"before", "where", "which", "who", "than", "like", "it", "though", "there"}


@dataclass(frozen=True)
class Deed:
    doers: list[str]  # names from the cast
    feelings: list[str]  # the first doer's own
    elsewhere: list[str]  # the places that only others go to


def deeds_of(
    page: Reading, mentions: Sequence[Mention], present: Sequence[Role], felt: Mapping[int, str]
) -> dict[str, Deed]:
    """What a picture can show those present doing, by its wording: "running to the village".

    `felt` has the feeling that a word is a sign of, by the word's index.
    """
    sentences = list(accumulate(word.text in ".!?" and not word.spoken for word in page.words))
    subjects = _subjects(page, mentions, sentences)

    def deed(doers: Sequence[Role], sentence: int | None = None) -> Deed:
        own = [index for index in felt if doers[0] in subjects[index]]
        meanwhile = [felt[index] for index in own if sentence in (None, sentences[index])]
        lasting = [felt[index] for index in own if felt[index] != "sleepy"]
        elsewhere = [
            phrase.plainly
            for phrase in page.phrases
            if phrase.name == "home" or phrase.before().lower in ("to", "into")
            if subjects[phrase.start] and doers[0] not in subjects[phrase.start]
        ]
        return Deed([doer.name for doer in doers], meanwhile or lasting, elsewhere)

    deeds: dict[str, Deed] = {}
    for index, subject in enumerate(subjects):
        doers = [role for role in subject if role in present]
        if doers and _is_deed(page.words, index):
            action = _action(page, index, mentions, set(present) - set(doers))
            if action and not unfit_words(action):
                deeds.setdefault(action, deed(doers, sentences[index]))
    if not present:
        return {}
    telling = {action: one for action, one in deeds.items() if " " in action} or deeds
    if heartfelt := {action: one for action, one in telling.items() if one.feelings}:
        return heartfelt
    if telling and not deed(present[:1]).feelings:
        return telling
    speakers = [m.role for m in mentions if m.phrase.speaks and m.role in present]
    feelers = ([role for role in subjects[index] if role in present] for index in [*felt][::-1])
    ranked = sorted(filter(None, feelers), key=lambda roles: present.index(roles[0]))
    doers = next(iter(ranked), speakers[:1] or [present[0]])
    talks = doers[0] in speakers or (not speakers and any(word.spoken for word in page.words))
    return {"talking" if talks else "": deed(doers)}


def _subjects(
    page: Reading, mentions: Sequence[Mention], sentences: Sequence[int]
) -> list[list[Role]]:
    """Whom each word tells of. "In terror, running home, the Boy" tells of him from its start."""
    changes: dict[int, list[Role]] = {
        index: [] for index, word in enumerate(page.words) if word.lower == "it" and word.opens
    }
    begun = set()
    for phrase in filter(_is_subject, page.phrases):
        roles = [mention.role for mention in mentions if mention.phrase is phrase]
        sentence = sentences[phrase.start]
        if not roles and phrase.determiner in ("his", "her", "my"):  # "his heart was glad"
            continue
        changes[phrase.start] = roles
        if sentence not in begun:
            changes.setdefault(sentences.index(sentence), roles)
            begun.add(sentence)
    subjects: list[list[Role]] = [[]]
    for index in range(len(page.words)):
        subjects.append(changes.get(index, subjects[-1]))
    return subjects[1:]


def _is_subject(phrase: Phrase) -> bool:
    """Also of "a woman selling grain", which is how a picture prompt speaks."""
    is_someone = phrase.is_capitalised or phrase.sort in BEINGS
    following = (
        phrase.after(2) if phrase.after().lower == "," and not phrase.start else phrase.after()
    )
    return phrase.head.is_real and (phrase.verb is not None or (is_someone and following.is_verb))


def _is_deed(words: Sequence[Word], index: int) -> bool:
    word, earlier = words[index], words[max(0, index - 3) : index]
    if not word.is_verb or word.tag == "MD" or not word.is_real or not word.text.isascii():
        return False
    if any(word.lemma in listed("verbs", sort) for sort in ("speech", "reporting")):
        return False
    helpers = [other for other in earlier if other.tag != "RB"][-1:]
    is_done_to = word.tag != "VBG" and any(other.lemma in _HELPERS for other in helpers)
    if word.tag == "VB" and any(other.lower in ("me", "him", "them", "us") for other in helpers):
        return False  # "held me close"
    if earlier and earlier[-1].tag == "TO" and _SETTING_ABOUT.isdisjoint(w.lemma for w in earlier):
        return False  # "little to drink"
    is_unreal = is_denied(words, index) or any(other.tag == "MD" for other in earlier)
    return not is_done_to and not is_unreal and word.lemma not in listed("verbs", "unseen")


def _action(page: Reading, verb: int, mentions: Sequence[Mention], others: set[Role]) -> str:
    """From "ran after him, waving" to "running after Peter"; nothing if it ends in mid-air."""
    words, starts = page.words, {mention.phrase.start: mention for mention in mentions}
    said = [participle(words[verb].lemma)]
    rest = words[verb + 1 : verb + _LONGEST_ACTION + 1]
    needs_object = bool(rest) and (rest[0].tag[:2] in ("DT", "PR", "NN", "JJ", "CD", "TO"))
    whole = 0 if needs_object or said[0] == "looking" else 1  # words that make a whole phrase
    index = verb + 1
    while index < len(words) and len(said) < _LONGEST_ACTION:
        word, mention = words[index], starts.get(index)
        if mention and mention.phrase.head.tag != "PRP$":
            phrase = mention.phrase
            if mention.role not in others or phrase.is_possessive or phrase.verb:
                break
            said.append(mention.role.name)
            others.remove(mention.role)
            whole, index = len(said), phrase.end
            continue
        if word.lower == "them" and (things := _plural_things(page, index)):
            said.append(things[-1])
            whole, index = len(said), index + 1
            continue
        if _ends_action(word):
            break
        said.append("the" if word.lower in ("my", "our") else word.lower)
        index += 1
        if word.lower in _PARTICLES and whole == len(said) - 1:
            whole += 1
        elif word.tag == "NN" and not any(w.tag in ("NN", "POS") for w in words[index : index + 1]):
            if list_of("nouns", word.noun) or word.noun in listed("scenery", "other"):
                whole = len(said)
            elif not any(other.lower == "of" for other in words[index : index + 1]):
                break
    return " ".join(said[:whole])


def _ends_action(word: Word) -> bool:
    is_new_clause = word.is_verb or word.ends_clause or word.lower in _NEW_CLAUSE
    is_time = bool(list_of("times", word.lower))
    return is_new_clause or is_time or word.tag in (".", "NNP", "PRP", "POS")


def _plural_things(page: Reading, before: int) -> list[str]:
    earlier = (phrase for phrase in page.phrases if phrase.end <= before)
    return [phrase.plainly for phrase in earlier if phrase.sort == "thing" and phrase.is_plural]
