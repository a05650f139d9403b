"""A page's picture as the layout sees it, and the ways to place one."""

from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from math import ceil, dist, floor
from pathlib import Path

import numpy as np
from PIL import Image

from fairycraft.book.composition import Element, Framing
from fairycraft.book.images import STORED_FORMATS
from fairycraft.publishing.colours import Pixels, hex_of, rgb_of
from fairycraft.publishing.document import Box, PictureFrame

_THUMBNAIL = 128
_UNPAINTED = np.full((8, 8, 3), 240, np.uint8)


@dataclass(frozen=True)
class Art:
    path: Path | None  # None keeps the place of a picture that is yet to be painted
    aspect: float
    alt: str = ""
    framing: Framing | None = None
    elements: tuple[Element, ...] = ()
    border: float = 0  # bare paper around the painting, as a share of its shorter side

    @property
    def thumbnail(self) -> Pixels:
        small = _thumbnail(self.path, self.path.stat().st_mtime_ns) if self.path else _UNPAINTED
        return small.astype(np.float32) / np.float32(255)

    @property
    def paper_colour(self) -> str | None:
        """What it fades to, if its edges are bare."""
        small = self.thumbnail
        rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
        is_bare = rim.std(axis=0).max() < 0.04 and rim.mean() > 0.8
        return hex_of(np.median(rim, axis=0)) if is_bare else None

    def whole(self, room: Box, down: float = 0.5, radius: float = 7) -> PictureFrame:
        """All of the picture, as large as `room` allows."""
        width = min(room.width, room.height * self.aspect)
        box = room.holding(width, width / self.aspect, down)
        return self._frame(box, box, radius)

    def filling(self, box: Box, down: float = 0.5, centred: bool = False) -> PictureFrame:
        """Cropped so that paint reaches every edge of `box`, keeping the main figure in view."""
        bare = 2 * self.border * min(self.aspect, 1)
        scale = max(box.width / (self.aspect - bare), box.height / (1 - bare))
        width, height = (self.aspect - bare) * scale, (1 - bare) * scale
        painted, across = box.holding(width, height, down), 0.5
        if not centred and (hero := self._hero(painted)) and width > box.width + 1:
            aside = hero.x + hero.width / 2 - (box.x + box.width / 2)
            across = min(1, max(0, 0.5 + aside / (width - box.width)))
        return self._frame(box, box.holding(width, height, down, across).inset(-bare * scale / 2))

    def cameo(self, room: Box) -> PictureFrame:
        """The figures in a circle, or only the main one if they stand far apart."""
        side = min(room.width, room.height)
        box, unit = room.holding(side, side), Box(0, 0, self.aspect, 1)
        painted = unit.inset(self.border * min(self.aspect, 1))
        hero, most = self._hero(unit) or painted, min(painted.width, painted.height)
        figures = [unit.part(one.area) for one in self.elements if one.face]
        if figures and (together := reduce(Box.around, figures)).width < 0.9 * most:
            hero = together
        seen = min(most, max(0.6 * most, 1.25 * max(hero.width, hero.height)))
        x, y, *_ = hero.holding(seen, seen)
        x = min(max(x, painted.x), painted.right - seen)
        y = min(max(y, painted.y), painted.bottom - seen)
        scale = side / seen
        image = Box(box.x - x * scale, box.y - y * scale, self.aspect * scale, scale)
        return self._frame(box, image, side / 2)

    def scenery(self, box: Box) -> PictureFrame | None:
        """The half of a spread that was left for words, filling `box`, if nothing stands in it."""
        if not (self.elements and self.framing and self.framing.gutter and self.framing.words):
            return None
        is_right = self.framing.words.left >= 0.5
        both = box._replace(x=box.x - is_right * box.width, width=2 * box.width)
        frame = replace(self.filling(both, centred=True), box=box, alt="")
        is_empty = not any(box.overlap(frame.image.part(one.area)) for one in self.elements)
        return frame if is_empty else None

    @property
    def suits_a_cameo(self) -> bool:
        """Whether its cameo shows a face, and cuts through none."""
        frame = self.cameo(Box(0, 0, 1, 1))
        seen = [face for face in self.faces(frame) if face.overlap(frame.box)]
        corners = (
            (x, y) for face in seen for x in (face.x, face.right) for y in (face.y, face.bottom)
        )
        return bool(seen) and all(dist(corner, (0.5, 0.5)) <= 0.52 for corner in corners)

    def lost_in(self, box: Box) -> float:
        """The share of the picture that the shape of `box` would crop away."""
        ratio = self.aspect * box.height / box.width
        return 1 - min(ratio, 1 / ratio)

    def faces(self, frame: PictureFrame) -> list[Box]:
        return [frame.image.part(one.face) for one in self.elements if one.face]

    def under(self, box: Box, frame: PictureFrame, background: str) -> Pixels:
        """What shows in `box`, where the picture lies in `frame` on a page of that colour."""
        small, image, seen = self.thumbnail, frame.image, frame.box
        rows, columns = small.shape[:2]
        step = max(image.width / columns, box.width / _THUMBNAIL, box.height / _THUMBNAIL)
        xs = np.arange(floor(box.x / step), ceil(box.right / step) + 1) * step
        ys = np.arange(floor(box.y / step), ceil(box.bottom / step) + 1) * step
        column = ((xs - image.x) / image.width * columns).astype(int).clip(0, columns - 1)
        row = ((ys - image.y) / image.height * rows).astype(int).clip(0, rows - 1)
        inside = np.outer((seen.y <= ys) & (ys <= seen.bottom), (seen.x <= xs) & (xs <= seen.right))
        return np.where(inside[..., None], small[np.ix_(row, column)], rgb_of(background))

    def _hero(self, image: Box) -> Box | None:
        figures = [one for one in self.elements if one.face] or self.elements
        boxes = (image.part(one.area) for one in figures)
        return max(boxes, key=lambda box: box.width * box.height, default=None)

    def _frame(self, box: Box, image: Box, radius: float = 0) -> PictureFrame:
        return PictureFrame(self.path.name if self.path else "", self.alt, box, image, radius)


@lru_cache(maxsize=1000)
def _thumbnail(path: Path, _changed: int) -> np.ndarray:
    try:
        with Image.open(path, formats=STORED_FORMATS) as image:
            image.thumbnail((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BOX, reducing_gap=1)
            return np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError, ValueError):  # the export names it, when it comes to encode it
        return _UNPAINTED
