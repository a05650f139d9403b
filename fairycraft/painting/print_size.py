"""A collage at print size: its stored picture, with the fine detail of its drawing put back.

A finish is smooth except at the drawing's edges. So instead of finishing millions of pixels again,
this adds what the drawing loses at screen size, as strongly as the picture follows it there
(guided upsampling).
"""

from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import cast

import cv2
import numpy as np
import pypdfium2
import typst
from cv2.typing import MatLike
from PIL import Image

from fairycraft.book.composition import Composition
from fairycraft.book.picture import PictureRequest
from fairycraft.painting.collage.layers import layers_of, view_box
from fairycraft.painting.finish import Bytes, Size, untextured, wobbled
from fairycraft.painting.styles import style_of

_PAGE = b"""#let (width, height) = json(bytes(sys.inputs.size))
#set page(width: width * 1pt, height: height * 1pt, margin: 0pt)
#image(bytes(sys.inputs.svg), width: 100%, height: 100%, fit: "stretch")"""
_PDFIUM = Lock()  # it is not safe in two threads, even with a document each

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
    look, stored = style_of(request.style).finish, np.asarray(picture)
    drawing = wobbled(_drawn(request.composition, cutouts, size), look, request.seed, picture.size)
    small = cast("Bytes", cv2.resize(drawing, picture.size, interpolation=cv2.INTER_AREA))
    fine, coarse = (untextured(one, look, request.seed, picture.size) for one in (drawing, small))
    if (gain := _gain(coarse, stored)) is None:
        return None
    gain = cv2.resize(cv2.merge([cv2.convertScaleAbs(gain, alpha=_UNIT_GAIN)] * 3), size)
    # Bytes have no sign, so what is lighter and what is darker take a step each.
    darker, result = _enlarged(coarse, size), _enlarged(stored, size)
    lighter = cv2.subtract(fine, darker)
    cv2.subtract(darker, fine, darker)
    cv2.add(result, cv2.multiply(lighter, gain, lighter, 1 / _UNIT_GAIN), result)
    cv2.subtract(result, cv2.multiply(darker, gain, darker, 1 / _UNIT_GAIN), result)
    del drawing, fine, gain, lighter, darker  # 40 MB each, in a spread
    return Image.fromarray(result)


def _drawn(composition: Composition, cutouts: Mapping[str, Path], size: Size) -> Bytes:
    """By way of a PDF, since PDFium fills a large page ten times as fast as resvg."""
    view = " ".join(map(str, view_box(composition)))
    layers = "".join(layer.svg for layer in layers_of(composition, cutouts))
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{layers}</svg>'
    no_fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False)
    compiler = typst.Compiler(font_paths=no_fonts, sys_inputs={"svg": svg, "size": str(list(size))})
    pdf = compiler.compile(_PAGE)
    with _PDFIUM, pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[0].render(rev_byteorder=True)
        pixels = bitmap.to_numpy()  # in Python's own memory, so it outlives the bitmap
        bitmap.close()
    return cast("Bytes", pixels)


def _gain(drawing: Bytes, picture: Bytes) -> MatLike | None:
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
    return gain if (painted > _FAINTEST_GAIN).sum() >= _LEAST_FOLLOWED * painted.size else None


def _enlarged(pixels: Bytes, size: Size) -> MatLike:
    return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
