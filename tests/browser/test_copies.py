import io
import zipfile

import pypdf
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from test_accessibility import WCAG
from test_app import click, tab

from fairycraft.book.character import Character
from fairycraft.book.model import Book, Page
from fairycraft.studio.shelf import shelve


@pytest.fixture
def starters(no_language_model):
    pass


def test_a_hero_is_renamed_and_then_played_by_each_child(page, app):
    cast = [Character(name="Rose", description="a girl"), Character(name="Gran")]
    words = "The sun rose. Rose met Gran. She smiles."
    folder = shelve(Book(title="Rose's Day", cast=cast, pages=[Page.of(words)]))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    tab(page, "Cast")
    name = page.get_by_role("form", name="Rose").get_by_label("Name", exact=True)
    name.fill("Mia")
    name.blur()
    click(page, "Rename throughout…")
    expect(page.get_by_text("3 to change")).to_be_visible()
    assert Axe().run(page, options=WCAG).response["violations"] == []
    click(page, "Rename")
    expect(page.get_by_role("button", name="Undo renaming Rose to Mia")).to_be_visible()
    click(page, "Close")

    tab(page, "Write")
    click(page, "Replace…")
    page.get_by_label("Find", exact=True).fill("sun")
    page.get_by_label("Change to").fill("<b>moon")
    expect(page.locator(".changes option:checked")).to_have_text("sun → <b>moon")
    click(page, "Make the changes")
    click(page, "Undo replacing “sun” with “<b>moon”")
    expect(page.get_by_text("Undid replacing")).to_be_visible()
    click(page, "Close")
    expect(page.get_by_label("Page text")).to_have_text("The sun rose. Mia met Gran. She smiles.")

    tab(page, "Copies")
    with page.expect_file_chooser() as choosing:
        click(page, "Choose the class list")
    choosing.value.set_files({"name": "c.csv", "mimeType": "text/csv", "buffer": b"Name\nSam\n"})
    page.get_by_label("Pronouns of Sam").select_option("they")
    page.get_by_label("She, a guess").select_option("She (stays)")
    expect(page.locator(".copies .changes option:checked").last).to_have_text("smiles (stays)")
    expect(page.get_by_role("button", name="Make the copies")).to_be_disabled()
    page.get_by_label("I have read these").check()
    assert Axe().run(page, options=WCAG).response["violations"] == []
    click(page, "Make the copies")
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save class-copies.zip").click()
    pdf = pypdf.PdfReader(io.BytesIO(zipfile.ZipFile(saving.value.path()).read("sam.pdf")))
    printed = " ".join(" ".join(one.extract_text() for one in pdf.pages).split())
    assert "Sam met Gran. She smiles." in printed
    assert folder.load().title == "Mia's Day"
