"""Many texts that share one remembered beginning, written or scored as one batch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.writing.context import BRANCHES, Context, Logits, Tokens, entries
from fairycraft.writing.trunk import Trunk, common_length


class Chooser(Protocol):
    """Writes one text, a token or a few at a time."""

    most_tokens: int

    def choose(self, logits: Logits) -> Tokens:
        """The tokens that come next, or none when the text is finished."""


class Engine:
    """Not thread-safe: borrow it from the studio, which lends it to one job at a time."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._trunk = Trunk(context)

    def write(
        self, prompts: Sequence[Tokens], choosers: Sequence[Chooser], progress: Progress
    ) -> None:
        """Continue each prompt with what its chooser picks, until all are finished."""
        for group in self._groups(prompts, [chooser.most_tokens for chooser in choosers]):
            members = [choosers[index] for index in group]
            texts = [prompts[index] for index in group]
            with self._branches(texts, progress) as shared:
                unread = {branch: text[shared:] for branch, text in enumerate(texts)}
                lengths = [shared] * len(group)
                while unread:
                    batch = []
                    for branch, tokens in unread.items():
                        batch += entries(tokens, lengths[branch], branch, logits=1)
                        lengths[branch] += len(tokens)
                    rows = self._context.read(batch, progress)
                    unread = {
                        branch: tokens
                        for branch, row in zip(unread, rows, strict=True)
                        if (tokens := members[branch].choose(row))
                    }

    def score(
        self, prompts: Sequence[Tokens], endings: Sequence[Tokens], progress: Progress
    ) -> list[Logits]:
        """The log-probability of every token of each ending, after its prompt."""
        scores: list[Logits] = []
        for group in self._groups(prompts, [len(ending) for ending in endings]):
            sizes = [len(endings[index]) for index in group]
            with self._branches([prompts[index] for index in group], progress) as shared:
                batch = []
                for branch, index in enumerate(group):
                    tokens = (prompts[index][shared:] + endings[index])[:-1]
                    batch += entries(tokens, shared, branch, logits=sizes[branch])
                targets = (token for index in group for token in endings[index])
                flat = list(map(_log_probability, self._context.read(batch, progress), targets))
            scores += np.split(np.array(flat, np.float32), np.cumsum(sizes)[:-1])
        return scores

    def _groups(self, prompts: Sequence[Tokens], extras: Sequence[int]) -> Iterator[list[int]]:
        """Indices of the prompts that fit in memory together, each with its extra tokens."""
        shared = _shared_length(prompts)
        group: list[int] = []
        used = shared
        for index, (prompt, extra) in enumerate(zip(prompts, extras, strict=True)):
            if len(prompt) + extra > self._context.size:
                raise FairyCraftError(
                    "That is more text than the writer can read at once. Use a shorter passage."
                )
            own = len(prompt) - shared + extra
            if len(group) == BRANCHES or used + own > self._context.size:
                yield group
                group, used = [], shared
            group.append(index)
            used += own
        if group:
            yield group

    @contextmanager
    def _branches(self, prompts: list[Tokens], progress: Progress) -> Iterator[int]:
        """Give sequences 0, 1, 2... the prompts' common beginning, and yield its length."""
        shared = _shared_length(prompts)
        self._trunk.hold(prompts[0][:shared], progress)
        try:
            for branch in range(len(prompts)):
                self._context.fork(branch)
            yield shared
        finally:
            for branch in range(len(prompts)):
                self._context.forget(branch)


def _shared_length(prompts: Sequence[Tokens]) -> int:
    """Each branch reads at least its last token itself, to get logits of its own."""
    return common_length([prompt[:-1] for prompt in prompts])


def _log_probability(logits: Logits, token: int) -> float:
    peak = logits.max()
    return float(logits[token] - peak - np.log(np.exp(logits - peak).sum()))
