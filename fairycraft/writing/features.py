"""The six things measured about a candidate. Each is a share or a mean, so none rewards length."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairycraft.book.language import is_english
from fairycraft.book.model import Feature
from fairycraft.book.prose import sentences
from fairycraft.llm.protocol import Prompt, Scorer
from fairycraft.models.embedder import Embedder
from fairycraft.progress import Progress
from fairycraft.writing import lexicon
from fairycraft.writing.prompts import Conversation, ask_for_page, wording
from fairycraft.writing.surroundings import Surroundings

Values = NDArray[np.float64]
LogProbabilities = NDArray[np.float32]

_WINDOW_LETTERS = 1500
_SURPRISE = 3.0  # in nats: one lucky name must not decide a sentence
_COPIED = 1.0  # the most that a word gains by repeating a pair from the story
_KINSHIP = 2.0  # what a cosine similarity of 1 is worth, in nats
# In words. A sentence ties itself to the story in its first words, so the model reads no more.
_HALF_LIFE, _OPENING = 13, 16
_VOICE = 6  # words, which are enough to tell a tale from a report
_AGE_TOLERANCE = 4.0
_WORD = re.compile(r"\s*(?:[⺀-힣]|\S{1,14})")  # with its space; in Chinese, one character


def measure(
    candidates: Sequence[str],
    around: Surroundings,
    embed: Embedder,
    scorer: Scorer | None,
    progress: Progress,
) -> dict[Feature, Values]:
    """Higher is better. A feature with nothing to go on is left out."""
    values: dict[Feature, ArrayLike] = {"diversity": list(map(around.freshness, candidates))}
    gains: ArrayLike = 0
    if scorer:
        values["tale_likeness"], gains = _by_the_model(candidates, around, scorer, progress)
    if around.recent:
        neighbours = "".join([*around.recent[-2:], *sentences(around.after)[:1]])
        values["coherence"] = np.add(gains, _KINSHIP * embed(candidates) @ embed([neighbours])[0])
    if is_english(around.before or " ".join(candidates)):
        values |= {
            "readability": [_suits_age(text, around.age) for text in candidates],
            "sentiment": list(map(lexicon.warmth, candidates)),
            "simplicity": [lexicon.tale_word_share(text, around.names) for text in candidates],
        }
    return {name: np.array(row, np.float64) for name, row in values.items()}


def _by_the_model(
    candidates: Sequence[str], around: Surroundings, scorer: Scorer, progress: Progress
) -> tuple[ArrayLike, ArrayLike]:
    """Tale-likeness, and how much the story helps to predict each candidate."""
    page = Conversation.about(around.age)
    openings = [_WORD.findall(f" {text.strip()}")[:_OPENING] for text in candidates]

    def after(prompt: Prompt, words: int = _OPENING, base: bool = False) -> list[LogProbabilities]:
        texts = [opening[:words] for opening in openings]
        return scorer.log_probabilities(prompt, texts, progress, base=base)

    def after_story(parts: Sequence[str]) -> list[LogProbabilities]:
        story = "".join(parts).rstrip()[-_WINDOW_LETTERS:]
        return after(page.prompt(ask_for_page(1), story)) if story else alone

    alone = after_story([wording()["scoring"]["tale"]])
    untuned = after(Prompt(prefill=wording()["scoring"]["base"]), _VOICE, base=True)
    # The mean log-ratio is the candidate's own estimate of KL(tuned || base).
    tale_likeness = [np.mean(a[: len(b)] - b) for a, b in zip(alone, untuned, strict=True)]
    without_last, with_story = after_story(around.recent[:-1]), after_story(around.recent)
    told = set(pairwise(_WORD.findall("".join(around.recent))))
    ceilings = [
        [_COPIED if pair in told else _SURPRISE for pair in pairwise(["", *opening])]
        for opening in openings
    ]
    gains = _gain(with_story, alone, ceilings) + _gain(with_story, without_last, ceilings)
    return tale_likeness, gains


def _gain(
    informed: list[LogProbabilities], uninformed: list[LogProbabilities], most: list[list[float]]
) -> Values:
    """How much better each candidate is predicted when the model knows more."""
    return np.array(
        [
            np.average(
                np.clip(a - b, -_SURPRISE, top), weights=0.5 ** (np.arange(len(a)) / _HALF_LIFE)
            )
            for a, b, top in zip(informed, uninformed, most, strict=True)
        ]
    )


def _suits_age(text: str, age: int) -> float:
    return float(np.exp(-abs(lexicon.reading_age(text) - age) / _AGE_TOLERANCE))
