"""DINOv2 for a lock, which is still worth having on a computer that cannot get it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox

if TYPE_CHECKING:
    from PIL.Image import Image

    from fairycraft.identity.probe import Array, Encoder

_MODEL = "dinov2-small"  # the probes were fitted to this one, so no other can stand in


def patch_encoder(tools: Toolbox, progress: Progress) -> Encoder | None:
    model = tools.catalogue[_MODEL].but(needs=())  # the ResNet serves only to compare pictures
    if not model.present:
        return None

    def encode(images: Sequence[Image], grid: int) -> Array:
        from fairycraft.models.vision import Dino

        with tools.borrow(model, Dino, progress) as dino:
            return dino.tokens(images, grid)

    return encode
