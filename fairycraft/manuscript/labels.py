"""Finding the labels with which a writer numbers pages, and telling them from a story's numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from fairycraft.manuscript.document import Line

# “Página 1” and “Día 1” have one shape, so only the word can tell a label from a heading.
PAGE = (
    r"pages?|pgs?|pp|(?:double[- ])?(?:page[- ])?spreads?|double[- ]page|(?:doble )?p[aáà]ginas?"
    r"|p[aáà]gs?|pagin[eăi]|(?:doppel)?seiten?|bladzijden?|blz|sivut?|stron[ay]|str[aá]n(?:k?a|ica)"
    r"|sayfa|halaman|trang|pahina|ukurasa|tudalen|leathanach|puslapis|lappuse|lehekülg|paj"
    r"|страниц[аы]|стр|сторінка|σελίδα|עמוד|(?:ال)?صفح[ةهہ]|पृष्ठ|पेज|পৃষ্ঠা|பக்கம்|หน้า"
    r"|ページ|페이지|[页頁]"
)
_PERHAPS_PAGE = r"p|s|str|sid(?:e|er|a|an|or)|oldal|쪽"  # these mean other things too
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_SPELLED = {
    word: number
    for words in (
        f"{_UNITS} {_TEENS}",
        "uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
        "un deux trois quatre cinq six sept huit neuf dix onze douze",
        "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
        "一 二 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 十八 十九 二十",
    )
    for number, word in enumerate(words.split(), 1)
} | {
    f"{tens} {unit}".strip(): 10 * ten + number
    for ten, tens in enumerate(("twenty", "thirty", "forty"), 2)
    for number, unit in enumerate(("", *_UNITS.split()))
}
_NUMBER = "|".join(
    [r"\d{1,4}", *(word.replace(" ", "[- ]") for word in sorted(_SPELLED, key=len, reverse=True))]
)
_WORD = rf"(?P<word>(?P<sure>{PAGE})|{_PERHAPS_PAGE})"
_NUMBERS = (
    rf"(?P<number>{_NUMBER})"
    rf"(?:(?: ?(?:--|[-–—/&+,]) ?| (?:and|to|y|et|und|e) )(?P<last>{_NUMBER})"
    rf"| (?:of|de) (?:{_NUMBER}))?"
)
_ASIDE = rf"(?:[ ,:/–—-]{{0,3}}[(\[]?(?:{PAGE}|p)\.? ?\d[-–—/&\d ]{{0,9}}(?<=\d)[)\]]?)?"
_OPEN = r"(?:\d{1,2}\. )?(?:[^\w\"“'‘«]|_){0,40}"  # brackets, rules, a bullet or an emoji
_CLOSE = r"(?:[-–—=*~\])>}】:：. ]*$|(?P<lead>[:\]).] +|[：】]| ?[-–—|]{1,2} +|—| (?=[\[(]))(?=\S))"
_NAMED = (
    re.compile(rf"{_OPEN}{_WORD}(?:[.:]? ?#?(?=\d)|\.? ){_NUMBERS}{_ASIDE}{_CLOSE}", re.I),
    re.compile(
        rf"{_OPEN}第? ?{_NUMBERS}\.? ?(?P<word>(?P<sure>[页頁]|ページ|페이지)|쪽|oldal|sayfa)"
        + _CLOSE,
        re.I,
    ),
)
_SIGNED = re.compile(
    r"(?P<open>[-–—=~\[(<{#§]{0,9}) ?(?P<number>\d{1,4})(?: ?[-–—/] ?(?P<last>\d{1,4}))?"
    r" ?(?P<close>[-–—=~\])>}]{0,9})(?:[:.]?$|(?<=\]):? +)"
)
_BARE = re.compile(r"(?P<number>\d{1,4})(?:[-–](?P<last>\d{1,4}))?(?:[.):]?$|[.):] +)")
_SPREAD = re.compile(r"spread|double|doble|doppel", re.I)
_PAGE_MARK = re.compile(
    r"##|[-#=*\[(< ]{0,40}(?:page[- ](?:break|turn)|(?:new|next) page)[-=*\])>:. ]*"
    r"|[\[(]turn(?: the)?(?: page)?[\])]",
    re.I,
)
_SCENE_MARK = re.compile(r"[#⁂]|(?:[-*_=~•] *){3,}")
_NUMBERED = re.compile(r"(\D{0,20}?)(\d{1,4})\b")


@dataclass(frozen=True)
class Label:
    number: int
    rest: str  # the story that follows on the same line
    form: str  # what the labels of one run share
    is_sure: bool = False  # even without a run
    spread: bool = False


def with_breaks(lines: Sequence[Line], bare_numbers: bool) -> list[Line]:
    """The lines, with each typed page label and each typed break made into a mark."""
    typed = [line.plain if line.is_story else "" for line in lines]
    found = _find(typed) or (_in_runs(_each(_bare, typed)) if bare_numbers else {})
    marked: list[Line] = []
    for place, line in enumerate(lines):
        if label := found.get(place):
            marked.append(Line(role="page", number=max(label.number, 1), spread=label.spread))
            if label.rest:
                marked.append(replace(line, text=line.text[-len(label.rest) :], indent=0))
        elif _SCENE_MARK.fullmatch(typed[place]):
            marked.append(Line(role="scene"))
        else:
            marked.append(Line(role="page") if _PAGE_MARK.fullmatch(typed[place]) else line)
    return marked


def in_cell(text: str) -> Label | None:
    """The label that is all of a table's cell, where a bare number is one too."""
    label = _named(text) or _bare(text) or _signed(text)
    return None if label is None or label.rest else label


def opens_a_count(lines: Sequence[Line]) -> bool:
    """Whether the first line is “Day 1” with “Day 2” to come, or “1 Duck” with “2 Ducks”."""
    first, *others = (_NUMBERED.match(line.plain) for line in lines)
    if first is None or int(first[2]) != 1:
        return False
    return any(other and other[1] == first[1] and int(other[2]) == 2 for other in others)


def _find(typed: Sequence[str]) -> dict[int, Label]:
    """The page labels, by their places. Signs count only where no word is used."""
    named = _each(_named, typed)
    found = {place: label for place, label in named.items() if label.is_sure} | _in_runs(named)
    if found:
        return found
    signed = _each(_signed, typed)
    # Numbers with nothing between them are a count.
    if any(place + 1 in signed and not label.rest for place, label in signed.items()):
        return {}
    return _in_runs(signed)


def _each(read: Callable[[str], Label | None], typed: Sequence[str]) -> dict[int, Label]:
    return {place: label for place, line in enumerate(typed) if (label := read(line))}


def _value(figure: str | None) -> int:
    figure = (figure or "").casefold().replace("-", " ")
    return int(figure) if figure.isdecimal() else _SPELLED.get(figure, 0)


def _bare(line: str) -> Label | None:
    match = _BARE.match(line)
    return match and Label(
        int(match["number"]), line[match.end() :], "", spread=bool(match["last"])
    )


def _named(line: str) -> Label | None:
    match = _NAMED[0].match(line) or _NAMED[1].match(line)
    if match is None:
        return None
    number = _value(match["number"])
    lead = (match["lead"] or "").strip()
    is_plain = not lead or (lead in ":]" and match["number"].isdecimal())
    form = match["word"].casefold().removesuffix("s")
    spread = _value(match["last"]) == number + 1 or _SPREAD.search(match[0]) is not None
    return Label(number, line[match.end() :], form, bool(match["sure"]) and is_plain, spread)


def _signed(line: str) -> Label | None:
    match = _SIGNED.match(line)
    if match is None:
        return None
    number, rest = int(match["number"]), line[match.end() :]
    is_pair = match["last"] is not None and int(match["last"]) == number + 1
    is_marked = bool(match["open"] and match["close"]) or match["open"] in ("#", "§")
    if match["last"] is None:
        fits = is_marked and not rest  # “[1] …” is a note, and a bare “1” may be the story
    else:
        fits = is_pair and (is_marked or number % 2 == 0)  # facing pages, not “1-2, buckle my shoe”
    return Label(number, rest, match["open"][:1], spread=is_pair) if fits else None


def _in_runs(labels: dict[int, Label]) -> dict[int, Label]:
    """Those of one form whose numbers mostly rise: a writer may well repeat one by mistake."""
    numbers: defaultdict[str, list[int]] = defaultdict(list)
    for label in labels.values():
        numbers[label.form].append(label.number)
    rising = {
        form
        for form, run in numbers.items()
        if 2 * sum(before < after for before, after in pairwise(run)) >= len(run)
    }
    return {place: label for place, label in labels.items() if label.form in rising}
