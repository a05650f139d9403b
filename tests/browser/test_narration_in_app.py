import re

import pytest
from playwright.sync_api import expect
from sounds import write_reading

from fairycraft.book.model import Book, Page
from fairycraft.progress import Progress
from fairycraft.studio import recordings
from fairycraft.studio.exporting import export
from fairycraft.studio.shelf import shelve
from fairycraft.studio.toolbox import Toolbox

PLAYER = """
window.Audio = class extends Audio { constructor() { super(); window.player = this } };
"""


@pytest.fixture
def starters(no_language_model, use_real):
    use_real("ljspeech")


def test_the_web_page_lights_each_sentence_and_waits_where_none_is_read(browser, tmp_path):
    folder = shelve(Book(pages=[Page.of("One fox ran. Two hens hid."), Page.of("Unread.")]))
    take = write_reading(tmp_path / "take.wav", 20, 1, 20)
    recordings.add(folder, folder.load().pages[0].id, take)
    export(Toolbox(), folder, file := tmp_path / "book.html", Progress())
    with browser.new_page() as page:
        page.add_init_script(PLAYER)
        page.goto(file.as_uri())
        page.evaluate("player.defaultPlaybackRate = 0")  # only the test moves it on
        page.get_by_role("button", name="Read aloud").click()
        expect(page.locator(".spoken")).to_have_text("One fox ran.")
        page.evaluate("player.currentTime = 22")
        expect(page.locator(".spoken")).to_have_text("Two hens hid.")
        page.evaluate("() => { player.currentTime = 40.9; player.playbackRate = 1 }")
        expect(page.locator("#note")).to_contain_text("not narrated")
        expect(page.locator(".spoken")).to_have_count(0)


def test_a_page_is_recorded_narrated_played_and_erased(page, app):
    folder = shelve(Book(pages=[Page.of("One fox."), Page.of("Niamh hid.")]))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    panel = page.get_by_role("region", name="Narration")
    # The stand-in microphone beeps twice a second. Its own clock says when enough has passed.
    page.evaluate("""() => { const start = MediaRecorder.prototype.start;
      MediaRecorder.prototype.start = function () { window.mic = this.stream; start.call(this) };
    }""")
    panel.get_by_role("button", name="Record this page").click()
    expect(panel.get_by_role("status")).to_contain_text("One fox.")
    page.evaluate("() => Object.assign(window.echo = new Audio(), {srcObject: mic}).play()")
    page.wait_for_function("() => echo.currentTime > 2")
    panel.get_by_role("button", name="Stop and keep").click()
    expect(panel.get_by_label("Your recording")).to_have_js_property("readyState", 4)
    assert not page.evaluate("mic.active")
    [name] = folder.load().recording_files

    panel.get_by_role("button", name="Narrate the book").click()
    expect(panel.get_by_role("button", name="All is narrated")).to_be_visible()
    panel.get_by_text("Correct how a name is said").click()
    panel.get_by_label("As the book spells it").fill("Niamh")
    panel.get_by_label("As it sounds").fill("Neev")
    panel.get_by_role("button", name="Keep it and listen").click()
    expect(panel.get_by_text("Niamh: Neev")).to_be_visible()
    panel.get_by_role("button", name="Narrate the book").click()
    expect(panel.get_by_role("button", name="All is narrated")).to_be_visible()

    page.get_by_role("button", name="Read", exact=True).click()
    with page.expect_response(re.compile("sound=spoken-")):  # so the recording has ended
        page.get_by_role("button", name="Read aloud").click()
    page.get_by_role("link", name="Close").click()

    sound = f"{app.address}/read?id={folder.path.name}&sound="
    assert page.request.get(sound + name).headers["cache-control"] == "no-store"
    assert page.request.get(f"{sound}../book.json").status == 404
    page.once("dialog", lambda question: question.accept())
    panel.get_by_role("button", name="Erase", exact=True).click()
    expect(panel.get_by_label("Your recording")).to_have_count(0)
    expect(panel.get_by_role("button", name="Narrate 1 changed")).to_be_visible()
    assert not folder.narration(name).exists()
