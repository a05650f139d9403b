"""Whether two words rhyme, in American or in British speech."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from fairycraft.writing.feedback.pronouncing import Phones, plain, pronunciations

Match = Literal["full", "near", "repeated", "unknown", "none"]

# Each accent is a series of changes to the dictionary's phones, written with spaces between.
_BOTH = [(r"IH0", "AH0"), (r"IY(\d) R", r"IH\1 R"), (r"UW(\d) R", r"UH\1 R")]
_BOTH += [(r"(AY|AW)(\d) R\b(?! \w+\d)", r"\1\2 ER0")]  # fire, higher
_AMERICAN = [(r"AO(\d)(?! R)", r"AA\1"), (r"(?<=\d )T(?= \w+0)", "D")]  # cot, caught; metal, medal
_LOT = [(r"AA(\d)(?! R)", r"OH\1")]  # the British “cot” is not “cart”
_BRITISH = [
    (r"UH(\d) R", r"AO\1 R"),  # poor, door
    (r"(IH|EH)(\d) R\b(?! \w+\d)", r"\1\2 AH0"),  # dear, idea
    (r" R\b(?! \w+\d)", ""),  # saw, more
    (r"ER0", "AH0"),  # finer, china
]
_BATH = [(r"AE(\d)(?= (F|TH|S|N (S|T|CH))\b)", r"AA\1")]  # laugh, scarf
_SPELT_AS_LOT = re.compile(r"o|[wu]h?a")

# Consonants that differ only in where they are made pass for each other: time, nine.
_MANNERS = {
    phone: group
    for group in ("P T K", "B D G", "M N NG", "F TH S SH CH", "V DH Z ZH JH")
    for phone in group.split()
}
_LAST_LETTERS = re.compile(r"[aeiouy]+[^aeiouy]*e?$")


class _Endings(NamedTuple):
    full: frozenset[Phones]  # from a syllable that can take the beat
    near: frozenset[Phones]
    ends_weakly: bool


@lru_cache(maxsize=100_000)
def match(one: str, other: str) -> Match:
    one, other = plain(one), plain(other)
    if one == other:
        return "repeated"
    spelt_alike = _LAST_LETTERS.findall(one) == _LAST_LETTERS.findall(other) != []
    if not (pronunciations(one) and pronunciations(other)):
        return "near" if spelt_alike else "unknown"
    a, b = _endings(one), _endings(other)
    if a.full & b.full:
        return "full"
    # Verse may stress a weak last syllable, which is then said as it is spelt: cabinet, set.
    is_promoted = spelt_alike and a.ends_weakly != b.ends_weakly
    return "near" if a.near & b.near or is_promoted else "none"


@lru_cache(maxsize=20_000)
def _endings(word: str) -> _Endings:
    full, ends_weakly = set(), False
    for accent, phones in _in_each_accent(word):
        vowels = [n for n, phone in enumerate(phones) if phone[-1].isdigit()] or [0]
        stressed = [n for n in vowels if phones[n][-1] in "12"] or vowels
        primary = [n for n in stressed if phones[n].endswith("1")]
        starts = {*primary[-1:], stressed[-1]}
        if len(vowels) > 1 and vowels[-2] > stressed[-1]:  # merrily, sea
            starts.add(vowels[-1])
        sounds = [phone.rstrip("012") for phone in phones]
        full |= {(accent, *sounds[start:]) for start in starts}
        ends_weakly |= vowels[-1] > stressed[-1]
    near = {_blurred(ending) for ending in full}
    near |= {_blurred(ending[:-1]) for ending in full if _is_plural(word, ending)}
    return _Endings(frozenset(full), frozenset(near), ends_weakly)


def _in_each_accent(word: str) -> Iterator[tuple[str, list[str]]]:
    british = (_LOT if _SPELT_AS_LOT.search(word) else []) + _BRITISH
    for phones in pronunciations(word):
        for accent, changes in (("US", _AMERICAN), ("GB", british), ("GB", british + _BATH)):
            said = " ".join(phones)
            for old, new in _BOTH + changes:
                said = re.sub(old, new, said)
            yield accent, said.split()


def _blurred(ending: Phones) -> Phones:
    return tuple(_MANNERS.get(sound, sound) for sound in ending)


def _is_plural(word: str, ending: Phones) -> bool:
    return ending[-1] in ("S", "Z") and word.endswith("s") and not word.endswith("ss")
