"""What this build of llama.cpp is good at, on this computer."""

import logging

import llama_cpp


def start_llama() -> None:
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
    llama_cpp.llama_backend_init()


def runs_on_gpu() -> bool:
    return bool(llama_cpp.llama_supports_gpu_offload())


def is_quickest_in_bfloat16() -> bool:
    """With these instructions a batch multiplies faster in bfloat16 than in eight bits."""
    return not runs_on_gpu() and b"AVX512_BF16 = 1" in llama_cpp.llama_print_system_info()
