"""The language model, as the rest of the package uses it: it drafts, answers and judges."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairycraft.models.catalogue import Model
from fairycraft.models.hardware import this_computer
from fairycraft.progress import Progress
from fairycraft.writing.choosers import JsonChooser, ProseChooser, Steer
from fairycraft.writing.context import Logits, Tokens, Weights
from fairycraft.writing.engine import Engine
from fairycraft.writing.vocabulary import Vocabulary


@dataclass(frozen=True)
class Draft:
    text: str
    ended: bool  # the model closed the text itself


class Writer:
    def __init__(self, model: Model) -> None:
        weights, size = Weights(model.weights("*.gguf")), int(model.settings.get("context", 4096))
        self.vocabulary = Vocabulary(weights)
        self._engine = Engine(weights, size, this_computer().cores)

    def draft(
        self,
        prompt: Tokens,
        openers: Sequence[str],
        random: np.random.Generator,
        progress: Progress,
        *,
        temperature: float,
        most_tokens: int,
        is_finished: Callable[[str], bool],
        steers: Sequence[Steer] = (),
        watch: Callable[[list[str]], None] | None = None,
    ) -> list[Draft]:
        """One draft for each opener, side by side. `watch` sees the texts as they grow."""

        def after_token(text: str) -> bool:
            if watch:
                watch([chooser.text for chooser in choosers])
            return is_finished(text)

        choosers = [
            ProseChooser(
                self.vocabulary, own, temperature, most_tokens, after_token, steers, opener.encode()
            )
            for own, opener in zip(random.spawn(len(openers)), openers, strict=True)
        ]
        prompts = [prompt + self.vocabulary.encode(opener) for opener in openers]
        self._engine.write(prompts, choosers, progress)
        return [Draft(chooser.text, chooser.ended) for chooser in choosers]

    def answer(
        self,
        prompts: Sequence[Tokens],
        schemas: Sequence[Mapping[str, Any]],
        random: np.random.Generator,
        progress: Progress,
        *,
        temperature: float,
        most_tokens: int,
    ) -> list[Any]:
        """One JSON value a prompt, valid for its schema, which must fit in `most_tokens`."""
        choosers = [
            JsonChooser(self.vocabulary, own, temperature, most_tokens, schema)
            for own, schema in zip(random.spawn(len(schemas)), schemas, strict=True)
        ]
        self._engine.write(prompts, choosers, progress)
        return [json.loads(chooser.text) for chooser in choosers]

    def likelihoods(
        self,
        prompts: Sequence[Tokens],
        endings: Sequence[str],
        progress: Progress,
        most_tokens: int | None = None,
    ) -> list[Logits]:
        """The log-probability of each token of each ending, after its own prompt."""
        tokens = [self.vocabulary.encode(ending)[:most_tokens] for ending in endings]
        return self._engine.score(prompts, tokens, progress)
