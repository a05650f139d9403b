"""The six things measured about a candidate. Each is a share or a mean, so none rewards length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairycraft.book.model import Feature
from fairycraft.book.prose import sentences, words
from fairycraft.models.embedder import Embedder
from fairycraft.progress import Progress
from fairycraft.writing import lexicon
from fairycraft.writing.context import Logits
from fairycraft.writing.wording import wording
from fairycraft.writing.writer import Writer

Values = NDArray[np.float64]

_WINDOW_SENTENCES = 8  # the judged story starts at a multiple of this, so it stays cached
_WINDOW_TOKENS = 600
_SURPRISE = 3.0  # in nats: one lucky name must not decide a sentence
_COPIED = 1.0
_KINSHIP = 2.0  # what a cosine similarity of 1 is worth, in nats
# In tokens. A sentence ties itself to the story in its first words, so the model reads no more.
_HALF_LIFE, _OPENING = 16, 20
_VOICE = 10  # tokens, which are enough to tell a tale from a report
_AGE_TOLERANCE = 4.0
_ENOUGH_NEW_PAIRS, _ENOUGH_NEW_TOPICS = 0.9, 0.6
_REPEATED_SHARE = 0.75


@dataclass(frozen=True)
class Setting:
    """What a candidate must fit into."""

    before: str
    age: int
    after: str = ""

    def repeats(self, text: str) -> bool:
        """Whether any sentence of `text` has been said already, in the story or in `text`."""
        said, phrases = set(self._sentences), set(self._phrases)
        for sentence in sentences(text):
            own = _runs(sentence, 3)
            if _plain(sentence) in said or _share_in(own, phrases) >= _REPEATED_SHARE:
                return True
            said.add(_plain(sentence))
            phrases.update(own)
        return False

    def freshness(self, text: str) -> float:
        """How much of `text` neither the recent story nor `text` itself has said, from 0 to 1."""
        pairs, topics = _runs(text, 2), lexicon.content_words(text)
        new_pairs = len(set(pairs) - self._recent_pairs) / len(pairs) if pairs else 1
        new_topics = len(set(topics) - self._recent_topics) / len(topics) if topics else 0.5
        # A story must keep to its subject, so there is no prize for changing all of it.
        return (min(1, new_pairs / _ENOUGH_NEW_PAIRS) + min(1, new_topics / _ENOUGH_NEW_TOPICS)) / 2

    @property
    def whole(self) -> str:
        return f"{self.before} {self.after}"

    @cached_property
    def recent(self) -> list[str]:
        parts = sentences(self.before.strip())
        return parts[max(0, len(parts) // _WINDOW_SENTENCES - 1) * _WINDOW_SENTENCES :]

    @cached_property
    def names(self) -> set[str]:
        return {word.lower() for word in words(self.before) if word.istitle()}

    @cached_property
    def _sentences(self) -> set[tuple[str, ...]]:
        return set(map(_plain, sentences(self.before) + sentences(self.after)))

    @cached_property
    def _phrases(self) -> set[tuple[str, ...]]:
        return set(_runs(self.before, 3) + _runs(self.after, 3))

    @cached_property
    def _recent_topics(self) -> set[str]:
        return set(lexicon.content_words("".join(self.recent)))

    @cached_property
    def _recent_pairs(self) -> set[tuple[str, ...]]:
        return set(_runs("".join(self.recent), 2))


def measure(
    candidates: Sequence[str], setting: Setting, writer: Writer, embed: Embedder, progress: Progress
) -> dict[Feature, Values]:
    """Higher is better. A feature with nothing to go on is left out."""
    frames = wording()["frames"]
    spaced = [f" {text.strip()}" for text in candidates]

    def after(prompt: str, tokens: int = _OPENING) -> list[Logits]:
        prompts = [writer.vocabulary.document(prompt)] * len(candidates)
        return writer.likelihoods(prompts, spaced, progress, tokens)

    def after_story(parts: Sequence[str]) -> list[Logits]:
        story = writer.vocabulary.last("".join(parts).rstrip(), _WINDOW_TOKENS)
        return after(frames["story"] + story) if story else storybook

    storybook, neutral = after(frames["storybook"]), after(frames["neutral"], _VOICE)
    values: dict[Feature, ArrayLike] = {
        "diversity": list(map(setting.freshness, candidates)),
        "tale_likeness": [
            np.mean(a[: len(b)] - b) for a, b in zip(storybook, neutral, strict=True)
        ],
    }
    if setting.recent:
        without_last, with_story = after_story(setting.recent[:-1]), after_story(setting.recent)
        neighbours = "".join([*setting.recent[-2:], *sentences(setting.after)[:1]])
        kinship = embed(candidates) @ embed([neighbours])[0]
        ceilings = _ceilings(spaced, "".join(setting.recent), writer)
        on_subject = _gain(with_story, storybook, ceilings)
        in_the_moment = _gain(with_story, without_last, ceilings)
        values["coherence"] = on_subject + in_the_moment + _KINSHIP * kinship
    if lexicon.is_english(setting.before or " ".join(candidates)):
        values |= {
            "readability": [_suits_age(text, setting.age) for text in candidates],
            "sentiment": list(map(lexicon.warmth, candidates)),
            "simplicity": [lexicon.tale_word_share(text, setting.names) for text in candidates],
        }
    return {name: np.array(row, np.float64) for name, row in values.items()}


def _gain(informed: list[Logits], uninformed: list[Logits], ceilings: list[Values]) -> Values:
    """How much better each candidate is predicted when the model knows more."""
    return np.array(
        [
            np.average(
                np.clip(a - b, -_SURPRISE, most), weights=0.5 ** (np.arange(len(a)) / _HALF_LIFE)
            )
            for a, b, most in zip(informed, uninformed, ceilings, strict=True)
        ]
    )


def _ceilings(candidates: Sequence[str], story: str, writer: Writer) -> list[Values]:
    """The most that each token may gain. Copying is easy to predict, so it earns little."""
    told = set(pairwise(writer.vocabulary.encode(story)))
    pairs = (pairwise([-1, *writer.vocabulary.encode(text)[:_OPENING]]) for text in candidates)
    return [np.array([_COPIED if pair in told else _SURPRISE for pair in own]) for own in pairs]


def _suits_age(text: str, age: int) -> float:
    return float(np.exp(-abs(lexicon.reading_age(text) - age) / _AGE_TOLERANCE))


def _plain(text: str) -> tuple[str, ...]:
    return tuple(words(text.casefold().replace("’", "'")))


def _runs(text: str, length: int) -> list[tuple[str, ...]]:
    said = _plain(text)
    return [said[start : start + length] for start in range(len(said) - length + 1)]


def _share_in(items: list[tuple[str, ...]], known: set[tuple[str, ...]]) -> float:
    return sum(item in known for item in items) / len(items) if items else 0
