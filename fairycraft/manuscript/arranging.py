"""From marked text to a manuscript: its title, its credits, and its story between page breaks."""

import re
from dataclasses import dataclass, replace

from fairycraft.book import prose
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import front_matter, labels
from fairycraft.manuscript.lines import unwrap
from fairycraft.manuscript.marked_text import (
    FIRST_LABEL,
    HEADING,
    LINE_BREAK,
    PAGE_BREAK,
    SCENE_BREAK,
    MarkedText,
)

_ILLUSTRATION = re.compile(r"\[Illustration(?:[:.](?:[^\[\]]|\[[^\[\]]*\])*)?\]", re.I)
_PAGE_MARK = re.compile(r"##|[-#=*\[( ]{0,40}(?:page break|new page)[-=*\]):. ]*", re.I)
_SCENE_MARK = re.compile(r"[#⁂]|(?:[-*_=~•] *){3,}")


@dataclass(frozen=True)
class Manuscript:
    """In a section, one blank line parts paragraphs and two part scenes or chapters."""

    title: str
    author: str
    sections: tuple[str, ...]  # the stretches between the writer's own page breaks
    credits: str = ""  # imprint and licence: for the colophon, not for a page
    dedication: str = ""


def arrange(marked: MarkedText, name: str) -> Manuscript:
    text, first_page = _with_marks(marked.text)
    marked = front_matter.without_gutenberg(replace(marked, text=text))
    marked = front_matter.without_title(front_matter.without_closing_credits(marked))
    marked = front_matter.without_front_matter(marked, first_page)
    blocks = marked.text.split("\n\n")
    text = "\n\n".join(
        block if PAGE_BREAK in block else unwrapped
        for block, unwrapped in zip(blocks, unwrap(blocks), strict=True)
    )
    sections = tuple(filter(None, map(_section, text.split(PAGE_BREAK))))
    if not any(map(prose.words, sections)):
        raise FairyCraftError(f"{name} is empty: it has no words. Add the story, then try again.")
    title, author = (" ".join(field.split()) for field in (marked.title, marked.author))
    return Manuscript(title, author, sections, _credits(marked.credits), marked.dedication)


def _with_marks(text: str) -> tuple[str, int]:
    """Turn the many ways of typing a break into the standard marks, each a block of its own.

    With the text comes the number on its first page label, or 0 if it has none.
    """
    text = _ILLUSTRATION.sub("", text).replace(PAGE_BREAK, "\n##\n")
    lines = re.sub(f"{LINE_BREAK}\n?", f"{LINE_BREAK}\n", text).split("\n")
    found = labels.find(lines)
    marked = list(map(_marked, lines))
    for place, label in found.items():
        ending = LINE_BREAK if label.rest and lines[place].endswith(LINE_BREAK) else ""
        marked[place] = f"\n{PAGE_BREAK}\n\n{label.rest}{ending}"
    first = min(found, default=0)
    if any(map(prose.words, marked[:first])):
        marked[first] = f"\n{FIRST_LABEL}\n{marked[first]}"
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(marked)).strip("\n")
    return text, found[first].number if found else 0


def _marked(line: str) -> str:
    typed = line.strip()
    if _SCENE_MARK.fullmatch(typed):
        return f"\n{SCENE_BREAK}\n"
    if _PAGE_MARK.fullmatch(typed):
        return f"\n{PAGE_BREAK}\n\n"
    return line if typed else ""


def _section(text: str) -> str:
    scenes: list[list[str]] = [[]]
    for paragraph in filter(None, text.strip().split("\n\n")):
        if paragraph.startswith((SCENE_BREAK, HEADING)) or front_matter.CHAPTER.match(paragraph):
            scenes.append([])
        if paragraph != SCENE_BREAK:
            scenes[-1].append(paragraph.removeprefix(HEADING))
    return "\n\n\n".join("\n\n".join(scene) for scene in scenes if scene)


def _credits(text: str) -> str:
    """One line to a credit, each said once."""
    blocks = text.replace(LINE_BREAK, " ").split("\n\n")
    lines = (" ".join(block.split()).removeprefix(HEADING) for block in blocks)
    return "\n".join(dict.fromkeys(filter(prose.words, lines)))
