"""A group norm for CUDA that keeps the channels-last layout, with equivalent results."""

import torch
from torch import Tensor, nn

_LARGE_MAP = 2**20  # numbers; below this, the extra launches cost more than they save


def optimise_group_norms(network: nn.Module) -> None:
    for layer in network.modules():
        if type(layer) is nn.GroupNorm:
            layer.__class__ = _ChannelsLastGroupNorm


class _ChannelsLastGroupNorm(nn.GroupNorm):
    """Built on batch norm's kernels, which use the whole card and keep the layout.

    torch's own gives each of the 32 groups to one multiprocessor, and transposes the map twice.
    """

    def forward(self, maps: Tensor) -> Tensor:
        is_large = maps.ndim == 4 and maps[0].numel() >= _LARGE_MAP
        if not is_large or torch.is_grad_enabled():
            return super().forward(maps)
        maps = maps.contiguous(memory_format=torch.channels_last)
        normalised = [self._normalise(one) for one in torch.split(maps, 1)]
        return torch.cat(normalised) if len(normalised) > 1 else normalised[0]

    def _normalise(self, one: Tensor) -> Tensor:
        means, inverse_stds = (
            of_channels.view(self.num_groups, -1)
            for of_channels in torch.batch_norm_stats(one, self.eps)
        )
        # A group's variance is that within its channels plus that between them.
        between, mean = torch.var_mean(means, dim=1, correction=0, keepdim=True)
        inverse_std = (inverse_stds.pow(-2).mean(dim=1, keepdim=True) + between).rsqrt()
        mean, inverse_std = (each.expand_as(means).flatten() for each in (mean, inverse_std))
        return torch.batch_norm_elemt(
            one, self.weight, self.bias, mean.contiguous(), inverse_std.contiguous(), self.eps
        )
