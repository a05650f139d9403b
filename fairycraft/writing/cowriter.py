"""Sample, sift, rank and pick: how every suggestion is made."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairycraft.book.model import Feature
from fairycraft.book.prose import words
from fairycraft.errors import FairyCraftError
from fairycraft.llm.protocol import Completion, LanguageModel, Prompt, Sampling, Scorer
from fairycraft.models.embedder import Embedder
from fairycraft.progress import Progress
from fairycraft.writing import features, ranking, suitability
from fairycraft.writing.features import Values
from fairycraft.writing.ranking import Suggestion
from fairycraft.writing.requests import Effort
from fairycraft.writing.surroundings import Surroundings

_ROUNDS = 4
_ROUNDS_FOR_MORE = 2  # after these, one candidate is enough
_BOLDER = 0.1  # each further round's temperature is this much higher
_MERIT_SPAN = 0.25
_VERSE_SHARE = 0.6  # of the score


class NoSuggestion(FairyCraftError):
    """Every candidate of every round was dropped."""


@dataclass(frozen=True)
class Task:
    """A piece of text to be written, and how to tell a usable and a good candidate for it."""

    prompt: Prompt
    sampling: Sampling
    clean: Callable[[Completion], str | None]  # None refuses the candidate
    surroundings: Surroundings
    merit: Callable[[Sequence[str]], Values] | None = None  # how well each does what was asked
    merit_share: float = 0.5  # of the score
    same_meaning: float = 0.85  # the cosine similarity above which only the better is shown
    lead: str = ""  # the writer's last word, with which `clean` begins each candidate
    verse: Callable[[str], float] | None = None  # in a rhyming book, how well each rhymes and scans


@dataclass(frozen=True)
class CoWriter:
    llm: LanguageModel
    embed: Embedder
    weights: Mapping[Feature, float]
    random: np.random.Generator
    progress: Progress

    def write(self, task: Task, effort: Effort) -> list[Suggestion]:
        """The best candidates that differ in meaning, best first."""
        texts: list[str] = []
        for attempt in range(_ROUNDS):
            for size in effort.batches:
                texts = list(dict.fromkeys(texts + self.sample(task, size, attempt * _BOLDER)))
                distinct = self._distinct(texts, task, effort.shown)
                keeping = [text for text in distinct if text.startswith(task.lead)]
                self.progress.ready = tuple(text.removeprefix(task.lead) for text in keeping)
            if len(distinct) >= (effort.shown if attempt + 1 < _ROUNDS_FOR_MORE else 1):
                break
        if not texts:
            raise NoSuggestion(
                "Nothing that the co-writer came up with was new, to the point and fit for "
                "children. Try again, change a few words, or say what should happen."
            )
        scored = self.judge(texts, task.surroundings, effort.scored)
        if task.merit:
            merits = ranking.scale(task.merit(texts), _MERIT_SPAN)
            scored = _blended(scored, merits, task.merit_share)
        if task.verse:
            verses = [task.verse(text.removeprefix(task.lead)) for text in texts]
            scored = _blended(scored, verses, _VERSE_SHARE)
        by_text = {one.text: one for one in sorted(scored, key=lambda one: -one.score)}
        best = self._distinct(list(by_text), task, effort.shown)
        return [_without_lead(by_text[text], task.lead) for text in best]

    def sample(self, task: Task, count: int, bolder: float = 0) -> list[str]:
        """The usable ones among so many candidates, unranked."""
        story = task.surroundings.whole

        def show(growing: list[Completion]) -> None:
            texts = (one.text for one in growing)
            self.progress.drafts = tuple(t for t in texts if not suitability.flagged(t, story))

        sampling = replace(
            task.sampling,
            temperature=task.sampling.temperature + bolder,
            seed=int(self.random.integers(2**32)),
        )
        completions = self.llm.generate([task.prompt] * count, sampling, self.progress, show)
        self.progress.drafts = ()
        texts = list(filter(None, map(task.clean, completions)))
        return suitability.fit_for_children(self.llm, texts, story, self.progress)

    def judge(
        self, texts: Sequence[str], surroundings: Surroundings, scored: bool = True
    ) -> list[Suggestion]:
        """The texts, with their features and scores, in their own order."""
        if not texts:
            return []
        scorer = self.llm if scored and isinstance(self.llm, Scorer) else None
        measured = features.measure(texts, surroundings, self.embed, scorer, self.progress)
        return ranking.score(texts, measured, self.weights)

    def assess(self, texts: Sequence[str], surroundings: Surroundings) -> list[Suggestion | None]:
        """Anyone's texts, scored in their own order; None for what would never be suggested."""
        new = [text for text in dict.fromkeys(texts) if words(text)]
        new = [text for text in new if not surroundings.repeats(text)]
        fit = suitability.fit_for_children(self.llm, new, surroundings.whole, self.progress)
        scored = {one.text: one for one in self.judge(fit, surroundings)}
        return list(map(scored.get, texts))

    def nearness(self, texts: Sequence[str], target: str) -> Values:
        """How close each text is to `target` in meaning, from -1 to 1."""
        return np.array(self.embed(texts) @ self.embed([target])[0], np.float64)

    def _distinct(self, texts: list[str], task: Task, count: int) -> list[str]:
        """The first `count` texts that do not mean the same as one before them."""
        if count == 1:
            return texts[:1]
        vectors = self.embed(texts)
        kept: list[int] = []
        for n, vector in enumerate(vectors):
            if not np.any(vectors[kept] @ vector > task.same_meaning):
                kept.append(n)
        return [texts[n] for n in kept[:count]]


def _without_lead(suggestion: Suggestion, lead: str) -> Suggestion:
    if suggestion.text.startswith(lead):
        return replace(suggestion, text=suggestion.text.removeprefix(lead))
    return replace(suggestion, replaces_before=lead)


def _blended(scored: list[Suggestion], values: Iterable[float], share: float) -> list[Suggestion]:
    """With that share of each score given to its value."""
    return [
        replace(one, score=float((1 - share) * one.score + share * value))
        for one, value in zip(scored, values, strict=True)
    ]
