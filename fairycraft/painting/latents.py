"""What identity injection and textual inversion need from a diffusion painter of any family.

Latents are (batch, channels, height, width), laid out like the picture, on the painter's device.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from PIL.Image import Image

from fairycraft.book.model import PictureRequest, Settings
from fairycraft.progress import Progress

if TYPE_CHECKING:
    from torch import Tensor

    from fairycraft.painting.screening import Screen

PLACEHOLDER = "<likeness>"  # the paper's S*: where a learned token goes in a prompt

Token = Sequence["Tensor"]  # for each text encoder, the (vectors, width) that PLACEHOLDER becomes


@dataclass(frozen=True)
class Step:
    """Where denoising has got to."""

    latents: "Tensor"
    source: "Tensor"  # what it began from, as noisy as `latents` now are; clean after the last step
    done: float  # the share of the steps


class Sitting(Protocol):
    """A painter with one prompt and one likeness before it."""

    @property
    def side(self) -> int:
        """Of the square picture that the painter was trained on."""

    @property
    def strength(self) -> float:
        """The share of the noise schedule that suits repainting a face."""

    @property
    def sketches(self) -> bool:
        """Whether `sketch` is quicker than `decode`, and rougher. If not, they are the same."""

    def encode(self, picture: Image) -> "Tensor": ...

    def sketch(self, latents: "Tensor") -> Image: ...

    def decode(self, latents: "Tensor") -> Image:
        """The picture in a batch of one. It has not been screened."""

    def redraw(
        self, latents: "Tensor", strength: float, seed: int, after_step: Callable[[Step], "Tensor"]
    ) -> "Tensor":
        """Add noise, then remove it step by step, going on from whatever `after_step` returns."""


class Lesson(Protocol):
    """A painter whose networks are frozen, so that only a token can learn."""

    @property
    def side(self) -> int: ...

    def encode(self, picture: Image) -> "Tensor": ...

    def embed(self, words: str) -> Token:
        """The painter's own vectors for `words`, one for each of their tokens, in float32."""

    def errors(self, latents: "Tensor", prompt: str, token: Token, seed: int) -> "Tensor":
        """The denoiser's squared error at each latent, differentiable with respect to `token`.

        Each picture in the batch gets its own noise and timestep, both drawn from `seed`.
        """


class LatentPainter(Protocol):
    @property
    def id(self) -> str:
        """In models.toml. A token means nothing to any painter but the one that learned it."""

    @property
    def settings(self) -> Settings:
        """Those of its entry in models.toml."""

    @property
    def screen(self) -> "Screen": ...

    @property
    def reads_portraits(self) -> bool:
        """Whether it can take a likeness from pictures, with no learned token."""

    def sitting(
        self,
        request: PictureRequest,
        portraits: Sequence[Path],
        token: Token | None,
        progress: Progress,
    ) -> AbstractContextManager[Sitting]:
        """Attend to the request's prompt and settings, and to a likeness. None of it outlasts this.

        A token that does not fit the painter raises `FairyCraftError`.
        """

    def lesson(self, progress: Progress) -> AbstractContextManager[Lesson]:
        """Raises `FairyCraftError` if this painter cannot learn a token."""
