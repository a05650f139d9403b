"""The `LanguageModel` and `Scorer` protocols, on llama.cpp."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from llguidance import LLMatcher
from pydantic_core import from_json

from fairycraft.llm.llamacpp.context import Context, Logits, Weights
from fairycraft.llm.llamacpp.engine import Engine
from fairycraft.llm.llamacpp.samplers import GrammarSampler
from fairycraft.llm.llamacpp.tokenizer import Tokenizer
from fairycraft.llm.protocol import Completion, Prompt, Sampling, Schema
from fairycraft.models.catalogue import Model
from fairycraft.models.hardware import this_computer
from fairycraft.progress import Progress

# Token healing: a prefill that ends in " rab" must be free to go on as the one token " rabbit".
_LAST_WORD = re.compile(r" ?\S{0,16}\Z")
_SOME_TEXT = r"\s*\S(?s:.*)"  # after an ending, a chat model would otherwise say nothing
_BASE_CONTEXT = 512  # tokens: the base model scores only the openings of candidates


class LlamaCppModel:
    def __init__(self, model: Model) -> None:
        self._weights = Weights(model.weights("*.gguf"), model.adapter)
        self._tokenizer = Tokenizer(self._weights)
        self._engine = self._new_engine(int(model.settings.get("context", 4096)), adapted=True)

    def generate(
        self,
        prompts: Sequence[Prompt],
        sampling: Sampling,
        progress: Progress,
        stream: Callable[[list[Completion]], None] | None = None,
    ) -> list[Completion]:
        def grammar(healed: str) -> str:
            pattern = f"{re.escape(healed)}(?:{sampling.pattern or _SOME_TEXT})"
            return LLMatcher.grammar_from_regex(pattern)

        return self._generate(prompts, grammar, sampling, progress, stream)

    def generate_json(
        self, prompts: Sequence[Prompt], schema: Schema, max_tokens: int, progress: Progress
    ) -> list[Any]:
        grammar = LLMatcher.grammar_from_json_schema(
            dict(schema), overrides={"whitespace_flexible": False}
        )
        answers = self._generate(prompts, lambda _: grammar, Sampling(max_tokens), progress)
        return [from_json(answer.text, allow_partial=True) for answer in answers]

    def log_probabilities(
        self,
        prompt: Prompt,
        texts: Sequence[Sequence[str]],
        progress: Progress,
        *,
        base: bool = False,
    ) -> list[Logits]:
        engine = self._base_engine if base else self._engine
        encoded = [list(map(self._tokenizer.encode, words)) for words in texts]
        prompts = [self._tokenizer.encode_prompt(prompt)] * len(texts)
        scores = engine.score(prompts, [list(chain(*words)) for words in encoded], progress)
        starts = (np.cumsum([0, *map(len, words[:-1])]) for words in encoded)
        return list(map(np.add.reduceat, scores, starts))

    def head(self, text: str, tokens: int) -> str:
        return self._tokenizer.head(text, tokens)

    def tail(self, text: str, tokens: int) -> str:
        return self._tokenizer.tail(text, tokens)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text))

    def _generate(
        self,
        prompts: Sequence[Prompt],
        grammar: Callable[[str], str],
        sampling: Sampling,
        progress: Progress,
        stream: Callable[[list[Completion]], None] | None = None,
    ) -> list[Completion]:
        def on_token() -> None:
            if stream:
                stream([sampler.completion for sampler in samplers])

        samplers: list[GrammarSampler] = []
        encoded = []
        generators = np.random.default_rng(sampling.seed).spawn(len(prompts))
        for prompt, random in zip(prompts, generators, strict=True):
            kept = _LAST_WORD.sub("", prompt.prefill, count=1)
            healed = prompt.prefill[len(kept) :]
            sampler = GrammarSampler(
                self._tokenizer, grammar(healed), sampling, random, healed, on_token
            )
            samplers.append(sampler)
            tokens = self._tokenizer.encode_prompt(replace(prompt, prefill=kept))
            encoded.append(tokens + sampler.opening)
        self._engine.generate(encoded, samplers, progress)
        return [sampler.completion for sampler in samplers]

    @cached_property
    def _base_engine(self) -> Engine:
        return self._new_engine(_BASE_CONTEXT, adapted=False)

    def _new_engine(self, size: int, adapted: bool) -> Engine:
        return Engine(Context(self._weights, size, this_computer().cores, adapted))
