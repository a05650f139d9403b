"""Talking to a terminal: progress, notices and questions go to standard error."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import typer
from rich.console import Console
from rich.progress import BarColumn, SpinnerColumn, TextColumn
from rich.progress import Progress as Bars

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Role
from fairycraft.paths import data_folder
from fairycraft.progress import Progress
from fairycraft.studio.model_list import recommended_downloads
from fairycraft.studio.toolbox import Toolbox, fetch


class _Shown(Progress):
    """A live bar on a terminal; in a log, a line for each new stage."""

    def __init__(self, bars: Bars) -> None:
        super().__init__()
        self._bars, self._bar = bars, bars.add_task("", total=1)
        self._logged = ""

    def step(self, label: str, fraction: float | None = None) -> None:
        super().step(label, fraction)
        self._bars.update(self._bar, description=self.status, completed=fraction or 0)
        if self._bars.disable and self.status != self._logged:
            self._logged = self.status
            self._print(self.status)

    def notice(self, message: str) -> None:
        if message not in self.notices:
            self._print(message)
        super().notice(message)

    def _print(self, line: str) -> None:
        self._bars.console.out(line, highlight=False)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn()
    hidden = not console.is_terminal
    bars = Bars(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden)
    with nullcontext() if hidden else bars:
        yield _Shown(bars)


@contextmanager
def working(tools: Toolbox, *roles: Role) -> Iterator[Progress]:
    """Progress for work that uses these roles, after saying which starters stand in for them."""
    if tools.starter_notice(*roles):
        _offer_recommended()
    with shown_progress() as progress:
        if notice := tools.starter_notice(*roles):
            progress.notice(f"{notice} `fairycraft models` lists better ones.")
        yield progress


def require_complete(progress: Progress) -> None:
    """Call it last: a script then learns from the exit status that something was left undone."""
    if progress.skipped:
        raise FairyCraftError(
            f"Skipped {', '.join(progress.skipped)}; the rest is done. The reasons are above."
        )


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]
    for row in (columns, *rows):
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _offer_recommended() -> None:
    """Asked once, and only of a person."""
    asked = data_folder() / "offered"
    missing = recommended_downloads(catalogue := Toolbox().catalogue)
    if asked.exists() or not missing.models or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return
    typer.echo("\n  ".join(["Recommended for this computer:", *missing.lines]), err=True)
    wanted = typer.confirm(f"Download {missing.size} now?", err=True)
    asked.parent.mkdir(parents=True, exist_ok=True)
    asked.touch()
    if wanted:
        with shown_progress() as progress:
            try:
                fetch(catalogue, missing.models, progress)
            except FairyCraftError as error:
                progress.notice(str(error))
