"""Many texts that share one remembered beginning, written or scored as one batch."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Protocol

import numpy as np

from fairycraft.errors import FairyCraftError
from fairycraft.models.llama import runs_on_gpu
from fairycraft.progress import Progress
from fairycraft.writing.context import BRANCHES, Context, Logits, Tokens, Weights, entries
from fairycraft.writing.trunk import Trunk, common_length

_GLANCE = 0.2  # seconds; on Windows, Ctrl+C cannot end a wait that has no limit

# Decodes these prompts, by index, as branches 0, 1, 2... that hold so many tokens already.
_Work = Callable[[Context, list[int], int], None]


class Chooser(Protocol):
    """Writes one text, a token or a few at a time."""

    most_tokens: int

    def choose(self, logits: Logits) -> Tokens:
        """The tokens that come next, or none when the text is finished."""


class Engine:
    """Not thread-safe: borrow it from the studio, which lends it to one job at a time."""

    def __init__(self, weights: Weights, size: int, threads: int) -> None:
        # A small model's steps are so short that cores sharing one mostly wait for each other.
        # Two teams, each with a context and half of the texts, never meet.
        teams = 2 if threads > 1 and weights.is_small and not runs_on_gpu() else 1
        self._contexts = [Context(weights, size) for _ in range(teams)]
        self._teams = ThreadPoolExecutor(teams, "writer")
        self._trunk = Trunk(self._contexts[0], room=size)
        self._size = size
        self._threads = threads

    def write(
        self, prompts: Sequence[Tokens], choosers: Sequence[Chooser], progress: Progress
    ) -> None:
        """Continue each prompt with what its chooser picks, until all are finished."""

        def write_group(context: Context, group: list[int], shared: int) -> None:
            unread = {branch: prompts[index][shared:] for branch, index in enumerate(group)}
            lengths = [shared] * len(group)
            while unread:
                batch = []
                for branch, tokens in unread.items():
                    batch += entries(tokens, lengths[branch], branch, logits=1)
                    lengths[branch] += len(tokens)
                unread = {
                    branch: tokens
                    for branch, row in zip(unread, context.read(batch, progress), strict=True)
                    if (tokens := choosers[group[branch]].choose(row))
                }

        self._share_out(write_group, prompts, [one.most_tokens for one in choosers], progress)

    def score(
        self, prompts: Sequence[Tokens], endings: Sequence[Tokens], progress: Progress
    ) -> list[Logits]:
        """The log-probability of every token of each ending, after its prompt."""
        scores = [np.empty(len(ending), np.float32) for ending in endings]

        def score_group(context: Context, group: list[int], shared: int) -> None:
            batch = []
            for branch, index in enumerate(group):
                tokens = (prompts[index][shared:] + endings[index])[:-1]
                batch += entries(tokens, shared, branch, logits=len(endings[index]))
            rows = context.read(batch, progress)
            for index in group:
                scores[index][:] = [_log_probability(next(rows), token) for token in endings[index]]

        self._share_out(score_group, prompts, list(map(len, endings)), progress)
        return scores

    def _share_out(
        self, work: _Work, prompts: Sequence[Tokens], extras: Sequence[int], progress: Progress
    ) -> None:
        """Read the prompts' common beginning once, then have each team do `work` on its share."""
        if not prompts:
            return
        # Each branch reads at least its last token itself, to get logits of its own.
        shared = common_length([prompt[:-1] for prompt in prompts])
        needs = [
            len(prompt) - shared + extra for prompt, extra in zip(prompts, extras, strict=True)
        ]
        if shared + max(needs) > self._size:
            raise FairyCraftError(
                "That is more text than the writer can read at once. Use a shorter passage."
            )
        contexts = self._contexts[: len(prompts)]
        contexts[0].use_threads(self._threads)
        self._trunk.hold(prompts[0][:shared], progress)
        for context in contexts[1:]:
            context.restore(self._trunk.snapshot())

        def take_share(team: int, context: Context) -> None:
            context.use_threads(self._threads // len(contexts))
            share = range(team, len(prompts), len(contexts))
            for group in _groups(share, needs, room=self._size - shared):
                with context.branches(len(group)):
                    work(context, group, shared)

        shares = [self._teams.submit(take_share, *team) for team in enumerate(contexts)]
        try:
            # For all of them, before one's failure frees the engine for another job.
            while wait(shares, _GLANCE).not_done:
                pass
        except KeyboardInterrupt:  # which only this thread hears
            progress.stop.set()
            wait(shares)
            raise
        for share in shares:
            share.result()


def _groups(indices: Sequence[int], needs: Sequence[int], room: int) -> Iterator[list[int]]:
    """The indices, in groups whose tokens fit in a context together."""
    group: list[int] = []
    for index in indices:
        if len(group) == BRANCHES or sum(needs[n] for n in (*group, index)) > room:
            yield group
            group = []
        group.append(index)
    yield group


def _log_probability(logits: Logits, token: int) -> float:
    peak = logits.max()
    return float(logits[token] - peak - np.log(np.exp(logits - peak).sum()))
