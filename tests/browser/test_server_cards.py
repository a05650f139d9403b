"""A server is connected on the Models page, after its card has said what it will be sent."""

import shutil

import pytest
from playwright.sync_api import expect
from stand_in_servers import KEY, comfyui_server, writing_server
from test_questions import SAMPLE

from fairycraft.book.folder import BookFolder
from fairycraft.models import servers
from fairycraft.painting.comfyui.workflow import Workflow
from fairycraft.studio import connecting


@pytest.fixture
def starters(no_language_model, add_models, home):
    add_models(f'[picture-screen]\npath = "{home.as_posix()}"')


def test_servers_are_connected_by_keyboard_on_a_phone_and_disconnected(page, app, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{app.address}/models")
    writer, painter = (
        page.get_by_role("region", name=one) for one in ("Writing server", "ComfyUI")
    )
    with writing_server() as writing, comfyui_server() as painting:
        writer.get_by_label("Address").fill(painting.address)
        page.keyboard.press("Enter")
        expect(writer.get_by_role("alert")).to_contain_text("does not answer as")
        expect(writer.get_by_role("alert")).to_be_in_viewport()
        writer.get_by_label("Address").fill(writing.address)
        writer.get_by_label("Key").fill(KEY)
        page.keyboard.press("Enter")
        expect(writer.get_by_text("is sent your story's words")).to_be_visible()
        assert not connecting.connected("writer")
        page.keyboard.press("Enter")
        expect(writer.get_by_text("Connected: tiny:latest")).to_be_visible()
        expect(writer.get_by_role("button", name="Disconnect")).to_be_focused()

        painter.get_by_label("Address").fill(painting.address)
        page.keyboard.press("Enter")
        painter.get_by_label("Checkpoint").select_option("<b>other.safetensors")
        photos = painter.get_by_role("checkbox", name="crops of locked characters' photos")
        expect(photos).not_to_be_checked()
        page.locator(".servers").screenshot(path=tmp_path / "servers.png")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        painter.get_by_role("button", name="Use this server").click()
        expect(painter.get_by_text("Connected: <b>other.safetensors")).to_be_visible()
    assert not connecting.connected("painter").gets_pictures
    with page.expect_response(lambda reply: "allow_pictures" in (reply.request.post_data or "")):
        photos.check()
    assert connecting.connected("painter").gets_pictures

    page.once("dialog", lambda dialog: dialog.accept())
    writer.get_by_role("button", name="Disconnect").click()
    expect(writer.get_by_label("Address")).to_be_focused()
    expect(writer.get_by_label("Key")).to_have_value("")
    assert not connecting.connected("writer")


def test_the_desk_offers_only_what_comfyui_can_do(page, app, home):
    assert BookFolder(shutil.copytree(SAMPLE, home / "books/mia")).load().cast[0].lock
    workflow = Workflow.bundled("any.safetensors", 1024).as_json()
    with comfyui_server() as painting:
        server = servers.Server(
            address=painting.address, model="any.safetensors", workflow=workflow
        )
        servers.save("painter", server)
        page.goto(f"{app.address}/book?id=mia")
        page.get_by_text("More for this picture").click()
        expect(page.get_by_role("button", name="Repaint a part")).to_be_visible()
        for name in ("Add the locked faces", "Show where a locked character is"):
            expect(page.get_by_text(name)).to_be_hidden()
