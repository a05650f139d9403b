"""Approving a painted portrait under Cast."""

from PIL import Image
from playwright.sync_api import expect
from test_app import tab

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book


def test_a_portrait_is_approved_by_keyboard_on_a_phone(tiny, page, app, home):
    folder = BookFolder.create(home / "books/mia", Book())
    photo, painted = (folder.add_portrait(Image.new("RGB", (64, 64), c)) for c in ("tan", "pink"))
    lock = Lock(portraits=[photo], preview=painted, preview_style="watercolour")
    folder.change(lambda book: book.with_character(Character(name="Mia", lock=lock)))
    page.goto(f"{app.address}/book?id=mia")
    tab(page, "Cast")
    page.set_viewport_size({"width": 390, "height": 800})

    for button, then, approved in (
        ("Approve portrait", "Pages are painted from this portrait", painted),
        ("Use the photos instead", "Is this a good likeness?", None),
    ):
        page.get_by_role("button", name=button).press("Enter")
        expect(page.get_by_text(then)).to_be_visible()
        assert folder.load().cast[0].lock.approved_in("watercolour") == approved
