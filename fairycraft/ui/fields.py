"""Saving a field, whichever tab it is on; see assets/app/fields.js. Every value is text."""

from typing import Literal

from fairycraft.book.model import Book, Page
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Area
from fairycraft.errors import FairyCraftError
from fairycraft.publishing.phrases import valid_tag
from fairycraft.studio import characters, pages
from fairycraft.studio.shelf import from_shelf

Owner = Literal["book", "weight", "page", "scene", "figure", "picture", "character"]

_LISTS = ("things", "aliases")  # typed with commas between


def save_field(book: str, owner: Owner, ids: list[str], name: str, value: str) -> str | None:
    """Gives the reason if the value is refused. A failure that is worth retrying is raised."""
    refusal = None

    def edited(old: Book) -> Book:
        nonlocal refusal
        try:
            return _with_field(old, owner, ids, name, value)
        except FairyCraftError as error:
            refusal = str(error)
        except ValueError:
            refusal = "That field cannot hold it."
        return old

    from_shelf(book).change(edited)
    return refusal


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
