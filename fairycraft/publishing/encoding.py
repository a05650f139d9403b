"""A book's pictures, encoded for a screen or for a PDF. No metadata comes along."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageCms
from PIL.PdfParser import PdfDict, PdfName, PdfParser

from fairycraft.book.images import STORED_FORMATS
from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.publishing.leaves import Layout

_ENOUGH_PIXELS, _MOST_PIXELS = (1000, 1000), (2000, 2000)
_AT_ONCE = 4  # each holds a decoded picture


def encoded(
    encode: Callable[[Path], bytes], files: Mapping[str, Path], layout: Layout, progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Each of `files` by name, in their order."""

    def one(name: str) -> tuple[str, bytes]:
        progress.check()
        try:
            return name, encode(files[name])
        except (OSError, SyntaxError, ValueError) as error:
            raise FairyCraftError(
                f"The picture on page {layout.page_showing(name)} is damaged ({files[name]}). "
                "Paint it again, or choose another."
            ) from error

    with ThreadPoolExecutor(_AT_ONCE) as workers:
        yield from workers.map(one, files)


def for_screen(file: Path | BytesIO) -> bytes:
    """A JPEG that is no larger than a screen needs."""
    with Image.open(file, formats=STORED_FORMATS) as image:
        image.draft("RGB", _ENOUGH_PIXELS)  # a large JPEG is decoded at half size, which is quick
        image.thumbnail(_MOST_PIXELS)
        return _jpeg(image, quality=88)


def for_print(file: Path) -> bytes:
    """A PDF of just the picture. Typst copies that, where it would keep a JPEG's every pixel."""
    with Image.open(file, formats=STORED_FORMATS) as image:
        width, height = image.size
        is_bare = all(str(key).startswith("jfif") for key in image.info)
        if (image.format, image.mode) == ("JPEG", "RGB") and is_bare:
            image.draft("RGB", (1, 1))
            image.load()  # at its smallest, only to learn whether it is whole
            jpeg = file.read_bytes()
        else:
            jpeg = _jpeg(image, quality=95, subsampling=0)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    with PdfParser(f=(content := BytesIO()), mode="w+b") as pdf:
        pdf.start_writing()
        pdf.write_header()
        pdf.pages.append(pdf.next_object_id(0))
        pdf.write_catalog()
        picture = pdf.write_obj(
            None,
            stream=jpeg,
            Type=PdfName("XObject"),
            Subtype=PdfName("Image"),
            Filter=PdfName("DCTDecode"),
            ColorSpace=[PdfName("ICCBased"), pdf.write_obj(None, stream=srgb, N=3)],
            BitsPerComponent=8,
            Width=width,
            Height=height,
        )
        pdf.write_page(
            0,
            MediaBox=[0, 0, width, height],
            Resources=PdfDict(XObject=PdfDict(Picture=picture)),
            Contents=pdf.write_obj(None, stream=b"%d 0 0 %d 0 0 cm /Picture Do" % (width, height)),
        )
        pdf.write_xref_and_trailer()
    return content.getvalue()


def _jpeg(image: Image.Image, **settings: int) -> bytes:
    image.convert("RGB").save(content := BytesIO(), "JPEG", comment=b"", **settings)
    return content.getvalue()
