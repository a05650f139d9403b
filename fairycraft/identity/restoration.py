"""Face restoration with CodeFormer, as Jeong, Kwon and Ye (2023) do before injection."""

import warnings
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np
import torch
from PIL import Image

from fairycraft.errors import FairyCraftError
from fairycraft.identity.box import Box
from fairycraft.identity.regions import as_mask
from fairycraft.models.catalogue import Model
from fairycraft.models.loading import loading, within_memory

_FIDELITY = 0.5  # 0 invents a flawless face, 1 keeps the painted one
_SIDE = 512
# It knows only faces framed as in its training photos, where a face box is about half as wide as
# the frame and its centre lies a little below the middle.
_FRAME_WIDTHS, _FRAME_RISE = 1.7, 0.08
_OVAL = 0.55, 0.65  # the radii of what is replaced, in face widths
_FEATHER = 0.3  # the share of them over which it fades


class Restorer:
    """Runs on the CPU, which leaves the GPU to the painter. It does no safety check."""

    def __init__(self, model: Model) -> None:
        if not find_spec("spandrel_extra_arches"):
            raise FairyCraftError(
                f'{model.name} needs an extra package. Run pip install -e ".[codeformer]" '
                f"in FairyCraft's folder, or `fairycraft models remove {model.id}`."
            )
        with warnings.catch_warnings(action="ignore"):  # its other models use torch's old compiler
            from spandrel_extra_arches.architectures.CodeFormer import CodeFormerArch

        self._model = model
        with loading(model):
            stored = torch.load(model.weights("*.pth"), map_location="cpu", weights_only=True)
            self._network = CodeFormerArch().load(stored["params_ema"]).model.eval()

    def __call__(self, picture: Image.Image, faces: Sequence[Box]) -> Image.Image:
        """`picture` with these faces restored. Outside an oval over each, no pixel changes."""
        restored = picture.convert("RGB")
        for face in faces:
            x, y = face.centre
            around = Box.square(x, y - _FRAME_RISE * face.side, _FRAME_WIDTHS * face.side)
            left, top, right, bottom = map(round, around)
            frame = restored.crop((left, top, right, bottom))
            if min(frame.size):
                layer = restored.copy()
                layer.paste(self._restored(frame), (left, top))
                oval = Box.around(x, y, *(radius * face.side for radius in _OVAL))
                mask = as_mask((1 - oval.radial_distance(picture.size)) / _FEATHER)
                restored = Image.composite(layer, restored, mask)
        return restored

    @torch.inference_mode()
    def _restored(self, frame: Image.Image) -> Image.Image:
        enlarged = np.array(frame.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS))
        pixels = torch.from_numpy(enlarged).permute(2, 0, 1)[None] / 127.5 - 1
        with within_memory(self._model):
            output, _ = self._network(pixels, weight=_FIDELITY)  # its authors' `w=` is ignored
        levels = (127.5 * (output[0].clamp(-1, 1) + 1)).round().byte().permute(1, 2, 0)
        return Image.fromarray(levels.numpy()).resize(frame.size, Image.Resampling.LANCZOS)
