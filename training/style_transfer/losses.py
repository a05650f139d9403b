"""Style, content, colour and adversarial losses."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm
from torchvision.models.vgg import cfgs, make_layers
from torchvision.transforms.functional import normalize


def blur(x: Tensor, radius: int) -> Tensor:
    return functional.avg_pool2d(x, 2 * radius + 1, 1, radius, count_include_pad=False)


def flattened(x: Tensor) -> Tensor:
    """Without faint texture, by a guided filter with the picture as its own guide."""
    for _ in range(3):
        mean = blur(x, 3)
        variance = (blur(x * x, 3) - mean * mean).mean(1, keepdim=True)
        # In step with brightness, so that a dark face keeps as much as a pale one.
        kept = variance / (variance + 0.005 * mean.mean(1, keepdim=True) + 0.0002)
        x = blur(kept, 1) * x + blur(mean * (1 - kept), 1)
    return x


def outlines(x: Tensor) -> Tensor:
    """One on the darker side of each edge."""
    darker = (blur(blur(x, 1), 1) - 0.5 * (x + blur(x, 1))).relu().sum(1, keepdim=True)
    return (darker * 16 - 0.25).clamp(0, 1)


class Features(nn.Module):
    """VGG-16's relu1_2, relu2_2, relu3_3 and relu4_1."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.features = make_layers(cfgs["D"])[:19].requires_grad_(False)
        stored = load_file(weights)
        self.load_state_dict({name: stored[name] for name in self.state_dict()})

    def forward(self, x: Tensor) -> list[Tensor]:
        x = normalize(x, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
        x, layers = x.contiguous(memory_format=torch.channels_last), []
        with torch.autocast(x.device.type, torch.bfloat16, enabled=x.is_cuda):
            for start, end in [(0, 4), (4, 9), (9, 16), (16, 19)]:
                layers.append(x := self.features[start:end](x))
        return layers


def sorted_by_style(features: Tensor, styles: int) -> Tensor:
    """(n × styles, c, h, w) to (styles, c, n × h × w), each row in rising order."""
    return features.unflatten(0, (-1, styles)).movedim(0, 2).flatten(2).sort().values


def relative_error(ours: Tensor, theirs: Tensor) -> Tensor:
    return functional.mse_loss(ours.float(), theirs.float()) / theirs.float().square().mean()


def style_loss(painted: list[Tensor], plates: list[Tensor], styles: int) -> Tensor:
    """The Wasserstein distance between each feature's values in the two, on a sparse grid."""
    distances = []
    for *pair, stride in zip(painted, plates, (5, 3, 2, 1), strict=True):
        top, left = torch.randint(stride, (2,)).tolist()
        grids = (layer[..., top::stride, left::stride].float() for layer in pair)
        distances.append(relative_error(*(sorted_by_style(grid, styles) for grid in grids)))
    return torch.stack(distances).sum()


def clutter_loss(painted: Tensor, target: Tensor) -> Tensor:
    """Marks where the picture is even, as in a sky or a cheek."""
    variance = (blur(target * target, 3) - blur(target, 3).square()).mean(1, keepdim=True)
    return (torch.exp(-variance / 0.0005) * (painted - blur(painted, 3)).square()).mean()


def skin(x: Tensor) -> Tensor:
    """One for the hues of skin, from the palest to the darkest. Wood and fur share them."""
    red, green, blue = (x / (x.amax(1, keepdim=True) + 0.02)).split(1, 1)
    return ((red - green) * 20).clamp(0, 1) * ((green - blue) * 12 + 1.5).clamp(0, 1)


def colour_loss(painted: Tensor, content: Tensor, plates: Tensor, styles: int) -> Tensor:
    """Areas move a part of the way to the plates' palette, except those coloured like skin."""
    painted, content, plates = (functional.avg_pool2d(x, 8) for x in (painted, content, plates))
    axes = torch.linalg.qr(torch.randn(3, 3)).Q.to(painted.device)[..., None, None]
    ours, theirs = (sorted_by_style(functional.conv2d(x, axes), styles) for x in (painted, plates))
    drift = ((painted - content).square() * (1 + 15 * skin(content))).mean()
    return drift + 0.6 * functional.mse_loss(ours, theirs)


class Discriminator(nn.Module):
    """Scores patches as plates of a style or not, by their lines and texture alone."""

    def __init__(self, styles: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for shape in [(3, 48, 4, 2), (48, 96, 4, 2), (96, 128, 3, 1), (128, 128, 3, 1)]:
            layers += [spectral_norm(nn.Conv2d(*shape)), nn.LeakyReLU(0.2)]
        self.layers = nn.Sequential(*layers, nn.Conv2d(128, styles, 1))

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        detail = 6 * (x - blur(x, 4))
        with torch.autocast(x.device.type, torch.bfloat16, enabled=x.is_cuda):
            scores = self.layers(detail)
        return (scores.float() * style[..., None, None]).sum(1)
