"""What the language model is shown of a book, within a budget, however long the book is."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, log

from fairycraft.book.model import Book
from fairycraft.book.prose import sentences
from fairycraft.llm.protocol import LanguageModel
from fairycraft.progress import Progress
from fairycraft.writing.lexicon import commonness, content_words
from fairycraft.writing.prompts import Conversation, ask, ask_for_page, numbered
from fairycraft.writing.requests import Caret

# Budgets in tokens. Together they stay under 3,700, leaving room for a candidate.
PAGE_TOKENS, LINE_TOKENS = 600, 60
_RECENT, _NOTES, _CAST, _SUMMARY, _OUTLINE = 900, 400, 300, 300, 800
_TURN = 16  # the chat template's share of each page
_SUMMARY_SENTENCES = 8
_PAGES_FOLDED_AT_ONCE = 4  # the prompt's beginning, and so its cache, changes only this often
_PAGES_OUTLINED_AT_ONCE = 32


def story_so_far(llm: LanguageModel, caret: Caret, progress: Progress) -> Conversation:
    """The conversation in which the model outlined the story and wrote the pages before this."""
    book, earlier = caret.book, list(caret.earlier.items())
    folded = _pages_to_fold(llm, caret)
    talk = new_conversation(llm, book, [text for _, text in earlier[:folded]], progress)
    chapter = chapter_of(caret.page, len(book.beats))
    beats = book.beats[chapter.start : chapter.stop]
    if any(beats):
        outline = llm.head(numbered([llm.head(beat, LINE_TOKENS) for beat in beats]), _OUTLINE)
        talk = talk.answered(ask("outline", pages=len(beats)), outline)
    for index, text in earlier[folded:]:
        talk = talk.answered(page_question(llm, book, index), llm.tail(text, PAGE_TOKENS))
    return talk


def page_question(
    llm: LanguageModel, book: Book, index: int, direction: str = "", last: bool = False
) -> str:
    """The request for that page: as the writer directs, or else as the outline says."""
    number = index - chapter_of(index, len(book.beats)).start + 1
    beat = direction or "".join(book.beats[index : index + 1])
    is_last = last or index + 1 == len(book.beats) >= len(book.pages)
    return ask_for_page(number, llm.head(beat, LINE_TOKENS), is_last)


def chapter_of(index: int, pages: int) -> range:
    """The pages that are outlined together with that one: in a picture book, all of them."""
    if index >= pages:
        return range(0)
    size = ceil(pages / ceil(pages / _PAGES_OUTLINED_AT_ONCE))
    start = index - index % size
    return range(start, min(start + size, pages))


def new_conversation(
    llm: LanguageModel, book: Book, summarised: Sequence[str], progress: Progress
) -> Conversation:
    cast = "; ".join(", ".join(filter(None, (one.name, one.description))) for one in book.cast)
    notes = book.notes.strip()
    parts = {
        "title": llm.head(book.title, LINE_TOKENS),
        "cast": llm.head(cast, _CAST),
        "notes": llm.head(notes, _NOTES),
        "summary": llm.tail(summarise(summarised), _SUMMARY),
    }
    for name, whole in (("notes", notes), ("cast", cast)):
        if parts[name] != whole:
            progress.notice(
                f"The co-writer reads only the first {len(parts[name].split())} words of the "
                f"{name}. Put what matters first."
            )
    return Conversation.about(book.age, **parts)


def summarise(pages: Sequence[str]) -> str:
    """From each stretch of the pages, the sentence that holds most of what the stretch is about.

    The story's own sentences cannot misreport it, as a small model's paraphrase would.
    """
    size = max(1, ceil(len(pages) / _SUMMARY_SENTENCES))
    stretches = ("\n\n".join(pages[start : start + size]) for start in range(0, len(pages), size))
    return " ".join(" ".join(_gist(stretch).split()) for stretch in stretches)


def _gist(text: str) -> str:
    counts = Counter(content_words(text))

    def weight(sentence: str) -> float:
        topics = set(content_words(sentence))
        telling = sum(log(1 + counts[word]) * (7 - commonness(word)) for word in topics)
        return telling / (len(topics) + 4)

    return max(sentences(text), key=weight)


def _pages_to_fold(llm: LanguageModel, caret: Caret) -> int:
    """How many of the earlier pages give way to a summary."""
    room, pages = _RECENT, list(caret.earlier.items())
    for count, (index, text) in reversed(list(enumerate(pages, 1))):
        room -= llm.count_tokens(page_question(llm, caret.book, index) + text) + _TURN
        if room < 0:
            rounded = ceil(count / _PAGES_FOLDED_AT_ONCE) * _PAGES_FOLDED_AT_ONCE
            return min(rounded, max(count, len(pages) - 2), len(pages) - 1)
    return 0
