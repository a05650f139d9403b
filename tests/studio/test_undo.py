"""Undo beyond the pages: the outline, the book's settings and the cast."""

import pytest
from PIL import Image

from fairycraft.book.character import Character, Lock
from fairycraft.book.model import COVER, Beat, Book, Outline, Page
from fairycraft.book.picture import Picture
from fairycraft.studio import characters
from fairycraft.studio.history import Histories
from fairycraft.studio.shelf import shelve
from fairycraft.ui.fields import save_field

MIA = Character(name="Mia", description="a girl")
PAGE = Page.of("Mia ran.")


@pytest.fixture
def folder():
    return shelve(Book(title="Hens", cast=[MIA], pages=[PAGE]))


@pytest.fixture
def histories(folder):
    return Histories(folder)


@pytest.fixture
def enter(folder, histories):
    def enter(owner, ids, name, *values):
        for value in values:
            assert save_field(folder.path.name, owner, ids, name, value) == {}
            histories.look()

    return enter


@pytest.mark.parametrize(
    ("part", "field", "read"),
    [
        ("story", ("book", [], "dedication"), lambda book: book.dedication),
        ("desk", ("book", [], "outline"), lambda book: "".join(book.beats)),
        ("desk", ("page", [PAGE.id], "art_note"), lambda book: book.pages[0].art_note),
        ("cast", ("character", [MIA.id], "aliases"), lambda book: "".join(book.cast[0].aliases)),
    ],
)
def test_what_was_typed_and_wiped_at_once_comes_back(folder, histories, enter, part, field, read):
    history = getattr(histories, part)
    enter(*field, "Fo", "For", "For Zoë", "x", "")
    seen = []
    while history.undo():
        seen.append(read(folder.load()))
    assert seen == ["x", "For Zoë", ""]
    history.redo()
    assert read(folder.load()) == "For Zoë"


def test_each_tab_undoes_only_its_own(folder, histories, enter):
    enter("book", [], "own_style", "wax crayon")
    enter("book", [], "style", "watercolour")
    enter("book", [], "outline", "A hen wakes.")
    enter("character", [MIA.id], "description", "a pilot")
    before = folder.load()
    assert histories.story.undo() == "style"
    assert folder.load() == before.but(style="wax crayon")
    assert histories.desk.undo() == "outline"
    assert folder.load() == before.but(style="wax crayon", outline=None)


def test_an_earlier_cover_comes_back(folder, histories):
    for colour in ("red", "blue"):
        file = folder.add_picture(Image.new("RGB", (8, 8), colour))
        picture = Picture(file=file, request=None, label=colour)
        folder.change_page(COVER, lambda cover, picture=picture: cover.showing(picture))
        histories.look()
    assert histories.story.undo() == COVER
    assert folder.load().cover.picture.label == "red"


def test_undoing_words_leaves_the_machines_outline(folder, histories, enter):
    enter("page", [PAGE.id], "art_note", "A moon.")
    outline = Outline(beats=[Beat(text="Mia runs.", machine=True)])
    folder.change(lambda book: book.but(outline=outline))
    assert histories.desk.undo() == PAGE.id
    assert folder.load().outline == outline


def test_a_renamed_and_removed_character_comes_back_as_she_was(folder, histories, enter):
    enter("character", [MIA.id], "name", "Amelia")
    characters.dismiss(folder, MIA.id)
    assert histories.cast.undo() == MIA.id
    assert [one.aliases for one in folder.load().cast] == [("Mia",)]
    histories.cast.undo()
    assert (folder.load().cast, folder.load().dismissed) == ((MIA,), ())


def test_no_photo_or_approved_portrait_is_deleted_or_brought_back(folder, histories, enter):
    characters.edit(folder, "Fox")
    histories.look()
    photo, painted = (folder.add_portrait(Image.new("RGB", (8, 8))) for _ in range(2))
    lock = Lock(portraits=[photo], preview=painted, preview_style="watercolour", approved=painted)
    folder.change(lambda book: book.with_character(book.cast[1].but(lock=lock)))
    fox = folder.load().cast[1]
    enter("character", [fox.id], "description", "a red fox")
    histories.cast.undo()
    histories.cast.undo()  # which would take Fox out again
    assert folder.load().cast == (MIA, fox)
    assert folder.portrait(painted).exists()

    characters.dismiss(folder, fox.id)
    histories.cast.undo()
    assert folder.load().cast == (MIA, fox.but(lock=None))
