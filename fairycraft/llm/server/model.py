"""The `LanguageModel` protocol, on a server. It is no `Scorer`: chat gives no text's likelihood."""

import json
from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import Any

import regex

from fairycraft.errors import FairyCraftError
from fairycraft.llm.protocol import TOP_P, Completion, Prompt, Sampling, Schema
from fairycraft.llm.server.chat import Chat
from fairycraft.llm.server.prefill import as_sent, what_follows
from fairycraft.llm.server.schemas import Form, answer_to, enforceable, json_in
from fairycraft.llm.server.wording import with_instruction
from fairycraft.models.catalogue import Model
from fairycraft.progress import Progress

_BYTES_A_TOKEN = 3.5  # the tokenizer is out of reach; English takes about 4
_FREQUENCY_PENALTY = 0.3
_ECHO_TOKENS = 12
_JSON_ROOM = 2  # times the tokens of compact JSON, since servers allow white space


class ServerModel:
    def __init__(self, model: Model, progress: Progress) -> None:
        assert model.server
        self._chat = Chat(model.server, float(model.settings["timeout"]), progress)

    def generate(
        self,
        prompts: Sequence[Prompt],
        sampling: Sampling,
        progress: Progress,
        stream: Callable[[list[Completion]], None] | None = None,
    ) -> list[Completion]:
        """A server cannot be held to a pattern, so a text that breaks it counts as cut short."""
        written = [Completion("", ended=False)] * len(prompts)

        def write(n: int) -> None:
            for grown in self._growing(prompts[n], sampling, sampling.seed + n, progress):
                written[n] = grown
                if stream:
                    stream(list(written))
                if sampling.stop(grown.text):
                    break

        self._chat.each(write, range(len(prompts)))
        return written

    def generate_json(
        self, prompts: Sequence[Prompt], schema: Schema, max_tokens: int, progress: Progress
    ) -> list[Any]:
        def answer(prompt: Prompt) -> Any:
            *_, whole = self._json(prompt, enforceable(schema), max_tokens, progress, temperature=0)
            if (value := answer_to(schema, json_in(whole.text))) is None:
                raise FairyCraftError(
                    "The model on your writing server did not answer in the form that it was "
                    "asked for. Choose a larger one, or a server that supports structured output."
                )
            return value

        return self._chat.each(answer, prompts)

    def head(self, text: str, tokens: int) -> str:
        return _bytes(text)[: int(tokens * _BYTES_A_TOKEN)].decode(errors="ignore")

    def tail(self, text: str, tokens: int) -> str:
        start = max(0, len(_bytes(text)) - int(tokens * _BYTES_A_TOKEN))
        return _bytes(text)[start:].decode(errors="ignore")

    def count_tokens(self, text: str) -> int:
        return ceil(len(_bytes(text)) / _BYTES_A_TOKEN)

    def _growing(
        self, prompt: Prompt, sampling: Sampling, seed: int, progress: Progress
    ) -> Iterator[Completion]:
        options = {"temperature": sampling.temperature, "top_p": TOP_P, "seed": seed % 2**31}
        if sampling.repeat_penalty:
            options["frequency_penalty"] = _FREQUENCY_PENALTY
        pattern = sampling.pattern or ""
        form = Form.of(pattern) if "\n" in pattern else None
        sent = as_sent(prompt, self._chat.continues and not form)
        tokens = sampling.max_tokens + _ECHO_TOKENS * (sent.turns != prompt.turns)
        if form:
            replies = self._json(sent, form.schema, tokens, progress, **options)
        else:
            replies = self._chat.reply(sent, None, progress, max_tokens=tokens, **options)
        for reply in replies:
            text = form.text(json_in(reply.text)) if form else reply.text
            text = what_follows(prompt.prefill, text, is_continued=bool(sent.prefill))
            if not reply.ended:
                yield Completion(text, ended=False)
                continue
            # Too short a text is still of use, but too few lines are not.
            fits = regex.fullmatch(pattern or "(?s).+", text.rstrip(), partial=not form)
            yield Completion(text.rstrip(), ended=bool(fits))

    def _json(
        self, prompt: Prompt, schema: Schema, tokens: int, progress: Progress, **options: float
    ) -> Iterator[Completion]:
        """It ends with the JSON: under a schema, a model may go on with white space for long."""
        text = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
        prompt = with_instruction(prompt, "json", schema=text)
        for reply in self._chat.reply(
            prompt, schema, progress, max_tokens=tokens * _JSON_ROOM, **options
        ):
            is_whole = _is_json(reply.text)
            yield Completion(reply.text, reply.ended or is_whole)
            if is_whole:
                return


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except ValueError:
        return False


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
