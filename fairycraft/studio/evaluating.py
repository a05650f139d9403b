"""Scoring a book's pictures on the three axes of Jeong, Kwon and Ye (2023)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL.Image import Image

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.identity.assignment import assign
from fairycraft.identity.box import Box
from fairycraft.identity.faces import FaceFinder
from fairycraft.identity.lock import PORTRAIT_WIDTHS
from fairycraft.identity.regions import Region
from fairycraft.identity.seams import smoothness
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.painting.engines import can
from fairycraft.progress import Progress
from fairycraft.studio.characters import cast_member
from fairycraft.studio.finishing import best_file
from fairycraft.studio.toolbox import Toolbox

_SEEN_PIXELS = (768, 768)


def evaluate(
    tools: Toolbox, folder: BookFolder, held_out: Mapping[str, Sequence[Path]], progress: Progress
) -> dict[str, object]:
    """An axis with nothing to measure is None. `held_out` has photos that no lock has seen."""
    book = folder.load()
    painted = [(page, _seen(best_file(folder, page.chosen))) for page in book.pages if page.chosen]
    if not painted:
        raise FairyCraftError("The book has no pictures to score. Paint it first.")
    views: dict[str, list[Image]] = defaultdict(list)
    seams = []
    find_faces = tools.face_finder(progress)
    photos = {
        cast_member(book, name).name: [_subject(_seen(path), find_faces) for path in paths]
        for name, paths in held_out.items()
    }
    for done, (page, picture) in enumerate(painted):
        progress.step("Looking for the characters", done / len(painted))
        painter = _painter_of(tools.catalogue, page)
        for figure, face in _appearances(book, page, painter, picture, find_faces):
            views[figure.name].append(_head(picture, face))
            if face and figure.lock and can(painter, "injection"):
                seams.append(smoothness(picture, Region(face)))
    likenesses = _likenesses(tools, views, photos, progress)
    return {
        "correspondence": _correspondence(tools, painted, progress),
        "coherence": fmean(likenesses.values()) if likenesses else None,
        "smoothness": fmean(seams) if seams else None,
        "coherence_by_character": likenesses,
        "pictures": len(painted),
    }


def _correspondence(
    tools: Toolbox, painted: list[tuple[Page, Image]], progress: Progress
) -> float | None:
    if not tools.has("matcher"):
        progress.notice("Correspondence needs CLIP: run `fairycraft models get clip-vit-b`.")
        return None
    with tools.clip(progress) as clip:
        texts = clip.texts([page.text for page, _ in painted])
        return float((texts * clip.images([picture for _, picture in painted])).sum(1).mean())


def _likenesses(
    tools: Toolbox,
    views: dict[str, list[Image]],
    photos: dict[str, list[Image]],
    progress: Progress,
) -> dict[str, float]:
    """Each character beside held-out photos or, without any, beside their other pages."""
    likenesses = {}
    with tools.image_encoders(progress) as encoders:
        for name, seen in views.items():
            progress.step("Comparing the characters")
            vectors = encoders.dino.images(seen)
            if name in photos:
                likenesses[name] = float((vectors @ encoders.dino.images(photos[name]).T).mean())
            elif len(seen) > 1:
                likenesses[name] = float(
                    (vectors @ vectors.T)[np.triu_indices(len(seen), 1)].mean()
                )
    return likenesses


def _appearances(
    book: Book, page: Page, painter: Model | None, picture: Image, find_faces: FaceFinder
) -> list[tuple[Character, Box | None]]:
    figures = book.figures(page.scene) if page.scene else ()
    people = [one for one in figures if one.kind == "person" and not one.group]
    # Faces in vector art are a few dots and lines: the finder would be slow, and seldom see one.
    searched = people and not can(painter, "vector_art")
    faces = assign(picture, people, find_faces(picture)) if searched else {}
    return [(figure, faces.get(figure.name)) for figure in figures]


def _painter_of(catalogue: Catalogue, page: Page) -> Model | None:
    request = page.picture and page.picture.request
    return catalogue.models.get(request.painter) if request else None


def _subject(photo: Image, find_faces: FaceFinder) -> Image:
    return _head(photo, next(iter(find_faces(photo)), None))


def _head(picture: Image, face: Box | None) -> Image:
    return picture.crop(face.surroundings(PORTRAIT_WIDTHS, picture)) if face else picture


def _seen(path: Path) -> Image:
    image = read_image(path)
    image.thumbnail(_SEEN_PIXELS)
    return image
