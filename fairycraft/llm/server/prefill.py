"""Going on from a prefill, on a server that may only begin new turns."""

import re
from dataclasses import replace

from fairycraft.book.prose import ends_sentence
from fairycraft.llm.protocol import Prompt
from fairycraft.llm.server.wording import with_instruction

_ECHOED_WORDS = 4


def as_sent(prompt: Prompt, continues: bool) -> Prompt:
    """A space at the end is left off, since it is part of the next word's token."""
    if not prompt.prefill.strip():
        return replace(prompt, prefill="")
    if continues and prompt.turns:
        return replace(prompt, prefill=prompt.prefill.rstrip(" "))
    text = prompt.prefill.strip()
    echo = _endings(text)[-_ECHOED_WORDS + 1 :][0]
    return with_instruction(replace(prompt, prefill=""), "go_on", text=text, echo=echo)


def what_follows(prefill: str, reply: str, is_continued: bool) -> str:
    """The words of `reply` that come after `prefill`. It may repeat any of the prefill first."""
    if not (begun := prefill.strip()):
        return reply
    bare = reply.lstrip()
    if is_continued:
        rest = reply.removeprefix(begun)  # some servers send the prefill back
    elif repeated := next(filter(bare.startswith, _endings(begun)), None):
        rest = bare.removeprefix(repeated)
    elif bare in begun:  # it may still be repeating
        rest = ""
    else:
        rest = f" {bare}" if ends_sentence(begun) else ""  # in mid-sentence, it has begun afresh
    return rest.lstrip() if prefill[-1].isspace() else rest


def _endings(text: str) -> list[str]:
    """Longest first, down to two words: one could be the new word by chance."""
    endings = [text[word.start() :] for word in re.finditer(r"\S+", text)]
    return endings[:-1] or endings
