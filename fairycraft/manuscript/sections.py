"""From lines with roles to the stretches of story between the writer's page breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise

from fairycraft.book import prose
from fairycraft.manuscript.document import Gap, Line
from fairycraft.manuscript.front_matter import CHAPTER
from fairycraft.manuscript.lines import joint
from fairycraft.manuscript.manuscript import Art, Section
from fairycraft.manuscript.styled import Styled

_ON_A_PAGE = ("text", "heading", "translation", "note", "picture")


def between_breaks(lines: Sequence[Line]) -> list[list[Line]]:
    """Each stretch opens with its page mark, and holds only what belongs on a page."""
    pages = [[Line(role="page")]]
    gap = Gap.BLANK  # the widest since the last line of the story
    under_heading = False
    for line in lines:
        is_heading = _is_heading(line)
        gap = max(gap, Gap.SCENE if is_heading or line.role == "scene" else line.gap)
        if line.role == "page":
            pages.append([line])
        elif line.is_story or line.role == "translation":
            pages[-1].append(replace(line, gap=min(gap, Gap.BLANK) if under_heading else gap))
            gap, under_heading = Gap.BLANK if line.role == "heading" else Gap.WRAP, is_heading
        elif line.role in _ON_A_PAGE:
            pages[-1].append(line)
    return [
        page
        for page, after in pairwise([*pages, [Line()]])
        if page[1:] or _is_blank_page(page[0], after[0])
    ]


def _is_blank_page(label: Line, following: Line) -> bool:
    """A label with nothing under it may only head others, as “Spread 1” heads “Page 4”."""
    is_heading = label.spread and not following.spread and following.number != label.number + 2
    return 0 < label.number < following.number and not is_heading


def sections_of(page: Sequence[Line]) -> Iterator[Section]:
    mark, *lines = page
    for part in [lines] if mark.number else chain(*map(_surely_apart, _by_picture(lines))):
        story = [line for line in part if line.is_story]
        art = _anchored(part, may_turn=not mark.number)
        translation = joined([line for line in part if line.role == "translation"])
        spread = mark.spread or any(line.spread for line in part if len(story) < 5)
        section = Section(joined(story), art, translation.plain, spread, bool(mark.number))
        if (
            story
            or mark.number
            or section.art_note
            or section.pictures
            or any(one.wordless for one in part)
        ):
            yield section


def joined(lines: Sequence[Line]) -> Styled:
    parts = [Styled.of(" " * line.indent) + line.text for line in lines[:1]]
    for above, below in pairwise(lines):
        parts += [Styled.of(joint(above, below)), below.text]
    return Styled.joined(parts)


def _is_heading(line: Line) -> bool:
    opens_paragraph = line.role == "text" and line.gap >= Gap.ENTER
    return line.role == "heading" or (opens_paragraph and CHAPTER.match(line.plain) is not None)


def _by_picture(lines: Sequence[Line]) -> list[Sequence[Line]]:
    """Where a picture opens each passage and some open none, every picture is a page's."""
    shown = [line for line in lines if line.is_story or line.picture]
    has_words = [
        below.is_story for one, below in pairwise([*shown, Line(role="page")]) if one.picture
    ]
    if sum(has_words) < 2 or all(has_words) or not shown[0].picture:
        return [lines]
    starts = [at for at, line in enumerate(lines) if line.picture]
    return [lines[start:end] for start, end in pairwise([0, *starts[1:], len(lines)])]


def _surely_apart(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Where no label says so, a wordless page, and a passage with its translation, are pages."""
    for wordless, alike in groupby(lines, lambda line: line.wordless):
        if wordless:
            yield from ([line] for line in alike)
            continue
        part: list[Line] = []
        is_translated = False
        for line in alike:
            if line.is_story and is_translated and line.gap >= Gap.BLANK:
                yield part
                part, is_translated = [], False
            part.append(line)
            is_translated |= line.role == "translation"
        yield part


def _anchored(lines: Sequence[Line], may_turn: bool) -> tuple[Art, ...]:
    """Art goes with the words above it, unless this writer opens with it. A page may turn there."""
    shown = [line for line in lines if line.is_story or line.plain or line.picture]
    leads = {
        role: shown[0].role == role or (role == "picture" and shown[-1].role != role)
        for role in ("note", "picture")
        if shown
    }
    art: list[Art] = []
    waiting: list[Line] = []
    above, length = None, 0
    for line in (*(one for one in shown if one.role != "translation"), None):
        if line and not line.is_story:
            waiting.append(line)
            continue
        if line and above and waiting and may_turn and _may_end_a_page(above, line):
            line.gap = Gap.SCENE
        start = length + (len(joint(above, line)) if above and line else line.indent if line else 0)
        for one in waiting:
            is_below = line is not None and (above is None or leads[one.role])
            art.append(Art(one.plain, one.picture, start if is_below else max(length - 1, 0)))
        above, length, waiting = line, start + (len(line.text) if line else 0), []
    return tuple(art)


def _may_end_a_page(above: Line, below: Line) -> bool:
    return above.role == "text" and (below.gap >= Gap.BLANK or prose.ends_sentence(above.plain))
