"""A face finder for the product to use, and a judge of its work that it never meets.

Each is a small network that has seen only drawings made by code, and nothing that was painted.
`python -m benchmarks.miniature.observers CHECKPOINT_FOLDER` trains them.
"""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as surprise
from torch.nn.functional import cross_entropy, l1_loss, max_pool2d

from fairycraft.identity.box import Box

from .drawing import FEELINGS, HELD_OUT, SEEN, SIDE, Colour, Drawing, Identity, close_up, seen_in
from .fitting import as_pixels, fit

_CELL = 4  # pixels to each of the finder's guesses
_JUDGED_SIDE, _JUDGED_WIDTHS = 24, 1.7


class Verdict(NamedTuple):
    is_a_face: bool
    hair: Colour
    skin: Colour
    glasses: bool
    fringe: bool
    feeling: str


class _Observer(nn.Sequential):
    @classmethod
    def file(cls) -> Path:
        return Path(__file__).with_name(f"{cls.__name__.lower()}.safetensors")

    @classmethod
    def load(cls) -> Self:
        observer = cls()
        observer.load_state_dict(load_file(cls.file()))
        return observer.eval().requires_grad_(False)


class Finder(_Observer):
    """For each cell: whether a face is centred near it, how far off, and how wide."""

    def __init__(self) -> None:
        wide = [_layer(32, 32, dilation=spread) for spread in (1, 2, 1)]
        super().__init__(_layer(3, 16, 2), _layer(16, 32, 2), *wide, nn.Conv2d(32, 4, 1))

    def faces(self, image: Image.Image) -> list[Box]:
        small = ImageOps.contain(image, (SIDE, SIDE))
        scale = image.width / small.width
        sureness, across, down, width = self(as_pixels([small]))[0]
        peaks = (sureness > 0) & (sureness == max_pool2d(sureness[None], 5, 1, 2)[0])
        return [
            Box.square(
                scale * _CELL * (column + across[row, column].item()),
                scale * _CELL * (row + down[row, column].item()),
                scale * 16 * width[row, column].exp().item(),
            )
            for row, column in sorted(peaks.nonzero().tolist(), key=lambda at: -sureness[*at])
        ]

    def loss(self, dice: Random) -> torch.Tensor:
        pictures, wanted = [], np.zeros((16, 4, SIDE // _CELL, SIDE // _CELL), np.float32)
        rows, columns = np.indices(wanted.shape[2:])
        for target in wanted:
            drawing = Drawing.of([_anyone(dice) for _ in range(dice.randint(1, 2))], dice)
            first = dice.choice(drawing.figures).face
            view = dice.choice([Box(0, 0, SIDE, SIDE), close_up(first, dice)])
            erased = first if dice.random() < 0.25 else None
            pictures.append(_worn(drawing, view, SIDE, erased, dice))
            for face in (seen_in(view, f.face) for f in drawing.figures if f.face != erased):
                across, down = face.centre[0] / _CELL - columns, face.centre[1] / _CELL - rows
                near = np.hypot(across, down) < 1.1
                truth = np.broadcast_arrays(1, across, down, np.log(face.side / 16))
                target[:, near] = np.stack(truth)[:, near]
        guess, truth = self(as_pixels(pictures)).float(), torch.from_numpy(wanted)
        misplaced = (guess - truth)[:, 1:].abs() * truth[:, :1]
        return 10 * surprise(guess[:, 0], truth[:, 0]) + misplaced.sum() / truth[:, 0].sum()


class Judge(_Observer):
    """Reads the traits of the face at the place where the scene's face was drawn."""

    def __init__(self) -> None:
        layers = [_layer(3, 16), _layer(16, 32, 2), _layer(32, 32), _layer(32, 48, 2)]
        head = [_layer(48, 48, 2), nn.Flatten(), nn.Linear(432, 96), nn.GELU(), nn.Linear(96, 13)]
        super().__init__(*layers, *head)

    def verdict(self, picture: Image.Image, face: Box) -> Verdict:
        out = self(as_pixels([_judged(picture, face)]))[0]
        is_a_face, glasses, fringe = (out[:3] > 0).tolist()
        hair, skin = (127.5 * (out[3:9].clamp(-1, 1) + 1)).round().int().view(2, 3).tolist()
        return Verdict(is_a_face, hair, skin, glasses, fringe, FEELINGS[out[9:].argmax()])

    def loss(self, dice: Random) -> torch.Tensor:
        crops, rows = [], []
        for _ in range(32):
            drawing = Drawing.of([_anyone(dice) for _ in range(dice.randint(1, 2))], dice)
            figure, whole = dice.choice(drawing.figures), dice.random() < 0.8
            who, face = figure.identity, figure.face
            picture = _worn(drawing, Box(0, 0, SIDE, SIDE), SIDE, None if whole else face, dice)
            x, y = (at + face.side * dice.gauss(0, 0.08) for at in face.centre)
            crops.append(_judged(picture, Box.square(x, y, face.side * dice.uniform(0.8, 1.25))))
            colours = [channel / 127.5 - 1 for channel in (*who.hair, *who.skin)]
            rows.append([whole, who.glasses, who.fringe, *colours, FEELINGS.index(figure.feeling)])
        guess, truth = self(as_pixels(crops)).float(), torch.tensor(rows)
        presence = surprise(guess[:, 0], truth[:, 0])
        guess, truth = guess[truth[:, 0] > 0], truth[truth[:, 0] > 0]
        return (
            presence
            + surprise(guess[:, 1:3], truth[:, 1:3])
            + 5 * l1_loss(guess[:, 3:9], truth[:, 3:9])
            + 0.5 * cross_entropy(guess[:, 9:], truth[:, 9].long())
        )


def _layer(before: int, after: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, dilation, dilation), nn.GELU())


def _judged(picture: Image.Image, face: Box) -> Image.Image:
    x, y = face.centre
    view = Box.square(x, y - face.side / 10, face.side * _JUDGED_WIDTHS)
    size = (_JUDGED_SIDE, _JUDGED_SIDE)
    return picture.transform(size, Image.Transform.EXTENT, view, Image.Resampling.BICUBIC)


def _anyone(dice: Random) -> Identity:
    """Often with colours that no child has, so that a wrong colour is seen as it is."""
    who = Identity.of(dice.choice(SEEN + HELD_OUT), dice)

    def stray(colour: Colour) -> Colour:
        share = dice.choice([0, dice.uniform(0, 0.6)])
        return tuple(round(c + share * (dice.uniform(0, 255) - c)) for c in colour)

    return replace(who, hair=stray(who.hair), skin=stray(who.skin))


def _worn(drawing: Drawing, view: Box, side: int, erased: Box | None, dice: Random) -> Image.Image:
    """Blurred and speckled, and perhaps with one face painted over, smeared or left blank."""
    picture = drawing.picture(view, side)
    if erased:
        face = seen_in(view, erased, side)
        mask = Image.new("L", picture.size)
        oval = Box.square(*face.centre, face.side * dice.uniform(0.8, 1.6))
        ImageDraw.Draw(mask).ellipse(oval, dice.randint(225, 255))
        backdrop = replace(drawing, figures=()).picture(view, side)
        smear = picture.filter(ImageFilter.GaussianBlur(face.side * dice.uniform(0.2, 0.4)))
        blank = Image.new("RGB", picture.size, _anyone(dice).skin)
        picture.paste(dice.choice([backdrop, smear, blank]), mask=mask)
    blur = dice.uniform(0, 0.8) * max(1, SIDE / view.side * 0.8)
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(blur)))
    speckle = np.random.default_rng(drawing.seed).normal(0, dice.uniform(0, 8), pixels.shape)
    return Image.fromarray(np.clip(pixels + speckle, 0, 255).astype(np.uint8))


def _train(observer: Finder | Judge, steps: int, checkpoints: Path) -> None:
    dice = Random(1)
    fit(observer, lambda: observer.loss(dice), steps, checkpoints / f"{observer.file().stem}.pt")
    save_file(observer.half().state_dict(), observer.file())


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    _train(Finder(), 3000, Path(sys.argv[1]))
    _train(Judge(), 4000, Path(sys.argv[1]))
