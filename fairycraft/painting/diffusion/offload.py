"""Which weights stay on an NVIDIA card. The rest go through diffusers' group offloading.

Only as many layers are offloaded as must be, so a card that is a little short is a little slower.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from math import isfinite
from typing import TypeVar

import torch
from diffusers.hooks.group_offloading import apply_group_offloading
from torch import nn

from fairycraft.models.catalogue import Model
from fairycraft.models.device import free_memory, release_memory
from fairycraft.models.loading import OutOfMemory, within_memory
from fairycraft.progress import Progress

Result = TypeVar("Result")

_FOR_CACHES = 2 * 2**30  # bytes that must be spare before a cache may grow
_MORE_AT_ONCE = 2**30  # bytes offloaded each time that memory runs out


class Offloader:
    def __init__(self, model: Model, device: torch.device) -> None:
        self.device = device
        self.low_memory = False  # memory has run out before
        self.on_low_memory: list[Callable[[], None]] = []  # each frees memory
        self._model = model
        self._working = 0.0
        self._candidates: list[tuple[nn.Module, nn.Module]] = []  # (network, layer), in order
        self._offloaded: dict[nn.Module, nn.Module] = {}  # each such layer's network

    @property
    def can_offload(self) -> bool:
        """False where the device's memory is the computer's own."""
        return isfinite(free_memory(self.device))

    def place(
        self,
        networks: Sequence[nn.Module],
        offloadable: Sequence[tuple[nn.Module, type[nn.Module]]],
        working: float,
    ) -> None:
        """Put `networks` on the device, less enough layers to leave `working` bytes free.

        `offloadable` gives a network and a kind of layer, with the first to be offloaded first.
        It is decided now, since on Windows a full card slows down instead of failing.
        """
        self._working = working
        if self.can_offload:
            self._candidates = [
                (network, layer)
                for network, kind in offloadable
                for layer in network.modules()
                if isinstance(layer, kind)
            ]
        self._offload(bytes_of(networks) + working - free_memory(self.device))
        for layer in chain.from_iterable(network.modules() for network in networks):
            if layer not in self._offloaded:
                for tensor in chain(layer.parameters(recurse=False), layer.buffers(recurse=False)):
                    tensor.data = tensor.data.to(self.device)

    def is_resident(self, network: nn.Module) -> bool:
        return network not in self._offloaded.values()

    def has_room(self) -> bool:
        """Whether a cache may use memory."""
        return not self.low_memory and free_memory(self.device) > self._working + _FOR_CACHES

    def run(self, work: Callable[[], Result], progress: Progress) -> Result:
        """Do `work`. Whenever memory runs out, free some more and retry."""
        while self._candidates or not self.low_memory:
            with suppress(OutOfMemory), within_memory(self._model):
                return work()
            if not self.low_memory:
                self.low_memory = True
                for free in self.on_low_memory:
                    free()
                progress.notice(
                    f"{self._model.name} ran out of memory, so it now works a part at a time, "
                    "which is slower. Closing other programs may help."
                )
            self._offload(_MORE_AT_ONCE)
            release_memory()
            progress.check()
        with within_memory(self._model):
            return work()

    def _offload(self, wanted: float) -> None:
        while wanted > 0 and self._candidates:
            network, layer = self._candidates.pop(0)
            self._offloaded[layer] = network
            wanted -= bytes_of([layer])
            # With low_cpu_mem_usage, weights are never copied back, and may stay in a mapped file.
            apply_group_offloading(
                layer, self.device, offload_type="leaf_level", low_cpu_mem_usage=True
            )


def bytes_of(networks: Iterable[nn.Module]) -> int:
    return sum(weights.nbytes for network in networks for weights in network.parameters())
