"""Every field is saved, and every answer is where the writer is looking."""

import pytest
from PIL import Image
from playwright.sync_api import expect
from test_app import click, tab

from fairycraft.book.character import Character
from fairycraft.book.model import Book, Page, Run
from fairycraft.book.picture import Picture
from fairycraft.studio.shelf import shelve

PHONE = {"width": 390, "height": 700}


@pytest.fixture
def starters(no_language_model):
    pass


@pytest.fixture
def folder(page, app):
    """An open book, whose first page has a picture that is out of date."""
    cast = [Character(name="Mia"), Character(name="Fox")]
    folder = shelve(Book(title="Hens", author="Anne", cast=cast))
    file = folder.add_picture(Image.new("RGB", (64, 64), "teal"))
    first = Page.of("One.").showing(Picture(file=file, request=None, label="Your picture"))
    folder.change(lambda book: book.but(pages=[first, Page.of("Two."), Page()]))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    expect(page.get_by_label("Page text")).to_have_text("One.")
    return folder


def status(page):
    return page.locator("[data-part=saved]:visible, [data-part=saving]:visible")


def paste(page, label, text):
    page.context.grant_permissions(["clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_label(label, exact=True).press("Control+v")


def test_every_field_is_saved_through_a_lost_connection_and_a_reload(page, folder):
    tab(page, "Story")
    expect(page.get_by_label("Author")).to_have_value("Anne")
    paste(page, "Dedication", "For Zoë")
    page.get_by_label("Author").press("End")
    page.keyboard.press("Backspace")
    expect(status(page)).to_have_text("Saved")
    assert (folder.load().dedication, folder.load().author) == ("For Zoë", "Ann")

    tab(page, "Cast")
    mia = page.get_by_role("form", name="Mia")
    mia.get_by_label("Name").fill("Fox")
    page.keyboard.press("Enter")
    expect(page.get_by_text("“Fox” was not saved. There is already a Fox.")).to_be_in_viewport()
    expect(mia.get_by_label("Name")).to_have_value("Mia")

    page.route("**/component_server/**", lambda route: route.abort())
    mia.get_by_label("Name").fill("Amelia")
    mia.get_by_label("Looks like").fill("a girl in red")
    expect(status(page)).to_have_text("Not saved yet")
    tab(page, "Story")
    page.get_by_label("Credits").fill("CC BY")
    page.get_by_label("Reader's age").press("ArrowRight")
    page.get_by_label("Or a style").fill("wax crayon")
    tab(page, "Write")
    for summary in ("Change the plan", "The outline"):
        page.get_by_text(summary, exact=True).click()
    page.get_by_label("Picture prompt").fill("a hen on a gate")
    page.get_by_label("Where", exact=True).fill("a farm")
    page.get_by_role("checkbox", name="Fox").check()
    page.get_by_label("Give it two facing pages").check()
    page.get_by_label("For readers who cannot").fill("A hen.")
    page.get_by_label("A line for each page").fill("1. A hen wakes.")
    expect(status(page)).to_have_text("Not saved yet")
    expect(page.get_by_role("alert").filter(has_text="not answering")).to_be_in_viewport()
    page.reload()
    expect(page.get_by_text("This book has not opened")).to_be_visible()
    page.unroute_all()

    expect(page.get_by_label("Picture prompt")).to_have_value("a hen on a gate")
    expect(status(page)).to_have_text("Saved")
    expect(page.get_by_role("alert").filter(has_text="not answering")).to_have_count(0)
    book = folder.load()
    first = book.pages[0]
    assert (book.credits, book.age, book.style) == ("CC BY", 7, "wax crayon")
    assert [(one.name, one.description) for one in book.cast] == [
        ("Amelia", "a girl in red"),
        ("Fox", ""),
    ]
    assert (first.scene.place, first.scene.characters) == ("a farm", ("Fox",))
    assert first.spread
    assert (first.picture.alt, book.beats) == ("A hen.", ["A hen wakes."])


def test_no_control_is_offered_before_it_works(page, folder):
    page.route("**/cast.js", lambda route: None)
    tab(page, "Cast")
    name = page.get_by_label("A new character's name")
    expect(name).to_be_attached()
    assert not name.is_visible()
    page.unroute_all()  # lets the script through
    name.fill("Owl")
    click(page, "Add")
    expect(page.get_by_role("form", name="Owl")).to_be_visible()


def test_undo_brings_back_what_was_made_on_every_tab(page, folder, tmp_path):
    page.get_by_text("The outline", exact=True).click()
    for name, label, own in [
        ("Write", "A line for each page", "1. A hen wakes."),
        ("Cast", "Looks like", "a girl in red"),
        ("Story", "Dedication", "For Zoë"),
    ]:
        tab(page, name)
        field = page.get_by_label(label).first
        for value in (own, ""):
            field.fill(value)
            expect(status(page)).to_have_text("Saved")
        click(page, "Undo")
        expect(field).to_have_value(own)
        expect(field).to_be_in_viewport()
    book = folder.load()
    assert (book.beats, book.dedication) == (["A hen wakes."], "For Zoë")
    assert book.cast[0].description == "a girl in red"


def test_a_frame_round_one_small_line_can_be_moved(page, folder):
    page.evaluate(
        """async (id) => {
      const { movableFrame } = await import("/app/frames.js");
      const sheet = document.createElement("div");
      sheet.innerHTML = '<p data-frame="0.1,0.95,0.9,0.98">';
      movableFrame(sheet, id, "").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
    }""",
        folder.load().pages[0].id,
    )
    expect(status(page)).to_have_text("Saved")
    assert folder.load().pages[0].text_frame.left == 0.08


def test_a_stale_tab_does_not_overwrite_a_newer_value(page, folder):
    stale = page.context.new_page()
    stale.goto(page.url)
    for one in (page, stale):
        tab(one, "Story")
        expect(one.get_by_label("Author")).to_have_value("Anne")
    # Asleep, so it asks for no view.
    stale.route(
        "**/component_server/**",
        lambda route: route.abort() if '"view"' in route.request.post_data else route.fallback(),
    )
    expect(stale.locator(".story").get_by_text("not answering")).to_be_visible()
    page.get_by_label("Author").fill("Anne Newer")
    expect(status(page)).to_have_text("Saved")
    stale.get_by_label("Dedication").fill("For Zoë")
    stale.get_by_label("Author").fill("Anne Stale")
    expect(stale.get_by_text("“Anne Stale” was not saved. That field was changed")).to_be_visible()
    assert (folder.load().author, folder.load().dedication) == ("Anne Newer", "For Zoë")

    stale.unroute_all()
    expect(stale.get_by_label("Author")).to_have_value("Anne Newer")
    for letter in "ab":  # each is saved over the one before, with no view shown between
        stale.keyboard.type(letter)
        expect(status(stale)).to_have_text("Saved")
    assert folder.load().author == "Anne Newerab"


def test_the_desk_answers_in_view_and_leaves_the_caret_after_the_change(page, folder):
    page.set_viewport_size(PHONE)
    text, problem = page.get_by_label("Page text"), page.locator(".desk .problem")
    click(page, "It still fits")
    expect(page.get_by_text("Out of date", exact=True)).to_be_hidden()
    folder.picture(folder.load().pages[0].chosen).unlink()
    page.reload()
    expect(page.locator(".strip img")).to_have_attribute("src", "/app/missing.svg")

    click(page, "Page 3")
    click(page, "Paint this page")
    expect(problem).to_contain_text("Page 3: This page has no words yet")
    expect(problem).to_be_in_viewport()
    click(page, "Page 2")
    expect(problem).to_be_hidden()

    click(page, "Page 3")
    expect(text).to_have_text("")
    click(page, "Write the whole story")
    expect(problem).to_be_visible()  # there is no model, so the test writes in its place
    last, written = folder.load().pages[2].id, Run(text="A hen ran.", machine=True)
    folder.change_page(last, lambda old: old.followed_by(written))
    expect(text).to_have_text("A hen ran.")
    page.keyboard.type(" Mine")
    expect(text).to_have_text("A hen ran. Mine")

    click(page, "Undo")
    expect(text).to_have_text("A hen ran.")
    click(page, "Redo")
    expect(text).to_have_text("A hen ran. Mine")
    expect(text).to_be_focused()
    page.keyboard.type("!")
    expect(text).to_have_text("A hen ran. Mine!")


def test_an_export_fails_in_view_and_its_link_outlasts_a_change_of_tab(page, folder):
    folder.change(lambda book: book.but(title=""))
    tab(page, "Print")
    expect(page.get_by_text("The book has no title")).to_be_visible()
    (blocker := folder.path / "print").write_text("not a folder")
    click(page, "Make the PDF")
    expect(page.get_by_role("alert").filter(has_text="should not hold")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    blocker.unlink()

    page.get_by_label("Words and pictures").check()
    expect(page.get_by_role("alert").filter(has_text="should not hold")).to_have_count(0)
    click(page, "Make the zip")
    link = page.get_by_role("link", name="Save book.zip")
    expect(link).to_be_visible()
    tab(page, "Story")
    page.get_by_label("Title", exact=True).fill("Hens")
    tab(page, "Print")
    expect(page.get_by_text("The book has changed since this was made")).to_be_visible()
    expect(page.get_by_text("The book has no title")).to_be_hidden()
    page.reload()
    tab(page, "Print")
    expect(link).to_be_visible()
    picture = page.locator("figure img").get_attribute("src")
    cached = "async (address) => (await fetch(address)).headers.get('cache-control')"
    assert page.evaluate(cached, picture) == "no-store"


def test_every_screen_fits_from_a_phone_up(page, app, folder, tmp_path):
    outside = """() => [...document.querySelectorAll(".widget *, .gradio-container button")]
      .filter((one) => one.checkVisibility() && !one.closest(".strip, .page, [aria-hidden=true]"))
      .filter((one) => one.getBoundingClientRect().right > innerWidth + 1
        || (one.matches(".card, .member, .suggestion") && one.scrollWidth > one.clientWidth))
      .map((one) => one.outerHTML.slice(0, 80))"""

    def check(screen, sign):
        expect(page.locator(sign).first).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        for width in (390, 700, 1366):
            page.set_viewport_size({"width": width, "height": 800})
            page.screenshot(path=tmp_path / f"{screen}-{width}.png", full_page=True)
            assert page.evaluate(outside) == [], (screen, width)

    click(page, "Suggest")
    check("Write", ".desk .problem")
    for name, sign in [("Cast", ".member"), ("Story", ".slider"), ("Print", "iframe")]:
        tab(page, name)
        check(name, sign)
    for screen, path, sign in [("Shelf", "/", ".book"), ("Models", "/models", ".group")]:
        page.goto(app.address + path)
        check(screen, sign)
