"""A picture, and the request that made it."""

from collections.abc import Collection, Iterator
from functools import reduce
from typing import Literal, Self

from pydantic import Field, field_validator

from fairycraft.book.character import LOST_LOCK, Character
from fairycraft.book.composition import Composition, Framing
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Edges, FileName, Frozen, Settings
from fairycraft.book.traces import request_without

_MOST_OBLONG = 4

Shape = Literal["square", "landscape", "portrait"]


class PictureRequest(Frozen):
    """All that a painter is told, and so all that is needed to paint the picture again."""

    painter: str
    prompt: str
    scene: Scene
    figures: tuple[Character, ...]  # the scene's characters, in its order
    style: str
    seed: int
    size: tuple[int, int]
    settings: Settings = Field(default_factory=dict)
    framing: Framing | None = None
    composition: Composition | None = None
    arranged: bool = False  # drawn from a change by hand; the next such change replaces it
    # For work on an earlier picture, `base`.
    work: Literal["paint", "restyle", "retouch", "likeness"] = "paint"
    base: FileName | None = None
    mask: FileName | None = None  # light where the writer brushed
    boxes: dict[str, Edges] = Field(default_factory=dict)  # where the writer says each figure is
    missed: tuple[str, ...] = ()  # the names of those whose likeness could not be added

    @field_validator("size")
    @classmethod
    def _is_page_shaped(cls, size: tuple[int, int]) -> tuple[int, int]:
        """An export draws a collage again in these proportions, however absurd."""
        if not 0 < max(size) <= min(size) * _MOST_OBLONG:
            raise ValueError("no picture has this size")
        return size

    @property
    def has_lost_lock(self) -> bool:
        """If so, it would no longer give the same picture."""
        return any(figure.lock == LOST_LOCK for figure in self.figures)

    def after(self, work: Self) -> Self:
        """This request, with what later work on its picture has brought up to date."""
        if work.work == "restyle":
            return self.but(style=work.style)
        if work.work == "likeness":
            done = (one for one in work.figures if one.lock and one.name not in work.missed)
            redrawn = {figure.name: figure for figure in done}
            return self.but(figures=[redrawn.get(one.name, one) for one in self.figures])
        return self

    @property
    def shape(self) -> Shape:
        across, down = self.size
        return "square" if across == down else "landscape" if across > down else "portrait"


class Picture(Frozen):
    file: FileName
    request: PictureRequest | None  # None for the writer's own picture
    label: str  # who made it, as shown to the writer and in the colophon
    credit: str = ""  # attribution that every export must carry
    non_commercial: tuple[str, ...] = ()  # ids of the models used that forbid selling it
    alt: str = ""
    source: str = ""  # `Page.source` when it was made
    kept_for: str = ""  # `Book.picture_source` when the writer said that it still fits

    @property
    def is_own(self) -> bool:
        """Whether the writer supplied it or reworked it."""
        return not self.request or bool(self.request.base)

    @property
    def files(self) -> Iterator[str]:
        """Its own, and those that it was made from."""
        yield self.file
        if self.request:
            yield from filter(None, (self.request.base, self.request.mask))

    def keeping_locks(self, portraits: Collection[str]) -> Self:
        """Without a trace of any lock but those on these portraits."""

        def is_lost(figure: Character) -> bool:
            lock = figure.lock
            return lock is not None and lock.portraits[0] not in portraits and lock != LOST_LOCK

        if not (request := self.request) or not any(map(is_lost, request.figures)):
            return self
        return self.but(request=reduce(request_without, filter(is_lost, request.figures), request))
