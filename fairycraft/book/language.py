"""Which language a text or a book is in, as a BCP 47 tag."""

from functools import cache, lru_cache

import pycld2
import regex

from fairycraft.book.model import Book

DEFAULT = "en"

_SAMPLE = 4000  # characters; more changes nothing
_ENOUGH_WORDS = 12  # of the Latin alphabet, for a best guess to be worth more than the default
_EVERYDAY, _FAR_COMMONER = 4.8, 1.5  # on the Zipf scale of word frequencies
_LETTERS = regex.compile(r"[\p{L}\p{M}'’]+")
_NOT_LATIN = regex.compile(r"[^\p{Latin}\p{M}'’ ]")
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_RESPELLED = {"iw": "he", "jw": "jv", "no": "nb"}  # CLD2's older codes
# CLD2 takes short English for Scots, and knows some invented languages.
_UNLIKELY = {"un", "xxx", "sco", "zzp", "tlh", "ia", "ie", "vo"}
_OWN_NAMES = {
    "español",
    "inglés",
    "français",
    "anglais",
    "deutsch",
    "português",
    "italiano",
    "中文",
}
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ks", "ps", "sd", "syr", "ug", "ur", "yi"}
_RIGHT_TO_LEFT_SCRIPTS = {"arab", "hebr", "thaa", "syrc", "nkoo", "adlm"}


def detect(text: str, default: str = DEFAULT) -> str:
    """The language of most of `text`, or `default` if there is too little to tell."""
    return _detected(" ".join(_LETTERS.findall(text[:_SAMPLE]))) or default


def is_english(text: str) -> bool:
    """Judged by how it ends. Where CLD2 has too few words, one plainly foreign word decides."""
    if language := detect(ending := text[-_SAMPLE:], default=""):
        return language == "en"
    from wordfreq import zipf_frequency  # slow to load

    return not any(
        (english := zipf_frequency(word, "en")) < _EVERYDAY
        and zipf_frequency(word, neighbour, "small") > english + _FAR_COMMONER
        for word in _LETTERS.findall(ending)
        if not word.istitle()
        for neighbour in ("es", "fr", "de")
    )


def language_of(book: Book) -> str:
    """The language that the writer chose, or else that of the book's words."""
    if book.language:
        return book.language
    story = " ".join(page.text for page in book.pages[:40])
    return detect(story, "") or detect(f"{book.title} {story} {book.notes}")


@cache
def known() -> list[str]:
    """The languages that can be detected."""
    codes = {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
    return sorted(_RESPELLED.get(code, code) for code in codes - _UNLIKELY if code[:2] != "xx")


def is_tag(text: str) -> bool:
    return regex.fullmatch(r"[a-z]{2,3}(?:-[A-Za-z\d]{2,8}){0,3}", text) is not None


def is_named(word: str) -> bool:
    """Whether `word` is a language's code, or its name in English or in itself."""
    word = word.casefold()
    return word in _OWN_NAMES or word.upper() in pycld2.DETECTED_LANGUAGES or word in known()


def base_of(language: str) -> str:
    """“pt” for “pt-BR”."""
    return language.partition("-")[0].lower()


def is_rtl(language: str) -> bool:
    """Whether it is written from right to left. A script in the tag, as in “pa-Arab”, decides."""
    scripts = {part for part in language.lower().split("-")[1:2] if len(part) == 4}
    return scripts <= _RIGHT_TO_LEFT_SCRIPTS if scripts else base_of(language) in _RIGHT_TO_LEFT


@lru_cache(maxsize=256)
def _detected(words: str) -> str:
    is_latin = 2 * len(_NOT_LATIN.findall(words)) < len(words.replace(" ", ""))
    may_guess = not is_latin or words.count(" ") + 1 >= _ENOUGH_WORDS
    for best_effort in (False, True)[: 1 + may_guess]:
        _, _, found = pycld2.detect(words, isPlainText=True, bestEffort=best_effort)
        code: str = found[0][1]
        if code in ("ja", "zh", "zh-Hant"):  # which CLD2 confuses in a short text
            return "ja" if _KANA.search(words) else _chinese(words)
        if code not in _UNLIKELY and not code.startswith("xx"):
            return _RESPELLED.get(code, code)
    return ""


def _chinese(words: str) -> str:
    """GB 2312 holds the simplified characters only."""
    characters = "".join(_HAN.findall(words))
    simplified = characters.encode("gb2312", "ignore").decode("gb2312")
    return "zh" if len(simplified) >= 0.95 * len(characters) else "zh-Hant"
