from zipfile import ZipFile

import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.progress import Progress
from fairycraft.studio.exporting import export
from fairycraft.studio.shelf import shelve
from fairycraft.studio.toolbox import Toolbox

ODD = r"</script><script>alert(1)</script> ${1+1} {{7*7}} C:\new Zoë 🐺"
SENTENCE = "The little fox ran over the hill and looked for her friends. "

# Headless Chromium has no voices. This one offers those named, and notes what each is given.
VOICES = """(local => {
  window.said = [];
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
  Object.defineProperty(window, "speechSynthesis", {value: {
    getVoices: () => [
      {name: "Cloud", lang: "en-US", localService: false, default: true},
      ...local.map(name => ({name, lang: "en-GB", localService: true, default: false})),
    ],
    speak(one) { said.push([one.voice.name, one.text]); setTimeout(one.onend) },
    cancel() {}, addEventListener() {},
  }});
})"""


def shelved(*texts):
    folder = shelve(Book(title="The Fox"))
    file = folder.add_picture(Image.new("RGB", (1200, 1200), "teal"))
    pages = [
        page.showing(Picture(file=file, request=None, label="Mine", source=page.source))
        for page in map(Page.of, texts)
    ]
    folder.change(lambda book: book.but(pages=pages))
    return folder


@pytest.fixture
def read(browser, tmp_path):
    """Opens the exported web page. A script error or a request for anything else fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 900})
    file, faults = tmp_path / "book.html", []
    context.on("weberror", lambda error: faults.append(error.error.message))
    context.on("console", lambda message: faults.append(message.text))
    context.on("request", lambda asked: asked.url == file.as_uri() or faults.append(asked.url))

    def open_page(*texts, voices=()):
        export(Toolbox(), shelved(*texts), file, Progress())
        page = context.new_page()
        page.add_init_script(f"{VOICES}({list(voices)})")
        page.goto(file.as_uri())
        page.evaluate("Promise.all([...document.fonts].map((font) => font.load()))")
        return page

    yield open_page
    context.close()
    assert faults == []


def test_pages_turn_by_key_click_and_swipe(read):
    page = read(ODD, "Two.", "Three.")
    seen = page.locator(".shown .words")
    expect(seen).to_have_text(["The Fox"])
    page.keyboard.press("ArrowRight")
    expect(seen).to_contain_text(["Made with FairyCraft.", "The Fox"])
    page.mouse.click(1000, 400)
    expect(seen).to_have_text([ODD, "Two."])
    page.mouse.move(800, 400)
    page.mouse.down()
    page.mouse.move(1100, 400)
    page.mouse.up()
    expect(seen).to_contain_text(["Made with FairyCraft.", "The Fox"])
    page.keyboard.press("End")
    expect(page.locator(".shown")).to_have_attribute("data-kind", "back")
    page.set_viewport_size({"width": 400, "height": 800})
    expect(page.locator("output")).to_have_text("8 of 8")
    page.get_by_role("button", name="Previous page").click()
    expect(seen).to_have_text(["The End"])
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("() => document.fullscreenElement")


def test_a_phone_shows_large_words_and_keeps_its_place(read, tmp_path):
    page = read("One.", "Two.", SENTENCE * 5, "Four.")
    seen = page.locator(".shown .words")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("output")).to_have_text("1 of 8")
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    for width, height in [(1366, 900), (800, 390), (390, 800)]:
        page.set_viewport_size({"width": width, "height": height})
        expect(seen).to_have_count(2 if width > 1000 else 1)
        expect(seen.first).to_contain_text(SENTENCE)
        page.screenshot(path=tmp_path / f"Reader-{width}.png", animations="disabled")
    page.reload()
    expect(seen).to_contain_text(SENTENCE)
    expect(seen).to_have_css("font-size", "18px")
    expect(seen).to_be_in_viewport(ratio=1)


def test_on_a_phone_verse_shrinks_before_it_wraps(read, tmp_path):
    lines = [
        "Down by the river, where tall rushes grew,",
        "lived Hattie the hippo, with nothing to do.",
    ]
    page = read("\n".join([*lines, lines[0]]) + " too")
    page.set_viewport_size({"width": 390, "height": 800})
    seen = page.locator(".shown[data-number] .line")
    while not seen.count():
        page.keyboard.press("ArrowRight")
    page.screenshot(path=tmp_path / "Verse.png", animations="disabled")
    rows = (
        "all => all.map((one) => one.offsetHeight / parseFloat(getComputedStyle(one).lineHeight))"
    )
    assert list(map(round, seen.evaluate_all(rows))) == [1, 1, 1]
    assert 16 <= seen.first.evaluate("one => parseFloat(getComputedStyle(one).fontSize)") < 18


def test_the_browser_fits_the_words_where_the_layout_said(read):
    page = read(
        *(SENTENCE * count for count in (1, 2, 3, 5, 9, 60)), "W" * 200, "A\n  verse\n\nends."
    )
    overflows = """() => [...document.querySelectorAll(".shown .words")]
      .flatMap((one) => [one.lastElementChild.offsetTop + one.lastElementChild.offsetHeight
        - one.offsetHeight, one.scrollWidth - one.offsetWidth])"""
    for _ in range(page.locator(".opening").count() - 1):
        assert max(page.evaluate(overflows)) <= 3
        page.keyboard.press("ArrowRight")


def test_a_local_voice_reads_to_the_end(read):
    page = read("One.", "Two.", voices=["Ann"])
    button = page.get_by_role("button", name="Read aloud")
    button.click()
    expect(page.locator("output")).to_have_text("4 of 4")
    expect(button).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("said") == [["Ann", "The Fox"], ["Ann", "One."], ["Ann", "Two."]]


def test_a_cloud_voice_is_never_given_the_story(read):
    page = read("One.")
    page.get_by_role("button", name="Read aloud").click()
    expect(page.locator("#note")).to_contain_text("no voice on the device")
    assert page.evaluate("said") == []


def test_the_app_reads_previews_checks_and_exports(page, app):
    name = shelved(ODD, SENTENCE * 60).path.name
    page.goto(f"{app.address}/read?id={name}")
    expect(page.locator(".shown img")).to_have_js_property("naturalWidth", 1200)
    page.get_by_role("link", name="Close").click()
    page.get_by_role("tab", name="Print").click()
    expect(page.get_by_text("run on to a further page, on page 2")).to_be_visible()
    preview = page.frame_locator("iframe[title='The pages as they will print']")
    expect(preview.get_by_text(ODD)).to_have_count(1)

    def download(file):
        with page.expect_download() as started:
            page.locator(f"a[download='{file}']").click()
        return started.value.path()

    page.get_by_label("Lulu paperback").check()
    expect(preview.locator(".page")).to_have_count(2 + 32)
    page.get_by_role("button", name="Make the PDF").click()
    assert len(PdfReader(download("the-fox-lulu.pdf")).pages) == 32
    assert len(PdfReader(download("the-fox-lulu-cover.pdf")).pages) == 1

    page.get_by_label("Words and pictures").check()
    page.get_by_role("button", name="Make the zip").click()
    with ZipFile(download("the-fox.zip")) as packed:
        assert {name.rpartition(".")[2] for name in packed.namelist()} >= {"md", "jpg"}
