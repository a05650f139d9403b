"""Model CPU offload: when GPU memory is short, only the network in use stays on the device."""

import gc
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import torch

from fairycraft.models.catalogue import Model
from fairycraft.models.loading import OutOfMemory, within_memory
from fairycraft.painting.diffusion.compiler import Compiler
from fairycraft.progress import Progress

Result = TypeVar("Result")

_WORKING_MEMORY = 5e9  # bytes


class Offloader:
    def __init__(
        self, model: Model, device: torch.device, offloading: bool, compiling: bool = False
    ) -> None:
        self.device = device
        self.offloading = offloading
        self.low_memory = False  # memory has run out before
        self.compiler = Compiler(compiling and not offloading)  # CUDA graphs need fixed weights
        self.on_low_memory: list[Callable[[], None]] = [self.compiler.disable]  # each frees memory
        self._model = model
        self._on_device: list[torch.nn.Module] = []

    def onload(self, network: Any) -> Any:
        """Move `network` to the device, after offloading the others if offloading is on."""
        if network not in self._on_device:
            if self.offloading:
                self._offload_all()
            self._on_device.append(network)  # first, so that a failed move is undone too
            network.to(self.device)
        return network

    def has_room(self) -> bool:
        """Whether a cache may use memory. On Windows a full GPU slows down instead of failing."""
        is_cuda = self.device.type == "cuda"
        return not self.offloading and (
            not is_cuda or torch.cuda.mem_get_info()[0] > _WORKING_MEMORY
        )

    def run(self, work: Callable[[], Result], progress: Progress) -> Result:
        """Do `work`. The first time that memory runs out, turn offloading on and retry."""
        if not self.low_memory:
            with suppress(OutOfMemory), within_memory(self._model):
                return work()
            self.low_memory = self.offloading = True
            for free in self.on_low_memory:
                free()
            self._offload_all()
            progress.notice(
                f"{self._model.name} ran out of memory, so it now works a part at a time, "
                "which is slower. Closing other programs may help."
            )
        try:
            with within_memory(self._model):
                return work()
        except OutOfMemory:
            self._offload_all()
            raise

    def _offload_all(self) -> None:
        while self._on_device:
            self._on_device.pop().to("cpu")
        if self.device.type != "cpu":
            gc.collect()
            getattr(torch, self.device.type).empty_cache()
