"""A book's English words, where each stands, and which are names or sounds."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from fairycraft.book.language import detect
from fairycraft.book.model import MOST_PAGES, Book, Run
from fairycraft.book.prose import OPENING_QUOTES, ends_sentence, words

_ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|www\.|@)\S*")
_VOWELS = re.compile("[aeiou]+")
_LOOK_BACK = 16  # characters


class Word(NamedTuple):
    page: int  # counted from 0
    start: int
    text: str
    key: str  # in small letters
    then: str  # the character after it
    is_name: bool  # it has a capital that its place in the sentence does not explain
    is_sound: bool


class Vocabulary:
    def __init__(self, book: Book) -> None:
        self.words = [
            word for index, page in enumerate(book.pages) for word in _words_of(index, page.runs)
        ]
        self.uses = Counter(word.key for word in self.words)
        cast = " ".join(name for one in book.cast for name in (one.name, *one.aliases))
        names = {word.key.removesuffix("'s") for word in self.words if word.is_name}
        names.update(words(_key(cast)))
        self.names = names | {f"{name}'s" for name in names}


@lru_cache(maxsize=2 * MOST_PAGES)
def _words_of(page: int, runs: tuple[Run, ...]) -> list[Word]:
    text = "".join(run.text for run in runs)
    if detect(text) != "en":
        return []
    is_marked = [run.big or run.italic for run in runs for _ in run.text]
    placed = list(_placed(_ADDRESS.sub(lambda address: " " * len(address[0]), text)))
    consonants = ["", *(_VOWELS.sub("a", word.lower()) for _, word in placed), ""]
    found = []
    for n, (start, word) in enumerate(placed):
        before, then = text[max(0, start - _LOOK_BACK) : start], text[start + len(word) :][:1]
        opens = n == 0 or _opens_sentence(before)
        is_sound = (
            is_marked[start]
            or word.isupper()
            or (opens and then == "!")
            or "-" in (before[-1:], then)  # pitter-patter
            or consonants[n + 1] in (consonants[n], consonants[n + 2])  # splish splash
        )
        is_name = word[0].isupper() and not opens
        found.append(Word(page, start, word, _key(word), then, is_name, is_sound))
    return found


def _opens_sentence(before: str) -> bool:
    return before.rstrip(" ").endswith((*OPENING_QUOTES, "\n")) or ends_sentence(before)


def _placed(text: str) -> Iterator[tuple[int, str]]:
    end = 0
    for word in words(text):
        start = text.index(word, end)
        end = start + len(word)
        yield start, word


def _key(text: str) -> str:
    return text.lower().replace("’", "'")
