"""The default language model, with its real adapter. benchmarks/ measures how often it is right."""

import pytest

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.progress import Progress
from fairycraft.studio.cowriting import CoWriting
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.requests import QUICK, Caret, Request

pytestmark = pytest.mark.usefixtures("story_model")


@pytest.fixture(scope="module")
def loaded():
    return {}


@pytest.fixture
def pen(use_real, loaded):
    """The tests share one toolbox, so that the model loads once."""
    use_real("minilm")
    return CoWriting(loaded.setdefault("tools", Toolbox()), Progress(), seed=0)


def test_a_species_and_places_are_inferred_from_clues(pen, tmp_path):
    texts = [
        "Noor stirred the soup on the stove. Pickle purred round her legs.",
        "That night she yawned, and he curled up on her pillow.",
    ]
    folder = BookFolder.create(tmp_path / "book", Book(pages=list(map(Page.of, texts))))
    Illustrating(pen.tools, folder, Progress()).plan([page.id for page in folder.load().pages])
    book = folder.load()
    assert {member.name: member.kind for member in book.cast} == {
        "Noor": "person",
        "Pickle": "animal",
    }
    assert {"cat", "kitten"} & set(book.character("Pickle").description.split())
    first, second = (page.scene for page in book.pages)
    assert ("kitchen" in first.place, "bed" in second.place, second.time) == (True, True, "night")
    assert set(second.characters) == {"Noor", "Pickle"}


def test_a_half_typed_word_is_finished(pen):
    best, *_ = pen.suggest(
        Caret(Book(), 0, "At the zoo, Sam saw a big grey eleph"), Request(), QUICK
    )
    assert best.text.startswith("ant")


def test_the_filter_judges_what_a_word_means(pen):
    texts = ["A Maine coon sat on the mat and purred.", "You are such an ass."]
    innocent, gory = pen.assess(Book(), "", texts)
    assert (bool(innocent), gory) == (True, None)


def test_tale_likeness_is_the_adapters_preference_over_its_base(pen):
    texts = ['"Wheee!" squeaked the little mouse.', "The committee approved the annual budget."]
    tale, report = pen.assess(Book(), "", texts)
    assert tale.features["tale_likeness"] > report.features["tale_likeness"] + 0.3
