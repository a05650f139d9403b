"""What cannot be undone is asked about first, by name."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from test_app import choose_file, click, drag_over_picture, tab

from fairycraft.book.folder import BookFolder
from fairycraft.models.catalogue import Catalogue
from fairycraft.studio import characters

SAMPLE = Path(__file__).parents[1] / "books/format-1"


@pytest.fixture
def folder(page, app, home):
    """Mia is locked, and her book is open."""
    folder = BookFolder(shutil.copytree(SAMPLE, home / "books/mia"))
    characters.edit(folder, "Hen")
    page.goto(f"{app.address}/book?id=mia")
    return folder


def question(page, action, agree=False):
    page.once("dialog", lambda dialog: dialog.accept() if agree else dialog.dismiss())
    with page.expect_event("dialog") as asked:
        action()
    page.wait_for_timeout(500)  # for whatever it should not have started
    return asked.value.message


def test_a_lock_a_character_and_a_model_go_only_when_the_writer_agrees(page, app, folder, photo):
    cast = folder.load().cast
    page.get_by_text("More for this picture").click()
    click(page, "Lock a character from it")
    assert "Mia's photos" in question(page, lambda: drag_over_picture(page))
    tab(page, "Cast")
    assert "Mia's photos" in question(page, lambda: choose_file(page, "Change photos", photo))
    hen = page.get_by_role("form", name="Hen")
    assert "Remove Hen" in question(page, hen.get_by_role("button", name="Remove").click)
    assert folder.load().cast == cast
    question(page, hen.get_by_role("button", name="Remove").click, agree=True)
    expect(hen).to_have_count(0)

    model = Catalogue.load()["resnet18"]
    model.location.mkdir(parents=True)
    page.goto(f"{app.address}/models")
    assert model.name in question(page, lambda: click(page, "Remove ResNet-18"))
    assert model.location.exists()
    question(page, lambda: click(page, "Remove ResNet-18"), agree=True)
    expect(page.get_by_role("button", name="Download ResNet-18")).to_be_visible()


def test_stop_while_a_new_photo_is_looked_at_leaves_the_old_lock(page, folder, photo):
    cast, sent = folder.load().cast, []
    page.route("**/gradio_api/upload*", lambda route: None)  # it waits until the route is lifted
    page.on("request", lambda request: sent.append(request.post_data_buffer or b""))
    tab(page, "Cast")
    question(page, lambda: choose_file(page, "Change photos", photo), agree=True)
    click(page, "Stop")
    with page.expect_response(lambda reply: b'"study"' in (reply.request.post_data_buffer or b"")):
        page.unroute_all()
    page.wait_for_timeout(500)
    assert not any(b'"fn_name":"lock"' in body for body in sent)
    assert folder.load().cast == cast
