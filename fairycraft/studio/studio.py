"""What a running app shares: the models in memory, the job queue, the seeds and Undo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from random import Random

from fairycraft.studio.history import Histories
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.jobs import Jobs
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.toolbox import Toolbox


@dataclass(frozen=True)
class Studio:
    tools: Toolbox
    jobs: Jobs
    seeds: Random
    _histories: dict[str, Histories] = field(default_factory=dict)

    def histories(self, book: str) -> Histories:
        if book not in self._histories:
            self._histories.setdefault(book, Histories(from_shelf(book)))  # another thread may win
        return self._histories[book]

    def next_seed(self) -> int:
        """Each job has its own, so `--seed` repeats a whole visit, yet asking again gives more."""
        return self.seeds.getrandbits(32)

    def illustrate(
        self, book: str, subject: str | None, work: Callable[[Illustrating], object]
    ) -> str:
        """Queue work for the painter, and give the job's id."""
        folder, seed = from_shelf(book), self.next_seed()
        illustrating = partial(
            Illustrating,
            self.tools,
            folder,
            seed=seed,
            drafting=True,
            book_when_queued=folder.load(),
        )
        return self.jobs.start(
            "painting", book, lambda progress: work(illustrating(progress)), subject
        ).id
