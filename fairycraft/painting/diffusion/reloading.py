"""Loading a painter's networks again when the work needs them otherwise."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import torch

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.device import release_memory
from fairycraft.painting.diffusion.checkpoint import load_family
from fairycraft.painting.diffusion.family import Family
from fairycraft.painting.diffusion.vae import Overflow
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

Result = TypeVar("Result")


class _NeedsFloat32(FairyCraftError):
    pass


class Reloader:
    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        self._model, self._catalogue = model, catalogue
        self._training = False
        self._family: Family | None = self._load()

    @property
    def family(self) -> Family:
        self._family = self._family or self._load()
        return self._family

    @contextmanager
    def for_training(self, recipe: Recipe) -> Iterator[None]:
        """Meanwhile the networks have no distilling LoRA, and are placed for backpropagation."""
        if not (recipe.distilling_lora or self.family.offloader.can_offload):
            yield
            return
        self._training, self._family = True, None
        try:
            yield
        finally:
            self._training, self._family = False, None

    @contextmanager
    def float32_after_overflow(self) -> Iterator[None]:
        """Some cards, such as the GTX 16xx, and some checkpoints overflow in float16."""
        try:
            yield
        except Overflow as error:
            if self.family.dtype != torch.float16:
                raise
            self._model = self._model.but(settings=self._model.settings | {"precision": "float32"})
            self._family = None
            raise _NeedsFloat32(
                f"The numbers of {self._model.name} overflowed, so it now works in float32. "
                "Try again."
            ) from error

    def retrying_in_float32(self, work: Callable[[], Result], progress: Progress) -> Result:
        with suppress(_NeedsFloat32), self.float32_after_overflow():
            return work()
        progress.notice(
            f"The numbers of {self._model.name} overflowed, so it now works in float32, which is "
            'slower. To start that way, add precision = "float32" to its settings in models.toml.'
        )
        progress.step(f"Loading {self._model.name}")
        return work()

    def _load(self) -> Family:
        release_memory()  # of any networks before these
        return load_family(self._model, self._catalogue, self._training)
