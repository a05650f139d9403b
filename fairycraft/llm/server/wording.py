"""Asking in words for what the built-in engine enforces token by token."""

from dataclasses import replace
from functools import cache

from fairycraft.llm.protocol import Prompt
from fairycraft.paths import asset_table


def with_instruction(prompt: Prompt, name: str, **values: str) -> Prompt:
    """In the last turn, so that the server's prefix cache still holds the others."""
    *earlier, last = prompt.turns or ("",)
    instruction = _wording()[name].format_map(values)
    return replace(prompt, turns=(*earlier, f"{last}\n\n{instruction}".lstrip()))


@cache
def _wording() -> dict[str, str]:
    return asset_table("prompts/server.toml")
