"""How English words are said, from the CMU Pronouncing Dictionary."""

import gzip
import re
import unicodedata
from functools import cache, lru_cache

import syllapy

from fairycraft.paths import asset
from fairycraft.writing.feedback.variants import BRITISH_PRONUNCIATIONS, american_spellings

# ARPAbet. A vowel ends in its stress: 1 for primary, 2 for secondary, 0 for none.
Phones = tuple[str, ...]

_ENTRY = re.compile(r"^([^ (]+)\S* ([^#\n]+)", re.MULTILINE)
_LONGEST = 30  # letters
_SHORTEST_STEM = 3
_SUFFIXES = {
    "ing": "IH0 NG",
    "er": "ER0",
    "est": "AH0 S T",
    "ly": "L IY0",
    "y": "IY0",
    "ish": "IH0 SH",
    "ful": "F AH0 L",
    "less": "L AH0 S",
    "ness": "N AH0 S",
    "'ll": "L",
}
_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}
_VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}


def plain(word: str) -> str:
    """As dictionaries list it: in small letters, with no accents and a straight apostrophe."""
    letters = unicodedata.normalize("NFKD", word.lower().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=50_000)
def pronunciations(word: str) -> tuple[Phones, ...]:
    """Empty for a word that is neither listed nor made of listed parts."""
    word = plain(word)[: _LONGEST + 1]
    return tuple(_listed(word) or _suffixed(word) or _compounded(word))


def guessed_syllables(word: str) -> int:
    return int(max(1, syllapy.count(re.sub(r"(.)\1\1+", r"\1\1", plain(word)))))


def _listed(word: str) -> list[Phones]:
    known = _dictionary()
    spelling = next((one for one in (word, *american_spellings(word)) if one in known), "")
    return [tuple(entry.split()) for entry in known.get(spelling, ())]


def _suffixed(word: str) -> list[Phones]:
    for suffix in ("'s", "s", "es", "ed", "'d", *_SUFFIXES):
        stem = word.removesuffix(suffix)
        if stem == word or len(stem) < _SHORTEST_STEM:
            continue
        stems = [stem, re.sub(r"(.)\1$", r"\1", stem), re.sub("i$", "y", stem)]
        if suffix[0] in "eiy":
            stems.insert(0, f"{stem}e")
        if said := next(filter(None, map(_listed, stems)), None):
            return [(*phones, *_said_after(phones[-1], suffix).split()) for phones in said]
    return []


def _said_after(phone: str, suffix: str) -> str:
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if suffix.endswith("s"):
        return "IH0 Z" if phone in _SIBILANTS else "S" if phone in _VOICELESS else "Z"
    return "IH0 D" if phone in ("T", "D") else "T" if phone in _VOICELESS else "D"


def _compounded(word: str) -> list[Phones]:
    for cut in range(_SHORTEST_STEM + 1, len(word) - _SHORTEST_STEM):
        if (heads := _listed(word[:cut])) and (tails := _listed(word[cut:])):
            return [(*heads[0], *(phone.replace("1", "2") for phone in tails[0]))]
    return []


@cache
def _dictionary() -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    text = gzip.decompress(asset("words/cmudict.dict.gz").read_bytes()).decode()
    for word, phones in (*_ENTRY.findall(text), *BRITISH_PRONUNCIATIONS.items()):
        entries.setdefault(word, []).append(phones)
    return entries
