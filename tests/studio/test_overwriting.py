"""Which files an export may replace."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.studio import exporting, finishing

SUFFIXES = [".pdf", ".epub", ".html", ".md", ".fairycraft"]
MINE = b"The writer's own."


def hens(path):
    return BookFolder.create(Path(path), Book(title="Hens", pages=[Page.of("A hen.")]))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return hens("book")


@pytest.fixture
def refused(fairycraft, monkeypatch):
    """The command names `file` and --force, leaves the file alone, and starts no slow work."""

    def run(file, *command):
        before = Path(file).read_bytes()
        with monkeypatch.context() as patch:
            patch.setattr(finishing, "finish", lambda *_: pytest.fail("slow work began"))
            with pytest.raises(SystemExit, match="--force") as ended:
                fairycraft(*command)
        assert str(file) in ended.value.code
        assert Path(file).read_bytes() == before

    return run


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_replaces_its_own_unchanged_file_only(folder, fairycraft, refused, suffix):
    (target := Path(f"out{suffix}")).write_bytes(MINE)
    refused(target, "export", "book", target)
    fairycraft("export", "book", target, "--force")
    earlier = target.read_bytes()
    assert earlier != MINE

    (left_by_a_crash := Path(f".0123abcd.{target.name}")).touch()
    folder.change(lambda book: book.but(title="Foxes", pages=(Page(), *book.pages)))
    fairycraft("export", folder.path, target.absolute())
    assert (target.read_bytes() != earlier, left_by_a_crash.exists()) == (True, False)

    refused(kept := shutil.copy(target, f"kept{suffix}"), "export", "book", kept)
    target.write_bytes(target.read_bytes() + b"\n")
    refused(target, "export", "book", target)


def test_another_books_export_is_kept(folder, fairycraft, refused):
    fairycraft("export", "book", "out.pdf")
    shutil.copytree("book", "copy")
    refused("out.pdf", "export", "copy", "out.pdf")
    shutil.rmtree("book")
    hens("book")
    refused("out.pdf", "export", "book", "out.pdf")


def test_a_relatives_newer_copy_of_the_same_book_is_kept(folder, fairycraft, refused):
    fairycraft("export", "book", "out.fairycraft")
    fairycraft("import", "out.fairycraft", "--book", "theirs")
    BookFolder(Path("theirs")).change(lambda book: book.but(dedication="From Gran"))
    fairycraft("export", "theirs", "reply.fairycraft")
    shutil.move("reply.fairycraft", "out.fairycraft")
    refused("out.fairycraft", "export", "book", "out.fairycraft")


def test_a_cover_that_was_not_named_is_kept(folder, fairycraft, refused):
    fairycraft("export", "book", "out-cover.pdf")
    Path("out-cover.pdf").write_bytes(Path("out-cover.pdf").read_bytes() + MINE)
    refused("out-cover.pdf", "export", "book", "out.pdf", "--printer", "kdp")
    assert not Path("out.pdf").exists()
    fairycraft("export", "book", "out.pdf", "--printer", "kdp", "--force")
    assert MINE not in Path("out-cover.pdf").read_bytes()
    fairycraft("export", "book", "out.pdf", "--printer", "kdp")


def test_a_retouched_picture_of_a_markdown_export_is_kept(folder, fairycraft, refused):
    picture = Picture(file=folder.add_picture(Image.new("RGB", (8, 8))), request=None, label="")
    folder.change(lambda book: book.but(pages=[book.pages[0].showing(picture)]))
    for _ in range(2):
        fairycraft("export", "book", "out.md")
    (copy := Path("out-pictures", picture.file)).write_bytes(MINE)
    (stray := Path("out-pictures", "mine.jpg")).write_bytes(MINE)
    refused(copy, "export", "book", "out.md")
    fairycraft("export", "book", "out.md", "--force")
    assert copy.read_bytes() == folder.picture(picture.file).read_bytes()
    assert stray.read_bytes() == MINE


def test_a_file_saved_during_the_export_is_kept(folder, fairycraft, monkeypatch):
    monkeypatch.setattr(exporting, "to_html", lambda *_: b"%d" % Path("out.html").write_bytes(MINE))
    with pytest.raises(SystemExit, match="--force"):
        fairycraft("export", "book", "out.html")
    assert Path("out.html").read_bytes() == MINE


def test_make_refuses_before_it_makes_a_book(folder, fairycraft, refused, monkeypatch):
    Path("story.md").write_text("A hen sat in a barn.")
    Path("out.html").write_bytes(MINE)
    make = "make", "story.md", "--book", "new", "-o"
    refused("out.html", *make, "out.html")
    with pytest.raises(SystemExit, match="manuscript itself"):
        fairycraft(*make, "story.md", "--force")
    assert not Path("new").exists()

    for slow in ("characters.discover", "planning.plan_scenes", "Illustrating.paint_missing"):
        monkeypatch.setattr(f"fairycraft.studio.making.{slow}", lambda *_: None)
    fairycraft(*make, "out.html", "--force")
    assert b"A hen sat in a barn." in Path("out.html").read_bytes()
    fairycraft("export", "new", "out.html")
