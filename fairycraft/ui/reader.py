"""The book's pages in the app: the reader, the print preview and one spread."""

import re
from functools import partial
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from fairycraft.book.contents import SPOKEN
from fairycraft.book.folder import BookFolder
from fairycraft.errors import FairyCraftError, explain
from fairycraft.publishing import fonts, web
from fairycraft.publishing.document import Document
from fairycraft.publishing.narration.cues import cued
from fairycraft.studio.edition import Edition
from fairycraft.studio.narrating import Narration
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui import images
from fairycraft.ui.parts import book_address

_SOUND = re.compile(rf"({SPOKEN})?[0-9a-f]{{16}}\.mp3")
_NOT_CACHED = {"Cache-Control": "no-store"}  # an erased recording must not live on in the browser


def address(folder: BookFolder, **options: str) -> str:
    """The options are `suffix`, `paper`, `printer`, and `preview` to see every spread at once."""
    return f"read?{urlencode({'id': folder.path.name, **options})}"


def sound_address(folder: BookFolder, name: str) -> str:
    return address(folder, sound=name)


def spread(edition: Edition, page_id: str) -> str:
    """That page and what faces it, as HTML. No other page is laid out."""
    opening = edition.opening(page_id)
    return web.spread(opening, _pictures(edition.folder, opening), _font_address)


def route(tools: Toolbox) -> Route:
    return Route("/read", partial(_respond, tools))


def _respond(tools: Toolbox, request: Request) -> Response:
    asked = request.query_params
    for font in fonts.bundled():
        if font.path.name == asked.get("font"):
            return FileResponse(font.path, headers={"Cache-Control": "max-age=86400"})
    try:
        folder = from_shelf(asked.get("id", ""))
        if "sound" in asked:
            return _sound(folder, asked["sound"])
        options = (asked.get("suffix", ".html"), asked.get("paper"), asked.get("printer"))
        document = Edition.of(tools.catalogue, folder, *options).document
        pictures, back = _pictures(folder, document), book_address(folder)
        if not (is_preview := "preview" in asked):
            document = cued(document, Narration.of(tools.catalogue, folder).clips())
        page = web.reader(
            document,
            pictures,
            _font_address,
            lambda file: sound_address(folder, file.name),
            back,
            is_preview,
        )
    except (FairyCraftError, OSError) as error:
        return PlainTextResponse(explain(error), 404)
    return HTMLResponse(page, headers=_NOT_CACHED)


def _sound(folder: BookFolder, name: str) -> Response:
    if not (_SOUND.fullmatch(name) and folder.narration(name).exists()):
        raise FairyCraftError("That sound is no longer in the book.")
    return FileResponse(folder.narration(name), media_type="audio/mpeg", headers=_NOT_CACHED)


def _pictures(folder: BookFolder, document: Document) -> dict[str, str]:
    return {one.file: images.address(folder, "picture", one.file) for one in document.pictures}


def _font_address(font: fonts.Font) -> str:
    return f"read?{urlencode({'font': font.path.name})}"
