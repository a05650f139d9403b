"""The book as a fixed-layout EPUB 3."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fairycraft.progress import Progress
from fairycraft.publishing.encoding import encoded, for_screen
from fairycraft.publishing.fonts import TYPEFACE
from fairycraft.publishing.leaves import Layout
from fairycraft.publishing.pdf import first_page
from fairycraft.publishing.web import render

_SCALE = 2  # pixels to the point


def to_epub(layout: Layout, files: Mapping[str, Path], progress: Progress, identity: str) -> bytes:
    """`identity` is the same for every edition of a book, so that a new one replaces the old."""
    addresses = {name: f"picture-{number}.jpg" for number, name in enumerate(files, 1)}
    filled = partial(
        render,
        layout=layout,
        addresses=addresses,
        typeface="lexend.ttf",
        scale=_SCALE,
        length=lambda points: f"{points * _SCALE:.2f}px",
        identifier=uuid5(NAMESPACE_OID, identity),
        modified=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
    )
    cover = BytesIO(first_page(layout, files, progress))
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as epub:
        epub.writestr("mimetype", "application/epub+zip", ZIP_STORED)
        epub.writestr("META-INF/container.xml", filled("epub/container.xml"))
        for template in ("epub/package.opf", "epub/contents.xhtml", "leaf.css"):
            epub.writestr(f"book/{Path(template).name}", filled(template))
        for number, leaf in enumerate(layout.leaves, 1):
            epub.writestr(f"book/leaf-{number}.xhtml", filled("epub/leaf.xhtml", leaf=leaf))
        epub.writestr("book/lexend.ttf", TYPEFACE.read_bytes())
        for name, picture in encoded(for_screen, files, layout, progress):
            epub.writestr(f"book/{addresses[name]}", picture, ZIP_STORED)
        epub.writestr("book/cover.jpg", for_screen(cover), ZIP_STORED)
    return content.getvalue()
