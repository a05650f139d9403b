"""Where a few lines of prose are best broken: evenly, and where a reader would pause."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import inf

import regex

from fairycraft.book.prose import ends_sentence

_PAUSE = regex.compile(r"[,;:—–،؛，、；：][\p{Pf}\p{Pe}\"']*$")
_LEANS_ON_NEXT = regex.compile(r"\p{Ll}{1,3}|\p{Lu}")  # as most articles and prepositions do
_TITLE = regex.compile(r"\W*\p{Lu}\p{Ll}{0,2}\.")  # Dr., Mrs., or an initial
# Beside `_break_costs`: the cost of a line that is twice the mean, and of each line.
_UNEVENNESS, _LINE = 3, 0.1


def line_ends(
    words: Sequence[str],
    widths: Sequence[float],
    spaces: Sequence[float],
    counts: range,
    room: float,
) -> list[int]:
    """The cheapest breaks into one of `counts` of lines, as indexes of `words`. Empty if none."""
    starts = list(accumulate(map(sum, zip(widths, spaces, strict=True)), initial=0.0))
    costs = _break_costs(words)

    def cheapest(count: int) -> tuple[float, list[int]]:
        mean = starts[-1] / count or 1
        best: dict[int, tuple[float, list[int]]] = {0: (count * _LINE, [])}  # by the words set
        for left in reversed(range(count)):
            before, best = best, {}
            for start, (cost, ends) in before.items():
                for end in range(start + 1, len(words) + 1):
                    if (width := starts[end] - starts[start] - spaces[end - 1]) > room + 1e-6:
                        break
                    if starts[-1] - starts[end] <= left * (room + 1) + 1e-6:  # the rest may fit
                        total = cost + costs[end - 1] + _UNEVENNESS * (width / mean - 1) ** 2
                        if total < best.get(end, (inf,))[0]:
                            best[end] = total, [*ends, end]
        return best.get(len(words), (inf, []))

    return min(map(cheapest, counts))[1]


def _break_costs(words: Sequence[str]) -> list[float]:
    """Of a break after each word."""
    ends = (
        ends_sentence(word) and not _TITLE.fullmatch(word) and not following[:1].islower()
        for word, following in pairwise([*words, ""])
    )
    stops = [False, *ends, False]
    costs = []
    for at, word in enumerate(words, 1):
        if stops[at] or at == len(words):
            costs.append(0.0)
        elif _PAUSE.search(word):
            costs.append(0.25)
        elif _TITLE.fullmatch(word):
            costs.append(2)
        else:
            opens_a_clause = at > 1 and _PAUSE.search(words[at - 2])
            stranding = 1.2 if stops[at - 1] or stops[at + 1] else 0.5 if opens_a_clause else 0
            costs.append(0.7 + 0.3 * bool(_LEANS_ON_NEXT.fullmatch(word)) + stranding)
    return costs
