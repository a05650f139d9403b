"""The arguments and options that several commands share."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from fairycraft.book.model import MOST_PAGES, OLDEST, YOUNGEST
from fairycraft.errors import FairyCraftError

File = Annotated[Path, typer.Argument(help="A manuscript: .txt, .md, .docx, .odt, .rtf or .epub.")]
Folder = Annotated[Path, typer.Argument(help="The book's folder.")]
NewFolder = Annotated[Path, typer.Option("--book", help="A new folder for the book.")]
Age = Annotated[int, typer.Option(min=YOUNGEST, max=OLDEST, help="The reader's age.")]
ManuscriptAge = Annotated[
    int | None,
    typer.Option(min=YOUNGEST, max=OLDEST, help="The reader's age; else the manuscript's, or 6."),
]
Pages = Annotated[int | None, typer.Option(min=1, max=MOST_PAGES, help="How many pages.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Gives the same result each time.")]
WriterId = Annotated[str, typer.Option("--writer", metavar="ID", help="The language model.")]
PainterId = Annotated[str, typer.Option("--painter", metavar="ID", help="The painter.")]
Paper = Annotated[str | None, typer.Option(help="a4, letter, square, booklet or booklet-letter.")]
Printer = Annotated[str | None, typer.Option(help="kdp or lulu.")]
Colouring = Annotated[bool, typer.Option("--colouring", help="With outlines to colour in.")]
Force = Annotated[bool, typer.Option("--force", help="Replace whatever files are in the way.")]


def photos_by_name(pairs: list[str]) -> dict[str, list[Path]]:
    photos = defaultdict(list)
    for pair in pairs:
        name, _, path = pair.partition("=")
        if not path.strip():
            raise FairyCraftError(f"“{pair}” names no photo. Write NAME=PHOTO.")
        photos[name.strip()].append(Path(path.strip()).expanduser())
    return photos
