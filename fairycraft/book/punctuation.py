"""A printer's quotation marks for a typewriter's, letter for letter, and back."""

import regex

from fairycraft.book.language import base_of, is_rtl
from fairycraft.book.model import Book

_USUAL_MARKS = "“”"
_MARKS = {
    **dict.fromkeys(("bg", "cs", "de", "et", "is", "lt", "sk", "sl"), "„“"),
    **dict.fromkeys(("hr", "hu", "pl", "ro"), "„”"),
    **dict.fromkeys(("el", "fr", "nb", "ru", "uk"), "«»"),
    **dict.fromkeys(("fi", "sv"), "””"),
}
_STRAIGHT = dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’", "'")

_CODE = regex.compile(r"[<>{}=`\\]")
# Inches, and a call such as f("x"), stay as they were typed.
_OPENS = r"(?<=^|[\s—–：，。\p{Han}]|(?:^|\s)[(\[“‘\"'])"
_DOUBLE = regex.compile(rf'{_OPENS}"(?=\S)([^"]+)"')
_SINGLE = regex.compile(rf"{_OPENS}'(?=\w)((?:[^']|(?<=\w)'(?=\w))+)(?<=\S)'(?!\w)")
_LONE_OPENING = regex.compile(r'(?<!\S)"(?=\w)')  # of a speech that takes several pages
_LONE_CLOSING = regex.compile(r'(?<=[.,!?…])"(?!\S)')
_APOSTROPHE = regex.compile(r"(?<=\p{L})'(?![)\]])|(?<!\S)'(?=\w)")


def curled(text: str, language: str) -> str:
    """Program code, and scripts that run right to left, have other uses for the straight marks."""
    if is_rtl(language) or _CODE.search(text):
        return text
    opening, closing = tuple(_MARKS.get(base_of(language), _USUAL_MARKS))
    if opening + closing == _USUAL_MARKS:
        text = _SINGLE.sub(r"‘\1’", text)
    text = _DOUBLE.sub(rf"{opening}\1{closing}", text)
    return _APOSTROPHE.sub("’", _LONE_CLOSING.sub(closing, _LONE_OPENING.sub(opening, text)))


def untyped_marks(book: Book) -> str:
    """Those that only `curled` can have put on its pages."""
    details = (book.subtitle, book.dedication, book.blurb, book.about_author, book.credits)
    typed = "".join([*details, *(page.text + page.translation for page in book.pages)])
    return "".join(mark for mark in _STRAIGHT if mark not in typed)


def straightened(text: str, marks: str) -> str:
    return text.translate({ord(mark): _STRAIGHT[mark] for mark in marks if mark in _STRAIGHT})
