"""The labelled portraits, copies of them in other light, and their DINOv2 tokens."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from skimage.color import rgb2lab

from fairycraft.book.images import read_image
from fairycraft.identity.box import Box
from fairycraft.models.embedder import Vectors
from fairycraft.paths import cache_folder
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox

_EDGES = ("left", "top", "right", "bottom")
_LAMPS = ((1, 0.88, 0.72), (0.86, 0.93, 1), (1, 1, 0.88), (1, 1, 1))
_MARGIN = 80  # pixels of backdrop around a varied copy


@dataclass(frozen=True)
class Portrait:
    photo: Image.Image
    face: Box  # as the cascade frames it
    labels: dict[str, str]  # an empty label is one that could not be told
    box: Box  # what the product is given


def labelled(data: Path, split: str) -> list[Portrait]:
    with Path(__file__).with_name("labels.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
    faces = [Box(*(int(row[edge]) for edge in _EDGES)) for row in rows]
    return [
        Portrait(read_image(data / "portraits" / row["file"]), face, row, face)
        for row, face in zip(rows, faces, strict=True)
    ]


def value_of(trait: str, portrait: Portrait) -> str:
    """The label for one of the probe's traits."""
    beard, colour = portrait.labels["beard"], portrait.labels["hair_colour"]
    derived = {
        "facial_hair": beard and ("no" if beard == "none" else "yes"),
        "beard": "" if beard == "none" else beard,
        "grey": colour and ("yes" if colour == "grey" else "no"),
    }
    return (portrait.labels | derived)[trait]


def varied(portrait: Portrait, data: Path, dice: Random) -> Portrait:
    """More like a snapshot: another backdrop, lamp and focus, a tilt, and a box drawn by hand."""
    face = Box(*(edge + _MARGIN for edge in portrait.face))
    photo = _before_backdrop(portrait, data, dice)
    photo = photo.rotate(dice.uniform(-12, 12), Image.Resampling.BILINEAR, center=face.centre)
    sideways = 1 + dice.uniform(-0.25, 0.25) * np.linspace(-1, 1, photo.width)[:, None]
    lit = np.asarray(photo) * sideways * dice.choice(_LAMPS) * dice.uniform(0.7, 1.1)
    photo = Image.fromarray(lit.clip(0, 255).astype(np.uint8))
    photo = photo.filter(ImageFilter.GaussianBlur(dice.uniform(0, 1.2)))
    x, y = (middle + dice.uniform(-0.05, 0.05) * face.side for middle in face.centre)
    box = Box.square(x, y, dice.uniform(0.72, 1.1) * face.side)
    return Portrait(photo, face, portrait.labels, box)


def _before_backdrop(portrait: Portrait, data: Path, dice: Random) -> Image.Image:
    """The studio's backdrop is blue, which no skin or hair is."""
    photo = portrait.photo
    size = photo.width + 2 * _MARGIN, photo.height + 2 * _MARGIN
    plate = ImageOps.fit(read_image(dice.choice(_plates(data))), size)
    wall = Image.new("RGB", size, tuple(dice.choices(range(256), k=3)))
    backdrop = Image.blend(
        plate.filter(ImageFilter.BoxBlur(dice.uniform(0, 5))), wall, dice.random()
    )
    lightness, _, yellowness = np.moveaxis(rgb2lab(photo), 2, 0)
    is_backdrop = (
        (yellowness < -5) & (lightness > 30) & (portrait.face.radial_distance(photo.size) > 0.7)
    )
    sitter = Image.fromarray(~is_backdrop).convert("L").filter(ImageFilter.BoxBlur(1))
    backdrop.paste(photo, (_MARGIN, _MARGIN), sitter)
    return backdrop


@cache
def _plates(data: Path) -> list[Path]:
    return sorted(data.glob("pictures/*/*.jpg"))


def cached_tokens(images: Sequence[Image.Image], grid: int) -> Vectors:
    folder = cache_folder() / "portrait-tokens"
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{sha256(image.tobytes()).hexdigest()[:20]}-{grid}.npy" for image in images]
    for image, file in zip(images, files, strict=True):
        if not file.exists():
            np.save(file, _encoder()([image], grid)[0].astype(np.float16))
    return np.stack([np.load(file) for file in files]).astype(np.float32)


@cache
def _encoder():
    from fairycraft.models.vision import Dino

    tools = Toolbox()
    with tools.borrow(tools.catalogue["dinov2-small"], Dino, Progress()) as dino:
        return dino.tokens
