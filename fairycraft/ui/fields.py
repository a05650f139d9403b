"""Saving a field, whichever tab it is on; see assets/app/fields.js. Every value is text."""

from contextlib import suppress
from operator import attrgetter
from typing import Literal

from fairycraft.book.model import Book, Page
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Area
from fairycraft.errors import FairyCraftError
from fairycraft.painting.styles import styles
from fairycraft.publishing.fonts import typefaces
from fairycraft.publishing.phrases import valid_tag
from fairycraft.studio import characters, pages
from fairycraft.studio.shelf import from_shelf
from fairycraft.ui.parts import Json

Owner = Literal["book", "weight", "page", "scene", "figure", "picture", "character"]

_LISTS = ("things", "aliases")  # typed with commas between
_OVERTAKEN = "That field was changed somewhere else meanwhile. Enter it again to replace that."


def save_field(
    book: str, owner: Owner, ids: list[str], name: str, value: str, bases: list[str] | None = None
) -> Json:
    """`bases` are the values that this one was entered over. Any other is newer, and stays.

    Gives a `refusal` if the value is not taken. A failure that is worth retrying is raised.
    """
    answer: Json = {}

    def edited(old: Book) -> Book:
        try:
            new = _with_field(old, owner, ids, name, value)
            if not (bases and _is_overtaken(old, owner, ids, name, [value, *bases])):
                return new
            answer.update(refusal=_OVERTAKEN, is_overtaken=True)
        except FairyCraftError as error:
            answer.update(refusal=str(error))
        except ValueError:
            answer.update(refusal="That field cannot hold it.")
        return old

    from_shelf(book).change(edited)
    return answer


def _is_overtaken(book: Book, owner: Owner, ids: list[str], name: str, known: list[str]) -> bool:
    """Whether the writer's value in the field is none of the `known` ones, as each is stored."""
    held = _writers_value(book, owner, ids, name)
    shown = ", ".join(held) if isinstance(held, tuple) else held  # it may be untidy, if imported
    if shown in (None, "", *known):
        return False
    for text in known:
        with suppress(FairyCraftError, ValueError):  # a value that was refused
            if _writers_value(_with_field(book, owner, ids, name, text), owner, ids, name) == held:
                return False
    return True


def _writers_value(book: Book, owner: Owner, ids: list[str], name: str) -> object:
    """None for what a model wrote, which gives way, and for a tick, which has no third value."""
    match owner, name:
        case "book", "outline":
            beats = book.outline.beats if book.outline else ()
            lines = (f"{number}. {beat}" for number, beat in enumerate(book.beats, 1))
            return None if all(beat.machine for beat in beats) else "\n".join(lines)
        case "book", "typeface" if book.typeface not in typefaces():
            return None  # the field shows another
        case "book", "style" | "own_style":
            return book.style if (book.style in styles()) == (name == "style") else None
        case "book", _:
            return getattr(book, name)
        case "weight", _:
            return {str(key): weight for key, weight in book.weights.items()}.get(name)
        case "character", _:
            return attrgetter(name)(characters.member_of(book, ids[0]))
        case "picture", _:
            pictures = book.page(ids[0]).pictures
            return next(getattr(one, name) for one in pictures if one.file == ids[1])
        case "scene", _ if book.page(ids[0]).own_scene:
            return getattr(book.page(ids[0]).scene, name)
        case "page", _:
            return getattr(book.page(ids[0]), "own_prompt" if name == "prompt" else name)
    return None


def _with_field(book: Book, owner: Owner, ids: list[str], name: str, text: str) -> Book:
    value = _listed(text) if name in _LISTS else text.strip()
    match owner, name:
        case "book", _:
            return _with_book_field(book, name, text)
        case "weight", _:
            return book.but(weights=dict([*book.weights.items(), (name, value)]))
        case "character", _:
            member = characters.member_of(book, ids[0])
            return characters.with_member_edited(book, member.name, **{name: value})
        case "picture", _:
            return book.with_page(
                ids[0], lambda page: pages.with_picture_edited(page, ids[1], **{name: value})
            )
        case "figure", _:
            return book.with_page(ids[0], lambda page: _with_figure(book, page, name, bool(text)))
        case "scene", _:
            return book.with_page(
                ids[0], lambda page: pages.with_scene_edited(page, **{name: value})
            )
        case _:
            return book.with_page(ids[0], lambda page: _with_page_field(page, name, text.strip()))


def _with_book_field(book: Book, name: str, text: str) -> Book:
    value = text.strip()
    match name:
        case "outline":
            return pages.with_outline(book, text)
        case "own_style":
            return book.but(style=value or Book().style)
        case "shape":
            return book.but(shape=value, fixed_trim=False)
        case "language" | "second_language" if valid_tag(value) != value:
            raise FairyCraftError("A language is given by its code, such as es or pt-BR.")
    return book.but(**{name: value})


def _with_page_field(page: Page, name: str, text: str) -> Page:
    match name:
        case "prompt":
            return pages.with_own_prompt(page, text)
        case "text_frame":  # left, top, right and bottom, as shares; empty to let it find its place
            edges = dict(zip(Area.model_fields, _listed(text), strict=bool(text)))
            return page.but(text_frame=edges or None)
        case "layout":  # a frame's place means nothing on a page of another width
            is_new = text != (page.layout or "")
            return page.but(layout=text or None, text_frame=None) if is_new else page
        case "translation" | "art_note":
            return page.but(**{name: text})
        case "spread":
            return page.but(spread=bool(text))
    raise ValueError(name)


def _with_figure(book: Book, page: Page, member: str, is_pictured: bool) -> Page:
    name = characters.member_of(book, member).name
    others = [one.name for one in book.figures(page.scene or Scene()) if one.name != name]
    return pages.with_scene_edited(page, characters=others + [name] * is_pictured)


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
