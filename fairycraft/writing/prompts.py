"""The conversations in which a language model outlines, writes, rewrites and checks a story."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

from fairycraft.llm.protocol import Prompt
from fairycraft.paths import asset_table

GAP = " ___"


@dataclass(frozen=True)
class Conversation:
    """The story so far, as pages that the model was asked for and wrote.

    It only grows at its end, so a language model's prefix cache holds all but the newest words.
    """

    premise: str
    turns: tuple[str, ...] = ()

    @classmethod
    def about(cls, age: int, **parts: str) -> Self:
        """`parts` are any of title, cast, notes and summary."""
        given = {"age": str(age), **parts}
        lines = wording()["premise"]
        return cls("\n".join(lines[name].format_map(given) for name in lines if given.get(name)))

    def answered(self, question: str, reply: str) -> Self:
        return replace(self, turns=(*self.turns, question, reply))

    def prompt(self, question: str, prefill: str = "") -> Prompt:
        first, *rest = *self.turns, question
        return Prompt(wording()["system"], (f"{self.premise}\n{first}", *rest), prefill)


def ask(what: str, direction: str = "", **values: object) -> str:
    """One of the questions in writing.toml, with what should happen."""
    question = wording()["ask"][what].format_map(values)
    return f"{question}: {direction}" if direction else f"{question.removesuffix('.')}."


def ask_for_page(number: int, beat: str = "", is_last: bool = False) -> str:
    return ask("last_page" if is_last else "page", beat, number=number)


def ask_to_fill(before: str, after: str) -> str:
    """The reply is the whole passage, so that the model has to arrive at `after`."""
    return ask("gap", f"{before.rstrip(' ')}{GAP} {after.lstrip(' ')}".strip())


def numbered(beats: Sequence[str]) -> str:
    return "\n".join(f"{n}. {beat}" for n, beat in enumerate(beats, 1))


def plotted(problem: str, solution: str, beats: str) -> str:
    """The answer to "plot". A small model that says the solution first goes on to reach it."""
    return f"Problem: {problem}\nSolution: {solution}\n{beats}"


def rewrite_prompt(how: str, old: str, words: str = "", prefill: str = "") -> Prompt:
    """`how` is a manner's name or the writer's instruction; `words` a part of `old`."""
    lines = wording()["rewrite"]
    how = lines[how] if how in ("simpler", "shorter", "vivid") else how
    question = lines["words" if words else "passage"].format(how=how, old=old, words=words)
    return Prompt(wording()["system"], (question,), prefill)


def suitability_prompt(text: str) -> Prompt:
    return Prompt(wording()["system"], (wording()["suitability"]["ask"].format(text=text),))


@cache
def wording() -> dict[str, Any]:
    return asset_table("prompts/writing.toml")
