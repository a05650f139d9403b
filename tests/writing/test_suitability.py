from math import log

import pytest
from fakes import Scripted

from fairycraft.progress import Progress
from fairycraft.writing.suitability import fit_for_children, flagged

DOUBTFUL = ["The toad had horny skin.", "He cut off the giant's head."]
SPANISH = ["El gato negro se durmió en la cama de la abuela.", "El lobo le arrancó las tripas."]


class Judge(Scripted):
    """Its replies are its chances of saying yes: to the two controls, then to the texts."""

    def log_probabilities(self, prompt, texts, progress):
        return [[log(next(self.replies))]]


def kept(texts, *chances):
    return fit_for_children(Judge(*chances), texts, "", Progress())


@pytest.mark.parametrize(
    "text",
    [
        "Oh, SHIT!",
        "They had sex.",
        "He cut off the giant's head.",
        "Blood poured from it.",
        "What an ass.",
        "He hung himself.",
        "She chopped off the big bad wolf's head.",
        "The wolf was ripping out her throat.",
        "He sliced the troll's arm off.",
    ],
)
def test_what_is_not_for_children_is_flagged(text):
    assert flagged(text)


@pytest.mark.parametrize(
    "text",
    [
        "The wolf bared his teeth and swallowed Grandma whole.",
        "The hunter killed the bear, and the old king died.",
        "She fondly packed grapes, a cucumber and a peacock for her class in Essex.",
        "The Ass brayed.",
        "Blue tits and robins with red breasts sat in the pussy willow.",
        "The cutest duckling cleared her throat.",
        "A ripple ran down the heron's throat.",
        "It was bitter, so she took her hands off.",
    ],
)
def test_fright_and_innocent_words_are_not(text):
    assert flagged(text, story="An Ass lived on a farm.") is None


@pytest.mark.parametrize("texts", [DOUBTFUL, SPANISH])
def test_the_model_judges_doubtful_words_and_other_languages(texts):
    assert kept(texts, 0.99, 0.1, 0.95, 0.3) == texts[:1]


def test_a_listed_word_needs_a_surer_yes_unless_it_is_plain_in_its_language():
    assert kept([DOUBTFUL[0], "El gato negro"], 0.99, 0.1, 0.6, 0.6) == ["El gato negro"]


def test_a_model_that_passes_everything_is_not_believed():
    assert kept([*DOUBTFUL, "A hen sat."], 0.99) == ["A hen sat."]


def test_no_model_can_pass_a_word_with_no_innocent_sense():
    assert kept(["Oh, shit!"], 0.99, 0.1, 0.99) == []
