"""Nudges to the model's choice of words, for what a small model will not do when merely asked."""

from collections import Counter, defaultdict

import numpy as np

from fairycraft.book.prose import reading_level, sentences, words
from fairycraft.writing.choosers import Steer
from fairycraft.writing.context import Logits, Tokens
from fairycraft.writing.lexicon import content_words
from fairycraft.writing.vocabulary import Vocabulary

# All in logits.
_ECHO_PENALTY = 4.0
_WEAR_PENALTY, _MOST_WEAR = 1.5, 5.0  # for each earlier use of a word
_STOP_BONUS = 0.6  # for each word that a sentence runs past the age's length
_LONG_WORD_PENALTY = 0.12  # for each letter past five, for each year under nine
_TOPIC_BONUS = 4.0

_ECHO_LENGTH = 3  # tokens that may be copied before the next word is discouraged


def without_echoes(vocabulary: Vocabulary, prompt: Tokens) -> Steer:
    """Away from copying phrases out of the prompt."""
    echoes: dict[tuple[int, ...], Tokens] = defaultdict(list)
    for end in range(_ECHO_LENGTH, len(prompt)):
        # Only a new lower-case word is discouraged, so that a long name is never misspelt.
        word = vocabulary.spellings[prompt[end]]
        if word.startswith(b" ") and word.islower():
            echoes[tuple(prompt[end - _ECHO_LENGTH : end])].append(prompt[end])

    def steer(tokens: Tokens, text: str, logits: Logits) -> None:
        logits[echoes.get(tuple(tokens[-_ECHO_LENGTH:]), [])] -= _ECHO_PENALTY

    return steer


def away_from(vocabulary: Vocabulary, worn: str, spared: str) -> Steer:
    """Away from the words of `worn`, the more so the more it uses them, save for `spared`."""
    uses = Counter(content_words(worn))
    for word in content_words(spared):
        del uses[word]
    whole_words = [(vocabulary.encode(f" {word}"), count) for word, count in uses.items()]
    wear = {tokens[0]: count for tokens, count in whole_words if len(tokens) == 1}
    worn_tokens = list(wear)
    penalties = np.minimum(np.array(list(wear.values())) * _WEAR_PENALTY, _MOST_WEAR)

    def steer(tokens: Tokens, text: str, logits: Logits) -> None:
        logits[worn_tokens] -= penalties

    return steer


def towards(vocabulary: Vocabulary, topic: str) -> Steer:
    """Towards the words of `topic`, less and less as they get said."""
    wanted = {vocabulary.encode(f" {word}")[0] for word in content_words(topic)}

    def steer(tokens: Tokens, text: str, logits: Logits) -> None:
        if unsaid := list(wanted.difference(tokens)):
            logits[unsaid] += _TOPIC_BONUS * len(unsaid) / len(wanted)

    return steer


def for_age(vocabulary: Vocabulary, age: int) -> Steer:
    """Towards sentences of the age's length and, for the young, short words."""
    length = reading_level(age).words_per_sentence
    stops = [vocabulary.encode(mark)[-1] for mark in (".", "!", '."')]
    long_words = np.maximum(vocabulary.letters - 5, 0) * _LONG_WORD_PENALTY * max(0, 9 - age)

    def steer(tokens: Tokens, text: str, logits: Logits) -> None:
        logits -= long_words
        if text.strip():
            past = len(words(sentences(text)[-1])) - length
            logits[stops] += _STOP_BONUS * min(max(past + 2, -4), 6)

    return steer
