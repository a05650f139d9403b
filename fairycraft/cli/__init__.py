"""The command line. Each command imports what it needs, so that `--help` and `show` are quick."""

import sys
from io import TextIOWrapper
from typing import Annotated, cast

import typer

from fairycraft.cli import books, models, pictures, rewording, words
from fairycraft.cli.options import PainterId, Seed, WriterId
from fairycraft.errors import FairyCraftError, explain
from fairycraft.models.catalogue import AUTO
from fairycraft.studio.environment import settle_environment
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui import scratch

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(books.make)
app.command()(words.write)
app.command("import")(books.import_manuscript)
app.command()(pictures.lock)
app.command()(pictures.paint)
app.command()(books.narrate)
app.command()(books.export)
app.command()(rewording.copies)
app.command()(rewording.rename)
app.command()(rewording.replace)
app.command()(rewording.undo)
app.command()(books.show)
app.command()(books.recover)
app.command()(words.suggest)
app.command()(words.rewrite)
app.command()(words.rank)
app.command()(words.check)
app.command()(pictures.evaluate)
app.command()(models.doctor)
app.add_typer(models.models_app, name="models")


def main() -> None:
    settle_environment()
    scratch.forget_abandoned()
    # Whatever the locale, and a path is printed as it was given.
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app(prog_name="fairycraft")
    except (FairyCraftError, OSError) as error:
        sys.exit(explain(error))


@app.callback(invoke_without_command=True)
def open_app(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The app's port.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in the browser.")] = True,
    writer: WriterId = AUTO,
    painter: PainterId = AUTO,
    seed: Seed = None,
) -> None:
    """Make picture books on your own computer. With no command, opens the app."""
    if command := context.invoked_subcommand:
        # These options mean the same before a command as after it.
        context.default_map = {command: {"writer": writer, "painter": painter, "seed": seed}}
        return
    from fairycraft.ui.server import serve

    serve(Toolbox(writer=writer, painter=painter), port, browser, seed)
