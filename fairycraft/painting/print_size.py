"""A collage at print size: its stored picture, with the fine detail of its drawing put back.

A finish is smooth except at the drawing's edges. So instead of finishing millions of pixels again,
this adds what the drawing loses at screen size, as strongly as the picture follows it there
(guided upsampling).
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TypeVar, cast

import cv2
import numpy as np
import pypdfium2
import typst
from cv2.typing import MatLike
from PIL import Image

from fairycraft.book.composition import Composition
from fairycraft.book.picture import PictureRequest
from fairycraft.painting.collage.layers import layers_of, view_box
from fairycraft.painting.finish import (
    Bytes,
    Pixels,
    Size,
    ink_of,
    untextured,
    within,
    wobble_of,
    wobbled,
)
from fairycraft.painting.styles import style_of

Array = TypeVar("Array", Bytes, Pixels)

_PAGE = b"""#let (width, height) = json(bytes(sys.inputs.size))
#set page(width: width * 1pt, height: height * 1pt, margin: 0pt)
#image(bytes(sys.inputs.svg), width: 100%, height: 100%, fit: "stretch")"""
_PDFIUM = Lock()  # it is not safe in two threads, even with a document each

_BAND, _OVERLAP = 192, 14  # rows; the second is as far as a wobble reaches
_INK_SIDE = 1400  # pixels on the shorter side, enough for a smooth line
_WINDOW = (5, 5)
_FLAT, _EDGE = 12, 400  # variances of the drawing's levels in a window
_MOST_GAIN, _UNIT_GAIN = 1.3, 128
_FAINTEST_GAIN, _LEAST_FOLLOWED = 0.2, 0.8  # the second is a share of the drawing's edges
_BARE_PAPER = (225, 225, 190)


def at_print_size(
    picture: Image.Image, request: PictureRequest, cutouts: Mapping[str, Path], size: Size
) -> Image.Image | None:
    """None unless the request's composition is still drawn as `picture` shows it."""
    if not request.composition:
        return None
    look, seed, svg = (
        style_of(request.style).finish,
        request.seed,
        _svg(request.composition, cutouts),
    )

    def drawn(at: Size) -> Bytes:
        with _page(svg, at) as rows:
            return wobbled(rows(0, at[1]), wobble_of(look, seed, picture.size, at))

    def inked(drawing: Bytes) -> Bytes | None:
        return ink_of(drawing, look, seed, picture.size) if look.line else None

    stored, small = np.asarray(picture), drawn(picture.size)
    coarse = untextured(small, look, inked(small))
    if (gain := _gain(coarse, stored)) is None:
        return None
    (width, height), result = size, Image.new("RGB", (size[0], size[1]))
    ink = inked(drawn(within(size, _INK_SIDE))) if look.line else None
    ink = None if ink is None else _stretched(ink, ink.shape[1], height)
    wobble = wobble_of(look, seed, picture.size, size)
    wobble = _stretched(wobble, wobble.shape[1], height, cv2.INTER_LINEAR)
    tall = [_stretched(one, picture.width, height) for one in (stored, coarse, gain)]
    # In bands, since fresh memory for whole pages would take longer than the arithmetic.
    with _page(svg, size) as rows:
        for top in range(0, height, _BAND):
            band = slice(top, bottom := min(top + _BAND, height))
            start, end = max(top - _OVERLAP, 0), min(bottom + _OVERLAP, height)
            drawing = wobbled(rows(start, end), wobble[start:end])[top - start : bottom - start]
            fine = untextured(drawing, look, None if ink is None else ink[band])
            wide = (_stretched(one[band], width, bottom - top) for one in tall)
            result.paste(Image.fromarray(_sharpened(fine, *wide)), (0, top))
    return result


def _sharpened(fine: Bytes, picture: Bytes, coarse: Bytes, gain: Bytes) -> MatLike:
    """picture + gain × (fine − coarse). Bytes have no sign, so it takes two steps."""
    gains = cv2.merge([gain] * 3)
    lighter = cv2.multiply(cv2.subtract(fine, coarse), gains, scale=1 / _UNIT_GAIN)
    darker = cv2.multiply(cv2.subtract(coarse, fine), gains, scale=1 / _UNIT_GAIN)
    return cv2.subtract(cv2.add(picture, lighter, lighter), darker, darker)


def _svg(composition: Composition, cutouts: Mapping[str, Path]) -> str:
    view = " ".join(map(str, view_box(composition)))
    layers = "".join(layer.svg for layer in layers_of(composition, cutouts))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{layers}</svg>'


@contextmanager
def _page(svg: str, size: Size) -> Iterator[Callable[[int, int], Bytes]]:
    """Gives any of its rows. By way of a PDF, since PDFium fills ten times as fast as resvg."""

    def rows(top: int, bottom: int) -> Bytes:
        with _PDFIUM:
            bitmap = page.render(crop=(0, size[1] - bottom, 0, top), rev_byteorder=True)
            pixels = bitmap.to_numpy()  # in Python's own memory, so it outlives the bitmap
            bitmap.close()
        return cast("Bytes", pixels)

    no_fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False)
    compiler = typst.Compiler(font_paths=no_fonts, sys_inputs={"svg": svg, "size": str(list(size))})
    pdf = compiler.compile(_PAGE)
    with _PDFIUM:
        document = pypdfium2.PdfDocument(pdf)
        page = document[0]
    try:
        yield rows
    finally:
        with _PDFIUM:
            document.close()


def _gain(drawing: Bytes, picture: Bytes) -> Bytes | None:
    """The slope of the picture's levels on the drawing's. None if it lacks the drawing's edges."""

    def summed(products: MatLike) -> MatLike:
        return cv2.transform(products, np.ones((1, 3), np.float32))

    x, y = drawing.astype(np.float32), picture.astype(np.float32)
    mean_x, mean_y = cv2.blur(x, _WINDOW), cv2.blur(y, _WINDOW)
    variance = cv2.blur(summed(x * x), _WINDOW) - summed(mean_x * mean_x)
    covariance = cv2.blur(summed(x * y), _WINDOW) - summed(mean_x * mean_y)
    gain = (covariance / (variance + _FLAT)).clip(0, _MOST_GAIN)
    edges = variance > _EDGE
    painted = gain[edges][(mean_y[edges] < _BARE_PAPER).any(axis=1)]  # not in a border or a fade
    is_followed = (painted > _FAINTEST_GAIN).sum() >= _LEAST_FOLLOWED * painted.size
    return (gain * _UNIT_GAIN).astype(np.uint8) if is_followed else None


def _stretched(pixels: Array, width: int, height: int, how: int = cv2.INTER_CUBIC) -> Array:
    return cast("Array", cv2.resize(pixels, (width, height), interpolation=how))
