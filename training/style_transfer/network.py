"""A small U-Net whose normalisation holds one scale and shift for each style."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

NOISE_CELLS = (1, 4, 16)  # the width in pixels of each noise plane's blotches


class Layer(nn.Module):
    """Convolution, then a batch normalisation for each style.

    Instance normalisation would make a figure's look depend on the rest of its page.
    """

    def __init__(self, inputs: int, outputs: int, styles: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.norm = nn.BatchNorm2d(styles * outputs, eps=1e-3, momentum=0.01)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        x, norm = self.conv(x), self.norm
        if self.training:
            return norm(x.reshape(-1, norm.num_features, *x.shape[2:])).view_as(x)
        scales = norm.weight / (norm.running_var + norm.eps).sqrt()
        scale, shift = (
            (style @ table.reshape(-1, self.conv.out_channels))[..., None, None]
            for table in (scales, norm.bias - norm.running_mean * scales)
        )
        return x * scale + shift


class Network(nn.Module):
    def __init__(self, styles: int) -> None:
        super().__init__()
        self.styles = styles
        self.first = nn.Conv2d(3 + len(NOISE_CELLS), 16, 3, padding=1)
        self.down = nn.ModuleList([Layer(16, 32, styles, 2), Layer(32, 48, styles, 2)])
        self.middle = nn.ModuleList(Layer(48, 48, styles) for _ in range(6))
        self.up = nn.ModuleList([Layer(48, 32, styles), Layer(32, 16, styles)])
        self.mix = nn.Conv2d(16, 16, 3, padding=1)
        self.last = nn.Conv2d(16, 3, 3, padding=1)
        nn.init.zeros_(self.last.weight)

    def forward(self, picture: Tensor, noise: Tensor, style: Tensor) -> Tensor:
        """Pictures are (n, 3, h, w) from 0 to 1, with sides that 4 divides. `style` is one-hot.

        In training, the styles take turns along the batch.
        """
        full = self.first(torch.cat([4 * picture - 2, 0.1 * noise], 1)).relu()
        half = self.down[0](full, style).relu()
        x = self.down[1](half, style).relu()
        for one, other in zip(self.middle[::2], self.middle[1::2], strict=True):
            x = x + 0.5 * other(one(x, style).relu(), style)
        for layer, skip in zip(self.up, (half, full), strict=True):
            x = functional.interpolate(layer(x, style), scale_factor=2, mode="bilinear")
            x = (x + skip).relu()
        return picture + 0.5 * self.last(self.mix(x).relu())


def noise_for(picture: Tensor) -> Tensor:
    """What lets the network put texture where the picture is flat."""
    count, _, height, width = picture.shape
    planes = [
        torch.randn(count, 1, height // cell, width // cell, device=picture.device)
        for cell in NOISE_CELLS
    ]
    return torch.cat(
        [functional.interpolate(plane, (height, width), mode="bilinear") for plane in planes], 1
    )


def export(network: Network, path: Path) -> None:
    picture, sides = torch.rand(1, 3, 64, 64), {2: "height", 3: "width"}
    torch.onnx.export(
        network.cpu().eval(),
        (picture, noise_for(picture), torch.eye(network.styles)[:1]),
        path,
        input_names=["picture", "noise", "style"],
        output_names=["painted"],
        dynamic_axes={"picture": sides, "noise": sides, "painted": sides},
        opset_version=17,
        dynamo=False,
    )
