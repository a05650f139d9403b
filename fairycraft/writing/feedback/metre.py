"""Scansion: where a line's beats fall, and how badly it fits each metre."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairycraft.writing import lexicon
from fairycraft.writing.feedback.pronouncing import Phones, guessed_syllables, plain, pronunciations

Costs = NDArray[np.float64]

MOST_SYLLABLES, _MOST_BEATS = 20, 9
BREAKS = 2.9  # the misfit from which a line breaks the metre

_IMPOSSIBLE = 20.0
_WORST = 3.0  # the most that one line counts against a metre
_MISSING, _EXTRA = 1.5, 1.0  # for each syllable outside the range of a line's fellows
_MOST_VOTES = 5  # that those fellows have on the metre, against the line's one

# What it costs a syllable to fall on a beat, and off one.
_SYLLABLES = {
    "1": (0.0, 3.0),  # a longer word's main stress
    "2": (0.1, 0.2),  # its second stress, or a syllable that can take one: merriLY
    "0": (3.0, 0.0),
    "S": (0.0, 0.45),  # a word of one syllable
    "w": (0.3, 0.05),  # such a word that is very common: he, was, up
    "c": (0.5, 0.0),  # the commonest: and, of, to
    "a": (3.0, 0.0),  # an article
    "?": (0.0, 0.0),
}
_COMMON, _COMMONEST = 6.0, 6.95  # on the Zipf scale
_ARTICLES = {"a", "an", "the"}
# For each rhythm, the cost of 0, 1, 2 and 3 syllables between two beats, and before the first.
_BETWEEN = np.array([[4.0, 0.0, 4.5, 2.5], [3.5, 1.3, 0.0, 3.0], [2.0, 0.5, 0.3, 1.6]])
_BEFORE = np.array([[0.0, 0.0, 0.7, 3.0], [0.0, 0.0, 0.0, 2.0], [0.0, 0.0, 0.3, 1.6]])
_AFTER = (0.0, 0.0, 2.0)
_SHORT_LINE = 10  # syllables; it may have two gaps that are neither 1 nor 2, and a longer line one
_MOST_READINGS = 8
_SLURS = (
    re.compile(r"(?<=\d )(AH0|ER0)"),  # flow’r
    re.compile(r" (ER0|[AI]H0(?= [LRN] ))(?=( [LRN])? \w+0)"),  # gen’ral, fam’ly
)


class Metre(NamedTuple):
    rhythm: int  # duple, triple or mixed
    beats: int


class Fit(NamedTuple):
    """A line against its fellows: the lines that it should match."""

    misfit: float
    metre: Metre
    syllables: int  # what is usual among them

    @property
    def breaks(self) -> bool:
        return self.misfit >= BREAKS


Words = tuple[str, ...]
Reading = tuple[str, ...]  # for each word, a key of `_SYLLABLES` for each of its syllables


def syllables(words: Words) -> list[int]:
    """In each way of saying the line, the usual one first."""
    return [sum(map(len, reading)) for reading in _readings(words)]


@lru_cache(maxsize=50_000)
def fit(words: Words, fellows: tuple[Words, ...]) -> Fit:
    theirs = np.minimum(list(map(_costs, fellows)), _WORST).mean(axis=0)
    # A metre that suits the fellows nearly as well may suit this line far better.
    joint = _costs(words) + (theirs - theirs.min()) * min(len(fellows), _MOST_VOTES)
    lengths = sorted(syllables(one)[0] for one in fellows)
    outliers = len(lengths) // 6
    low, high = lengths[outliers] - 1, lengths[-1 - outliers]  # any line may drop its upbeat
    excess = min(max(_MISSING * (low - n), _EXTRA * (n - high), 0) for n in syllables(words))
    misfit = float(joint.min() - theirs.min() + excess)
    best = np.unravel_index((joint if misfit < BREAKS else theirs).argmin(), joint.shape)
    return Fit(misfit, Metre(*map(int, best)), lengths[len(lengths) // 2])


def scan(words: Words, metre: Metre | None) -> list[list[bool]]:
    """For each word, which of its syllables are beats: in that metre, or else as it is spoken."""
    found = []
    for reading in _readings(words)[: None if metre else 1]:
        if len(line := "".join(reading)) > MOST_SYLLABLES:
            found.append((_IMPOSSIBLE, reading, [kind in "1S" for kind in line]))
            continue
        patterns, each = _patterns(len(line)), _pattern_costs(line)
        if metre:
            each = each[:, [metre.rhythm]] + _IMPOSSIBLE * (patterns.beats != metre.beats)[:, None]
        best = each.min(axis=1).argmin()
        found.append((each[best].min(), reading, patterns.masks[best].astype(bool).tolist()))
    _, reading, beats = min(found, key=lambda one: one[0])
    rest = iter(beats)
    return [list(islice(rest, len(word))) for word in reading]


@lru_cache(maxsize=20_000)
def _readings(words: Words) -> list[Reading]:
    """The ways to say a line: “every” has two syllables or three."""
    return list(islice(product(*map(_stresses, words)), _MOST_READINGS))


@lru_cache(maxsize=20_000)
def _costs(words: Words) -> Costs:
    """[rhythm, beats]: the cost of the line's best scansion in each metre."""
    least = np.full((len(_BETWEEN), _MOST_BEATS + 1), _IMPOSSIBLE)
    for reading in _readings(words):
        if len(line := "".join(reading)) <= MOST_SYLLABLES:
            beats = _patterns(len(line)).beats
            np.minimum.at(least.T, beats, _pattern_costs(line))
    return least


@lru_cache(maxsize=50_000)
def _stresses(word: str) -> list[str]:
    said = pronunciations(word)
    if not said:
        return ["?" * guessed_syllables(word)]
    commonness = lexicon.commonness(plain(word))
    single = "c" if commonness >= _COMMONEST else "w" if commonness >= _COMMON else "S"
    found = []
    for stresses in (one for phones in said for one in _with_elisions(phones)):
        if len(stresses) <= 1:
            found.append("a" if plain(word) in _ARTICLES else single)
        else:
            found.append(stresses[:-1] + "2" if stresses.endswith("00") else stresses)
    return list(dict.fromkeys(found))


def _with_elisions(phones: Phones) -> Iterator[str]:
    """The stresses, then those that are left when a weak vowel is slurred."""
    said = " ".join(phones)
    for reading in (said, *(slur.sub("", said, 1) for slur in _SLURS)):
        yield "".join(filter(str.isdigit, reading))


class _Patterns(NamedTuple):
    masks: Costs  # [pattern, syllable]: 1 on a beat
    beats: NDArray[np.intp]  # [pattern]
    costs: Costs  # [pattern, rhythm]


def _pattern_costs(line: str) -> Costs:
    """[pattern, rhythm]"""
    line = re.sub("S$", "1", line)  # the rhyming word takes a beat
    on, off = np.array([_SYLLABLES[kind] for kind in line]).T
    patterns = _patterns(len(line))
    total: Costs = patterns.costs + (patterns.masks @ (on - off) + off.sum())[:, None]
    return total


@cache
def _patterns(syllables: int) -> _Patterns:
    """Every way to lay beats over a line of that length."""
    masks, rhythms = [], []
    for before, after in product(range(4), range(len(_AFTER))):
        for gaps in _gaps(syllables - before - after - 1, 2 if syllables <= _SHORT_LINE else 1):
            if len(gaps) < _MOST_BEATS:
                marks = "0" * before + "1" + "".join("0" * gap + "1" for gap in gaps) + "0" * after
                masks.append(list(map(int, marks)))
                rhythms.append(_BEFORE[:, before] + _BETWEEN[:, gaps].sum(axis=1) + _AFTER[after])
    beats = np.sum(masks, axis=1)
    return _Patterns(np.array(masks, np.float64), beats, np.array(rhythms))


@cache
def _gaps(syllables: int, irregular: int) -> Sequence[list[int]]:
    """Each series of gaps that fills so many syllables, with a beat after each gap."""
    if syllables < 0 or irregular < 0:
        return []
    if syllables == 0:
        return [[]]
    return [
        [gap, *rest]
        for gap in range(4)
        for rest in _gaps(syllables - gap - 1, irregular - (gap not in (1, 2)))
    ]
