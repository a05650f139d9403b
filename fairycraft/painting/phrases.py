"""Splitting a description into words and phrases."""

import re

_POSSESSIVE_OR_AGE = re.compile(r"\b\w+['’]s\b|years?[ -]old")
_QUALIFIER = re.compile(
    r",|\b(?:in|with|wearing|who|that|on|at|by|near|from|of|and|named|called)\b"
)


def words_of(text: str) -> list[str]:
    """The words, less those that mislead: a king's daughter is no king, a two-year-old not old."""
    return re.findall(r"[^\W\d_]+", _POSSESSIVE_OR_AGE.sub(" ", text.casefold()))


def phrases_of(text: str) -> list[list[str]]:
    """One or more lists of words: [a, basket] and [apples] for "a basket of apples"."""
    return list(filter(None, map(words_of, _QUALIFIER.split(text.casefold())))) or [[]]


def singulars(word: str) -> list[str]:
    """The word itself, then what it may be the plural of."""
    endings = (("s$", ""), ("(?<=[hoxs])es$", ""), ("ies$", "y"))
    return [word, *(re.sub(plural, singular, word) for plural, singular in endings)]
