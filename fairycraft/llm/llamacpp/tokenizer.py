"""Text and prompts to tokens, and tokens to text."""

import ctypes
from functools import cached_property

import llama_cpp
from llama_cpp.llama_chat_format import CHATML_CHAT_TEMPLATE, Jinja2ChatFormatter
from llguidance import LLTokenizer
from llguidance.llamacpp import lltokenizer_from_vocab

from fairycraft.llm.llamacpp.chat_template import SLOT, chat_frame
from fairycraft.llm.llamacpp.context import Tokens, Weights
from fairycraft.llm.protocol import Prompt

_LONGEST_TOKEN = 256  # in characters


class Tokenizer:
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

    def encode_prompt(self, prompt: Prompt) -> Tokens:
        if not prompt.turns:
            wants_start = llama_cpp.llama_vocab_get_add_bos(self._vocab)
            start = [llama_cpp.llama_vocab_bos(self._vocab)] if wants_start else []
            return start + self.encode(prompt.prefill)
        texts = [prompt.system, *prompt.turns]
        frame = chat_frame(self._format, len(prompt.turns))
        tokens: Tokens = []
        for n, part in enumerate(SLOT.split(frame)):
            tokens += self.encode(texts[int(part)]) if n % 2 else self.encode(part, markers=True)
        return tokens + self.encode(prompt.prefill)

    def head(self, text: str, tokens: int) -> str:
        encoded = self.encode(text[: tokens * _LONGEST_TOKEN])
        return text if len(encoded) <= tokens else self._decode(encoded[:tokens])

    def tail(self, text: str, tokens: int) -> str:
        encoded = self.encode(text[-tokens * _LONGEST_TOKEN :])
        return text if len(encoded) <= tokens else self._decode(encoded[-tokens:]).lstrip()

    def spell(self, token: int, *, markers: bool = False) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        size = llama_cpp.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, markers)
        return buffer[:size]  # type: ignore[return-value]

    def is_end(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._vocab, token))

    @cached_property
    def for_grammars(self) -> LLTokenizer:
        return lltokenizer_from_vocab(self._vocab)

    def _decode(self, tokens: Tokens) -> str:
        return b"".join(map(self.spell, tokens)).decode(errors="ignore")

    def _marker(self, token: int) -> str:
        return self.spell(token, markers=True).decode() if token >= 0 else ""
