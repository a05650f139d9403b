"""A light reading of English, word by word: parts of speech, and what is only said or thought."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from fairycraft.writing.reading.dictionary import lemma, lemmas, lexicon, singular, usual_tag
from fairycraft.writing.reading.story_words import BEINGS, list_of, listed

PRONOUNS = {
    **dict.fromkeys(["he", "him", "his"], "he"),
    **dict.fromkeys(["she", "her"], "she"),
    **dict.fromkeys(["they", "them", "their"], "they"),
    **dict.fromkeys(["i", "me", "my"], "i"),
    **dict.fromkeys(["we", "us", "our"], "we"),
}
NEGATIONS = {"not", "n't", "never", "no", "nor", "neither", "without", "cannot"}
_TOKEN = re.compile(
    r"(?:Mrs?|Ms|Dr|St)\.|n't\b|'(?:s|ll|d|re|ve|m)\b"
    r"|[^\W_]{1,24}?(?=n't\b)|[^\W_]{1,24}(?:-[^\W_]{1,24}){0,2}|--|\n\s*\n|[^\s_*]|\n"
)
_PLAIN_QUOTES = str.maketrans("‘’´“”„«»", '\'\'\'"""""')
_CLAUSE_ENDS = {".", "!", "?", ",", ";", ":", "--", "—", "–", "(", ")", '"', "'", "but"}
SUPPOSING = {"if", "unless", "whether", "should", "would", "might", "like", "no"}
_VAGUE = re.compile(r"(some|any|every|no)(thing|one|body)")
_EXCLAMATIONS = {"oh", "ah", "yes", "hello", "hi", "goodbye", "hooray", "wow", "please", "well"}
_ALSO_PRONOUNS = {"that", "this", "all", "both", "each", "neither"}
_LONGEST_SPEECH = 6  # pages
_ENGLISH_SHARE = 0.7  # of words in the tagger's lexicon, which shares some with every language


@dataclass(slots=True)
class Word:
    text: str
    opens: bool  # a sentence or a line, so that its capital letter says nothing
    spoken: bool  # inside quotation marks
    tag: str = ""  # Penn Treebank
    imagined: bool = False  # thought, told, supposed or past, rather than happening
    lower: str = field(init=False)

    def __post_init__(self) -> None:
        self.lower = self.text.lower().rstrip(".") or self.text

    @property
    def lemma(self) -> str:
        return lemma(self.lower, "VERB" if self.is_verb else "NOUN")

    @property
    def noun(self) -> str:
        """The form in which the word lists know this noun: "rabbit" for "bunnies"."""
        return list_of("synonyms", singular(self.lower)) or singular(self.lower)

    @property
    def is_common(self) -> bool:
        """Whether this is an English word when written without its capital."""
        return self.lower in lexicon()

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith(("VB", "MD"))

    @property
    def is_finite(self) -> bool:
        return self.is_verb and self.tag != "VBG"

    @property
    def is_auxiliary(self) -> bool:
        return self.tag == "MD" or self.lower in ("did", "does", "do")

    @property
    def is_real(self) -> bool:
        return not self.spoken and not self.imagined

    @property
    def ends_clause(self) -> bool:
        return self.lower in _CLAUSE_ENDS


NOTHING = Word("", opens=True, spoken=False, tag=".")


def tag_pages(texts: Sequence[str], names: Iterable[str]) -> list[list[Word]]:
    """The words of consecutive pages. `names` are names even at the start of a sentence."""
    pages: list[list[Word]] = []
    speaking = ""
    texts = [text.translate(_PLAIN_QUOTES) for text in texts]
    for n, text in enumerate(texts):
        if speaking and not _is_closed(speaking, " ".join(texts[n : n + _LONGEST_SPEECH])):
            speaking = ""
        words, speaking = _split(text, speaking)
        pages.append(words)
    known = {part for name in names for part in name.split()}
    capitalised = known | {word.text for page in pages for word in page if not word.opens}
    for page in pages:
        if is_english(page):
            _tag(page, capitalised)
            _mark_imagined(page)
        else:
            for word in page:
                word.tag = "NNP" if word.text in known else "FW"
    return pages


def is_denied(words: Sequence[Word], index: int) -> bool:
    earlier = words[max(0, index - 3) : index]
    return any(word.lower in NEGATIONS or word.lemma == "stop" for word in earlier)


def _is_closed(mark: str, text: str) -> bool:
    """Whether speech left open at the foot of a page ends in `text`, or merely lacks its mark."""
    found = re.search(rf"(?P<closing>[^\w\s]{mark}(?!\w))|(?<!\w){mark}\w", text)
    return found is not None and found["closing"] is not None


def _split(text: str, speaking: str) -> tuple[list[Word], str]:
    """The words of a page, and the quotation mark still open at its end, as at its start."""
    words: list[Word] = []
    opens = True
    for match in _TOKEN.finditer(text):
        token, previous = match[0], text[match.start() - 1 : match.start()]
        if token.isspace():
            opens = True
            if token != "\n":
                speaking = ""
                words.append(Word(".", opens, spoken=False))
            continue
        starts_word = not previous.strip(" \n\t(-—") and text[match.end() : match.end() + 1].strip()
        if token in "\"'" and starts_word and speaking in ("", token):
            speaking, token = token, '"'
        elif token == speaking and (token == '"' or not previous.isalpha()):
            speaking, token = "", '"'
        words.append(Word(token, opens, bool(speaking)))
        opens = token in '.!?:"(…' or (opens and not token[0].isalnum())
    return words, speaking


def is_english(page: Sequence[Word]) -> bool:
    small = [word.lower for word in page if word.text.isalpha() and word.text.islower()]
    known = sum(lexicon().get(word, "FW") != "FW" for word in small)
    return known >= _ENGLISH_SHARE * len(small) - 1


def _tag(page: list[Word], capitalised: set[str]) -> None:
    """Each word's commonest part of speech, corrected by the word before it."""
    for word in page:
        is_mark = not (word.text[0].isalnum() or word.text[1:].isalpha())
        word.tag = "." if is_mark else usual_tag(word.lower)
    for previous, word, following in zip(
        [NOTHING, *page], page, [*page[1:], NOTHING], strict=False
    ):
        if _is_name(word, following, capitalised):
            word.tag = "NNP"
        elif word.lower in ("'s", "'") and previous.tag.startswith("NN"):
            word.tag = "POS"
        elif word.lower in PRONOUNS:
            her_own = word.lower == "her" and following.tag[:2] in ("NN", "JJ", "CD")
            owns = her_own or word.lower in ("his", "their", "my", "our")
            word.tag = "PRP$" if owns else "PRP"
        elif _VAGUE.fullmatch(word.lower):
            word.tag = "PRP"
        elif word.tag[:2] in ("NN", "VB", "JJ"):
            word.tag = _open_class(previous, word, following)


def _is_name(word: Word, following: Word, capitalised: set[str]) -> bool:
    if not word.text[0].isupper() or word.lower in PRONOUNS or word.text.isupper():
        return False
    if word.tag in ("CC", "DT", "IN", "PRP", "WP", "WRB") or word.text[1:2] == "-":
        return False
    if word.lower in _EXCLAMATIONS:
        return False
    is_mum = word.tag == "JJ" and list_of("nouns", word.lower) == "relative"  # not "keeping mum"
    if is_mum or word.lower in listed("people", "titles") or not word.opens:
        return True
    if word.tag[:2] not in ("NN", "VB", "JJ", "UH"):
        return following.is_finite and (word.tag == "MD" or word.lower not in lexicon())  # Will ran
    if word.tag in ("NN", "UH") and following.lower == "the" and not list_of("times", word.lower):
        return True  # Pip the mouse
    if word.text in capitalised:
        return True
    if following.text.istitle() and not following.opens:
        return word.lower not in lexicon() or list_of("nouns", word.lower) in BEINGS  # King Arthur
    if word.lower not in lexicon():
        return following.is_finite or following.lower == "and" or lexicon().get(word.text) == "NNP"
    is_known_name = word.tag == "UH" or (lexicon().get(word.text) == "NNP" and word.tag != "JJ")
    return is_known_name and (following.is_finite or following.lower == "and")


def _open_class(previous: Word, word: Word, following: Word) -> str:
    """Choose between noun, verb and adjective."""
    parts = lemmas(word.lower)
    sort = list_of("nouns", word.noun) or list_of("times", word.lower)
    before_noun = following.tag[:2] in ("NN", "JJ")
    if before_noun and list_of("adjectives", word.lower):
        return "JJ"
    if previous.tag in ("DT", "PRP$", "POS", "JJ") and previous.lower not in _ALSO_PRONOUNS:
        if word.tag[:2] == "NN" or sort or ("NOUN" in parts and not before_noun):
            return "NN"
        return "JJ"
    if "VERB" in parts and not word.is_verb:
        is_inflected = word.lower not in parts["VERB"]
        if is_inflected and word.lower.endswith("ing") and not sort:
            return "VBG"
        if previous.lower in ("he", "she", "they", "i", "we", "who"):
            return "VBD"
        follows_subject = previous.tag == "NNP" or (previous.tag == "NN" and following.tag != ".")
        if is_inflected and follows_subject and not (sort and word.lower.endswith(("s", "ing"))):
            return "VBD"
        if previous.lower in ("and", "or") and following.lower in ("on", "upon") and not sort:
            return "VB"  # "spring out and fall upon the sheep"
        is_destination = sort in ("place", "relative") or word.lower == "bed"
        if not (is_inflected or is_destination) and (previous.tag == "TO" or previous.is_auxiliary):
            return "VB"
    is_noun = sort and previous.tag in ("NN", "IN") and word.tag != "VBD"  # not "the water rose"
    return "NN" if word.tag[:2] == "NN" or is_noun else word.tag


def _mark_imagined(page: list[Word]) -> None:
    imagining = False
    for index, (previous, word) in enumerate(zip([NOTHING, *page], page, strict=False)):
        if word.ends_clause or word.lower in ("when", "while", "until", "then"):
            # "He had heard from his cousin, Ben" goes on past its comma.
            aside = takewhile(lambda later: not later.ends_clause, page[index + 1 : index + 12])
            imagining &= word.text == "," and not any(later.is_verb for later in aside)
        if previous.lower == "had" and word.tag in ("VBN", "VBD"):
            imagining = True  # it happened before this page
        word.imagined = imagining
        reports = word.is_verb and word.lemma in listed("verbs", "reporting")
        introduces_speaker = previous.text == '"'
        compares = word.lower == "though" and previous.lower == "as"
        if (reports and not introduces_speaker) or compares or word.lower in SUPPOSING:
            imagining = True
