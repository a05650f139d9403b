"""The interface of every painter. `engines` says which optional abilities each one has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple

from PIL.Image import Image

from fairycraft.book.picture import PictureRequest
from fairycraft.errors import FairyCraftError
from fairycraft.painting.latents import LatentPainter
from fairycraft.progress import Progress

Ability = Literal[
    "references",  # locked characters are painted from their pictures
    "cutouts",  # `paint` is instead given locked characters' cut-outs, and shows them as they are
    "inpainting",  # `inpaint`
    "drafts",  # `draft` and `finish`
    "injection",  # identity injection, through `in_latent_space`
    "textual_inversion",  # likewise; a loaded model may still refuse, as FLUX.2 klein does
    "vector_art",  # a request gives the same picture at any size, within its style's margin
]

References = Mapping[str, Sequence[Path]]  # pictures of locked characters, by name
NO_REFERENCES: References = MappingProxyType({})


class MissingAbility(FairyCraftError):
    def __init__(self) -> None:
        super().__init__(
            "Deep locks and repainting a part need a diffusion painter. Fetch one on the "
            "Models page, or with `fairycraft models get recommended`."
        )


class Draft(NamedTuple):
    """A quickly decoded picture, and the latents from which it can be decoded in full."""

    picture: Image
    latent: bytes


class Painter(ABC):
    @property
    @abstractmethod
    def side(self) -> int:
        """Of the square picture that it paints best."""

    @abstractmethod
    def fits(self, prompt: str) -> bool:
        """Whether the painter reads all of `prompt`."""

    @abstractmethod
    def paint(
        self, request: PictureRequest, progress: Progress, references: References = NO_REFERENCES
    ) -> Image:
        """An RGB picture of `request.size`. The same request gives the same picture."""

    @abstractmethod
    def img2img(self, picture: Image, request: PictureRequest, progress: Progress) -> Image:
        """`picture`, at its own size, in the book's style."""

    def inpaint(
        self, picture: Image, mask: Image, request: PictureRequest, progress: Progress
    ) -> Image:
        """`picture`, painted again where `mask` is light. Where it is black, no pixel changes."""
        raise MissingAbility

    def draft(self, request: PictureRequest, progress: Progress) -> Draft | None:
        """None if it cannot make one now, so that the caller paints in full."""
        return None

    def finish(self, latent: Path, size: tuple[int, int], progress: Progress) -> Image:
        """What `paint` would have given, from a file that holds a draft's `latent`."""
        raise MissingAbility

    def in_latent_space(self) -> LatentPainter:
        raise MissingAbility
