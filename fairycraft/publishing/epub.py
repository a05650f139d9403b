"""The book as a fixed-layout EPUB 3."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fairycraft.book.model import Book
from fairycraft.book.punctuation import untyped_marks
from fairycraft.progress import Progress
from fairycraft.publishing.document import Document
from fairycraft.publishing.encoding import encoded, for_screen
from fairycraft.publishing.narration.cues import by_cue, overlays
from fairycraft.publishing.pdf import first_page
from fairycraft.publishing.web import font_subsets, render

_SCALE = 2  # pixels to the point


def write_epub(
    document: Document, files: Mapping[str, Path], target: Path, progress: Progress, book: Book
) -> None:
    addresses = {name: f"picture-{number}.jpg" for number, name in enumerate(files, 1)}
    subsets = font_subsets(document)
    font_names = {font: f"font-{n}{font.path.suffix}" for n, font in enumerate(subsets, 1)}
    sounds = {file: f"sound-{number}.mp3" for number, file in enumerate(document.sounds, 1)}
    cues = overlays(document)
    filled = partial(
        render,
        document=document,
        addresses=addresses,
        font_address=font_names.__getitem__,
        sounds=sounds,
        overlays=cues,
        by_cue=by_cue,
        scale=_SCALE,
        identifier=uuid5(NAMESPACE_OID, book.pages[0].id),  # so a new edition replaces the old
        untyped_marks=untyped_marks(book),
        modified=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
    )
    cover = BytesIO(first_page(document, files, progress))
    with ZipFile(target, "w", ZIP_DEFLATED) as epub:
        epub.writestr("mimetype", "application/epub+zip", ZIP_STORED)
        epub.writestr("META-INF/container.xml", filled("epub/container.xml"))
        for template in ("epub/package.opf", "epub/contents.xhtml", "page.css"):
            epub.writestr(f"book/{Path(template).name}", filled(template))
        for number, side in enumerate(document.sides, 1):
            epub.writestr(f"book/page-{number}.xhtml", filled("epub/page.xhtml", side=side))
        for number in cues:
            epub.writestr(f"book/page-{number}.smil", filled("epub/page.smil", number=number))
        for file, name in sounds.items():
            epub.writestr(f"book/{name}", file.read_bytes(), ZIP_STORED)
        for font, subset in subsets.items():
            epub.writestr(f"book/{font_names[font]}", subset)
        for name, picture in encoded(for_screen, files, document, progress):
            epub.writestr(f"book/{addresses[name]}", picture, ZIP_STORED)
        epub.writestr("book/cover.jpg", for_screen(cover), ZIP_STORED)
