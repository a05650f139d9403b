"""Commands about this computer and its models."""

from pathlib import Path
from typing import Annotated

import typer

from fairycraft.cli.terminal import print_table, shown_progress
from fairycraft.errors import FairyCraftError
from fairycraft.models import servers
from fairycraft.models.servers import ServerRole
from fairycraft.studio import connecting, model_list
from fairycraft.studio.toolbox import Toolbox, fetch

models_app = typer.Typer(rich_markup_mode=None)


@models_app.callback(invoke_without_command=True)
def list_models(context: typer.Context) -> None:
    """List, fetch and remove models, and connect servers."""
    if context.invoked_subcommand is None:
        catalogue = Toolbox().catalogue
        typer.echo(f"This computer: {catalogue.hardware}\n")
        print_table(model_list.COLUMNS, model_list.model_rows(catalogue))
        if (wanted := model_list.recommended_downloads(catalogue)).models:
            typer.echo(f"\n`fairycraft models get recommended` downloads {wanted.size}.")


@models_app.command()
def get(model: Annotated[str, typer.Argument(metavar="ID|recommended")]) -> None:
    """Download a model and all that it needs."""
    catalogue = Toolbox().catalogue
    wanted = catalogue.recommended() if model == "recommended" else [catalogue[model]]
    with shown_progress() as progress:
        for line in model_list.ModelList(catalogue.to_fetch(wanted)).lines:
            progress.notice(line)
        fetch(catalogue, wanted, progress)
    typer.echo(f"Installed: {', '.join(one.id for one in wanted)}")


@models_app.command()
def remove(model: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Delete a downloaded model."""
    from fairycraft.models import download

    download.remove(Toolbox().catalogue[model])
    typer.echo(f"Removed: {model}")


@models_app.command()
def connect(
    role: ServerRole,
    address: str,
    model: Annotated[str, typer.Option(help="Its name there, if the server has several.")] = "",
    workflow: Annotated[Path | None, typer.Option(help="From ComfyUI's Export (API).")] = None,
    side: Annotated[
        int, typer.Option(min=64, max=4096, help="Of a checkpoint's pictures.")
    ] = connecting.USUAL_SIDE,
    send_pictures: Annotated[bool, typer.Option(help=connecting.PICTURES)] = False,
    key: Annotated[bool, typer.Option("--key", help="Ask for the server's key.")] = False,
) -> None:
    """Write on an OpenAI-compatible server, or paint on ComfyUI."""
    secret = typer.prompt("Key", hide_input=True, err=True) if key else ""
    server = servers.as_typed(address, secret).but(model=model, gets_pictures=send_pictures)
    own = workflow.read_text(encoding="utf-8-sig", errors="replace") if workflow else ""
    with shown_progress() as progress:
        server = connecting.prepared(role, server, progress, own, side)
        connecting.connect(role, server, progress)
    typer.echo(f"Connected. {connecting.disclosure(role, server)}")
    if role == "painter":
        withheld = "It gets no photo and no picture, unless you give --send-pictures."
        typer.echo("It also gets photo crops and pictures." if send_pictures else withheld)


@models_app.command()
def disconnect(role: ServerRole) -> None:
    """Forget a server, with its key."""
    connecting.disconnect(role)
    typer.echo(f"Disconnected: the {role}'s server")


def doctor() -> None:
    """Describe this computer, and run each installed model briefly."""
    from fairycraft.studio.doctor import examine
    from fairycraft.studio.install_checks import advice

    catalogue = Toolbox().catalogue
    typer.echo(f"This computer: {catalogue.hardware}")
    for cure in advice(catalogue.hardware):
        typer.echo(f"\n{cure}\n")
    with shown_progress() as progress:
        findings = list(examine(catalogue, progress))
    rows = [
        (f.model, "ok" if f.works else "FAILED", f"{f.seconds:.1f} s", f.detail) for f in findings
    ]
    print_table(("Model", "State", "Time", "What it did"), rows)
    if failed := [one.model for one in findings if not one.works]:
        raise FairyCraftError(f"Not working: {', '.join(failed)}. The table says what to do.")
