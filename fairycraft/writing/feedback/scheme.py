"""Which lines are meant to rhyme: the likeliest division of a poem into the usual forms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from math import inf, log
from typing import NamedTuple

from fairycraft.writing.feedback.rhyme import Match, match

# How usual each form is. Lines with the same letter rhyme, and an x rhymes with nothing.
_FORMS = {"aa": 40, "xaxa": 20, "abab": 12, "x": 8, "aabccb": 4, "aabba": 3, "abba": 2}
_FORMS |= {"aabxxb": 2, "xabba": 1, "xxaxxa": 1, "xaxaxa": 1, "aaxa": 1, "aaa": 1}
_OWN_SHARE = 50  # what each stanza of the poem itself adds to those

# Log-odds that two lines were meant to rhyme.
_EVIDENCE: dict[Match, float] = {"full": 4, "near": 3, "repeated": 1, "unknown": 0, "none": -1.5}
_ACROSS_A_BREAK = 1.5  # the cost of a form that runs over the end of a stanza or a page
_UNFINISHED = 1.0


class Place(NamedTuple):
    """A line's part in the scheme."""

    form: str
    position: int
    partner: int | None  # the earlier line with which it should rhyme
    match: Match | None


def scheme(last_words: Sequence[str], stanzas: Sequence[int]) -> list[Place]:
    """`stanzas` has the number of each line's stanza. The poem's own habits settle what is open."""
    first = _likeliest(last_words, stanzas, _FORMS)
    used = Counter(place.form for place in first if place.position == 0)
    return _likeliest(last_words, stanzas, {f: n + _OWN_SHARE * used[f] for f, n in _FORMS.items()})


def _likeliest(
    words: Sequence[str], stanzas: Sequence[int], counts: Mapping[str, int]
) -> list[Place]:
    """By dynamic programming, from the last line back. The last form may be unfinished."""
    priors = {form: log(count / sum(counts.values())) for form, count in counts.items()}
    best = {len(words): (0.0, "")}
    for start in reversed(range(len(words))):
        best[start] = (-inf, "")
        for form, score in priors.items():
            end = min(start + len(form), len(words))
            score += best[end][0] - _ACROSS_A_BREAK * (stanzas[end - 1] - stanzas[start])
            score -= _UNFINISHED * (end < start + len(form))
            for position, partner in _pairs(form):
                if start + position < end:
                    evidence = _EVIDENCE[match(words[start + partner], words[start + position])]
                    # A third line on one rhyme is more often chance than a second.
                    score += min(evidence, evidence / form.count(form[position], 0, position))
            best[start] = max(best[start], (score, form))
    places: list[Place] = []
    while (start := len(places)) < len(words):
        form = best[start][1]
        partners = {position: start + partner for position, partner in _pairs(form)}
        for position, word in enumerate(words[start : start + len(form)]):
            line = partners.get(position)
            rhyme = None if line is None else match(words[line], word)
            places.append(Place(form, position, line, rhyme))
    return places


@cache
def _pairs(form: str) -> list[tuple[int, int]]:
    """Each position that answers a rhyme, and the position that it answers."""
    return [
        (position, form.rindex(letter, 0, position))
        for position, letter in enumerate(form)
        if letter != "x" and letter in form[:position]
    ]
