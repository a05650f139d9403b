"""Paintings at print size: upscaled, and with their injected faces at full detail."""

from pathlib import Path

from PIL.Image import Image, Resampling

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.errors import FairyCraftError
from fairycraft.identity.face_layer import FaceLayer
from fairycraft.progress import Progress
from fairycraft.studio import finishing
from fairycraft.studio.toolbox import Toolbox

USUAL_SCALE = 4  # the bundled upscaler's


def upscaled_copy(folder: BookFolder, name: str) -> Path:
    return folder.print_copy(f"upscaled-{Path(name).stem}.jpg")


def upscale(tools: Toolbox, folder: BookFolder, name: str, progress: Progress) -> None:
    """Make `upscaled_copy`, unless the picture is still a draft. A failure gives a notice."""
    if finishing.is_draft(folder, name):
        return
    picture = read_image(finishing.best_file(folder, name))
    try:
        with tools.upscaler(progress) as upscaler:
            large = upscaler(picture, progress)
    except FairyCraftError as error:
        progress.notice(f"A painting could not be sharpened for print. {error}")
        return
    large = FaceLayer.read(folder.face_layer(name)).over(large, picture)
    folder.add_print_copy(upscaled_copy(folder, name).name, large)


def resized(folder: BookFolder, file: Path, size: tuple[int, int]) -> Image:
    """By plain resampling, from which only the faces that were injected in `file` gain detail."""
    picture = read_image(file)
    large = picture.resize(size, Resampling.LANCZOS)
    return FaceLayer.read(folder.face_layer(file.name)).over(large, picture)
