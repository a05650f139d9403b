"""What the model has read already, so that an edit costs only what follows it.

Attention pays for every token in the context, wanted or not. So the context holds one text, and
the others (the story, the ranking frames, the scene examples) wait outside it as snapshots.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from fairycraft.progress import Progress
from fairycraft.writing.context import TRUNK, Context, Snapshot, Tokens, entries


class _Copy(NamedTuple):
    tokens: Tokens
    snapshot: Snapshot


class Trunk:
    def __init__(self, context: Context, room: int) -> None:
        """The waiting snapshots hold no more than `room` tokens together."""
        self._context = context
        self._room = room
        self._held: Tokens = []
        self._waiting: list[_Copy] = []  # the most recently used last

    def hold(self, text: Tokens, progress: Progress) -> None:
        """Make the trunk sequence hold exactly `text`."""
        known = common_length([self._held, text])
        nearest = max(self._waiting, key=lambda one: _nearness(one.tokens, text), default=None)
        if nearest and (recalled := common_length([nearest.tokens, text])) > known:
            self.snapshot()
            self._held = []  # a restore that fails leaves the trunk empty
            self._context.restore(nearest.snapshot)
            self._held, known = list(nearest.tokens), recalled
        elif known * 2 <= len(self._held):  # another text, not an edit
            self.snapshot()
        del self._held[self._context.forget(TRUNK, keep=known) :]
        while unread := text[len(self._held) :][: self._context.batch_size]:
            progress.check()
            self._context.decode(entries(unread, len(self._held), TRUNK, logits=0))
            self._held += unread

    def snapshot(self) -> Snapshot:
        """Of the text held now, which waits from here on in place of its earlier versions."""
        same = next((one for one in self._waiting if one.tokens == self._held), None)
        copy = same or _Copy(list(self._held), self._context.snapshot())
        others = [one for one in self._waiting if not _supersedes(copy.tokens, one.tokens)]
        self._waiting = [*others, copy]
        while sum(len(one.tokens) for one in self._waiting) > self._room:
            del self._waiting[0]
        return copy.snapshot


def common_length(texts: Sequence[Tokens]) -> int:
    columns = zip(*texts, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))


def _nearness(tokens: Tokens, text: Tokens) -> tuple[int, int]:
    """Of two that share as much with `text`, the shorter is quicker to restore."""
    return common_length([tokens, text]), -len(tokens)


def _supersedes(new: Tokens, old: Tokens) -> bool:
    """An edit does. A mere beginning does not, since the rest may be wanted again."""
    shared = common_length([new, old])
    return shared * 2 >= max(len(new), len(old)) and not shared == len(new) < len(old)
