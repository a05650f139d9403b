"""How every benchmark prints its figures."""

from collections.abc import Mapping

from fairycraft.cli import terminal


def print_table(title: str, table: Mapping[str, Mapping[str, float]]) -> None:
    columns = list(dict.fromkeys(name for row in table.values() for name in row))
    rows = [
        [label, *(_figure(row[name]) if name in row else "" for name in columns)]
        for label, row in table.items()
    ]
    terminal.print_table([title, *columns], rows)
    print(flush=True)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
