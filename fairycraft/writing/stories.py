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
from fairycraft.writing.feedback.verse_notes import verse_score
from fairycraft.writing.prompts import ask, plotted
from fairycraft.writing.requests import Caret, Effort, Request
from fairycraft.writing.suggestions import at_least, follows, suggestion
from fairycraft.writing.surroundings import Surroundings

_BEST_OF_FOUR = Effort(batches=(4,), shown=1)
_TEMPERATURE, _REPEAT_PENALTY = 0.45, 1.5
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
        """Does what its beat says, and fills the page."""
        lengths = np.array([len(words(text)) for text in texts])
        return np.array(follows(cowriter, beat, texts) - abs(np.log(lengths / room)) / 5)

    beat = "".join(caret.book.beats[caret.page : caret.page + 1])
    around = Surroundings(caret.story, caret.book.age)
    talk = context.story_so_far(cowriter.llm, caret, cowriter.progress)
    prompt = talk.prompt(context.page_question(cowriter.llm, caret.book, caret.page, last=is_last))
    sampling = Sampling(
        room * 3 + 30, _TEMPERATURE, pattern=at_least(room * 3 // 4), repeat_penalty=_REPEAT_PENALTY
    )
    task = Task(prompt, sampling, usable, around, merit, 0.6, verse=verse_score(caret))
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
        plot = _NUMBER.sub("", raw.text)
        new = (b for b, text in zip(plot.split("\n")[2:], given, strict=True) if not text)
        return plot if raw.ended and all(map(cleaning.story_text, new)) else None

    def merit(plots: Sequence[str]) -> Values:
        return np.array([_plot_merit(cowriter, book, plot) for plot in plots])

    talk = context.new_conversation(llm, premise, earlier, cowriter.progress)
    pattern = plotted(free, free, "\n".join(lines))
    sampling = Sampling(_BEAT_TOKENS * (len(given) + 2), _TEMPERATURE, pattern=pattern)
    around = Surroundings(f"{book.title}. {premise.notes} {' '.join(given)}", book.age)
    task = Task(talk.prompt(ask("plot", pages=len(given))), sampling, usable, around, merit, 0.9)
    return cowriter.write(task, _BEST_OF_FOUR)[0].text.split("\n")[-len(given) :]


def _plot_merit(cowriter: CoWriter, book: Book, plot: str) -> float:
    """Keeps to the premise, tells nothing twice, and ends gladly with its own solution."""
    _, solution, *beats = plot.split("\n")
    kept = lexicon.coverage(f"{book.title} {book.notes}", " ".join(beats))
    vectors = cowriter.embed(beats)
    sameness = np.triu(vectors @ vectors.T, 1).max()
    solved = cowriter.nearness(beats[-3:], solution).max()
    return float(kept + (solved - sameness + lexicon.warmth(beats[-1])) / 2)
