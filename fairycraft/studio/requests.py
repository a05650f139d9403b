"""Writing a picture request, and carrying one out."""

from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from zlib import crc32

from PIL.Image import Image

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import COVER, Book, Page
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.identity.face_layer import FaceLayer
from fairycraft.identity.references import body_references
from fairycraft.models.catalogue import Model
from fairycraft.painting.composition.composing import compose
from fairycraft.painting.engines import can
from fairycraft.painting.latents import LatentPainter
from fairycraft.painting.painter import Draft, References
from fairycraft.painting.styles import style_of
from fairycraft.painting.vignette import vignetted
from fairycraft.progress import Progress
from fairycraft.publishing.framing import framing_of
from fairycraft.storyboard.picture_prompt import describe, fit_prompt
from fairycraft.studio.finishing import best_file
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.suitability import flagged

_SIZE_STEP = 8  # pixels


class UnfitPrompt(FairyCraftError):
    """The writer's words ask for a picture that is not for children."""


def request_for(
    tools: Toolbox, book: Book, scene: Scene, own_prompt: str, seed: int, progress: Progress
) -> PictureRequest:
    """For a square picture of the painter's own size. `composed` fits it to a page."""
    figures, style = book.figures(scene), style_of(book.style).words
    if flagged(describe(scene, figures), " ".join(scene.characters)):
        scene = scene.but(action="", place="", things=())  # an old tale's cruelty is not shown
    told = " ".join([own_prompt, style, *(one.description or one.name for one in figures)])
    if unfit := flagged(told, " ".join(one.name for one in book.cast)):
        raise UnfitPrompt(
            f"“{unfit}” is not for a children's picture. "
            "Change the picture prompt, the characters' descriptions or the style."
        )
    model = tools.model("painter")
    with tools.painter(model, progress) as painter:
        prompt = fit_prompt(scene, figures, own_prompt, style, painter.fits, progress, book.cast)
        side = painter.side
    return PictureRequest(
        painter=model.id,
        prompt=prompt,
        scene=scene,
        figures=figures,
        style=book.style,
        seed=seed,
        size=(side, side),
        settings=model.settings | ({"cycles": book.likeness} if book.likeness else {}),
    )


def composed(
    tools: Toolbox,
    folder: BookFolder,
    book: Book,
    page: Page,
    request: PictureRequest,
    progress: Progress,
) -> PictureRequest:
    """With the page's framing, a size of that shape, and a composition."""
    framing, side = framing_of(book, page), sqrt(request.size[0] * request.size[1])
    stretch = sqrt(framing.aspect)
    size = [_SIZE_STEP * max(1, round(side * by / _SIZE_STEP)) for by in (stretch, 1 / stretch)]
    request = request.but(framing=framing, size=size)
    index = 0 if page.id == COVER else book.index_of(page.id)
    around = () if page.id == COVER else book.pages[max(index - 1, 0) : index + 2]
    painted = (one.composition for one in book.pages_and_cover)
    composition = compose(
        request,
        lambda: tools.embedder(progress),
        cast=book.cast,
        cutouts=cutouts_of(folder, request.figures),
        scenery_seed=next((one.scenery_seed for one in painted if one), _first_seed(book)),
        neighbours=[one for other in around if other != page and (one := other.composition)],
        earlier=page.composition,
    )
    if not can(tools.catalogue[request.painter], "vector_art"):
        composition = composition.but(not_drawn=())  # it is not bound by the collage's art
    return request.but(composition=composition)


def cutouts_of(folder: BookFolder, figures: Sequence[Character]) -> dict[str, Path]:
    """The pictures of those who are shown as themselves, by name."""
    return {
        one.name: folder.portrait(one.lock.cutout)
        for one in figures
        if one.lock and one.lock.cutout
    }


def paint_to_file(
    tools: Toolbox, folder: BookFolder, request: PictureRequest, progress: Progress
) -> str:
    """Gives the name of the new picture's file."""
    is_partial = request.work in ("retouch", "likeness")
    base = request.base if is_partial else None
    faces = FaceLayer.read(folder.face_layer(base)) if base else FaceLayer()
    image = carry_out(tools, folder, request, progress, faces)
    # Lossless when reworked, so that what was left alone stays exactly as it was.
    name = folder.add_picture(image, lossless=is_partial)
    if faces.image:
        folder.add_print_copy(folder.face_layer(name).name, faces.image)
    return name


def carry_out(
    tools: Toolbox,
    folder: BookFolder,
    request: PictureRequest,
    progress: Progress,
    faces: FaceLayer | None = None,
) -> Image:
    """The picture that `request` asks for. The same request gives the same picture."""
    model = tools.catalogue.choose("painter", request.painter)
    base = read_image(best_file(folder, request.base)) if request.base else None
    with tools.painter(model, progress) as painter:
        if base is None:
            picture = painter.paint(request, progress, _references(folder, request, model))
        elif request.work == "restyle":
            return painter.img2img(base, request, progress)
        elif request.mask:
            mask = read_image(folder.picture(request.mask))
            return painter.inpaint(base, mask, request, progress)
        else:
            picture = base
        if _repaints_faces(tools, request):
            latent = painter.in_latent_space()
            picture = _with_likenesses(tools, folder, picture, request, latent, progress, faces)
    return vignetted(picture, request.seed) if _fades(request) else picture


def draft(tools: Toolbox, request: PictureRequest, progress: Progress) -> Draft | None:
    """None where a picture must be finished at once, since more is painted over it."""
    model = tools.catalogue.choose("painter", request.painter)
    is_worked_on = request.base or _fades(request) or _repaints_faces(tools, request)
    if not can(model, "drafts") or is_worked_on:
        return None
    with tools.painter(model, progress) as painter:
        return painter.draft(request, progress)


def mends_faces(tools: Toolbox, request: PictureRequest) -> bool:
    """Restoration is opt-in: it runs, before injection, only once its model has been fetched."""
    return _repaints_faces(tools, request) and tools.has("restorer")


def _repaints_faces(tools: Toolbox, request: PictureRequest) -> bool:
    """A collage figure takes its colours as it is drawn; a painted face is painted again."""
    return (
        request.work in ("paint", "likeness")
        and any(one.lock for one in request.figures)
        and can(tools.catalogue[request.painter], "injection")
    )


def _fades(request: PictureRequest) -> bool:
    return bool(request.framing and request.framing.vignette and not request.base)


def _first_seed(book: Book) -> int:
    """From the words rather than by chance, so that `--seed` repeats a book."""
    return crc32(ascii((book.title, book.pages[0].text)).encode())


def _references(folder: BookFolder, request: PictureRequest, model: Model) -> References:
    if can(model, "cutouts"):
        return {name: [file] for name, file in cutouts_of(folder, request.figures).items()}
    return {
        one.name: body_references(folder, one.lock, request.style)
        for one in request.figures
        if one.lock
    }


def _with_likenesses(
    tools: Toolbox,
    folder: BookFolder,
    picture: Image,
    request: PictureRequest,
    painter: LatentPainter,
    progress: Progress,
    faces: FaceLayer | None,
) -> Image:
    from fairycraft.identity.box import Box
    from fairycraft.identity.injection import inject

    boxes = {name: Box(*edges) for name, edges in request.boxes.items()}
    find_faces = tools.face_finder(progress)
    if mends_faces(tools, request):
        progress.step("Mending faces")
        with tools.restorer(progress) as restore:
            restored = restore(picture, find_faces(picture))
        picture = restored if painter.safety_checker.passes(restored) else picture
    return inject(picture, request, painter, find_faces, folder, progress, boxes, faces)
