"""Faster CPU kernels with equivalent results. docs/performance.md has what they gain."""

from collections.abc import Sequence
from math import e, log2, sqrt
from typing import Any, cast

import torch
from diffusers.models.attention_processor import AttnProcessor2_0
from diffusers.models.upsampling import Upsample2D
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, conv2d, linear, pad, scaled_dot_product_attention

_SCORES_AT_ONCE = 2**21  # few enough to stay in the processor's cache
_SMALL_MAP = 20 * 20
_CORNERS = (0, 0), (0, 1), (1, 0), (1, 1)
_TILES_AT_ONCE = 256
_LEAST_TILES, _LEAST_CHANNELS = 144, 128  # below these, the transforms cost more than they save
# Winograd's F(4, 3), from Lavin and Gray (2016): for the input, the kernel and the output.
_B = [[4, 0, -5, 0, 1, 0], [0, -4, -4, 1, 1, 0], [0, 4, -4, -1, 1, 0],
      [0, -2, -1, 2, 1, 0], [0, 2, -1, -2, 1, 0], [0, 4, 0, -5, 0, 1]]  # fmt: skip
_G = [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]  # in 24ths
_A = [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]


def optimise_vae(vae: Any) -> None:
    _fuse_upsamplers(vae)
    if vae.dtype == torch.float32:
        _replace_convolutions(vae, _WinogradConv)
    for layer in vae.modules():
        if isinstance(layer, nn.SiLU | nn.ReLU):
            layer.inplace = True  # in these networks, nothing else reads their input


def optimise_unet(unet: Any) -> None:
    _fuse_upsamplers(unet)
    if unet.dtype == torch.float32:  # 16 bits are too few for Winograd's transforms
        _replace_convolutions(unet, _WinogradConv)
    # The rest help where torch's matmul uses bfloat16 instructions and its attention cannot.
    # With AMX it can, and without bfloat16 there is nothing to gain.
    if unet.dtype != torch.bfloat16 or torch.cpu.get_capabilities().get("amx_bf16"):
        return
    _replace_convolutions(unet, _PatchConv)
    for name, layer in unet.named_modules():
        if name.endswith(".attn1") and not layer.upcast_attention:
            layer.set_processor(BlockwiseAttention())


class BlockwiseAttention:
    """A UNet's self-attention as plain matrix products."""

    def __call__(self, attn: Any, states: Tensor, *_: Any, **__: Any) -> Tensor:
        if torch.is_grad_enabled():  # every block of scores would be kept for backward
            return AttnProcessor2_0()(attn, states)
        heads = (attn.head_to_batch_dim(to(states)) for to in (attn.to_q, attn.to_k, attn.to_v))
        attended = torch.stack([attend(*head) for head in zip(*heads, strict=True)])
        projected: Tensor = attn.to_out[0](attn.batch_to_head_dim(attended))
        return projected


def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """One head's attention. Each is [positions, width]."""
    scaled = queries * (log2(e) / sqrt(queries.shape[1]))
    # Softmax ignores what all keys share. Without it, scores lie about zero: they lose less to
    # rounding, and need no pass to find and subtract the largest.
    centred = (keys - keys.mean(dim=0)).T.contiguous()
    counted = pad(values, (0, 1), value=1)  # the last column sums the weights
    blocks = torch.split(scaled, max(1, _SCORES_AT_ONCE // len(keys)))
    sums = torch.cat([(block @ centred).exp2_() @ counted for block in blocks])
    if not sums.sum().isfinite():
        return scaled_dot_product_attention(queries, keys, values)
    return sums[:, :-1] / sums[:, -1:]


class _PatchConv(nn.Conv2d):
    """im2col: on a small map, torch's 3 × 3 convolution mostly spends time reordering weights."""

    def forward(self, maps: Tensor) -> Tensor:
        if maps[:, 0].numel() > _SMALL_MAP:
            return super().forward(maps)
        padded = pad(maps.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1))
        patches = padded.unfold(1, 3, 1).unfold(2, 3, 1).permute(0, 1, 2, 4, 5, 3).flatten(3)
        kernels = self.weight.permute(0, 2, 3, 1).flatten(1)  # no copy, being channels-last
        return linear(patches, kernels, self.bias).permute(0, 3, 1, 2)


class _WinogradConv(nn.Conv2d):
    """Each 4 × 4 tile of a 3 × 3 convolution takes 36 multiplications in place of 144."""

    def forward(self, maps: Tensor) -> Tensor:
        batch, channels, rows, columns = maps.shape
        is_small = rows * columns < 16 * _LEAST_TILES
        is_narrow = min(channels, self.out_channels) < _LEAST_CHANNELS
        if is_small or is_narrow or rows % 4 or columns % 4 or torch.is_grad_enabled():
            return super().forward(maps)
        b, g, a = (torch.kron(one, one) for one in map(maps.new_tensor, (_B, _G, _A)))
        kernels = g / 24**2 @ self.weight.permute(2, 3, 0, 1).flatten(2).flatten(0, 1)
        kernels = kernels.view(36, -1, channels)
        padded = pad(maps.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1))
        # Both are [row in tile, column in tile, batch, tile's row, tile's column, channels].
        tiles = padded.unfold(1, 6, 4).unfold(2, 6, 4).permute(4, 5, 0, 1, 2, 3)
        result = maps.new_empty(batch, rows // 4, 4, columns // 4, 4, self.out_channels)
        outputs = result.permute(2, 4, 0, 1, 3, 5)
        strip = max(1, 4 * _TILES_AT_ONCE // columns)
        for given, made in zip(*(torch.split(x, strip, 3) for x in (tiles, outputs)), strict=True):
            products = (b @ given.reshape(36, -1)).view(36, -1, channels) @ kernels.mT
            made.copy_((a @ products.view(36, -1)).view(made.shape))
            made += 0 if self.bias is None else self.bias
        return result.view(batch, rows, columns, -1).permute(0, 3, 1, 2)


class _FusedUpsample(nn.Module):
    """Nearest 2× upsampling and a 3 × 3 convolution, fused: 4/9 of the multiplications.

    Each corner of a doubled pixel sees only 2 × 2 of the old ones.
    """

    def __init__(self, plain: Any) -> None:
        super().__init__()
        self.plain, weight = plain, plain.conv.weight.detach()
        summed = avg_pool2d(weight.float(), 2, stride=1, padding=1, divisor_override=1)
        corners = (summed[..., down::2, across::2] for down, across in _CORNERS)
        kernels = [one.to(weight, memory_format=torch.channels_last, copy=True) for one in corners]
        self.kernels = nn.ParameterList(kernels).requires_grad_(False)

    def forward(self, maps: Tensor, size: Sequence[int] | None = None) -> Tensor:
        if size is not None:  # a UNet gives one when its picture does not halve evenly
            return cast("Tensor", self.plain(maps, size))
        batch, channels, rows, columns = maps.shape
        doubled = maps.new_empty(batch, 2 * rows, 2 * columns, channels).permute(0, 3, 1, 2)
        for (down, across), kernel in zip(_CORNERS, self.kernels, strict=True):
            sums = conv2d(maps, kernel, self.plain.conv.bias, padding=1)
            doubled[..., down::2, across::2] = sums.narrow(2, down, rows).narrow(3, across, columns)
        return doubled


def _replace_convolutions(network: Any, kind: type[nn.Conv2d]) -> None:
    for layer in network.modules():
        shape = type(layer) is nn.Conv2d and (layer.kernel_size, layer.stride, layer.padding)
        if shape == ((3, 3), (1, 1), (1, 1)):
            layer.__class__ = kind


def _fuse_upsamplers(network: Any) -> None:
    for name, layer in list(network.named_modules()):
        if isinstance(layer, Upsample2D) and isinstance(layer.conv, nn.Conv2d):  # not with a LoRA
            network.set_submodule(name, _FusedUpsample(layer))
