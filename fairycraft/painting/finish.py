"""The one paper-and-paint look that every picture in a collage book is given."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from fairycraft.painting.styles import Finish, Style

# From 0 to 1, as (height, width) or (3, height, width): with colours last, NumPy is far slower.
Pixels = NDArray[np.float32]
Bytes = NDArray[np.uint8]  # (height, width) or (height, width, 3)
Size = tuple[int, ...]  # width, height

_LUMA = np.array([0.3, 0.59, 0.11], np.float32)
_WOBBLE_SIDE = 600  # pixels on the shorter side: three to its finest ripple


def finish(image: Image.Image, style: Style, seed: int) -> Image.Image:
    """`image` as if made by hand in `style`. It looks the same at any resolution."""
    look, sheet = style.finish, _Sheet(image.size, seed, image.size)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    drawing = _planes(wobbled(np.asarray(image), wobble_of(look, seed, image.size, image.size)))
    outlines, tone = sheet.outlines(drawing), _tone(drawing)
    paint = drawing
    if look.glow:
        paint = paint + look.glow * (np.maximum(paint, sheet.blur(paint, 7)) - paint)
    paint = paint * look.colour
    paint += tone * (1 - look.colour) - 1
    paint *= _thickness(sheet, look, outlines, tone)
    paint += 1
    if look.relief:
        # Only the underside of an edge is shaded, which leaves eyes and other fine work clean.
        rim = sheet.blur(outlines, 3.5)
        drop = round(5 * sheet.point)
        paint[:, drop:] *= 1 - look.relief * (rim[: len(rim) - drop] - 0.8 * rim[drop:]).clip(0, 1)
    if look.line:
        paint += _ink(sheet, look, drawing, tone) * (_rgb(look.ink) - paint)
    if look.margin:
        paint += sheet.border(look.margin) * (1 - paint)
    paint *= _rgb(look.paper) * 255
    paint *= 1 + look.grain * sheet.noise(2.2)
    return Image.merge(
        "RGB", list(map(Image.fromarray, paint.clip(0, 255, paint).astype(np.uint8)))
    )


def wobble_of(look: Finish, seed: int, original: Size, size: Size) -> list[Pixels]:
    """Coarsely, how `finish` shifts a picture of size `original` in x and y, in `size`'s pixels."""
    sheet = _Sheet(within(original, _WOBBLE_SIDE), seed, original)
    ripples = [0.9 * sheet.noise(23 + axis) + 0.35 * sheet.noise(5 + axis) for axis in (0, 1)]
    return [_pixels(one * (look.wobble * min(size) / 1000)) for one in ripples]


def wobbled(drawing: Bytes, wobble: Sequence[Pixels]) -> Bytes:
    across, down = (cv2.resize(shifts, drawing.shape[1::-1]) for shifts in wobble)
    how = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    return _bytes(cv2.remap(drawing, across, down, how, borderMode=cv2.BORDER_REPLICATE))


def ink_of(drawing: Bytes, look: Finish, seed: int, original: Size) -> Bytes:
    """Where `finish` inks a wobbled drawing, in one plane."""
    sheet, planes = _Sheet(drawing.shape[1::-1], seed, original), _planes(drawing)
    return _bytes(cv2.convertScaleAbs(_ink(sheet, look, planes, _tone(planes)), alpha=255))


def untextured(luma: Bytes, look: Finish, ink: Bytes | None) -> Bytes:
    """A drawing's luma with only the wash and the ink that `finish` gives it, which is quick."""
    if ink is None:
        return luma
    paint = cv2.convertScaleAbs(luma, alpha=1 - look.wash, beta=255 * look.wash)
    inked = _bytes(cv2.resize(ink, luma.shape[::-1], interpolation=cv2.INTER_CUBIC))
    bare = cv2.multiply(paint, ~inked, scale=1 / 255)
    return _bytes(cv2.addWeighted(bare, 1, inked, _tone(_rgb(look.ink)).item(), 0))


class _Sheet:
    """Textures measured in points, a thousand to the picture's shorter side."""

    def __init__(self, size: Size, seed: int, original: Size) -> None:
        """The noise is that of a sheet of the size `original`, whose shape may round otherwise."""
        self.size, self._original = size, original
        self.point = min(size) / 1000
        self.x = np.arange(size[0], dtype=np.float32)[None, :] / self.point
        self.y = np.arange(size[1], dtype=np.float32)[:, None] / self.point
        self._seed = abs(seed)

    def noise(self, across: float, down: float | None = None) -> Pixels:
        """Smooth noise with blotches of this size and a spread of about one."""
        random = np.random.default_rng([self._seed, round(across * 10)])
        columns, rows = (
            round(1000 * side / min(self._original) / blotch) + 2
            for side, blotch in zip(self._original, (across, down or across), strict=True)
        )
        coarse = random.standard_normal((rows, columns), np.float32)
        return _pixels(cv2.resize(coarse, self.size, interpolation=cv2.INTER_CUBIC))

    def blur(self, pixels: Pixels, radius: float) -> Pixels:
        blurred = np.empty_like(pixels)
        planes = (-1, *pixels.shape[-2:])
        for plane, result in zip(pixels.reshape(planes), blurred.reshape(planes), strict=True):
            cv2.GaussianBlur(plane, (0, 0), radius * self.point, result)
        return blurred

    def outlines(self, paint: Pixels) -> Pixels:
        """One where colours meet, zero where the paint is even."""
        steepness = np.zeros_like(paint[0])
        for plane in paint:
            soft = self.blur(plane, 0.9)
            cv2.accumulateSquare(cv2.Sobel(soft, -1, 1, 0), steepness)
            cv2.accumulateSquare(cv2.Sobel(soft, -1, 0, 1), steepness)
        return _pixels((np.sqrt(steepness) * (2.2 * self.point) - 0.12).clip(0, 1))

    def border(self, margin: float) -> Pixels:
        """One on the bare paper outside a loosely brushed edge."""
        inset = np.minimum(
            np.minimum(self.x, self.x[:, ::-1]), np.minimum(self.y, self.y[::-1])
        ) + (3 * self.noise(70) + self.noise(9))
        return _pixels(((margin * 1000 - inset) / 3).clip(0, 1))


def _thickness(sheet: _Sheet, look: Finish, outlines: Pixels, tone: Pixels) -> Pixels:
    """How thickly the paint lies at each spot; one is as drawn."""
    uneven = 0.8 * sheet.noise(150) + 0.45 * sheet.noise(45) + 0.3 * sheet.noise(11)
    thickness = look.blooms * uneven + 0.5 * look.edges * sheet.blur(outlines, 1.4)
    if look.strokes:
        thickness += look.strokes * (sheet.noise(60, 3) + sheet.noise(130, 16))
    if look.dots:
        thickness += (
            2 * look.dots * np.sin((sheet.x + sheet.y) / 1.5) * np.sin((sheet.x - sheet.y) / 1.5)
        )
    # Dark paint hides unevenness, and would otherwise go black.
    thickness = (1 + thickness * (0.25 + tone)) * (1 - look.wash)
    if look.tooth:
        bare = (0.3 * sheet.noise(2) + 0.25 * sheet.noise(22, 2.6) + 0.1).clip(0, 1)
        thickness *= 1 - look.tooth * bare
    return _pixels(thickness)


def _ink(sheet: _Sheet, look: Finish, drawing: Pixels, tone: Pixels) -> Pixels:
    # The line keeps to the darker side of an edge, so that the whites of eyes stay open.
    darker = sheet.blur(drawing, 1.2 + look.line) - sheet.blur(drawing, 0.7)
    ink = (sheet.blur(darker.clip(0, 1).sum(axis=0), 0.8) * 28 - 0.6).clip(0, 1) * look.line
    if look.hatching:
        ruling = 0.5 + 0.5 * np.sin((sheet.y + 0.6 * sheet.x + 1.5 * sheet.noise(60)) * 1.05)
        ink = np.maximum(ink, look.hatching * ((0.92 - tone - ruling) * 3).clip(0, 1))
    return _pixels(ink.clip(0, 1))


def within(size: Size, shorter_side: int) -> Size:
    return tuple(round(side * min(1, shorter_side / min(size))) for side in size)


def _planes(image: Bytes) -> Pixels:
    return _pixels(np.divide(cv2.split(image), 255, dtype=np.float32))


def _tone(planes: Pixels) -> Pixels:
    return _pixels(np.einsum("c,chw", _LUMA, planes))


def _bytes(array: NDArray[np.generic]) -> Bytes:
    return array.astype(np.uint8, copy=False)


def _pixels(array: NDArray[np.generic]) -> Pixels:
    return array.astype(np.float32, copy=False)


def _rgb(colour: str) -> Pixels:
    return _pixels(np.reshape(ImageColor.getrgb(colour), (3, 1, 1)) / 255)
