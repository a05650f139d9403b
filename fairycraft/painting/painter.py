"""What every painter can do."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, Protocol

from PIL.Image import Image

from fairycraft.book.model import PictureRequest
from fairycraft.progress import Progress

References = Mapping[str, Sequence[Path]]  # pictures of locked characters, by name
NO_REFERENCES: References = MappingProxyType({})


class Draft(NamedTuple):
    """A picture that is good enough for the screen, and what it can be finished from."""

    picture: Image
    latent: bytes


class Painter(Protocol):
    @property
    def side(self) -> int:
        """Of the square picture that it paints best."""

    def fits(self, prompt: str) -> bool:
        """Whether the painter reads all of `prompt`."""

    def paint(
        self, request: PictureRequest, progress: Progress, references: References = NO_REFERENCES
    ) -> Image:
        """An RGB picture of `request.size`. The same request gives the same picture."""

    def img2img(self, picture: Image, request: PictureRequest, progress: Progress) -> Image:
        """`picture`, at its own size, in the book's look."""
