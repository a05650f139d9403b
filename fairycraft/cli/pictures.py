"""Commands for characters and pictures."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fairycraft.book.character import Kind
from fairycraft.book.folder import BookFolder
from fairycraft.book.schema import Edges
from fairycraft.cli.options import Folder, PainterId, Seed, WriterId, photos_by_name
from fairycraft.cli.terminal import require_complete, shown_progress, working
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import AUTO
from fairycraft.studio import characters
from fairycraft.studio.toolbox import Toolbox


def lock(
    book: Folder,
    name: str,
    photos: list[Path],
    kind: Annotated[Kind | None, typer.Option(help="A pet, toy or drawing needs no face.")] = None,
    box: Annotated[
        Edges | None,
        typer.Option(metavar="L T R B", help="Where it is in the first photo, in pixels."),
    ] = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also teach the painter the likeness.")
    ] = False,
    seed: Seed = None,
    painter: PainterId = AUTO,
) -> None:
    """Lock a character's likeness from one to five photos."""
    if Path(name).is_file():
        raise FairyCraftError(f"{name} is a file. Give the character's name before the photos.")
    if box and photos[0].is_dir():
        raise FairyCraftError("--box is for one photo, not a folder. Name that photo first.")
    tools, folder = Toolbox(painter=painter), BookFolder(book)
    if deep:
        tools.require_painter("textual_inversion")
    with shown_progress() as progress:
        characters.lock(
            tools, folder, name, photos, progress, {photos[0]: box} if box else {}, kind
        )
        if deep:
            member = characters.cast_member(folder.load(), name)
            characters.learn(tools, folder, member.id, seed, progress)
    typer.echo(f"{name} is locked.")
    require_complete(progress)


def paint(
    book: Folder,
    page: Annotated[int | None, typer.Option(help="Paint this page again.")] = None,
    outdated: Annotated[
        bool, typer.Option("--outdated", help="Repaint those out of date too.")
    ] = False,
    variations: Annotated[int, typer.Option(min=1, max=8, help="Pictures for each page.")] = 1,
    seed: Seed = None,
    writer: WriterId = AUTO,
    painter: PainterId = AUTO,
) -> None:
    """Paint the pages that have no picture, or one page again."""
    from fairycraft.studio.cover import paint_cover
    from fairycraft.studio.illustrating import Illustrating

    tools, folder = Toolbox(writer=writer, painter=painter), BookFolder(book.absolute())
    before = folder.load()
    page_ids = [] if page is None else [before.page_numbered(page).id]
    with working(tools, "painter") as progress:
        illustrating = Illustrating(tools, folder, progress, seed)
        if page_ids:
            illustrating.paint(page_ids[0], variations)
        else:
            page_ids = illustrating.paint_missing(variations, outdated)
            paint_cover(tools, folder, progress)
    earlier = before.picture_files  # a page that was skipped may have some
    for painted in folder.load().pages:
        for picture in painted.pictures:
            if painted.id in page_ids and picture.file not in earlier:
                typer.echo(folder.picture(picture.file))
    require_complete(progress)


def evaluate(
    book: Folder,
    photo: Annotated[
        list[str] | None, typer.Option(metavar="NAME=PHOTO", help="One that the lock has not seen.")
    ] = None,
) -> None:
    """Score a book's pictures, as JSON."""
    from fairycraft.studio import evaluating

    with shown_progress() as progress:
        scores = evaluating.evaluate(
            Toolbox(), BookFolder(book), photos_by_name(photo or []), progress
        )
    typer.echo(json.dumps(scores, indent=2))
