"""SmolLM2 as the product runs it, with a LoRA to train.

The frozen weights are the product's own four-bit ones, so the adapter also learns to make up for
their rounding (QLoRA). They multiply in int8, which is twice as fast as float32 on a CPU.
"""

from pathlib import Path

import gguf
import torch
from scipy.linalg import hadamard
from torch import Tensor, nn
from torch.nn import functional

RANK = 16
ALPHA = 32
_FIRST_ADAPTED = 8  # no gradient goes below this layer, which saves a sixth of the work
_QUERIES = 192  # attended at once; each block skips the keys that come after it
# A Hadamard rotation of both operands spreads outliers, and leaves their product as it was.
_ROTATION = torch.tensor(hadamard(64) / 8, dtype=torch.float32)


class Int8Product:
    """`x @ weight.T`. Weights take seven bits, since AVX2 sums pairs of products in sixteen."""

    def __init__(self, weight: Tensor) -> None:
        rotated = _rotated(weight)
        self._scales = rotated.abs().amax(1).clamp_min(1e-12) / 63
        codes = rotated.div_(self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(codes, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, x: Tensor) -> Tensor:
        rotated = _rotated(x)
        peaks = torch.maximum(rotated.amax(1, keepdim=True), -rotated.amin(1, keepdim=True))
        scales = peaks.clamp_min(1e-20) / 127
        codes = torch.addcdiv(torch.tensor(128.5), rotated, scales, out=rotated).to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise(
            *(codes, 1.0, 128, self._packed, self._scales, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        ).mul_(scales)


def _rotated(x: Tensor) -> Tensor:
    return (x.reshape(-1, len(_ROTATION)) @ _ROTATION).view(x.shape)


class _Frozen(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x: Tensor, layer: "Linear") -> Tensor:
        ctx.layer = layer
        return layer.product(x)

    @staticmethod
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.transposed_product(gradient), None


class Linear(nn.Module):
    def __init__(self, weight: Tensor, adapted: bool) -> None:
        super().__init__()
        self.product = Int8Product(weight)
        self.transposed_product = Int8Product(weight.T) if adapted else None
        rows, columns = weight.shape
        self.adapted = adapted
        if adapted:
            self.lora_a = nn.Parameter((torch.rand(RANK, columns) * 2 - 1) / columns**0.5)
            self.lora_b = nn.Parameter(torch.zeros(rows, RANK))

    def forward(self, x: Tensor) -> Tensor:
        y = _Frozen.apply(x, self)
        if not self.adapted:
            return y
        # Copies, since another core's step may change the weights before this one's backward pass.
        a, b = self.lora_a.clone(), self.lora_b.clone()
        return torch.addmm(y, x @ a.T, b.T, alpha=ALPHA / RANK)


class Block(nn.Module):
    """A Llama layer, with llama.cpp's names and its order of rows within a head."""

    def __init__(self, weights: "Checkpoint", index: int) -> None:
        super().__init__()
        adapted = index >= _FIRST_ADAPTED
        self._heads = weights.setting("attention.head_count")
        self._norms = [weights[f"blk.{index}.{name}_norm"] for name in ("attn", "ffn")]
        for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
            self.add_module(name, Linear(weights[f"blk.{index}.{name}"], adapted))

    def forward(self, x: Tensor, rope: Tensor, sees: Tensor) -> Tensor:
        h = _norm(x, self._norms[0])
        q, k, v = (
            f(h).view(len(x), self._heads, -1) for f in (self.attn_q, self.attn_k, self.attn_v)
        )
        x = x + self.attn_output(_attend(_turned(q, rope), _turned(k, rope), v, sees))
        h = _norm(x, self._norms[1])
        return x + self.ffn_down(functional.silu(self.ffn_gate(h)) * self.ffn_up(h))


def _norm(x: Tensor, weight: Tensor) -> Tensor:
    return functional.rms_norm(x, weight.shape, weight, eps=1e-5)


def _turned(x: Tensor, rope: Tensor) -> Tensor:
    return torch.view_as_real(torch.view_as_complex(x.unflatten(-1, (-1, 2))) * rope).flatten(-2)


def _attend(q: Tensor, k: Tensor, v: Tensor, sees: Tensor) -> Tensor:
    """From (tokens, heads, size) to (tokens, heads × size)."""
    q, k, v = (one.transpose(0, 1)[None] for one in (q, k, v))
    blocks = [
        functional.scaled_dot_product_attention(
            q[:, :, start:end], k[:, :, :end], v[:, :, :end], sees[start:end, :end]
        )
        for start in range(0, len(sees), _QUERIES)
        for end in [start + _QUERIES]
    ]
    return torch.cat(blocks, 2)[0].transpose(0, 1).flatten(1)


class Checkpoint:
    def __init__(self, file: Path) -> None:
        self._reader = gguf.GGUFReader(file)
        self._tensors = {tensor.name: tensor for tensor in self._reader.tensors}

    def __getitem__(self, name: str) -> Tensor:
        stored = self._tensors[f"{name}.weight"]
        return torch.tensor(gguf.dequantize(stored.data, stored.tensor_type))

    def setting(self, key: str) -> int:
        return self._reader.fields[f"llama.{key}"].contents()


class Network(nn.Module):
    def __init__(self, file: Path) -> None:
        super().__init__()
        weights = Checkpoint(file)
        self.blk = nn.ModuleList(Block(weights, n) for n in range(weights.setting("block_count")))
        self._embeddings, self._norm = weights["token_embd"], weights["output_norm"]
        size = weights.setting("embedding_length") // weights.setting("attention.head_count")
        self._frequencies = weights.setting("rope.freq_base") ** (-torch.arange(0, size, 2) / size)

    def forward(self, tokens: Tensor, sees: Tensor, wanted: Tensor) -> Tensor:
        """The logits after the `wanted` tokens."""
        angles = (sees.sum(1) - 1)[:, None, None] * self._frequencies
        x, rope = self._embeddings[tokens], torch.polar(torch.ones_like(angles), angles)
        for block in self.blk:
            x = block(x, rope, sees)
        # Not in int8, which would round the gradient of every unlikely token to zero.
        return functional.linear(_norm(x[wanted], self._norm), self._embeddings)

    def load_adapter(self, file: Path) -> None:
        stored = gguf.GGUFReader(file).tensors
        self.load_state_dict({t.name.replace(".weight", ""): torch.tensor(t.data) for t in stored})

    def save_adapter(self, file: Path) -> None:
        out = gguf.GGUFWriter(file, "llama")
        out.add_type(gguf.GGUFType.ADAPTER)
        out.add_string(gguf.Keys.Adapter.TYPE, "lora")
        out.add_float32(gguf.Keys.Adapter.LORA_ALPHA, ALPHA)
        for name, weight in self.named_parameters():
            out.add_tensor(name.replace(".lora", ".weight.lora"), weight.detach().half().numpy())
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_tensors_to_file()
        out.close()
