"""Whose lock goes, and when it stays."""

from unittest.mock import Mock

import pytest
from PIL import Image

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.progress import Progress
from fairycraft.studio import characters
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui.cast_tab import Cast

pytestmark = pytest.mark.usefixtures("no_encoder")


@pytest.fixture
def folder(home):
    return BookFolder.create(home / "books/book", Book())


@pytest.fixture
def lock(folder, tmp_path):
    Image.new("RGB", (16, 16), "teal").save(photo := tmp_path / "photo.png")

    def run(name, progress=None):
        characters.lock(Toolbox(), folder, name, [photo], progress or Progress(), kind="thing")

    return run


@pytest.fixture
def leo(folder, lock):
    """Comes first in the cast, and also answers to Grandma's name."""
    lock("Leo")
    lock("Grandma")
    characters.edit(folder, "Leo", aliases=["Grandma"])
    return folder.load().cast[0]


def portraits(folder):
    return {file.name for file in folder.path.glob("portraits/*")}


def test_grandmas_name_reaches_grandma_though_it_is_leos_alias(folder, lock, leo):
    old = folder.load().cast[1].lock
    lock("Grandma")
    assert folder.load().cast[1].lock != old
    characters.edit(folder, "Grandma", description="tall")
    characters.unlock(folder, "Grandma")
    assert folder.load().cast == (leo, Character(name="Grandma", kind="thing", description="tall"))
    assert portraits(folder) == leo.lock.files


def test_once_she_has_gone_her_name_takes_nothing_of_leos(folder, lock, leo):
    characters.dismiss(folder, "Grandma")
    for remove in (characters.unlock, characters.dismiss):
        with pytest.raises(FairyCraftError, match="no longer in the cast"):
            remove(folder, "Grandma")
    with pytest.raises(FairyCraftError, match="another name for Leo"):
        lock("Grandma")
    assert (folder.load().cast, portraits(folder)) == ((leo,), leo.lock.files)


def test_stop_while_the_new_crops_are_saved_leaves_the_old_lock(folder, lock, monkeypatch):
    lock("Leo")
    before, progress, add = (folder.load(), portraits(folder)), Progress(), BookFolder.add_portrait
    monkeypatch.setattr(BookFolder, "add_portrait", lambda *a: progress.stop.set() or add(*a))
    with pytest.raises(Stopped):
        lock("Leo", progress)
    assert (folder.load(), portraits(folder)) == before


def test_the_app_reaches_a_renamed_character_and_not_the_one_who_took_the_name(folder, lock):
    lock("Mia")
    first = folder.load().cast[0].id
    characters.edit(folder, "Mia", name="Amelia")
    lock("Mia")
    second = folder.load().cast[1]
    assert second.id != first

    Cast(Mock()).unlock("book", first)
    assert [member.lock for member in folder.load().cast] == [None, second.lock]
    Cast(Mock()).dismiss("book", first)
    with pytest.raises(FairyCraftError, match="no longer in the cast"):
        Cast(Mock()).dismiss("book", first)
    assert folder.load().cast == (second,)


def test_two_characters_who_share_an_id_in_the_file_are_told_apart(folder):
    folder.change(lambda book: book.but(cast=[Character(name=name, id="same") for name in "AB"]))
    folder.file.write_bytes(folder.file.read_bytes() + b"\n")
    Cast(Mock()).dismiss("book", folder.load().cast[1].id)
    assert [member.name for member in folder.load().cast] == ["A"]


def test_a_lock_follows_a_character_who_is_renamed_while_photos_are_read(folder, lock):
    characters.edit(folder, "Leo")
    renamed, progress = folder.load().cast[0].but(name="Lion"), Progress()
    progress.step = lambda *_: folder.change(lambda book: book.but(cast=[renamed]))
    lock("Leo", progress)
    assert [(member.name, bool(member.lock)) for member in folder.load().cast] == [("Lion", True)]


def test_an_unusable_photo_among_others_fails_the_command_but_locks(
    folder, lock, fairycraft, tmp_path
):
    photos = tmp_path / "photo.png", tmp_path / "gone.png"
    with pytest.raises(SystemExit, match=r"Skipped gone\.png"):
        fairycraft("lock", folder.path, "Ted", *photos, "--kind", "thing")
    assert len(folder.load().cast[0].lock.portraits) == 1


def test_a_search_that_the_writer_asks_for_may_find_someone_removed(folder):
    characters.edit(folder, "Hen")
    characters.dismiss(folder, "Hen")
    assert folder.load().dismissed == ("Hen",)
    Cast(Mock()).discover("book")
    assert folder.load().dismissed == ()
