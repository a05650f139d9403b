"""Lines that say what they are: a byline, a dedication, “Word count: 330”, “Back cover: …”."""

import re
from collections.abc import Sequence

from fairycraft.book import prose
from fairycraft.manuscript.document import Line, LineRole, give, paragraph_from

_NAMES: dict[LineRole, str] = {
    "title": r"(?:(?:book|story|working) )?title|t[ií]tulo|titre|titel",
    "subtitle": r"sub-?title|subt[ií]tulo|sous-titre|untertitel",
    "dedication": r"dedication(?: page)?|dedicat[oó]ria|dédicace|widmung",
    "blurb": r"back[- ]cover(?: (?:copy|text|blurb))?|(?:jacket|flap) copy|(?:back )?blurb"
    r"|contraportada|quatrième de couverture|klappentext",
    "about_author": r"about the authors?|author(?:['’]s)? bio(?:graphy)?|bio(?=:)"
    r"|(?:sobre|acerca de) (?:el|la) autora?|à propos de l['’]aut\w+|über (?:den|die) autor(?:in)?",
    "cover_note": r"(?:front )?cover(?: (?:art|illustration|image|picture))?(?: note)?",
    "credits": r"credits|acknowledge?ments?|copyright page",
    "remark": r"word ?count|words|length|pages|page count|(?:reading |target )?ages?"
    r"(?: range| group)?|genre|category|(?:target )?audience|reading level|format|themes?|pitch"
    r"|logline|synopsis"
    r"|summary|comps?|comp titles|(?:main )?characters|setting|(?:art |illustration )?style|date"
    r"|draft|subject",
}
_FIELD = re.compile(
    r"[^\w\"“'‘]{0,4}(?:"
    + "|".join(f"(?P<{role}>{names})" for role, names in _NAMES.items())
    + r")(?: ?[:：]\s*| [-–—] |[\])]?$)",
    re.I,
)
_ISBN = re.compile(r"\W{0,2}ISBN(?:-?1[03]\b)?\D{0,16}(\d[-\d ]{8,15}[\dX])\b.{0,16}", re.I)
_REMARK = re.compile(
    r"\W?(?:(?:about|approx\w*\.?|~|c\.) ?)?\d[\d,]* words\b(?!.* [a-z]+ [a-z]+ [a-z]+)"
    r"|(?:for )?ages? \d+(?:\+| ?[-–] ?\d+| to \d+| and up)\W*(?:$|\d)"
    r"|(?:an? )?(?:\w+ )?picture[- ]book(?: (?:manuscript|text)$|\W+(?:\d|ages|approx))"
    r"|picture book$",
    re.I,
)
_AGES = re.compile(r"\b(?:ages?|audience)\b\D{0,12}(\d{1,2})(?:(?: ?[-–] ?| to )(\d{1,2}))?", re.I)
_BYLINE = re.compile(
    r"(?:(?:an? (?:\w+ ){0,2}?(?:story|book|tale|poem)|story|written|words|text|retold)"
    r"(?: (?:and|&) \w+)? )?by:? |author: ",
    re.I,
)
_FOREIGN_BYLINE = re.compile(
    r"(?:(?:escrit[oa]|écrit|scritto|geschrieben|geschreven|written|texto?|texte) )?"
    r"(?:by|por|par|von|door|di|de|av|af|oleh|autora?|auteure?|autorin|автор|تأليف|लेखक):? "
    r"|(?:作者|[文作著])[:：] ?",
    re.I,
)
_CREDIT = re.compile(
    r"(?:illustrat\w+|pictures|art|translated|edited|published|ilustrado) (?:by|por) |©|\(c\) \d"
    r"|copyright\b|all rights reserved|(?:text|illustrations?) (?:©|copyright)"
    r"|(?:licen[cs]e|translat\w+|adaptation|publisher): "
    r"|(?:illustrators?|illustrations|pictures): (?-i:(?:[A-Z][\w'’.-]++,? ?(?:and |& )?){2,8})$",
    re.I,
)
_DEDICATED = re.compile(
    r"(?:dedicated|dedicad[oa]|dedicato|dédié|in (?:loving )?memory) |[献獻][给給]", re.I
)
_TO = re.compile(
    r"(?:for|to|para|pour|für|per|voor|till?|dla|для|à|a(?= m(?:is?|i[ao]|eu|inha) )) ", re.I
)
_NAME = r"[^\W\d_a-z][\w'’-]*"
_TO_WHOM = re.compile(
    rf"(?:(?:my|our|all|every|mis?|m[oa]n|mes|meinen?)(?: [a-z]+){{1,2}}?|{_NAME})"
    rf"(?:(?:,? (?:and|y|et|und|&)|,)? {_NAME})*"
    r"(?:[.!]?$|(?:,| [-–—])? (?:with (?:all )?(?:\w+ )?love|who|whose|con|avec|qui|que)\b"
    r"|(?:,| [-–—]) (?:and )?(?:my|our|on your|from|for|love|always|because|age)\b)"
)


def field_of(line: Line) -> LineRole | None:
    """The role that a line names, as in “Dedication: For Ana”, or as a heading does."""
    if not line.is_story:
        return None
    if _ISBN.fullmatch(line.plain):
        return "isbn"
    if _REMARK.match(line.plain):
        return "remark"
    match = _FIELD.match(line.plain)
    role = next((role for role in _NAMES if match and match[role]), None)
    is_bare = match is not None and match[0][-1].isalpha()
    return None if is_bare and role in ("remark", "title") and line.role == "text" else role


def take_field(lines: Sequence[Line], place: int, role: LineRole) -> None:
    """Give a field's role to its value, which may be the paragraph below."""
    line = lines[place]
    name = _FIELD.match(line.plain)
    value = [line]
    if name and name.end() == len(line.text) and place + 1 < len(lines):
        if lines[place + 1].role == "text" and not field_of(lines[place + 1]):
            value += paragraph_from(lines, place + 1)
    elif role not in ("remark", "title", "subtitle", "isbn"):
        value = paragraph_from(lines, place)
    if isbn := _ISBN.fullmatch(line.plain):
        line.text = line.text[slice(*isbn.span(1))]
    elif name and role != "remark":
        line.text = line.text[name.end() :]
    for count, one in enumerate(value):
        if count and (field_of(one) or author_in(one.plain)):
            break
        give(role, [one])


def age_in(remark: str) -> int | None:
    """The middle of “Ages 3-6”."""
    ages = _AGES.search(remark)
    return ages and (int(ages[1]) + int(ages[2] or ages[1])) // 2


def is_credit(text: str) -> bool:
    return _CREDIT.match(text) is not None and not (
        text.endswith(",") or (len(text.split()) > 12 and not re.search(r"©|\d{4}", text))
    )


def author_in(text: str, is_front: bool = False) -> str:
    """The name in “by Ada Obi” or “por Ana Gil”, but nothing in “By the river lived a frog.”

    `is_front` says that the line is surely no part of the story.
    """
    if byline := _BYLINE.match(text):
        name = text[byline.end() :]
        bare = re.sub(r"(?i)\W+aged? \d+\W*$|\b(de|van|von|der|la)\b", "", name)
        if len(bare.split()) <= 8 and prose.is_title_case(bare) and not name.endswith(","):
            return name
    byline = _FOREIGN_BYLINE.match(text)
    words = text[byline.end() :].split() if byline else []
    is_name = 0 < len(words) <= 8 and not words[-1].islower()
    is_open = text[-1:].isalnum() and (
        ":" in text.replace("：", ":") or sum(not word.islower() for word in words) > 1
    )
    return " ".join(words) if is_name and (is_front or is_open) else ""


def is_name(text: str) -> bool:
    """Whether it could be all of a person's name."""
    words = text.split()
    if not 2 <= len(words) <= 4 or words[0].lower() in prose.SMALL_WORDS:
        return False
    return prose.is_title_case(text) and not re.search(r"[\d@:,]", text)


def is_dedication(text: str, is_front: bool) -> bool:
    """“For Ana, with love”, but where a story may start, not “For years, nobody came.”"""
    to = _TO.match(text)
    return bool(_DEDICATED.match(text) or (to and (is_front or _TO_WHOM.match(text, to.end()))))
