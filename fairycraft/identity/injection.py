"""Identity injection: inpainting each locked character's face in their likeness."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

from PIL import Image
from pydantic import Field

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import MOST_CYCLES
from fairycraft.book.picture import PictureRequest
from fairycraft.errors import FairyCraftError
from fairycraft.identity.assignment import assign, placed
from fairycraft.identity.box import Box
from fairycraft.identity.face_layer import FaceLayer
from fairycraft.identity.faces import FaceFinder
from fairycraft.identity.references import face_references
from fairycraft.identity.regions import Region
from fairycraft.identity.resemblance import Resemblance
from fairycraft.painting.latents import PLACEHOLDER, LatentPainter, Token
from fairycraft.painting.recipe import Recipe
from fairycraft.painting.styles import style_of
from fairycraft.progress import Progress

_SMALLEST_BOX = 4  # pixels
_LATENT_GRID = 16  # every family's pictures are a multiple of this


class _Settings(Recipe, frozen=True):
    cycles: int | None = Field(default=None, ge=1, le=MOST_CYCLES)


def inject(
    picture: Image.Image,
    request: PictureRequest,
    painter: LatentPainter,
    find_faces: FaceFinder,
    folder: BookFolder,
    progress: Progress,
    boxes: Mapping[str, Box] = MappingProxyType({}),
    layer: FaceLayer | None = None,
) -> Image.Image:
    """Repaint each locked figure's face. A failure keeps the picture; see `progress.missed`.

    `boxes`, by name, are drawn by the writer: around a person's face, or a whole pet or toy.
    `layer` is given each new face before it is shrunk into the picture.
    """
    if not any(figure.lock for figure in request.figures):
        return picture
    cycles = _Settings.of(painter.id, painter.settings | request.settings).cycles
    drawn = _drawn_regions(boxes, request.figures, picture)
    progress.step("Looking for faces")
    claimed = [region.box for region in drawn.values()]
    faces = [one for one in find_faces(picture) if not any(b.holds(one.centre) for b in claimed)]
    found = _found_regions(picture, request, faces, drawn)
    everyone = [*drawn.values(), *map(Region, faces), *(r for r in found.values() if not r.is_face)]

    injection = _Injection(painter, find_faces, folder, progress, cycles, layer)
    for place, figure in enumerate(request.figures, 1):
        if not figure.lock:
            continue
        if not (region := (found | drawn).get(figure.name)):
            progress.missed.append(figure.name)
            progress.notice(_not_found(figure))
            continue
        try:
            token = _token_of(figure.lock, painter, folder)
            subject = PLACEHOLDER if token else figure.description or f"a {figure.kind}"
            prompt = _prompt(subject, region, request)
            own = request.but(prompt=prompt, figures=[figure], seed=request.seed + place)
            mask = region.mask(picture.size, everyone)
            picture = injection.repaint(picture, region, mask, figure.lock, token, own)
        except FairyCraftError as error:
            progress.missed.append(figure.name)
            progress.notice(f"A picture was kept without the likeness of {figure.name}. {error}")
    return picture


@dataclass(frozen=True)
class _Injection:
    painter: LatentPainter
    find_faces: FaceFinder
    folder: BookFolder
    progress: Progress
    cycles: int | None
    layer: FaceLayer | None

    def repaint(
        self,
        picture: Image.Image,
        region: Region,
        mask: Image.Image,
        lock: Lock,
        token: Token | None,
        request: PictureRequest,
    ) -> Image.Image:
        """Work on an enlarged close-up, so that a small face gets detail."""
        from fairycraft.identity.cycles import best_cycle

        crop = region.close_up(picture.size)
        soft = mask.crop(crop)
        files = face_references(self.folder, lock, request.style)
        portraits = [read_image(file) for file in files]
        with self.painter.denoising(request, files, token, self.progress) as loop:
            size = _enlarged(soft.size, min(max(loop.face_size, *soft.size), loop.side))
            close_up = picture.crop(crop).resize(size, Image.Resampling.LANCZOS)
            cover = soft.resize(size, Image.Resampling.BILINEAR)
            within = Region(_as_enlarged(region.box, crop, size), region.is_face)
            distance = Resemblance(close_up, within, portraits, self.find_faces).distance
            patches = []

            def attempt(seed: int) -> Image.Image:
                patch = best_cycle(
                    loop, close_up, cover, distance, self.cycles, seed, self.progress
                )
                patches.append(patch)
                repainted = picture.copy()
                repainted.paste(patch.resize(soft.size, Image.Resampling.LANCZOS), crop, soft)
                return repainted

            checker = self.painter.safety_checker
            passed = checker.first_passing(attempt, request.seed, self.progress, crop)
        if self.layer:
            self.layer.add(picture, patches[-1], crop, soft)
        return passed


def _drawn_regions(
    boxes: Mapping[str, Box], figures: Sequence[Character], picture: Image.Image
) -> dict[str, Region]:
    kinds = {figure.name: figure.kind for figure in figures}
    for name, box in boxes.items():
        if name not in kinds:
            raise FairyCraftError(f"{name} is not in this picture. Choose one of its characters.")
        narrowest = min(box.right - box.left, box.bottom - box.top)
        if narrowest < _SMALLEST_BOX or not box.is_centred_in(picture):
            raise FairyCraftError(
                f"The box for {name} is too small, or lies outside the picture. Draw it again."
            )
    return {name: Region(box, kinds[name] == "person") for name, box in boxes.items()}


def _found_regions(
    picture: Image.Image, request: PictureRequest, faces: Sequence[Box], drawn: Collection[str]
) -> dict[str, Region]:
    figures = [
        one for one in request.figures if one.name not in drawn and (one.lock or not one.group)
    ]
    boxes = placed(picture, request.composition, figures, faces) if request.composition else {}
    people = [one for one in figures if one.kind == "person" and one.name not in boxes]
    boxes |= assign(picture, people, [face for face in faces if face not in boxes.values()])
    return {
        one.name: Region(boxes[one.name], one.kind == "person")
        for one in figures
        if one.name in boxes
    }


def _not_found(figure: Character) -> str:
    if figure.kind == "person":
        return (
            f"No face was found for {figure.name} in a picture, so it was kept as painted. "
            "Draw a box around the face, or paint it again."
        )
    return f"To give a picture more of the likeness of {figure.name}, draw a box around them in it."


def _token_of(lock: Lock, painter: LatentPainter, folder: BookFolder) -> Token | None:
    from fairycraft.identity.deep_lock import read_token

    if painter.id in lock.learned:
        return read_token(folder.portrait(lock.learned[painter.id]))
    if not painter.accepts_portraits:
        raise FairyCraftError(
            f"{painter.id} cannot take a likeness straight from photos. "
            "Lock the character deeply, or choose another painter."
        )
    return None


def _prompt(subject: str, region: Region, request: PictureRequest) -> str:
    """The scene is left out, or the painter would fit all of it into the close-up."""
    feeling = request.scene.feeling
    shown = f"portrait, {feeling} face of {subject}" if region.is_face else f"{subject}, {feeling}"
    return f"{style_of(request.style).words}, {shown}"


def _enlarged(size: tuple[int, int], side: int) -> tuple[int, int]:
    width, height = (max(1, round(length * side / max(size) / _LATENT_GRID)) for length in size)
    return width * _LATENT_GRID, height * _LATENT_GRID


def _as_enlarged(box: Box, crop: tuple[int, int, int, int], size: tuple[int, int]) -> Box:
    left, top, right, bottom = crop
    across, down = size[0] / (right - left), size[1] / (bottom - top)
    return Box(
        (box.left - left) * across,
        (box.top - top) * down,
        (box.right - left) * across,
        (box.bottom - top) * down,
    )
