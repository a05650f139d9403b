"""The `compile` setting: torch's compiler for the denoiser, with CUDA graphs on an NVIDIA card."""

from typing import Any, cast

import torch
from torch import Tensor

from fairycraft.progress import Progress


class Compiler:
    """It never delays the first picture, and if it fails, only speed is lost."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted
        self._pictures = 0
        self._compiled: Any = None

    def begin_picture(self) -> None:
        self._pictures += 1

    def disable(self) -> None:
        self._wanted, self._compiled = False, None

    def call(self, denoiser: Any, progress: Progress, **inputs: Any) -> Tensor:
        if self._wanted and self._pictures > 1 and not torch.is_grad_enabled():
            try:
                if self._compiled is None:
                    self._compiled = torch.compile(denoiser, mode="reduce-overhead", dynamic=False)
                # A CUDA graph writes over its last output.
                return cast("Tensor", self._compiled(**inputs).sample.clone())
            except Exception:  # the compiler's own, or those of a missing C++ compiler or Triton
                self.disable()
                progress.notice("The painter could not be compiled, so it goes on without that.")
        return cast("Tensor", denoiser(**inputs).sample)
