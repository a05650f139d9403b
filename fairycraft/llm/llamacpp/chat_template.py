"""A model's own chat template, rendered around numbered slots for the messages."""

import re
from contextlib import suppress
from typing import Any

from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from fairycraft.errors import FairyCraftError

SLOT = re.compile("\ue000([0-9]+)\ue001")


def chat_frame(template: Jinja2ChatFormatter, turns: int) -> str:
    """Slot 0 is the system's words.

    They open the first turn where a template refuses that role, as Gemma 2's does, or drops it.
    """
    system, first, *rest = slots = [f"\ue000{n}\ue001" for n in range(turns + 1)]
    with_role: list[Any] = [{"role": "system", "content": system}, *_messages(first, *rest)]
    for messages in (with_role, _messages(f"{system}\n\n{first}", *rest)):
        with suppress(ValueError, TemplateError):
            frame = template(messages=messages, enable_thinking=False).prompt
            if all(slot in frame for slot in slots):
                return frame
    raise FairyCraftError(
        "This language model's chat template cannot hold a conversation. "
        "Choose another writer, or the model's “instruct” or “chat” version."
    )


def _messages(*turns: str) -> list[Any]:
    return [{"role": ("user", "assistant")[n % 2], "content": one} for n, one in enumerate(turns)]
