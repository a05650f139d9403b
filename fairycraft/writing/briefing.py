"""What the language model is shown of a book, within a budget, however long the book is."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, log

from fairycraft.book.model import Book
from fairycraft.book.prose import sentences
from fairycraft.progress import Progress
from fairycraft.writing.context import Tokens
from fairycraft.writing.lexicon import commonness, content_words
from fairycraft.writing.vocabulary import Vocabulary
from fairycraft.writing.wishes import Caret
from fairycraft.writing.wording import wording

# Budgets in tokens. With the wording they stay under 3,000, leaving room for the candidates.
_RECENT, _PAGE, _NOTES, _CAST, _SUMMARY, _ASIDE = 700, 600, 500, 300, 400, 60
_SUMMARY_SENTENCES = 8
_PAGES_FOLDED_AT_ONCE = 4  # the prompt's beginning, and so its cache, changes only this often


def briefing(
    caret: Caret, direction: str, ending: bool, vocabulary: Vocabulary, progress: Progress
) -> Tokens:
    """A conversation in which the model has written the story up to the caret.

    What seldom changes comes first, so that the engine has it cached.
    """
    earlier = caret.earlier
    folded = _pages_to_fold(earlier, vocabulary)
    brief = _brief(caret.book, summarise(earlier[:folded]), vocabulary, progress)
    task = _task(caret, direction, ending, vocabulary)
    begun = vocabulary.last(caret.before.strip(" "), _PAGE)
    recent = sentences(vocabulary.last("\n\n".join(earlier[folded:]), _RECENT))
    # The reply resumes from the previous page's last sentences, or a small model starts afresh.
    read, resumed = "".join(recent[:-3]).strip(), "".join(recent[-3:]).strip()
    go_on = wording()["next"]["go_on"]
    turns = [brief, read, f"{go_on} {task}".strip()] if read else [f"{brief} {task}".strip()]
    return vocabulary.chat(wording()["system"], turns, "\n\n".join(filter(None, (resumed, begun))))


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


def _pages_to_fold(pages: list[str], vocabulary: Vocabulary) -> int:
    """How many of the first pages give way to a summary."""
    room = _RECENT
    for index in reversed(range(len(pages))):
        room -= len(vocabulary.encode(pages[index])) + 2
        if room < 0:
            rounded = ceil((index + 1) / _PAGES_FOLDED_AT_ONCE) * _PAGES_FOLDED_AT_ONCE
            return min(rounded, max(index + 1, len(pages) - 2), len(pages) - 1)
    return 0


def _brief(book: Book, summary: str, vocabulary: Vocabulary, progress: Progress) -> str:
    level = next(text for age, text in wording()["level"].items() if book.age <= int(age))
    cast = "; ".join(", ".join(filter(None, (one.name, one.description))) for one in book.cast)
    notes = book.notes.strip()
    parts = {
        "title": vocabulary.first(book.title, _ASIDE),
        "cast": vocabulary.first(cast, _CAST),
        "notes": vocabulary.first(notes, _NOTES),
        "summary": vocabulary.last(summary, _SUMMARY),
    }
    for name, whole in (("notes", notes), ("cast", cast)):
        if parts[name] != whole:
            progress.notice(
                f"The co-writer reads only the first {len(parts[name].split())} words of the "
                f"{name}. Put what matters first."
            )
    lines = wording()["brief"]
    told = [lines[name].format_map(parts) for name, text in parts.items() if text]
    return " ".join([lines["task"].format(age=book.age, level=level), *told])


def _task(caret: Caret, direction: str, ending: bool, vocabulary: Vocabulary) -> str:
    lines = wording()["next"]
    told = []
    if stage := "end" if ending else caret.stage:
        plan = caret.plan if stage == caret.stage else ""
        told.append(lines[stage].format(plan=vocabulary.first(plan, _ASIDE)).strip())
    for name, text in (("after", caret.after.strip()), ("direction", direction.strip())):
        if text:
            told.append(lines[name].format_map({name: vocabulary.first(text, _ASIDE)}))
    return " ".join(told)
