"""Commands for the co-writer."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import BaseModel, ValidationError

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import USUAL_AGE, USUAL_PAGES, Book
from fairycraft.cli.options import Age, File, Folder, NewFolder, Pages, Seed, WriterId
from fairycraft.cli.terminal import working
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import AUTO
from fairycraft.studio.toolbox import Toolbox

if TYPE_CHECKING:
    from fairycraft.writing.ranking import Suggestion


def write(
    title: str,
    book: NewFolder,
    pages: Pages = USUAL_PAGES,
    age: Age = USUAL_AGE,
    premise: Annotated[str, typer.Option(help="What the story is about.")] = "",
    seed: Seed = None,
    writer: WriterId = AUTO,
) -> None:
    """Write a story's text from its title."""
    from fairycraft.studio import shelf
    from fairycraft.studio.cowriting import CoWriting

    tools = Toolbox(writer=writer)
    folder = shelf.begin(Book(title=title.strip(), age=age, notes=premise), book)
    try:
        with working(tools, "writer") as progress:
            CoWriting(tools, progress, seed).write_story(folder, pages or USUAL_PAGES)
    finally:
        if not folder.load().pages[0].text:
            folder.discard()  # an empty book would only be in the way of a second try
    typer.echo("\n\n".join(page.text for page in folder.load().pages))


def suggest(
    file: File,
    age: Age = USUAL_AGE,
    steer: Annotated[str, typer.Option(help="What should happen, in plain words.")] = "",
    seed: Seed = None,
    writer: WriterId = AUTO,
) -> None:
    """Print the best three ways to go on with a story, as JSON."""
    from fairycraft.studio import shelf
    from fairycraft.studio.cowriting import CoWriting
    from fairycraft.writing.requests import Caret, Request

    tools, caret = Toolbox(writer=writer), Caret.at_end(shelf.book_so_far(file, age))
    if (_as_typed(file) or "").rstrip("\n").endswith(" "):  # so the last word is finished
        caret = replace(caret, before=f"{caret.before} ")
    with working(tools, "writer") as progress:
        found = CoWriting(tools, progress, seed).suggest(caret, Request(steer))
    _print(found)


def rewrite(
    file: File,
    how: Annotated[str, typer.Option(help="simpler, shorter, vivid, or your own instruction.")],
    age: Age = USUAL_AGE,
    seed: Seed = None,
    writer: WriterId = AUTO,
) -> None:
    """Print the best three rewrites of a passage, as JSON."""
    from fairycraft.studio import shelf
    from fairycraft.studio.cowriting import CoWriting
    from fairycraft.writing.requests import Caret, manner_of

    tools, caret = Toolbox(writer=writer), Caret(Book(age=age), 0, "")
    passage = (_as_typed(file) or Caret.at_end(shelf.book_so_far(file, age)).story).strip()
    with working(tools, "writer") as progress:
        found = CoWriting(tools, progress, seed).rewrite(caret, passage, manner_of(how), how)
    _print(found)


def _as_typed(file: Path) -> str | None:
    """A plain file's own lines and spaces, which reading it as a manuscript would tidy."""
    from fairycraft.manuscript import read_text

    return read_text(file) if file.suffix.lower() in ("", ".txt", ".md") else None


def _print(suggestions: "list[Suggestion]") -> None:
    rows = [
        {"text": one.text.strip(), "insert": one.text}
        | {name: getattr(one, name) for name in ("score", "features", "reason")}
        for one in suggestions
    ]
    typer.echo(json.dumps(rows, indent=2))


class _Case(BaseModel):
    context: str
    candidates: list[str]


def rank(
    file: Annotated[Path, typer.Argument(help='Lines of {"context", "candidates"}.')],
    age: Age = USUAL_AGE,
    writer: WriterId = AUTO,
) -> None:
    """Order each line's candidates, best first."""
    from fairycraft.manuscript import read_text
    from fairycraft.studio.cowriting import CoWriting

    cases = []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        try:
            cases += [_Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise FairyCraftError(
                f"Line {number} of {file} is not a case to rank. "
                'Write it as {"context": "...", "candidates": ["...", "..."]}.'
            ) from error
    tools = Toolbox(writer=writer)
    with working(tools, "writer") as progress:
        for case in cases:
            found = CoWriting(tools, progress).assess(Book(age=age), case.context, case.candidates)
            scores = [one.score if one else -1 for one in found]
            order = sorted(range(len(found)), key=scores.__getitem__, reverse=True)
            features = [one and one.features for one in found]
            typer.echo(json.dumps({"order": order, "features": features}))


def check(book: Folder) -> None:
    """Print notes on a book's length, spelling, rhyme and metre, as JSON."""
    from fairycraft.writing.feedback.review import review

    notes = review(BookFolder(book).load()).notes
    typer.echo(json.dumps(list(map(asdict, notes)), indent=2))
