"""The book as HTML: one web page, the app's reader and print preview, and the desk's spread."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fairycraft.paths import asset
from fairycraft.progress import Progress
from fairycraft.publishing.document import Document
from fairycraft.publishing.encoding import encoded, for_screen
from fairycraft.publishing.fonts import Font
from fairycraft.publishing.phrases import phrases_for


def to_html(document: Document, files: Mapping[str, Path], progress: Progress) -> bytes:
    """Everything in one file."""
    pictures = encoded(for_screen, files, document, progress)
    addresses = {name: inline("image/jpeg", jpeg) for name, jpeg in pictures}
    subsets = font_subsets(document)
    return reader(
        document,
        addresses,
        lambda font: inline("font/ttf", subsets[font]),
        lambda file: inline("audio/mpeg", file.read_bytes()),
    )


def reader(
    document: Document,
    addresses: Mapping[str, str],
    font_address: Callable[[Font], str],
    sound_address: Callable[[Path], str],
    back: str = "",
    preview: bool = False,
) -> bytes:
    """A preview shows every spread at once. `back` is where Close leads."""
    sounds = {file.name: sound_address(file) for file in document.sounds}
    values = {"addresses": addresses, "font_address": font_address, "sounds": sounds}
    return render("reader.html", document, **values, back=back, preview=preview)


def spread(
    document: Document, addresses: Mapping[str, str], font_address: Callable[[Font], str]
) -> str:
    """A fragment with its own style, as wide as whatever holds it."""
    return render("spread.html", document, addresses=addresses, font_address=font_address).decode()


def font_subsets(document: Document) -> dict[Font, bytes]:
    return {font: font.subset(document.letters) for font in document.fonts}


def render(template: str, document: Document, **values: object) -> bytes:
    width, height = document.paper.size
    usual = {
        "document": document,
        "title": document.title or "A picture book",
        "phrases": phrases_for(document.language),
        "width": width,
        "height": height,
    }
    pieces = _templates().get_template(template).generate(usual | values)
    # Piece by piece: as one string, a single emoji would make every picture four times its size.
    return b"".join(map(str.encode, pieces))


def inline(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(asset("publishing")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
