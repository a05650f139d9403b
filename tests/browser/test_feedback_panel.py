"""The notes in the desk's margin."""

import pytest
from playwright.sync_api import expect
from test_app import saved_book
from test_desk import open_book

from fairycraft.book.model import Page


@pytest.fixture
def starters(no_language_model):
    pass


def test_notes_are_acted_on_dismissed_and_brought_back(page, app):
    text = open_book(
        page,
        app,
        Page.of(
            "🐸 A badger called Bill had a house by the sea,\n"
            "with room for a freind, and a bed and a tree."
        ),
        Page.of(
            "He woke in the morning and put on his hat,\nand went for a walk with a very old dog."
        ),
        Page.of(
            "They climbed up a hill and they sat in the sun,\ndespondent that nobody wanted to run."
        ),
    )
    panel = page.get_by_role("region", name="Feedback")
    expect(panel.locator(".scansion p").first).to_contain_text("11 syllables, 4 beats")
    panel.get_by_role("button", name="friend", exact=True).click()
    expect(text).to_contain_text("with room for a friend, and a bed")
    expect(panel.get_by_role("listitem")).to_have_count(0)
    assert not any(run.machine for run in saved_book(page).pages[0].runs)

    panel.get_by_label("Notes on page 2").click()
    expect(panel).to_contain_text("“dog” does not rhyme with “hat”.")
    panel.get_by_role("button", name="Dismiss", exact=True).click()
    expect(panel).not_to_contain_text("does not rhyme")
    page.reload()
    panel.get_by_role("button", name="Bring back 1 dismissed note").click()
    expect(panel).to_contain_text("does not rhyme")

    panel.get_by_label("Notes on page 3").click()
    with page.expect_request(lambda request: "rewrite" in (request.post_data or "")) as asked:
        panel.get_by_role("button", name="Find a simpler word").click()
    assert (
        asked.value.post_data_json["data"].items()
        >= {"selection": "despondent", "manner": "simpler"}.items()
    )
