"""Writing a picture request, and carrying one out."""

from PIL.Image import Image

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book
from fairycraft.book.picture import PictureRequest, Shape
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.engines import can
from fairycraft.painting.latents import LatentPainter
from fairycraft.painting.painter import Draft, References
from fairycraft.painting.styles import style_of
from fairycraft.progress import Progress
from fairycraft.storyboard.picture_prompt import describe, fit_prompt
from fairycraft.studio.finishing import best_file
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.suitability import flagged

# Of the painter's own square: about the same area, at about 4 to 3.
_STRETCH: dict[Shape, tuple[float, float]] = {
    "square": (1, 1),
    "landscape": (9 / 8, 7 / 8),
    "portrait": (7 / 8, 9 / 8),
}


class UnfitPrompt(FairyCraftError):
    """The writer's words ask for a picture that is not for children."""


def request_for(
    tools: Toolbox, book: Book, scene: Scene, own_prompt: str, seed: int, progress: Progress
) -> PictureRequest:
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
        prompt = fit_prompt(scene, figures, own_prompt, style, painter.fits, progress)
        across, down = (round(painter.side * stretch) for stretch in _STRETCH[book.shape])
    return PictureRequest(
        painter=model.id,
        prompt=prompt,
        scene=scene,
        figures=figures,
        style=book.style,
        seed=seed,
        size=(across, down),
        settings=model.settings | ({"cycles": book.likeness} if book.likeness else {}),
    )


def carry_out(
    tools: Toolbox, folder: BookFolder, request: PictureRequest, progress: Progress
) -> Image:
    """The picture that `request` asks for. The same request gives the same picture."""
    model = tools.catalogue.choose("painter", request.painter)
    base = read_image(best_file(folder, request.base)) if request.base else None
    with tools.painter(model, progress) as painter:
        if base is None:
            picture = painter.paint(request, progress, _references(folder, request))
        elif request.work == "restyle":
            return painter.img2img(base, request, progress)
        elif request.mask:
            mask = read_image(folder.picture(request.mask))
            return painter.inpaint(base, mask, request, progress)
        else:
            picture = base
        if not _repaints_faces(tools, request):
            return picture
        return _with_likenesses(
            tools, folder, picture, request, painter.in_latent_space(), progress
        )


def draft(tools: Toolbox, request: PictureRequest, progress: Progress) -> Draft | None:
    """None where a picture must be finished at once, since more is painted over it."""
    model = tools.catalogue.choose("painter", request.painter)
    if not can(model, "drafts") or request.base or _repaints_faces(tools, request):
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


def _references(folder: BookFolder, request: PictureRequest) -> References:
    return {
        one.name: list(map(folder.portrait, one.lock.bodies or one.lock.portraits))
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
    return inject(picture, request, painter, find_faces, folder, progress, boxes=boxes)
