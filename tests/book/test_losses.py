"""What the writer made stays theirs: through painting, undo, kills and a second computer."""

import os
import platform
import re
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

from fairycraft.book import leases
from fairycraft.book.character import Character, Lock
from fairycraft.book.erasing import erase_book
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Beat, Book, Outline, Page, Run
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.embedding_cache import cached_embedding
from fairycraft.progress import Progress
from fairycraft.studio import book_bin, characters, illustrating, own_pictures, pages, shelf
from fairycraft.studio.history import History
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui import model_guide, scratch


@pytest.fixture
def folder(tmp_path):
    page = Page.of("Hello.").but(id="one", scene=Scene(characters=["Mia"]), own_scene=True)
    return BookFolder.create(tmp_path / "book", Book(cast=[Character(name="Mia")], pages=[page]))


@pytest.fixture
def upload(folder, tmp_path):
    def add():
        Image.new("RGB", (8, 8), "red").save(tmp_path / "mine.png")
        own_pictures.add(folder, "one", tmp_path / "mine.png")
        return folder.load().pages[0].chosen

    return add


@pytest.fixture
def illustrator(folder, monkeypatch):
    """Its painter gives a plain blue picture, and changes nothing when it reworks one."""

    def request_for(tools, book, scene, prompt, seed, progress):
        progress.notice("The prompt was cut.")
        fields = {"painter": "collage", "prompt": prompt, "seed": seed, "size": (8, 8)}
        return PictureRequest(scene=scene, figures=book.figures(scene), style=book.style, **fields)

    def carry_out(tools, folder, request, progress, faces=None):
        base = request.base and read_image(folder.picture(request.base))
        return base or Image.new("RGB", (8, 8), "blue")

    monkeypatch.setattr(illustrating, "request_for", request_for)
    monkeypatch.setattr("fairycraft.studio.requests.carry_out", carry_out)
    return Illustrating(Toolbox(), folder, Progress())


def is_outdated(folder):
    return folder.load().is_outdated(folder.load().pages[0])


def test_a_picture_uploaded_while_its_page_waits_for_paint_stays(folder, illustrator, upload):
    waiting = Illustrating(
        illustrator.tools, folder, illustrator.progress, book_when_queued=folder.load()
    )
    own = upload()
    waiting.paint("one", variations=2)
    [page] = folder.load().pages
    assert (page.chosen, len(page.pictures)) == (own, 3)
    illustrator.paint("one")
    assert folder.load().pages[0].chosen != own


def test_queued_work_takes_the_picture_that_was_shown(folder, illustrator, upload, monkeypatch):
    locked = []
    monkeypatch.setattr(characters, "lock_member", lambda *given: locked.extend(given[3]))
    illustrator.paint("one")
    book = folder.load()
    waiting = Illustrating(illustrator.tools, folder, Progress(), book_when_queued=book)
    meant, own = book.pages[0].chosen, upload()
    waiting.restyle("one")
    waiting.restyle("one")
    waiting.lock_from_picture("one", "Mia", (0, 0, 8, 8))
    [page] = folder.load().pages
    first, second = page.pictures[-2:]
    assert (first.request.base, second.request.base, page.chosen) == (meant, first.file, own)
    assert locked == [folder.picture(meant)]
    folder.change_page("one", lambda page: page.but(pictures=[page.picture]))
    with pytest.raises(FairyCraftError, match="no longer on its page"):
        waiting.lock_from_picture("one", "Mia", (0, 0, 8, 8))


def test_an_own_restyled_picture_is_not_repainted_and_can_be_kept(folder, illustrator, upload):
    def write_on():
        folder.change_page("one", lambda page: page.followed_by(Run(text=" More.")))

    upload()
    illustrator.restyle("one")
    write_on()
    assert is_outdated(folder)
    assert illustrator.paint_missing(outdated=True) == []
    folder.change(lambda book: pages.with_picture_kept(book, "one", book.pages[0].chosen))
    assert not is_outdated(folder)
    write_on()
    assert is_outdated(folder)


def test_removing_a_character_outdates_a_picture_and_renaming_does_not(folder, illustrator):
    illustrator.paint_missing()
    assert illustrator.progress.notices == ["Page 1: The prompt was cut."]
    characters.edit(folder, "Mia", name="Amelia")
    assert not is_outdated(folder)
    characters.dismiss(folder, "Amelia")
    assert is_outdated(folder)


def test_reworking_brings_up_to_date_only_what_it_did(folder, illustrator):
    def rework(work):
        illustrator._rework("one", work=work)

    illustrator.paint("one")
    characters.edit(folder, "Mia", lock=Lock(portraits=["a.jpg"]))
    with pytest.raises(FairyCraftError, match="No face could be added"):
        rework("likeness")
    assert is_outdated(folder)
    rework("restyle")
    assert is_outdated(folder)

    illustrator.paint("one")
    folder.change(lambda book: book.but(style="ink"))
    rework("retouch")
    assert is_outdated(folder)
    rework("restyle")
    assert not is_outdated(folder)


def test_undo_after_erasing_shows_the_picture_that_is_left(folder, upload):
    first, history = upload(), History(folder)
    second = upload()
    history.look()
    own_pictures.erase(folder, "one", second)
    history.undo()
    assert folder.load().pages[0].chosen == first


def test_undo_takes_back_a_slow_typists_words_one_at_a_time(folder):
    history, text = History(folder), "Hello."
    for letter in " A red hen":
        runs = Page.of(text := text + letter).runs
        folder.change_page("one", lambda page, runs=runs: page.but(runs=runs))
        history.look()
    steps = [history.undo() and folder.load().pages[0].text for _ in range(4)]
    assert steps == ["Hello. A red ", "Hello. A ", "Hello. ", "Hello."]


@contextmanager
def another_computer(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(platform, "node", lambda: "the laptop")
        patch.setattr(leases.psutil, "pids", list)
        yield


def test_a_second_computer_spares_what_the_first_ones_undo_needs(folder, upload, monkeypatch):
    picture, history = folder.picture(upload()), History(folder)
    folder.change(lambda book: pages.without_page(book, "one"))
    history.look()
    with another_computer(monkeypatch):
        History(folder)
        folder.release()
    history.undo()
    assert folder.load().pages[0].chosen == picture.name

    history.redo()
    os.utime(leases.own(folder.path), (long_ago := time.time() - 31 * 24 * 3600, long_ago))
    with another_computer(monkeypatch):
        folder.lease()
    assert not picture.exists()


def test_a_killed_write_does_not_block_its_rerun(tmp_path):
    place, wanted = tmp_path / "hen", Book(title="The Hen")
    folder = shelf.begin(wanted, place)
    folder.change(lambda book: book.but(outline=Outline(beats=[Beat(text="Hi", machine=True)])))
    with pytest.raises(FairyCraftError, match="already in use"):
        shelf.begin(wanted, place)  # the first is still running
    leases.own(place).rename(f"{leases.own(place)}9999999")  # a process that is gone
    assert shelf.begin(again := Book(title="The Hen"), place).load() == again

    for own in ({"pages": [Page.of("Mine.")]}, {"dedication": "For Zoë"}):
        folder.change(lambda _, own=own: wanted.but(**own))
        folder.release()
        with pytest.raises(FairyCraftError, match="already in use"):
            shelf.begin(wanted, place)


@pytest.mark.parametrize("erased", ["picture", "page", "book", "moved book"])
def test_cached_embeddings_go_with_what_is_erased_and_no_others(folder, upload, home, erased):
    cached_embedding("other", lambda: [2.0], home / "holiday.jpg")
    others, file = list(home.rglob("*.npy")), upload()
    for copy in (folder.picture(file), folder.print_copy(f"enlarged-{file}")):
        cached_embedding(copy, lambda: [1.0], copy)
    assert len(list(home.rglob("*.npy"))) == 3
    if erased == "picture":
        own_pictures.erase(folder, "one", file)
    elif erased == "page":
        folder.change(lambda book: pages.without_page(book, "one"))
        folder.release()
    else:
        erase_book(folder.path.rename(home / "bin") if erased == "moved book" else folder.path)
    assert list(home.rglob("*.npy")) == others


def test_any_command_clears_the_uploads_of_a_killed_app_but_not_of_a_running_one(
    home, fairycraft, monkeypatch
):
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")
    with scratch.opened():
        (waiting := scratch.folder() / "photo.jpg").touch()
        (left := home / "cache/uploads-00000000").mkdir()
        (left / "photo.jpg").touch()
        fairycraft("--help")
        assert (left.exists(), waiting.exists()) == (False, True)


def test_a_half_written_copy_of_the_book_goes_at_the_next_change(folder):
    (left := folder.path / ".0123abcd.book.format-1.json").touch()
    folder.change(lambda book: book.but(title="Hens"))
    assert not left.exists()


def test_folders_move_though_a_virus_scanner_holds_each_for_a_moment(home, monkeypatch):
    refused, replace = set(), Path.replace

    def held_once(source, target):
        if source.is_dir() and source not in refused:
            refused.add(source)
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held_once)
    with BookFolder.creating(home / "books/hen", Book(title="Hen")) as hidden:
        picture = hidden.add_picture(Image.new("RGB", (8, 8)))
    book_bin.restore(book_bin.throw_away(folder := BookFolder(home / "books/hen")))
    assert (folder.picture(picture).exists(), len(refused)) == (True, 3)


def test_the_models_page_names_every_model_with_its_cost():
    catalogue = Catalogue.load()
    rows = {row["id"]: row for group in model_guide.groups(catalogue) for row in group["models"]}
    assert rows.keys() == catalogue.models.keys()
    assert rows["story-model"]["cost"] == (
        "A 3.4 GB download that takes about 1.0 GB on disk. Needs 4 GB of memory."
    )
    for row in (rows[model.id] for model in catalogue.models.values() if model.size_gb):
        assert re.search("download.* on disk.*(memory|graphics card)", row["cost"]), row["id"]
    assert rows["codeformer"]["terms"].startswith("Not for books that you sell")
