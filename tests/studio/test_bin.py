"""Deleted books: how long they wait, and what erasing takes."""

import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError
from fairycraft.studio import book_bin, shelf

SAMPLE = Path(__file__).parents[1] / "books/format-1"


@pytest.fixture
def folder(home):
    return BookFolder(shutil.copytree(SAMPLE, home / "books/mia"))


@pytest.fixture
def after(monkeypatch):
    """Start or close the app when this much time has passed."""

    def run(**time):
        class Later(datetime):
            @classmethod
            def now(cls, tz):
                return datetime.now(tz) + timedelta(**time)

        monkeypatch.setattr(book_bin, "datetime", Later)
        book_bin.erase_expired()

    return run


def files_in(path):
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_a_deleted_book_comes_back_whole_for_thirty_days(folder, after):
    before = files_in(folder.path)
    os.utime(folder.path, (0, 0))  # the days count from its deleting, not its last change
    entry = book_bin.throw_away(folder)
    assert shelf.shelved() == []
    after(days=29, hours=23)
    book_bin.restore(entry)
    assert (files_in(folder.path), book_bin.entries()) == (before, [])


def test_after_thirty_days_nothing_is_left(folder, after, home):
    folder.change(lambda book: book.but(title="Claimed"))
    for name in ("book.damaged-0a1b2c.json", ".0123abcd.book.json", "pictures/.DS_Store"):
        (folder.path / name).touch()
    entry = book_bin.throw_away(folder)
    after(days=30)
    assert (files_in(home), book_bin.entries()) == ({}, [])
    with pytest.raises(FairyCraftError, match="no longer in the bin"):
        book_bin.restore(entry)


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("damaged", [True, False])
def test_the_writers_own_files_outlive_the_book(folder, after, at_once, damaged):
    mine = dict.fromkeys(map(Path, ["notes.txt", "pictures/mine.jpg", "scans/book.json"]), b"Mine")
    for name, content in mine.items():
        (folder.path / name).parent.mkdir(exist_ok=True)
        (folder.path / name).write_bytes(content)
    if damaged:
        folder.file.write_text("{")
    name = book_bin.throw_away(folder)
    if at_once:
        book_bin.erase(name)
    for days in (0 if at_once else 31, 400):
        after(days=days)
        [entry] = book_bin.entries()
        assert (entry.is_erased, files_in(entry.path)) == (True, mine)


def test_books_of_one_name_never_replace_each_other(folder):
    title, first = folder.load().title, book_bin.throw_away(folder)
    second = book_bin.throw_away(shelf.shelve(Book(title="Second"), folder.path))
    book_bin.restore(second)
    book_bin.restore(first)
    assert {one.load().title for one in shelf.shelved()} == {title, "Second"}


def test_an_erasing_that_was_cut_short_is_finished(folder, monkeypatch, home):
    entry = book_bin.throw_away(folder)
    with monkeypatch.context() as patch:
        patch.setattr(book_bin, "erase_book", lambda _: None)
        book_bin.erase(entry)
    book_bin.erase_expired()
    assert files_in(home) == {}


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_erasing_follows_no_link(folder, home, tmp_path):
    before = files_in(outside := shutil.copytree(SAMPLE, tmp_path / "outside"))
    (home / "books/linked").symlink_to(outside)
    shutil.rmtree(folder.path / "pictures")
    (folder.path / "pictures").symlink_to(outside / "pictures")
    for one in shelf.shelved():
        book_bin.erase(book_bin.throw_away(one))
    assert (files_in(outside), book_bin.entries()) == (before, [])
