import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect
from test_app import click

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.studio import book_bin
from fairycraft.studio.shelf import shelve, shelved

ROOT = Path(__file__).parents[2]
TITLE = "Mia and the Foxes 🦊"


def test_a_damaged_book_is_recovered_and_then_shared_with_the_command_line(page, app, home, photo):
    folder = BookFolder(shutil.copytree(ROOT / "tests/books/format-1", home / "books/mia"))
    folder.change(lambda book: book.but(notes="The last edit."))
    folder.release()
    folder.file.write_text("{")
    page.reload()
    expect(page.get_by_text("This book is damaged. The last good version is from")).to_be_visible()
    click(page, "Recover mia")
    expect(page.get_by_text("The damaged file is kept")).to_be_visible()
    page.get_by_role("link", name=TITLE).click()

    text = page.get_by_label("Page text")
    expect(text).to_have_text(words := folder.load().pages[0].text)
    text.press("Control+End")
    lock = [sys.executable, ROOT / "app.py", "lock", folder.path, "Toy", photo, "--kind", "thing"]
    with subprocess.Popen(lock) as command:
        while command.poll() is None:
            text.press_sequentially(" la", delay=130)
            page.wait_for_timeout(400)  # a pause, which saves
            words += " la"
    expect(page.locator("[data-part=saved]")).to_have_text("Saved")
    assert folder.load().pages[0].text == words
    assert folder.load().notes == "The last edit."
    assert folder.load().character("Toy").lock


def slow_double_click(page, name, first_click_done):
    """The second click comes after the first has changed the screen."""
    click(page, name)
    first_click_done()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(500)


def test_a_deleted_book_waits_in_the_bin_until_it_is_restored_or_erased(page, app):
    folders = [shelve(Book(title=f"<b>{number}")) for number in range(14)]
    (folders[3].path / "notes.txt").write_text("Mine.")
    page.reload()
    books, in_bin = page.locator(".book"), page.get_by_role("region", name="Bin")
    slow_double_click(page, "Delete <b>2", lambda: expect(books).to_have_count(13))
    assert len(shelved()) == 13
    expect(page.get_by_text("“<b>2” is in the bin")).to_be_in_viewport()
    click(page, "Delete <b>3")
    expect(books).to_have_count(12)

    app.process.terminate()
    app.process.communicate()
    app.start()
    page.reload()
    expect(in_bin.locator("strong")).to_have_text(["<b>3", "<b>2"])
    click(page, "Restore <b>2")
    expect(books).to_have_count(13)

    drafts = [f"fairycraft:{folders[number].path.name}:tab:page" for number in (2, 3)]
    page.evaluate("keys => keys.forEach((key) => localStorage.setItem(key, '{}'))", drafts)
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    click(page, "Erase <b>3")
    assert "“<b>3”" in asked[0]
    assert not book_bin.entries()[0].is_erased
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Erase <b>3")
    expect(in_bin).to_contain_text("The other files from its folder are in")
    assert [file.name for file in book_bin.entries()[0].path.iterdir()] == ["notes.txt"]
    assert page.evaluate("keys => keys.map((key) => key in localStorage)", drafts) == [True, False]

    book_bin.throw_away(folders[0])  # as a second app does
    click(page, "Delete <b>0")
    problem = page.get_by_role("alert").filter(has_text="not on the shelf")
    expect(problem).to_be_in_viewport()
    click(page, "OK")
    expect(problem).to_have_count(0)


def test_deleting_a_page_with_the_writers_own_picture_asks_first(page, app):
    folder = shelve(Book(pages=list(map(Page.of, "AB"))))
    own = Picture(file=folder.add_picture(Image.new("RGB", (64, 64))), request=None, label="Mine")
    folder.change_page(folder.load().pages[0].id, lambda one: one.but(pictures=[own]))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    tiles, asked = page.locator(".strip > *"), []
    expect(tiles).to_have_count(2)
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    click(page, "Delete")
    assert asked[0].startswith("Delete page 1, with your own pictures?")
    assert len(folder.load().pages) == 2
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Delete")
    expect(tiles).to_have_count(1)


def test_a_double_click_deletes_joins_or_splits_one_page(page, app):
    folder = shelve(Book(pages=list(map(Page.of, "ABCDEFG"))))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    tiles = page.locator(".strip > *")
    expect(tiles).to_have_count(count := 7)
    for name, change in [("Delete", -1), ("Join", -1), ("Split", 1)]:
        page.get_by_role("button", name=name, exact=True).dblclick()
        expect(tiles).to_have_count(count := count + change)
        count += change
        slow_double_click(page, name, lambda count=count: expect(tiles).to_have_count(count))
        assert len(folder.load().pages) == count
    assert "".join("".join(one.text for one in folder.load().pages).split()) == "CDEFG"

    page.get_by_label("Art note").click()
    box = page.get_by_label("Give it two facing pages")
    box.hover()  # as if the first click had brought it under the pointer
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert not box.is_checked()


MANUSCRIPT = """The <b>Boot</b>

Otto found a *very* wet boot. He took it home. He put it by the fire.

[Art note: a red boot]

A frog looked out. It was not pleased.
"""
SIGNATURE = "Bo Li\nbo@example.com"


def test_a_manuscript_is_checked_and_corrected_before_it_is_a_book(page, app, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    (file := tmp_path / "boot.txt").write_text(MANUSCRIPT)
    page.get_by_role("tab", name="Bring a story").click()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".file-preview")).to_be_visible()
    page.get_by_label("Or paste the story").fill(f"Otto said sorry.\n\n{SIGNATURE}")
    click(page, "Make it a book")
    check = page.get_by_role("dialog")
    expect(check).to_contain_text("You chose boot.txt and also pasted a story.")
    click(page, "Both, the file first")
    expect(check.get_by_label("Title", exact=True)).to_have_value("The <b>Boot</b>")
    expect(check.get_by_role("region", name="Left out")).to_contain_text("bo@example.com")
    expect(check.get_by_role("listitem")).to_have_count(2)
    assert check.evaluate("(node) => node.querySelector('.understood').scrollWidth") <= 390
    assert shelved() == []

    def ask_for(pages):
        check.get_by_label("Number of pages").fill(pages)
        page.keyboard.press("Tab")

    check.get_by_label("Author", exact=True).fill("Bo Y. Li")
    for is_title, title in [(False, "boot"), (True, "The <b>Boot</b>")]:
        check.get_by_label("The first line is the title").set_checked(is_title)
        expect(check.get_by_label("Title", exact=True)).to_have_value(title)
    ask_for("60")
    expect(check.get_by_role("alert")).to_contain_text("Ask for 6 or fewer")
    ask_for("3")
    expect(check.get_by_role("listitem")).to_have_count(3)
    check.get_by_label("Words of page 1").fill("Otto found a very old boot.")
    check.get_by_label("Art note of page 3").fill("a cross frog")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    click(page, "Make the book")
    page.wait_for_url("**/book?id=*")
    [book] = (folder.load() for folder in shelved())
    assert (book.title, book.author, book.language) == ("The <b>Boot</b>", "Bo Y. Li", "en")
    assert [run.text for run in book.pages[0].runs] == ["Otto found a ", "very", " old boot."]
    assert [one.art_note for one in book.pages] == ["", "a red boot", "a cross frog"]
    assert book.pages[2].text.endswith("pleased.\n\nOtto said sorry.")
