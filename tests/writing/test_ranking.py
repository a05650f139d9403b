import numpy as np
import pytest

from fairycraft.book.model import Book
from fairycraft.progress import Progress
from fairycraft.writing import ranking
from fairycraft.writing.features import measure
from fairycraft.writing.ranking import CRITERIA, weights_of
from fairycraft.writing.surroundings import Surroundings

STORY = "The fox was very hungry. He saw some grapes on a high vine."


@pytest.fixture
def measured(llm, embed):
    def run(*texts, story=STORY, age=6):
        return measure(
            [f" {text}" for text in texts], Surroundings(story, age), embed, llm, Progress()
        )

    return run


@pytest.mark.parametrize(
    ("feature", "better", "worse"),
    [
        (
            "coherence",
            "He jumped, but he could not reach them.",
            "She sailed, but she could not steer well.",
        ),
        (
            "readability",
            "So he ran up the hill to get a good look.",
            "Consequently he contemplated alternative opportunities.",
        ),
        ("diversity", "A crow flew by and laughed.", "He saw the grapes, the grapes on the vine."),
        ("sentiment", "He was glad and kind.", "He was not glad, and he was cruel."),
        (
            "simplicity",
            "The king gave the bird some bread.",
            "The manager emailed the vendor an invoice.",
        ),
        ("simplicity", "The king found his horse.", "The king killed his horse."),
        (
            "tale_likeness",
            "The old witch led the princess into the wood.",
            "The committee approved the annual budget.",
        ),
    ],
)
def test_each_feature_prefers_what_it_is_named_for(measured, feature, better, worse):
    high, low = measured(better, worse)[feature]
    assert high > low + 0.15


def test_readability_is_distance_from_the_age(measured):
    texts = "He sat down.", "He wandered beneath the heavy branches until the evening turned cold."
    assert np.argmax(measured(*texts, age=4)["readability"]) == 0
    assert np.argmax(measured(*texts, age=11)["readability"]) == 1


def test_no_feature_grows_with_more_of_the_same(measured):
    short = "A kind king came by."
    values = measured(
        short, f"{short} A good queen came too. A glad boy ran up. A nice girl sat down."
    )
    for name, (one, four) in values.items():
        assert four - one < 0.1 * CRITERIA[name].span, name


def test_the_lexicons_stand_aside_in_another_language(measured):
    french = "Il était une fois un petit renard qui vivait dans la forêt."
    assert set(measured("Il avait faim.", story=french)) == {
        "coherence",
        "diversity",
        "tale_likeness",
    }


def test_a_trivial_difference_stays_trivial_and_a_real_one_fills_the_scale():
    assert ranking.scale(np.array([0.50, 0.51]), span=0.5) == pytest.approx([0.49, 0.51])
    assert ranking.scale(np.array([-3.0, 0, 3]), span=0.5) == pytest.approx([0, 0.5, 1])


def test_the_writers_weights_change_the_order_and_the_reason():
    values = {"coherence": np.array([3.0, 0]), "sentiment": np.array([-1.0, 1])}
    apt, warm = ranking.score(["a", "b"], values, weights_of(Book()))
    assert apt.score > warm.score
    assert apt.reason == "Follows on well; but gloomier"
    apt, warm = ranking.score(["a", "b"], values, weights_of(Book(weights={"coherence": 0})))
    assert apt.score < warm.score
    assert warm.reason == "Warm"


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("the fox was VERY hungry!", True),
        ("Then he saw some grapes on a high vine.", True),
        ("He sat. He sat.", True),
        ("He saw some grapes on a high vine. Up he jumped, and down he fell with a bump.", False),
        ("The end came.", True),
        ("The fox was very clever.", False),
    ],
)
def test_repeats_are_recognised(text, repeats):
    assert Surroundings(STORY, 6, after="The end came.").repeats(text) == repeats


@pytest.mark.parametrize(
    ("story", "text", "is_refrain"),
    [
        ('"Let me come in!" No one came. He went on.', '"Let me come in!"', True),
        ('He went on. "Let me come in!"', '"Let me come in!"', False),
        ("But he was hungry. He ate. But he was hungry. He ate more.", "But he was hungry.", True),
        ("But he was hungry. He ate. He ate more.", "But he was hungry.", False),
    ],
)
def test_a_refrain_is_as_welcome_as_new_words(story, text, is_refrain):
    around = Surroundings(story, 6)
    assert (not around.repeats(text), around.freshness(text) == 1) == (is_refrain, is_refrain)
