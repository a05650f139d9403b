"""A document with no colour of its own, for a book whose pictures are outlines."""

from dataclasses import replace
from functools import reduce

from fairycraft.publishing.document import INK, WHITE, Box, Document, PageLayout, Rectangle

_LINE, _PADDING = 1.2, 12


def uncoloured(document: Document) -> Document:
    pages, cover = (tuple(map(_uncoloured, part)) for part in (document.pages, document.cover))
    return replace(document, pages=pages, cover=cover)


def _uncoloured(page: PageLayout) -> PageLayout:
    # A round cameo or corner would cut the lines open.
    is_kept = page.picture and page.kind in ("cover", "story")
    picture = replace(page.picture, radius=0) if page.picture and is_kept else None
    shapes = list(page.rectangles)
    if page.kind == "endpaper":
        shapes = [one for dot in shapes for one in _outlined(dot.box, dot.radius)]
    if picture and (over := [one.box for one in page.texts if one.box.overlap(picture.box)]):
        shapes += _outlined(reduce(Box.around, over).inset(-_PADDING), _PADDING)
    texts = tuple(replace(one, colour=INK, accent=INK, wash=None) for one in page.texts)
    return replace(page, background=WHITE, picture=picture, rectangles=tuple(shapes), texts=texts)


def _outlined(box: Box, radius: float) -> list[Rectangle]:
    return [Rectangle(box.inset(-_LINE), INK, radius + _LINE), Rectangle(box, WHITE, radius)]
