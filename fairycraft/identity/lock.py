"""Locking a character: from photos to the crops and colours that the book keeps."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import ImageOps
from PIL.Image import Image

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import MOST_PHOTOS, Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.errors import FairyCraftError, explain
from fairycraft.identity.box import Box
from fairycraft.identity.colours import Colours, hair_paint, measure_colours, skin_paint
from fairycraft.identity.faces import FaceFinder
from fairycraft.progress import Progress

PORTRAIT_WIDTHS = 1.7  # the head with its hair, and little of the room
_PORTRAIT_PIXELS = 512
_ADVICE = (
    "Choose a clear photo from the front, or give a box around the face. "
    "For a pet or a toy, make the character's kind animal or thing."
)


class _Crops(NamedTuple):
    portrait: Image
    body: Image | None
    colours: Colours
    verdict: str


def lock_character(
    character: Character,
    photos: Sequence[Path],
    find_faces: FaceFinder,
    folder: BookFolder,
    progress: Progress,
    boxes: Mapping[Path, Box] | None = None,
) -> Character:
    """`character` with the likeness in `photos`. Each photo's verdict is given as a notice.

    A box is the writer's own: around a person's face, or around the whole of a pet or toy.
    """
    if not 1 <= len(photos) <= MOST_PHOTOS:
        raise FairyCraftError(
            f"{character.name} was given {len(photos)} photos. Choose from 1 to {MOST_PHOTOS}."
        )
    crops = []
    for number, path in enumerate(photos, 1):
        progress.step(f"Looking at {path.name}", (number - 1) / len(photos))
        box = boxes.get(path) if boxes else None
        try:
            crops.append(_crop_and_measure(path, box, character.kind == "person", find_faces))
            verdict = crops[-1].verdict
        except (FairyCraftError, OSError) as error:
            verdict = explain(error)
        if crops or len(photos) > 1:
            progress.notice(f"{character.name}, photo {number}: {verdict}")
    if not crops:
        reason = verdict if len(photos) == 1 else "None of the photos could be used. Choose others."
        raise FairyCraftError(f"{character.name} was not locked. {reason}")

    progress.check()
    colours = [one.colours for one in crops]
    lock = Lock(
        portraits=tuple(folder.add_portrait(one.portrait) for one in crops),
        bodies=tuple(folder.add_portrait(one.body) for one in crops if one.body),
        seen=Appearance(skin=skin_paint(colours), hair_colour=hair_paint(colours)),
    )
    return character.but(lock=lock)


def _crop_and_measure(
    path: Path, box: Box | None, is_person: bool, find_faces: FaceFinder
) -> _Crops:
    photo = read_image(path)
    if box and not (box.is_centred_in(photo) and box.left < box.right and box.top < box.bottom):
        raise FairyCraftError(f"The box lies outside {path.name}. Draw it around the character.")
    verdict = f"{path.name} was used."
    if not is_person:
        whole = _squared(photo.crop(box) if box else photo)
        return _Crops(whole, None, Colours(None, None), verdict)

    faces = [box] if box else find_faces(photo)
    if not faces:
        raise FairyCraftError(f"No face was found in {path.name}. {_ADVICE}")
    face = max(faces, key=lambda face: face.side)
    colours = measure_colours(photo, face)
    if len(faces) > 1:
        verdict = (
            f"{path.name} shows {len(faces)} faces, so the largest was used. "
            "Give a box to choose another."
        )
    if colours.skin is None:
        verdict += " It is not in colour, so it says nothing of skin and hair colours."
    portrait = _squared(photo.crop(face.surroundings(PORTRAIT_WIDTHS, photo)))
    return _Crops(portrait, _body(photo, face), colours, verdict)


def _body(photo: Image, face: Box) -> Image:
    """From the hair down, and little wider than the shoulders, to leave out whoever is near."""
    (x, y), side = face.centre, face.side
    left, top, right, bottom = x - 1.3 * side, y - side, x + 1.3 * side, y + 4 * side
    inside = max(0, left), max(0, top), min(photo.width, right), min(photo.height, bottom)
    return _squared(photo.crop(inside))


def _squared(crop: Image) -> Image:
    """Padded, since a painter would otherwise cut the ends off."""
    side = min(max(crop.size), _PORTRAIT_PIXELS)
    return ImageOps.pad(crop, (side, side), color="white")
