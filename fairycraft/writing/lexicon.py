"""What word lists can tell about a text. They cover English only."""

from functools import cache, lru_cache
from statistics import fmean

import syllapy
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
from wordfreq import zipf_frequency

from fairycraft.book.language import is_english
from fairycraft.book.prose import sentences, words
from fairycraft.paths import asset

# On the Zipf scale, 6 is once in a thousand words and 3 is once in a million.
_FUNCTION_WORD, _EVERYDAY = 5.9, 4.8
_STEM = 4  # letters


@lru_cache(maxsize=20_000)
def commonness(word: str) -> float:
    return float(zipf_frequency(word, "en"))


def content_words(text: str) -> list[str]:
    return [word for word in words(text.lower()) if commonness(word) < _FUNCTION_WORD]


def reading_age(text: str) -> float:
    """The Flesch-Kincaid grade, as an age. A name counts as an easy word however long it is."""
    said = words(text)
    if not said:
        return 0
    syllables = fmean(1 if word.istitle() else max(1, syllapy.count(word)) for word in said)
    grade = 0.39 * len(said) / len(sentences(text)) + 11.8 * syllables - 15.59
    return grade + 5


def difficulty(text: str) -> float:
    """How far the words fall short of everyday ones, summed. Outside English, their length."""
    if not is_english(text):
        return float(sum(max(0, len(word) - 4) for word in words(text)))
    return sum(
        max(0, _EVERYDAY - commonness(word)) + max(0, syllapy.count(word) - 1) / 2
        for word in words(text.lower())
    )


def coverage(wanted: str, text: str) -> float:
    """The share of `wanted`'s content words that `text` has, in any form. Rare ones count more."""
    said = {word[:_STEM] for word in words(text.lower())}
    weights = {word[:_STEM]: 7 - commonness(word) for word in content_words(wanted)}
    return sum(weights[stem] for stem in weights.keys() & said) / (sum(weights.values()) or 1)


def warmth(text: str) -> float:
    """The mean valence of the words that have one, from -1 to 1, so that length adds nothing."""
    valence = _sentiment().lexicon
    felt = sum(word in valence for word in words(text.lower()))
    polarity: float = _sentiment().polarity_scores(text)["compound"]
    # VADER's compound is total / sqrt(total² + 15), with each word between -4 and 4.
    total = polarity * (15 / max(1 - polarity**2, 1e-4)) ** 0.5
    return float(max(-1, min(1, total / (4 * felt)))) if felt else 0


def tale_word_share(text: str, known: set[str]) -> float:
    """The share of content words that tales are made of, or that are `known` names."""
    content = content_words(text)
    return fmean(word in _tale_words() or word in known for word in content) if content else 1


@cache
def _sentiment() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


@cache
def _tale_words() -> frozenset[str]:
    lines = asset("words/tale_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))
