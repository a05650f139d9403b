"""The one-step journeys of the command line: a manuscript in, a finished book out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fairycraft.book.folder import BookFolder
from fairycraft.progress import Progress
from fairycraft.studio import characters, planning, shelf
from fairycraft.studio.exporting import export, require_target
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.importing import Imported
from fairycraft.studio.overwriting import OverwriteGuard
from fairycraft.studio.toolbox import Toolbox


def make(
    tools: Toolbox,
    imported: Imported,
    place: Path | None,
    photos: Mapping[str, Sequence[Path]],
    target: Path,
    seed: int | None,
    progress: Progress,
    force: bool = False,
) -> None:
    """Keep a book at `place` or on the shelf, lock its characters, paint it and export it."""
    book = imported.book
    folder = BookFolder((place or shelf.vacancy(book.title)).absolute())
    require_target(target, OverwriteGuard(folder.path, book, force))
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
    export(tools, folder, target, progress, force=force)
