"""Bringing a stored book up to today's format, one format at a time."""

from collections.abc import Callable, Iterator
from typing import Any

from fairycraft.book.format_1_looks import freeze_looks
from fairycraft.book.model import FORMAT, MOST_PAGES, USUAL_PAGES

Stored = dict[str, Any]


def migrated(stored: Stored) -> Stored:
    for format_, migrate in _FROM_FORMAT.items():
        if stored["format"] <= format_:
            migrate(stored)
    return stored | {"format": FORMAT}


def _from_format_1(book: Stored) -> None:
    # It goes on printing as it did.
    book.update(fixed_trim=True, typeface="lexend", layout=book.get("layout", "above"))
    if outline := book.get("outline"):
        _into_beats(outline)
    for page in book.get("pages", ()):
        if (scene := page.get("scene")) and scene.get("action") and scene.get("characters"):
            scene["action"] = f"{scene['characters'][0]} {scene['action']}"
        for picture in page.get("pictures", ()):
            if "CodeFormer" in picture["label"]:  # format 1 recorded it nowhere else
                picture["non_commercial"] = ["codeformer"]
    freeze_looks(book.get("cast", ()), _characters_in(book))
    for character in _characters_in(book):
        if lock := character.get("lock"):
            lock["seen"] = {"skin": lock.pop("skin", None), "hair_colour": lock.pop("hair", None)}


def _into_beats(outline: Stored) -> None:
    """Each of its three parts goes where it began, and counts as the writer's."""
    pages = min(outline.get("pages", USUAL_PAGES), MOST_PAGES)
    quarter = max(1, round(pages / 4))
    beats = [""] * pages
    for part, index in (("beginning", 0), ("middle", quarter), ("end", pages - quarter)):
        index = min(index, pages - 1)
        beats[index] = " ".join([*beats[index].split(), *outline.pop(part, "").split()])
    outline["beats"] = [{"text": text} for text in beats] if any(beats) else []


def _characters_in(book: Stored) -> Iterator[Stored]:
    """The cast, and the copies of its members in the pictures' requests."""
    yield from book.get("cast", ())
    for page in book.get("pages", ()):
        for picture in page.get("pictures", ()):
            yield from (picture.get("request") or {}).get("figures", ())


_FROM_FORMAT: dict[int, Callable[[Stored], None]] = {1: _from_format_1}
