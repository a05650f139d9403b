"""Splitting a description into words and phrases, and the forms of English words."""

import re
from functools import lru_cache

_POSSESSIVE_OR_AGE = re.compile(r"\b\w+['’]s\b|years?[ -]old")
_QUALIFIER = re.compile(
    r",|\b(?:in|with|wearing|who|that|on|at|by|near|from|of|and|named|called)\b"
)
_PLURALS = (("(?<![su])s$", ""), ("(?<=[hoxs])es$", ""), ("ies$", "y"))  # for unlisted words


def words_of(text: str) -> list[str]:
    """The words, less those that mislead: a king's daughter is no king, a two-year-old not old."""
    return re.findall(r"[^\W\d_]+", _POSSESSIVE_OR_AGE.sub(" ", text.casefold()))


def phrases_of(text: str) -> list[list[str]]:
    """One or more lists of words: [a, basket] and [apples] for "a basket of apples"."""
    return list(filter(None, map(words_of, _QUALIFIER.split(text.casefold())))) or [[]]


@lru_cache(maxsize=4096)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By the parts of speech that the word can be: NOUN, VERB, ADJ, ADV or AUX."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


def singulars(noun: str) -> list[str]:
    """The noun itself, then what it may be the plural of. It may be several words."""
    start, space, last = noun.rpartition(" ")
    guesses = (re.sub(plural, singular, last) for plural, singular in _PLURALS)
    forms = (last, *(lemmas(last).get("NOUN") or guesses))
    return [start + space + form for form in dict.fromkeys(forms)]


def is_plural(word: str) -> bool:
    return word == "people" or lemmas(word).get("NOUN", singulars(word)[::-1])[0] != word
