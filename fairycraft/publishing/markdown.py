"""The book as Markdown, for a blog or another editor."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from urllib.parse import quote

from fairycraft.book.model import Book, Run
from fairycraft.publishing.typesetting import tidy

_MARKS = re.compile(r"[\\`*_\[\]#|~$]|^[-+=]", re.MULTILINE)
_STAR = "\ufdd0"
_FIRST_TO_LAST_LETTER = re.compile(r"\S(.*\S)?")  # of a line
_LIST_NUMBER = re.compile(r"^(\d+)([.)])", re.MULTILINE)


def to_markdown(
    book: Book, alts: Mapping[str, str], pictures: str, small_print: Sequence[str]
) -> bytes:
    """`alts` is by page, for those with a picture in the folder `pictures` beside the file."""
    title, subtitle = (_literal(" ".join(one.split())) for one in (book.title, book.subtitle))
    headings = [title and f"# {title}", subtitle and f"## {subtitle}"]
    parts = [[*headings, _literal(book.author), _literal(book.dedication)]]
    for page in book.pages:
        alt = alts.get(page.id)
        link = f"![{_literal(alt)}]({quote(pictures)}/{page.chosen})" if alt else ""
        notes = (html.escape(one, quote=False) for one in tidy(page.art_note).split("\n") if one)
        comments = [f"<!-- Art note: {note} -->" for note in notes]
        parts.append([link, _emphasised(page.runs), _literal(page.translation), *comments])
    parts.append(list(map(_literal, [book.about_author, book.blurb, *small_print])))
    sections = ("\n\n".join(filter(None, part)) for part in parts)
    return ("\n\n---\n\n".join(filter(None, sections)) + "\n").encode()


def _literal(text: str) -> str:
    """Markdown that shows `text` as it is, with its line breaks and indents."""
    text = _MARKS.sub(r"\\\g<0>", html.escape(tidy(text), quote=False))
    text = _LIST_NUMBER.sub(r"\1\\\2", text)
    text = re.sub(r"^ +", lambda indent: "&nbsp;" * len(indent[0]), text, flags=re.MULTILINE)
    return re.sub(r"(?<!\n)\n(?!\n)", "  \n", text)


def _emphasised(runs: Sequence[Run]) -> str:
    """A noncharacter keeps each star's place through the escaping."""

    def marked(stars: int, text: str) -> str:
        mark = _STAR * stars
        return _FIRST_TO_LAST_LETTER.sub(rf"{mark}\g<0>{mark}", text.replace(_STAR, ""))

    alike = groupby(runs, lambda run: run.italic + 2 * (run.bold or run.big))
    text = "".join(marked(stars, "".join(run.text for run in group)) for stars, group in alike)
    return _literal(text).replace(_STAR, "*")
