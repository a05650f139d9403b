"""Openings to offer a writer who is stuck."""

from typing import NamedTuple

from fairycraft.paths import asset_table


class Primer(NamedTuple):
    title: str
    text: str


def primers() -> list[Primer]:
    return [Primer(**primer) for primer in asset_table("primers.toml")["primers"]]
