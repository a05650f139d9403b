"""Finds where the sentences of a recording begin, from its pauses and the sentences' lengths."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fairycraft.errors import FairyCraftError
from fairycraft.publishing.narration.audio import Sound
from fairycraft.publishing.narration.script import letters_in

_FRAME = 0.02  # seconds, as are the next three
_SHORTEST_PAUSE = 0.08
_LEAD = 0.06  # a sentence lights up this long before it is heard
_KEPT_QUIET = 0.4
_SILENT = 0.001  # root mean square
_DRIFT = 0.25  # how far a reader strays from an even pace, in seconds per root second
_PAUSE_WEIGHT = 3


def trimmed(sound: Sound) -> Sound:
    """Without the wait before and after the words."""
    heard = np.flatnonzero(_is_speech(sound)) * _FRAME
    if not len(heard):
        raise FairyCraftError("That recording is silent. Check the microphone, then record again.")
    start, end = max(0, heard[0] - _KEPT_QUIET), heard[-1] + _KEPT_QUIET
    return sound._replace(samples=sound.samples[int(start * sound.rate) : int(end * sound.rate)])


def sentence_times(sound: Sound, sentences: Sequence[str]) -> list[float]:
    """Each break goes to a long pause near where an even pace would put it."""
    letters = np.cumsum(list(map(letters_in, sentences)))
    shares = letters[:-1] / letters[-1]
    is_speech = _is_speech(sound)
    edges = np.flatnonzero(np.diff(is_speech)) + 1
    edges = edges[int(len(edges) and not is_speech[0]) :]
    pauses = edges[: len(edges) // 2 * 2].reshape(-1, 2)  # first frame, and the one after the last
    lengths = (pauses[:, 1] - pauses[:, 0]) * _FRAME
    pauses, lengths = pauses[lengths >= _SHORTEST_PAUSE], lengths[lengths >= _SHORTEST_PAUSE]
    if not 0 < len(shares) <= len(pauses):
        return [0, *(shares * sound.seconds).tolist(), sound.seconds]
    said = np.cumsum(is_speech) * _FRAME  # seconds of speech so far
    expected = shares[:, None] * said[-1]
    variance = _DRIFT**2 * (1 + expected * (1 - shares[:, None]))
    costs = (said[pauses[:, 0]] - expected) ** 2 / (2 * variance) - _PAUSE_WEIGHT * np.log(lengths)
    starts = pauses[_cheapest_rising_path(costs), 1] * _FRAME - _LEAD
    return [0, *starts.tolist(), sound.seconds]


def _is_speech(sound: Sound) -> NDArray[np.bool_]:
    """For each frame, whether it stands out from the room's noise."""
    size = round(_FRAME * sound.rate)
    frames = sound.samples[: len(sound.samples) // size * size].reshape(-1, size)
    if not len(levels := frames.std(axis=1)):
        return np.zeros(0, bool)
    quiet, loud = np.percentile(levels, (5, 95))
    threshold = max(_SILENT, quiet + 0.05 * (loud - quiet), min(2 * quiet, loud / 2))
    return np.asarray(levels > threshold)


def _cheapest_rising_path(costs: NDArray[np.float64]) -> list[int]:
    """A column for each row, each to the right of the one before."""
    totals = costs.copy()
    for row in range(1, len(totals)):
        totals[row] += np.r_[np.inf, np.minimum.accumulate(totals[row - 1])[:-1]]
    path = [totals.shape[1]]
    for row_totals in totals[::-1]:
        path.append(int(row_totals[: path[-1]].argmin()))
    return path[:0:-1]
