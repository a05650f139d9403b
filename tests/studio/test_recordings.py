import pytest
import soundfile
from sounds import write_reading

from fairycraft.book import archive
from fairycraft.book.model import Book, Page, Run
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue
from fairycraft.progress import Progress
from fairycraft.studio import book_bin, pages, recordings, shelf
from fairycraft.studio.history import History
from fairycraft.studio.narrating import Narration


@pytest.fixture
def folder():
    pages = [Page.of("One fox. Two hens.").but(id="a"), Page.of("Three.").but(id="b")]
    return shelf.shelve(Book(title="Fox", pages=pages))


@pytest.fixture
def record(folder, tmp_path):
    file = write_reading(tmp_path / "take.wav", 0, 2, 1, 2)
    return lambda page_id: recordings.add(folder, page_id, file)


def played(folder):
    clips = Narration.of(Catalogue.load(), folder).clips()
    return {number: clip.file.name for number, clip in clips.items()}


def retype(folder, text):
    folder.change_page("a", lambda page: page.but(runs=[Run(text=text)]))


def test_a_recording_is_trimmed_and_the_newest_is_played(folder, record):
    first, second, title = record("a"), record("a"), record("cover")
    assert soundfile.info(folder.narration(first)).duration == pytest.approx(1.8, abs=0.1)
    assert played(folder) == {0: title, 1: second}
    recordings.use(folder, "a", first)
    assert played(folder)[1] == first


def test_it_outlives_its_words_and_waits_to_be_kept(folder, record):
    name = record("a")
    retype(folder, "One FOX, two hens!")
    assert played(folder) == {1: name}
    retype(folder, "One wolf.")
    folder.release()
    assert played(folder) == {}
    assert "not played, on page 1" in Narration.of(Catalogue.load(), folder).findings()[0]
    recordings.use(folder, "a", name)
    assert played(folder) == {1: name}


def test_undo_neither_loses_one_nor_revives_one(folder, record):
    history = History(folder)
    erased, second = record("a"), record("b")
    history.look()
    folder.change(lambda book: pages.with_next_page_merged(book, "a"))
    assert history.look().recording_files == {erased, second}
    recordings.erase(folder, erased)
    history.undo()
    assert folder.load().recording_files == {second}
    assert played(folder) == {2: second}

    folder.change(lambda book: pages.with_page_split(book, "a", 8, "c"))
    later = record("c")
    history.undo()
    assert [one.file for one in folder.load().page("a").recordings] == [later]
    history.redo()
    assert played(folder) == {2: later, 3: second}


def test_erasing_all_reaches_deleted_pages(folder, record):
    history = History(folder)
    record("a"), record("b"), record("cover")
    history.look()
    folder.change(lambda book: pages.without_page(book, "b"))
    recordings.erase(folder)
    history.undo()
    assert list(folder.path.glob("narration/*")) == []
    assert all(b".mp3" not in file.read_bytes() for file in folder.path.glob("*.json"))


def test_it_goes_with_its_book(folder, record, tmp_path, home):
    name = record("a")
    archive.pack(folder, tmp_path / "fox.fairycraft", Progress())
    assert played(archive.unpack(tmp_path / "fox.fairycraft", tmp_path / "copy")) == {1: name}
    book_bin.restore(book_bin.throw_away(folder))
    assert played(folder) == {1: name}
    folder.add_narration(b"speech", f"spoken-{'0' * 16}.mp3")
    book_bin.erase(book_bin.throw_away(folder))
    assert list(home.rglob("*.mp3")) == []


def test_what_is_no_reading_is_refused(folder, tmp_path):
    file = tmp_path / "bad.wav"
    for samples, message in (
        ([0.0] * 9000, "silent"),
        ([], "silent"),
        ([0.1] * 4900000, "at most"),
    ):
        soundfile.write(file, samples, 8000)
        with pytest.raises(FairyCraftError, match=message):
            recordings.add(folder, "a", file)
    file.write_bytes(b"RIFF and nothing more")
    with pytest.raises(FairyCraftError, match="cannot be read"):
        recordings.add(folder, "a", file)
    assert not (folder.path / "narration").exists()


def test_a_lost_file_is_reported(folder, record):
    folder.narration(record("b")).unlink()
    narration = Narration.of(Catalogue.load(), folder)
    assert narration.findings() == ["The recording's file is missing or damaged on page 2."]
