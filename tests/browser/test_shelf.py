import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from fairycraft.book.folder import BookFolder

ROOT = Path(__file__).parents[2]
TITLE = "Mia and the Foxes 🦊"


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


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
    expect(text).to_have_value(words := folder.load().pages[0].text)
    text.press("Control+End")
    lock = [sys.executable, ROOT / "app.py", "lock", folder.path, "Toy", photo, "--kind", "thing"]
    with subprocess.Popen(lock) as command:
        while command.poll() is None:
            text.press_sequentially(" la", delay=130)
            page.wait_for_timeout(400)  # a pause, which saves
            words += " la"
    for _ in range(300):
        if folder.load().pages[0].text != words:
            page.wait_for_timeout(100)
    assert folder.load().pages[0].text == words
    assert folder.load().notes == "The last edit."
    assert folder.load().character("Toy").lock
