"""Which networks are on the GPU: all of them, or, when memory is short, one at a time."""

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

_TO_WORK_IN = 5e9  # bytes


class Stage:
    def __init__(
        self, model: Model, device: torch.device, taking_turns: bool, compiling: bool = False
    ) -> None:
        self.device = device
        self.taking_turns = taking_turns
        self.cramped = False  # memory has run out before
        self.compiler = Compiler(compiling and not taking_turns)  # a graph's weights must stay put
        self.when_cramped: list[Callable[[], None]] = [self.compiler.give_up]  # each frees memory
        self._model = model
        self._present: list[torch.nn.Module] = []

    def bring(self, network: Any) -> Any:
        if network not in self._present:
            if self.taking_turns:
                self._clear()
            self._present.append(network)  # first, so that half a move can be undone
            network.to(self.device)
        return network

    def has_room(self) -> bool:
        """For something that is only handy. On Windows a full card crawls rather than run out."""
        is_card = self.device.type == "cuda"
        return not self.taking_turns and (not is_card or torch.cuda.mem_get_info()[0] > _TO_WORK_IN)

    def run(self, work: Callable[[], Result], progress: Progress) -> Result:
        """Do `work`. The first time that memory runs out, make room and do it again."""
        if not self.cramped:
            with suppress(OutOfMemory), within_memory(self._model):
                return work()
            self.cramped = self.taking_turns = True
            for free in self.when_cramped:
                free()
            self._clear()
            progress.notice(
                f"{self._model.name} ran out of memory, so it now works a part at a time, "
                "which is slower. Closing other programs may help."
            )
        try:
            with within_memory(self._model):
                return work()
        except OutOfMemory:
            self._clear()
            raise

    def _clear(self) -> None:
        while self._present:
            self._present.pop().to("cpu")
        if self.device.type != "cpu":
            gc.collect()
            getattr(torch, self.device.type).empty_cache()
