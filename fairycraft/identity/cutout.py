"""Cutting a pet, a toy or a drawing out of its photo.

A normalised cut of DINOv2's patches finds the subject, and GrabCut finds its outline.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage
from scipy.linalg import eigh

from fairycraft.identity.box import Box, Plane
from fairycraft.identity.probe import Array, Encoder

Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

_GRID = 28
_MOST_PIXELS = 1400  # a figure half a page high, at 300 to the inch
_SEARCHED = 400  # pixels; GrabCut's time grows with the area
_MARGIN = 0.3  # around the writer's box, to show what the background is like
_LEAST_AREA = 0.01
_HALO = 0.1
_PAPER_GRAIN = 10  # of 255


def cut_out(photo: Image.Image, box: Box | None, encode: Encoder) -> Image.Image | None:
    """The subject, with transparency around it. None if nothing stands out."""
    crop, inner = _with_margin(photo, box or Box(0, 0, *photo.size))
    crop.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
    small = crop.copy()
    small.thumbnail((_SEARCHED, _SEARCHED))
    if min(small.size) < _GRID:
        return None
    inside = np.asarray(inner.resize(small.size))
    subject = Image.fromarray(_subject(encode([crop], _GRID)[0, 1:]))
    rough = (np.asarray(subject.resize(small.size, Image.Resampling.BILINEAR)) > 0.5) & inside
    if not _LEAST_AREA < rough.mean() < 1 - _LEAST_AREA:
        return None

    pixels, patch = np.asarray(small), max(small.size) / _GRID
    rough = _main_pieces(rough)
    mask = _grab_cut(pixels, rough, inside, patch)
    if (paper := _paper(pixels, rough, patch)) is not None:
        # Thin strokes are kept with a rim of their paper, as scissors would leave it.
        ink = (pixels < 0.8 * paper).any(axis=2) & _grown(rough, patch) & inside
        if np.median(abs(pixels - paper.astype(int))[rough]) < _PAPER_GRAIN:  # a line drawing
            mask = ink
        mask = _grown(mask | ink, patch / 2.5)
        white = Image.fromarray(paper).resize(crop.size, Image.Resampling.BILINEAR)
        evenly_lit = np.asarray(crop) / np.asarray(white).clip(1) * 255
        crop = Image.fromarray(evenly_lit.clip(0, 255).astype(np.uint8))
    mask = ndimage.binary_fill_holes(_main_pieces(mask))
    if mask.mean() < _LEAST_AREA:
        return None
    crop.putalpha(_alpha(_rounded_off(mask), crop.size))
    # Or the room would still be in the file, under transparent pixels.
    shown = crop.getchannel("A").point(lambda alpha: 255 * bool(alpha))
    return Image.composite(crop, Image.new("RGBA", crop.size), shown).crop(shown.getbbox())


def _with_margin(photo: Image.Image, box: Box) -> tuple[Image.Image, Image.Image]:
    """The crop, and a mask of the box within it."""
    margin = _MARGIN * box.side
    left, top = max(0, box.left - margin), max(0, box.top - margin)
    frame = left, top, min(photo.width, box.right + margin), min(photo.height, box.bottom + margin)
    inner = Image.new("1", photo.size)
    inner.paste(1, (round(box.left), round(box.top), round(box.right), round(box.bottom)))
    return photo.crop(frame), inner.crop(frame)


def _subject(patches: Array) -> Array:
    """1 on the side of the cut that looks less like the picture's edge, and 0 on the other."""
    patches = patches / np.linalg.norm(patches, axis=1, keepdims=True)
    similarity = patches @ patches.T
    affinity = similarity.clip(0) ** 3
    scale = affinity.sum(axis=1) ** -0.5
    second = len(patches) - 2
    _, vectors = eigh(affinity * np.outer(scale, scale), subset_by_index=(second, second))
    cut = vectors[:, 0] * scale

    edge = np.pad(np.zeros((_GRID - 2, _GRID - 2), bool), 1, constant_values=True).ravel()
    like_edge = np.sort(similarity[:, edge], axis=1)[:, -_GRID // 2 :].mean(axis=1)
    if like_edge[cut > 0].mean() > like_edge[cut <= 0].mean():
        cut = -cut
    # Not at zero: around a small subject lies a halo of patches that are a little like it.
    side = cut > _HALO * np.percentile(cut[cut > 0], 90)
    subject: Array = side.reshape(_GRID, _GRID).astype(np.float32)
    return subject


def _grab_cut(pixels: Pixels, rough: Mask, inside: Mask, patch: float) -> Mask:
    """Colour decides only near the rough outline: a brown dog may sit on a brown floor."""
    labels = np.full(rough.shape, cv2.GC_BGD, np.uint8)
    labels[_grown(rough, patch) & inside] = cv2.GC_PR_BGD
    labels[rough] = cv2.GC_PR_FGD
    labels[~_grown(~rough, 1.5 * patch)] = cv2.GC_FGD
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(pixels, labels, (0, 0, 1, 1), *models, 3, cv2.GC_INIT_WITH_MASK)
    return np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD))


def _paper(pixels: Pixels, rough: Mask, patch: float) -> Pixels | None:
    """If the subject lies on plain paper, the paper's colour under the light at each pixel."""
    around = _grown(rough, 1.5 * patch) & ~_grown(rough, patch / 2)
    if around.sum() < max(rough.shape):
        return None
    rows, columns = np.indices(rough.shape) / max(rough.shape)
    terms = np.stack([np.ones_like(rows), rows, columns], axis=-1)
    fitted = around
    for _ in range(3):  # each time without what fits worst, such as the table beside the sheet
        paper = terms @ np.linalg.lstsq(terms[fitted], pixels[fitted])[0]
        error = abs(pixels - paper).max(axis=2)
        fitted = around & (error <= np.percentile(error[around], 75))
    is_plain = error[fitted].max() < _PAPER_GRAIN
    usual = paper[around].mean(axis=0)
    is_pale = usual.min() > 130 and np.ptp(usual) < 50
    return paper.clip(0, 255).astype(np.uint8) if is_plain and is_pale else None


def _rounded_off(mask: Mask) -> Mask:
    """Where the photo's frame cuts the subject, it gets a curve in place of a square corner."""
    if np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() < 0.1:
        return mask
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    extent = Box(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)
    distance = extent.radial_distance((mask.shape[1], mask.shape[0]))
    cut = np.pad(np.zeros_like(mask[2:, 2:]), 1, constant_values=True) & mask
    return mask & ((distance < 1) | ~_grown(cut, 0.3 * extent.side))


def _main_pieces(mask: Mask) -> Mask:
    pieces, _ = ndimage.label(mask)
    areas = np.bincount(pieces.ravel(), mask.ravel())
    main: Mask = mask & (areas > areas.max() / 3)[pieces]
    return main


def _grown(mask: Mask, pixels: float) -> Mask:
    distance: Plane = ndimage.distance_transform_edt(~mask)
    return distance <= pixels


def _alpha(mask: Mask, size: tuple[int, int]) -> Image.Image:
    """Smoothed, and drawn a little inside the outline, where no background is mixed in."""
    soft = Image.fromarray(mask).convert("L").filter(ImageFilter.GaussianBlur(1.5))
    enlarged = soft.resize(size, Image.Resampling.BICUBIC)
    return enlarged.point(lambda level: min(255, max(0, 6 * (level - 128))))
