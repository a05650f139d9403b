"""Injected faces at more than the page's resolution, kept for print in a transparent layer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from PIL import Image, ImageChops, ImageFilter

from fairycraft.book.images import pixels_of

_LONGEST_SIDE = 3072  # pixels: ten inches at 300 dpi
_MOST_SCALE = 4
_MOST_DRIFT = 16  # of 255, between the layer and its picture; JPEG and resampling stay below it
_LANCZOS = Image.Resampling.LANCZOS


@dataclass
class FaceLayer:
    image: Image.Image | None = None

    @classmethod
    def read(cls, file: Path) -> Self:
        """Empty if the file is missing or damaged: the picture has the same faces, less sharp."""
        try:
            return cls(
                Image.open(file, formats=["PNG"]).convert("RGBA") if pixels_of(file) else None
            )
        except (OSError, SyntaxError, ValueError):
            return cls()

    def add(
        self,
        before: Image.Image,
        patch: Image.Image,
        crop: tuple[int, int, int, int],
        mask: Image.Image,
    ) -> None:
        """`patch` is about to be shrunk to `crop`, and pasted into `before` under `mask`."""
        scale = min(_MOST_SCALE, _LONGEST_SIDE // max(before.size))
        if scale < 2 or patch.width <= mask.width:
            return
        whole = before.width * scale, before.height * scale
        size = mask.width * scale, mask.height * scale
        soft = mask.resize(size, Image.Resampling.BILINEAR)
        around = before.crop(crop).resize(size, _LANCZOS)
        face = Image.composite(patch.resize(size, _LANCZOS), around, soft)
        face.putalpha(soft)
        self.image = self.image.resize(whole) if self.image else Image.new("RGBA", whole)
        self.image.alpha_composite(face, (crop[0] * scale, crop[1] * scale))

    def over(self, enlarged: Image.Image, picture: Image.Image) -> Image.Image:
        """`enlarged` with the faces, but not where `picture` has been retouched or faded since."""
        if not self.image:
            return enlarged
        small = self.image.resize(picture.size, _LANCZOS)
        drift = ImageChops.difference(
            Image.composite(small.convert("RGB"), picture, small), picture
        )
        bands = drift.filter(ImageFilter.BoxBlur(1)).split()
        worst = ImageChops.lighter(ImageChops.lighter(*bands[:2]), bands[2])
        alike = worst.point(lambda level: 255 * (level < _MOST_DRIFT))
        alike = alike.filter(ImageFilter.MinFilter(5)).filter(ImageFilter.BoxBlur(1))
        faces = self.image.resize(enlarged.size, _LANCZOS)
        mask = ImageChops.multiply(faces.getchannel("A"), alike.resize(enlarged.size))
        return Image.composite(faces.convert("RGB"), enlarged, mask)
