"""Sentences, words and what suits a reader's age."""

import math
import re
from dataclasses import dataclass

import regex
import sentencex

SMALL_WORDS = frozenset(
    "a an and as at but by for from in into of on or the to with who that".split()  # noqa: SIM905
)
OPENING_QUOTES = ('"', "“", "'", "‘")
CLOSING_QUOTES = ('"', "”", "'", "’")
SPEECH = re.compile('["“][^"“”]*["”]')

# The vowels of Indian scripts are marks, which `\w` leaves out.
_LETTERS = r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{Mc}]|(?![\ufe0f\u20e3])\p{Mn})*+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’\u200c\u200d]{_LETTERS})*+")
# Scripts without spaces, and about how many of their characters make a word.
_UNSPACED = {
    regex.compile(r"\p{Han}"): 1.5,
    regex.compile(r"[\p{Hiragana}\p{Katakana}ー]"): 3.5,
    regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"): 5.0,
}
_SENTENCE_END = regex.compile(
    r"(?<!\b(?:Mrs?|[DS][rt]))[\p{Sentence_Terminal}…](?:\s?[\p{Quotation_Mark})\]）])*$"
)
_SPEECH_TAG = re.compile(r"(\w+ ){1,3}(asked|said|cried|shouted|whispered|called|replied)\.")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def word_count(text: str) -> int:
    """How long `text` is, in words or, where a script has no spaces, in their equivalent."""
    unspaced = 0.0
    for script, per_word in () if text.isascii() else _UNSPACED.items():
        text, characters = script.subn(" ", text)
        unspaced += characters / per_word
    return len(words(text)) + math.ceil(unspaced)


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text.rstrip()[-12:]) is not None


def is_title_case(text: str) -> bool:
    """Whether `text` is capitalised like “The Fox and the Hen”."""
    found = words(text)
    lower = [word for word in found if word.islower()]
    return bool(found) and not found[0].islower() and SMALL_WORDS.issuperset(lower)


def sentences(text: str, language: str = "en") -> list[str]:
    """Split `text` so that the parts, joined, are exactly `text`."""
    groups: list[list[str]] = []
    has_words = False  # the last group
    for part in sentencex.segment(language.partition("-")[0] or "en", text):
        if not groups or (has_words and not _continues(groups[-1][-1], part)):
            groups.append([])
            has_words = False
        groups[-1].append(part)
        has_words |= _WORD.search(part) is not None
    return list(map("".join, groups))


def _continues(sentence: str, part: str) -> bool:
    """Whether `part` is only the tail of `sentence`, as in: “Is it you?” Mia asked."""
    if not _WORD.search(part):
        return True
    if sentence.endswith("\n"):
        return False
    after_speech = sentence.rstrip().endswith(CLOSING_QUOTES)
    return part[0].islower() or (after_speech and _SPEECH_TAG.match(part) is not None)


@dataclass(frozen=True)
class ReadingLevel:
    words_per_sentence: int
    words_per_page: int


def reading_level(age: int) -> ReadingLevel:
    """The middle of publishers' conventions for that age, with about 14 pages to a book."""
    if age <= 5:
        return ReadingLevel(words_per_sentence=6, words_per_page=25)
    if age <= 7:
        return ReadingLevel(words_per_sentence=9, words_per_page=45)
    return ReadingLevel(words_per_sentence=14, words_per_page=80)
