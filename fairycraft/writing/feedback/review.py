"""All that there is to say about a book's words."""

from dataclasses import dataclass
from itertools import chain

from fairycraft.book.language import base_of, language_of
from fairycraft.book.model import Book
from fairycraft.writing.feedback import level
from fairycraft.writing.feedback.notes import Note
from fairycraft.writing.feedback.spelling import spelling_notes
from fairycraft.writing.feedback.verse import Poem
from fairycraft.writing.feedback.verse_notes import verse_notes
from fairycraft.writing.feedback.vocabulary import Vocabulary


@dataclass(frozen=True)
class Review:
    notes: list[Note]  # in reading order
    dismissed: int  # how many more there would be
    pacing: level.Pacing
    poem: Poem | None  # if the book rhymes


def review(book: Book) -> Review:
    """Outside English, only lengths are judged."""
    language, pacing = language_of(book), level.pacing(book)
    notes, poem = list(level.length_notes(book, pacing)), None
    if base_of(language) == "en":
        vocabulary = Vocabulary(book)
        notes += chain(spelling_notes(vocabulary), level.word_notes(book, vocabulary))
        poem = Poem([page.text for page in book.pages])
        poem = poem if poem.is_verse else None
    notes += verse_notes(poem) if poem else level.sentence_notes(book, language)
    notes.sort(key=lambda note: (note.page or 0, note.start))
    dismissed = set(book.dismissed_notes)
    kept = [note for note in notes if note.key not in dismissed]
    return Review(kept, len(notes) - len(kept), pacing, poem)
