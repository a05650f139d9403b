"""A book's pictures, encoded for a screen or for a PDF. No metadata comes along."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

from PIL import Image

from fairycraft.book.images import STORED_FORMATS
from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.publishing.document import Document

_ENOUGH_PIXELS, _MOST_PIXELS = (1000, 1000), (2600, 2000)
_AT_ONCE = 4  # each holds a decoded picture


def encoded(
    encode: Callable[[Path], bytes],
    files: Mapping[str, Path],
    document: Document,
    progress: Progress,
) -> Iterator[tuple[str, bytes]]:
    """Each of `files` by name, in their order."""

    def one(name: str) -> tuple[str, bytes]:
        progress.check()
        try:
            return name, encode(files[name])
        except (OSError, SyntaxError, ValueError) as error:
            number = document.page_showing(name)
            place = f"page {number}" if number else "the cover"
            raise FairyCraftError(
                f"The picture on {place} is damaged ({files[name]}). "
                "Paint it again, or choose another."
            ) from error

    names = list(files)
    with ThreadPoolExecutor(_AT_ONCE) as workers:
        for start in range(0, len(names), _AT_ONCE):  # `map` alone would keep them all in memory
            yield from workers.map(one, names[start : start + _AT_ONCE])


def for_screen(file: Path | BytesIO) -> bytes:
    """A JPEG that is no larger than a screen needs."""
    with Image.open(file, formats=STORED_FORMATS) as image:
        image.draft("RGB", _ENOUGH_PIXELS)  # a large JPEG is decoded at half size, which is quick
        image.thumbnail(_MOST_PIXELS)
        return _jpeg(image, quality=88)


def for_print(file: Path) -> bytes:
    """An RGB JPEG: the file itself, if it is one and has no metadata."""
    with Image.open(file, formats=STORED_FORMATS) as image:
        is_bare = all(str(key).startswith("jfif") for key in image.info)
        if (image.format, image.mode) != ("JPEG", "RGB") or not is_bare:
            return _jpeg(image, quality=95, subsampling=0)
        image.draft("RGB", (1, 1))
        image.load()  # at its smallest, only to learn whether it is whole
    return file.read_bytes()


def _jpeg(image: Image.Image, **settings: int) -> bytes:
    image.convert("RGB").save(content := BytesIO(), "JPEG", comment=b"", **settings)
    return content.getvalue()
