"""Parting a story from what stands before it: address, title, byline, dedication and imprint."""

import re
from collections.abc import Sequence
from itertools import takewhile

from fairycraft.book import prose
from fairycraft.manuscript import contacts, fields, labels
from fairycraft.manuscript.document import Gap, Line, give, paragraph_from, plain_text
from fairycraft.manuscript.lines import LONGEST_LINE, WIDE
from fairycraft.manuscript.styled import Styled

CHAPTER = re.compile(
    r"(?:chapter|part) (?:\d+|[ivxlc]+|one|two|three|four|five|six|seven|eight|nine|ten)"
    r"(?:\.?$|[.:]? ?[-–—.:])|(?-i:[IVX]+\.?|\d+\.?)$",
    re.I,
)

_FRONT_PAGE = re.compile(
    r"\W*(?:(?:(?:half[- ]?)?title|copyright|imprint|dedication|(?:front )?cover|end ?papers?|blank"
    r"|front matter)(?: pages?)?(?:\W+|\W+and )?)+",
    re.I,
)
_COVERING_NOTE = re.compile(
    r"(?:dear|hi|hello)\b.{0,40}[,:]$|(?:sure|certainly|of course|absolutely|here|okay|great)\b"
    r".*\b(?:story|book|manuscript)\b",
    re.I,
)
_SUBTITLE = re.compile(r"\(?an? (?:[\w'’-]+ ){0,3}(?:story|tale|book|poem|rhyme|fable)\b", re.I)
_TELLS_A_STORY = re.compile(
    r"^(?:once|there (?:is|are)|this is|one (?:day|night|morning)|(?:a )?long (?:time )?ago)\b"
    r"|^(?:(?!\b(?:who|that|which|how|why)\b).)*"
    r"\b(?:am|is|are|was|were|has|had|lived|loved|liked|wanted|said|saw|sat|ran|went|woke)\b",
    re.I,
)
_DATE = re.compile(
    r"(?:\d\d?\w{0,2}\.? (?:of |de )?\w{3,10},?|\w{3,10}\.? \d\d?\w{0,2},)(?: de)? \d{4}"
    r"|\d{1,4}([-/.])\d\d?\1\d{2,4}"
)
_MOST_LINES = 60
_MOST_WORDS = 300
_LONGEST_CREDIT = 30  # words; a longer paragraph is meant for an editor


def mark_front_matter(lines: list[Line], known_title: str, is_titled: bool | None) -> None:
    """Give each line before the story its role. In doubt, a line is story."""
    had_front_pages = _unlabel_front_pages(lines)
    front = list(takewhile(lambda line: not line.number, lines))
    typed = _written(front)
    opens_the_book = len(front) < len(lines) and (had_front_pages or lines[len(front)].number == 1)
    is_front = opens_the_book and prose.word_count(plain_text(typed)) <= _MOST_WORDS
    top = typed[:_MOST_LINES]
    has_preamble = _mark_preamble(top, _written(lines), is_front)
    story = _written(lines)
    if len(story) > 1:
        top = [line for line in top if line.role not in ("contact", "remark")]
        title = _title(top, story, known_title, is_titled, is_front, has_preamble)
        _mark_below_title(front, title, is_front)
    _mark_cover(front, is_front)


def _written(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line.is_story or line.role in ("title", "subtitle")]


def _unlabel_front_pages(lines: list[Line]) -> bool:
    """“Page 1: Title page” is no page of the story."""
    found = False
    for place, label in enumerate(lines[:-1]):
        if label.number:
            name = lines[place + 1]
            if name.role == "page" or len(name.text) > 50 or not _FRONT_PAGE.fullmatch(name.plain):
                break
            label.number, name.role, found = 0, "label", True
    return found


def _mark_preamble(top: Sequence[Line], story: Sequence[Line], is_front: bool) -> bool:
    """Mark a submission's address block. True if anything but the book may head the file."""
    is_letter = any(_COVERING_NOTE.match(line.plain) for line in top[:12])
    bylines = [at for at, line in enumerate(top) if fields.author_in(line.plain)]
    prose_at = next((at for at, one in enumerate(top) if _is_narrative(one)), len(top))
    reach = len(top) if is_front else max([prose_at, *bylines[:1]]) if is_letter else prose_at
    found = [at for at in range(reach) if contacts.is_contact(top[at].plain)]
    if found == [0] and "@" not in top[0].plain and (1 in bylines or _is_shown_as_title(top[0])):
        found = []  # a title such as “26 Cherry Lane”
    if not found:
        return is_front or (is_letter and not top[0].plain.endswith(","))
    titles = [at - 1 for at in bylines[:1] if at and at - 1 not in found]
    titles += [at for at, line in enumerate(top[:reach]) if _is_shown_as_title(line)]
    if not titles:  # then it follows the address, or else heads the file
        rest = [at for at in range(found[-1] + 1, reach) if not _is_known(top[at])]
        titles = [at for at in rest if _is_title(story[at:])][-1:] or [0] * (0 not in found)
    start = max((at + 1 for at in titles if at < found[0]), default=0)
    end = min([contacts.block_round(top, found).stop, *(at for at in titles if at > found[-1])])
    for at, line in enumerate(top[start:end], start):
        if at in found or not (at in titles or _is_known(line) or _is_narrative(line)):
            line.role = "contact"
    return True


def _is_known(line: Line) -> bool:
    """Whether the line says what it is."""
    text = line.plain
    is_named = fields.field_of(line) or fields.is_credit(text) or fields.author_in(text)
    return bool(is_named) or fields.is_dedication(text, is_front=False)


def _is_narrative(line: Line) -> bool:
    text = line.plain
    is_other = _is_known(line) or contacts.is_contact(text) or prose.is_title_case(text)
    return line.role == "text" and contacts.is_prose(text) and not is_other


def _is_shown_as_title(line: Line) -> bool:
    if line.role == "heading":
        return not CHAPTER.match(line.plain) and fields.field_of(line) in (None, "title")
    return line.role == "title" or fields.field_of(line) == "title"


def _title(
    top: Sequence[Line],
    story: Sequence[Line],
    known: str,
    is_titled: bool | None,
    is_front: bool,
    has_preamble: bool,
) -> Line | None:
    """Mark the title, and whatever a covering note says above it."""
    lines = [line for line in top if fields.field_of(line) in (None, "title")]
    lines = [line for line in lines if not fields.is_credit(line.plain)]
    if not lines:
        return None
    onwards = story[next(at for at, line in enumerate(story) if line is lines[0]) :]
    title = next((line for line in lines[:3] if line.role == "title"), None)
    if known:
        first = lines[0].plain
        # The metadata may lack the subtitle that a heading has.
        forms = (first, first.partition(":")[0]) if lines[0].role == "heading" else (first,)
        same = any(prose.words(known.lower()) == prose.words(one.lower()) for one in forms)
        title = title or (lines[0] if same or fields.field_of(lines[0]) else None)
    elif not title and not labels.opens_a_count(onwards):
        is_phrase = is_front and not (_is_narrative(lines[0]) or lines[0].plain.endswith(":"))
        is_phrase &= not fields.author_in(lines[0].plain) and len(lines[0].plain.split()) <= 14
        is_titled = is_phrase or _is_title(onwards) if is_titled is None else is_titled
        if _is_shown_as_title(lines[0]) or (is_titled and len(lines[0].text) <= LONGEST_LINE):
            title = lines[0]
    if not (title or known) and has_preamble:
        below = (at for at, one in enumerate(lines[1:]) if fields.author_in(one.plain))
        shown = (at for at, one in enumerate(lines) if _is_shown_as_title(one) or _stands_out(one))
        title = next((lines[at] for at in sorted([*below, *shown])), None)
    if title:
        above = takewhile(lambda line: line is not title, lines)
        give("remark", (one for one in above if not fields.author_in(one.plain)))
        if fields.field_of(title):
            fields.take_field([title], 0, "title")
        title.role = "title"
    return title


def _stands_out(line: Line) -> bool:
    return line.text.is_all(lambda style: style.bold) and not line.plain.endswith((".", ":"))


def _size(line: Line) -> float:
    return min(style.size for style in line.text.styles)


def _mark_below_title(front: Sequence[Line], title: Line | None, is_front: bool) -> None:
    above = None
    for place, line in enumerate(front):
        following = next((one for one in front[place + 1 : place + 9] if one.is_story), None)
        if not line.is_story:
            pass
        elif role := fields.field_of(line):
            fields.take_field(front, place, role)
        elif name := fields.author_in(line.plain, is_front):
            is_first = not any(one.role == "author" for one in front[:place])
            line.role = "author" if is_first else "credits"
            line.text = Styled.of(name) if is_first else line.text
        elif fields.is_credit(line.plain):
            line.role = "credits"
        elif _is_dedication(front, place, is_front) and (title or is_front):
            give("dedication", paragraph_from(front, place))
        elif title and above is title and following and _is_signed_and_dated(line, following):
            line.role, following.role = "author", "remark"
        elif title and above is title and _is_subtitle(line, following, is_front):
            line.role = "subtitle"
        elif is_front:
            paragraph = paragraph_from(front, place)
            is_short = prose.word_count(plain_text(paragraph)) <= _LONGEST_CREDIT
            give("credits" if is_short else "remark", paragraph)
        else:
            return
        above = line if line.role not in ("picture", "note") else above


def _is_dedication(front: Sequence[Line], place: int, is_front: bool) -> bool:
    paragraph = paragraph_from(front, place)
    after = front[place + len(paragraph) :][:1]
    ends_title_page = [line.role for line in after] == ["page"] and front[
        place - 1
    ].role == "author"
    is_alone = is_front or (len(paragraph) <= 3 and bool(after))
    return is_alone and fields.is_dedication(plain_text(paragraph), is_front or ends_title_page)


def _is_signed_and_dated(line: Line, following: Line) -> bool:
    """A bare name might be a heading, but not with a date under it."""
    return fields.is_name(line.plain) and _DATE.fullmatch(following.plain) is not None


def _is_subtitle(line: Line, following: Line | None, is_front: bool) -> bool:
    text = line.plain
    if len(text.split()) > 12 or text.endswith((".", ",")) or CHAPTER.match(text):
        return False
    has_byline = following is not None and bool(fields.author_in(following.plain, is_front))
    is_set_off = prose.is_title_case(text) or line.text.is_all(lambda style: style.italic)
    is_aside = text[0] in "(（" and text[-1] in ")）"
    return has_byline or is_aside or (bool(_SUBTITLE.match(text)) and (is_set_off or is_front))


def _mark_cover(front: Sequence[Line], is_front: bool) -> None:
    """A picture or a note on the title page is the cover's."""
    before_story = list(takewhile(lambda line: not line.is_story, front))
    places = [at for at, line in enumerate(before_story) if line.role in ("title", "author")]
    breaks = [at for at, line in enumerate(before_story) if line.role == "page"]
    last = max(places, default=-1)
    end = len(front) if is_front else next((at for at in breaks if at > last >= 0), last + 1)
    for line in before_story[:end]:
        if line.role in ("picture", "note"):
            line.role = "cover" if line.picture else "cover_note"


def _is_title(lines: Sequence[Line]) -> bool:
    """Whether the first line reads as a title, though nothing marks it as one."""
    if len(lines) < 2:
        return False
    line, following = lines[0].plain, lines[1].plain
    length = prose.word_count(line)
    if CHAPTER.match(line) or length > 14 or line.endswith((",", ";", ":", "-", "—", "…", "...")):
        return False
    if fields.author_in(following):
        return True
    if following[0].islower() or re.match(r"(?i)once (upon|there)", line) or not length:
        return False
    if prose.ends_sentence(line):
        # “Where Is My Hat?” is a title; “Meet Benny Bear.”, “BANG!” and speech are the story.
        is_exclaimed = line[-1] in "!?" and lines[1].gap >= Gap.ENTER
        return length > 2 and is_exclaimed and prose.is_title_case(line) and line != line.swapcase()
    if _stands_out(lines[0]) and (not _stands_out(lines[1]) or _size(lines[0]) > _size(lines[1])):
        return True
    if lines[1].gap < Gap.BLANK:  # then only what is below tells it from a line of verse
        room = 0 if lines[1].gap == Gap.ENTER else 2 * len(line)
        is_prose = len(following) > (room if prose.ends_sentence(following) else 0.8 * WIDE)
        return prose.is_title_case(line) and line[-1].isalnum() and is_prose
    is_phrase = length <= 9 and not _TELLS_A_STORY.search(line)
    has_sentences = any(prose.ends_sentence(one.plain) for one in lines[:_MOST_LINES])
    return prose.is_title_case(line) or (is_phrase and has_sentences)
