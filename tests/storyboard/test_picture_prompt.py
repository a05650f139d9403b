import subprocess
import sys

import pytest

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character, Lock
from fairycraft.book.scene import Scene
from fairycraft.progress import Progress
from fairycraft.storyboard.picture_prompt import alt_text, describe, fit_prompt

MIA = Character(name="Mia", description="a girl in a yellow raincoat")
FOX = Character(name="Fox", kind="animal", description="a little fox")
STYLE = "soft watercolour illustration"
SCENE = Scene(
    characters=("Mia", "Fox"),
    action="Mia waves to Fox",
    feeling="happy",
    place="river",
    time="sunset",
    weather="rain",
    things=("umbrella", "apples", "bread"),
)


def fitted(most_words, own_prompt="", figures=(MIA, FOX), scene=SCENE):
    def fits(prompt):
        return len(prompt.split()) <= most_words

    progress = Progress()
    prompt = fit_prompt(scene, figures, own_prompt, STYLE, fits, progress)
    assert fits(prompt)
    return prompt, progress.notices


def test_a_scene_reads_as_plain_words_with_each_figure_once():
    assert describe(SCENE, [MIA, FOX]) == (
        "a girl in a yellow raincoat waves to a little fox, looking happy, "
        "umbrella, apples, bread, setting: river, at sunset, in the rain"
    )


def test_a_scene_without_characters_still_has_a_subject():
    assert describe(Scene(), []) == "a quiet scene"
    assert describe(Scene(place="hill", things=("oak",)), []) == "oak, setting: hill"


def test_alt_text_is_a_sentence_that_names_the_cast():
    scene = Scene(characters=("Mia", "Fox"), action="Mia reads", place="home")
    assert alt_text(scene, [MIA, FOX]) == (
        "Mia (a girl in a yellow raincoat) reads, with a little fox, setting: home."
    )


def test_only_people_get_facial_words():
    assert "smiling face" in fitted(99)[0]
    assert "face" not in fitted(99, figures=[FOX])[0]


@pytest.mark.parametrize("most_words", range(13, 42))
def test_characters_and_style_outlast_everything_else(most_words):
    prompt, notices = fitted(most_words)
    assert prompt.startswith(f"{STYLE}, {MIA.description}")
    assert FOX.description in prompt
    assert not notices


def test_things_give_way_before_the_action():
    prompt, _ = fitted(26)
    assert "waves" in prompt
    assert "umbrella" not in prompt


def test_the_writers_words_are_kept_and_their_names_explained():
    prompt, notices = fitted(21, "Mia feeds the Fox on the moon")
    assert prompt.startswith(f"{STYLE}, {MIA.description} feeds a little fox on the moon")
    assert not notices


def test_shortening_the_writers_words_is_announced_and_spares_the_characters():
    prompt, notices = fitted(20, "a castle " + "with many towers " * 900 + "and Mia")
    assert prompt.startswith(f"{STYLE}, {MIA.description}, a castle with")
    assert "first 11 words" in notices[0]


def test_descriptions_that_cannot_fit_are_shortened_aloud():
    prompt, notices = fitted(12, figures=[MIA.but(description="a girl " + "with freckles " * 50)])
    assert prompt.startswith(f"{STYLE}, a girl with")
    assert "descriptions" in notices[0]


def test_a_lock_and_the_writers_choices_are_worded_and_overruled_words_are_dropped():
    seen = Appearance(skin="#66412b", hair_length="none", glasses=True)
    grandpa = Character(
        name="Mia",
        description="an old man in a red coat with a beard",
        appearance=Appearance(top_colour="#4384c8", wheelchair=True),
        lock=Lock(portraits=("1.jpg",), seen=seen),
    )
    for own in ("", f"{grandpa.description} waves"):
        prompt, _ = fitted(99, own, figures=[grandpa])
        assert (
            "an old man with a beard (dark brown skin, bald, glasses, in a wheelchair, blue coat)"
            in prompt
        )
        assert "red" not in prompt.split()


def test_default_looks_are_worded_alike_on_every_page_and_give_way_first():
    pages = [fitted(99, scene=SCENE.but(place=place))[0] for place in ("river", "shop")]
    looks = {prompt[prompt.index("(") : prompt.index(")")] for prompt in pages}
    assert len(looks) == 1
    assert " skin, " in looks.pop()
    assert "(" not in fitted(36)[0]
    assert "umbrella" in fitted(36)[0]


def test_it_imports_nothing_slow():
    code = "import sys, fairycraft.storyboard.picture_prompt; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "llama_cpp", "nltk"} & set(loaded.stdout.split())
