"""The resolution at which a picture is denoised."""

from math import sqrt

from PIL import Image

Size = tuple[int, int]

_LONGEST = 4  # times the shorter side


def native_size(shape: Size, side: int, size_multiple: int) -> Size:
    """`shape` at the area that the model was trained on, since larger sizes repeat the subject."""
    stretch = sqrt(min(max(shape[0] / shape[1], 1 / _LONGEST), _LONGEST))
    width, height = (
        size_multiple * max(1, round(ideal / size_multiple))
        for ideal in (side * stretch, side / stretch)
    )
    return width, height


def resized(picture: Image.Image, size: Size) -> Image.Image:
    """Stretched rather than cropped, so that it can be stretched back."""
    return picture.resize(size, Image.Resampling.LANCZOS)
