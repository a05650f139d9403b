"""Going on from the caret: a sentence, the rest of the page, an ending, or words to fill a gap."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairycraft.book.prose import OPENING_QUOTES, reading_level, sentences, words
from fairycraft.llm.protocol import Completion, Prompt, Sampling
from fairycraft.writing import cleaning, context, lexicon
from fairycraft.writing.cleaning import between_sentences
from fairycraft.writing.cowriter import CoWriter, Task
from fairycraft.writing.features import Values
from fairycraft.writing.feedback.verse_notes import verse_score
from fairycraft.writing.prompts import Conversation, ask, ask_to_fill
from fairycraft.writing.requests import Caret, Request
from fairycraft.writing.surroundings import Surroundings

TEMPERATURE = 0.7

_SENTENCE_TOKENS = 48
_LEAST_WORDS, _MOST_DIRECTED = 4, 20
_LAST_WORD = re.compile(r"[^\W_]{1,16}\Z")
_FIRST_WORDS = re.compile(r"\S+(?: +\S+){0,2}")

Cleaner = Callable[[Completion], str | None]


def suggestion(cowriter: CoWriter, caret: Caret, request: Request) -> Task:
    llm, direction = cowriter.llm, request.direction.strip()
    talk = context.story_so_far(llm, caret, cowriter.progress)
    before = llm.tail(caret.before.lstrip(), context.PAGE_TOKENS)
    least_words = _least_words(caret, request)
    sampling = Sampling(
        max_tokens=_SENTENCE_TOKENS + least_words * 3 // 2,
        temperature=TEMPERATURE,
        pattern=at_least(_LEAST_WORDS if request.amount == "ending" else least_words),
        stop=lambda text: cleaning.finished_part(before, text, least_words) is not None,
    )
    clean: Cleaner = partial(cleaning.continuation, before, least_words=least_words)
    is_plain = not direction and request.amount == "sentence"
    if words(caret.after) and (is_plain or not between_sentences(before)):
        after = llm.head(sentences(caret.after)[0].rstrip(), context.LINE_TOKENS)
        prompt = _gap_prompt(cowriter, talk, caret, before, after)
        sampling, clean = _until(after, before, sampling, clean)
    else:
        prompt = _going_on_prompt(cowriter, talk, caret, before, request)

    # The last word is read with each candidate, which may finish it.
    lead = "".join(_LAST_WORD.findall(caret.before)[-1:])
    around = Surroundings(caret.story.removesuffix(lead), caret.book.age, caret.following)

    def usable(raw: Completion) -> str | None:
        if not (text := clean(raw)) or around.repeats(lead + text):
            return None
        needs_space = caret.after[:1].isalnum() or caret.after.startswith(OPENING_QUOTES)
        return lead + text + " " * needs_space

    merit = partial(follows, cowriter, direction) if direction else None
    return Task(prompt, sampling, usable, around, merit, lead=lead, verse=verse_score(caret))


def at_least(word_count: int) -> str:
    """A pattern that keeps the model from ending before about so many short words."""
    return rf"\s*\S(?s:.){{{word_count * 3},}}"


def follows(cowriter: CoWriter, direction: str, texts: Sequence[str]) -> Values:
    """How well each text does as directed: in meaning, and in the words that it takes up."""
    covered = [lexicon.coverage(direction, text) for text in texts]
    return np.add(cowriter.nearness(texts, direction), covered, dtype=np.float64) / 2


def _going_on_prompt(
    cowriter: CoWriter, talk: Conversation, caret: Caret, before: str, request: Request
) -> Prompt:
    """A direction is a turn of its own, after the page's finished sentences."""
    direction = cowriter.llm.head(request.direction.strip(), context.LINE_TOKENS)
    page = partial(context.page_question, cowriter.llm, caret.book, caret.page)
    if not direction and request.amount != "ending":
        return talk.prompt(page(), before)
    begun = "" if between_sentences(before) else sentences(before)[-1]
    if finished := before.removesuffix(begun).strip():
        talk = talk.answered(page(), finished)
    if request.amount == "ending":
        return talk.prompt(ask("ending" if finished else "last_page", direction), begun)
    return talk.prompt(ask("more", direction) if finished else page(direction), begun)


def _gap_prompt(
    cowriter: CoWriter, talk: Conversation, caret: Caret, before: str, after: str
) -> Prompt:
    last = "".join(sentences(before)[-1:])
    if earlier := before.removesuffix(last).strip():
        talk = talk.answered(context.page_question(cowriter.llm, caret.book, caret.page), earlier)
    return talk.prompt(ask_to_fill(last, after), last)


def _until(
    after: str, before: str, sampling: Sampling, as_sentences: Cleaner
) -> tuple[Sampling, Cleaner]:
    """Sampling stops on arriving at `after`. Inside a sentence, only what arrives there is used."""
    arrival = _FIRST_WORDS.findall(after)[0]
    is_inside = not between_sentences(before)

    def clean(raw: Completion) -> str | None:
        gap, arrived, _ = raw.text.partition(arrival)
        if not is_inside:
            return as_sentences(Completion(gap, ended=raw.ended or bool(arrived)))
        text = cleaning.story_text(gap.rstrip()) if arrived else None
        strands_the_rest = text and between_sentences(text) and not arrival[0].isupper()
        return cleaning.joined(before, text) if text and not strands_the_rest else None

    def stop(text: str) -> bool:
        return arrival in text or sampling.stop(text)

    return replace(sampling, stop=stop, pattern=None), clean


def _least_words(caret: Caret, request: Request) -> int:
    if request.amount == "sentence":
        least = _LEAST_WORDS if between_sentences(caret.before) else _LEAST_WORDS // 2
        # "She trips but laughs it off" takes at least as many words to tell as to ask for.
        return max(least, min(len(words(request.direction)) * 4 // 3, _MOST_DIRECTED))
    level = reading_level(caret.book.age)
    room = level.words_per_page - len(words(caret.before)) - len(words(caret.after))
    if request.amount == "ending":  # more than the model will want, so that it ends by itself
        return level.words_per_page * 2
    return max(room - level.words_per_sentence // 2, level.words_per_sentence)
