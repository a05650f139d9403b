"""Setting one page of the story: its picture above, opposite or behind its words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from fairycraft.book.model import Layout as Arrangement
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.leaves import CREAM, RULE, Box, Leaf, Panel
from fairycraft.publishing.papers import Paper
from fairycraft.publishing.typesetting import Passage, flowed

_SMALLEST_TYPE = 12
_SMALLEST_PICTURE = 0.5  # of the height between the margins
_TALLEST_PANEL = 0.36
_MOST_CROP_ALONE, _MOST_CROP_BEHIND = 0.12, 0.25

_FLOWS_ON = "The words do not fit, and run on to a further page,"
_SMALLER = "The words are set smaller, to fit,"
_NO_ROOM_BEHIND = "The picture's shape, or the length of the words, rules out a full-page picture"
_CROPPED = "A picture of another shape than the paper is cropped, and may lose a figure,"


@dataclass(frozen=True)
class Matter:
    """What is to go on one page of the story."""

    number: int
    text: str
    art: Art | None
    arrangement: Arrangement

    @property
    def faces(self) -> bool:
        return self.arrangement == "facing" and bool(self.art and self.text)


@dataclass(frozen=True)
class Compositor:
    paper: Paper
    age: int

    @property
    def page(self) -> Box:
        return Box(0, 0, *self.paper.size)

    @property
    def full(self) -> Box:
        return self.page.inset(-self.paper.bleed)

    @property
    def live(self) -> Box:
        """Inside the margins, and clear of the page number."""
        box = self.page.inset(self.paper.margin)
        return box._replace(height=box.height - 8)

    def common_size(self, story: Sequence[Matter]) -> float:
        """One type size for the book: the largest at which four pages in five fit."""
        sizes = sorted(filter(None, (self._largest(matter) for matter in story if matter.text)))
        return sizes[len(sizes) // 5] if sizes else self._sizes[len(self._sizes) // 2]

    def set(self, matter: Matter, size: float) -> tuple[list[Leaf], list[str]]:
        """The page's leaves, and what had to give."""
        remarks = []
        if largest := self._largest(matter, size):
            leaves = self._fitted(matter, largest) or []
            remarks += [_SMALLER] if largest < size else []
        else:
            leaves = list(self._flowing(matter, size))
            remarks.append(_FLOWS_ON)
        if matter.art and matter.arrangement == "bleed":
            if not (plate := leaves[0].plate) or plate.box != self.full:
                remarks.append(_NO_ROOM_BEHIND)
            elif matter.art.lost_in(self.page) > _MOST_CROP_ALONE:
                remarks.append(_CROPPED)
        return [replace(leaf, page=matter.number) for leaf in leaves], remarks

    @property
    def _sizes(self) -> list[float]:
        best = (22 if self.age <= 5 else 18 if self.age <= 7 else 15) * self.paper.type_scale
        return list(range(round(best), round(_SMALLEST_TYPE * self.paper.type_scale) - 1, -1))

    @property
    def _column(self) -> Box:
        """For words alone, which want wider margins."""
        return self.live.inset(self.live.width * 0.05)

    def _largest(self, matter: Matter, limit: float = 99) -> float | None:
        sizes = (size for size in self._sizes if size <= limit)
        return next((size for size in sizes if self._fitted(matter, size)), None)

    @lru_cache(maxsize=20_000)  # noqa: B019 (after an edit, the other pages need no new fitting)
    def _fitted(self, matter: Matter, size: float) -> Sequence[Leaf] | None:
        art, text = matter.art, matter.text
        if art and not text:
            behind = matter.arrangement == "bleed"
            return [self._alone(art, _MOST_CROP_BEHIND if behind else _MOST_CROP_ALONE)]
        if art and not matter.faces:
            leaf = self._behind(art, text, size) if matter.arrangement == "bleed" else None
            leaf = leaf or self._above(art, text, size)
            return [leaf] if leaf else None
        passage = Passage(text, size, self._column.width)
        if not passage.fits(self._column.height):
            return None
        words = Leaf("story", words=(passage.within(self._column, 0.45),))
        return [words, self._alone(art)] if art else [words]

    def _flowing(self, matter: Matter, size: float) -> Iterator[Leaf]:
        text, art = matter.text, matter.art
        if art and not matter.faces:
            plate = art.whole(self.live._replace(height=self.live.height * _SMALLEST_PICTURE), 0)
            room = self.live.below(plate.box.bottom + size * 1.3)
            first, text = Passage(text, size, room.width).split(room.height)
            words = Passage(first, size, room.width).within(room, 0, "start")
            yield Leaf("story", plate=plate, words=(words,))
        for index, passage in enumerate(flowed(text, size, self.live)):
            yield Leaf("story", words=(passage.within(self.live, 0, "start"),))
            if art and matter.faces and index == 0:
                yield self._alone(art)

    def _alone(self, art: Art, most_crop: float = _MOST_CROP_ALONE) -> Leaf:
        fills = art.lost_in(self.page) <= most_crop
        return Leaf("story", plate=art.filling(self.full) if fills else art.whole(self.live))

    def _above(self, art: Art, text: str, size: float) -> Leaf | None:
        """The picture gives way to the words, which keep to its width while that is wide enough."""
        live, gap = self.live, size * 1.3
        for percent in range(100, round(100 * _SMALLEST_PICTURE) - 1, -2):
            picture = art.whole(live._replace(height=live.height * percent / 100)).box
            measure = picture.width if picture.width > 0.8 * live.width else live.width
            passage = Passage(text, size, measure)
            if passage.fits(live.height - picture.height - gap):
                height = picture.height + gap + passage.height
                # Pictures hang from the top margin, unless that leaves the page top-heavy.
                both = live.holding(live.width, height, 0 if height > 0.85 * live.height else 0.4)
                plate = art.whole(both._replace(height=picture.height))
                words = passage.within(both.below(plate.box.bottom + gap), 0)
                return Leaf("story", plate=plate, words=(words,))
        return None

    def _behind(self, art: Art, text: str, size: float) -> Leaf | None:
        room, padding = self.page.inset(self.paper.margin), size * 0.8
        passage = Passage(text, size, room.width - 2 * padding)
        tallest = self.page.height * _TALLEST_PANEL - 2 * padding
        if not passage.fits(tallest) or art.lost_in(self.page) > _MOST_CROP_BEHIND:
            return None
        words = replace(passage.within(room.inset(padding), 0 if art.has_sky else 1), middle=True)
        panel = Panel(words.box.inset(-padding), fill=CREAM, outline=RULE, radius=12)
        return Leaf("story", plate=art.filling(self.full), panels=(panel,), words=(words,))
