"""Choosing a character's details on the Cast tab."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from test_accessibility import WCAG
from test_app import tab

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book


def test_details_are_chosen_by_keyboard_on_a_phone_and_put_back(page, app, home):
    mia = Character(name="Mia", description="a girl with long hair")
    folder = BookFolder.create(home / "books/mia", Book(cast=[mia]))

    def open_picker():
        page.goto(f"{app.address}/book?id=mia")
        tab(page, "Cast")
        page.set_viewport_size({"width": 390, "height": 800})
        page.get_by_text("Choose the details").press("Enter")
        expect(page.get_by_label("Hair length")).to_contain_text("Auto: long")

    def saved():
        expect(page.locator(".cast [data-part=saving]")).to_have_text("Saved")
        return folder.load().cast[0].appearance

    open_picker()
    fields = page.locator(".picker [data-field]").evaluate_all(
        "all => all.map(one => one.dataset.field)"
    )
    assert {field.rpartition(".")[2] for field in fields} == set(Appearance.model_fields)
    drawing, skin = page.locator(".beside img"), page.get_by_role("group", name="Skin")
    skin.get_by_label("Auto").press("ArrowRight")
    page.wait_for_function("one => one.src.includes('fbe3d0')", arg=drawing.element_handle())
    page.get_by_label("Wheelchair").press("ArrowDown")
    page.get_by_label("On the head").first.select_option("hijab")
    assert saved() == Appearance(skin="#fbe3d0", wheelchair=True, headwear="hijab")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert Axe().run(page, context=".picker", options=WCAG).response["violations"] == []

    page.set_viewport_size({"width": 1366, "height": 900})
    open_picker()
    expect(skin.get_by_label("palest")).to_be_checked()
    skin.get_by_label("Auto").check()
    page.get_by_label("Wheelchair").select_option("")
    assert saved() == Appearance(headwear="hijab")
