"""CUDA graphs: a network's kernels are recorded once, then launched all at once.

On a fast card, launching them one by one from Python takes longer than running them.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_flatten, tree_map_only

from fairycraft.painting.diffusion.offload import Offloader

_MOST_GRAPHS = 24


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Any]
    outputs: Any


class CudaGraphs:
    """Work is recorded the second time that it is asked for with inputs of the same shapes."""

    def __init__(self, offloader: Offloader) -> None:
        self._offloader = offloader
        self._usable = offloader.device.type == "cuda"
        self._seen: set[Hashable] = set()
        self._graphs: dict[Hashable, _Graph] = {}  # the least recently used first
        offloader.on_low_memory.append(self.clear)

    def clear(self) -> None:
        self._seen.clear()
        self._graphs.clear()

    def run(
        self, network: nn.Module, state: Hashable, forward: Callable[..., Any], **inputs: Any
    ) -> Any:
        """`forward(**inputs)`. `state` is all else that it depends on, or None for no graph."""
        fixed = state is not None and self._offloader.is_resident(network)
        if not (self._usable and fixed) or torch.is_grad_enabled():
            return forward(**inputs)
        leaves, layout = tree_flatten(inputs)
        shapes = tuple((one.shape, one.dtype) if torch.is_tensor(one) else one for one in leaves)
        key = network, state, str(layout), shapes
        if key in self._seen and key not in self._graphs and self._offloader.has_room():
            self._record(key, forward, inputs)
        if key not in self._graphs:
            self._seen.add(key)
            return forward(**inputs)
        recorded = self._graphs[key] = self._graphs.pop(key)
        for recorded_input, given in zip(recorded.inputs, leaves, strict=True):
            if torch.is_tensor(given):
                recorded_input.copy_(given)
        recorded.graph.replay()
        return _cloned(recorded.outputs)  # the graphs share memory, so the next writes over them

    def _record(self, key: Hashable, forward: Callable[..., Any], inputs: dict[str, Any]) -> None:
        graph, inputs = torch.cuda.CUDAGraph(), _cloned(inputs)
        pool = next((other.graph.pool() for other in self._graphs.values()), None)
        try:
            # The stream is restored even if recording fails. Other threads may use the card too.
            with (
                torch.cuda.stream(torch.cuda.current_stream()),
                torch.cuda.graph(graph, pool, capture_error_mode="thread_local"),
            ):
                outputs = forward(**inputs)
        except RuntimeError:  # only speed is lost; a true fault shows again without a graph
            self._usable = False
            self.clear()
            return
        self._graphs[key] = _Graph(graph, tree_flatten(inputs)[0], outputs)
        if len(self._graphs) > _MOST_GRAPHS:
            del self._graphs[next(iter(self._graphs))]


def _cloned(tensors: Any) -> Any:
    return tree_map_only(Tensor, torch.clone, tensors)
