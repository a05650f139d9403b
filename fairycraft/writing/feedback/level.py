"""Whether the words suit the reader's age: how many, how hard, and in how long sentences."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lemminflect import getAllLemmas

from fairycraft.book.model import MOST_PAGES, Book
from fairycraft.book.prose import reading_level, sentences, word_count
from fairycraft.writing import lexicon
from fairycraft.writing.feedback.notes import Note, worst
from fairycraft.writing.feedback.pronouncing import guessed_syllables
from fairycraft.writing.feedback.variants import american_spellings
from fairycraft.writing.feedback.vocabulary import Vocabulary

_USUAL_PAGES = 14
_TOO_MANY, _TOO_LONG = 2, 3.5  # times the usual words on a page or in a book, and in a sentence
_HARD = {5: 2.0, 7: 2.4, 12: 3.0}  # `lexicon.difficulty`, up to each age
_TOPIC = 3  # uses; the book is teaching such a word
_ABSTRACT = re.compile(r"(ion|ity|ment|ness|[ae]nc[ey]|ism|tude)$")
_AFFIXES = re.compile(r"^(under|over|out|un)|(ful|less)?(ness|ly)?$|(ish|y)$")
_LONG_WORD = 3  # syllables
_WRAP = re.compile(r"(?<=[^\W\d]|,)\n(?=[^\n])")


class Pacing(NamedTuple):
    words: list[int]  # by page
    usual_page: int
    usual_book: int


def pacing(book: Book) -> Pacing:
    usual = reading_level(book.age).words_per_page
    return Pacing([word_count(page.text) for page in book.pages], usual, usual * _USUAL_PAGES)


def length_notes(book: Book, paced: Pacing) -> Iterator[Note]:
    if (total := sum(paced.words)) > _TOO_MANY * paced.usual_book:
        note = (
            f"{total:,} words in all. A picture book for age {book.age} has about "
            f"{paced.usual_book:,}. Shorten it, or choose an older reader."
        )
        yield Note(None, "book_length", "", note)
    usual = f"A page for age {book.age} has about {paced.usual_page}."
    full = [
        (count, Note(number, "page_length", page.text, f"{count} words. {usual} Split or cut it."))
        for number, (page, count) in enumerate(zip(book.pages, paced.words, strict=True), 1)
        if count > _TOO_MANY * paced.usual_page
    ]
    yield from worst(full, len(book.pages))


def sentence_notes(book: Book, language: str) -> list[Note]:
    usual = reading_level(book.age).words_per_sentence
    long = []
    for number, page in enumerate(book.pages, 1):
        count, start, end = _longest_sentence(page.text, language)
        if count > _TOO_LONG * usual:
            note = f"A sentence of {count} words. For age {book.age}, about {usual} is usual."
            long.append((count, Note(number, "long_sentence", page.text[start:end], note, start)))
    return worst(long, len(book.pages))


def word_notes(book: Book, vocabulary: Vocabulary) -> list[Note]:
    least = next(least for age, least in _HARD.items() if book.age <= age)
    remark = f"A hard word for age {book.age}."
    hard: dict[str, tuple[float, Note]] = {}
    for word in vocabulary.words:
        is_meant = word.is_sound or word.key in vocabulary.names
        if not is_meant and vocabulary.uses[word.key] < _TOPIC and _difficulty(word.key) >= least:
            note = Note(word.page + 1, "hard_word", word.text, remark, word.start)
            hard.setdefault(word.key, (_difficulty(word.key), note))
    return worst(hard.values(), len(book.pages))


@lru_cache(maxsize=2 * MOST_PAGES)
def _longest_sentence(text: str, language: str) -> tuple[int, int, int]:
    """Its words, its start and its end. A line that breaks before a small letter runs on."""
    longest, start = (0, 0, 0), 0
    unwrapped = _WRAP.sub(lambda wrap: " " if text[wrap.end()].islower() else "\n", text)
    for sentence in sentences(unwrapped, language):
        for line in sentence.splitlines(keepends=True):
            indent = len(line) - len(line.lstrip())
            longest = max(longest, (word_count(line), start + indent, start + len(line.rstrip())))
            start += len(line)
    return longest


@lru_cache(maxsize=50_000)
def _difficulty(word: str) -> float:
    """Nought for a thing, since the picture explains it, and for what no dictionary lists."""
    lemmas = getAllLemmas(word)
    if not lemmas or ("NOUN" in lemmas and not _ABSTRACT.search(lemmas["NOUN"][0])):
        return 0
    forms = {word, *american_spellings(word), *(one for each in lemmas.values() for one in each)}
    forms |= set(filter(getAllLemmas, (_AFFIXES.sub("", form) for form in forms)))
    if min(map(guessed_syllables, forms)) < _LONG_WORD or lexicon.tale_word_share(word, set()):
        return 0
    return min(map(lexicon.difficulty, forms))
