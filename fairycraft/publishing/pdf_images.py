"""Putting the pictures into a PDF one at a time.

Typst would hold them all in memory, several times over. So it sets the pages with tiny stand-ins,
each known by its width, and the pictures replace those in an incremental update.
"""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.PdfParser import IndirectReference, PdfDict, PdfParser, pdf_repr


def stand_in(index: int) -> bytes:
    Image.new("RGB", (index + 1, 1)).save(content := BytesIO(), "JPEG")
    return content.getvalue()


def write_with_images(pdf: bytes, jpegs: Iterable[bytes], target: Path) -> None:
    """The nth of `jpegs` takes the place of `stand_in(n)`."""
    parser = PdfParser(buf=pdf)
    images = {look[b"Width"] - 1: (reference, look) for reference, look in _images_in(parser)}
    entries = []
    with target.open("wb") as file:
        file.write(pdf + b"\n")
        for index, jpeg in enumerate(jpegs):
            (number, _), look = images[index]
            with Image.open(BytesIO(jpeg)) as picture:
                look.update({b"Width": picture.width, b"Height": picture.height})
            look[b"Length"] = len(jpeg)
            entries.append((number, file.tell()))
            file.write(b"%d 0 obj\n%s\nstream\n" % (number, pdf_repr(look)))
            file.write(jpeg + b"\nendstream\nendobj\n")
        start = file.tell()
        file.write(b"xref\n0 1\n0000000000 65535 f \n")
        file.writelines(b"%d 1\n%010d 00000 n \n" % entry for entry in sorted(entries))
        # Typst's own trailer is repeated byte for byte, since Pillow would garble its strings.
        trailer = pdf[pdf.rindex(b"trailer") : pdf.rindex(b">>")]
        ending = f"/Prev {parser.last_xref_section_offset}>>\nstartxref\n{start}\n%%EOF\n"
        file.write(trailer + ending.encode())


def _images_in(parser: PdfParser) -> Iterator[tuple[IndirectReference, PdfDict]]:
    def resolved(value: Any) -> Any:
        return parser.read_indirect(value) if isinstance(value, IndirectReference) else value

    for page in map(resolved, parser.pages):
        for reference in resolved(resolved(page[b"Resources"]).get(b"XObject", {})).values():
            if (look := resolved(reference).dictionary).Subtype == b"Image":
                yield reference, look
