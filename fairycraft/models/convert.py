"""Writes SmolLM2 and MiniLM checkpoints as GGUF, so that llama.cpp is the only engine they need."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

from fairycraft.errors import FairyCraftError

_Json = dict[str, Any]
_NORMAL = gguf.TokenType.NORMAL
_WIDE = 2048  # the hidden size of SmolLM2 1.7B


def convert_to_gguf(source: Path, target: Path) -> None:
    config = _read_json(source / "config.json")
    architecture = config["model_type"]
    if architecture not in ("llama", "bert"):
        raise FairyCraftError(
            f"A {architecture} model cannot be converted. Name a GGUF file in models.toml instead."
        )
    out = gguf.GGUFWriter(target, architecture)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    (_add_smollm if architecture == "llama" else _add_minilm)(out, source, config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def _add_smollm(out: gguf.GGUFWriter, source: Path, config: _Json) -> None:
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    tokens, types = _vocabulary(source)
    out.add_token_list(tokens)
    out.add_token_types(types)
    out.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out, quiet=True)

    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    for name, tensor in _tensors(source, gguf.MODEL_ARCH.LLAMA, config):
        if count := heads.get(name.split(".")[-2]):
            tensor = _interleave_heads(tensor, count)
        if tensor.ndim == 2:
            precision = _precision(name, config)
            out.add_tensor(name, gguf.quantize(tensor, precision), raw_dtype=precision)
        else:
            out.add_tensor(name, tensor)


def _interleave_heads(rows: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp's RoPE rotates neighbouring rows of a head; transformers' its two halves."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _precision(name: str, config: _Json) -> gguf.GGMLQuantizationType:
    """Four bits are too coarse for a small model, and for the embeddings of any."""
    is_coarse = config["hidden_size"] >= _WIDE and name.startswith("blk.")
    return gguf.GGMLQuantizationType["Q4_0" if is_coarse else "Q8_0"]


def _add_minilm(out: gguf.GGUFWriter, source: Path, config: _Json) -> None:
    out.add_layer_norm_eps(config["layer_norm_eps"])
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    out.add_tokenizer_model("bert")
    out.add_token_type_count(config["type_vocab_size"])
    tokens, types = _vocabulary(source)
    # llama.cpp marks the start of a word, where WordPiece marks its continuation.
    out.add_token_list(
        [
            token.removeprefix("##") if token.startswith("##") or kind != _NORMAL else f"▁{token}"
            for token, kind in zip(tokens, types, strict=True)
        ]
    )
    out.add_token_types(types)
    for name, tensor in _tensors(source, gguf.MODEL_ARCH.BERT, config):
        out.add_tensor(name, tensor)


def _vocabulary(source: Path) -> tuple[list[str], list[gguf.TokenType]]:
    tokenizer = _read_json(source / "tokenizer.json")
    special = {token["content"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    return tokens, [gguf.TokenType.CONTROL if token in special else _NORMAL for token in tokens]


def _tensors(
    source: Path, architecture: gguf.MODEL_ARCH, config: _Json
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Each weight that llama.cpp uses, under llama.cpp's name for it."""
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    # One tensor at a time: the whole file would not fit in a small computer's memory.
    for stored_name, stored in SafetensorsLocal(source / "model.safetensors").tensors.items():
        name = names.get_name(stored_name, try_suffixes=(".weight", ".bias"))
        if name and not stored_name.startswith("pooler."):
            values = gguf.dequantize(stored.mmap_bytes(), gguf.GGMLQuantizationType[stored.dtype])
            yield name, values.reshape(stored.shape)


def _read_json(path: Path) -> _Json:
    content: _Json = json.loads(path.read_bytes())
    return content
