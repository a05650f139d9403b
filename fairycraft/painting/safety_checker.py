"""The safety checker: an NSFW classifier that every diffusion picture must pass."""

from collections.abc import Callable
from random import Random

import torch
from PIL.Image import Image
from timm.data.transforms_factory import create_transform

from fairycraft.errors import UnfitPicture
from fairycraft.models.catalogue import Model
from fairycraft.models.device import best_device
from fairycraft.models.loading import loading
from fairycraft.models.vision import timm_network
from fairycraft.progress import Progress

ATTEMPTS = 3


class SafetyChecker:
    def __init__(self, model: Model) -> None:
        with loading(model):
            self._device = best_device()
            self._network = timm_network(model).to(self._device)
            config = self._network.pretrained_cfg
            self._safe = config["label_names"].index("SFW")
            # Squashed rather than cropped, so that the ends of a wide picture are seen too.
            self._prepare = create_transform(
                config["input_size"],
                interpolation=config["interpolation"],
                mean=config["mean"],
                std=config["std"],
                crop_mode="squash",
                crop_pct=1,
            )

    @torch.inference_mode()
    def passes(self, picture: Image) -> bool:
        pixels = self._prepare(picture)[None].to(self._device)
        probabilities = self._network(pixels).softmax(dim=-1)
        return bool(probabilities[0, self._safe] > 0.5)

    def first_passing(
        self,
        paint: Callable[[int], Image],
        seed: int,
        progress: Progress,
        close_up: tuple[int, int, int, int] | None = None,
    ) -> Image:
        """Paint from `seed`, then from seeds that follow from it, until a picture passes."""
        later_seeds = Random(seed)
        for attempt in range(ATTEMPTS):
            picture = paint(later_seeds.getrandbits(63) if attempt else seed)
            if self.passes(picture) and (not close_up or self.passes(picture.crop(close_up))):
                return picture
            progress.notice("A picture that may not suit children was discarded unseen.")
        raise UnfitPicture(
            f"The picture screen turned down {ATTEMPTS} pictures in a row, as it sometimes does "
            "with harmless ones. Reword the picture prompt and paint again."
        )
