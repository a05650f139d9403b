"""The one-step journeys of the command line: a manuscript in, a finished book out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fairycraft.book.folder import BookFolder
from fairycraft.progress import Progress
from fairycraft.studio import characters, narrating, planning, shelf
from fairycraft.studio.exporting import AUDIOBOOK, export, require_target
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.importing import Imported
from fairycraft.studio.overwriting import OverwriteGuard
from fairycraft.studio.toolbox import Toolbox


class Destination(NamedTuple):
    file: Path
    paper: str | None = None
    printer: str | None = None
    force: bool = False


def make(
    tools: Toolbox,
    imported: Imported,
    place: Path | None,
    photos: Mapping[str, Sequence[Path]],
    destination: Destination,
    seed: int | None,
    progress: Progress,
) -> list[Path]:
    """Keep a book at `place` or on the shelf, lock its characters, paint it and export it."""
    book, (target, paper, printer, force) = imported.book, destination
    folder = BookFolder((place or shelf.vacancy(book.title)).absolute())
    require_target(target, OverwriteGuard(folder.path, book, force), paper=paper, printer=printer)
    if target.suffix.lower() == AUDIOBOOK:
        narrating.require_voice(tools.catalogue, book)
    with imported.creating(folder.path, progress.notice) as hidden:
        for name in photos:
            characters.edit(hidden, name)
        characters.discover(tools, hidden, progress)  # first, to learn who is a pet
        for name, paths in photos.items():
            characters.lock(tools, hidden, name, paths, progress)
    progress.notice(f"The book is kept in {folder.path}")
    # Left to the painting, planning would begin with a second search for the cast.
    planning.plan_scenes(tools, folder, {page.id for page in book.pages}, progress)
    Illustrating(tools, folder, progress, seed).paint_missing()
    return export(tools, folder, target, progress, paper=paper, printer=printer, force=force)
