"""What identity injection and textual inversion need from a diffusion painter of any family.

Latents are (batch, channels, height, width), laid out like the picture, on the painter's device.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from PIL.Image import Image

from fairycraft.book.character import Character
from fairycraft.book.picture import PictureRequest
from fairycraft.book.schema import Settings
from fairycraft.progress import Progress

if TYPE_CHECKING:
    from torch import Tensor

    from fairycraft.painting.safety_checker import SafetyChecker

PLACEHOLDER = "<likeness>"  # the paper's S*: where a learned token goes in a prompt

Token = Sequence["Tensor"]  # for each text encoder, the (vectors, width) that PLACEHOLDER becomes


@dataclass(frozen=True)
class Step:
    """The state after one denoising step."""

    latents: "Tensor"
    source: "Tensor"  # the initial latents, noised to this step; clean after the last
    done: float  # the share of the steps


class DenoisingLoop(Protocol):
    """The VAE and the denoiser, under one conditioning."""

    @property
    def side(self) -> int:
        """Of the square picture that the painter was trained on."""

    @property
    def face_size(self) -> int:
        """The least side to which a close-up is enlarged."""

    @property
    def face_strength(self) -> float:
        """The noise level, as noise ÷ (noise + picture), that suits repainting a face."""

    @property
    def has_draft_decoder(self) -> bool:
        """Whether the `_draft` methods use a tiny VAE. If not, they are the same as the others."""

    def encode(self, picture: Image) -> "Tensor": ...

    def encode_draft(self, picture: Image) -> "Tensor": ...

    def decode_draft(self, latents: "Tensor") -> Image: ...

    def decode(self, latents: "Tensor") -> Image:
        """The picture in a batch of one. It has not been through the safety checker."""

    def denoise_face(
        self, latents: "Tensor", strength: float, seed: int, after_step: Callable[[Step], "Tensor"]
    ) -> "Tensor":
        """Add noise, then remove it step by step, going on from whatever `after_step` returns."""


class LatentPainter(Protocol):
    @property
    def id(self) -> str:
        """In models.toml. A token works only with the painter that learned it."""

    @property
    def settings(self) -> Settings:
        """Those of its entry in models.toml."""

    @property
    def safety_checker(self) -> "SafetyChecker": ...

    @property
    def accepts_portraits(self) -> bool:
        """Whether it can take a likeness from pictures, with no learned token."""

    def denoising(
        self,
        request: PictureRequest,
        portraits: Sequence[Path],
        token: Token | None,
        progress: Progress,
    ) -> AbstractContextManager[DenoisingLoop]:
        """Condition on the request's prompt, the portraits and the token, until the block ends.

        A token that does not fit the painter raises `FairyCraftError`.
        """

    def learn_token(
        self, character: Character, portraits: Sequence[Image], seed: int, progress: Progress
    ) -> Token:
        """Textual inversion. Raises `FairyCraftError` if the model's family does not allow it."""
