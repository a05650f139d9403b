"""Super-resolution for print: Real-ESRGAN, or any other RGB upscaler that spandrel can load."""

import warnings
from itertools import product

import torch
from PIL import Image
from torchvision.transforms.functional import to_pil_image, to_tensor

from fairycraft.models.catalogue import Model
from fairycraft.models.loading import loading, within_memory
from fairycraft.progress import Progress

_TILE = 512  # pixels
_OVERLAP = 40  # the bundled network sees 34 pixels each way, so its tiles leave no seam


class Upscaler:
    """Runs on the CPU, which leaves the GPU to the painter."""

    def __init__(self, model: Model) -> None:
        with warnings.catch_warnings(
            action="ignore"
        ):  # some of its models use torch's old compiler
            from spandrel import ImageModelDescriptor, ModelLoader

        self._model = model
        with loading(model):
            stored = torch.load(model.weights("*.pth"), map_location="cpu", weights_only=True)
            network = ModelLoader().load_from_state_dict(stored)
            if not isinstance(network, ImageModelDescriptor) or network.purpose != "SR":
                raise ValueError("not an upscaler")
            if (network.input_channels, network.output_channels) != (3, 3):
                raise ValueError("not for colour pictures")
            self._network = network.eval()

    def __call__(self, picture: Image.Image, progress: Progress) -> Image.Image:
        scale = self._network.scale
        large = Image.new("RGB", (picture.width * scale, picture.height * scale))
        for x, y in product(*(range(0, side, _TILE) for side in picture.size)):
            progress.check()
            left, top = max(0, x - _OVERLAP), max(0, y - _OVERLAP)
            right = min(picture.width, x + _TILE + _OVERLAP)
            bottom = min(picture.height, y + _TILE + _OVERLAP)
            tile = self._upscaled(picture.crop((left, top, right, bottom)))
            own = tile.crop(((x - left) * scale, (y - top) * scale, *tile.size))
            large.paste(own, (x * scale, y * scale))  # the next tiles cover its far margins
        return large

    def _upscaled(self, tile: Image.Image) -> Image.Image:
        pixels = to_tensor(tile)[None].contiguous(memory_format=torch.channels_last)
        with within_memory(self._model):
            levels = (255 * self._network(pixels)[0]).round().byte()
        upscaled: Image.Image = to_pil_image(levels)
        return upscaled
