"""A table of pages, with a column for the words and another for the picture."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fairycraft.manuscript import labels, notes
from fairycraft.manuscript.document import Gap, Line, LineRole, give, plain_text

Row = Sequence[list[Line]]

_HEADINGS: dict[LineRole, str] = {
    "page": rf"(?:{labels.PAGE}|no|#)(?:[ ./]+(?:{labels.PAGE}|no|numbers?|#))*\.?",
    "note": rf"(?:{notes.ART})(?: ?[/&] ?\w+)?|notes?|description|scene|action",
    "text": rf"{notes.TEXT}|story|manuscript|copy",
}


def column_roles(headings: Sequence[str]) -> list[LineRole] | None:
    """What each column holds, if these are the headings of a table of pages."""
    found = [
        next((role for role, form in _HEADINGS.items() if re.fullmatch(form, one, re.I)), None)
        for one in (re.sub(r" ?\(.*\)$|:$", "", heading.strip()) for heading in headings)
    ]
    if len(found) < 2 or not {"page", "note"} & set(found) or max(map(len, headings)) > 40:
        return None
    unknown: LineRole = "remark" if "text" in found else "text"  # such as “English” and “Español”
    return [role or unknown for role in found]


def lines_of(rows: Sequence[Row]) -> list[Line]:
    """A page for each row of a table of pages; the cells of any other table in reading order."""
    rows = [row for row in rows if any(row)]
    texts = [[plain_text(cell) for cell in row] for row in rows]
    roles = column_roles(texts[0]) if rows else None
    if roles:
        rows = [row for row, text in zip(rows, texts, strict=True) if text != texts[0]]
    elif not (roles := _roles_without_headings(rows)):
        return [line for row in rows for cell in row for line in _set_apart(cell)]
    lines = [line for number, row in enumerate(rows, 1) for line in _page(row, roles, number)]
    return [*lines, Line(role="page")]


def _roles_without_headings(rows: Sequence[Row]) -> list[LineRole] | None:
    if len(rows) < 2 or min(map(len, rows)) < 2:
        return None
    if all(labels.in_cell(plain_text(row[0])) for row in rows):
        return ["page", "text", "note"]
    has_picture = (any(line.picture for cell in row for line in cell) for row in rows)
    return ["text"] if all(has_picture) else None


def _page(row: Row, roles: Sequence[LineRole], number: int) -> list[Line]:
    page = Line(role="page", number=number if len(roles) > 1 else 0)
    lines = [page]
    for column, cell in enumerate(row):
        role = roles[column] if column < len(roles) and len(row) > 1 else "text"
        if role == "page" and (label := labels.in_cell(plain_text(cell))):
            page.spread = label.spread
            continue
        if role in ("note", "remark"):
            give(role, (line for line in cell if line.is_story))
        lines += _set_apart(cell)
    return lines


def _set_apart(cell: list[Line]) -> list[Line]:
    return [*(replace(first, gap=Gap.BLANK) for first in cell[:1]), *cell[1:]]
