from playwright.sync_api import expect
from test_app import OPENING, click, tab

from fairycraft.book.model import Book, Page
from fairycraft.studio.shelf import shelve


def test_a_long_export_can_be_stopped(page, app, fairycraft):
    folder = shelve(Book(title="Long", pages=(Page.of(OPENING),)))
    fairycraft("paint", folder.path)
    [painted] = folder.load().pages
    copies = []
    for _ in range(40):  # each is drawn again for print
        picture = painted.picture.but(file=f"{Page().id}.jpg")
        folder.add_copy(folder.picture(painted.picture.file), folder.picture(picture.file))
        copies.append(Page.of(OPENING).showing(picture))
    folder.change(lambda book: book.but(pages=tuple(copies)))

    page.goto(f"{app.address}/book?id={folder.path.name}")
    tab(page, "Print")
    click(page, "Make the PDF")
    expect(page.get_by_text("at print size")).to_be_visible()
    click(page, "Stop")
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    expect(page.locator("a[download]")).to_have_count(0)


def test_each_printers_files_have_names_of_their_own(page, app):
    folder = shelve(Book(title="Hens", pages=(Page.of(OPENING),)))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    tab(page, "Print")
    for offer, printer, sign in [("Amazon", "kdp", "upload to KDP"), ("Lulu", "lulu", "perfect")]:
        page.get_by_label(f"{offer} paperback").check()
        expect(page.get_by_text(sign)).to_be_visible()
        click(page, "Make the PDF")
        expect(page.locator("a[download]")).to_have_text(
            [f"Save hens-{printer}.pdf", f"Save hens-{printer}-cover.pdf"]
        )


def test_the_covers_fields_and_title_frame_are_saved(page, app):
    folder = shelve(Book(title="Hens", pages=(Page.of(OPENING),)))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    tab(page, "Story")
    page.get_by_label("Subtitle").fill("A <b>tale</b>")
    expect(page.locator(".story .words").last).to_have_text("A <b>tale</b>")
    page.get_by_label("Blurb").fill("They lay.")
    page.get_by_label("Typeface").select_option("abeezee")
    page.locator(".story .text-frame").press("ArrowDown")
    expect(page.get_by_role("button", name="Put the words back")).to_be_visible()
    book = folder.load()
    assert (book.blurb, book.typeface) == ("They lay.", "abeezee")
    assert book.cover.text_frame.top == 0.22
