"""llama.cpp's C interface: weights, a LoRA adapter, and a context with its KV cache."""

import ctypes
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

import llama_cpp
import numpy as np
from gguf import GGMLQuantizationType
from numpy.typing import NDArray

from fairycraft.errors import FairyCraftError
from fairycraft.models.llama import ALL_LAYERS, is_quickest_in_bfloat16, runs_on_gpu, start_llama
from fairycraft.progress import Progress

Tokens = list[int]
Logits = NDArray[np.float32]
Snapshot = ctypes.Array[ctypes.c_uint8]

BRANCHES = 32  # sequences 0 to 31, decoded side by side
PREFIX = BRANCHES  # the sequence that holds their common beginning

_OUT_OF_MEMORY = (
    "The language model ran out of memory. Close other programs, or choose a smaller one."
)


class Entry(NamedTuple):
    token: int
    position: int
    sequence: int
    wants_logits: bool


def entries(tokens: Tokens, start: int, sequence: int, logits: int) -> list[Entry]:
    """`tokens` from position `start` on, with logits wanted after the last `logits` of them."""
    first = len(tokens) - logits
    return [Entry(token, start + n, sequence, n >= first) for n, token in enumerate(tokens)]


class Weights:
    def __init__(
        self, file: Path, adapter: Path | None = None, gpu_layers: int = ALL_LAYERS
    ) -> None:
        start_llama()
        self.on_gpu = runs_on_gpu() and gpu_layers != 0
        params = llama_cpp.llama_model_default_params()
        params.n_gpu_layers = gpu_layers
        # Even with no layers there, llama.cpp would take buffers on every card that it is given.
        no_devices = (ctypes.c_void_p * 1)()
        if not self.on_gpu:
            params.devices = ctypes.addressof(no_devices)
        model = llama_cpp.llama_model_load_from_file(str(file).encode(), params)
        if not model:
            raise FairyCraftError(
                f"{file} could not be loaded as a GGUF language model. "
                "Remove the model and fetch it again, or choose a smaller writer."
            )
        weakref.finalize(self, llama_cpp.llama_model_free, model).atexit = False
        self.model = model
        # llama.cpp frees an adapter with its model.
        self.adapter = adapter and llama_cpp.llama_adapter_lora_init(model, str(adapter).encode())
        if adapter and not self.adapter:
            raise FairyCraftError(
                f"{adapter} could not be loaded as a LoRA adapter for {file}. "
                "Correct the model's entry in models.toml."
            )
        self.vocabulary = cast(llama_cpp.llama_vocab_p, llama_cpp.llama_model_get_vocab(model))
        self.vocabulary_size = llama_cpp.llama_vocab_n_tokens(self.vocabulary)


class Context:
    def __init__(self, weights: Weights, size: int, threads: int, adapted: bool) -> None:
        self.size = size
        # So many tokens are read between two looks at the stop flag.
        self.batch_size = 512 if weights.on_gpu else 32
        self._vocabulary_size = weights.vocabulary_size
        self._state = _open(weights, size, self.batch_size)
        self._memory = cast(llama_cpp.llama_memory_t, llama_cpp.llama_get_memory(self._state))
        self._batch = llama_cpp.llama_batch_init(self.batch_size, 0, 1)
        weakref.finalize(self, _free, self._batch, self._state, weights).atexit = False
        llama_cpp.llama_set_n_threads(self._state, threads, threads)
        if adapted and weights.adapter:
            adapters = (llama_cpp.llama_adapter_lora_p_ctypes * 1)(weights.adapter)
            llama_cpp.llama_set_adapters_lora(self._state, adapters, 1, (ctypes.c_float * 1)(1))

    def read(self, unread: list[Entry], progress: Progress) -> Iterator[Logits]:
        """Yield each wanted row of logits, which is valid until the next."""
        for start in range(0, len(unread), self.batch_size):
            progress.check()
            batch = unread[start : start + self.batch_size]
            self.decode(batch)
            if rows := sum(entry.wants_logits for entry in batch):
                logits: Any = llama_cpp.llama_get_logits(self._state)
                yield from np.ctypeslib.as_array(logits, (rows, self._vocabulary_size))

    def decode(self, unread: Sequence[Entry]) -> None:
        batch = self._batch
        batch.n_tokens = len(unread)
        for slot, entry in enumerate(unread):
            batch.token[slot] = entry.token
            batch.pos[slot] = entry.position
            batch.n_seq_id[slot] = 1
            batch.seq_id[slot][0] = entry.sequence
            batch.logits[slot] = entry.wants_logits
        if llama_cpp.llama_decode(self._state, batch):
            raise FairyCraftError(_OUT_OF_MEMORY)

    @contextmanager
    def branches(self, count: int) -> Iterator[None]:
        """Meanwhile, sequences 0, 1, 2... begin with the prefix."""
        try:
            for branch in range(count):
                llama_cpp.llama_memory_seq_cp(self._memory, PREFIX, branch, -1, -1)
            yield
        finally:
            for branch in range(count):
                self.forget(branch)

    def forget(self, sequence: int, keep: int = 0) -> int:
        """Gives how many tokens were kept: hybrid models cannot forget only part of a text."""
        if llama_cpp.llama_memory_seq_rm(self._memory, sequence, keep, -1):
            return keep
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, -1, -1)
        return 0

    def snapshot(self) -> Snapshot:
        """A copy of the prefix's KV cache."""
        size: int = llama_cpp.llama_state_seq_get_size(self._state, PREFIX)
        copy = (ctypes.c_uint8 * size)()
        llama_cpp.llama_state_seq_get_data(self._state, copy, size, PREFIX)
        return copy

    def restore(self, snapshot: Snapshot) -> None:
        self.forget(PREFIX)  # the snapshot of an empty prefix would leave it as it is
        if not llama_cpp.llama_state_seq_set_data(self._state, snapshot, len(snapshot), PREFIX):
            raise FairyCraftError(_OUT_OF_MEMORY)


def _open(weights: Weights, size: int, batch_size: int) -> llama_cpp.llama_context_p:
    params = llama_cpp.llama_context_default_params()
    params.n_ctx = size
    params.n_batch = params.n_ubatch = max(batch_size, BRANCHES + 1)  # or llama.cpp aborts
    params.n_seq_max = BRANCHES + 1
    params.kv_unified = True  # branches point at the prefix instead of copying it
    params.swa_full = True  # sliding-window models could not be rewound otherwise
    if not weights.on_gpu:
        # On a processor, flash attention takes a small batch a row at a time. The plain kind
        # reads the story once for all the branches.
        params.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
    if is_quickest_in_bfloat16():
        params.type_k = params.type_v = GGMLQuantizationType.BF16
    state = llama_cpp.llama_init_from_model(weights.model, params)
    if not state:
        raise FairyCraftError(_OUT_OF_MEMORY)
    return cast(llama_cpp.llama_context_p, state)


def _free(batch: llama_cpp.llama_batch, state: llama_cpp.llama_context_p, _: Weights) -> None:
    """Is handed the weights only so that they outlive the context."""
    llama_cpp.llama_batch_free(batch)
    llama_cpp.llama_free(state)
