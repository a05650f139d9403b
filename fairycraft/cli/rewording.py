"""Commands that change words throughout a book. Each shows its changes, and acts only on --yes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fairycraft.book.folder import BookFolder
from fairycraft.cli.options import Colouring, Folder, Force, PainterId, Paper, Printer
from fairycraft.cli.terminal import print_table, require_complete, shown_progress
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import AUTO
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui import scratch

if TYPE_CHECKING:
    from fairycraft.studio.find_replace import Proposal, Renaming, Replacement
    from fairycraft.writing.changes import Change, Choices

Yes = Annotated[bool, typer.Option("--yes", help="Do it. Without this, it is only shown.")]
Keep = Annotated[
    list[int] | None, typer.Option("--keep", metavar="N", help="Leave these words as they are.")
]
Take = Annotated[
    list[str] | None,
    typer.Option("--change", metavar="N[=WORD]", help="Change these words, to that reading."),
]
_AROUND = 32  # letters to each side of a change


def rename(
    book: Folder, old: str, new: str, keep: Keep = None, change: Take = None, yes: Yes = False
) -> None:
    """Rename a character throughout a book."""
    from fairycraft.studio.characters import cast_member
    from fairycraft.studio.find_replace import Renaming

    folder = BookFolder(book.absolute())
    member = cast_member(folder.load(), old)
    # They may have been renamed under Cast already, which keeps the old name as another.
    called = next(one for one in (member.name, *member.aliases) if one.casefold() == old.casefold())
    renaming = Renaming(who=member.id, new=new, old=called if member.name == new else "")
    _edit(folder, renaming, keep, change, yes)


def replace(
    book: Folder,
    old: str,
    new: str,
    whole_words: Annotated[bool, typer.Option(help="Not within longer words.")] = True,
    match_case: Annotated[bool, typer.Option(help="Only with the same capitals.")] = False,
    keep: Keep = None,
    yes: Yes = False,
) -> None:
    """Find and replace words throughout a book."""
    from fairycraft.studio.find_replace import Replacement

    replacement = Replacement(old=old, new=new, whole_words=whole_words, match_case=match_case)
    _edit(BookFolder(book.absolute()), replacement, keep, None, yes)


def undo(book: Folder) -> None:
    """Take back the last rename or replace."""
    from fairycraft.studio import find_replace

    typer.echo(find_replace.undo(BookFolder(book.absolute())), err=True)


def copies(
    book: Folder,
    class_list: Annotated[Path, typer.Argument(help="A CSV file: Name, Pronouns, Photo, Look.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the PDFs.")],
    photos: Annotated[Path | None, typer.Option(help="The folder of the photos.")] = None,
    hero: Annotated[str | None, typer.Option(help="Whose part the children take.")] = None,
    hero_is: Annotated[Literal["she", "he"] | None, typer.Option(help="As written.")] = None,
    own_pictures: Annotated[bool, typer.Option(help="Put yours in every copy.")] = False,
    keep: Keep = None,
    change: Take = None,
    yes: Yes = False,
    colouring: Colouring = False,
    paper: Paper = None,
    printer: Printer = None,
    painter: PainterId = AUTO,
    force: Force = False,
) -> None:
    """Make a PDF for each child in a class, with the child as the hero."""
    from fairycraft.studio.class_copies import ClassCopies
    from fairycraft.studio.class_list import photos_in, read_class_list, with_photos
    from fairycraft.studio.personalising import Personalising

    folder, children = BookFolder(book.absolute()), read_class_list(class_list)
    files = {file.name: file for file in photos_in(photos or class_list.parent)}
    children, story = with_photos(children, files), folder.load()
    choices = _choices(
        lambda own: Personalising.of(story, hero, hero_is, own).proposal, keep, change
    )
    plan = Personalising.of(story, hero, hero_is, choices)
    if not yes:
        rows = [(one.label, one.name, one.pronouns or "?", one.photo, one.look) for one in children]
        print_table(("child", "called", "pronouns", "photo", "look"), rows)
        typer.echo(f"\nEach takes the part of {plan.hero.name} ({plan.pronouns}).\n")
        _show(plan.proposal)
    for caution in filter(None, (*plan.cautions(children), plan.own_pictures)):
        typer.echo(caution, err=True)
    if not yes:
        return
    if plan.own_pictures and not own_pictures:
        raise FairyCraftError("Add --own-pictures to allow that, or paint those pages.")
    if guesses := sum(one.doubtful and one.id not in choices for one in plan.proposal.changes):
        typer.echo(f"{guesses} words are guesses. Run this without --yes to read them.", err=True)
    output.mkdir(exist_ok=True)
    with scratch.opened(), shown_progress() as progress:
        tools, options = Toolbox(painter=painter), (paper, printer, colouring, force)
        work = ClassCopies(tools, folder, plan, files, scratch.folder(), *options)
        written = work.make(children, output, progress)
    for path in written:
        typer.echo(path)
    require_complete(progress)


def _edit(
    folder: BookFolder, edit: Renaming | Replacement, keep: Keep, change: Take, yes: bool
) -> None:
    from fairycraft.studio import find_replace

    book = folder.load()
    choices = _choices(lambda own: edit.proposal(book, own), keep, change)
    if not yes:
        return _show(edit.proposal(book, choices))
    done = find_replace.apply(folder, edit, choices)
    return typer.echo(f"{done} `fairycraft undo` takes it back.", err=True)


def _numbered(proposal: Proposal) -> dict[str, Change]:
    changes = (change for _, own in proposal.by_field for change in own)
    return {str(number): change for number, change in enumerate(changes, 1)}


def _choices(propose: Callable[[Choices], Proposal], keep: Keep, change: Take) -> Choices:
    numbered, choices = _numbered(propose({})), dict[str, int | None]()
    wishes: Sequence[tuple[str, str | None]] = [
        *((str(number), None) for number in keep or ()),
        *((one.partition("=")[0], one.partition("=")[2]) for one in change or ()),
    ]
    for number, word in wishes:
        if not (found := numbered.get(number)):
            raise FairyCraftError(f"There is no change {number}. Leave out --yes to list them.")
        readings = [one.casefold().split(" / ") for one in found.options]
        fitting = [at for at, one in enumerate(readings) if not word or word.casefold() in one]
        if word is not None and len(fitting) != 1:
            listed = " or ".join(f"--change {number}={one[-1]}" for one in readings)
            raise FairyCraftError(f"Say what “{found.old}” becomes: {listed}.")
        choices[found.id] = None if word is None else fitting[0]
    return choices


def _show(proposal: Proposal) -> None:
    rows = []
    for number, change in _numbered(proposal).items():
        field = proposal.fields[change.field]
        before, after = field.text[: change.start][-_AROUND:], field.text[change.end :][:_AROUND]
        words = " ".join(f"{before}[{change.old}]{after}".split())
        becomes = "(stays)" if change.choice is None else change.new or "(goes)"
        rows.append((number + "?" * change.doubtful, field.label, becomes, words))
    if not rows:
        return typer.echo("Those words are not in the book.", err=True)
    print_table(("N", "where", "becomes", "words"), rows)
    return typer.echo(
        "Nothing is done yet. A ? marks a guess. Correct any with --keep N or --change N, "
        "then add --yes.",
        err=True,
    )
