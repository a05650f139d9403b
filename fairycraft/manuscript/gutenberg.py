"""Project Gutenberg's books, whose header and licence are no part of them."""

import re
from collections.abc import Sequence

from fairycraft.book import prose
from fairycraft.manuscript.document import Line, give, paragraph_from, paragraphs, plain_text
from fairycraft.manuscript.front_matter import CHAPTER

_START = re.compile(r"\W*START OF TH\w+ PROJECT GUTENBERG", re.I)
_END = re.compile(r"\W*End of (?:the |this )?Project Gutenberg", re.I)
_FIELD = re.compile(r"(Title|Author): *(.+)")
_IMPRINT = re.compile(
    r"©|\b(?:copyright|all rights reserved|published|printed (?:and|in|by)|isbn|produced by"
    r"|e-?(?:text|book)|https?|proofread\w*|transcriber|gutenberg|author of"
    r"|illustrat(?:ed|ions) by)\b",
    re.I,
)


def mark_gutenberg(lines: Sequence[Line]) -> dict[str, str]:
    """Set the header, licence and title page aside, but for its imprint. Gives the header."""
    start = next((at for at, line in enumerate(lines) if _START.match(line.plain)), None)
    if start is None:
        return {}
    header = {
        field[1].lower(): plain_text(
            [field_line, *(one for one in paragraph_from(lines, at)[1:] if one.indent)]
        )[field.start(2) :]
        for at, field_line in enumerate(lines[:start])
        if (field := _FIELD.match(field_line.plain))
    }
    start += 1 if lines[start].plain.endswith("*") else len(paragraph_from(lines, start))
    end = next((at for at in range(start, len(lines)) if _END.match(lines[at].plain)), len(lines))
    give("remark", [*lines[:start], *lines[end:]])
    blocks = paragraphs(line for line in lines[start:end] if line.is_story)
    first = next((at for at, block in enumerate(blocks) if _is_narrative(plain_text(block))), 0)
    if first and CHAPTER.match(plain_text(blocks[first - 1])):
        first -= 1
    for block in blocks[:first]:
        give("credits" if _IMPRINT.search(plain_text(block)) else "remark", block)
    return header


def _is_narrative(text: str) -> bool:
    words = prose.words(text)
    in_lower_case = sum(word.islower() and word not in prose.SMALL_WORDS for word in words)
    is_speech = text.startswith(prose.OPENING_QUOTES) and in_lower_case > 0
    return (is_speech or in_lower_case >= max(2, len(words) / 4)) and not _IMPRINT.search(text)
