"""Text to tokens and back, and a model's own way of framing a conversation."""

import ctypes
import re
from collections.abc import Sequence
from functools import cached_property

import llama_cpp
import numpy as np
from llama_cpp.llama_chat_format import CHATML_CHAT_TEMPLATE, Jinja2ChatFormatter
from llguidance import LLTokenizer
from llguidance.llamacpp import lltokenizer_from_vocab

from fairycraft.writing.context import Logits, Tokens, Weights

# Stands in for each message while the chat template is rendered.
_SLOT = re.compile("\ue000([0-9]+)\ue001")
_LONGEST_TOKEN = 256  # in characters


class Vocabulary:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights  # owns the memory that `_vocab` points into
        self._vocab = weights.vocabulary
        template = llama_cpp.llama_model_chat_template(weights.model, None)
        self._format = Jinja2ChatFormatter(
            template.decode() if template else CHATML_CHAT_TEMPLATE,
            eos_token=self._marker(llama_cpp.llama_vocab_eos(self._vocab)),
            bos_token=self._marker(llama_cpp.llama_vocab_bos(self._vocab)),
        )

    def encode(self, text: str, *, markers: bool = False) -> Tokens:
        """Without `markers`, a writer who types <|im_end|> gets just those letters."""
        data = text.encode(errors="replace")
        tokens = (llama_cpp.llama_token * (len(data) + 1))()
        count = llama_cpp.llama_tokenize(
            self._vocab, data, len(data), tokens, len(tokens), False, markers
        )
        return list(tokens[:count])

    def document(self, text: str) -> Tokens:
        """`text` as the beginning of a plain document, outside any conversation."""
        wants_start = llama_cpp.llama_vocab_get_add_bos(self._vocab)
        start = [llama_cpp.llama_vocab_bos(self._vocab)] if wants_start else []
        return start + self.encode(text)

    def chat(self, system: str, turns: Sequence[str], reply: str = "") -> Tokens:
        """A conversation that alternates from the user, up to the model's begun `reply`."""
        texts = [system, *turns]
        roles = ["system", *(("user", "assistant")[n % 2] for n in range(len(turns)))]
        messages = [{"role": role, "content": f"\ue000{n}\ue001"} for n, role in enumerate(roles)]
        frame = self._format(messages=messages, enable_thinking=False).prompt  # type: ignore[arg-type]
        tokens: Tokens = []
        for n, part in enumerate(_SLOT.split(frame)):
            tokens += self.encode(texts[int(part)]) if n % 2 else self.encode(part, markers=True)
        return tokens + self.encode(reply)

    def first(self, text: str, count: int) -> str:
        """As much of the beginning of `text` as `count` tokens hold."""
        tokens = self.encode(text[: count * _LONGEST_TOKEN])
        return text if len(tokens) <= count else self._decode(tokens[:count])

    def last(self, text: str, count: int) -> str:
        """As much of the end of `text` as `count` tokens hold."""
        tokens = self.encode(text[-count * _LONGEST_TOKEN :])
        return text if len(tokens) <= count else self._decode(tokens[-count:]).strip()

    def spell(self, token: int, *, markers: bool = False) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        size = llama_cpp.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, markers)
        return buffer[:size]  # type: ignore[return-value]

    @cached_property
    def end_tokens(self) -> Tokens:
        return [
            n for n in range(len(self.spellings)) if llama_cpp.llama_vocab_is_eog(self._vocab, n)
        ]

    @cached_property
    def letters(self) -> Logits:
        """How long each token's word is; 0 for a name or a mark."""
        return np.array([len(s.strip()) * s.islower() for s in self.spellings], np.float32)

    @cached_property
    def for_grammars(self) -> LLTokenizer:
        return lltokenizer_from_vocab(self._vocab)

    @cached_property
    def spellings(self) -> list[bytes]:
        return list(map(self.spell, range(self._weights.vocabulary_size)))

    def _decode(self, tokens: Tokens) -> str:
        return b"".join(map(self.spell, tokens)).decode(errors="ignore")

    def _marker(self, token: int) -> str:
        return self.spell(token, markers=True).decode() if token >= 0 else ""
