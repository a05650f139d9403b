"""Where and when a page happens, and in what weather and mood."""

from collections.abc import Sequence

from fairycraft.writing.reading.phrases import Phrase, Reading
from fairycraft.writing.reading.story_words import list_of, listed
from fairycraft.writing.reading.tagging import Word, is_denied

_HABITS = {"every", "since", "until", "during", "last"}
_BEING_AT = {"in", "into", "inside", "on", "upon", "at", "through", "across", "along", "by", "over"}
_BEING_AT |= {"near", "beside", "around", "round", "up", "down", "reach", "enter", "under", "to"}
_BEING_AT |= {"of", "go", "get", "come", "back"}  # "got home"
_ROOMS = {"bathroom", "bedroom", "classroom", "kitchen"}


def places_of(page: Reading, *, literal: bool, is_first: bool) -> list[str]:
    """Where the page says that someone is. For a story's first place, a hint is enough."""
    narrated = [phrase for phrase in page.phrases if phrase.head.is_real]
    owners = {p.end + p.is_possessive: p for p in page.phrases if p.is_possessive or p.is_proper}
    chosen = [
        phrase
        for phrase in narrated
        if _implied_place(phrase)
        or (phrase.sort == "place" and owners.get(phrase.start, phrase).before().lemma in _BEING_AT)
    ]
    if is_first and not chosen:
        chosen = [phrase for phrase in narrated if phrase.sort == "place"]
    if literal and not chosen:  # "in a laboratory"
        chosen = [p for p in page.phrases if p.is_unlisted and p.before().lower in ("in", "at")]
    elif is_first and not chosen and any(p.noun in listed("indoors", "signs") for p in narrated):
        return ["home"]
    return latest_last(list({p.noun: _implied_place(p) or p.pictured for p in chosen}.values()))


def _implied_place(phrase: Phrase) -> str:
    """By "in bed", or by "the kitchen table"."""
    room, *furniture = (word.lower for word in phrase.nouns or [phrase.head])
    if furniture and phrase.sort == "thing" and room in _ROOMS:
        return room
    return list_of("whereabouts", f"{phrase.before().lower}-{phrase.name.lower()}")


def is_indoors(place: str) -> bool:
    return place.rpartition(" ")[2] in listed("indoors", "places")


def times_of(page: Reading) -> list[str]:
    """The times of day that the page gives a sign of, the latest last."""
    words = page.words
    return latest_last([_sign("times", words[n]) or _hour(words, n) for n in _happening(words)])


def weathers_of(page: Reading) -> list[str]:
    return latest_last([_sign("weathers", page.words[n]) for n in _happening(page.words)])


def feelings_of(page: Reading) -> dict[int, str]:
    """The feeling that a word is a sign of, by the word's index."""
    felt = {}
    for index, word in enumerate(page.words):
        # "I am so tired!" counts, but not "Will you play?"
        is_felt = not word.imagined and (not word.spoken or word.tag in ("JJ", "VBN"))
        feeling = "sad" if _weeps(page.words, index) else _sign("feelings", word)
        if feeling and is_felt and _is_affirmed(page.words, index):
            felt[index] = feeling
    return felt


def _weeps(words: Sequence[Word], index: int) -> bool:
    """Whoever "cried" beside a quotation has only called out."""
    if words[index].lemma != "cry" or not words[index].is_verb:
        return False
    ends_sentence = all(word.text in ".!" for word in words[index + 1 : index + 2])
    follows_speech = any(word.text == '"' for word in words[max(0, index - 4) : index])
    return words[index - 1].tag == "TO" or (ends_sentence and not follows_speech)


def latest_last(signs: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, reversed(signs))))[::-1]


def _happening(words: Sequence[Word]) -> list[int]:
    """The indices of the words that tell of now, unlike "every night" or "no rain"."""
    return [
        index
        for index, word in enumerate(words)
        if word.is_real and _is_affirmed(words, index)
        if _HABITS.isdisjoint(other.lower for other in words[max(0, index - 2) : index])
    ]


def _is_affirmed(words: Sequence[Word], index: int) -> bool:
    return words[index].tag != "NNP" and not is_denied(words, index)


def _sign(table: str, word: Word) -> str:
    return list_of(table, word.lower) or list_of(table, word.lemma)


def _hour(words: Sequence[Word], index: int) -> str:
    """The time of day told by "the sun went down", "it grew dark" or "under the stars"."""
    if [word.lower for word in words[index : index + 3]] == ["under", "the", "stars"]:
        return "night"
    if words[index].lower == "dark" and index and words[index - 1].is_verb:
        return "night"
    course = words[index + 1 : index + 4] if words[index].lower == "sun" else []
    return next(filter(None, (list_of("sun", word.lemma) for word in course)), "")
