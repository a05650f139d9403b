"""Pictures as black outlines on white, for colouring in.

A picture is first divided into regions of one colour. Lines are drawn where regions meet, so each
is closed, and nothing shows of what is hidden.
"""

from typing import cast

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray
from PIL import Image, ImageOps
from skimage.filters import apply_hysteresis_threshold
from skimage.filters.rank import majority
from skimage.morphology import disk
from skimage.segmentation import clear_border, watershed

from fairycraft.book.composition import Composition
from fairycraft.painting.collage.flats import flats

Mask = NDArray[np.bool_]

_PIXELS = 3.2e6  # to a page
_LINE, _FRAME = 2.1, 8  # the first is half of a line's width
_LEAST_STEP = 7  # between two flat colours; the bands of a sky differ by less
_DARK, _LARGEST_SPOT = 75, 900  # a small, dark region, such as an eye, is filled in

_STUDIED_PIXELS = 5e5
_SMOOTHING, _EDGE_LEVEL, _SMALLEST_REGION = 3, 0.64, 60
_MARK_DEPTHS, _SMALLEST_MARK, _LARGEST_DOT = (42, 66), 14, 90


def traced(composition: Composition) -> Image.Image:
    """From a collage's own shapes."""
    framing = composition.framing
    colours = np.asarray(flats(composition, _size(framing.aspect, _PIXELS * (1 + framing.gutter))))
    strokes: Mask = colours.max(axis=2) == 0
    lines = np.zeros_like(strokes)
    for near, far in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        step = cv2.absdiff(colours[near], colours[far]).max(axis=2) >= _LEAST_STEP
        lines[near] |= step & ~strokes[near] & ~strokes[far]
    is_dark = colours.max(axis=2) < _DARK
    solid = strokes | _small_parts(is_dark & ~strokes, _LARGEST_SPOT)
    faces, (height, width) = np.zeros_like(lines), lines.shape
    for face in filter(None, (one.face for one in composition.elements)):
        rows = slice(*(max(0, round(edge * height)) for edge in (face.top, face.bottom)))
        columns = slice(*(max(0, round(edge * width)) for edge in (face.left, face.right)))
        faces[rows, columns] = True
        if (dark := (is_dark & ~strokes)[rows, columns]).size:  # eyes are larger in a close-up
            solid[rows, columns] |= _small_parts(clear_border(dark), dark.size // 30)
    # A face has finer lines, or its eyes would be blots.
    fine = cv2.dilate((lines & faces).astype(np.uint8), np.ones((2, 2), np.uint8)) > 0
    return _inked(lines & ~faces, solid | fine)


def outlined(picture: Image.Image) -> Image.Image:
    """From any picture's pixels: its texture is smoothed away, and its strong edges are closed."""
    aspect = picture.width / picture.height
    small = ImageOps.autocontrast(
        picture.resize(_size(aspect, _STUDIED_PIXELS)), 1, preserve_tone=True
    )
    lab = cv2.cvtColor(np.asarray(small), cv2.COLOR_RGB2LAB)
    for _ in range(_SMOOTHING):
        lab = cv2.bilateralFilter(lab, 7, 22, 4)
    soft = cv2.GaussianBlur(lab.astype(np.float32), (0, 0), 1.2) * (1, 1.8, 1.8)
    steepness = np.linalg.norm(
        np.hypot(cv2.Sobel(soft, -1, 0, 1), cv2.Sobel(soft, -1, 1, 0)), axis=2
    )
    is_flat = steepness < max(np.quantile(steepness, _EDGE_LEVEL), 20)
    seeds = is_flat & ~_small_parts(is_flat, _SMALLEST_REGION)
    regions = watershed(steepness, cv2.connectedComponents(seeds.astype(np.uint8), None, 4)[1])
    regions = majority((regions % 1021).astype(np.uint16), disk(3))  # which rounds ragged edges
    size = _size(aspect, _PIXELS)
    lines = _borders(cv2.resize(regions, size, interpolation=cv2.INTER_NEAREST))
    marks = _marks(np.asarray(small.convert("L")), _borders(regions))
    solid = cv2.resize(marks.astype(np.float32), size, interpolation=cv2.INTER_CUBIC) > 0.5
    return _inked(lines, solid)


def _marks(tone: NDArray[np.uint8], borders: Mask) -> Mask:
    """Dark dots and strokes within the regions, such as eyes and mouths."""
    darker = cv2.morphologyEx(cv2.GaussianBlur(tone, (0, 0), 1), cv2.MORPH_BLACKHAT, disk(5))
    marks = apply_hysteresis_threshold(darker, *_MARK_DEPTHS)
    is_clear = cv2.dilate(borders.astype(np.uint8), disk(4)) == 0  # else it would double a line
    marks &= is_clear | _small_parts(marks, _LARGEST_DOT)
    return cast("Mask", marks & ~_small_parts(marks, _SMALLEST_MARK))


def _size(aspect: float, pixels: float) -> tuple[int, int]:
    return max(1, round((pixels * aspect) ** 0.5)), max(1, round((pixels / aspect) ** 0.5))


def _small_parts(mask: Mask, most: int) -> Mask:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    return np.logical_and(mask, np.take(stats[:, cv2.CC_STAT_AREA] <= most, labels.astype(int)))


def _borders(regions: MatLike) -> Mask:
    lines = np.zeros(regions.shape, bool)
    lines[1:] |= regions[1:] != regions[:-1]
    lines[:, 1:] |= regions[:, 1:] != regions[:, :-1]
    return lines


def _inked(lines: Mask, solid: Mask) -> Image.Image:
    """Hairlines widened and smoothed, in a frame that closes whatever runs out of the picture."""
    distance = cv2.distanceTransform((~lines).astype(np.uint8), cv2.DIST_L2, 5)
    ink = (distance < _LINE) | solid
    ink |= _small_parts(~ink, 24)
    ink[:_FRAME] = ink[-_FRAME:] = ink[:, :_FRAME] = ink[:, -_FRAME:] = True
    soft = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1.3)
    return Image.fromarray((255 * (0.5 - (soft - 0.42) * 4).clip(0, 1)).astype(np.uint8))
