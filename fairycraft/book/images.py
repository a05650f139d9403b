"""Reading a photo or picture, however it was saved."""

import os
import warnings
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from fairycraft.errors import FairyCraftError

MOST_MEGAPIXELS = 120

# Named, because Pillow would hand some other formats (EPS) to an outside program.
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP")
STORED_FORMATS = ("JPEG", "PNG")  # all that FairyCraft writes, and so all that it reads back
_PICTURE_ENDINGS = (b"\xff\xd9", b"IEND\xaeB`\x82")


def read_image(path: Path) -> Image.Image:
    """The picture as a viewer shows it: upright, sRGB, on white, and with no metadata."""
    from pi_heif import register_heif_opener

    if not path.is_file():
        raise FairyCraftError(f"There is no photo at {path}. Check the file's name.")
    register_heif_opener()
    too_large = FairyCraftError(
        f"{path.name} has more than {MOST_MEGAPIXELS} megapixels. Save a smaller copy."
    )
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(file, formats=_FORMATS)
            if _is_too_large(image):
                raise too_large
            _turn_upright(image)
            plain = _in_srgb(_on_white(_eight_bit(image)), image.info.get("icc_profile"))
        except Image.DecompressionBombError as error:
            raise too_large from error
        except UnidentifiedImageError as error:
            raise FairyCraftError(
                f"{path.name} is not a photo, or is damaged. "
                "Choose a JPEG, PNG, HEIC, AVIF or WebP file."
            ) from error
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise FairyCraftError(
                f"{path.name} is damaged or incomplete. Copy it again from the original."
            ) from error
    plain.info = {}
    return plain


def pixels_of(path: Path) -> tuple[int, int] | None:
    """The size of a book's picture. None if it is missing, cut short, huge or no picture."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            Image.open(file, formats=STORED_FORMATS) as image,
        ):
            file.seek(-8, os.SEEK_END)
            is_whole = file.read().endswith(_PICTURE_ENDINGS)
            return image.size if is_whole and not _is_too_large(image) else None
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def _is_too_large(image: Image.Image) -> bool:
    return image.width * image.height > MOST_MEGAPIXELS * 1e6


def _turn_upright(image: Image.Image) -> None:
    """Pillow writes the other tags back, and fails on any that a camera has got wrong."""
    image.load()
    exif = image.getexif()
    for tag in set(exif) - {ExifTags.Base.Orientation}:
        del exif[tag]
    ImageOps.exif_transpose(image, in_place=True)


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips 16-bit grey to white instead of scaling it."""
    if not image.mode.startswith("I"):
        return image
    import numpy as np  # slow to load, and `fairycraft show` needs this module

    return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Phones save in Display P3 and printers in CMYK; read as sRGB, skin would change colour."""
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers ignore a broken profile too
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
            )
    return image.convert("RGB")
