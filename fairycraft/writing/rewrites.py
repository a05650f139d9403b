"""Saying a selected passage again: simpler, shorter, more vivid, or as told."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from fairycraft.book.prose import sentences, words
from fairycraft.errors import FairyCraftError
from fairycraft.llm.protocol import Completion, Sampling
from fairycraft.writing import cleaning, context
from fairycraft.writing.cleaning import between_sentences
from fairycraft.writing.cowriter import CoWriter, Task
from fairycraft.writing.features import Values
from fairycraft.writing.lexicon import content_words, difficulty
from fairycraft.writing.prompts import rewrite_prompt
from fairycraft.writing.requests import Caret, Effort, Manner
from fairycraft.writing.surroundings import Surroundings

MOST_WORDS = 150
EFFORT = Effort(batches=(4,), shown=3)

_TEMPERATURE = 0.6
_SAME_SUBJECT = 0.35  # cosine similarity to the original
_LAST_WORD = re.compile(r"[^\W_]+ \Z")
_BREAKS = re.compile(r"\s*\n\s*")

# How far a text goes in each manner. A rewrite must go further than the original.
_MEASURES: dict[Manner, Callable[[str], float]] = {
    "simpler": lambda text: -difficulty(text),
    "shorter": lambda text: -len(words(text)),
    "vivid": lambda text: len(set(content_words(text))),
}


def rewrite(
    cowriter: CoWriter, caret: Caret, selection: str, manner: Manner, direction: str = ""
) -> Task:
    """`selection` stands at the caret, between its `before` and its `after`.

    Part of a sentence is rewritten within that sentence, and may change the word before it too.
    """
    if not 0 < len(words(selection)) <= MOST_WORDS:
        raise FairyCraftError(f"Select up to {MOST_WORDS} words on the page, then try again.")
    if manner == "as_told" and not direction.strip():
        raise FairyCraftError("Say how it should be rewritten, such as “make it rhyme”.")
    llm, chosen = cowriter.llm, selection.strip()
    space_before, _, space_after = selection.partition(chosen)
    opening, closing = _rest_of_sentence(
        caret.before + space_before, chosen, space_after + caret.after
    )
    old = opening + chosen + closing
    lead = "" if space_before else "".join(_LAST_WORD.findall(opening))
    prefill = opening.removesuffix(lead).rstrip(" ")
    how = llm.head(direction.strip(), context.LINE_TOKENS) if manner == "as_told" else manner
    measure = _MEASURES.get(manner)

    def whole(text: str) -> str:
        return opening.removesuffix(lead) + text.strip() + closing

    def usable(raw: Completion) -> str | None:
        new = (prefill + raw.text).strip().removeprefix(opening.removesuffix(lead))
        if not raw.ended or not new.endswith(closing):
            return None
        text = _like(lead + chosen, new.removesuffix(closing), is_part=old != chosen)
        if not text or words(text) == words(lead + chosen):
            return None
        if measure and manner != "vivid" and measure(whole(text)) <= measure(old):
            return None
        is_faithful = cowriter.nearness([whole(text)], old)[0] >= _SAME_SUBJECT
        return space_before + text + space_after if is_faithful else None

    def merit(texts: Sequence[str]) -> Values:
        new = list(map(whole, texts))
        if not measure:
            return cowriter.nearness(new, f"{direction} {old}")
        gains = np.array([measure(text) - measure(old) for text in new])
        return np.array(gains / (abs(gains).max() or 1) + cowriter.nearness(new, old))

    prompt = rewrite_prompt(how, old, chosen if old != chosen else "", prefill)
    pattern = _with_breaks_of(old.removeprefix(prefill), may_add=manner == "as_told")
    sampling = Sampling(2 * llm.count_tokens(old) + 32, _TEMPERATURE, pattern=pattern)
    around = Surroundings(caret.story, caret.book.age, caret.following)
    return Task(prompt, sampling, usable, around, merit, 0.8, same_meaning=0.999, lead=lead)


def _rest_of_sentence(before: str, chosen: str, after: str) -> tuple[str, str]:
    """What the selection's first and last sentences have outside it, on the same lines."""
    before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    opening = "" if between_sentences(before) else sentences(before)[-1].lstrip()
    closing = "" if between_sentences(chosen) else "".join(sentences(f"x{after}")[:1])[1:].rstrip()
    return opening, closing


def _with_breaks_of(old: str, may_add: bool) -> str:
    """A pattern for text with the same lines and paragraphs, and perhaps more lines after them."""
    line = r"[^\n]+"
    breaks = ["\n" * min(2, one.count("\n")) for one in _BREAKS.findall(old)]
    return line + "".join(one + line for one in breaks) + (rf"(\n{line})*" if may_add else "")


def _like(old: str, new: str, is_part: bool) -> str | None:
    """`new` with the same kind of edges and the same indents as `old`; None if it is no story."""
    lines = [cleaning.story_text(line) for line in _BREAKS.split(new.strip())]
    if not all(lines):
        return None
    breaks = iter(["", *_BREAKS.findall(old)])
    text = "".join(next(breaks, "\n") + str(line) for line in lines)
    if text[0] in '"“' and text[-1] in '"”' and not re.search('["“”]', old + text[1:-1]):
        text = text[1:-1]
    if between_sentences(old):
        return text if between_sentences(text) else None
    return text.rstrip(".") if is_part else text
