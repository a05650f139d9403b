"""Picking tokens: nucleus sampling, constrained by a grammar where there is one."""

from collections.abc import Callable
from itertools import takewhile

import numpy as np
from llguidance import LLMatcher

from fairycraft.llm.llamacpp.context import Logits, Tokens
from fairycraft.llm.llamacpp.tokenizer import Tokenizer
from fairycraft.llm.protocol import TOP_P, Completion, Sampling

_TOP_K = 64
_FREE_REPEAT = 1  # tokens; a pair such as "in the" may come again at no cost
_NEGLIGIBLE = 12  # nats below the likeliest token; leaving those out saves sorting a vocabulary


def nucleus_sample(logits: Logits, temperature: float, random: np.random.Generator) -> int:
    """At temperature 0, the likeliest token."""
    if temperature == 0:
        return int(logits.argmax())
    likely = np.flatnonzero(logits >= logits.max() - _NEGLIGIBLE * temperature)
    top = likely[np.argsort(-logits[likely])[:_TOP_K]]
    running = np.cumsum(np.exp((logits[top] - logits[top[0]]) / temperature))
    nucleus = running[np.searchsorted(running, TOP_P * running[-1])]
    return int(top[np.searchsorted(running, random.random() * nucleus)])


def penalise_repeats(logits: Logits, said: Tokens, penalty: float) -> None:
    """Lower each token that would lengthen a repeated phrase, the more the longer (DRY)."""
    longest: dict[int, int] = {}
    for position, token in enumerate(said):
        pairs = zip(reversed(said[:position]), reversed(said), strict=False)
        length = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        longest[token] = max(length, longest.get(token, 0))
    for token, length in longest.items():
        logits[token] -= penalty * max(0, length - _FREE_REPEAT)


class GrammarSampler:
    """Writes one text that matches a grammar. What the grammar dictates is read, not sampled."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        grammar: str,
        sampling: Sampling,
        random: np.random.Generator,
        healed: str,
        on_token: Callable[[], None],
    ) -> None:
        """The grammar begins with `healed`: the prompt's last letters, to be tokenized afresh."""
        self._tokenizer = tokenizer
        self._sampling = sampling
        self._random = random
        self._healed = len(healed.encode())
        self._on_token = on_token
        self._matcher = LLMatcher(tokenizer.for_grammars, grammar, log_level=0)
        self._spelled = b""
        self._said: Tokens = []  # after the opening
        self._ended = False
        self.opening = self._accept([])  # to be read with the prompt
        self.max_tokens = sampling.max_tokens

    @property
    def completion(self) -> Completion:
        return Completion(self._spelled[self._healed :].decode(errors="ignore"), self._ended)

    def sample(self, logits: Logits) -> Tokens:
        logits[np.frombuffer(self._matcher.compute_logit_bias(), np.uint8) == 0] = -np.inf
        if self._sampling.repeat_penalty:
            penalise_repeats(logits, self._said, self._sampling.repeat_penalty)
        token = nucleus_sample(logits, self._sampling.temperature, self._random)
        tokens = [] if self._tokenizer.is_end(token) else self._accept([token])
        self._said += tokens
        self._ended = not tokens or self._matcher.is_stopped()
        self._on_token()
        is_cut = len(self._said) >= self.max_tokens or self._sampling.stop(self.completion.text)
        return [] if self._ended or is_cut else tokens

    def _accept(self, tokens: Tokens) -> Tokens:
        """These tokens, and those that the grammar forces after them."""
        self._matcher.consume_tokens(tokens)
        forced = self._matcher.compute_ff_tokens()
        self._matcher.consume_tokens(forced)
        if self._matcher.is_error():
            raise ValueError(self._matcher.get_error())
        self._spelled += b"".join(map(self._tokenizer.spell, tokens + forced))
        return tokens + forced
