import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from PIL import Image

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page, Run
from fairycraft.book.picture import Picture
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.progress import Progress
from fairycraft.studio import characters, own_pictures, pages, planning
from fairycraft.studio.cowriting import CoWriting
from fairycraft.studio.history import History
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox


@pytest.fixture
def folder(tmp_path):
    page = Page.of("A girl called Mia met a fox by the river.").but(id="one")
    return BookFolder.create(tmp_path / "book", Book(title="Mia", age=6, pages=[page]))


class Meanwhile(Progress):
    """Does something, once, when the work reaches a step."""

    def __init__(self, label, action):
        super().__init__()
        self.pending = {label: action}

    def step(self, label, fraction=None):
        self.pending.pop(label, lambda: None)()
        super().step(label, fraction)


def test_the_writers_prompt_is_followed_and_never_overwritten(starters, folder):
    folder.change_page("one", lambda page: page.but(own_prompt="a fox in the forest"))
    Illustrating(Toolbox(), folder, Progress(), seed=0).paint("one")
    book = folder.load()
    scene = book.pages[0].picture.request.scene
    assert (scene.characters, scene.place) == (("Fox",), "forest")
    assert pages.prompt_of(book, book.pages[0]) == "a fox in the forest"


def test_a_locked_character_keeps_the_likeness_through_a_new_name_and_a_new_prompt(
    starters, folder, photo
):
    illustrating = Illustrating(Toolbox(), folder, Progress(), seed=0)
    characters.lock(illustrating.tools, folder, "Mia", [photo], illustrating.progress)
    characters.edit(folder, "Mia", name="Amelia")
    folder.change_page("one", lambda page: page.but(own_prompt="Amelia on the beach at night"))
    illustrating.paint("one")
    [figure] = folder.load().pages[0].picture.request.figures
    assert (figure.name, bool(figure.lock)) == ("Amelia", True)
    characters.lock(illustrating.tools, folder, "Mai", [photo], illustrating.progress)
    assert [notice for notice in illustrating.progress.notices if "does not name" in notice] == [
        illustrating.progress.notices[-1]
    ]


def test_an_edited_plan_is_painted_kept_and_can_be_undone(starters, folder):
    illustrating = Illustrating(Toolbox(), folder, Progress(), seed=0)
    illustrating.paint("one")
    history = History(folder)
    book = folder.change_page("one", lambda page: pages.with_scene_edited(page, place="moon"))
    assert book.is_outdated(book.pages[0])
    history.undo()
    assert folder.load().pages[0].scene.place == "river"
    history.redo()
    characters.edit(folder, "Owl")  # which would have an unedited page planned again
    illustrating.paint("one")
    book = folder.load()
    assert book.pages[0].picture.request.scene.place == "moon"
    assert not book.is_outdated(book.pages[0])


def test_someone_first_noticed_in_a_plan_joins_the_cast(starters, folder, monkeypatch):
    plan = Scene(characters=("Mia", "Girl", "River"))
    monkeypatch.setattr("fairycraft.storyboard.scenes.plan_scenes", lambda *_: [plan])
    folder.change(lambda book: book.but(dismissed=("Girl",)))
    Illustrating(Toolbox(), folder, Progress()).plan(["one"])
    book = folder.load()
    assert book.pages[0].scene.characters == ("Mia", "River")
    assert book.character("River").description
    assert not planning.unplanned(book, ["one"])


def test_an_unfit_prompt_is_not_painted(starters, folder):
    folder.change_page("one", lambda page: page.but(own_prompt="a bloody corpse"))
    with pytest.raises(FairyCraftError, match="not for a children's picture"):
        Illustrating(Toolbox(), folder, Progress()).paint("one")
    assert not folder.load().pages[0].pictures


def test_words_typed_during_painting_are_kept(starters, folder):
    def retype():
        folder.change_page("one", lambda page: page.but(runs=Page.of("A hen.").runs))

    Illustrating(Toolbox(), folder, Meanwhile("Loading Collage", retype)).paint("one")
    [page] = folder.load().pages
    assert page.text == "A hen."
    assert folder.load().is_outdated(page)


def test_locking_a_character_outdates_just_their_pages(starters, folder, photo):
    folder.change(
        lambda book: book.but(
            pages=(*book.pages, Page.of("A hen sat in a barn.").but(own_prompt="a barn"))
        )
    )
    illustrating = Illustrating(Toolbox(), folder, Progress())
    illustrating.paint_missing()
    characters.lock(illustrating.tools, folder, "Mia", [photo], Progress())
    assert illustrating.paint_missing() == []
    assert illustrating.paint_missing(outdated=True) == ["one"]
    assert not any(map(folder.load().is_outdated, folder.load().pages))


def test_a_collage_keeps_its_label_when_a_better_painter_arrives(starters, folder, add_models):
    def install():
        add_models('[better]\nrole = "painter"\npath = "."')

    Illustrating(tools := Toolbox(), folder, Meanwhile("Pasting the collage", install)).paint("one")
    picture = folder.load().pages[0].picture
    assert tools.model("painter").id == "better"
    assert (picture.label, "Twemoji" in picture.credit) == ("Collage", True)


def test_a_stopped_story_keeps_what_was_written(three_pages, folder):
    progress = Meanwhile("Writing page 2 of 3", lambda: progress.stop.set())
    with pytest.raises(Stopped):
        CoWriting(Toolbox(), progress, seed=0).write_story(folder, 3)
    [page] = folder.load().pages
    assert [run.machine for run in page.runs] == [False, True]
    assert page.runs[0].text == "A girl called Mia met a fox by the river."


def test_a_removed_character_stays_removed_and_leaves_no_portrait(starters, folder, photo):
    tools = Toolbox()
    characters.lock(tools, folder, "Mia", [photo], Progress())
    characters.lock(tools, folder, " mia ", [photo], Progress())
    assert {file.name for file in folder.path.glob("portraits/*")} == folder.load().cast[
        0
    ].lock.files
    characters.dismiss(folder, "Mia")
    assert not list(folder.path.glob("portraits/*"))
    characters.discover(tools, folder, Progress())
    assert [member.name for member in folder.load().cast] == ["Fox"]


def test_an_edited_character_is_left_as_edited(starters, folder):
    characters.discover(Toolbox(), folder, Progress())
    characters.edit(folder, "Fox", description="a silver fox")
    with pytest.raises(FairyCraftError, match="already a Mia"):
        characters.edit(folder, "Fox", name="Mia")
    characters.discover(Toolbox(), folder, Progress())
    assert folder.load().character("Fox").description == "a silver fox"


def test_undo_and_redo_cover_words_pages_and_pictures(folder):
    history, states = History(folder), [folder.load().pages]
    for edit in (
        lambda book: book.with_page("one", lambda page: page.followed_by(Run(text=" Hi."))),
        lambda book: pages.with_page_split(book, "one", len("A girl"), "two"),
        lambda book: pages.with_page_moved(book, "two", -1),
        lambda book: pages.without_page(book, "one"),
    ):
        states.append(folder.change(edit).pages)
        history.look()
    for state in reversed(states[:-1]):
        assert history.undo()
        assert folder.load().pages == state
    assert history.undo() is None
    for state in states[1:]:
        history.redo()
        assert folder.load().pages == state

    picture = Picture(file=folder.add_picture(Image.new("RGB", (8, 8))), request=None, label="")
    folder.change_page("two", lambda page: page.showing(picture))
    assert history.undo() == "two"
    assert (folder.load().pages[0].chosen, folder.load().pages[0].pictures) == (None, (picture,))


def test_a_typed_prompt_is_one_step_and_a_new_picture_spares_the_redo(folder):
    history = History(folder)
    for typed in ("a", "a h", "a hen"):
        folder.change_page("one", lambda page, typed=typed: page.but(own_prompt=typed))
        history.look()
    history.undo()
    assert folder.load().pages[0].own_prompt == ""
    own = Picture(file=folder.add_picture(Image.new("RGB", (8, 8))), request=None, label="")
    folder.change_page("one", lambda page: page.showing(own))
    history.redo()
    assert (folder.load().pages[0].own_prompt, folder.load().pages[0].pictures) == ("a hen", (own,))

    own_pictures.erase(folder, "one", own.file)
    history.undo()
    assert not folder.load().pages[0].pictures
    assert not list(folder.path.glob("pictures/*"))


def test_one_unfit_page_does_not_stop_the_others(starters, folder):
    unfit = Page.of("The end.").but(own_prompt="a bloody corpse")
    folder.change(lambda book: book.but(pages=(unfit, *book.pages)))
    Illustrating(Toolbox(), folder, progress := Progress()).paint_missing()
    assert [bool(page.picture) for page in folder.load().pages] == [False, True]
    assert progress.notices[0].startswith("Page 1 was not painted")


@seed(1)
@given(
    st.lists(st.builds(Run, text=st.text("ab \n🦊", max_size=6), machine=st.booleans())),
    st.integers(0, 30),
)
def test_splitting_and_joining_lose_no_letter_and_no_mark(runs, offset):
    def letters(book):
        return [
            (c, run.machine)
            for page in book.pages
            for run in page.runs
            for c in run.text
            if c.strip()
        ]

    book = Book(pages=[Page(id="one").followed_by(*runs)])
    split = pages.with_page_split(book, "one", offset, "two")
    joined = pages.with_next_page_merged(split, "one")
    assert (len(split.pages), len(joined.pages)) == (2, 1)
    assert letters(book) == letters(split) == letters(joined)


def test_the_best_matching_alternatives_are_chosen_and_a_stranger_is_noticed(
    starters, encoders_installed, folder, photo
):
    tools, tale = (
        Toolbox(),
        ["A fox in a meadow.", "A fox by a river.", "A fox in a forest.", "A fox at home."],
    )
    book = folder.change(lambda book: book.but(pages=list(map(Page.of, tale))))
    Illustrating(tools, folder, Progress(), seed=0).paint_missing()
    own_pictures.add(folder, book.pages[2].id, photo)
    assert own_pictures.odd_page(tools, folder, Progress()) == 3
    assert own_pictures.choose_matching(tools, folder, Progress()) == 1
    assert folder.load().pages[2].picture.label == "Collage"
