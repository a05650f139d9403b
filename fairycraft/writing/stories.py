"""A whole story: an outline with a beat for each page, then the pages, each the best of several."""

import re
from collections.abc import Sequence

import numpy as np

from fairycraft.book.model import Beat, Book, Outline
from fairycraft.book.prose import reading_level, words
from fairycraft.llm.protocol import Completion, Sampling
from fairycraft.writing import cleaning, context, lexicon
from fairycraft.writing.cowriter import CoWriter, Task
from fairycraft.writing.features import Values
from fairycraft.writing.prompts import ask
from fairycraft.writing.requests import Caret, Effort, Request
from fairycraft.writing.suggestions import TEMPERATURE, follows, suggestion
from fairycraft.writing.surroundings import Surroundings

_BEST_OF_FOUR = Effort(batches=(4,), shown=1)
_BEAT_LETTERS, _BEAT_TOKENS = 160, 80
_NUMBER = re.compile(r"^\d+\. ", re.MULTILINE)


def outline(cowriter: CoWriter, book: Book, pages: int) -> Outline:
    """A beat for each of so many pages. The writer's own beats and written pages are kept."""
    own = [Beat() if one.machine else one for one in (book.outline or Outline()).beats]
    beats = own + [Beat()] * (pages - len(own))
    for index, page in enumerate(book.pages[:pages]):
        if page.text.strip() and not beats[index].text:
            gist = cowriter.llm.head(" ".join(page.text.split()), context.LINE_TOKENS)
            beats[index] = Beat(text=gist, machine=True)
    for chapter in dict.fromkeys(context.chapter_of(index, pages) for index in range(pages)):
        cowriter.progress.step("Planning the story", chapter.start / pages or None)
        texts = [beat.text for beat in beats]
        if not all(given := texts[chapter.start : chapter.stop]):
            planned = _beats(cowriter, book, texts[: chapter.start], given)
            for index, text in zip(chapter, planned, strict=True):
                beats[index] = beats[index] if texts[index] else Beat(text=text, machine=True)
    while len(beats) > pages and not beats[-1].text:
        beats.pop()
    return Outline(beats=tuple(beats), pages=pages, source=book.premise)


def page(cowriter: CoWriter, caret: Caret, is_last: bool) -> str:
    """The words that complete the page from the caret on; none if it is complete."""
    room = reading_level(caret.book.age).words_per_page
    if caret.before.strip():
        is_full = len(words(caret.before)) * 2 >= room and cleaning.between_sentences(caret.before)
        if is_full and not is_last:
            return ""
        task = suggestion(cowriter, caret, Request(amount="ending" if is_last else "page"))
        return cowriter.write(task, _BEST_OF_FOUR)[0].text

    def usable(raw: Completion) -> str | None:
        text = cleaning.continuation(caret.before, raw, least_words=room * 2)
        return None if not text or around.repeats(text) else text

    def merit(texts: Sequence[str]) -> Values:
        """Does what its beat says, names whom the premise names, and fills the page."""
        lengths = np.array([len(words(text)) for text in texts])
        return np.array(follows(cowriter, beat, texts) - abs(np.log(lengths / room)) / 5)

    beat = "".join(caret.book.beats[caret.page : caret.page + 1])
    around = Surroundings(caret.story, caret.book.age)
    talk = context.story_so_far(cowriter.llm, caret, cowriter.progress)
    prompt = talk.prompt(context.page_question(cowriter.llm, caret.book, caret.page, last=is_last))
    task = Task(prompt, Sampling(room * 3 + 30, TEMPERATURE), usable, around, merit, 0.6)
    return cowriter.write(task, _BEST_OF_FOUR)[0].text


def _beats(cowriter: CoWriter, book: Book, earlier: list[str], given: list[str]) -> list[str]:
    """One chapter's. The pattern holds the given beats, so the model plans around them."""
    llm = cowriter.llm
    given = [llm.head(text, context.LINE_TOKENS) for text in given]
    free = rf"[^\s][^\n]{{8,{_BEAT_LETTERS}}}"
    lines = [rf"{n}\. {re.escape(text) or free}" for n, text in enumerate(given, 1)]
    # A given beat that comes after a missing one must be known before it is reached.
    ahead = [f"Page {n}: {text}" for n, text in enumerate(given, 1) if text and not all(given[:n])]
    premise = book.but(notes=" ".join([book.notes, *ahead]))

    def usable(raw: Completion) -> str | None:
        beats = _NUMBER.sub("", raw.text).split("\n")
        if not raw.ended:
            return None
        new = [beat for beat, text in zip(beats, given, strict=True) if not text]
        return "\n".join(beats) if all(map(cleaning.story_text, new)) else None

    def merit(texts: Sequence[str]) -> Values:
        """Keeps to the premise, and no two beats tell the same."""
        wanted = f"{book.title} {book.notes}"
        kept = np.array([lexicon.coverage(wanted, text) for text in texts])
        vectors = [cowriter.embed(text.split("\n")) for text in texts]
        return np.array(kept - [np.triu(one @ one.T, 1).max() / 2 for one in vectors])

    talk = context.brief(llm, premise, earlier, cowriter.progress)
    sampling = Sampling(_BEAT_TOKENS * len(given), TEMPERATURE, pattern="\n".join(lines))
    around = Surroundings(f"{book.title}. {premise.notes} {' '.join(given)}", book.age)
    task = Task(talk.prompt(ask("outline", pages=len(given))), sampling, usable, around, merit, 0.9)
    return cowriter.write(task, _BEST_OF_FOUR)[0].text.split("\n")
