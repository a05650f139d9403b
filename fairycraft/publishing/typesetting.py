"""Breaking words into lines. Verse keeps its lines, indents and stanzas."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, count, groupby, islice, pairwise
from typing import Literal, NamedTuple

import regex

from fairycraft.book.language import is_rtl
from fairycraft.book.model import Run
from fairycraft.book.prose import SMALL_WORDS, ends_sentence
from fairycraft.book.punctuation import curled
from fairycraft.publishing import fonts
from fairycraft.publishing.document import Align, Box, Line, Span, TextFrame
from fairycraft.publishing.phrasing import line_ends

_LEADING, _DISPLAY_LEADING, _TALL_SCRIPT = 1.42, 1.06, 0.26
_STANZA_GAP, _TRANSLATION_GAP, _INDENT = 0.7, 0.9, 0.4  # in ems
_TRANSLATION_SCALE = 0.85
_LOUD_IN_A_LINE, _LOUD_LINE, _LOUD_PAGE = 1.3, 3.0, 4.0
_SHORT_LINE, _LONGEST_VERSE = 60, 84  # letters
_FEW_LINES, _MOST_CENTRED = 8, 3
_SMALL_WORD_SCALE = 0.66

_UNPRINTED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_NEW_LINE = re.compile(r"\r\n|[\r\v\f\x85\u2028\u2029]")
_TALL = regex.compile(r"[^\P{L}\p{Latin}\p{Greek}\p{Cyrillic}]")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}。、，！？」』]"
_NEVER_FIRST = r"[\s\p{M}\p{lb=CL}\p{lb=CP}\p{lb=EX}\p{lb=IS}\p{lb=NS}\p{lb=CJ}\p{Pf}]"
_MAY_BREAK = regex.compile(
    rf"(?:(?<= )|(?<=\w[-–—])(?=\w)|(?<={_UNSPACED})|(?<![\p{{Ps}}\p{{Pi}}])(?={_UNSPACED}))"
    rf"(?<!« )(?!{_NEVER_FIRST})"
)


def tidy(text: str) -> str:
    """Without control codes, trailing spaces or runs of empty lines. Verse keeps its shape."""
    lines = _printable(text).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()


@dataclass(frozen=True)
class Text:
    """What goes in one frame."""

    runs: tuple[Run, ...]
    family: str
    language: str
    translation: str = ""
    second_language: str = ""
    is_title: bool = False
    title_scale: float = 1  # of the size that it is set at
    has_small_words: bool = False  # as a cover sets the “and the” of its title
    in_verse: bool = False  # the book is, so a stanza need not look like verse by itself

    def __bool__(self) -> bool:
        return bool(_typed_lines(self))

    @property
    def is_loud(self) -> bool:
        """Whether it is all sound words."""
        return all(run.big or not any(map(str.isalnum, run.text)) for run in self.runs)

    def saying(self, words: str, italic: bool = False, is_title: bool = False) -> "Text":
        """Other words, in the same typeface and language."""
        run = Run(text=words, italic=italic)
        return Text((run,), self.family, self.language, is_title=is_title)


class _Word(NamedTuple):
    """What lies between two places where a line may break. Sizes and widths are in ems."""

    spans: tuple[Span, ...]
    width: float
    space: float  # after it


class _TypedLine(NamedTuple):
    words: tuple[_Word, ...]
    indent: float
    before: float
    is_verse: bool
    is_tall: bool
    rtl: bool
    is_translation: bool


@dataclass(frozen=True)
class Passage:
    """Text at a type size, in a column no wider than `measure`."""

    text: Text
    size: float
    measure: float

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        return tuple(self._lines())

    @property
    def height(self) -> float:
        return _height(self.lines)

    @property
    def keeps_its_lines(self) -> bool:
        """Whether no line of verse has to wrap, and no word to break."""
        return _least_measure(self.text) * self.size <= self.measure

    def fits(self, height: float) -> bool:
        depths = accumulate(line.before + line.height for line in self._lines())
        return self.keeps_its_lines and all(depth <= height for depth in depths)

    @property
    def is_brief(self) -> bool:
        """Whether it is few enough lines, or whole enough ones, to be read easily when centred."""
        lines = [line for line in self.lines if not line.is_translation]
        return len(lines) <= _MOST_CENTRED or len(self.lines) == len(_typed_lines(self.text))

    def within(self, room: Box, down: float = 0.5, prose: Align | None = None) -> TextFrame:
        """Verse is centred as a block. Display type, and brief prose unless told, by the line."""
        typed = _typed_lines(self.text)
        align = prose or ("center" if self.is_brief else "start")
        if any(_is_loud(_spans_of(line)) for line in typed):
            align = "center" if self.is_brief else align
        elif any(line.is_verse for line in typed):
            align = "start"
        lines = self.lines
        if len(lines) <= _FEW_LINES:
            choices = (tuple(self._lines(spare)) for spare in (1, 0))
            lines = next((one for one in choices if _height(one) <= room.height), lines)
        return framed(lines, self.size, room, down, align)

    def _lines(self, spare: int | None = None) -> Iterator[Line]:
        """With `spare`, paragraphs are broken by their sense, and may take that many lines more."""
        typed = _typed_lines(self.text)
        for line, following in zip(typed, (*typed[1:], None), strict=False):
            room = self.measure / self.size
            indent = line.indent if line.indent < room / 2 else 0
            rows = list(_wrapped(line.words, room - indent, self.text.family))
            if spare is not None and rows[1:]:
                rows = _phrased(rows, room - indent, 0 if self.text.is_title else spare)
            for index, words in enumerate(rows):
                ending: Literal["", " ", "\n", "\n\n"] = " " if words[-1].space else ""
                if index == len(rows) - 1:
                    ending = "\n\n" if not following or following.before else "\n"
                before = 0 if index else line.before
                yield self._line(line._replace(indent=indent, before=before), words, ending)

    def _line(
        self, typed: _TypedLine, words: Sequence[_Word], ending: Literal["", " ", "\n", "\n\n"]
    ) -> Line:
        alike = groupby((span for word in words for span in word.spans), lambda span: span[1:])
        spans = [
            Span("".join(span.text for span in run), look[0] * self.size, *look[1:])
            for look, run in alike
        ]
        spans[-1] = spans[-1]._replace(text=spans[-1].text.rstrip(" "))
        leading = _TALL_SCRIPT * typed.is_tall
        return Line(
            spans=tuple(spans),
            width=(typed.indent + _width(words)) * self.size,
            height=max(
                one.size * (leading + (_DISPLAY_LEADING if one.display else _LEADING))
                for one in spans
            ),
            before=typed.before * self.size,
            indent=typed.indent * self.size,
            rtl=typed.rtl,
            language=self.text.second_language if typed.is_translation else self.text.language,
            is_translation=typed.is_translation,
            ending=ending,
        )


def framed(lines: Sequence[Line], size: float, room: Box, down: float, align: Align) -> TextFrame:
    width = max((line.width for line in lines), default=0)
    box = room.holding(width, _height(lines), down)
    return TextFrame(box, room, tuple(lines), size, align)


def largest(text: Text, room: Box, most: float, least: float) -> Passage | None:
    """At the largest whole size that fits."""
    passages = (
        Passage(text, size, room.width) for size in range(round(most), round(least) - 1, -1)
    )
    return next((passage for passage in passages if passage.fits(room.height)), None)


def shrunk(text: Text, room: Box, size: float) -> Passage:
    """At `size`, or as much smaller as it takes to fit."""
    passages = (Passage(text, size * 0.95**step, room.width) for step in count())
    return next(passage for passage in passages if passage.fits(room.height))


def flowed(lines: Sequence[Line], heights: Iterable[float]) -> Iterator[Sequence[Line]]:
    """In columns of those heights, each ending with a sentence if one ends near its foot."""
    start = 0
    for height in heights:
        if start == len(lines):
            return
        end, depth = start + 1, lines[start].height
        while end < len(lines) and (depth := depth + _height(lines[end : end + 1])) <= height:
            end += 1
        if end < len(lines):
            near = range(end, start + round(0.7 * (end - start)), -1)
            end = next((at for at in near if ends_sentence(lines[at - 1].text)), end)
        yield [lines[start]._replace(before=0), *lines[start + 1 : end]]
        start = end


def mostly_verse(texts: Iterable[str]) -> bool:
    stanzas = [one.split("\n") for text in texts if text for one in tidy(text).split("\n\n")]
    return 2 * sum(map(_is_verse, stanzas)) > len(stanzas)


def weight_of(span: Span) -> int:
    return fonts.DISPLAY_WEIGHT if span.display else fonts.BOLD if span.bold else fonts.REGULAR


def _height(lines: Iterable[Line]) -> float:
    return sum(line.before + line.height for line in lines)


def _width(words: Sequence[_Word]) -> float:
    return sum(word.width + word.space for word in words) - words[-1].space


@lru_cache(maxsize=4000)
def _least_measure(text: Text) -> float:
    """A word too long for any page does not count: it has to break."""
    widths = [0.0]
    for line in _typed_lines(text):
        widths += [word.width for word in line.words if len(word.spans[0].text) <= 24]
        widths += [line.indent + _width(line.words)] * line.is_verse
    return max(widths) + 1e-6


def _wrapped(words: Iterable[_Word], room: float, family: str) -> Iterator[list[_Word]]:
    row: list[_Word] = []
    used = 0.0
    for whole in words:
        for word in [whole] if whole.width <= room else _letters_of(whole, family):
            if row and used + word.width > room:
                yield row
                row, used = [], 0
            row.append(word)
            used += word.width + word.space
    yield row


def _phrased(rows: list[list[_Word]], room: float, spare: int) -> list[list[_Word]]:
    words = [word for row in rows for word in row]
    texts = ["".join(span.text for span in word.spans).rstrip() for word in words]
    widths, spaces = [word.width for word in words], [word.space for word in words]
    ends = line_ends(texts, widths, spaces, range(len(rows), len(rows) + spare + 1), room)
    return [words[start:end] for start, end in pairwise([0, *ends])] or rows


def _letters_of(word: _Word, family: str) -> Iterator[_Word]:
    for span in word.spans:
        for before, letter in pairwise(["", *regex.findall(r"\X *", span.text)]):
            first, both = (
                _word([span._replace(text=one)], family) for one in (before, before + letter)
            )
            kerned = both.width - first.width - first.space
            yield _Word((span._replace(text=letter),), kerned, both.space)


@lru_cache(maxsize=4000)  # after an edit, the other pages need no new measuring
def _typed_lines(text: Text) -> tuple[_TypedLine, ...]:
    own = list(_lines_of(text.runs, text, False))
    # Only Latin, Greek and Cyrillic have italics.
    second = Run(text=text.translation, italic=not _TALL.search(text.translation))
    translated = list(_lines_of([second], text, True))
    if own and translated:
        translated[0] = translated[0]._replace(before=_TRANSLATION_GAP)
    return (*own, *translated)


def _lines_of(runs: Sequence[Run], text: Text, is_translation: bool) -> Iterator[_TypedLine]:
    language = text.second_language if is_translation else text.language
    letters = iter(curled("".join(run.text for run in runs), language))
    rows: list[list[Span]] = [[]]
    for run in runs:
        words = "".join(islice(letters, len(run.text)))
        for index, part in enumerate(_printable(words).split("\n")):
            rows += [[]] * bool(index)
            rows[-1].append(Span(part, 1, run.italic, run.bold, run.big or text.is_title))
    is_all_loud = text.is_loud
    stanzas = (list(run) for is_full, run in groupby(rows, _has_letters) if is_full)
    for number, stanza in enumerate(stanzas):
        typed = ["".join(span.text for span in row).rstrip() for row in stanza]
        is_verse = _is_verse(typed, text.in_verse)
        for index, (row, plain) in enumerate(zip(stanza, typed, strict=True)):
            loud = _LOUD_PAGE if is_all_loud else _LOUD_LINE if _is_loud(row) else _LOUD_IN_A_LINE
            sizes = (
                _TRANSLATION_SCALE if is_translation else 1,
                text.title_scale if text.is_title else loud,
            )
            rtl = _is_rtl(plain, is_rtl(language))
            spans = [_styled(span, sizes[span.display], rtl) for span in row]
            spans = list(_with_small_words(spans)) if text.has_small_words else spans
            yield _TypedLine(
                words=tuple(_words_of(spans, plain, text.family)),
                indent=_INDENT * (len(plain) - len(plain.lstrip())),
                before=_STANZA_GAP * (number > 0 and index == 0),
                is_verse=is_verse,
                is_tall=bool(_TALL.search(plain)),
                rtl=rtl,
                is_translation=is_translation,
            )


def _styled(span: Span, size: float, rtl: bool) -> Span:
    """Scripts that run right to left show emphasis by weight, and never lean."""
    if span.display:
        return Span(span.text, size, display=True)
    return Span(span.text, size, span.italic and not rtl, span.bold or (span.italic and rtl))


def _with_small_words(spans: Iterable[Span]) -> Iterator[Span]:
    for span in spans:
        for word in re.findall(r"\S+ *| +", span.text):
            scale = _SMALL_WORD_SCALE if word.strip() in SMALL_WORDS else 1
            yield span._replace(text=word, size=span.size * scale)


def _spans_of(line: _TypedLine) -> list[Span]:
    return [span for word in line.words for span in word.spans]


def _words_of(spans: Sequence[Span], plain: str, family: str) -> Iterator[_Word]:
    first = len(plain) - len(plain.lstrip())
    breaks = (found.start() for found in _MAY_BREAK.finditer(plain, first + 1))
    starts = list(accumulate((len(span.text) for span in spans), initial=0))
    at = 0
    for start, end in pairwise(dict.fromkeys((first, *breaks, len(plain)))):
        parts = []
        while at < len(spans) and starts[at] < end:
            if part := spans[at].text[max(0, start - starts[at]) : end - starts[at]]:
                parts.append(spans[at]._replace(text=part))
            at += 1
        at -= 1
        yield _word(parts, family)


def _word(spans: Sequence[Span], family: str) -> _Word:
    def width(span: Span, letters: str) -> float:
        face = fonts.DISPLAY if span.display else family
        return span.size * fonts.width_of(letters, face, weight_of(span), span.italic)

    last = spans[-1]
    space = width(last, last.text[len(last.text.rstrip(" ")) :])
    return _Word(tuple(spans), sum(width(span, span.text) for span in spans) - space, space)


def _is_verse(lines: Sequence[str], presumed: bool = False) -> bool:
    """Prose may have a sentence to a line too, but those are long, and do not rhyme."""
    longest = max(sum(1 + (unicodedata.east_asian_width(c) == "W") for c in one) for one in lines)
    if len(lines) < 2 or longest > _LONGEST_VERSE:
        return False
    endings = {regex.sub(r"\W", "", line.casefold())[-2:] for line in lines}
    runs_on = not all(map(ends_sentence, lines[:-1]))
    return presumed or longest <= _SHORT_LINE or runs_on or len(endings) < len(lines)


def _has_letters(row: Sequence[Span]) -> bool:
    return any(span.text.strip() for span in row)


def _is_loud(row: Sequence[Span]) -> bool:
    return any(span.display for span in row) and all(
        span.display or not any(map(str.isalnum, span.text)) for span in row
    )


def _is_rtl(text: str, otherwise: bool) -> bool:
    """A line in mixed scripts runs as its language does."""
    ways = {way != "L" for way in map(unicodedata.bidirectional, text) if way in ("L", "R", "AL")}
    return ways.pop() if len(ways) == 1 else otherwise


def _printable(text: str) -> str:
    return _UNPRINTED.sub("", _NEW_LINE.sub("\n", text)).replace("\t", "    ")
