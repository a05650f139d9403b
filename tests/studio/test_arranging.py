"""Changes by hand, as the Arrange dialog asks for them."""

from random import Random

import pytest
from staging import CAST, one

from fairycraft.book.model import Book, Page
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.collage.painter import CollagePainter
from fairycraft.painting.composition import editing
from fairycraft.painting.composition.matching import Index
from fairycraft.progress import Progress
from fairycraft.studio import arrangements, pages
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.jobs import Jobs
from fairycraft.studio.shelf import shelve
from fairycraft.studio.studio import Studio
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui.arrange_actions import ArrangeActions

MIA, DAD = (member.id for member in CAST[:2])
SCENE = Scene(
    characters=["Mia", "Dad"],
    action="Mia waves to Dad",
    place="kitchen",
    things=["theremin", "cake"],
)


class Dialog:
    def __init__(self):
        page = Page.of("Hello.").but(id="one", scene=SCENE, own_scene=True)
        self.folder = shelve(Book(cast=CAST, pages=[page]))
        self.work = Illustrating(Toolbox(), self.folder, Progress(), seed=1)
        self.work.paint("one")
        studio, book = Studio(self.work.tools, Jobs(), Random(0)), self.folder.path.name
        self.history, self.where = studio.histories(book).desk, (book, "one")
        self.actions = ArrangeActions(studio)

    @property
    def page(self):
        return self.folder.load().pages[0]

    @property
    def composition(self):
        return self.page.composition

    def edit(self, edit, omission="", **arguments):
        view = self.actions.edit(*self.where, self.composition, edit, arguments, omission, [])
        edited = self.composition.model_validate(view["composition"])
        return self.actions.save(*self.where, edited.model_dump_json())

    def noted(self, kind, field):
        return [note[field] for note in self.actions.notes(*self.where)[kind]]


@pytest.fixture
def dialog(use_real, monkeypatch):
    use_real("minilm")
    monkeypatch.setattr(CollagePainter, "side", 96)
    monkeypatch.setattr(Index, "nearest", lambda *_: [])  # embedding all the art is slow
    return Dialog()


def test_each_change_is_a_step_and_all_share_one_alternative(dialog):
    seen = [dialog.composition]
    for time in ("night", "sunset", "sunrise"):
        dialog.edit("set_time", time=time)
        seen.append(dialog.composition)
    saved = dialog.page.chosen
    assert dialog.actions.save(*dialog.where, seen[-1].model_dump_json()) == {"file": saved}
    for earlier in reversed(seen[:-1]):
        assert len(dialog.page.pictures) == 2
        dialog.history.undo()
        assert dialog.composition == earlier
    assert len(dialog.page.pictures) == 1
    dialog.history.redo()
    assert dialog.composition == seen[1]
    dialog.edit("flip", id_=MIA)
    assert not dialog.history.future


def test_an_earlier_arrangement_stays_when_the_dialog_is_opened_again(dialog):
    dialog.edit("flip", id_=MIA)
    began_with = dialog.actions.open(*dialog.where)["file"]
    dialog.edit("flip", id_=DAD)
    dialog.actions.current(*dialog.where)
    dialog.edit("set_time", time="night")
    assert [one.file for one in dialog.page.pictures[1:]] == [began_with, dialog.page.chosen]


def test_a_pinned_setting_reaches_a_painter_that_reads_the_prompt(dialog, monkeypatch):
    dialog.edit("set_place", place="beach")
    dialog.edit("set_time", time="night")
    monkeypatch.setattr(Toolbox, "painter_can", lambda *_: False)
    dialog.work.paint("one")
    assert "setting: beach, at night" in dialog.page.picture.request.prompt
    assert dialog.page.scene == SCENE


def test_the_writers_alt_text_and_a_reworked_arrangement_stay(dialog):
    dialog.edit("flip", id_=MIA)
    base = dialog.page.chosen
    dialog.work.restyle("one")
    dialog.folder.change_page("one", lambda page: pages.with_picture_edited(page, base, alt="Mine"))
    dialog.folder.change_page("one", lambda page: pages.showing_earlier(page, base))
    dialog.edit("flip", id_=DAD)
    assert base in [picture.file for picture in dialog.page.pictures]
    assert dialog.page.picture.alt == "Mine"


def test_pins_and_a_stand_in_outlast_painting_again_until_released(dialog):
    assert dialog.noted("omissions", "query") == ["theremin"]
    dialog.edit("add_animal", omission="theremin", name="duck")
    dialog.edit("remove", id_=DAD)
    dialog.edit("set_place", place="beach")
    duck = one(dialog.composition, "duck")
    dialog.work.paint("one")
    assert dialog.noted("pins", "label") == ["duck", "beach", "no Dad"]
    assert dialog.noted("omissions", "query") == []
    assert one(dialog.composition, "duck").area.bottom == pytest.approx(duck.area.bottom)
    for id_ in dialog.noted("pins", "id"):
        dialog.edit("release", id_=id_)
    dialog.work.paint("one")
    shown = {element.what for element in dialog.composition.elements}
    assert (dialog.composition.place, shown & {"Dad", "duck"}) == ("kitchen", {"Dad"})


def test_another_painters_picture_is_arranged_as_a_sketch_and_painted_so(dialog):
    painted = dialog.page.picture
    request = painted.request.but(painter="absent-diffusion")
    dialog.folder.change_page(
        "one", lambda page: pages.with_picture_edited(page, painted.file, request=request)
    )
    assert dialog.actions.open(*dialog.where)["is_sketch"]
    dialog.edit("remove", id_=one(dialog.composition, "cake").id)
    dialog.edit("set_held", id_=MIA, name="kite")
    dialog.edit("set_time", time="night")
    sketch = dialog.page.picture
    assert sketch.request.painter == "collage"
    dialog.work.paint_composition("one")
    assert dialog.composition == sketch.request.composition
    assert not arrangements.is_replaceable(dialog.page, dialog.page.picture)
    prompt = dialog.page.picture.request.prompt
    assert ("night" in prompt, "kite" in prompt, "cake" in prompt) == (True, True, False)


def test_a_close_up_does_not_jump_when_it_is_nudged(dialog):
    area = {"left": 0, "top": 0.1, "right": 1, "bottom": 3.1}
    close = dialog.composition.but(elements=[one(dialog.composition, "Mia").but(area=area)])
    assert one(editing.move(close, MIA, 0, -0.01), "Mia").area.top == pytest.approx(0.09)
    assert one(editing.resize(close, MIA, 0.9), "Mia").area.top == pytest.approx(0.4)


def test_what_cannot_be_done_is_explained(dialog):
    with pytest.raises(FairyCraftError, match="no drawing of “<b>”"):
        dialog.edit("add_animal", name="<b>")
    draft = dialog.composition.model_dump_json()
    dialog.folder.change(lambda book: pages.without_page(book, "one"))
    assert "deleted" in dialog.actions.save(*dialog.where, draft)["refusal"]
