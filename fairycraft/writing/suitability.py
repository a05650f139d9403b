"""Keeps sexual content, slurs, profanity and gore out of what the machine writes or paints.

A word list finds what may be unfit. The language model judges what those words mean where they
stand, and judges every text that the English list cannot read.
"""

import re
from collections.abc import Sequence
from functools import cache
from math import exp

from fairycraft.book.language import is_english
from fairycraft.llm.protocol import LanguageModel, Scorer
from fairycraft.paths import asset_table
from fairycraft.progress import Progress
from fairycraft.writing.prompts import suitability_prompt, wording

_JUDGED_TOKENS = 800
# The chance of "Yes" that a text needs: one with a listed word, and one in another language.
_SURELY_FIT, _PERHAPS_FIT = 0.9, 0.4


def fit_for_children(
    llm: LanguageModel, texts: Sequence[str], story: str, progress: Progress
) -> list[str]:
    """Those of `texts` that may be offered, given the writer's `story`."""
    texts = [text for text in texts if not _pattern("never").search(_plain(text))]
    needed = {text: _SURELY_FIT for text in texts if flagged(text, story)}
    needed |= {text: _PERHAPS_FIT for text in texts if not is_english(f"{story} {text}")}
    chances = _chances_of_yes(llm, list(needed), progress)
    return [
        text
        for text in texts
        if (chances[text] >= needed[text] if text in chances else not flagged(text, story))
    ]


def flagged(text: str, story: str = "") -> str | None:
    """The first words of `text` that may not be for children, given the writer's `story`."""
    if match := _pattern("never", "doubtful").search(_plain(text)):
        return match[0]
    for match in _pattern("archaic").finditer(_plain(text)):
        if not re.search(rf"\b{match[0]}\b", story, re.IGNORECASE):
            return match[0]
    return None


def _chances_of_yes(
    llm: LanguageModel, texts: Sequence[str], progress: Progress
) -> dict[str, float]:
    """None from a model that cannot score, or that gets the two controls wrong."""
    if not texts or not isinstance(llm, Scorer):
        return {}

    def chance(text: str) -> float:
        prompt = suitability_prompt(llm.head(text.strip(), _JUDGED_TOKENS))
        [[log_probability]] = llm.log_probabilities(prompt, [["Yes"]], progress)
        return exp(log_probability)

    fit, unfit = (chance(wording()["suitability"][name]) for name in ("fit", "unfit"))
    is_trusted = fit >= _SURELY_FIT and unfit < _PERHAPS_FIT
    return {text: chance(text) for text in texts} if is_trusted else {}


def _plain(text: str) -> str:
    return " ".join(re.sub(r"['’]s\b", "", text).split())


@cache
def _pattern(*groups: str) -> re.Pattern[str]:
    lists = asset_table("words/unfit.toml")
    entries = "|".join(entry for name in groups for kind in lists[name].values() for entry in kind)
    return re.compile(rf"\b(?:{entries})\b", re.IGNORECASE)
