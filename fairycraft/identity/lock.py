"""Locking a character: from photos to the crops and traits that the book keeps."""

from collections.abc import Callable, Mapping, Sequence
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
from fairycraft.identity.faces import FaceFinder
from fairycraft.identity.probe import Encoder
from fairycraft.identity.traits import Reading, appearance_in
from fairycraft.progress import Progress

PORTRAIT_WIDTHS = 1.7  # the head with its hair, and little of the room
_PORTRAIT_PIXELS = 512
_SMALLEST_BOX = 4  # pixels
_ADVICE = (
    "Choose a clear photo from the front, or give a box around the face. "
    "For a pet, a toy or a drawing, make the character's kind animal or thing."
)


class _Crops(NamedTuple):
    portrait: Image
    verdict: str
    body: Image | None = None
    reading: Reading | None = None  # of a person
    cutout: Image | None = None  # of anyone else


def lock_character(
    character: Character,
    photos: Sequence[Path],
    find_faces: FaceFinder,
    folder: BookFolder,
    progress: Progress,
    boxes: Mapping[Path, Box] | None = None,
    encoder: Callable[[], Encoder | None] = lambda: None,
) -> Character:
    """`character` with the likeness in `photos`. Each photo's verdict is given as a notice.

    A box is the writer's own: around a person's face, or around the whole of a pet or toy.
    `encoder` is asked once a photo has opened. If it gives none, only colours are read.
    """
    if not 1 <= len(photos) <= MOST_PHOTOS:
        raise FairyCraftError(
            f"{character.name} was given {len(photos)} photos. Choose from 1 to {MOST_PHOTOS}."
        )
    crops: list[_Crops] = []
    for number, path in enumerate(photos, 1):
        progress.step(f"Looking at {path.name}", (number - 1) / len(photos))
        box, heading = boxes.get(path) if boxes else None, f"{character.name}, photo {number}"
        try:
            photo = _read(path, box)
            if character.kind == "person":
                faces = [box] if box else find_faces(photo)
                crops.append(_person(photo, path.name, faces, encoder()))
            else:
                is_cut_out = any(one.cutout for one in crops)
                crops.append(_pet_or_toy(photo, path.name, box, None if is_cut_out else encoder()))
        except (FairyCraftError, OSError) as error:
            if len(photos) == 1:
                raise FairyCraftError(
                    f"{character.name} was not locked. {explain(error)}"
                ) from error
            progress.skip(path.name, f"{heading}: {explain(error)}")
        else:
            progress.notice(f"{heading}: {crops[-1].verdict}")
    if not crops:
        raise FairyCraftError(
            f"{character.name} was not locked. None of the photos could be used. Choose others."
        )

    progress.check()
    readings = [one.reading for one in crops if one.reading]
    cutout = next((one.cutout for one in crops if one.cutout), None)
    lock = Lock(
        portraits=tuple(folder.add_portrait(one.portrait) for one in crops),
        bodies=tuple(folder.add_portrait(one.body) for one in crops if one.body),
        seen=appearance_in(readings) if readings else Appearance(),
        cutout=folder.add_portrait(cutout, lossless=True) if cutout else None,
    )
    return character.but(lock=lock)


def _read(path: Path, box: Box | None) -> Image:
    photo = read_image(path)
    if box and not (box.is_centred_in(photo) and box.left < box.right and box.top < box.bottom):
        raise FairyCraftError(f"The box lies outside {path.name}. Draw it around the character.")
    if box and max(box.right - box.left, box.bottom - box.top) > 2 * max(photo.size):
        raise FairyCraftError(f"The box is far larger than {path.name}. Give its edges in pixels.")
    if box and min(box.right - box.left, box.bottom - box.top) < _SMALLEST_BOX:
        raise FairyCraftError(f"The box in {path.name} is too small. Give its edges in pixels.")
    return photo


def _person(photo: Image, name: str, faces: Sequence[Box], encode: Encoder | None) -> _Crops:
    if not faces:
        raise FairyCraftError(f"No face was found in {name}. {_ADVICE}")
    face = max(faces, key=lambda face: face.side)
    reading = Reading.of(photo, face, encode)
    verdict = f"{name} was used."
    if len(faces) > 1:
        verdict = (
            f"{name} shows {len(faces)} faces, so the largest was used. "
            "Give a box to choose another."
        )
    if reading.colours.skin is None:
        verdict += " It is not in colour, so it says nothing of skin and hair colours."
    if encode and not reading.head:
        verdict += " It does not look like a photo of a face, so little but colour was taken."
    portrait = _squared(photo.crop(face.surroundings(PORTRAIT_WIDTHS, photo)))
    return _Crops(portrait, verdict, _body(photo, face), reading)


def _pet_or_toy(photo: Image, name: str, box: Box | None, encode: Encoder | None) -> _Crops:
    whole = _squared(photo.crop(box) if box else photo)
    if not encode:
        return _Crops(whole, f"{name} was used.")
    from fairycraft.identity.cutout import cut_out  # OpenCV is slow to load

    if cutout := cut_out(photo, box, encode):
        return _Crops(whole, f"{name} was used, and cut out.", cutout=cutout)
    return _Crops(whole, f"{name} was used, but nothing in it stands out enough to be cut out.")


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
