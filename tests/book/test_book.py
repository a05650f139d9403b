import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from pydantic import ValidationError

from fairycraft.book import archive, bookfile
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import FORMAT, Book, Page, Run
from fairycraft.book.picture import Picture
from fairycraft.errors import FairyCraftError
from fairycraft.identity.deep_lock import read_token
from fairycraft.progress import Progress
from fairycraft.studio import pages
from fairycraft.studio.exporting import export
from fairycraft.studio.toolbox import Toolbox

BOOKS = Path(__file__).parents[1] / "books"

runs = st.lists(st.builds(Run, text=st.text(max_size=8), machine=st.booleans()), max_size=6)


@pytest.fixture
def folder(tmp_path):
    return BookFolder.create(tmp_path / "book", Book(title="Zoë 🦊", pages=[Page.of("One.")]))


def hands(page):
    return [(letter, run.machine) for run in page.runs for letter in run.text]


@seed(1)
@given(runs)
def test_every_letter_keeps_its_hand_through_storage(written):
    book = Book(pages=[Page().followed_by(*written)])
    [page] = Book.model_validate_json(book.model_dump_json()).pages
    assert hands(page) == [(letter, run.machine) for run in written for letter in run.text]


def contents(path):
    return {file.relative_to(path): file.read_bytes() for file in path.glob("*/*")}


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("format-1", ["Mia is alone.", "Foxes come.", "They play."]),
        ("format-1-no-files", ["Mia is alone.", "Foxes come. They play."]),
    ],
)
def test_a_book_saved_in_format_1_opens_and_is_saved_with_nothing_lost(name, parts, tmp_path):
    beats = [{"text": text, "machine": False} for text in parts]
    folder = BookFolder(shutil.copytree(BOOKS / name, tmp_path / "copy"))
    stored = json.loads(folder.file.read_bytes())
    stored |= {"format": FORMAT, "outline": {"beats": beats, "pages": len(beats), "source": ""}}
    for page in stored["pages"]:
        if page["scene"]:
            page["scene"]["action"] = f"Mia {page['scene']['action']}"
    assert holds(folder.load().model_dump(mode="json"), stored)
    folder.change(lambda book: book.but(title="New"))
    folder.release()
    assert holds(json.loads(folder.file.read_bytes()), stored | {"title": "New"})
    assert contents(folder.path) == contents(BOOKS / name)
    original = (BOOKS / name / "book.json").read_bytes()
    assert (folder.path / "book.format-1.json").read_bytes() == original


def holds(new, old):
    """Whether every value of `old` is in `new`, in its place."""
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    if not isinstance(old, dict):
        return new == old
    if "seen" in new:
        new = new | {"skin": new["seen"]["skin"], "hair": new["seen"]["hair_colour"]}
    return all(holds(new[key], value) for key, value in old.items())


def test_a_book_packed_in_format_1_opens_whole_and_is_published(tmp_path):
    folder = archive.unpack(BOOKS / "format-1.fairycraft", tmp_path / "book")
    book = folder.load()
    assert book == BookFolder(BOOKS / "format-1").load()
    assert contents(folder.path) == contents(BOOKS / "format-1")
    assert {file.name for file in contents(folder.path)} == book.picture_files | book.portrait_files
    assert not any(map(book.is_outdated, book.pages))
    assert read_token(folder.portrait(book.character("Mia").lock.learned["tiny"]))
    export(Toolbox(), folder, tmp_path / "out.html", progress := Progress())
    assert "The foxes came" in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert not [notice for notice in progress.notices if "missing" in notice]


def test_a_book_saved_in_format_2_opens_as_it_was_stored():
    stored = json.loads((BOOKS / "format-2-no-files/book.json").read_bytes())
    assert BookFolder(BOOKS / "format-2-no-files").load().model_dump(mode="json") == stored


def schema_of(node):
    """Without the docstrings."""
    if not isinstance(node, dict):
        return node
    return {
        key: schema_of(value)
        for key, value in node.items()
        if not (key in ("title", "description") and isinstance(value, str))
    }


def test_the_schema_changes_only_with_the_format():
    """To change it: raise FORMAT, add a migration, and add a fixture."""
    kept = json.loads((BOOKS / f"format-{FORMAT}.schema.json").read_bytes())
    assert schema_of(Book.model_json_schema()) == kept


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_book_saved_again_by_an_editor_opens(folder, encoding):
    book = folder.load()
    folder.file.write_text(folder.file.read_text("utf-8"), encoding, newline="\r\n")
    assert folder.load() == book


def test_a_page_copied_in_an_editor_can_be_edited_by_itself(folder):
    stored = json.loads(folder.file.read_bytes())
    folder.file.write_text(json.dumps(stored | {"pages": stored["pages"] * 3}))
    last = bookfile.decode(folder.file.read_bytes(), "").pages[2]
    book = folder.change_page(last.id, lambda page: page.followed_by(Run(text=" Two.")))
    assert [page.text for page in book.pages] == ["One.", "One.", "One. Two."]


@pytest.mark.parametrize("change", [{"weights": {"sentiment": float("inf")}}, {"title": "\ud83e"}])
def test_a_book_holds_nothing_that_json_cannot(change):
    with pytest.raises(ValidationError):
        Book().but(**change)


def test_threads_and_processes_never_overwrite_each_other(folder):
    script = (
        "import sys, pathlib; from fairycraft.book.folder import BookFolder\n"
        "for _ in range(40): BookFolder(pathlib.Path(sys.argv[1]))"
        ".change(lambda book: book.but(notes=book.notes + 'p'))"
    )
    with subprocess.Popen([sys.executable, "-c", script, folder.path]) as other:
        typed = 0
        with ThreadPoolExecutor(2) as threads:
            while other.poll() is None:
                list(
                    threads.map(folder.change, [lambda book: book.but(notes=book.notes + "t")] * 2)
                )
                typed += 2
    notes = folder.load().notes
    assert (notes.count("p"), notes.count("t")) == (40, typed)


def test_a_new_book_never_replaces_anything(folder):
    with pytest.raises(FairyCraftError, match="already in use"):
        BookFolder.create(folder.path, Book())
    assert folder.load().title == "Zoë 🦊"


def test_a_picture_goes_out_of_date_with_its_words_but_not_their_spacing():
    page = Page.of("A fox ran.")
    page = page.showing(Picture(file="a.jpg", request=None, label="", source=page.source))
    assert not Book().is_outdated(page.followed_by(Run(text="\n")))
    assert Book().is_outdated(page.followed_by(Run(text=" It fell.")))
    assert Book().is_outdated(page.but(own_prompt="a hen"))


def saved(page, draft, bases):
    book = pages.with_draft(Book(pages=[page]), page.id, [Run(text=draft)], bases, "spare")
    return book.pages


def test_a_draft_replaces_the_text_that_it_was_typed_over():
    assert [page.text for page in saved(Page.of("A fox."), "A hen.", ["A fox."])] == ["A hen."]


def test_a_draft_sent_twice_is_saved_once():
    assert [page.text for page in saved(Page.of("A fox. Hi"), "A fox. Hi", ["A fox."])] == [
        "A fox. Hi"
    ]


def test_a_sentence_added_meanwhile_survives_a_draft():
    [page] = saved(
        Page.of("A fox.").followed_by(Run(text=" It ran.", machine=True)), "A hen.", ["A fox."]
    )
    assert page.runs == (Run(text="A hen."), Run(text=" It ran.", machine=True))


def test_conflicting_drafts_are_both_kept():
    assert [page.text for page in saved(Page.of("An owl."), "A hen.", ["A fox."])] == [
        "An owl.",
        "A hen.",
    ]


def test_a_draft_of_a_deleted_page_is_kept():
    book = pages.with_draft(Book(), "gone", [Run(text="Mine.")], [""], "spare")
    assert book.page("spare").text == "Mine."
