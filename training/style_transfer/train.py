"""Trains the style-transfer network and writes it as ONNX. See README.md."""

import argparse
import math
import time
from pathlib import Path

import crops
import losses
import numpy as np
import torch
from network import Network, export, noise_for
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

STYLES = len(crops.PLATES)
WEIGHTS = {
    "style": 1.5,
    "content": 1,
    "colour": 15,
    "clutter": 40,
    "restore": 2,
    "adversarial": 0.2,
}
INK = 0.4  # how much darker the content target is along its outlines


class Batches:
    """Each style gets two photos, flat shapes, and one of its own plates to restore."""

    def __init__(self, data: Path, count: int, side: int, device: str) -> None:
        self.side = side
        random = np.random.default_rng(0)
        stacks = [crops.photos(data, count, random), crops.shapes(count, random)]
        stacks += [crops.plates(data, books, count, random) for books in crops.PLATES.values()]
        self.photos, self.shapes, *self.plates = (
            torch.from_numpy(stack).to(device).permute(0, 3, 1, 2) for stack in stacks
        )

    def draw(self) -> tuple[Tensor, Tensor, Tensor]:
        """Content and plates, three of each to a style; then a pair for each style."""
        photos = self._some(self.photos, 2 * STYLES)
        # The photos are few, and of light skin: vary their exposure, and the hues of half.
        photos = photos ** torch.empty_like(photos[:, :1, :1, :1]).uniform_(0.65, 1.6)
        photos[::2] = photos[::2].roll(np.random.randint(3), 1)
        content = torch.stack([photos[::2], photos[1::2], self._some(self.shapes, STYLES)])
        plates = torch.stack([self._some(stack, 4) for stack in self.plates], 1)
        return content.flatten(0, 1), plates[:3, :, :3].flatten(0, 1), plates[3]

    def _some(self, stack: Tensor, count: int) -> Tensor:
        top, left = np.random.randint(crops.SIDE - self.side, size=2)
        chosen = torch.randint(len(stack), (count,), device=stack.device)
        return stack[chosen, :, top : top + self.side, left : left + self.side].contiguous() / 255


def train(batches: Batches, options: argparse.Namespace, device: str) -> Network:
    features = losses.Features(options.vgg).to(device)
    network, critic = Network(STYLES).to(device), losses.Discriminator(STYLES).to(device)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98))
    optimiser, critic_optimiser = (
        torch.optim.Adam(model.parameters(), betas=(0.5, 0.99), fused=True)
        for model in (network, critic)
    )
    each = torch.eye(STYLES, device=device)
    style = each.repeat(3, 1)
    step, start = 0, time.monotonic()
    while (done := max(step / options.steps, (time.monotonic() - start) / options.seconds)) < 1:
        rate = min(1, (step + 1) / 30) * min(1, max(0.05, 2 * (1 - done)))
        optimiser.param_groups[0]["lr"] = 2e-3 * rate
        critic_optimiser.param_groups[0]["lr"] = 1e-3 * rate
        content, plates, pairs = batches.draw()
        inputs = torch.cat([content, pairs[:, 3:]])
        outputs = network(inputs, noise_for(inputs), torch.cat([style, each]))
        painted, restored = outputs.split([len(content), STYLES])
        flat = losses.flattened(content)
        target = flat * (1 - INK * losses.outlines(flat))
        seen = features(painted)
        critic.requires_grad_(False)
        terms = {
            "style": losses.style_loss(seen, features(plates), STYLES),
            "content": losses.relative_error(seen[2], features(target)[2]),
            "colour": losses.colour_loss(painted, flat, plates, STYLES),
            "clutter": losses.clutter_loss(painted, target),
            "restore": functional.l1_loss(restored, pairs[:, :3]),
            "adversarial": (critic(painted, style) - 1).square().mean(),
        }
        optimiser.zero_grad()
        sum(getattr(options, name) * term for name, term in terms.items()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        critic.requires_grad_(True)
        fake, real = critic(torch.cat([painted.detach(), plates]), style.repeat(2, 1)).chunk(2)
        critic_optimiser.zero_grad()
        (fake.square().mean() + (real - 1).square().mean()).backward()
        critic_optimiser.step()
        average.update_parameters(network)
        if step % 500 == 0:
            print(step, {name: round(term.item(), 4) for name, term in terms.items()}, flush=True)
        step += 1
    print(f"{step} steps in {time.monotonic() - start:.0f} s")
    return average.module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pictures/ and photos/")
    parser.add_argument("vgg", type=Path, help="model.safetensors of timm/vgg16.tv_in1k")
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--seconds", type=float, default=math.inf, help="ends it sooner")
    parser.add_argument("--crops", type=int, default=800, help="of each kind of picture")
    parser.add_argument("--side", type=int, default=176, help="of a crop, in pixels")
    for name, weight in WEIGHTS.items():
        parser.add_argument(f"--{name}", type=float, default=weight)
    options = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    np.random.seed(0)
    batches = Batches(options.data, options.crops, options.side, device)
    export(train(batches, options, device), options.output)


if __name__ == "__main__":
    main()
