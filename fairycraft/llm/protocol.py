"""What FairyCraft asks of any language model. Importing this loads none."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from fairycraft.progress import Progress

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Schema = Mapping[str, Any]

TOP_P = 0.9  # of nucleus sampling, on every engine


@dataclass(frozen=True)
class Prompt:
    """A conversation up to the model's next words. With no turns, `prefill` is a plain text."""

    system: str = ""
    turns: tuple[str, ...] = ()  # the user's and the model's in turn, the user's first and last
    prefill: str = ""  # how the reply begins; it may stop in the middle of a word


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float = 0
    seed: int = 0
    pattern: str | None = None  # a regular expression that what follows the prefill must match
    repeat_penalty: float = 0  # in nats, against a completion saying its own phrases again
    stop: Callable[[str], bool] = lambda text: False


@dataclass(frozen=True)
class Completion:
    text: str  # without the prefill
    ended: bool  # by the model, rather than by a limit


class LanguageModel(Protocol):
    def generate(
        self,
        prompts: Sequence[Prompt],
        sampling: Sampling,
        progress: Progress,
        stream: Callable[[list[Completion]], None] | None = None,
    ) -> list[Completion]:
        """One completion a prompt. `stream` sees them as they grow."""

    def generate_json(
        self, prompts: Sequence[Prompt], schema: Schema, max_tokens: int, progress: Progress
    ) -> list[Any]:
        """The likeliest answer to each prompt. One that ran out of tokens lacks its last fields."""

    def head(self, text: str, tokens: int) -> str:
        """As much of the beginning of `text` as so many tokens hold."""

    def tail(self, text: str, tokens: int) -> str:
        """As much of the end of `text` as so many tokens hold."""

    def count_tokens(self, text: str) -> int: ...


@runtime_checkable
class Scorer(Protocol):
    """The optional ability to say how likely a text is."""

    def log_probabilities(
        self,
        prompt: Prompt,
        texts: Sequence[Sequence[str]],
        progress: Progress,
        *,
        base: bool = False,
    ) -> list[NDArray[np.float32]]:
        """Of each word of each text, after the prompt; by the `base`, without the adapter."""
