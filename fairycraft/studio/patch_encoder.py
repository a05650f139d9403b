"""DINOv2 for a lock, which is still worth having on a computer that cannot get it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox

if TYPE_CHECKING:
    from fairycraft.identity.probe import Encoder
    from fairycraft.models.catalogue import Model

_MODEL = "dinov2-small"  # the probes were fitted to this one, so no other can stand in


def patch_encoder(tools: Toolbox, progress: Progress) -> Encoder | None:
    model = tools.catalogue[_MODEL].but(needs=())  # the ResNet serves only to compare pictures
    if not model.present and not model.path:
        progress.notice(
            f"Fetching {model.name} ({model.size_gb * 1000:.0f} MB), once, to read photos."
        )
    try:
        with tools.borrow(model, _load, progress) as encode:
            return encode  # shared rather than lent: it keeps nothing between calls
    except FairyCraftError as error:
        progress.notice(
            f"{error} Without it a lock takes only colours, and cuts nothing out. "
            "Lock again later, or choose the details under Cast."
        )
        return None


def _load(model: Model) -> Encoder:
    from fairycraft.models.vision import Dino

    return Dino(model).tokens
