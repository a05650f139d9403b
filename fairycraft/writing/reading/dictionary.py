"""What dictionaries know of an English word: its usual part of speech, and its other forms."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from lemminflect import getAllLemmas, getInflection

from fairycraft.writing.reading.story_words import list_of

# For a word that the lexicon lacks; the first that fits.
_TAGS_BY_SHAPE = {
    "CD": r"^[\d-]+$",
    "VBN": r"ed$",
    "VBP": r"(ate|ify|i[sz]e)$",
    "JJ": r"-|(al|[ai]ble|ful|ient|ish|ive|less|ous|tic)$",
    "VBG": r"ing$",
    "RB": r"ly$",
    "NN": r"",
}


@cache
def lexicon() -> dict[str, str]:
    """The commonest Penn Treebank tag of each word, from the lexicon that TextBlob ships."""
    # Found rather than imported: TextBlob would spend a second on loading NLTK and SciPy.
    file = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = file.read_text(encoding="utf-8")
    return dict(re.findall(r"^(?!;;;)(\S+) (\S+)", entries, re.MULTILINE))


def usual_tag(word: str) -> str:
    guesses = (tag for tag, shape in _TAGS_BY_SHAPE.items() if re.search(shape, word))
    return lexicon().get(word) or next(guesses)


@lru_cache(maxsize=20_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """The plain forms of `word` as each part of speech that it can be: "NOUN", "VERB"..."""
    return dict(getAllLemmas(word))


def lemma(word: str, part: str) -> str:
    return lemmas(word).get(part, [word])[0]


@lru_cache(maxsize=20_000)
def singular(noun: str) -> str:
    """The listed noun behind "foxes", "gold-fish" or "tool-shed"; else the plain singular."""
    for form in (noun.replace("-", ""), noun.rpartition("-")[2]):
        stems = (form, *lemmas(form).get("NOUN", ()), form.removesuffix("s"))
        if known := next((stem for stem in stems if list_of("nouns", stem)), ""):
            return known
    return lemma(noun, "NOUN")


def plural(noun: str) -> str:
    return list_of("plurals", noun) or str(getInflection(noun, "NNS")[0])


def participle(verb: str) -> str:
    """From "run" to "running"."""
    return str(getInflection(verb, "VBG")[0])
