"""What denoising is conditioned on: the prompt, reference pictures and a learned token."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL.Image import Image

from fairycraft.book.character import Character
from fairycraft.painting.latents import Token
from fairycraft.painting.painter import References
from fairycraft.painting.recipe import Recipe

MOST_SUBJECTS = 3


@dataclass(frozen=True)
class Subject:
    """One character's reference pictures, and the column of the picture that they apply to."""

    description: str
    files: Sequence[Path]
    column: int = 0
    columns: int = 1  # the picture is divided into this many, so that characters do not blend


@dataclass(frozen=True)
class Conditioning:
    prompt: str
    recipe: Recipe
    subjects: Sequence[Subject] = ()
    adapter: str = ""  # the id of the IP-Adapter, in families that need one
    adapter_scale: float = 0
    token: Token | None = None
    init_image: Image | None = None  # for img2img and inpainting
    is_img2img: bool = False


def subjects_in_columns(figures: Sequence[Character], references: References) -> list[Subject]:
    """The figures that have references, from the left. All others share one last column."""
    known = [figure for figure in figures if references.get(figure.name)][:MOST_SUBJECTS]
    columns = len(known) + (len(figures) > len(known))
    return [
        Subject(figure.description or figure.name, references[figure.name], column, columns)
        for column, figure in enumerate(known)
    ]
