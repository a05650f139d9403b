"""The two ways of picking tokens: freely, for prose, and under a grammar, for JSON."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from llguidance import LLMatcher

from fairycraft.errors import FairyCraftError
from fairycraft.writing.context import Logits, Tokens
from fairycraft.writing.vocabulary import Vocabulary

# Given the tokens and text so far, adjusts the next token's logits in place.
Steer = Callable[[Tokens, str, Logits], None]

_TOP_K = 64
_TOP_P = 0.9
_NEGLIGIBLE = 12  # nats below the likeliest token; leaving those out saves sorting a vocabulary


def draw(logits: Logits, temperature: float, random: np.random.Generator) -> int:
    """Nucleus sampling; at temperature 0, the likeliest token."""
    if temperature == 0:
        return int(logits.argmax())
    likely = np.flatnonzero(logits >= logits.max() - _NEGLIGIBLE * temperature)
    top = likely[np.argsort(-logits[likely])[:_TOP_K]]
    running = np.cumsum(np.exp((logits[top] - logits[top[0]]) / temperature))
    nucleus = running[np.searchsorted(running, _TOP_P * running[-1])]
    return int(top[np.searchsorted(running, random.random() * nucleus)])


@dataclass
class ProseChooser:
    vocabulary: Vocabulary
    random: np.random.Generator
    temperature: float
    most_tokens: int
    is_finished: Callable[[str], bool]
    steers: Sequence[Steer]
    spelled: bytes  # starts as the opener
    tokens: Tokens = field(default_factory=list)
    ended: bool = False  # the model itself closed the text

    @property
    def text(self) -> str:
        return self.spelled.decode(errors="ignore")

    def choose(self, logits: Logits) -> Tokens:
        for steer in self.steers:
            steer(self.tokens, self.text, logits)
        if not self.text.strip():  # after an ending, a chat model would otherwise say nothing
            logits[self.vocabulary.end_tokens] = -np.inf
        token = draw(logits, self.temperature, self.random)
        if token in self.vocabulary.end_tokens:
            self.ended = True
            return []
        self.tokens.append(token)
        self.spelled += self.vocabulary.spell(token)
        if self.is_finished(self.text) or len(self.tokens) == self.most_tokens:
            return []
        return [token]


class JsonChooser:
    """Writes JSON that fits a schema. What the schema dictates is filled in without asking."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        random: np.random.Generator,
        temperature: float,
        most_tokens: int,
        schema: Mapping[str, Any],
    ) -> None:
        self.most_tokens = most_tokens
        self._random = random
        self._temperature = temperature
        self._tokenizer = vocabulary.for_grammars
        grammar = LLMatcher.grammar_from_json_schema(
            dict(schema),
            overrides={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
        )
        self._matcher = LLMatcher(self._tokenizer, grammar, log_level=0)
        self._tokens: Tokens = []

    @property
    def text(self) -> str:
        return self._tokenizer.decode_str(self._tokens)

    def choose(self, logits: Logits) -> Tokens:
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)
        logits[allowed == 0] = -np.inf
        token = draw(logits, self._temperature, self._random)
        self._matcher.consume_token(token)
        forced = self._matcher.compute_ff_tokens()
        self._matcher.consume_tokens(forced)
        self._tokens += [token, *forced]
        if self._matcher.is_error():
            raise ValueError(self._matcher.get_error())
        if self._matcher.is_accepting():
            return []
        if len(self._tokens) >= self.most_tokens:
            raise FairyCraftError("The writer's answer ran too long. Try again.")
        return [token, *forced]
