"""OpenAI's chat completions, and the ways in which servers differ over them."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel

from fairycraft.llm.protocol import Completion, Prompt, Schema
from fairycraft.models.connection import Connection, Refused
from fairycraft.models.servers import Server
from fairycraft.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_KIND = "an OpenAI-compatible server"
_AT_ONCE = 4
# Ollama heeds the first, and llama-server and vLLM the second. A strict server refuses both.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_MOST_PREFILL_TOKENS = 2  # of one letter. Closing its turn and opening another takes more.


class _Named(BaseModel):
    id: str


class _Models(BaseModel):
    data: list[_Named] | None


class _Usage(BaseModel):
    prompt_tokens: int = 0


class _Delta(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: Any = None


def models_on(server: Server, progress: Progress) -> list[str]:
    listed = Connection(server, _KIND).ask(_Models, "GET", f"{_root(server)}/models", progress)
    return [model.id for model in listed.data or ()]


class Chat:
    def __init__(self, server: Server, timeout: float, progress: Progress) -> None:
        """Finds out, from a few one-token answers, what the server takes."""
        self._connection = Connection(server, _KIND, timeout)
        self._path = f"{_root(server)}/chat/completions"
        self._usual: dict[str, Any] = {"model": server.model} | _NO_THINKING
        self._one_at_a_time = False
        try:
            plain = self._prompt_tokens("", progress)
        except Refused:
            self._usual = {"model": server.model}
            plain = self._prompt_tokens("", progress)
        self.continues = False  # whether it goes on from a prefill, or begins a new turn after it
        with suppress(Refused):
            self.continues = 0 < self._prompt_tokens("A", progress) - plain <= _MOST_PREFILL_TOKENS

    def each(self, ask: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Several at once, and after a refusal one at a time.

        llama-server's requests share one context, and all fail when together they outgrow it.
        """
        if not self._one_at_a_time:
            with suppress(Refused), ThreadPoolExecutor(_AT_ONCE) as pool:
                return list(pool.map(ask, items))
            self._one_at_a_time = True
        return list(map(ask, items))

    def reply(
        self, prompt: Prompt, schema: Schema | None, progress: Progress, **options: float
    ) -> Iterator[Completion]:
        """The reply as it grows. A server that refuses the schema is asked without it."""
        body = self._usual | options | {"messages": _messages(prompt), "stream": True}
        if schema:
            form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
            try:
                yield from self._streamed(body | {"response_format": form}, progress)
                return
            except Refused:
                if not self._one_at_a_time:  # the other requests may be the cause
                    raise
        yield from self._streamed(body, progress)

    def _streamed(self, body: dict[str, Any], progress: Progress) -> Iterator[Completion]:
        text, has_thought = "", False
        for event in self._connection.events(self._path, body, progress):
            if event == "[DONE]":
                break
            chunk = self._connection.parse(_Reply, event)
            if chunk.error:
                raise self._connection.failure(chunk.error)
            for choice in chunk.choices[:1]:
                text += choice.delta.content or ""
                said = _THOUGHTS.sub("", text)
                has_thought |= any((choice.delta.reasoning, choice.delta.reasoning_content))
                if choice.finish_reason == "length" and not said and (has_thought or text):
                    raise self._connection.trouble(
                        "has a model that thinks at length before it writes. "
                        "Turn its thinking off there, or choose an “instruct” model."
                    )
                yield Completion(said, ended=choice.finish_reason == "stop")
                if choice.finish_reason:
                    return
        raise self._connection.trouble("broke off its answer. See that it runs, and try again.")

    def _prompt_tokens(self, prefill: str, progress: Progress) -> int:
        messages = _messages(Prompt("Be brief.", ("Name a letter.",), prefill))
        body = self._usual | {"messages": messages, "max_tokens": 1}
        reply = self._connection.ask(_Reply, "POST", self._path, progress, json=body)
        if not reply.choices:
            raise self._connection.wrong_kind()
        return reply.usage.prompt_tokens if reply.usage else 0


def _messages(prompt: Prompt) -> list[dict[str, str]]:
    turns = [(("user", "assistant")[n % 2], turn) for n, turn in enumerate(prompt.turns)]
    said = [("system", prompt.system), *turns, ("assistant", prompt.prefill)]
    return [{"role": role, "content": text} for role, text in said if text]


def _root(server: Server) -> str:
    """People give the address with or without its /v1."""
    return "" if re.search(r"[^/]/v\d", server.address) else "/v1"
