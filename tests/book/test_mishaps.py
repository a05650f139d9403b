"""Crashes, full disks, damaged files and other processes."""

import errno
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from filelock import FileLock
from PIL import Image

from fairycraft.book import archive
from fairycraft.book.composition import Composition
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.book.picture import Picture
from fairycraft.errors import FairyCraftError, explain
from fairycraft.progress import Progress
from fairycraft.studio import characters, own_pictures, pages, shelf
from fairycraft.studio.history import History

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests/books/format-1"


@pytest.fixture
def folder(tmp_path):
    folder = BookFolder(shutil.copytree(SAMPLE, tmp_path / "Zoë's [book]"))
    folder.change(lambda book: book.but(notes="The last edit."))
    folder.release()
    return folder


def snapshot(path):
    """Every file but the lock and the leases."""
    files = (file for file in path.rglob("*") if file.is_file())
    return {
        file.relative_to(path): file.read_bytes()
        for file in files
        if not file.name.startswith((".lock", ".in-use"))
    }


@contextmanager
def other_process(folder, first, then=""):
    """Runs `first`, waits for the block to end, then runs `then` and exits."""
    script = (
        "import sys, pathlib; from PIL import Image\n"
        "from fairycraft.book.folder import BookFolder; from fairycraft.book.model import *\n"
        f"folder = BookFolder(pathlib.Path(sys.argv[1]))\n{first}\n"
        f"print(flush=True); sys.stdin.read()\n{then}"
    )
    command = [sys.executable, "-c", script, folder.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def test_kills_lose_nothing_and_would_be_noticed_if_they_did(no_encoder):
    works = ["saving", "locking", "importing", "overwriting"]
    command = [sys.executable, ROOT / "benchmarks/kills.py", "--kills", "10", "--only", *works]
    ran = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    table = json.loads(ran.stdout.splitlines()[-1])
    assert [name for name, row in table.items() if row["faults"]] == ["overwriting"]


@pytest.fixture
def no_room():
    """Within the block, the system itself refuses to write more than 2 kB to a file."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited():
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limited


def writes(folder):
    page = folder.load().pages[0]
    return [
        lambda: folder.change(lambda book: book.but(title="Lost")),
        lambda: characters.dismiss(folder, "Mia"),
        lambda: own_pictures.add(folder, page.id, folder.picture(page.chosen)),
        lambda: own_pictures.erase(folder, page.id, page.chosen),
        lambda: archive.pack(folder, folder.path.parent / "out.fairycraft", Progress()),
        lambda: archive.unpack(SAMPLE.with_suffix(".fairycraft"), folder.path.parent / "new"),
    ]


def test_a_full_disk_harms_nothing_and_leaves_nothing(folder, tmp_path, no_room):
    before = snapshot(tmp_path)
    for write in [*writes(folder), lambda: shelf.duplicate(folder)]:
        with pytest.raises(OSError, match="too large") as failure, no_room():
            write()
        assert "free disk space" in explain(failure.value)
        assert snapshot(tmp_path) == before


def test_a_failed_save_names_the_file_that_the_writer_knows(folder, no_room):
    with pytest.raises(OSError, match="too large") as failure, no_room():
        folder.change(lambda book: book.but(title="Lost"))
    assert failure.value.filename == str(folder.file)
    assert "Make some room" in explain(OSError(errno.ENOSPC, "No space left on device"))


@contextmanager
def unprivileged():
    """Permissions do not bind root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.skipif(sys.platform == "win32", reason="a folder's mode means nothing there")
def test_a_read_only_book_opens_and_says_why_it_cannot_change():
    with TemporaryDirectory() as place:
        folder = BookFolder(shutil.copytree(SAMPLE, Path(place, "book")))
        for path in (Path(place), *Path(place).rglob("*")):
            path.chmod(0o555)
        with unprivileged():
            assert History(folder).look().author == "Zoë"
            for write in writes(folder):
                with pytest.raises(PermissionError) as failure:
                    write()
                assert "read-only" in explain(failure.value)
                assert ".in-use" not in explain(failure.value)
        assert snapshot(folder.path) == snapshot(SAMPLE)


def test_a_save_waits_for_a_program_that_is_reading_the_file_on_windows(folder, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(errno.EACCES, "In use")] * 2

    def busy(scratch, path):
        if refusals:
            raise refusals.pop()
        return replace(scratch, path)

    monkeypatch.setattr(Path, "replace", busy)
    folder.change(lambda book: book.but(title="Saved"))
    assert (folder.load().title, refusals) == ("Saved", [])


def test_a_stuck_process_is_named_rather_than_waited_for(folder, monkeypatch):
    monkeypatch.setattr("fairycraft.book.folder._PATIENCE", 0.05)
    with (
        other_process(
            folder, "import filelock; (lock := filelock.FileLock(folder.path / '.lock')).acquire()"
        ),
        pytest.raises(FairyCraftError, match="Another FairyCraft"),
    ):
        folder.change(lambda book: book.but(title="Late"))
    assert FileLock(folder.path / ".lock").acquire(0)


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (lambda whole: whole[:700], "damaged at line"),
        (lambda whole: b"", "damaged"),
        (lambda whole: b"\0" * len(whole), "damaged"),
        (lambda whole: b"{}", "damaged"),
        (lambda whole: whole.replace(b'"bleed"', b'"blead"'), "damaged at 'pages.1.layout'"),
    ],
)
def test_a_damaged_book_offers_its_last_good_version(folder, fairycraft, damage, told):
    book = folder.load()
    folder.file.write_bytes(damaged := damage(folder.file.read_bytes()))
    with pytest.raises(
        SystemExit, match=f"{told}.* last good version is from .*fairycraft recover"
    ):
        fairycraft("show", folder.path)
    with pytest.raises(FairyCraftError, match="damaged"):
        folder.change(lambda book: Book())
    folder.release()
    assert folder.file.read_bytes() == damaged

    fairycraft("recover", folder.path)

    assert folder.load() == book
    [kept] = folder.path.glob("book.damaged-*.json")
    assert (kept.read_bytes(), kept.name in fairycraft.notices) == (damaged, True)
    assert len(list(folder.path.glob("*/*"))) == len(list(SAMPLE.glob("*/*")))


def test_a_deleted_book_file_stays_on_the_shelf_to_be_recovered():
    folder = shelf.shelve(Book(title="Mine"))
    folder.file.unlink()
    assert shelf.shelved() == [folder]
    with pytest.raises(FairyCraftError, match="already in use by a book"):
        BookFolder.create(folder.path, Book())
    assert folder.recover() is None
    assert folder.load().title == "Mine"


@pytest.mark.parametrize(
    ("spoilt", "message"),
    [
        ({}, "not damaged"),
        ({"book.json": '{"format": 99, "leaves": []}'}, "newer FairyCraft"),
        ({"book.json": "{", "book.last-good.json": "["}, "restore it from a copy"),
    ],
)
def test_nothing_else_is_recovered(folder, spoilt, message):
    for name, content in spoilt.items():
        (folder.path / name).write_text(content)
    before = snapshot(folder.path)
    with pytest.raises(FairyCraftError, match=message):
        folder.recover()
    folder.release()
    assert snapshot(folder.path) == before


def test_a_missing_or_damaged_picture_is_told_and_stops_nothing(folder, fairycraft, tmp_path):
    book, history = folder.load(), History(folder)
    folder.picture(book.pages[0].chosen).unlink()
    folder.picture(book.pages[2].chosen).write_bytes(b"\xff\xd8 cut short")
    with pytest.raises(SystemExit, match="Skipped page 1, page 3; the rest is done"):
        fairycraft("export", folder.path, tmp_path / "out.html")
    assert (tmp_path / "out.html").exists()
    fairycraft("export", folder.path, tmp_path / "out.fairycraft")
    assert book.pages[2].chosen in fairycraft.notices
    assert archive.unpack(tmp_path / "out.fairycraft", tmp_path / "new").load() == book

    folder.change(lambda book: pages.without_page(book, book.pages[3].id))
    history.undo()
    assert folder.load() == book  # the file may yet be put back


def test_a_deleted_pages_pictures_stay_for_undo_and_go_with_the_last_to_leave(folder):
    page = folder.load().pages[1]
    folder.add_latent(page.chosen, b"numbers")
    folder.add_print_copy(f"enlarged-{page.chosen}", Image.new("RGB", (8, 8)))
    (stray := folder.picture("cafe.jpg")).write_text("the writer's own")
    folder.release()
    history = History(folder)
    with other_process(folder, "folder.change(lambda book: book.but(pages=book.pages[::2]))"):
        pass
    history.undo()
    assert folder.load().pages[1] == page

    history.redo()
    with other_process(folder, "folder.lease()"):
        folder.release()
        assert folder.picture(page.chosen).exists()
    left = {file.name for file in folder.path.glob("*/*")}
    assert left == folder.load().picture_files | folder.load().portrait_files | {stray.name}
    assert not list(folder.path.glob(".in-use*"))


def test_a_picture_on_its_way_into_the_book_is_not_tidied_away(folder):
    painted = (
        "new = Picture(file=folder.add_picture(Image.new('L', (8, 8))), request=None, label='')"
    )
    shown = "folder.change_page(folder.load().pages[3].id, lambda page: page.showing(new))"
    with other_process(folder, painted, shown):
        folder.change(lambda book: book.but(title="Meanwhile"))
        folder.release()
    book = folder.load()
    assert (book.title, folder.picture(book.pages[3].chosen).exists()) == ("Meanwhile", True)


def test_an_old_book_json_put_back_by_hand_costs_no_newer_picture(folder):
    old, page = folder.file.read_bytes(), folder.load().pages[0]
    newer = Picture(file=folder.add_picture(Image.new("L", (8, 8))), request=None, label="")
    folder.change_page(page.id, lambda page: page.showing(newer))
    folder.add_print_copy(newer.file, Image.new("L", (16, 16)))
    folder.file.write_bytes(old)
    folder.change(lambda book: book.but(title="Going on"))
    folder.release()
    assert folder.picture(newer.file).exists()


def test_the_crops_of_a_lock_that_crashed_go_when_the_book_is_next_opened(folder):
    before = snapshot(folder.path)
    with other_process(folder, "folder.add_portrait(Image.new('L', (8, 8)))") as process:
        process.kill()
    assert snapshot(folder.path) != before
    History(folder)
    assert snapshot(folder.path) == before


def test_a_book_being_made_holds_its_folder_until_its_process_dies(home):
    begun = "(making := BookFolder.creating(folder.path, Book())).__enter__()"
    wanted, abandoned = BookFolder(home / "new"), BookFolder(shelf.vacancy("Abandoned"))
    with other_process(wanted, begun) as one, other_process(abandoned, begun) as two:
        with pytest.raises(FairyCraftError, match="already in use"):
            BookFolder.create(wanted.path, Book())
        shelf.clear_abandoned()
        assert (abandoned.path.exists(), shelf.shelved()) == (True, [])
        one.kill()
        two.kill()
    assert BookFolder.create(wanted.path, Book(title="Second try")).load().title == "Second try"
    shelf.clear_abandoned()
    assert not abandoned.path.exists()


def test_discarding_a_book_spares_the_writers_own_files(folder):
    (notes := folder.path / "notes.txt").write_text("Mine.")
    folder.discard()
    assert list(folder.path.iterdir()) == [notes]


def test_a_copy_has_every_file_and_an_archive_all_that_cannot_be_drawn_again(folder, tmp_path):
    first, second, *_ = folder.load().pages
    collage, draft, old_collage = first.chosen, second.chosen, second.pictures[0].file
    folder.add_latent(draft, b"numbers")
    for name in (old_collage, draft, collage):
        folder.add_print_copy(name, Image.new("RGB", (8, 8)))
    composed = first.picture.but(request=first.picture.request.but(composition=Composition()))
    folder.change_page(first.id, lambda page: page.but(pictures=[composed]))
    shelf.duplicate(folder)
    archive.pack(folder, tmp_path / "out.fairycraft", Progress())
    opened = archive.unpack(tmp_path / "out.fairycraft", tmp_path / "new")
    files = snapshot(folder.path).keys() - {Path("book.format-1.json")}
    assert snapshot(shelf.shelved()[0].path).keys() == files
    assert files - snapshot(opened.path).keys() == {Path("print", collage)}
