"""What this build of llama.cpp is good at, and how much of a model fits on the card."""

import ctypes
import logging
from pathlib import Path

import llama_cpp

ALL_LAYERS = -1

_OVERHEAD_GB = 0.8  # the CUDA context and llama.cpp's compute buffers
_OUTPUT_SHARE = 0.25  # of a file, at most


def start_llama() -> None:
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
    llama_cpp.llama_backend_init()


def runs_on_gpu() -> bool:
    return bool(llama_cpp.llama_supports_gpu_offload())


def is_quickest_in_bfloat16() -> bool:
    """With these instructions a batch multiplies faster in bfloat16 than in eight bits."""
    return not runs_on_gpu() and b"AVX512_BF16 = 1" in llama_cpp.llama_print_system_info()


def layers_within(gigabytes: float, file: Path, context: int) -> int:
    """How many of a GGUF model's layers fit in so much GPU memory, with their KV cache."""
    header = _header(file)
    if not (layers := header.get("block_count")):
        return 0  # loading it will say what is wrong
    width, heads = header.get("embedding_length", 0), header.get("attention.head_count", 1)
    head_width = header.get("attention.key_length", width // heads)
    cache = 2 * 2 * context * header.get("attention.head_count_kv", heads) * head_width  # float16
    # The output layer is among the first to go to the card, and weighs as much as several others.
    output = _OUTPUT_SHARE * file.stat().st_size
    each = (file.stat().st_size - output) / layers + cache
    fitting = int(((gigabytes - _OVERHEAD_GB) * 2**30 - output) // each)
    return ALL_LAYERS if fitting >= layers else max(0, fitting)


def _header(file: Path) -> dict[str, int]:
    """The whole numbers of a model's architecture. No weights are read."""
    start_llama()
    params = llama_cpp.llama_model_default_params()
    params.vocab_only = True
    if not (model := llama_cpp.llama_model_load_from_file(str(file).encode(), params)):
        return {}
    numbers, (key, value) = {}, (ctypes.create_string_buffer(256) for _ in range(2))
    for index in range(llama_cpp.llama_model_meta_count(model)):
        llama_cpp.llama_model_meta_key_by_index(model, index, key, len(key))
        llama_cpp.llama_model_meta_val_str_by_index(model, index, value, len(value))
        if value.value.isdigit():
            numbers[key.value.decode().partition(".")[2]] = int(value.value)
    llama_cpp.llama_model_free(model)
    return numbers
