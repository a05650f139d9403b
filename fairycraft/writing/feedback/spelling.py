"""Slips of English spelling. A word is doubted only if a real word is one likely slip away."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import filterfalse

from lemminflect import getAllLemmas
from spellchecker import SpellChecker
from wordfreq import zipf_frequency

from fairycraft.writing import suitability
from fairycraft.writing.feedback.notes import Note
from fairycraft.writing.feedback.variants import american_spellings
from fairycraft.writing.feedback.vocabulary import Vocabulary, Word
from fairycraft.writing.lexicon import commonness

_CHOICES = 3
_LETTERS = re.compile(r"[a-z']{3,24}")
_SOUND = re.compile(r"(.)\1\1|^(..+)\2$|^[^aeiouy]{1,4}$|[aeiou]hh$")  # zoooom, dingding, brr, ahh
# On the Zipf scale of word frequencies.
_WORTH_OFFERING, _OFTEN_TYPED, _EVERYDAY = 3.0, 4.0, 5.0
_FAR_COMMONER = 1.3  # a slip is this much rarer than its word; a variant such as “pyjamas” is not
_NEIGHBOURS = ("es", "fr", "de")
_SHORT, _LONG = 4, 6  # letters
_HABIT = 3  # uses


def spelling_notes(vocabulary: Vocabulary) -> Iterator[Note]:
    for word in vocabulary.words:
        if (choices := corrections(word.key)) and not _is_meant(word, choices[0], vocabulary):
            cased = tuple(one.capitalize() if word.text[0].isupper() else one for one in choices)
            note = f"Did you mean “{cased[0]}”?"
            yield Note(word.page + 1, "spelling", word.text, note, word.start, cased)


@lru_cache(maxsize=50_000)
def corrections(word: str) -> tuple[str, ...]:
    """The likeliest first. Empty for a real word, a sound, or a word of another language."""
    if not _LETTERS.fullmatch(word) or _is_word(word) or _SOUND.search(word):
        return ()
    found = [one for one in _checker().candidates(word) or () if _is_likely_slip(word, one)]
    if not found or _is_foreign(word):
        return ()
    found.sort(key=lambda one: (*_differences(word, one), -commonness(one), one))
    return tuple(filterfalse(suitability.flagged, found))[:_CHOICES]


def _differences(word: str, meant: str) -> tuple[bool, ...]:
    """The most telling first. Letters are oftener swapped or doubled than changed."""
    has_other_letters = set(meant) - {"'"} != set(word) - {"'"}
    return has_other_letters, not _has_same_letters(word, meant), word[0] != meant[0]


def _is_likely_slip(word: str, meant: str) -> bool:
    """Any short run of letters is one change from some word, so the shorter, the stricter."""
    if meant.replace("'", "") == word and not meant.endswith("'s"):  # dont
        return True
    if commonness(meant) < max(_WORTH_OFFERING, commonness(word) + _FAR_COMMONER):
        return False
    if len(word) > _LONG:
        return True
    if _has_same_letters(word, meant):
        return word[0] == meant[0] or commonness(meant) >= _EVERYDAY
    if word[0] != meant[0]:
        return False
    if len(word) < len(meant):
        return len(word) >= _SHORT
    if len(word) > len(meant):
        return len(word) > _SHORT and (set(word) == set(meant) or commonness(meant) >= _EVERYDAY)
    return len(word) > _SHORT and commonness(meant) >= _EVERYDAY


def _is_meant(word: Word, correction: str, vocabulary: Vocabulary) -> bool:
    if word.is_sound or word.key in vocabulary.names:
        return True
    if word.key.endswith("in") and word.then in ("'", "’"):  # runnin’
        return True
    is_known_slip = commonness(word.key) > 0 and _has_same_letters(word.key, correction)
    if not word.text.islower():  # at the start of a sentence, where it may be a name
        return not (is_known_slip and commonness(correction) >= _EVERYDAY)
    return vocabulary.uses[word.key] >= _HABIT and not is_known_slip


def _has_same_letters(word: str, other: str) -> bool:
    return sorted(word) == sorted(other)


def _is_word(word: str) -> bool:
    stem = re.sub(r"'(s|d|ll|ve|re)$", "", word)
    return bool(_checker().known([word, stem, *american_spellings(stem)]) or getAllLemmas(stem))


def _is_foreign(word: str) -> bool:
    if commonness(word) >= _OFTEN_TYPED:  # “dont” is French too
        return False
    least = max(_WORTH_OFFERING, commonness(word) + 1)
    return any(zipf_frequency(word, language, "small") >= least for language in _NEIGHBOURS)


@cache
def _checker() -> SpellChecker:
    return SpellChecker(distance=1)
