"""Splitting a story into pages: the cost of each possible page break, and the cheapest set."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from fairycraft.book import prose
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript.lines import LONGEST_LINE
from fairycraft.manuscript.manuscript import Manuscript, Section

# The writer's own page is kept whole up to this many words; a longer one is a chapter.
LONGEST_PAGE = 300
# What a page of no words, or of twice the ideal, costs beside the cost of a break.
_UNEVENNESS = 4.0
# How many passages a break may stray from its even place. This keeps the search linear.
_REACH = 20

ENORMOUS = 120  # words; only a sentence longer than this may run over a page
_LONG_SPEECH = 30  # words

# What it costs to break the page at each kind of place.
_SCENE_END = -6.0  # one that the writer marked
_PARAGRAPH_END = 0.0
_SENTENCE_END = 2.0
_MID_SPEECH = 2.5  # on top of that
_LEAD_IN = 3.0  # a paragraph that stops at “…and their names were:”
_PAUSE = 8.0  # a comma, or the end of a line of verse
_MID_PHRASE = 14.0
_MID_STANZA = 2.5  # on top of a sentence's end

_PARAGRAPH = re.compile(r"(?:[^\n]+\n?)+\n*")
_LINE = re.compile(r"[^\n]+\n*")
_STOP_IN_SPEECH = re.compile(r".+?(?:\b[a-z]{2,}[.!?] (?=[A-Z])|\Z)", re.S)
_CLAUSE_END = re.compile(r"(?<=[,;:،] )|(?<=[，、；])")
_FEW_WORDS = re.compile(r"\s*(?:\S+\s*){1,10}")
_QUOTE = re.compile(r"""(?P<opens>(?<![\w.,!?;])["“'‘](?=\w))|["”]|(?<=[.,!?;])['’]""")

_TIME_PASSES = re.compile(
    r"(?:\w+,? ){0,4}?(?:(?:one|next|that|following|same|second|third|in the|towards?) (?:\w+ )?"
    r"(?:day|morning|afternoon|evening|night|spring|summer|autumn|winter)"
    r"|meanwhile|meantime|later|at last|at length|suddenly|by and by|presently)\b",
    re.I,
)
_SETS_A_SCENE = re.compile(r"(?:When|After|Now|So|And so|As|At|In|On|While)\b")
_CARRIES_ON = re.compile(r"(?:He|She|They|His|Her|Their|It|And(?! so)|But|Yet|If|For)\b")


@dataclass(frozen=True)
class Passage:
    """Text that stays on one page, usually a sentence, with the space that follows it."""

    text: str
    words: int
    break_cost: float  # of a page break after it


def paginate(manuscript: Manuscript, age: int, pages: int | None = None) -> list[Section]:
    """Exactly `pages` pages, or else pages as long as suits `age`."""
    sections = manuscript.sections
    cut = [_passages_of(section, manuscript.language) for section in sections]
    if pages is None:
        ideal = prose.reading_level(age).words_per_page
        lengths = list(map(_words, cut))
        # A break or two, after a title page or before “The End”, do not lay out a whole story.
        longest = min(max(1.5 * ideal, 0.7 * sum(lengths) * (len(sections) > 2)), LONGEST_PAGE)
        breaks = [
            [0, len(found)]
            if length <= (LONGEST_PAGE if section.is_page else longest * (len(sections) > 1))
            else _breaks_near(found, ideal)
            for section, found, length in zip(sections, cut, lengths, strict=True)
        ]
    else:
        breaks = list(map(_breaks_into, cut, _share_out(pages, cut)))
    return [page for parts in zip(sections, cut, breaks, strict=True) for page in _pages(*parts)]


def page_range(manuscript: Manuscript) -> tuple[int, int]:
    """The fewest and the most pages that it can make."""
    cut = [_passages_of(section, manuscript.language) for section in manuscript.sections]
    return len(cut), sum(map(len, cut))


def _passages_of(section: Section, language: str) -> list[Passage]:
    """A translation belongs to the whole of its section, which therefore stays together."""
    text = section.text.plain
    if section.translation or not text:
        return [Passage(text, prose.word_count(text), _PARAGRAPH_END)]
    return passages(text, language)


def _pages(section: Section, found: Sequence[Passage], breaks: Sequence[int]) -> list[Section]:
    read = [0, *accumulate(len(passage.text) for passage in found)]
    return [section.part(read[start], read[end]) for start, end in pairwise(breaks)]


def _words(section: Sequence[Passage]) -> int:
    return sum(passage.words for passage in section)


def _share_out(pages: int, sections: Sequence[Sequence[Passage]]) -> list[int]:
    """How many pages each section gets: one, and the rest go where pages are fullest."""
    if pages < 1:
        raise FairyCraftError(f"A book cannot have {pages} pages. Ask for one or more.")
    if pages < len(sections):
        raise FairyCraftError(
            f"The manuscript's own page breaks make {len(sections)} pages, more than {pages}. "
            f"Ask for {len(sections)} or more, or take some page breaks out."
        )
    most = sum(map(len, sections))
    if pages > most:
        raise FairyCraftError(
            f"The story is too short for {pages} pages without breaking a sentence. "
            f"Ask for {most} or fewer, or write some more."
        )
    bids = (
        (words / share, index)
        for index, words in enumerate(map(_words, sections))
        for share in range(1, len(sections[index]))
    )
    shares = [1] * len(sections)
    for _, index in heapq.nlargest(pages - len(sections), bids):
        shares[index] += 1
    return shares


def _breaks_near(section: Sequence[Passage], ideal: int) -> list[int]:
    """The cheapest breaks, however many pages they make. Break `i` comes before passage `i`."""
    read = [0, *accumulate(passage.words for passage in section)]
    cheapest, previous = [0.0], [0]
    for end, last in enumerate(section, start=1):
        cost, start = min(
            (cheapest[start] + _UNEVENNESS * ((read[end] - read[start]) / ideal - 1) ** 2, start)
            for start in range(max(0, end - 2 * _REACH), end)
        )
        cheapest.append(cost + last.break_cost)
        previous.append(start)
    breaks = [len(section)]
    while breaks[-1]:
        breaks.append(previous[breaks[-1]])
    return breaks[::-1]


def _breaks_into(section: Sequence[Passage], pages: int) -> list[int]:
    """The cheapest breaks that make exactly `pages` pages."""
    read = np.cumsum([0, *(passage.words for passage in section)])
    break_costs = np.array([0, *(passage.break_cost for passage in section)])
    ideal = max(read[-1], 1) / pages
    starts, cheapest = np.array([0]), np.array([0.0])
    previous: list[dict[int, int]] = []
    even = 0
    for page in range(1, pages + 1):
        latest = len(section) - (pages - page)
        even = min(max(int(read.searchsorted(math.floor(page * ideal))), even + 1), latest)
        even = latest if page == pages else even
        ends = np.arange(max(even - _REACH, page), min(even + _REACH, latest) + 1)
        lengths = read[ends, None] - read[starts]  # ends × starts
        costs = cheapest + _UNEVENNESS * (lengths / ideal - 1) ** 2
        costs[ends[:, None] <= starts] = np.inf
        previous.append(dict(zip(ends.tolist(), starts[costs.argmin(1)].tolist(), strict=True)))
        starts, cheapest = ends, costs.min(1) + break_costs[ends]
    breaks = [len(section)]
    for start_of in reversed(previous):
        breaks.append(start_of[breaks[-1]])
    return breaks[::-1]


def passages(section: str, language: str = "en") -> list[Passage]:
    """Cut `section` wherever a page could end. The passages, joined, are exactly `section`."""
    cuts = [cut for paragraph in _PARAGRAPH.findall(section) for cut in _cuts(paragraph, language)]
    return [
        Passage(text, prose.word_count(text), cost - _scene_change(text.rstrip(), following))
        for (text, cost), (following, _) in pairwise([*cuts, ("", 0.0)])
    ]


def _cuts(paragraph: str, language: str) -> Iterator[tuple[str, float]]:
    """A paragraph's passages, each with what the layout says of a break after it."""
    lines = _LINE.findall(paragraph)
    *inner, last = [
        piece
        for line in lines
        for piece in ([line] if len(lines) > 1 and _is_short(line) else _pieces(line, language))
    ]
    mid_speech = False
    for text in inner:
        for quote in _QUOTE.finditer(text):
            mid_speech = quote["opens"] is not None
        if prose.ends_sentence(text):
            yield text, _SENTENCE_END + _MID_SPEECH * mid_speech + _MID_STANZA * text.endswith("\n")
        else:
            is_pause = text.endswith("\n") or not text.rstrip()[-1:].isalnum()
            yield text, _PAUSE if is_pause else _MID_PHRASE
    if last.endswith("\n\n\n"):
        yield last, _SCENE_END
    elif not inner and len(last) < 60 and last.rstrip()[-1:].isalnum():
        yield last, _PAUSE  # a heading belongs with what follows it
    else:
        yield last, _PARAGRAPH_END if prose.ends_sentence(last) or len(lines) > 1 else _LEAD_IN


def _is_short(line: str) -> bool:
    return len(line) <= LONGEST_LINE and prose.word_count(line) <= _LONG_SPEECH


def _pieces(line: str, language: str) -> Iterator[str]:
    for whole in prose.sentences(line, language):
        # A quotation comes whole, but a long speech may need more than one page.
        is_long = len(whole.split()) > _LONG_SPEECH
        for sentence in _STOP_IN_SPEECH.findall(whole) if is_long else [whole]:
            if prose.word_count(sentence) <= ENORMOUS:
                yield sentence
            else:
                for clause in _CLAUSE_END.split(sentence):
                    yield from _FEW_WORDS.findall(clause)


def _scene_change(before: str, after: str) -> float:
    """How strongly the wording says that a new scene starts between two sentences.

    The weights are log odds, fitted on the tuning half of benchmarks/page_breaks.py's tales.
    """
    was_speech = before.endswith(prose.CLOSING_QUOTES)
    talk_is_over = was_speech and not after.startswith(prose.OPENING_QUOTES)
    return (
        0.7 * bool(_TIME_PASSES.match(after))
        + 0.5 * bool(_SETS_A_SCENE.match(after))
        - 0.8 * bool(_CARRIES_ON.match(after))
        + 0.9 * talk_is_over
        - 0.3 * ("?" in before[-2:])
    )
