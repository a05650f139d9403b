"""A collage at print size: its stored picture, with the fine detail of its drawing put back.

A finish is smooth except at the drawing's edges. So instead of finishing millions of pixels again,
this adds what the drawing loses at screen size, as strongly as the picture follows it there
(guided upsampling). The eye finds detail in lightness, so only the luma is worked on, and the
chroma is enlarged.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from threading import Lock
from typing import cast

import cv2
import numpy as np
import pypdfium2
import simplejpeg
import typst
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

_PAGE = b"""#let (width, height) = json(bytes(sys.inputs.size))
#set page(width: width * 1pt, height: height * 1pt, margin: 0pt)
#image(bytes(sys.inputs.svg), width: 100%, height: 100%, fit: "stretch")"""
_PDFIUM = Lock()  # it is not safe in two threads, even with a document each

_BAND, _OVERLAP = 192, 14  # rows; the second is as far as a wobble reaches
_INK_SIDE = 1400  # pixels on the shorter side, enough for a smooth line
_WINDOW = (5, 5)
_FLAT, _EDGE = 4, 130  # variances of the drawing's levels in a window
_MOST_GAIN, _UNIT_GAIN = 1.3, 128
_FAINTEST_GAIN, _LEAST_FOLLOWED = 0.2, 0.8  # the second is a share of the drawing's edges
_BARE_PAPER = 220
_QUALITY = 92


def at_print_size(
    picture: Image.Image, request: PictureRequest, cutouts: Mapping[str, Path], size: Size
) -> bytes | None:
    """As a JPEG. None unless the request's composition is still drawn as `picture` shows it."""
    if not request.composition:
        return None
    look, seed = style_of(request.style).finish, request.seed
    svg, (width, height) = _svg(request.composition, cutouts), size

    def drawn(at: Size, in_colour: bool = False) -> Bytes:
        with _page(svg, at, in_colour) as rows:
            return wobbled(rows(0, at[1]), wobble_of(look, seed, picture.size, at))

    def inked(at: Size) -> Bytes | None:
        return ink_of(drawn(at, in_colour=True), look, seed, picture.size) if look.line else None

    planes = cv2.split(cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2YCrCb))
    stored, red, blue = cast("list[Bytes]", planes)
    coarse = untextured(drawn(picture.size), look, inked(picture.size))
    if (gain := _gain(coarse, stored)) is None:
        return None
    ink = inked(within(size, _INK_SIDE))
    ink = None if ink is None else _stretched(ink, ink.shape[1], height)
    wobble = wobble_of(look, seed, picture.size, size)
    luma = _stretched(stored, width, height)
    tall_coarse, tall_gain = (_stretched(one, picture.width, height) for one in (coarse, gain))
    # In bands, since fresh memory for whole pages would take longer than the arithmetic.
    with _page(svg, size) as rows:
        for top in range(0, height, _BAND):
            band = slice(top, bottom := min(top + _BAND, height))
            start, end = max(top - _OVERLAP, 0), min(bottom + _OVERLAP, height)
            shifts = [_rows_of(one, start, end, height) for one in wobble]
            drawing = wobbled(rows(start, end), shifts)[top - start : bottom - start]
            fine = untextured(drawing, look, None if ink is None else ink[band])
            wide = (_stretched(one[band], width, bottom - top) for one in (tall_coarse, tall_gain))
            _sharpen(luma[band], fine, *wide)
    chroma = (_stretched(one, ceil(width / 2), ceil(height / 2)) for one in (blue, red))
    return bytes(simplejpeg.encode_jpeg_yuv_planes(luma, *chroma, quality=_QUALITY))


def _sharpen(picture: Bytes, fine: Bytes, coarse: Bytes, gain: Bytes) -> None:
    """picture += gain × (fine − coarse). Bytes have no sign, so it takes two steps."""
    cv2.add(picture, cv2.multiply(cv2.subtract(fine, coarse), gain, scale=1 / _UNIT_GAIN), picture)
    darker = cv2.multiply(cv2.subtract(coarse, fine), gain, scale=1 / _UNIT_GAIN)
    cv2.subtract(picture, darker, picture)


def _svg(composition: Composition, cutouts: Mapping[str, Path]) -> str:
    view = " ".join(map(str, view_box(composition)))
    layers = "".join(layer.svg for layer in layers_of(composition, cutouts))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{layers}</svg>'


@contextmanager
def _page(svg: str, size: Size, in_colour: bool = False) -> Iterator[Callable[[int, int], Bytes]]:
    """Gives any of its rows. By way of a PDF, since PDFium fills ten times as fast as resvg."""

    def rows(top: int, bottom: int) -> Bytes:
        with _PDFIUM:
            crop = (0, size[1] - bottom, 0, top)
            bitmap = page.render(crop=crop, grayscale=not in_colour, rev_byteorder=in_colour)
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
    x, y = drawing.astype(np.float32), picture.astype(np.float32)
    mean_x, mean_y = cv2.blur(x, _WINDOW), cv2.blur(y, _WINDOW)
    variance = cv2.blur(x * x, _WINDOW) - mean_x * mean_x
    covariance = cv2.blur(x * y, _WINDOW) - mean_x * mean_y
    gain = (covariance / (variance + _FLAT)).clip(0, _MOST_GAIN)
    edges = variance > _EDGE
    painted = gain[edges][mean_y[edges] < _BARE_PAPER]  # not in a border or a fade
    is_followed = (painted > _FAINTEST_GAIN).sum() >= _LEAST_FOLLOWED * painted.size
    return (gain * _UNIT_GAIN).astype(np.uint8) if is_followed else None


def _rows_of(plane: Pixels, start: int, end: int, height: int) -> Pixels:
    """Some of the rows that it would have, if it were stretched to `height`."""
    step = len(plane) / height
    source = np.array([[1, 0, 0], [0, step, (start + 0.5) * step - 0.5]])
    size, how = (plane.shape[1], end - start), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    rows = cv2.warpAffine(plane, source, size, flags=how, borderMode=cv2.BORDER_REPLICATE)
    return cast("Pixels", rows)


def _stretched(plane: Bytes, width: int, height: int) -> Bytes:
    return cast("Bytes", cv2.resize(plane, (width, height), interpolation=cv2.INTER_CUBIC))
