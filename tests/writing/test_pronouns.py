import pytest

from fairycraft.book.character import Character
from fairycraft.book.model import Page
from fairycraft.writing.changes import changed
from fairycraft.writing.pronouns import pronoun_changes, reworded

MIA = Character(name="Mia", description="a girl")
CAST = (MIA, Character(name="Gran", description="an old woman"), Character(name="Dad"))


def told(text, wanted, now="she", choices=None):
    hero = MIA.but(description="a girl" if now == "she" else "a boy")
    changes = pronoun_changes({"p": text}, hero, now, (hero, *CAST[1:]), choices or {})
    runs = changed(Page.of(text).runs, [reworded(one, now, wanted) for one in changes])
    return "".join(run.text for run in runs)


@pytest.mark.parametrize(
    ("written", "he", "they"),
    [
        (
            "Mia lost her hat. Dad gave it to her. “It is hers!”",
            "Mia lost his hat. Dad gave it to him. “It is his!”",
            "Mia lost their hat. Dad gave it to them. “It is theirs!”",
        ),
        (
            "Mia is up. She always runs, jumps and eats pears. Does she sleep? She doesn’t.",
            "Mia is up. He always runs, jumps and eats pears. Does he sleep? He doesn’t.",
            "Mia is up. They always run, jump and eat pears. Do they sleep? They don’t.",
        ),
        (
            "Mia sat. She was cold and was sad. She's got a cough, and she's tired. SHE'LL MEND.",
            "Mia sat. He was cold and was sad. He's got a cough, and he's tired. HE'LL MEND.",
            "Mia sat. They were cold and were sad. They've got a cough, and they're tired. "
            "THEY'LL MEND.",
        ),
        (
            "A girl called Mia hid herself. Dad hugged his daughter, and let her play.",
            "A boy called Mia hid himself. Dad hugged his son, and let him play.",
            "A child called Mia hid themself. Dad hugged his child, and let them play.",
        ),
        (
            "Mia waved. Gran put on her hat. She was late. Mia met her sister.",
            "Mia waved. Gran put on her hat. She was late. Mia met his sister.",
            "Mia waved. Gran put on her hat. She was late. Mia met their sister.",
        ),
    ],
)
def test_only_the_heros_words_change(written, he, they):
    assert [told(written, wanted) for wanted in ("she", "he", "they")] == [written, he, they]


def test_his_has_two_readings():
    written = "Mia took his cup. The red one was his."
    assert told(written, "she", now="he") == "Mia took her cup. The red one was hers."


def test_a_pronoun_that_another_could_own_is_a_guess():
    def guesses(text):
        return [one.doubtful for one in pronoun_changes({"p": text}, MIA, "she", CAST, {})]

    assert guesses("Mia and Dad ran. She won.") == [False]
    assert guesses("Mia and Gran ran. She won.") == [True]
    assert guesses("Mia saw a cat. She purred.") == [True]
    assert guesses("“Mia!” I heard. She waved.") == [True]  # Mia may be the one who tells it


def test_a_verb_follows_the_choice_for_its_pronoun():
    written = "Mia met Gran. She smiles."
    assert told(written, "they") == "Mia met Gran. They smile."
    assert told(written, "they", choices={"p@14": None}) == written
