"""Correcting a picture by hand."""

import numpy as np
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from staging import CAST, one
from test_app import click, tab

from fairycraft.book.images import read_image
from fairycraft.book.model import COVER, Book, Page
from fairycraft.book.scene import Scene
from fairycraft.painting.composition.matching import Index
from fairycraft.progress import Progress
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.shelf import shelve
from fairycraft.studio.toolbox import Toolbox

WRONG = Scene(
    characters=["Mia", "Dad"], action="Mia waves to Dad", place="kitchen", things=["theremin"]
)


@pytest.fixture
def starters(no_language_model):
    pass


@pytest.fixture
def folder(starters, monkeypatch):
    monkeypatch.setattr("fairycraft.painting.collage.painter.CollagePainter.side", 240)
    monkeypatch.setattr(Index, "nearest", lambda *_: [])  # embedding all the art is slow
    first = Page.of("Mia danced with Fox on the beach.").but(scene=WRONG, own_scene=True)
    folder = shelve(Book(title="Mia", cast=CAST[:3], pages=[first.but(layout="bleed")]))
    work = Illustrating(Toolbox(), folder, Progress(), seed=1)
    work.paint(first.id)
    work.paint_scene(COVER, WRONG)
    return folder


def likeness(picture, other):
    small = (np.asarray(each.convert("RGB").resize((24, 24)), float) for each in (picture, other))
    return -np.abs(np.subtract(*small)).mean()


def test_a_wrong_picture_is_put_right_and_printed(page, app, folder):
    wrong = folder.load().pages[0]
    page.goto(f"{app.address}/book?id={folder.path.name}")
    click(page, "Find theremin")
    dialog = page.get_by_role("dialog")
    in_picture = dialog.get_by_role("group", name="What is in the picture")
    expect(dialog.get_by_role("searchbox")).to_have_value("theremin")
    dialog.get_by_role("searchbox").fill("guitar")
    click(dialog, "guitar")
    expect(dialog.get_by_text("Not in the picture")).to_be_hidden()

    in_picture.get_by_label("Dad").press("Delete")
    in_picture.get_by_label("Mia").press("f")
    click(dialog, "dance")
    click(dialog, "Add")
    click(dialog.get_by_label("Choices"), "Fox")
    fox, canvas = (each.bounding_box() for each in (in_picture.get_by_label("Fox"), in_picture))
    page.mouse.move(fox["x"] + fox["width"] / 2, y := fox["y"] + fox["height"] / 2)
    page.mouse.down()
    page.mouse.move(canvas["x"] + canvas["width"] * 0.2, y, steps=3)
    page.mouse.up()
    click(dialog, "Place")
    click(dialog, "beach")
    click(dialog, "Sky")
    click(dialog, "storm")
    expect(dialog.get_by_label("Release storm")).to_be_visible()
    click(dialog, "Undo")
    expect(dialog.get_by_label("Release storm")).to_be_hidden()
    click(dialog, "night")
    expect(dialog.get_by_label("Release night")).to_be_visible()
    page.reload()  # before it has been saved

    pins = page.get_by_role("button", name="no Dad")
    expect(pins).to_contain_text("night")
    click(page, "Undo")
    expect(pins).not_to_contain_text("night")
    click(page, "Redo")
    expect(pins).to_contain_text("night")
    right = folder.load().pages[0]
    composition = right.composition
    mia, fox = one(composition, "Mia"), one(composition, "Fox")
    assert (composition.place, composition.time, composition.weather) == ("beach", "night", "clear")
    assert {element.what for element in composition.elements} == {"Mia", "Fox", "guitar"}
    assert mia.figure.pose == "dance"
    assert mia.facing != one(wrong.composition, "Mia").facing
    assert (fox.area.left + fox.area.right) / 2 == pytest.approx(0.2, abs=0.01)
    assert [picture.file for picture in right.pictures] == [wrong.chosen, right.chosen]

    tab(page, "Print")
    click(page, "Make the PDF")
    with page.expect_download() as download:
        page.locator("a[download]").first.click()
    printed = [
        each.image for sheet in PdfReader(download.value.path()).pages for each in sheet.images
    ]
    shown = read_image(folder.picture(right.chosen))
    assert likeness(shown, read_image(folder.picture(wrong.chosen))) < -30
    assert max(likeness(shown, each) for each in printed) > -8


def test_the_cover_is_arranged_by_touch_on_a_phone(page, app, folder):
    def area():
        return one(folder.load().cover.composition, "Mia").area

    before = area()
    page.set_viewport_size({"width": 390, "height": 780})
    page.goto(f"{app.address}/book?id={folder.path.name}")
    tab(page, "Story")
    click(page, "Arrange")
    dialog = page.get_by_role("dialog")
    box = dialog.get_by_role("button", name="Mia", exact=True).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    screen = page.context.new_cdp_session(page)
    for kind, rises in (("touchStart", [0]), ("touchMove", [30]), ("touchEnd", [])):
        points = [{"x": x, "y": y - rise} for rise in rises]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(dialog.get_by_label("Release Mia")).to_be_visible()
    expect(dialog.get_by_text("Saved", exact=True)).to_be_visible()
    assert area().top < before.top - 0.05
    assert dialog.evaluate("one => one.scrollWidth") <= 390
    click(dialog, "Undo")
    expect(dialog.get_by_label("Release Mia")).to_be_hidden()
    assert (area(), len(folder.load().cover.pictures)) == (before, 1)
