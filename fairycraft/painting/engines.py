"""What each painter engine can do, and how it is loaded. Asking loads neither a model nor torch.

To add a painter: subclass `Painter`, list it in `_ENGINES`, and allow its name in `Model.engine`.
"""

from collections.abc import Callable, Set
from typing import NamedTuple

from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.painting.comfyui.workflow import Workflow
from fairycraft.painting.families import takes_references
from fairycraft.painting.painter import Ability, Painter


class _Engine(NamedTuple):
    load: Callable[[Model, Catalogue], Painter]
    abilities: Set[Ability]
    takes_references: Callable[[Model], bool] = lambda model: False  # it depends on the entry


def can(model: Model | None, ability: Ability) -> bool:
    """False for None, since a picture in a shared book may name a painter that is not listed."""
    if model is None or model.role != "painter":
        return False
    engine = _ENGINES[model.engine]
    if ability == "references":
        return engine.takes_references(model)
    return ability in engine.abilities


def load_painter(model: Model, catalogue: Catalogue) -> Painter:
    return _ENGINES[model.engine].load(model, catalogue)


def _collage(model: Model, catalogue: Catalogue) -> Painter:
    from fairycraft.painting.collage.painter import CollagePainter

    return CollagePainter()


def _diffusion(model: Model, catalogue: Catalogue) -> Painter:
    from fairycraft.painting.diffusion import DiffusionPainter

    return DiffusionPainter(model, catalogue)


def _comfyui(model: Model, catalogue: Catalogue) -> Painter:
    from fairycraft.painting.comfyui.painter import ComfyPainter

    return ComfyPainter(model, catalogue)


def _is_sent_references(model: Model) -> bool:
    server = model.server
    assert server
    return server.gets_pictures and Workflow.model_validate(server.workflow).reference_slots > 0


_ENGINES = {
    "comfyui": _Engine(_comfyui, {"inpainting"}, _is_sent_references),
    "collage": _Engine(_collage, {"vector_art", "cutouts"}),
    "diffusion": _Engine(
        _diffusion,
        {"inpainting", "drafts", "injection", "textual_inversion"},
        lambda model: takes_references(model, Catalogue.load()),
    ),
}
