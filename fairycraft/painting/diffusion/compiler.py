"""The `compile` setting: torch's compiler, for the transformer blocks that a denoiser repeats."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from fairycraft.models.loading import is_out_of_memory
from fairycraft.painting.diffusion.cuda_graphs import CudaGraphs
from fairycraft.progress import Progress

_MOST_VARIANTS = 64  # of one block: its widths, with and without an IP-Adapter and its masks


class Compiler:
    """It never delays the first picture, and if it fails, only speed is lost."""

    def __init__(self, denoiser: Any, graphs: CudaGraphs, wanted: bool) -> None:
        kinds = denoiser._repeated_blocks if wanted else ()
        self._blocks = [block for block in denoiser.modules() if type(block).__name__ in kinds]
        self._graphs = graphs
        self._pictures = 0

    def begin_picture(self) -> None:
        self._pictures += 1
        if self._pictures == 2 and self._blocks:
            self._graphs.clear()
            for block in self._blocks:
                block.forward = torch.compile(block.forward)

    def disable(self) -> None:
        while self._blocks:
            vars(self._blocks.pop()).pop("forward", None)

    def run(self, denoise: Callable[[], Tensor], progress: Progress) -> Tensor:
        if self._blocks and self._pictures > 1:
            try:
                with torch._dynamo.config.patch(recompile_limit=_MOST_VARIANTS):
                    return denoise()
            except Exception as error:  # its own, or that of a missing C++ compiler or Triton
                if is_out_of_memory(error):
                    raise
                self.disable()
                progress.notice("The painter could not be compiled, so it goes on without that.")
        return denoise()
