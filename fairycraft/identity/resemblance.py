"""The check on each cycle of injection: is the face still there, and how like the portraits?"""

from collections.abc import Sequence
from math import dist, inf

import numpy as np
from PIL import Image
from skimage.color import rgb2lab

from fairycraft.identity.box import Box
from fairycraft.identity.colours import Lab
from fairycraft.identity.faces import FaceFinder
from fairycraft.identity.regions import Region

_SEARCHED = 160  # pixels
_GRID = 12  # coarse enough to forgive pose and brushwork; fine enough for hairline and glasses
_INSIDE = Box(0, 0, _GRID, _GRID).radial_distance((_GRID, _GRID)) < 1


class Resemblance:
    """Compares repainted versions of `close_up`, in which `region` lies, with the portraits."""

    def __init__(
        self,
        close_up: Image.Image,
        region: Region,
        portraits: Sequence[Image.Image],
        find_faces: FaceFinder,
    ) -> None:
        self._region, self._find_faces = region, find_faces
        # A finder that could not see the face to begin with cannot say that it has gone.
        self._findable = region.is_face and self._face_in(close_up) is not None
        self._portraits = [self._colour_grid(one, self._subject_of(one)) for one in portraits]

    def distance(self, close_up: Image.Image) -> float:
        """The mean difference of colour from the portraits; infinite if the face is lost."""
        subject = self._face_in(close_up) if self._findable else self._region.box
        if subject is None:
            return inf
        apart = self._colour_grid(close_up, subject) - self._portraits
        return float(np.linalg.norm(apart, axis=-1).mean())

    def _face_in(self, close_up: Image.Image) -> Box | None:
        was = self._region.box
        return next(
            (
                face
                for face in self._faces_in(close_up)
                if dist(face.centre, was.centre) < 0.3 * was.side
                and 0.7 < face.side / was.side < 1.4
            ),
            None,
        )

    def _faces_in(self, head: Image.Image) -> list[Box]:
        """A face that fills the picture is found as surely in a small copy, and far sooner."""
        small = head.copy()
        small.thumbnail((_SEARCHED, _SEARCHED))
        scale = head.width / small.width
        return [Box(*(edge * scale for edge in face)) for face in self._find_faces(small)]

    def _subject_of(self, portrait: Image.Image) -> Box:
        if not self._region.is_face:
            return Box(0, 0, *portrait.size)
        middle = Box.square(0.5 * portrait.width, 0.56 * portrait.height, 0.6 * min(portrait.size))
        return next(iter(self._faces_in(portrait)), middle)

    def _colour_grid(self, image: Image.Image, subject: Box) -> Lab:
        """The colours of a head, or of a pet, with its corners of background left out."""
        if self._region.is_face:
            x, y = subject.centre
            subject = Box.square(x, y - subject.side / 10, 1.2 * subject.side)
        colours: Lab = rgb2lab(image.crop(subject).resize((_GRID, _GRID), Image.Resampling.BOX))
        return colours[_INSIDE]
