"""What denoising is conditioned on: the prompt, reference pictures and a learned token."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fairycraft.book.picture import PictureRequest
from fairycraft.book.schema import Area
from fairycraft.painting.latents import Token
from fairycraft.painting.painter import References
from fairycraft.painting.recipe import Recipe

MOST_SUBJECTS = 3
WHOLE = Area(left=0, top=0, right=1, bottom=1)


@dataclass(frozen=True)
class Subject:
    """One character's reference pictures, and the part of the picture that they apply to."""

    description: str
    files: Sequence[Path]
    area: Area = WHOLE  # so that characters do not blend


@dataclass(frozen=True)
class Conditioning:
    prompt: str
    recipe: Recipe
    subjects: Sequence[Subject] = ()
    adapter: str = ""  # the id of the IP-Adapter, in families that need one
    adapter_scale: float = 0
    token: Token | None = None
    edit: Literal["", "img2img", "inpaint", "face"] = ""  # what is done to an existing picture


def subjects_of(request: PictureRequest, references: References) -> list[Subject]:
    """The figures that have references, each where the request's composition puts it.

    If that lacks any of them, they stand in columns from the left, and all others share the last.
    """
    figures = request.figures
    known = [figure for figure in figures if references.get(figure.name)][:MOST_SUBJECTS]
    elements = request.composition.elements if request.composition else ()
    areas = {element.what: element.area for element in elements}
    # A figure alone is given the whole picture, since the painter may put it anywhere.
    if len(figures) == 1 or any(figure.name not in areas for figure in known):
        columns = len(known) + (len(figures) > len(known))
        areas = {
            figure.name: WHOLE.but(left=column / columns, right=(column + 1) / columns)
            for column, figure in enumerate(known)
        }
    return [
        Subject(figure.description or figure.name, references[figure.name], areas[figure.name])
        for figure in known
    ]
