"""A picture arranged by hand: the request that draws it, and its place among the page's others."""

from collections.abc import Collection

from fairycraft.book.character import Character
from fairycraft.book.composition import Composition
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture, PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.composition import describing
from fairycraft.painting.engines import can
from fairycraft.storyboard.picture_prompt import alt_text
from fairycraft.studio.toolbox import Toolbox

_SKETCHER = "collage"


def arrangeable(page: Page) -> tuple[Picture, PictureRequest]:
    """The page's picture, and the request that holds its composition."""
    if not (page.picture and (request := page.painted_as) and request.composition):
        raise FairyCraftError("This picture has no parts to arrange. Paint it again first.")
    return page.picture, request


def figures_in(book: Book, page: Page, composition: Composition) -> list[Character]:
    """Those who were in the page's picture already keep the looks that they had in it."""
    shown = {one.figure.character for one in composition.elements if one.figure}
    known = {one.id: one for one in (*book.cast, *arrangeable(page)[1].figures)}
    return [one for id_, one in known.items() if id_ in shown]


def request_with(
    tools: Toolbox, book: Book, page: Page, composition: Composition
) -> PictureRequest:
    """A painter that cannot draw a composition exactly gives way to the collage, as its sketch."""
    request, figures = arrangeable(page)[1], figures_in(book, page, composition)
    if not can(tools.catalogue.models.get(request.painter), "vector_art"):
        request = request.but(painter=_SKETCHER, settings={})
    scene = request.scene.but(characters=[one.name for one in figures])
    return request.but(composition=composition, figures=figures, scene=scene, arranged=True)


def is_replaceable(page: Page, picture: Picture) -> bool:
    """Whether it is one step in a run of changes by hand, and no other work is based on it."""
    bases = {one.request.base for one in page.pictures if one.request}
    return bool(picture.request and picture.request.arranged) and picture.file not in bases


def showing(page: Page, made: Picture, replacing: Collection[str]) -> Page:
    if (shown := page.picture) and shown.file in replacing and is_replaceable(page, shown):
        page = page.but(pictures=[one for one in page.pictures if one != shown])
    return page.showing(made)


def has_own_alt(picture: Picture, request: PictureRequest) -> bool:
    assert request.composition
    return picture.alt not in (
        describing.alt_text(request.composition, request.figures),
        alt_text(request.scene, request.figures),
    )


def scene_shown(request: PictureRequest) -> Scene:
    """Its plan, with what the writer has changed by hand, for a painter that reads a prompt."""
    scene, composition = request.scene, request.composition
    assert composition
    gone = {id_.rpartition(" ")[0] for id_ in composition.removed}
    pinned = composition.but(elements=[one for one in composition.elements if one.pinned])
    added = [one["what"] for one in describing.drawn(pinned) if one["what"] not in scene.characters]
    things = [one for one in scene.things if not gone & {one, *one.split()}] + added
    return scene.but(things=list(dict.fromkeys(things)), **composition.pinned_setting)
