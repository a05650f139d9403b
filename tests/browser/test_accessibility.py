import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from test_app import OPENING, RANKED, click, start_book, tab

from fairycraft.studio import characters
from fairycraft.studio.shelf import shelved

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_screen_passes_axe_and_fits_a_small_laptop(page, app, scheme):
    faults = []

    def check(screen):
        page.wait_for_function(
            "() => !document.getAnimations().some((one) => one.transitionProperty)"
        )
        for fault in Axe().run(page, options=WCAG).response["violations"]:
            faults.extend(
                f"{screen}: {fault['id']}: {node['html'][:150]}" for node in fault["nodes"]
            )
        if page.evaluate("document.documentElement.scrollWidth") > 1024:
            faults.append(f"{screen} is too wide")

    page.set_viewport_size({"width": 1024, "height": 768})
    page.emulate_media(color_scheme=scheme)
    page.reload()
    start_book(page, "Mia", OPENING)
    characters.edit(shelved()[0], "Mia", description="a girl")
    click(page, "Paint this page")
    expect(page.locator("figure img")).to_be_visible()
    click(page, "Quick")
    suggestion = page.locator(RANKED).first
    expect(suggestion).to_be_in_viewport()
    for width in (390, 700, 1024):
        page.set_viewport_size({"width": width, "height": 768})
        if suggestion.evaluate("one => one.scrollWidth > one.closest('.card').clientWidth"):
            faults.append(f"a suggestion is too wide at {width}")
    page.get_by_text("More for this picture").click()
    check("Write")
    for name, sign in [
        ("Cast", ".member"),
        ("Story", ".slider"),
        ("Print", "iframe"),
    ]:
        tab(page, name)
        expect(page.locator(sign).first).to_be_visible()
        check(name)
    for path, sign in [("/models", ".group"), ("/", ".book")]:
        page.goto(app.address + path)
        expect(page.locator(sign).first).to_be_visible()
        check(path)
    tab(page, "Bring a story")
    check("Bring a story")
    assert faults == []
