"""From the model's raw text to a clean candidate: where to stop, what to trim, what to refuse."""

import re

from fairycraft.book.prose import SPEECH, ends_sentence, sentences, words
from fairycraft.llm.protocol import Completion

_EMPHASIS = re.compile(r"(?<![\w*])\*(\w[^*\n]*)\*(?!\*)")
_LINE_BREAK = re.compile(r"[^\n]\n(?!\n)")
_MARKUP = re.compile(r"[#*_<>\[\]{}|\\`=~@/]|^\W*(\d+[.)]|[-•] )|^\(|\w *\n\n", re.MULTILINE)
# A narrator who speaks of the text itself, or to whoever asked for it.
_CHAT_TALK = re.compile(
    r"\bhere(’s|'s| is) (a|an|the|my|your) (\w+[ -]){0,3}(story|tale|version|passage|sentence)"
    r"|\b(i hope you|let me know|as an ai|language model|to be continued|the moral of)\b"
    r"|^\W*(the end\W*$|(chapter|page|part|scene) (\d+|one|two|three)\b|(title|note|moral):)",
    re.IGNORECASE | re.MULTILINE,
)
_LAST_WORDS = re.compile(r"(?<=[.!?\"”])\s+the end\W*$", re.IGNORECASE)


def between_sentences(text: str) -> bool:
    return not text.strip() or ends_sentence(text)


def finished_part(before: str, text: str, least_words: int) -> str | None:
    """The first whole sentences of `text` that hold `least_words`, once the next has begun."""
    kept = ""
    for sentence in sentences(text)[:-1]:
        kept += sentence
        if len(words(kept)) >= least_words and _closes(before, kept):
            return kept
    return None


def continuation(before: str, raw: Completion, least_words: int) -> str | None:
    """Whole sentences of story, spaced to follow `before`; None if the raw text is not that."""
    parts = sentences(raw.text)
    kept = finished_part(before, raw.text, least_words) or "".join(
        parts if raw.ended else parts[:-1]
    )
    kept = story_text(_LAST_WORDS.sub("", kept)) or ""
    if not kept or not _closes(before, kept):
        return None
    starts_small = kept.lstrip()[0].islower() and not before.rstrip().endswith(('"', "”"))
    if between_sentences(before) and starts_small:
        return None
    return joined(before, kept.rstrip())


def joined(before: str, text: str) -> str:
    """`text` with the space that it needs after `before`. It starts a line only among lines."""
    bare = re.sub(r"\s*\n\s*", "\n", text.lstrip())
    gap = text[: len(text) - len(text.lstrip())]
    if not before or before[-1].isspace() or before[-1] in "。！？":
        return bare
    if "\n" in gap and (_LINE_BREAK.search(before) or not ends_sentence(before) or "\n" in bare):
        return f"\n{bare}"
    # With no gap, the model is finishing the writer's last word, or setting a mark after it.
    return f" {bare}" if gap or ends_sentence(before) else bare


def story_text(text: str) -> str | None:
    """None for markup and chat. A character may say “I hope you like it”; the narrator may not."""
    text = _EMPHASIS.sub(r"\1", text)
    narration = SPEECH.sub("“”", text).strip()
    is_story = words(text) and not _MARKUP.search(text.strip()) and not _CHAT_TALK.search(narration)
    return text if is_story else None


def _closes(before: str, text: str) -> bool:
    """Whether `text` ends a sentence, and leaves no speech open that it has had a hand in."""
    paragraph = before.rpartition("\n\n")[2] + text
    balanced = paragraph.count('"') % 2 == 0 and paragraph.count("“") <= paragraph.count("”")
    return between_sentences(text) and (balanced or not re.search('["“]', text))
