"""The part of a place that a composition sees, and the scenery that stands in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from random import Random

from fairycraft.book.composition import Composition
from fairycraft.painting.collage.art import Place, drawing, gallery, place_named

HEIGHT = 1000  # of every picture, in drawing units

_GAP, _EMPTY_SLOT, _SILL, _SMALL = 16, 110, 88, 100  # centimetres
_MOST_SHRUNK, _MOST_SHRUNK_INDOORS = 0.45, 0.7


@dataclass(frozen=True)
class View:
    """Lengths are in centimetres from the foot of the scenery's middle, with y down.

    Scenery has its own fixed spots, so that a place is the same in every shot.
    """

    composition: Composition

    @cached_property
    def place(self) -> Place:
        return place_named(self.composition.place)

    @property
    def is_snowy(self) -> bool:
        return self.place.snowy or (self.composition.weather == "snow" and not self.place.walls)

    @property
    def left(self) -> float:
        return self.x(0)

    @property
    def right(self) -> float:
        return self.x(1)

    @property
    def top(self) -> float:
        return self.y(0)

    @property
    def bottom(self) -> float:
        return self.y(1)

    @property
    def ground(self) -> float:
        """Where the figures stand."""
        return max(self.y(self.composition.camera.ground), 20)

    def x(self, share: float) -> float:
        camera = self.composition.camera
        return camera.pan + (share - 0.5) * camera.span * self.composition.framing.aspect

    def y(self, share: float) -> float:
        return (share - self.composition.camera.back) * self.composition.camera.span

    def framed(self, svg: str) -> str:
        """From centimetres to drawing units."""
        scale = HEIGHT / self.composition.camera.span
        placing = f"scale({scale:.4f}) translate({-self.left:.1f} {-self.top:.1f})"
        return f'<g transform="{placing}">{svg}</g>'

    def random(self, purpose: object) -> Random:
        return Random(f"{self.composition.scenery_seed} {self.place.name} {purpose}")

    def across(self, top: float, bottom: float) -> str:
        """The outline of a band from side to side."""
        return (
            f"M{self.left - 5:.1f} {top:.1f}H{self.right + 5:.1f}V{bottom:.1f}H{self.left - 5:.1f}z"
        )

    def steps(self, step: float, margin: float = 0) -> range:
        """The multiples of `step` that are in sight."""
        return range(int((self.left - margin) // step) - 1, int((self.right + margin) // step) + 2)

    def scattered(self, purpose: str, step: float, margin: float) -> Iterator[tuple[float, Random]]:
        """Spots across the place, uneven but never bunched, each with its own randomness."""
        for n in self.steps(step, margin):
            random = self.random(f"{purpose} {n}")
            yield (n + random.uniform(-0.35, 0.35)) * step, random

    def is_under_words(self, left: float, top: float, right: float, bottom: float) -> bool:
        words = self.composition.framing.words
        return bool(
            words
            and left < self.x(words.right)
            and right > self.x(words.left)
            and top < self.y(words.bottom)
            and bottom > self.y(words.top)
        )

    def is_in_the_way(self, name: str, x: float, y: float, scale: float = 1) -> bool:
        """Whether a small piece would be taken for a part of the action that it is behind."""
        art, elements = drawing(name), self.composition.elements
        half, top = art.width * scale * 0.4, y - art.height * scale
        areas = (one.area for one in elements if one.relation != "mark")
        return bool(self.composition.camera.haze) and any(
            self.x(area.left) < x + half
            and x - half < self.x(area.right)
            and self.y(area.top) < y
            and top < self.y(area.bottom)
            for area in areas
        )

    def piece(self, name: str, x: float, y: float, scale: float = 1, variant: int = 0) -> str:
        """Nothing if it is out of sight. It shrinks to keep clear of words, or else gives way."""
        art = drawing(name, None, self.composition.scenery_seed + variant).whole.scaled(scale)
        words, half = self.composition.framing.words, art.width * 0.4
        if words and self.is_under_words(x - half, y - art.height, x + half, y):
            share = (y - self.y(words.bottom)) / art.height
            if share < (_MOST_SHRUNK_INDOORS if self.place.walls else _MOST_SHRUNK):
                return ""
            art = art.scaled(min(share, 1))
        return art.at(x, y) if self.left - art.width / 2 < x < self.right + art.width / 2 else ""

    def hung(self, name: str, x: float, y: float, scale: float = 1) -> str:
        """A piece that can be done without, and so gives way to words."""
        art = drawing(name)
        half, top = art.width * scale / 2, y - art.height * scale
        is_hidden = self.is_under_words(x - half, top + 14, x + half, y - 12)
        is_hidden |= art.width * scale < _SMALL and self.is_in_the_way(name, x, y, scale)
        return "" if is_hidden else self.piece(name, x, y, scale)

    def row(self, clear: tuple[float, float] | None = None) -> str:
        """The place's own pieces, less those that the action brings forward or hides."""
        staged = {one.prop.art for one in self.composition.elements if one.prop}
        svg = ""
        for n, (slot, x) in enumerate(self._slots()):
            if clear and clear[0] < x < clear[1]:
                continue
            above, _, below = slot.rpartition("/")
            if below and gallery()[below].role == "hung":
                above, below = below, ""
            if above and above not in staged and not self._is_covered(above, x, -_SILL - 40):
                under = drawing(below).height if below else 0
                svg += self.hung(above, x, -max(_SILL, under + 14))
            is_spare = (
                below not in staged or gallery()[below].outside or self.place.row.count(slot) > 2
            )
            if below and gallery()[below].role in ("held", "loose"):
                is_spare &= not self.is_in_the_way(below, x, 7)
            if below and is_spare and not self._is_covered(below, x, -70):
                variant = 0 if self.place.walls else sum(map(ord, str(round(x))))
                svg += self.piece(below, x, 7 + 3 * (n % 2), variant=variant)
        return svg

    def _is_covered(self, name: str, x: float, y: float) -> bool:
        """By a prop that reaches up to `y`, with which it would make a muddle."""
        width = drawing(name).width
        for one in self.composition.elements:
            art, area = one.prop and gallery().get(one.prop.art), one.area
            if art and art.role not in ("mark", "sky", "held") and self.y(area.top) < y:
                left, right = self.x(area.left), self.x(area.right)
                shared = min(right, x + width / 2) - max(left, x - width / 2)
                if shared > width * (0.08 if self.y(area.bottom) < 20 else 0.7):
                    return True
        return False

    def _slots(self) -> Iterator[tuple[str, float]]:
        """From the middle outwards. The row repeats if it must, and half of all books mirror it."""
        row, way = self.place.row, self.random("row").choice((-1, 1))
        if not row:
            return
        middle, reach = len(row) // 2, max(-self.left, self.right)
        start = -_width(row[middle]) / 2 if len(row) % 2 else 0
        turned = row[middle:] + row[:middle]
        for slots, side in ((turned, 1), (turned[::-1], -1)):
            edge = start
            for slot in cycle(slots):
                yield slot, way * (edge + side * _width(slot) / 2)
                edge += side * _width(slot)
                if abs(edge) > reach:
                    break


def _width(slot: str) -> float:
    widths = [drawing(name).width for name in slot.split("/") if name]
    is_tree = slot in gallery() and gallery()[slot].role == "landmark" and gallery()[slot].svg
    return max(widths, default=_EMPTY_SLOT) * (0.8 if is_tree else 1) + _GAP
