"""Rhymes that fail and lines that break the metre, in a book or in a suggestion for it."""

from collections.abc import Callable
from math import exp
from statistics import fmean

from fairycraft.book.language import base_of, language_of
from fairycraft.writing.feedback.metre import BREAKS, Fit
from fairycraft.writing.feedback.notes import Kind, Note, worst
from fairycraft.writing.feedback.rhyme import Match
from fairycraft.writing.feedback.verse import Line, Poem
from fairycraft.writing.requests import Caret

_CLEAR_DIFFERENCE = 2  # syllables
_PAGES_READ = 12  # before a suggestion
# None is a line that need not rhyme yet.
_RHYME_SCORES: dict[Match | None, float] = {
    "full": 1,
    "near": 0.8,
    None: 0.5,
    "unknown": 0.4,
    "repeated": 0.2,
    "none": 0,
}


def verse_notes(poem: Poem) -> list[Note]:
    rhymes, metres = [], []
    for line, place, fit in zip(poem.lines, poem.places, poem.fits, strict=True):
        is_short = fit and fit.syllables - line.syllables >= _CLEAR_DIFFERENCE
        if line is poem.lines[-1] and line.text[-1].isalnum() and is_short:
            break  # it is still being written
        if place.partner is not None and place.match == "none":
            wanted = poem.lines[place.partner].words[-1]
            note = f"“{line.words[-1]}” does not rhyme with “{wanted}”."
            rhymes.append((0, _note(line, "rhyme", note)))
        if fit and fit.breaks:
            metres.append((fit.misfit, _note(line, "metre", _what_breaks(line, fit))))
    pages = len(poem.pages)
    return worst(rhymes, pages, pages_a_note=2) + worst(metres, pages, pages_a_note=2)


def verse_score(caret: Caret) -> Callable[[str], float] | None:
    """How well a text at the caret rhymes and scans, from 0 to 1. None unless the book rhymes."""
    earlier = list(caret.earlier.values())[-_PAGES_READ:]
    if base_of(language_of(caret.book)) != "en" or not Poem([*earlier, caret.before]).is_verse:
        return None
    rest_of_line = caret.after.partition("\n")[0]

    def score(text: str) -> float:
        poem = Poem([*earlier, caret.before + text + rest_of_line])
        new = [
            index
            for index, line in enumerate(poem.lines)
            if line.page == len(earlier) and line.start + len(line.text) > len(caret.before)
        ]
        return fmean(_line_score(poem, index) for index in new) if new else 0

    return score


def _line_score(poem: Poem, index: int) -> float:
    fit = poem.fits[index]
    scans = exp(-max(0, fit.misfit) / BREAKS) if fit else 0.5
    return (_RHYME_SCORES[poem.places[index].match] + scans) / 2


def _note(line: Line, kind: Kind, note: str) -> Note:
    return Note(line.page + 1, kind, line.text, note, line.start)


def _what_breaks(line: Line, fit: Fit) -> str:
    if abs(line.syllables - fit.syllables) < _CLEAR_DIFFERENCE:
        return f"Its stresses fall off the beat. The lines like it have {fit.metre.beats} beats."
    fault = "long" if line.syllables > fit.syllables else "short"
    return (
        f"Too {fault} for the metre: {line.syllables} syllables, "
        f"where the lines like it have about {fit.syllables}."
    )
