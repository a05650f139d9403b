"""A field's value replaces only one that the writer has seen."""

import pytest

from fairycraft.book.character import Character
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.book.scene import Scene
from fairycraft.studio.shelf import shelve
from fairycraft.ui.fields import save_field

MIA = Character(name="Mia")
PICTURE = Picture(file="0123456789abcdef.jpg", request=None, label="Mine")
PAGE = Page.of("A hen.").but(scene=Scene(place="a planned place")).showing(PICTURE)


@pytest.fixture
def folder():
    return shelve(Book(title="Hens", cast=[MIA], pages=[PAGE]))


@pytest.mark.parametrize(
    ("owner", "ids", "name", "first", "newer", "stale"),
    [
        ("book", [], "dedication", "For A ", "For B ", "For C"),
        ("book", [], "age", "4", "5", "7"),
        ("book", [], "outline", "1. A", "1. A\nB", "1. C"),
        ("book", [], "own_style", "wax", "chalk", "ink"),
        ("weight", [], "simplicity", "1", "2", "2.5"),
        ("character", [MIA.id], "aliases", "Mi", "Mi,Mimi,", "Em"),
        ("character", [MIA.id], "appearance.skin", "#000000", "#111111", "#222222"),
        ("page", [PAGE.id], "prompt", "a hen", "a fox", "an owl"),
        ("page", [PAGE.id], "layout", "bleed", "above", ""),
        ("scene", [PAGE.id], "place", "farm", "beach", "wood"),
        ("picture", [PAGE.id, PICTURE.file], "alt", "A hen", "A fox", "An owl"),
    ],
)
def test_a_newer_value_stays_until_it_has_been_seen(folder, owner, ids, name, first, newer, stale):
    def save(value, *bases):
        return save_field(folder.path.name, owner, ids, name, value, list(bases))

    assert [save(first), save(newer, first), save(newer, first)] == [{}] * 3
    before = folder.load()
    assert save(stale, first)["is_overtaken"]
    assert folder.load() == before
    assert save(stale, first, newer) == {}
    assert folder.load() != before


def test_what_a_model_planned_meanwhile_gives_way(folder):
    assert save_field(folder.path.name, "scene", [PAGE.id], "place", "farm", [""]) == {}
    assert folder.load().pages[0].scene.place == "farm"


def test_a_value_that_no_field_would_have_stored_can_still_be_replaced(folder):
    book = folder.path.name
    save_field(book, "book", [], "outline", "1.")  # an empty line, which is not shown
    cast = [MIA.but(aliases=("Mia, the Bold",))]
    folder.change(lambda old: old.but(typeface="gone", cast=cast))
    assert save_field(book, "book", [], "outline", "A fox wakes.", [""]) == {}
    assert save_field(book, "book", [], "typeface", "andika", ["lora"]) == {}
    assert save_field(book, "character", [MIA.id], "aliases", "Mi", ["Mia, the Bold"]) == {}
