"""Compositions as the studio stores them, with the collage painted small."""

import numpy as np
import pytest
from PIL import Image
from staging import CAST, one

from fairycraft.book.character import Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import COVER, Book, Page
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.collage.painter import CollagePainter
from fairycraft.painting.composition import editing
from fairycraft.progress import Progress
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox

SCENE = Scene(characters=["Mia", "Dad"], action="Mia waves to Dad", place="kitchen")


@pytest.fixture
def work(tmp_path, use_real, monkeypatch):
    use_real("minilm")
    monkeypatch.setattr(CollagePainter, "side", 160)
    pages = [
        Page.of("Hello.").but(id=layout, layout=layout, scene=SCENE, own_scene=True)
        for layout in ("spread", "vignette")
    ]
    folder = BookFolder.create(tmp_path / "book", Book(cast=CAST, pages=pages, shape="portrait"))
    return Illustrating(Toolbox(), folder, Progress(), seed=1)


def test_a_picture_takes_its_shape_from_its_page(work):
    work.paint_missing()
    work.paint_scene(COVER, SCENE)
    book = work.folder.load()
    images = [read_image(work.folder.picture(page.chosen)) for page in book.pages_and_cover]
    assert [image.width / image.height for image in images] == pytest.approx([1.6, 1.04, 0.8], 0.05)
    assert [min(image.getpixel((1, 1))) > 250 for image in images] == [False, True, False]
    compositions = [page.composition for page in book.pages_and_cover]
    assert len({composition.scenery_seed for composition in compositions}) == 1
    assert compositions[0].shot != compositions[1].shot
    assert not any(map(book.is_outdated, book.pages_and_cover))


def test_an_edited_composition_becomes_the_picture_and_outlasts_painting_again(work):
    with pytest.raises(FairyCraftError, match="Paint it again first"):
        work.save_composition("spread", None)
    work.paint("spread")
    edited = editing.remove(work.folder.load().pages[0].composition, CAST[1].id)
    work.save_composition("spread", editing.add_prop(edited, "cake"))
    page = work.folder.load().pages[0]
    before, after = (np.asarray(read_image(work.folder.picture(p.file))) for p in page.pictures)
    assert not np.array_equal(before, after)
    assert ("cake" in page.picture.alt, "Dad" in page.picture.alt) == (True, False)
    work.paint("spread")
    again = work.folder.load().pages[0].composition
    assert {element.what for element in again.elements} == {"Mia", "cake"}
    assert one(again, "cake").pinned


def test_a_face_that_could_not_be_added_leaves_the_picture_out_of_date(work, monkeypatch):
    work.paint("spread")
    locked = [member.but(lock=Lock(portraits=["a.jpg"])) for member in CAST[:2]]
    work.folder.change(lambda book: book.but(cast=locked))

    def is_outdated_after(colour, missed):
        def carry_out(tools, folder, request, progress, faces=None):
            progress.missed.append(missed)
            progress.notice("The prompt was too long for Mia and Dad.")
            return Image.new("RGB", (8, 8), colour)

        monkeypatch.setattr("fairycraft.studio.requests.carry_out", carry_out)
        work._rework("spread", work="likeness")
        book = work.folder.load()
        return book.is_outdated(book.pages[0])

    assert is_outdated_after("red", "Dad")
    assert not is_outdated_after("blue", "Mia")


def test_a_picture_names_the_painter_that_forbids_selling_it(work, add_models):
    add_models("[collage]\ncommercial = false")
    work.tools.__dict__.update(Toolbox().__dict__)
    work.paint("spread")
    assert work.folder.load().pages[0].picture.non_commercial == ("collage",)
