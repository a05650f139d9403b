"""Sample, sift, rank and pick: how every suggestion is made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairycraft.book.model import Feature
from fairycraft.book.prose import words
from fairycraft.errors import FairyCraftError
from fairycraft.models.embedder import Embedder
from fairycraft.progress import Progress
from fairycraft.writing import ranking
from fairycraft.writing.choosers import Steer
from fairycraft.writing.context import Tokens
from fairycraft.writing.features import Setting, measure
from fairycraft.writing.ranking import Suggestion
from fairycraft.writing.suitability import unfit_words
from fairycraft.writing.wishes import Effort
from fairycraft.writing.writer import Draft, Writer

_ROUNDS = 4
_TEMPERATURE, _BOLDER = 0.7, 0.1  # each further round is a little bolder
_SAME_MEANING = 0.85  # cosine similarity
_AIM_SPAN = 0.25


class NoSuggestion(FairyCraftError):
    """Every candidate of every round was dropped."""


@dataclass(frozen=True)
class Commission:
    """A piece of text to be written, and how to tell a usable draft of it."""

    prompt: Tokens
    setting: Setting
    most_tokens: int
    is_finished: Callable[[str], bool]
    tidy: Callable[[Draft], str | None]  # None refuses the draft
    steers: Sequence[Steer]
    openers: Sequence[str] = ("",)  # the candidates take turns to begin with these
    subjects: str = ""  # the writer's own words from outside the story, such as its title
    aim: str = ""  # a meaning to stay close to
    aim_share: float = 0.5  # of the score


@dataclass(frozen=True)
class CoWriter:
    writer: Writer
    embed: Embedder
    weights: Mapping[Feature, float]
    random: np.random.Generator
    progress: Progress

    def write(self, commission: Commission, effort: Effort) -> list[Suggestion]:
        """The best candidates that differ in meaning, best first."""
        texts: list[str] = []
        for attempt in range(_ROUNDS):
            fresh = self.sample(commission, effort, _TEMPERATURE + attempt * _BOLDER)
            texts = list(dict.fromkeys(texts + fresh))
            if len(self._distinct(texts, effort.shown)) == effort.shown:
                break
        if not texts:
            raise NoSuggestion(
                "Nothing that the co-writer came up with was new, to the point and fit for "
                "children. Try again, change a few words, or say what should happen."
            )
        scored = self._aimed(self.judge(texts, commission.setting), commission)
        by_text = {one.text: one for one in sorted(scored, key=lambda one: -one.score)}
        return [by_text[text] for text in self._distinct(list(by_text), effort.shown)]

    def sample(
        self, commission: Commission, effort: Effort, temperature: float = _TEMPERATURE
    ) -> list[str]:
        """One batch of usable candidates, unranked."""
        story = f"{commission.subjects} {commission.setting.whole}"

        def show(texts: list[str]) -> None:
            self.progress.drafts = tuple("" if unfit_words(text, story) else text for text in texts)

        openers = [
            commission.openers[n % len(commission.openers)] for n in range(effort.candidates)
        ]
        drafts = self.writer.draft(
            commission.prompt,
            openers,
            self.random,
            self.progress,
            temperature=temperature,
            most_tokens=commission.most_tokens,
            is_finished=commission.is_finished,
            steers=commission.steers,
            watch=show if effort.streamed else None,
        )
        tidied = map(commission.tidy, drafts)
        return [text for text in tidied if text and not unfit_words(text, story)]

    def judge(self, texts: Sequence[str], setting: Setting) -> list[Suggestion]:
        """The texts, scored, in their own order."""
        if not texts:
            return []
        measured = measure(texts, setting, self.writer, self.embed, self.progress)
        return ranking.score(texts, measured, self.weights)

    def assess(self, texts: Sequence[str], setting: Setting) -> list[Suggestion | None]:
        """Anyone's texts, scored in their own order; None for what would never be suggested."""
        fit = [
            n
            for n, text in enumerate(texts)
            if words(text) and not setting.repeats(text) and not unfit_words(text, setting.whole)
        ]
        scored = dict(zip(fit, self.judge([texts[n] for n in fit], setting), strict=True))
        return [scored.get(n) for n in range(len(texts))]

    def _aimed(self, scored: list[Suggestion], commission: Commission) -> list[Suggestion]:
        if not commission.aim:
            return scored
        nearness = self.embed([one.text for one in scored]) @ self.embed([commission.aim])[0]
        share = commission.aim_share
        return [
            replace(one, score=float((1 - share) * one.score + share * near))
            for one, near in zip(scored, ranking.scale(nearness, _AIM_SPAN), strict=True)
        ]

    def _distinct(self, texts: list[str], count: int) -> list[str]:
        """The first `count` texts that do not mean the same as one before them."""
        if count == 1:
            return texts[:1]
        vectors = self.embed(texts)
        kept: list[int] = []
        for n, vector in enumerate(vectors):
            if not np.any(vectors[kept] @ vector > _SAME_MEANING):
                kept.append(n)
        return [texts[n] for n in kept[:count]]
