"""FairyCraft's own Markdown and EPUB come back as the book that they were made from."""

import pytest
from PIL import Image

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page, Run
from fairycraft.book.picture import Picture
from fairycraft.studio import shelf

VERSE = (
    Run(text="Deep in a hill, in the dark and the damp,\n    lived a "),
    Run(text="very", italic=True),
    Run(text=" small mole.\n\n"),
    Run(text="CLANG!", bold=True, big=True),
)
PROSE = 'He looked for it under every stone and behind every root, but it wasn\'t "there". ' * 3
ILLUSTRATED = Book(
    title="Digby's *Din*",
    subtitle="A Noisy Story",
    author="Bo Li",
    dedication="For Kit,\nwho digs",
    about_author="Bo Li lives in a hill.",
    blurb="Digby has lost his lamp.",
    isbn="978-0-306-40615-7",
    copyright="© 2020 Hill Press",
    credits="Edited by Al Fry",
    language="en",
    pages=(
        Page(runs=VERSE, spread=True, art_note="A mole --> & a lamp\nDark"),
        Page.of(PROSE.strip()),
        Page(),
        Page.of("Page 9\n[Art: not a note]\n1. one"),
    ),
)
BILINGUAL = Book(
    title="La bota",
    author="Ana Gil",
    language="es",
    second_language="en",
    pages=[
        Page.of(text).but(translation=translation)
        for text, translation in [
            ("Otto encontró una bota en el camino.", "Otto found a boot on the path."),
            ("La bota estaba llena de lluvia.", "The boot was full of rain."),
        ]
    ],
)


def what_prints(book):
    pages = [(page.runs, page.translation, bool(page.picture)) for page in book.pages]
    return book.model_dump(exclude={"pages", "cover"}), pages


@pytest.mark.parametrize("suffix", [".md", ".epub"])
@pytest.mark.parametrize("book", [ILLUSTRATED, BILINGUAL], ids=["illustrated", "bilingual"])
def test_an_export_comes_back_as_the_same_book(fairycraft, tmp_path, book, suffix):
    folder = BookFolder.create(tmp_path / "first", book)
    for page in book.pages if book is ILLUSTRATED else ():
        image = Image.new("RGB", (1200, 600) if page.spread else (600, 600), "teal")
        picture = Picture(file=folder.add_picture(image), request=None, label="", credit="Art: Jo")
        folder.change_page(page.id, lambda page, picture=picture: page.showing(picture))
    fairycraft("export", folder.path, tmp_path / f"out{suffix}")
    again = shelf.bring(tmp_path / f"out{suffix}", None).load()
    assert what_prints(again) == what_prints(folder.load())
    assert again.cover.picture is None
    assert again.pages[0].art_note == (book.pages[0].art_note if suffix == ".md" else "")
    assert all(page.picture.credit == "Art: Jo" for page in again.pages if page.picture)
    assert again.pages[0].spread == (book is ILLUSTRATED and suffix == ".epub")
