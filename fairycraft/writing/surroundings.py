"""The story around a candidate, and whether the candidate says anything new."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from fairycraft.book.prose import ends_sentence, sentences, words
from fairycraft.writing.lexicon import content_words

Phrase = tuple[str, ...]

_WINDOW_SENTENCES = 8  # the recent story starts at a multiple of this, so that it stays cached
_ENOUGH_NEW_PAIRS, _ENOUGH_NEW_TOPICS = 0.9, 0.6
_REPEATED_SHARE = 0.75
_CALLED_OUT = re.compile('["“”«»„!]')


@dataclass(frozen=True)
class Surroundings:
    before: str
    age: int
    after: str = ""

    @property
    def whole(self) -> str:
        return f"{self.before} {self.after}"

    @cached_property
    def recent(self) -> list[str]:
        """The last 8 to 15 sentences."""
        parts = sentences(self.before.strip())
        return parts[max(0, len(parts) // _WINDOW_SENTENCES - 1) * _WINDOW_SENTENCES :]

    @cached_property
    def names(self) -> set[str]:
        return {word.lower() for word in words(self.before) if word.istitle()}

    def repeats(self, text: str) -> bool:
        """Whether most of `text` has been said already, other than as a refrain."""
        phrases, stale = set(self._phrases), 0
        for sentence in self._without_refrains(text):
            own = _phrases_of(sentence)
            if _share_in(own, phrases) >= _REPEATED_SHARE:
                stale += len(words(sentence))
            phrases.update(own)
        return stale * 2 >= len(words(text))

    def freshness(self, text: str) -> float:
        """How much of `text` neither the recent story nor `text` itself has said, from 0 to 1."""
        if not (text := "".join(self._without_refrains(text))):
            return 1
        pairs, topics = _runs(text, 2), content_words(text)
        new_pairs = len(set(pairs) - self._recent_pairs) / len(pairs) if pairs else 1
        new_topics = len(set(topics) - self._recent_topics) / len(topics) if topics else 0.5
        # A story must keep to its subject, so there is no prize for changing all of it.
        return (min(1, new_pairs / _ENOUGH_NEW_PAIRS) + min(1, new_topics / _ENOUGH_NEW_TOPICS)) / 2

    def _without_refrains(self, text: str) -> list[str]:
        return [one for n, one in enumerate(sentences(text)) if not self._is_refrain(one, n == 0)]

    def _is_refrain(self, sentence: str, is_first: bool) -> bool:
        """Said before, but not just now; and called out, recurring, or begun by the writer."""
        own = _phrases_of(sentence)
        if _share_in(own, set(self._phrases)) < _REPEATED_SHARE:
            return False
        if is_first and self.recent and not ends_sentence(self.before):
            return True
        neighbours = _phrases_of("".join([*self.recent[-1:], *sentences(self.after)[:1]]))
        if _share_in(own, set(neighbours)) >= _REPEATED_SHARE:
            return False
        return _share_in(own, self._memorable) >= _REPEATED_SHARE

    @cached_property
    def _memorable(self) -> set[Phrase]:
        called_out = " ".join(filter(_CALLED_OUT.search, sentences(self.whole)))
        return {*_phrases_of(called_out), *(one for one, n in self._phrases.items() if n > 1)}

    @cached_property
    def _phrases(self) -> Counter[Phrase]:
        return Counter(_phrases_of(self.before) + _phrases_of(self.after))

    @cached_property
    def _recent_topics(self) -> set[str]:
        return set(content_words("".join(self.recent)))

    @cached_property
    def _recent_pairs(self) -> set[Phrase]:
        return set(_runs("".join(self.recent), 2))


def _phrases_of(text: str) -> list[Phrase]:
    """Each sentence's runs of three words, or the whole of a shorter one."""
    return [run for one in sentences(text) for run in _runs(one, min(3, len(words(one)) or 1))]


def _runs(text: str, length: int) -> list[Phrase]:
    said = tuple(words(text.casefold().replace("’", "'")))
    return [said[start : start + length] for start in range(len(said) - length + 1)]


def _share_in(items: list[Phrase], known: set[Phrase]) -> float:
    return sum(item in known for item in items) / len(items) if items else 0
