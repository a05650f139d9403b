"""The probes and the cut-out, on DINOv2's real weights."""

from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw
from test_identity import FACE, drawn_head

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError
from fairycraft.identity.box import Box
from fairycraft.identity.cutout import cut_out
from fairycraft.identity.traits import Reading, appearance_in
from fairycraft.models.vision import Dino
from fairycraft.painting.appearance import appearance_of
from fairycraft.progress import Progress
from fairycraft.studio import characters
from fairycraft.studio.toolbox import Toolbox

ASTRONAUT = (170, 60, 280, 170)


@pytest.fixture(scope="module")
def encode(fetched):
    return Dino(fetched("dinov2-small")).tokens


@pytest.fixture
def folder(tmp_path):
    return BookFolder.create(tmp_path / "book", Book())


def test_a_lock_reads_the_photo_and_the_writer_outranks_it(use_real, folder, photo):
    use_real("dinov2-small")
    characters.lock(Toolbox(), folder, "Mum", [photo], Progress(), {photo: ASTRONAUT})
    seen = folder.load().cast[0].lock.seen
    assert (seen.hair_length, seen.glasses, seen.facial_hair) == ("short", False, False)
    red, _, blue = ImageColor.getrgb(seen.hair_colour)
    assert red > blue + 30  # fair, not grey

    characters.edit(folder, "Mum", **{"appearance.glasses": "true"})
    assert appearance_of(folder.load().cast[0]).glasses
    characters.edit(folder, "Mum", **{"appearance.glasses": ""})
    assert appearance_of(folder.load().cast[0]).glasses is False


def test_under_a_hat_glasses_are_read_and_hair_is_left_open(encode, data):
    photo = read_image(data / "photos/formats/hopper.webp")
    seen = appearance_in([Reading.of(photo, Box.square(66, 52, 58), encode)])
    assert (seen.glasses, seen.hair_length, seen.hair_colour) == (True, None, None)


def test_of_a_drawing_only_colours_are_taken(encode):
    seen = appearance_in([Reading.of(drawn_head(), FACE, encode)])
    assert seen.model_dump(exclude_none=True).keys() == {"skin", "hair_colour"}


def test_a_drawing_is_cut_out_of_its_sheet_and_goes_with_the_lock(use_real, folder, tmp_path):
    use_real("dinov2-small")
    sheet = Image.new("RGB", (300, 300), "#d8d2c4")  # in poor light
    pen = ImageDraw.Draw(sheet)
    pen.ellipse((120, 50, 180, 110), outline="black", width=3)
    pen.polygon([(150, 110), (105, 210), (195, 210)], "red")
    for stroke in [(135, 210, 130, 260), (165, 210, 170, 260), (80, 130, 220, 130)]:
        pen.line(stroke, "black", 3)
    sheet.save(file := tmp_path / "drawing.png")
    characters.lock(Toolbox(), folder, "Doll", [file], Progress(), kind="thing")

    with Image.open(folder.portrait(folder.load().cast[0].lock.cutout)) as cutout:
        assert cutout.size == pytest.approx((148, 218), abs=8)
        assert cutout.getpixel((3, 3)) == (0, 0, 0, 0)
        assert cutout.getpixel((cutout.width // 2, 35)) == pytest.approx((255,) * 4, abs=3)
    characters.unlock(folder, "Doll")
    assert folder.load().cast == (Character(name="Doll", kind="thing"),)
    assert not any(folder.path.glob("portraits/*"))


def test_a_toy_is_cut_from_a_table_of_its_own_colour(encode):
    from skimage.data import coffee

    cutout = cut_out(Image.fromarray(coffee()), Box(70, 10, 490, 395), encode)
    assert cutout.size == pytest.approx((405, 372), abs=20)
    assert 0.65 < np.asarray(cutout.getchannel("A")).mean() / 255 < 0.85  # about round


def test_without_the_model_a_lock_takes_colours_and_says_so(add_models, folder, photo, tmp_path):
    add_models(f'[dinov2-small]\npath = "{tmp_path.as_posix()}"')
    characters.lock(Toolbox(), folder, "Mum", [photo], progress := Progress(), {photo: ASTRONAUT})
    assert folder.load().cast[0].lock.seen.skin
    assert "only colours" in progress.notices[0]


def test_the_first_lock_fetches_the_model_alone_and_gives_its_size(folder, tmp_path, monkeypatch):
    install = Mock(side_effect=FairyCraftError("The connection failed."))
    monkeypatch.setattr("fairycraft.models.download.install", install)
    drawn_head().save(file := tmp_path / "head.png")
    characters.lock(Toolbox(), folder, "Mum", [file], progress := Progress(), {file: FACE})
    assert [call.args[0].id for call in install.call_args_list] == ["dinov2-small"]
    assert "90 MB" in progress.notices[0]
    assert folder.load().cast[0].lock.seen.skin
