"""Batched decoding over a prefix cache: prompts share their beginning, which is read once."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple, Protocol

import numpy as np

from fairycraft.errors import FairyCraftError
from fairycraft.llm.llamacpp.context import (
    BRANCHES,
    PREFIX,
    Context,
    Logits,
    Snapshot,
    Tokens,
    entries,
)
from fairycraft.progress import Progress


class Sampler(Protocol):
    """Writes one text, a token or a few at a time."""

    max_tokens: int

    def sample(self, logits: Logits) -> Tokens:
        """The tokens that come next, or none when the text is finished."""


class Engine:
    """Not thread-safe: borrow it from the studio, which lends it to one job at a time."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._cache = PrefixCache(context)

    def generate(
        self, prompts: Sequence[Tokens], samplers: Sequence[Sampler], progress: Progress
    ) -> None:
        """Continue each prompt with what its sampler picks, until all are finished."""
        for group, shared in self._groups(prompts, [one.max_tokens for one in samplers], progress):
            unread = {branch: prompts[index][shared:] for branch, index in enumerate(group)}
            lengths = [shared] * len(group)
            with self._context.branches(len(group)):
                while unread:
                    batch = []
                    for branch, tokens in unread.items():
                        batch += entries(tokens, lengths[branch], branch, logits=1)
                        lengths[branch] += len(tokens)
                    rows = self._context.read(batch, progress)
                    unread = {
                        branch: tokens
                        for branch, row in zip(unread, rows, strict=True)
                        if (tokens := samplers[group[branch]].sample(row))
                    }

    def score(
        self, prompts: Sequence[Tokens], endings: Sequence[Tokens], progress: Progress
    ) -> list[Logits]:
        """The log-probability of every token of each ending, after its prompt."""
        scores = []
        for group, shared in self._groups(prompts, list(map(len, endings)), progress):
            batch = []
            for branch, index in enumerate(group):
                tokens = (prompts[index][shared:] + endings[index])[:-1]
                batch += entries(tokens, shared, branch, logits=len(endings[index]))
            with self._context.branches(len(group)):
                rows = self._context.read(batch, progress)
                scores += [
                    np.array([_log_probability(next(rows), token) for token in endings[index]], "f")
                    for index in group
                ]
        return scores

    def _groups(
        self, prompts: Sequence[Tokens], extras: Sequence[int], progress: Progress
    ) -> Iterator[tuple[list[int], int]]:
        """Cache the common prefix. Yield each group of prompts that fits, and its length."""
        if not prompts:
            return
        # Each branch reads at least its last token itself, to get logits of its own.
        shared = _common_length([prompt[:-1] for prompt in prompts])
        room = self._context.size - shared
        needs = [len(one) - shared + extra for one, extra in zip(prompts, extras, strict=True)]
        if max(needs) > room:
            raise FairyCraftError(
                "That is more text than the language model can read at once. Use a shorter passage."
            )
        self._cache.hold(prompts[0][:shared], progress)
        group: list[int] = []
        for index in range(len(prompts)):
            if len(group) == BRANCHES or sum(needs[n] for n in (*group, index)) > room:
                yield group, shared
                group = []
            group.append(index)
        yield group, shared


class _Saved(NamedTuple):
    tokens: Tokens
    snapshot: Snapshot


class PrefixCache:
    """What the model has read already, so that an edit costs only what follows it.

    Attention pays for every token in the context, wanted or not. So the context holds one prefix,
    and the others (for writing, ranking and planning) are saved outside it.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._held: Tokens = []
        self._saved: list[_Saved] = []  # the most recently used last

    def hold(self, text: Tokens, progress: Progress) -> None:
        """Make the prefix sequence hold exactly `text`."""
        known = _common_length([self._held, text])
        nearest = max(self._saved, key=lambda one: _nearness(one.tokens, text), default=None)
        if nearest and (recalled := _common_length([nearest.tokens, text])) > known:
            self._save()
            self._held = []  # a restore that fails leaves the sequence empty
            self._context.restore(nearest.snapshot)
            self._held, known = list(nearest.tokens), recalled
        elif known * 2 <= len(self._held):  # another text, not an edit
            self._save()
        del self._held[self._context.forget(PREFIX, keep=known) :]
        while unread := text[len(self._held) :][: self._context.batch_size]:
            progress.check()
            self._context.decode(entries(unread, len(self._held), PREFIX, logits=0))
            self._held += unread

    def _save(self) -> None:
        """Keep the prefix held now, in place of its earlier versions."""
        same = next((one for one in self._saved if one.tokens == self._held), None)
        saved = same or _Saved(list(self._held), self._context.snapshot())
        others = [one for one in self._saved if not _supersedes(saved.tokens, one.tokens)]
        self._saved = [*others, saved]
        while sum(len(one.tokens) for one in self._saved) > self._context.size:
            del self._saved[0]


def _common_length(texts: Sequence[Tokens]) -> int:
    columns = zip(*texts, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))


def _nearness(tokens: Tokens, text: Tokens) -> tuple[int, int]:
    """Of two that share as much with `text`, the shorter is quicker to restore."""
    return _common_length([tokens, text]), -len(tokens)


def _supersedes(new: Tokens, old: Tokens) -> bool:
    """Whether `old` can be dropped: the two begin alike for at least half of the longer one.

    It is kept if `new` is only its beginning, since the rest may be wanted again.
    """
    shared = _common_length([new, old])
    return shared * 2 >= max(len(new), len(old)) and not shared == len(new) < len(old)


def _log_probability(logits: Logits, token: int) -> float:
    peak = logits.max()
    return float(logits[token] - peak - np.log(np.exp(logits - peak).sum()))
