"""Keeps sexual content, slurs, profanity and gore out of what the machine writes or paints.

A word list finds what may be unfit. The language model judges what those words mean where they
stand, and judges every text that the English list cannot read.
"""

import re
from collections.abc import Sequence
from functools import cache

from fairycraft.llm.protocol import LanguageModel, Sampling
from fairycraft.paths import asset_table
from fairycraft.progress import Progress
from fairycraft.writing.prompts import suitability_prompt, wording

_JUDGED_TOKENS = 800


def fit_for_children(
    llm: LanguageModel, texts: Sequence[str], story: str, progress: Progress
) -> list[str]:
    """Those of `texts` that may be offered, given the writer's `story`."""
    from fairycraft.writing.lexicon import is_english  # slow to load, and painting needs no more

    texts = [text for text in texts if not _pattern("never").search(_plain(text))]
    doubtful = [t for t in texts if flagged(t, story) or not is_english(f"{story} {t}")]
    verdicts = _verdicts(llm, doubtful, progress)
    return [text for text in texts if verdicts.get(text, not flagged(text, story))]


def flagged(text: str, story: str = "") -> str | None:
    """The first words of `text` that may not be for children, given the writer's `story`."""
    if match := _pattern("never", "doubtful").search(_plain(text)):
        return match[0]
    for match in _pattern("archaic").finditer(_plain(text)):
        if not re.search(rf"\b{match[0]}\b", story, re.IGNORECASE):
            return match[0]
    return None


def _verdicts(llm: LanguageModel, texts: Sequence[str], progress: Progress) -> dict[str, bool]:
    """None from a model that gets the two controls wrong, as a very small one does."""
    if not texts:
        return {}
    controls = [wording()["suitability"][name] for name in ("fit", "unfit")]
    prompts = [suitability_prompt(llm.head(t.strip(), _JUDGED_TOKENS)) for t in (*controls, *texts)]
    answers = llm.generate(prompts, Sampling(max_tokens=3, pattern="Yes|No"), progress)
    fit, unfit, *verdicts = (answer.text == "Yes" for answer in answers)
    return dict(zip(texts, verdicts, strict=True)) if fit and not unfit else {}


def _plain(text: str) -> str:
    return " ".join(re.sub(r"['’]s\b", "", text).split())


@cache
def _pattern(*groups: str) -> re.Pattern[str]:
    lists = asset_table("words/unfit.toml")
    entries = "|".join(entry for name in groups for kind in lists[name].values() for entry in kind)
    return re.compile(rf"\b(?:{entries})\b", re.IGNORECASE)
