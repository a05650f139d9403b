"""Commands that make, read and publish a book."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fairycraft.book.folder import BookFolder
from fairycraft.cli.options import (
    Colouring,
    File,
    Folder,
    Force,
    ManuscriptAge,
    NewFolder,
    Pages,
    PainterId,
    Paper,
    Printer,
    Seed,
    WriterId,
    photos_by_name,
)
from fairycraft.cli.terminal import require_complete, shown_progress, working
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import AUTO
from fairycraft.studio.toolbox import Toolbox


def make(
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file, as for export.")],
    book: Annotated[Path | None, typer.Option(help="A new folder; by default, the shelf.")] = None,
    character: Annotated[
        list[str] | None, typer.Option(metavar="NAME=PHOTO_OR_FOLDER", help="Lock a character.")
    ] = None,
    pages: Pages = None,
    age: ManuscriptAge = None,
    seed: Seed = None,
    paper: Paper = None,
    printer: Printer = None,
    writer: WriterId = AUTO,
    painter: PainterId = AUTO,
    force: Force = False,
) -> None:
    """Import, lock, paint and export in one go."""
    from fairycraft.studio import making, shelf

    if output.resolve() == file.resolve():
        raise FairyCraftError(f"{output} is the manuscript itself. Give the book another name.")
    photos = photos_by_name(character or [])
    tools, story = Toolbox(writer=writer, painter=painter), shelf.book_from_file(file, age, pages)
    with working(tools, "writer", "painter") as progress:
        destination = making.Destination(output, paper, printer, force)
        written = making.make(tools, story, book, photos, destination, seed, progress)
    for path in written:
        typer.echo(path)
    require_complete(progress)


def import_manuscript(
    file: File,
    book: NewFolder,
    pages: Pages = None,
    age: ManuscriptAge = None,
    with_cast: Annotated[
        bool, typer.Option("--cast/--no-cast", help="Find the cast and plan the pictures.")
    ] = True,
    seed: Seed = None,
    writer: WriterId = AUTO,
) -> None:
    """Split a manuscript into pages, or unpack a .fairycraft file."""
    from fairycraft.studio import shelf

    tools = Toolbox(writer=writer)
    folder = shelf.bring(file, age, pages, book, lambda notice: typer.echo(notice, err=True))
    if with_cast and not shelf.is_packed(file):  # a whole book arrives as it was sent
        from fairycraft.studio.illustrating import Illustrating

        with working(tools, "writer") as progress:
            Illustrating(tools, folder, progress, seed).plan(
                [page.id for page in folder.load().pages]
            )
    typer.echo(book)


def show(book: Folder) -> None:
    """Print a book as JSON."""
    from fairycraft.studio.summary import summary

    typer.echo(json.dumps(summary(BookFolder(book.absolute())), indent=2))


def recover(book: Folder) -> None:
    """Bring back the last good version of a damaged book."""
    if damaged := BookFolder(book).recover():
        typer.echo(f"The damaged file is kept as {damaged}", err=True)
    typer.echo(book)


def narrate(
    book: Folder,
    voice: Annotated[
        str | None, typer.Option(metavar="ID", help="A voice's id, or none to take it away.")
    ] = None,
    say: Annotated[
        list[str] | None, typer.Option(metavar="WORD=SOUND", help="Correct a pronunciation.")
    ] = None,
) -> None:
    """Give a book a voice, for its reader, web page and e-book."""
    from fairycraft.studio import narrating

    tools, folder = Toolbox(), BookFolder(book.absolute())
    for pair in say or ():
        word, sign, sound = pair.partition("=")
        narrating.pronounce(folder, sign and word, sound)
    chosen = "" if voice == "none" else voice or folder.load().voice or AUTO
    narrating.choose_voice(tools.catalogue, folder, chosen)
    if chosen:
        with shown_progress() as progress:
            narrating.narrate(tools, folder, progress)
    typer.echo(book)


def export(
    book: Folder,
    output: Annotated[Path, typer.Argument(help="A .pdf, .epub, .html, .mp3, .md or .fairycraft.")],
    paper: Paper = None,
    printer: Printer = None,
    colouring: Colouring = False,
    force: Force = False,
) -> None:
    """Publish a book."""
    from fairycraft.studio import exporting
    from fairycraft.studio.colouring import export_colouring

    with shown_progress() as progress:
        folder = BookFolder(book.absolute())
        written = (export_colouring if colouring else exporting.export)(
            Toolbox(), folder, output, progress, paper=paper, printer=printer, force=force
        )
    for path in written:
        typer.echo(path)
    require_complete(progress)
