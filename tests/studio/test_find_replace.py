import pytest

from fairycraft.book.character import Character
from fairycraft.book.erasing import erase_book
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Beat, Book, Outline, Page, Run
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.collage.painter import CollagePainter
from fairycraft.progress import Progress
from fairycraft.studio import characters, find_replace, planning
from fairycraft.studio.find_replace import Renaming, Replacement
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox

RUNS = (
    Run(text="The sun rose. "),
    Run(text="ROSE", big=True),
    Run(text=" woke, and "),
    Run(text="Rose’s dog ran.", machine=True, italic=True),
)


@pytest.fixture
def folder(tmp_path, use_real, monkeypatch):
    use_real("minilm")
    monkeypatch.setattr(CollagePainter, "side", 96)
    cast = Character(name="Rose"), Character(name="Mum", description="Rose's mother")
    scene = Scene(characters=["Rose", "Mum"], action="Rose waves to Mum")
    page = Page(runs=RUNS, art_note="Rose yawns", scene=scene)
    book = Book(title="Rose's Day", author="Rose Li", blurb="Meet Rose.", cast=cast, pages=[page])
    outline = Outline(beats=[Beat(text="Rose wakes", machine=True)], source=book.premise)
    book = book.but(outline=outline, pages=[page.but(scene_source=book.scene_source(page))])
    folder = BookFolder.create(tmp_path / "book", book)
    Illustrating(Toolbox(), folder, Progress(), seed=1).paint_missing()
    return folder


@pytest.mark.parametrize("is_renamed_in_cast", [False, True])
def test_a_renaming_reaches_everything_outdates_nothing_and_is_undone(
    folder, fairycraft, is_renamed_in_cast
):
    before = folder.load()
    if is_renamed_in_cast:
        characters.edit(folder, "Rose", name="Zoë")
    unchanged = folder.load()
    assert "[ROSE] woke" in fairycraft("rename", folder.path, "rose", "Zoë")
    assert folder.load() == unchanged

    fairycraft("rename", folder.path, "Rose", "Zoë", "--yes")
    book = folder.load()
    [page] = book.pages
    texts = ["The sun rose. ", "ZOË", " woke, and ", "Zoë’s dog ran."]
    assert page.runs == tuple(run.but(text=text) for run, text in zip(RUNS, texts, strict=True))
    assert (book.title, book.author, book.beats) == ("Zoë's Day", "Rose Li", ["Zoë wakes"])
    assert "Rose" not in book.model_dump_json(exclude={"author"})
    assert not book.is_outdated(page)
    assert not planning.unplanned(book, [page.id])

    fairycraft("undo", folder.path)
    assert folder.load() == before


@pytest.mark.parametrize(
    ("old", "new", "written", "wanted"),
    [
        ("Will", "Bo", "Will you come, Will? Will ran.", "Will you come, Bo? Bo ran."),
        ("Rose", "Bo", "Rose petals fell. THE SUN ROSE.", "Rose petals fell. THE SUN ROSE."),
        ("May", "Bo", "In May, May swam.", "In May, Bo swam."),
        ("Don", "Bo", "Don't, Don. Donkeys!", "Don't, Bo. Donkeys!"),
        ("James", "Bo", "James' hat. 'Hi, James' he said.", "Bo's hat. 'Hi, Bo' he said."),
        ("Mia Chen", "Bo Li", "Mia Chen, or Mia.", "Bo Li, or Bo."),
        ("Mr Bell", "Mr Oak", "Mr Bell met Mr Fox.", "Mr Oak met Mr Fox."),
        ("Bear", "Bo", "Little Bear hugged Bear.", "Little Bear hugged Bo."),
        ("小明", "小红", "今天小明很高兴。", "今天小红很高兴。"),
    ],
)
def test_a_name_is_told_from_other_words(old, new, written, wanted):
    book = Book(cast=[Character(name=old), Character(name="Little Bear")], pages=[Page.of(written)])
    texts = Renaming(who=old, new=new).proposal(book, {}).texts
    assert texts.get(book.pages[0].id, book.pages[0].runs) == (Run(text=wanted),)


def test_replacing_keeps_capitals_and_undo_spares_later_words(tmp_path, fairycraft):
    pages = [Page.of("Dog, dog, dogs and a hot dog."), Page.of("A DOG.")]
    folder = BookFolder.create(tmp_path / "book", Book(pages=pages))
    fairycraft("replace", folder.path, "dog", "cat", "--keep", 3, "--yes")
    assert [one.text for one in folder.load().pages] == ["Cat, cat, dogs and a hot dog.", "A CAT."]

    folder.change_page(pages[1].id, lambda page: page.followed_by(Run(text=" Purr.")))
    assert "Page 2" in find_replace.undo(folder)
    assert [one.text for one in folder.load().pages] == [pages[0].text, "A CAT. Purr."]
    with pytest.raises(FairyCraftError, match="no renaming or replacing"):
        find_replace.undo(folder)


def test_changes_are_refused_once_the_words_differ_from_those_shown(tmp_path):
    folder = BookFolder.create(tmp_path / "book", Book(title="A dog"))
    edit = Replacement(old="dog", new="cat")
    seen = edit.proposal(folder.load(), {}).source
    folder.change(lambda book: book.but(title="A hot dog"))
    with pytest.raises(FairyCraftError, match="changed meanwhile"):
        find_replace.apply(folder, edit, {}, seen)
    find_replace.apply(folder, edit, {})
    erase_book(folder.path)
    assert not folder.path.exists()  # nor the words kept for undo
