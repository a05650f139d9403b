"""Finding a second language that says again what each page has said."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from fairycraft.book import prose
from fairycraft.book.language import base_of, detect, is_named
from fairycraft.manuscript.document import Gap, Line, paragraphs, plain_text

Page = Sequence[Line]
Pattern = Callable[[Page], list[Line]]  # gives the lines that would be the translation

_SLASH = re.compile(r" [/|] ")
_PREFIX = re.compile(r"[\[(]?(\w{2,12})(?::|[\])]:?) +")
_FEWEST_PAGES = 0.6  # the share that must have both languages
_FEWEST_WORDS = 12  # in the two languages together
_AGREEMENT = 0.9  # the share of lines whose own language must fit the pattern


def with_translations(pages: list[list[Line]]) -> tuple[list[list[Line]], str]:
    """The pages with their translations marked, and the language of those, if they have any."""
    parted = [[part for line in page for part in _parts(line)] for page in pages]
    stories = [story for page in parted if (story := [one for one in page if one.role == "text"])]
    for pattern in _PATTERNS:
        seconds = list(map(pattern, stories))
        if language := _second_language(stories, seconds):
            for line in (line for lines in seconds for line in lines):
                line.role = "translation"
                line.text = line.text[1:-1] if pattern is _bracketed else line.text
            return parted, language
    return pages, ""


def title_apart(title: str) -> list[str]:
    return _SLASH.split(title, maxsplit=1)


def _parts(line: Line) -> list[Line]:
    """Without a heading such as “English:”, and in two if a slash parts two sentences."""
    if line.role != "text":
        return [line]
    prefix = _PREFIX.match(line.plain)
    text = line.text[prefix.end() :] if prefix and is_named(prefix[1]) else line.text
    if len(slashes := list(_SLASH.finditer(text.plain))) != 1:
        return [replace(line, text=text)]
    first, second = text[: slashes[0].start()], text[slashes[0].end() :]
    return [replace(line, text=first), replace(line, text=second, gap=Gap.BREAK)]


def _italic(page: Page) -> list[Line]:
    """Whichever of roman and italic the page does not open in."""
    slanted = [line.text.is_all(lambda style: style.italic) for line in page]
    return [line for line, one in zip(page, slanted, strict=True) if one != slanted[0]]


def _bracketed(page: Page) -> list[Line]:
    return [line for line in page if re.fullmatch(r"\(.+\)", line.plain)]


def _alternate_paragraphs(page: Page) -> list[Line]:
    return [line for paragraph in paragraphs(page)[1::2] for line in paragraph]


def _later_paragraphs(page: Page) -> list[Line]:
    found = paragraphs(page)
    return [line for paragraph in found[(len(found) + 1) // 2 :] for line in paragraph]


def _later_lines(page: Page) -> list[Line]:
    return [
        line for lines in paragraphs(page, Gap.BLANK) for line in lines[(len(lines) + 1) // 2 :]
    ]


def _after_the_change(page: Page) -> list[Line]:
    """From the first line that is plainly in another language than those above it."""
    first = ""
    for place, line in enumerate(page[:20]):
        language = detect(line.plain, "")
        if first and language not in ("", first):
            return list(page[place:])
        first = first or language
    return []


_PATTERNS: list[Pattern] = [
    *(_bracketed, _italic, _alternate_paragraphs, lambda page: list(page[1::2])),
    *(_later_paragraphs, _later_lines, _after_the_change),
]


def _second_language(pages: Sequence[Page], seconds: Sequence[Page]) -> str:
    second = [line for lines in seconds for line in lines]
    chosen = set(map(id, second))
    first = [line for page in pages for line in page if id(line) not in chosen]
    if len(second) < 2 or sum(map(bool, seconds)) < _FEWEST_PAGES * len(pages):
        return ""
    texts = plain_text(first), plain_text(second)
    languages = [detect(text, "") for text in texts]
    if not all(languages) or base_of(languages[0]) == base_of(languages[1]):
        return ""
    shorter, longer = sorted(map(prose.word_count, texts))
    heard = [
        found == language
        for lines, language in zip((first, second), languages, strict=True)
        for line in lines
        if (found := detect(line.plain, "")) in languages
    ]
    return (
        languages[1]
        if 2 * shorter > max(longer, _FEWEST_WORDS) and sum(heard) >= _AGREEMENT * len(heard)
        else ""
    )
