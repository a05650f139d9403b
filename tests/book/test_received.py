"""A book from someone else, as a folder or as one file."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from PIL import Image

from fairycraft.book import archive, bookfile, leases
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import pixels_of
from fairycraft.book.model import MOST_PAGES, Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import parse_manuscript
from fairycraft.progress import Progress
from fairycraft.studio import characters, own_pictures, pages, shelf

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests/books/format-1"
STORED = (SAMPLE / "book.json").read_text(encoding="utf-8")
BOOK = bookfile.decode(STORED.encode(), SAMPLE)
PICTURE, PORTRAIT = BOOK.pages[0].chosen, BOOK.cast[0].lock.portraits[0]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


@pytest.fixture
def folder(tmp_path):
    return BookFolder(shutil.copytree(SAMPLE, tmp_path / "received"))


def zipped(path, entries, method=ZIP_DEFLATED):
    with ZipFile(path, "w", method) as packed:
        for name, content in entries.items():
            packed.writestr(name, content)
    return path


def refusals(folder, tmp_path):
    """Do all that touches a book's files, and give the messages of what is refused."""
    own, page, blot = shelf.shelve(Book()), BOOK.pages[0].id, Image.new("RGB", (8, 8))
    told = []
    for action in (
        lambda: archive.pack(folder, tmp_path / "out.fairycraft", Progress()),
        lambda: shelf.duplicate(folder),
        lambda: characters.bring(folder, "Mia", own),
        lambda: (folder.add_picture(blot), folder.add_portrait(blot)),
        lambda: folder.add_print_copy(PICTURE, blot),
        lambda: own_pictures.erase(folder, page, PICTURE),
        lambda: characters.dismiss(folder, "Mia"),
        folder.release,
    ):
        try:
            action()
        except FairyCraftError as error:
            told.append(str(error))
    return told


def test_an_ordinary_book_is_refused_nothing(folder, tmp_path):
    assert refusals(folder, tmp_path) == []


PLACES = [
    "book.json",
    ".lock",
    "pictures",
    "portraits",
    "print",
    f"pictures/{PICTURE}",
    f"portraits/{PORTRAIT}",
]


@posix_only
@pytest.mark.parametrize("name", PLACES)
def test_a_link_is_neither_read_nor_written_through(folder, tmp_path, home, name):
    (folder.path / "print").mkdir()
    (folder.path / ".lock").write_text("not to be emptied")
    (outside := tmp_path / "outside").mkdir()
    link = folder.path / name
    link.symlink_to(link.rename(outside / link.name))

    def look():
        return {file: file.is_file() and file.read_bytes() for file in outside.rglob("*")}

    before = look()
    told = refusals(folder, tmp_path)
    assert told
    assert all(f"{link} is a link" in message for message in told)
    assert look() == before
    assert (tmp_path / "out.fairycraft").exists() == (name == ".lock")
    assert bool(list(home.glob("books/*copy*"))) == (name == ".lock")


@posix_only
@pytest.mark.parametrize("name", ["book.last-good.json", "{lease}", ".in-use-0x"])
def test_a_link_that_is_never_read_is_replaced_rather_than_followed(folder, tmp_path, name):
    link = folder.path / name.format(lease=leases.own(folder.path).name)
    link.symlink_to(tmp_path / "outside")
    assert refusals(folder, tmp_path) == []
    assert not (tmp_path / "outside").exists()


@posix_only
@pytest.mark.parametrize("name", [place for place in PLACES if "." in place])
def test_a_named_pipe_is_not_waited_on(folder, tmp_path, name):
    (folder.path / name).unlink(missing_ok=True)
    os.mkfifo(folder.path / name)
    assert "should not hold" in refusals(folder, tmp_path)[0]


@posix_only
def test_no_export_carries_a_file_from_outside(folder, fairycraft, tmp_path, photo):
    folder.picture(PICTURE).unlink()
    folder.picture(PICTURE).symlink_to(photo)
    for suffix in ("pdf", "epub", "html", "md", "fairycraft"):
        with pytest.raises(SystemExit, match="is a link"):
            fairycraft("export", folder.path, tmp_path / f"out.{suffix}")
    assert not list(tmp_path.glob("out*"))


def with_request(**changes):
    stored = json.loads(STORED)
    stored["pages"][0]["pictures"][0]["request"] |= changes
    return json.dumps(stored)


@pytest.mark.parametrize(
    "content",
    [
        *(
            STORED.replace(name, json.dumps(path)[1:-1])
            for name in (PICTURE, PORTRAIT, BOOK.cast[0].lock.learned["tiny"])
            for path in (f"../{name}", f"/{name}", f"..\\{name}", f"C:{name}", "a" * 300 + name)
        ),
        STORED.replace(f'"{PORTRAIT}"', ",".join([f'"{PORTRAIT}"'] * 6)),
        STORED.replace(".safetensors", ".pkl"),
        with_request(mask="../../a.png"),
        *(with_request(size=size) for size in ([0, 0], [-5, -5], [1, 10**9])),
        with_request(boxes={"Mia": [0, 0, float("nan"), 1]}),
        '{"format": 1, "pages": ' + "[" * 100_000 + "]" * 100_000 + "}",
        '{"format": 1' + "0" * 100_000 + "}",
        '{"format": "1"}',
        '{"format": 1, "title": "\\ud83e"}',
        "[]",
    ],
    ids=lambda content: "",
)
def test_an_impossible_book_is_called_damaged(folder, tmp_path, content):
    folder.file.write_text(content, encoding="utf-8")
    with pytest.raises(FairyCraftError, match="damaged"):
        folder.load()
    with pytest.raises(FairyCraftError, match="damaged"):
        archive.unpack(zipped(tmp_path / "a.fairycraft", {"book.json": content}), tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("painter", ["collage", "sd15", "someone/else", "../../models"])
def test_the_painter_that_a_book_names_is_never_fetched(
    folder, fairycraft, tmp_path, monkeypatch, painter
):
    monkeypatch.setattr("fairycraft.models.download.install", lambda *_: pytest.fail("fetched"))
    folder.file.write_text(with_request(painter=painter), encoding="utf-8")
    folder.add_latent(PICTURE, b"no tensors")
    fairycraft("show", folder.path)
    characters.edit(folder, "Hen")  # so that every page wants planning
    fairycraft("export", folder.path, tmp_path / "out.fairycraft")
    fairycraft("import", tmp_path / "out.fairycraft", "--book", tmp_path / "new")
    fairycraft("export", folder.path, tmp_path / "out.pdf")
    assert (tmp_path / "out.pdf").exists()


def test_only_a_whole_jpeg_or_png_of_bearable_size_counts_as_a_picture(tmp_path):
    Image.new("L", (8, 8)).save(file := tmp_path / "a.png")
    assert pixels_of(file) == (8, 8)
    Image.new("L", (8, 8)).save(file, "EPS")  # Pillow would hand this to Ghostscript
    assert pixels_of(file) is None
    Image.new("1", (11_000, 11_000)).save(file)
    assert pixels_of(file) is None


def test_unpacking_writes_only_plain_files_that_the_book_names(tmp_path):
    strays = dict.fromkeys(["../stray", "pictures/../../stray", str(tmp_path / "stray")], "x")
    link = ZipInfo(f"portraits/{BOOK.cast[0].lock.learned['tiny']}")
    link.external_attr = 0o120777 << 16
    file = zipped(tmp_path / "a.fairycraft", {"book.json": STORED, link: "../../stray", **strays})
    folder = archive.unpack(file, tmp_path / "new")
    [token] = folder.path.glob("*/*")
    assert not token.is_symlink()
    assert not list(tmp_path.rglob("stray"))


@pytest.mark.parametrize(
    ("entries", "method", "message"),
    [
        ({"story.txt": "Once."}, ZIP_DEFLATED, "no FairyCraft book"),
        ({"book.json": '{"format": 99}'}, ZIP_DEFLATED, "newer"),
        ({"book.json": STORED}, ZIP_BZIP2, "damaged"),
        ({"book.json": STORED, f"pictures/{PICTURE}": "no picture"}, ZIP_DEFLATED, "damaged"),
        ({"book.json": STORED, f"pictures/{PICTURE}": "0" * 1_000_001}, ZIP_DEFLATED, "1 MB"),
    ],
)
def test_a_bad_packed_book_leaves_nothing(tmp_path, monkeypatch, entries, method, message):
    monkeypatch.setattr(archive, "MOST_MEGABYTES", 1)
    with pytest.raises(FairyCraftError, match=message):
        archive.unpack(zipped(tmp_path / "a.fairycraft", entries, method), tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_garbled_packed_book_is_refused_plainly_or_opens_unchanged(tmp_path):
    whole, dice = SAMPLE.with_suffix(".fairycraft").read_bytes(), Random(0)
    for attempt in range(50):
        garbled = bytearray(whole)
        garbled[dice.randrange(-1000, 100)] = dice.randrange(256)  # the zip's own records
        (file := tmp_path / "a.fairycraft").write_bytes(garbled)
        with suppress(FairyCraftError):
            assert archive.unpack(file, tmp_path / str(attempt)).load() == BOOK
        shutil.rmtree(tmp_path / str(attempt), ignore_errors=True)


def test_a_story_of_too_many_pages_is_refused_but_such_a_book_still_opens(tmp_path):
    with pytest.raises(FairyCraftError, match="2,001 pages"):
        shelf.book_from(parse_manuscript("\n##\n".join(["A hen ran."] * (MOST_PAGES + 1))), 6)
    long = Book(pages=[Page.of("A hen ran.") for _ in range(3 * MOST_PAGES)])
    assert bookfile.decode(bookfile.encode(long), "") == long
    with pytest.raises(FairyCraftError, match="2,000 pages"):
        pages.with_new_page(long, Page(), long.pages[0].id)


def test_a_book_is_never_saved_larger_than_can_be_opened(folder, monkeypatch):
    monkeypatch.setattr(bookfile, "MOST_MEGABYTES", 1)
    with pytest.raises(FairyCraftError, match="limit of 1 MB"):
        folder.change(lambda book: book.but(notes="a" * 10**6))
    assert folder.load() == BOOK


def sparse_book(place):
    with (place / "book.json").open("wb") as file:
        file.truncate(5 * 10**9)
    return ["show", place]


def book_of_empty_pages(place):
    (place / "book.json").write_bytes(b'{"format": 1, "pages": [' + b"{}," * 10**7 + b"{}]}")
    return ["show", place]


def bomb_in(name):
    def bomb(place):
        with ZipFile(place / "a.fairycraft", "w", ZIP_DEFLATED, compresslevel=1) as packed:
            if name != "book.json":
                packed.writestr("book.json", STORED)
            packed.writestr(name, bytes(101 * 10**6))
        return ["import", place / "a.fairycraft", "--book", place / "new"]

    return bomb


@pytest.mark.skipif(sys.platform != "linux", reason="caps a process's memory")
@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (sparse_book, "100 MB"),
        (book_of_empty_pages, "100 MB"),
        (bomb_in("book.json"), "100 MB"),
        (bomb_in(f"pictures/{PICTURE}"), "10 times its size"),
    ],
)
def test_a_bomb_is_refused_within_a_gigabyte_and_five_seconds(tmp_path, prepare, message):
    capped = (
        "import resource as r; from fairycraft.cli import main\n"
        "r.setrlimit(r.RLIMIT_DATA, (10**9,) * 2); r.setrlimit(r.RLIMIT_CPU, (5, 5)); main()"
    )
    ran = subprocess.run(
        [sys.executable, "-c", capped, *prepare(tmp_path)],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, len(ran.stderr.splitlines())) == (1, 1)
    assert message in ran.stderr
