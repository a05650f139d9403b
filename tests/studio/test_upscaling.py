"""Paintings in print: upscaled, and with injected faces as sharp as they were painted."""

import numpy as np
import pytest
import torch
from PIL import Image
from tiny.helpers import REQUEST, distance
from tiny.parts import save_upscaler

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.identity.face_layer import FaceLayer
from fairycraft.progress import Progress
from fairycraft.studio.edition import Edition
from fairycraft.studio.print_copies import PrintCopies
from fairycraft.studio.requests import paint_to_file
from fairycraft.studio.toolbox import Toolbox

GREY = Image.new("RGB", (64, 64), "grey")
CROP = 16, 16, 48, 48
# Too fine for the page, on which they are all but grey.
STRIPES = Image.fromarray(np.tile(np.uint8([68, 68, 188, 188]), (128, 32))).convert("RGB")


@pytest.fixture
def upscaler(home, add_models):
    torch.manual_seed(0)
    save_upscaler(home / "upscaler")
    add_models('[real-esrgan]\npath = "upscaler"')
    return home / "upscaler" / "upscaler.pth"


@pytest.fixture
def folder(tmp_path):
    """A painting with a face layer, and then a picture of the writer's own."""
    folder, layer = BookFolder.create(tmp_path / "book", Book()), FaceLayer()
    layer.add(GREY, STRIPES, CROP, Image.new("L", (32, 32), 255))
    pictures = [
        Picture(file=folder.add_picture(GREY), request=request, label="")
        for request in (REQUEST.but(size=GREY.size), None)
    ]
    folder.add_print_copy(folder.face_layer(pictures[0].file).name, layer.image)
    folder.change(lambda book: book.but(pages=[Page.of("Hill.").showing(one) for one in pictures]))
    return folder


def for_print(folder, printer=None):
    tools = Toolbox()
    return PrintCopies(Edition.of(tools.catalogue, folder, ".pdf", printer=printer)), tools


def contrast(image, left=0.4, right=0.6):
    row = np.asarray(image.convert("L"), int)[image.height // 2]
    return np.ptp(row[round(left * image.width) : round(right * image.width)])


def test_a_painting_is_upscaled_once_and_an_own_picture_never(upscaler, folder):
    (copies, tools), names = for_print(folder), [page.chosen for page in folder.load().pages]
    assert copies.detail(foreseen=True) == dict(zip(names, (256, 64), strict=True))
    painting, own = map(copies.make(tools, Progress()).get, names)
    assert copies.detail() == dict(zip(names, (256, 64), strict=True))
    assert own == folder.picture(names[1])
    assert contrast(read_image(painting)) > 100

    upscaler.unlink()
    copies, tools = for_print(folder)
    assert copies.make(tools, progress := Progress())[names[0]] == painting
    assert not progress.notices
    folder.erase_picture(names[0])
    assert not list(painting.parent.iterdir())


def test_a_collage_that_was_restyled_is_upscaled(upscaler, folder):
    request = REQUEST.but(size=GREY.size)
    collage = Picture(
        file=folder.add_picture(GREY), request=request.but(painter="collage"), label=""
    )
    restyling = request.but(work="restyle", base=collage.file)
    restyled = Picture(file=folder.add_picture(GREY), request=restyling, label="")
    folder.change(
        lambda book: book.but(pages=[Page.of("Hill.").showing(collage).showing(restyled)])
    )
    assert for_print(folder)[0].detail(foreseen=True) == {restyled.file: 256}


def test_with_a_damaged_upscaler_a_press_still_gets_the_faces(upscaler, folder, monkeypatch):
    monkeypatch.setattr("fairycraft.studio.print_copies.PRINT_DPI", 50)
    upscaler.write_bytes(b"damaged")
    (copies, tools), name = for_print(folder, "kdp"), folder.load().pages[0].chosen
    printed = read_image(copies.make(tools, progress := Progress())[name])
    assert "could not be sharpened" in progress.notices[0]
    assert (contrast(printed) > 100, contrast(printed, 0, 0.2)) == (True, 0)
    assert copies.detail()[name] == 64


def test_tiles_leave_no_seam(upscaler, photo, monkeypatch):
    picture = read_image(photo).resize((150, 90))
    with Toolbox().upscaler(Progress()) as upscale:
        whole = upscale(picture, Progress())
        monkeypatch.setattr("fairycraft.painting.upscaler._TILE", 64)
        assert distance(upscale(picture, Progress()), whole) <= 1
    assert whole.size == (600, 360)


def test_what_was_retouched_since_is_not_covered(folder):
    layer, retouched = FaceLayer.read(folder.face_layer(folder.load().pages[0].chosen)), GREY.copy()
    retouched.paste("red", (32, 0, 64, 64))
    printed = layer.over(retouched.resize((256, 256)), retouched)
    assert (contrast(printed, 0.3, 0.4) > 100, contrast(printed, 0.55, 0.7)) == (True, 0)


def test_injection_keeps_its_close_up_through_a_retouch(tiny, folder, photo):
    mia = Character(name="Mia", lock=Lock(portraits=[folder.add_portrait(read_image(photo))]))
    request = REQUEST.but(figures=[mia], boxes={"Mia": (60, 40, 80, 60)}, settings={"cycles": 1})
    tools = Toolbox()
    name = paint_to_file(tools, folder, request, Progress())
    layer = FaceLayer.read(folder.face_layer(name)).image
    left, top, right, bottom = (edge / 4 for edge in layer.getbbox())
    assert (50 < left < right < 90, 25 < top < bottom < 70) == (True, True)

    mask = folder.add_picture(Image.linear_gradient("L"), lossless=True)
    for work, kept in (("retouch", layer), ("restyle", None)):
        made = paint_to_file(
            tools, folder, request.but(work=work, base=name, mask=mask), Progress()
        )
        assert FaceLayer.read(folder.face_layer(made)).image == kept
