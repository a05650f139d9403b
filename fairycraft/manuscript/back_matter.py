"""Parting a story from what follows it: credits, a blurb, an ISBN, a note on the author."""

import re
from collections.abc import Sequence

from fairycraft.book import prose
from fairycraft.manuscript import contacts, fields
from fairycraft.manuscript.document import Gap, Line, LineRole, give, paragraphs, plain_text
from fairycraft.manuscript.styled import Styled

_CREDIT = re.compile(
    r"(?:[-*•] )?((?P<key>licen[cs]e|copyright|text|author|illustrat\w+|adaptation"
    r"|translat\w+(?: by)?|language): *(?P<value>.*))",
    re.I,
)
_OFFER = re.compile(
    r"(?:would you like|(?:do you )?want me to|let me know|i hope (?:you|this)|if you['’]d like"
    r"|feel free|i can also|thank you for (?:your time|consider))\b.*\b(?:me|I|this|consider\w+)\b",
    re.I,
)
_RUNNING_HEAD = re.compile(r"[^/\d]{2,30}/[^/]{2,50}/ ?(?:[Pp]age )?\d{1,3}")  # Li / BOOT / 2
_OPENS_BACK_MATTER = ("blurb", "about_author", "isbn", "credits")
_LAST_LINES = 12
_MOST_BACK_PICTURES = 2  # the author's, and the publisher's


def mark_closing_credits(lines: Sequence[Line]) -> dict[str, str]:
    """A last page that opens with a list such as “Licence: …, Text: …”. Gives what it names."""
    written = [at for at, line in enumerate(lines) if line.is_story]
    breaks = [at for at, line in enumerate(lines[: max(written, default=0)]) if line.role == "page"]
    start = breaks[-1] if breaks and not lines[breaks[-1]].number else len(lines)
    last_page = [lines[at] for at in written if at > start]
    found = [_CREDIT.fullmatch(line.plain) for line in last_page]
    named = {one["key"].lower(): one["value"] for one in found if one}
    story = [lines[at].plain for at in written if at < start]
    if len(named) < 2 or not found[0] or not story or any(map(_CREDIT.fullmatch, story)):
        return {}
    for line, credit in zip(last_page, found, strict=True):
        line.role = "credits"
        if credit:
            line.text, line.gap = Styled.of(credit[1]), Gap.BLANK
    return {
        "author": named.get("author") or named.get("text", ""),
        "language": named.get("language", ""),
    }


def mark_back_matter(lines: Sequence[Line]) -> None:
    story = [at for at, line in enumerate(lines) if line.is_story]
    last_label = max((at for at, line in enumerate(lines) if line.number), default=0)
    # A field that stands earlier than this has more story after it.
    end = max([last_label, *story[len(story) // 4 :][:1]])
    pictures = [at for at, line in enumerate(lines) if line.role == "picture"]
    end = max([end, *pictures[-_MOST_BACK_PICTURES - 1 : -_MOST_BACK_PICTURES]])
    current: LineRole | None = None
    for place in range(story[0] + 1 if story else len(lines), len(lines)):
        line = lines[place]
        role = fields.field_of(line)
        if role in _OPENS_BACK_MATTER or (role and current):
            fields.take_field(lines, place, role)
            goes_on = role in ("blurb", "about_author", "credits")
            current = None if place < end else role if goes_on else "credits"
        elif current and line.is_story:
            line.role = "credits" if fields.is_credit(line.plain) else current
        elif current and line.role in ("note", "picture"):
            line.role = "remark"
    give("remark", (one for one in lines if one.is_story and _RUNNING_HEAD.fullmatch(one.plain)))
    _mark_last_lines(
        [line for line in lines if line.is_story], any(one.role == "author" for one in lines)
    )


def _mark_last_lines(story: Sequence[Line], has_author: bool) -> None:
    """A signature, a word count, or a chatbot's parting words."""
    last = list(story[1:][-_LAST_LINES:])
    for paragraph in paragraphs(last)[-1:]:
        if _OFFER.match(text := plain_text(paragraph)) and prose.word_count(text) > 9:
            give("remark", paragraph)
    ending = [at for at, line in enumerate(last) if contacts.is_contact(line.plain)]
    after = last[ending[-1] + 1 :] if ending else []
    if ending and not any(line.is_story and contacts.is_prose(line.plain) for line in after):
        while any(
            contacts.is_prose(one.plain)
            for one in last[ending[0] + 1 : ending[-1]]
            if not contacts.is_contact(one.plain)
        ):
            del ending[0]
        block = (last[at] for at in contacts.block_round(last, ending))
        give("contact", (line for line in block if not re.match(r"(?i)\W*the end", line.plain)))
    for line in reversed([line for line in last if line.is_story]):
        if fields.is_credit(line.plain):
            line.role = "credits"
        elif line.gap >= Gap.ENTER and not has_author and (name := fields.author_in(line.plain)):
            if not re.match(r"by |(?i:author|written|story)", line.plain):  # “By Monday” is story
                break
            line.role, line.text = "author", Styled.of(name)
        elif fields.field_of(line) == "remark" and re.search(r"(?i)word\D*\d|\d words", line.plain):
            line.role = "remark"
        else:
            break
