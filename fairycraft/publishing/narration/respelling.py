"""Rewrites a sentence so that Piper, which reads by eSpeak's rules, says it as a person would."""

from collections.abc import Mapping

import regex

from fairycraft.book.language import base_of

_UNSPOKEN = regex.compile(r"[\p{So}\p{Sk}\ufe0f\u20e3*_#~|\\/<>\[\]{}]")
_PAUSE = regex.compile(r"(?<=\w) *(?:\n|(?:…|\.{3}|[—–]|--)(?= *\p{L})|(?<= )- )")
_CAPITALS = regex.compile(r"\b(?![IVX]+\b)\p{Lu}{2,}\b")
_ABBREVIATION = regex.compile(r"\b([A-Z][b-df-hj-np-tv-xz]{1,2})\.(?= \p{Lu})")
_NOISE = regex.compile(r"(?i)\b(?=\w*(\w)\1|sh\b)(?<noise>[bdfghklmnprstvz]+)\b(?<mark>[.,!?]*)")
_STRETCHED = regex.compile(r"\b\p{L}*?(\p{Ll})\1{2}\p{L}*")
_RUN = regex.compile(r"(\w)\1{2,}")
_FAR_COMMONER = 2  # on the Zipf scale of word frequencies


def respelled(sentence: str, language: str, pronunciations: Mapping[str, str]) -> str:
    if pronunciations:
        sounds = {word.casefold().replace("’", "'"): one for word, one in pronunciations.items()}
        sentence = regex.sub(
            r"(?if)(?<!\w)\L<words>(?!\w)",
            lambda word: sounds.get(word[0].casefold(), word[0]).capitalize(),
            sentence.replace("’", "'"),
            words=list(sounds),
        )
    text = _PAUSE.sub(", ", _UNSPOKEN.sub(" ", sentence).strip())
    text = _CAPITALS.sub(lambda loud: loud[0].capitalize(), text)  # else IT and US are spelled
    if base_of(language) == "en":
        text = _ABBREVIATION.sub(r"\1", text)  # else a sentence ends at “Mr.”
        text = _STRETCHED.sub(_unstretched, _NOISE.sub(_as_phonemes, text))
    return " ".join(text.split())


def _as_phonemes(found: regex.Match[str]) -> str:
    """“Shhh” and “Grrr” would be spelled out. Piper takes what is in double brackets as IPA."""
    sounds = found["noise"].lower()
    for letters, sound in (("sh+", "ʃʃʃ"), ("r+", "ˈɜːɹ"), ("g", "ɡ"), (r"(.)\1+", r"\1\1ː")):
        sounds = regex.sub(letters, sound, sounds)
    return f"[[{sounds}{found['mark'][:1]}]]"


def _unstretched(found: regex.Match[str]) -> str:
    """“Sooo” is “so”, “Mooo” is “moo”, and “hisss” is “hiss”."""
    from wordfreq import zipf_frequency  # slow to load

    single, double = (_RUN.sub(r"\1" * count, found[0]) for count in (1, 2))
    lead = zipf_frequency(single, "en") - zipf_frequency(double, "en")
    return single if found[1] in "aeiouy" and lead > _FAR_COMMONER else double
