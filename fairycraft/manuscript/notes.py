"""Art notes: in brackets, or on lines of their own such as “Illustration: …”."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from fairycraft.book import prose
from fairycraft.manuscript.document import Gap, Line, give, paragraph_from
from fairycraft.manuscript.fields import field_of, is_credit
from fairycraft.manuscript.lines import WIDE
from fairycraft.manuscript.styled import Styled

_PICTURE = (
    r"art(?:work)?|illos?|illus?\.?|illustr\w+|ilustra\w+|pictures?|pic|images?|imagen|visuals?"
    r"|drawing|photo|bild|dibujo|dessin|afbeelding|иллюстрация|插[图圖畫]|画面|挿絵|イラスト"
)
_KIND = r"notes?|ideas?|suggestions?|descriptions?|prompts?|directions?|brief|concept|cues?"
ART = (
    rf"(?:(?:suggested|possible|optional|spot|spread|page|full[- ]page) )?(?:{_PICTURE})"
    rf"(?:['’]s)?(?: (?:{_KIND}))?(?: \d+)?"
    r"|(?!book |story |character )[a-z]+ (?:description|prompt)"
    r"|notes? (?:to|for) (?:the )?(?:illustrator|artist)|nota (?:de|para) \w+(?: ilustrador)?"
)
TEXT = r"(?:(?:story|page) )?text[eo]?|words|narration|文字"

_WORDLESS = r"(?:wordless|no (?:text|words))(?: (?:double[- ]page )?(?:spread|page))?"
_LAYOUT = rf"{_WORDLESS}|(?:double[- ]|full[- ])?(?:page[- ])?spread|single page|spot|vignette"
_BULLET = r"(?:[-*+•] |[^\w\s\"“'‘(\[]{1,3} ?)?"
_COLON = r"(?: ?\([^()]{1,30}\))? ?(?:[:：]|[-–—]+ )\s*"
# Round brackets are also the story's own, so they need a surer heading.
_OPENING = re.compile(
    rf"[\[({{<【（]{{1,2}} ?(?:(?:{ART}|{_LAYOUT}){_COLON}|(?:art|illo|illustration) note\b[ ,.]*"
    rf"|(?={_WORDLESS} ?[,;.]|(?:picture|illustration|drawing) (?:of|shows)\b))"
    rf"|[\[{{](?:note|scene){_COLON}|(?:[\[{{]|^\()(?:{ART}|{_LAYOUT})\.?(?=[\])}}])",
    re.I,
)
_FIELD = re.compile(
    rf"{_BULLET}(?:(?P<note>{ART}|(?P<layout>{_WORDLESS}))|(?P<text>{TEXT})"
    rf"|(?:left|right)(?:(?:[- ]hand)? page|(?=:))|verso|recto)(?:(?P<colon>{_COLON})|$)",
    re.I,
)
_LATER_FIELD = re.compile(rf"(?<=[.!?…\"”] )(?:{ART}):", re.I)
_ONLY_LAYOUT = re.compile(rf"\W*(?:{_LAYOUT}|none|n/a)?\W*", re.I)
_SPREAD = re.compile(
    r"^\W*spread\b|\b(?:wordless|double|full|wide|tall|page|whole|the|a) spread\b", re.I
)
_BRACKETED = re.compile(r"(?:^|(?<=[.!?…\"”] ))\[(?=[^\[\]]*(?:\]\.?)?$)")
_CLOSERS = dict(zip("[({<【（", "])}>】）", strict=True))
_MOST_BRACKETS = 200
_LONGEST_NOTE = 15  # lines


def with_bracketed_notes(lines: Sequence[Line], any_brackets: bool) -> list[Line]:
    """Each note follows the line that it was in. With `any_brackets`, it needs no heading."""
    found: list[Line] = []
    waiting = list(reversed(lines))
    while waiting:
        line = waiting.pop()
        taken = _take_note(line, waiting, any_brackets) if _may_hold_notes(line) else None
        if taken is None:
            found.append(line)
            continue
        before, note, after = taken
        rest = before.strip() + Styled.of(" " * after.plain[:1].isspace()) + after.strip()
        if prose.words(rest.plain):  # which may hold another note
            waiting += [replace(note, gap=Gap.WRAP), replace(line, text=rest.strip())]
        else:
            found.append(replace(note, gap=line.gap))
    return found


def _may_hold_notes(line: Line) -> bool:
    """Each note copies its line, so a line with hundreds would take minutes."""
    return line.is_story and sum(map(line.plain.count, _CLOSERS)) <= _MOST_BRACKETS


def _take_note(
    line: Line, waiting: list[Line], any_brackets: bool
) -> tuple[Styled, Line, Styled] | None:
    """What stands before a note, the note, and what stands after it, perhaps lines later."""
    named = _OPENING.search(line.plain)
    opening = named or (_BRACKETED.search(line.plain) if any_brackets else None)
    if opening is None:
        return None
    ahead = list(takewhile(lambda one: one.is_story, waiting[: -_LONGEST_NOTE - 1 : -1]))
    whole = "\n".join(one.plain for one in (line, *ahead))
    end = _closing(whole, opening.start())
    words = whole[opening.end() : end or len(line.text)].replace("\n", " ").strip()
    if not named and (end is None or prose.word_count(words) < 2):
        return None
    used = whole.count("\n", 0, end) if end else 0
    del waiting[len(waiting) - used :]
    last = [line, *ahead][used].text
    after = last[end - whole.rfind("\n", 0, end) :] if end else Styled()
    is_doubled = opening[0][1:2] == opening[0][0]
    return (
        line.text[: opening.start()],
        _note(words[: -1 if is_doubled else None], opening[0]),
        after,
    )


def _closing(text: str, start: int) -> int | None:
    depth, opener = 0, text[start]
    for place in range(start, len(text)):
        depth += (text[place] == opener) - (text[place] == _CLOSERS[opener])
        if not depth:
            return place
    return None


def _note(words: str, heading: str = "") -> Line:
    spread = "spread" in heading.lower() or _SPREAD.search(words) is not None
    wordless = re.search(_WORDLESS, f"{heading} {words[:30]}", re.I) is not None
    text = Styled.of("" if _ONLY_LAYOUT.fullmatch(words) else words)
    return Line(text, "note", spread=spread, wordless=wordless)


def with_note_fields(lines: Sequence[Line]) -> list[Line]:
    """Read a page written as “Text: …” and “Illustration: …”, as chatbots write them."""
    lines = _with_headings_as_labels([part for line in lines for part in _fields_apart(line)])
    fields = {at: found for at, line in enumerate(lines) if (found := _field(line))}
    # A lone “Words:”, “Left:” or “Drawing” is the story's own.
    is_habit = len(fields) > 1
    fields = {at: one for at, one in fields.items() if is_habit or _is_sure(one)}
    names_texts = any(one["text"] for one in fields.values())
    if names_texts:
        fields = _without_sides_in_notes(lines, fields)
    texts: list[list[Line]] = []
    for place, field in fields.items():
        value = _value(lines, place, fields, may_run_on=bool(field["note"]) and not names_texts)
        if field["note"]:
            note = _note(" ".join(line.plain for line in value), field[0])
            give("label", value)
            lines[place] = replace(note, gap=lines[place].gap)
        elif value and (field["text"] or names_texts):
            texts.append(value)
    _unquote(texts)
    if len(texts) > 1:
        _drop_page_titles(lines, {id(value[0]) for value in texts})
    return lines


def _with_headings_as_labels(lines: list[Line]) -> list[Line]:
    """Where no page is numbered, a heading over a “Text:” stands for one, whatever it says."""
    heads, head = [], None
    for line in lines:
        if line.role == "heading" and not _field(line):
            head = line
        elif head and _names_text(line):
            heads.append(head)
            head = None
    if len(heads) < 2 or any(line.number for line in lines):
        return lines
    pages = (head for head in heads if field_of(head) not in ("blurb", "about_author"))
    labels = {id(head): Line(role="page", number=n) for n, head in enumerate(pages, 1)}
    return [one for line in lines for one in (labels.get(id(line)), line) if one]


def _without_sides_in_notes(
    lines: Sequence[Line], fields: dict[int, re.Match[str]]
) -> dict[int, re.Match[str]]:
    """A note may describe the “Left:” and the “Right:” of its picture."""
    noted = {
        at + offset
        for at, field in fields.items()
        if field["note"]
        for offset, _ in enumerate(
            takewhile(lambda line: not _names_text(line), paragraph_from(lines, at))
        )
    }
    return {at: one for at, one in fields.items() if one["note"] or at not in noted}


def _names_text(line: Line) -> bool:
    return bool((field := _field(line)) and field["text"])


def _field(line: Line) -> re.Match[str] | None:
    if not line.is_story or is_credit(line.plain) or not (field := _FIELD.match(line.plain)):
        return None
    is_heading = line.role == "heading" or line.text.is_all(lambda style: style.bold)
    return field if field["colon"] or field["layout"] or is_heading else None


def _is_sure(field: re.Match[str]) -> bool:
    return bool(field["layout"] or (field["note"] and field["colon"]))


def _fields_apart(line: Line) -> Iterator[Line]:
    """Both fields may be on one line."""
    later = _LATER_FIELD.search(line.plain) if line.is_story else None
    if later and (_FIELD.match(line.plain) or later[0][0].isupper()):
        yield replace(line, text=line.text[: later.start()].strip())
        yield Line(line.text[later.start() :], gap=Gap.WRAP)
    else:
        yield line


def _value(
    lines: list[Line], place: int, fields: dict[int, re.Match[str]], may_run_on: bool
) -> list[Line]:
    """Take a field's name off its line, and give the lines that it introduces.

    With `may_run_on`, the story may go on right under it, with nothing to say so.
    """
    line = lines[place]
    line.text, line.role, line.indent = line.text[fields[place].end() :], "text", 0
    if _ONLY_LAYOUT.fullmatch(line.plain):
        is_empty, line.role = not line.plain and not fields[place]["layout"], "label"
        place += 1
        if not is_empty or place == len(lines) or place in fields or not lines[place].is_story:
            return []
    value = paragraph_from(lines, place)
    for count, one in enumerate(value[1:], 1):
        is_over = may_run_on and not one.plain[0].islower() and len(value[count - 1].text) < WIDE
        if place + count in fields or is_over:
            return value[:count]
    return value


def _unquote(texts: Sequence[Sequence[Line]]) -> None:
    """Quotation marks round every page's words are not speech."""
    wholes = (" ".join(line.plain for line in value) for value in texts)
    if len(texts) > 1 and all(re.fullmatch(r'["“][^"“”]+["”]', whole) for whole in wholes):
        for value in texts:
            value[0].text = value[0].text[1:]
            value[-1].text = value[-1].text[:-1]
        give("label", (line for value in texts for line in value if not line.text.strip()))


def _drop_page_titles(lines: Sequence[Line], texts: set[int]) -> None:
    """On a page that names its own text, a title or an aside above that is no part of it."""
    for place in (at for at, line in enumerate(lines) if line.number):
        page = takewhile(lambda line: line.role != "page", lines[place + 1 : place + _LONGEST_NOTE])
        story = [line for line in page if line.is_story]
        above = list(takewhile(lambda line: id(line) not in texts, story))
        if len(above) < len(story):
            give("remark", filter(_is_aside, above))


def _is_aside(line: Line) -> bool:
    return not line.plain.endswith(".") or line.text.is_all(lambda style: style.italic)
