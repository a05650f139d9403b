"""Reading a class list, and finding each child's photo."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from io import StringIO
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from fairycraft.book.prose import words
from fairycraft.book.schema import Frozen
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import read_text
from fairycraft.paths import asset_table
from fairycraft.writing.pronouns import PRONOUNS, Pronouns

MOST_CHILDREN = 200

_DELIMITERS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_PHOTOS = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".avif", ".webp", ".tif", ".tiff", ".bmp")
_LONGEST_NAME = 60

_Row = dict[str, str]


class Child(Frozen):
    name: str  # as the story will have it
    full_name: str = ""  # as listed
    pronouns: Pronouns | None = None
    look: str = ""  # in words
    photo: str = ""  # a file's name
    may_be_misread: bool = False  # a few names are too little to tell an old encoding by

    @property
    def label(self) -> str:
        return self.full_name or self.name


def read_class_list(path: Path) -> list[Child]:
    if path.suffix.lower() in _WORKBOOKS:
        raise FairyCraftError(f"{path.name} is a workbook. Save it as CSV, and choose that file.")
    rows = _rows(read_text(path), path.name)
    if not rows or len(rows) > MOST_CHILDREN:
        raise FairyCraftError(
            f"{path.name} lists {len(rows)} children. List from 1 to {MOST_CHILDREN}, one to a row."
        )
    # Among Sams and Leos, Mary Jane is a first name; among Sam Joneses, she is Mary.
    are_full = 2 * sum(" " in row.get("name", "") for row in rows.values()) > len(rows)
    children = [_child(row, are_full, f"Row {n} of {path.name}") for n, row in rows.items()]
    content = path.read_bytes()
    is_unicode = b"\0" in content or "\ufffd" not in content.decode("utf-8", "replace")
    return [one.but(may_be_misread=not (is_unicode or one.name.isascii())) for one in children]


def photos_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.suffix.lower() in _PHOTOS)


def with_photos(children: Sequence[Child], files: Iterable[str]) -> list[Child]:
    """A child with none listed gets the one of `files` that has their name and nobody else's."""
    files = list(files)
    listed = {_key(child.photo) for child in children}
    counts = Counter(name for child in children for name in {_key(child.name), _key(child.label)})

    def photo(child: Child) -> str:
        if child.photo:
            same = [one for one in files if _key(child.photo) in (_key(one), _key(Path(one).stem))]
            return same[0] if len(same) == 1 else child.photo
        own = {name for name in (_key(child.name), _key(child.label)) if counts[name] == 1}
        found = [one for one in files if _key(Path(one).stem) in own and _key(one) not in listed]
        return found[0] if len(found) == 1 else ""

    return [child.but(photo=photo(child)) for child in children]


def _rows(text: str, file: str) -> dict[int, _Row]:
    """By number. The headings settle the delimiter, and whatever is above them is a title."""
    try:
        tables = [_table(text, delimiter) for delimiter in _DELIMITERS]
    except csv.Error as error:
        raise FairyCraftError(f"{file} is not a table. Save it again as CSV.") from error
    headed = [
        (len(columns), line, columns, table)
        for table in tables
        for line, cells in table.items()
        if (columns := _columns(cells)).keys() & {"name", "first_name"}
    ]
    _, start, columns, table = max(headed, key=lambda one: one[0], default=(0, 0, {}, {}))
    if not headed:
        table, columns = _unheaded(tables, file)
    return {
        line: row
        for line, cells in table.items()
        if line > start and cells != table.get(start)  # headings may be repeated
        if any((row := {key: "".join(cells[at : at + 1]) for key, at in columns.items()}).values())
    }


def _table(text: str, delimiter: str) -> dict[int, list[str]]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ([" ".join(normalize("NFC", cell).split()) for cell in row] for row in reader)
    return {number: cells for number, cells in enumerate(rows, 1) if any(cells)}


def _columns(cells: Sequence[str]) -> dict[str, int]:
    keys = [_key(cell.partition("(")[0]) for cell in cells]
    return {
        column: keys.index(found)
        for column, headings in _vocabulary()["headings"].items()
        if (found := next((one for one in map(_key, headings) if one in keys), ""))
    }


def _unheaded(
    tables: Sequence[dict[int, list[str]]], file: str
) -> tuple[dict[int, list[str]], dict[str, int]]:
    """Only names, or names and then pronouns."""
    for table in tables:
        if all(len(cells) == 2 and _pronouns(cells[1]) for cells in table.values()):
            return table, {"name": 0, "pronouns": 1}
    if all(len(cells) == 1 for table in tables for cells in table.values()):
        return tables[0], {"name": 0}
    raise FairyCraftError(
        f"No column of {file} is headed Name or First name. "
        "Add a row of headings: Name, Pronouns and, if you like, Photo and Look."
    )


def _child(row: _Row, are_full: bool, where: str) -> Child:
    first, listed = row.get("first_name", ""), row.get("name", "")
    surname, comma, given = (part.strip() for part in listed.partition(","))
    if comma:  # "Jones, Sam"
        listed = f"{given} {surname}"
    name = first or given or (listed.split(" ")[0] if are_full and "surname" not in row else listed)
    if not words(name) or len(name) > _LONGEST_NAME:
        raise FairyCraftError(f"{where} has no child's name. Fill it in, or delete the row.")
    full = listed if " " in listed else f"{name} {row.get('surname', '')}".strip()
    if (said := row.get("pronouns", "")) and words(said) and not _pronouns(said):
        raise FairyCraftError(f"{where} gives the pronouns “{said}”. Write she, he or they.")
    return Child(
        name=name.title() if name.islower() or (name.isupper() and len(name) > 2) else name,
        full_name=full,
        pronouns=_pronouns(said),
        look=row.get("look", ""),
        photo=PureWindowsPath(row.get("photo", "")).name,
    )


def _pronouns(cell: str) -> Pronouns | None:
    first = "".join(words(cell.casefold())[:1])
    return next((one for one in PRONOUNS if first in _vocabulary()["pronouns"][one]), None)


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFC", text).casefold()))


@cache
def _vocabulary() -> dict[str, dict[str, list[str]]]:
    return asset_table("words/class_list.toml")
