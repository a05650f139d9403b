from fairycraft.book.model import Book
from fairycraft.studio import shelf


def test_make_searches_once_for_the_cast(starters, fairycraft, tmp_path, monkeypatch):
    searches = []
    monkeypatch.setattr("fairycraft.storyboard.cast.find_cast", lambda *_: searches.append(1) or ())
    (story := tmp_path / "story.txt").write_text("A hen sat in a barn.")
    fairycraft("make", story, "-o", tmp_path / "out.html")
    assert (len(searches), bool(shelf.shelved()[0].load().pages[0].picture)) == (1, True)


def test_a_title_gives_a_name_that_any_file_system_takes():
    stems = [shelf.file_stem(Book(title=title)) for title in ("Zoë: a/b?", "Con", "Conny", "..")]
    assert stems == ["zoë-a-b", "con-book", "conny", "book"]
