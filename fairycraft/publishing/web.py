"""The book as one web page, which is also the app's reader and its print preview."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fairycraft.paths import asset
from fairycraft.progress import Progress
from fairycraft.publishing.encoding import encoded, for_screen
from fairycraft.publishing.fonts import TYPEFACE
from fairycraft.publishing.leaves import LEADING, PARAGRAPH_GAP, Layout


def to_html(layout: Layout, files: Mapping[str, Path], progress: Progress) -> bytes:
    """Everything in one file."""
    pictures = encoded(for_screen, files, layout, progress)
    return reader(layout, {name: _inline("image/jpeg", jpeg) for name, jpeg in pictures})


def reader(
    layout: Layout, addresses: Mapping[str, str], back: str = "", preview: bool = False
) -> bytes:
    """A preview shows every spread at once. `back` is where Close leads."""
    return render(
        "reader.html",
        layout,
        addresses=addresses,
        length=lambda points: f"{100 * points / layout.paper.size[0]:.3f}cqw",
        typeface=_inline("font/ttf", TYPEFACE.read_bytes()),
        back=back,
        preview=preview,
    )


def render(template: str, layout: Layout, **values: object) -> bytes:
    width, height = layout.paper.size
    pieces = (
        _templates()
        .get_template(template)
        .generate(
            values,
            layout=layout,
            title=layout.title or "A picture book",
            width=width,
            height=height,
            leading=LEADING,
            paragraph_gap=PARAGRAPH_GAP,
        )
    )
    # Piece by piece: as one string, a single emoji would make every picture four times its size.
    return b"".join(map(str.encode, pieces))


def _inline(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(asset("publishing")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
