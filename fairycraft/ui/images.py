"""The only files of a book that the browser may fetch: its pictures and its face crops."""

from base64 import b64decode, b64encode
from io import BytesIO
from typing import Literal
from urllib.parse import quote

from PIL import Image
from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import STORED_FORMATS, pixels_of
from fairycraft.book.schema import FileName
from fairycraft.errors import FairyCraftError
from fairycraft.studio.shelf import from_shelf

_THUMBNAIL = 320
_NOT_CACHED = {"Cache-Control": "no-store"}  # an erased picture must not live on in the browser


def address(
    folder: BookFolder, kind: Literal["picture", "thumbnail", "portrait"], file: str
) -> str:
    return f"images/{quote(folder.path.name)}/{kind}/{file}"


def is_whole(folder: BookFolder, file: str) -> bool:
    try:
        return pixels_of(folder.picture(file)) is not None
    except FairyCraftError:  # a link, which is never followed
        return False


def inline(image: Image.Image, longest: int) -> str:
    """A picture as a data address, for one that has no file to be served."""
    return f"data:image/jpeg;base64,{b64encode(_jpeg(image, longest)).decode()}"


def from_inline(address: str) -> Image.Image:
    content = BytesIO(b64decode(address.partition(",")[2]))
    return Image.open(content, formats=STORED_FORMATS).convert("RGB")


def _jpeg(image: Image.Image, longest: int) -> bytes:
    image.thumbnail((longest, longest))
    image.convert("RGB").save(encoded := BytesIO(), "JPEG", quality=92)
    return encoded.getvalue()


def route() -> Route:
    return Route("/images/{book}/{kind}/{file}", _respond)


def _respond(request: Request) -> Response:
    book, kind, file = (request.path_params[name] for name in ("book", "kind", "file"))
    try:
        folder, name = from_shelf(book), TypeAdapter(FileName).validate_python(file)
        path = folder.portrait(name) if kind == "portrait" else folder.picture(name)
        if not pixels_of(path):
            return Response(status_code=404)
        if kind != "thumbnail":
            return FileResponse(path, headers=_NOT_CACHED)
        with Image.open(path) as image:
            small = _jpeg(image, _THUMBNAIL)
    except (FairyCraftError, ValueError, OSError):
        return Response(status_code=404)
    return Response(small, media_type="image/jpeg", headers=_NOT_CACHED)
