"""Taking what was read from a character's photos out of all that it was copied into."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import LOST_LOCK, Character

if TYPE_CHECKING:
    from fairycraft.book.composition import Element
    from fairycraft.book.model import Book, Page
    from fairycraft.book.picture import PictureRequest

# A measured colour is the photo's wherever it turns up: in a relative, who takes after the
# character, or among the writer's choices, where an upgrade from format 1 put it.
_COLOURS = {"skin", "hair_colour"}


def without_lock(book: Book, character: Character) -> Book:
    """`book` with no trace of the lock that `character` has."""
    if not character.lock:
        return book
    seen = character.lock.seen

    def cleared(page: Page) -> Page:
        pictures = (
            one.but(request=one.request and request_without(one.request, character))
            for one in page.pictures
        )
        return page.but(pictures=tuple(pictures))

    cast = (
        one.but(lock=None, appearance=_without(one.appearance, seen, _COLOURS))
        if one.id == character.id
        else one
        for one in book.cast
    )
    return book.but(
        cast=tuple(cast), pages=tuple(map(cleared, book.pages)), cover=cleared(book.cover)
    )


def request_without(request: PictureRequest, character: Character) -> PictureRequest:
    """Whoever loses a trait gets the lost lock, which says that the picture cannot be redrawn."""
    if not (lock := character.lock):
        return request
    seen = lock.seen
    own = {one.id for one in request.figures if one.lock and one.lock.portraits == lock.portraits}
    changed, locked = (
        set(own),
        {one.id for one in request.figures if one.lock and one.lock.seen.skin},
    )

    def cleared(element: Element) -> Element:
        if not (figure := element.figure) or figure.character in locked - own:
            return element
        traits = set(Appearance.model_fields) if figure.character in own else _COLOURS
        look = _without(figure.appearance, seen, traits)
        if look == figure.appearance or not figure.character:
            return element
        changed.add(figure.character)
        return element.but(figure=figure.but(appearance=look))

    if composition := request.composition:
        composition = composition.but(elements=tuple(map(cleared, composition.elements)))
    if not changed:
        return request
    figures = [
        one.but(lock=LOST_LOCK, appearance=_without(one.appearance, seen, _COLOURS))
        if one.id in changed
        else one
        for one in request.figures
    ]
    # The prompt has the traits in words.
    return request.but(figures=figures, composition=composition, prompt="")


def _without(look: Appearance, seen: Appearance, traits: set[str]) -> Appearance:
    measured = seen.model_dump(include=traits, exclude_none=True)
    return look.but(**{one: None for one, value in measured.items() if getattr(look, one) == value})
