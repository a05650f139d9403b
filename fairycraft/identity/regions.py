"""The part of a picture that is one character's to repaint."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from fairycraft.identity.box import Box, Plane

Size = tuple[int, int]

_FEATHER = 0.2  # the share of the mask's radius over which it fades
_CLOSE_UP = 1.2  # times the mask: enough around it to show the painter the light and style


@dataclass(frozen=True)
class Region:
    box: Box
    is_face: bool = True  # else the box holds a whole pet or toy

    def mask(self, size: Size, regions: Iterable["Region"] = ()) -> Image.Image:
        """A soft oval, which fades out halfway to any other of `regions`."""
        own = self._oval.radial_distance(size)
        limit = np.ones_like(own)
        for other in regions:
            if other != self:
                limit = np.minimum(limit, other._oval.radial_distance(size))
        return as_mask((limit - own) / _FEATHER)

    def close_up(self, size: Size) -> tuple[int, int, int, int]:
        """Around the whole mask and inside the picture; a square, if there is room for one."""
        oval = self._oval
        side = max(1, round(_CLOSE_UP * max(oval.right - oval.left, oval.bottom - oval.top)))
        left, top = (
            max(0, min(round(middle - side / 2), length - side))
            for middle, length in zip(oval.centre, size, strict=True)
        )
        return left, top, min(left + side, size[0]), min(top + side, size[1])

    @property
    def _oval(self) -> Box:
        (x, y), box = self.box.centre, self.box
        if self.is_face:  # with the hair, which is most of a likeness at picture-book size
            y, across, down = y - 0.1 * box.side, 0.8 * box.side, 0.9 * box.side
        else:  # with the corners, where ears and paws are
            across, down = 0.75 * (box.right - box.left), 0.75 * (box.bottom - box.top)
        return Box.around(x, y, across, down)


def as_mask(cover: Plane) -> Image.Image:
    return Image.fromarray(np.round(255 * cover.clip(0, 1)).astype(np.uint8))
