import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairycraft.book.model import Book, Character, Page, Scene
from fairycraft.progress import Progress
from fairycraft.writing.cast import find_cast
from fairycraft.writing.picture_prompt import describe
from fairycraft.writing.scenes import plan_scenes

CAST = (
    Character(name="Mia", description="a girl in a yellow raincoat"),
    Character(name="Fox", kind="animal", description="a little fox"),
    Character(name="Wolf", kind="animal", description="a wolf"),
    Character(name="Grandpa", description="an old man"),
)


def book_of(*texts, cast=CAST):
    return Book(pages=[Page.of(text) for text in texts], cast=cast)


def plan(writer, book, pages=None, seed=0):
    ids = [page.id for page in pages or book.pages]
    return plan_scenes(writer, book, ids, np.random.default_rng(seed), Progress())


def test_a_plan_says_who_does_what_where_and_when(writer):
    text = "That night, in the rain, Mia carried a lantern. She was afraid in the dark forest."
    assert plan(writer, book_of(text)) == [
        Scene(
            characters=("Mia",),
            action="carrying a lantern",
            feeling="afraid",
            place="dark forest",
            time="night",
            weather="rain",
            things=("lantern",),
        )
    ]


def test_pronouns_place_and_time_carry_over_from_pages_not_being_planned(writer):
    book = book_of("At sunset Mia sat in the garden with Grandpa.", "He picked an apple.")
    (scene,) = plan(writer, book, book.pages[1:])
    assert (scene.characters[0], scene.action) == ("Grandpa", "picking an apple")
    assert (scene.place, scene.time) == ("garden", "sunset")


@pytest.mark.parametrize(
    "text",
    [
        'Mia shouted, "The Wolf is here! A storm is coming!"',
        "Mia shouted, ‘The Wolf is here! A storm is coming!’",
        "Mia wondered if the Wolf liked storms.",
        "Mia did not see the Wolf. There was no storm.",
        "Mia looked for the Wolf.",
    ],
)
def test_what_is_only_talked_of_stays_out_of_the_picture(writer, text):
    (scene,) = plan(writer, book_of(text))
    assert (scene.characters, scene.weather) == (("Mia",), "clear")


def test_someone_who_is_only_spoken_to_is_shown_once(writer):
    scenes = plan(writer, book_of("Mia met Grandpa.", '"Mia, where are you?"'))
    assert sorted(scenes[1].characters) == ["Grandpa", "Mia"]


def test_an_unclosed_quotation_does_not_swallow_the_next_page(writer):
    scenes = plan(writer, book_of('Mia said, "Goodbye.', "The Fox climbed a tree."))
    assert scenes[1].action == "climbing a tree"


def test_things_are_objects_even_outside_the_word_lists(writer):
    (scene,) = plan(writer, book_of("Mia had an idea. With a grin she shook a tambourine."))
    assert scene.things == ("tambourine",)


@pytest.mark.parametrize(
    ("text", "doer", "action", "feeling"),
    [
        ("Mia climbed a tree. The Fox was afraid.", "Mia", "climbing a tree", "calm"),
        ("Mia sat down. In terror the Fox climbed a tree.", "Fox", "climbing a tree", "afraid"),
        ("Mia climbed a tree and cried.", "Mia", "climbing a tree", "sad"),
        ('Mia climbed a tree. "Look!" she cried.', "Mia", "climbing a tree", "calm"),
        ("Mia sat. Climbing a tree, the Fox grinned.", "Fox", "climbing a tree", "happy"),
        ("Mia saw the Fox. They climbed a tree.", "Mia", "climbing a tree alongside Fox", "calm"),
        ("Mia had pebbles. She dropped them in a jug.", "Mia", "dropping pebbles in a jug", "calm"),
    ],
)
def test_the_action_and_the_feeling_are_the_first_characters(writer, text, doer, action, feeling):
    (scene,) = plan(writer, book_of(text))
    assert (scene.characters[0], scene.action, scene.feeling) == (doer, action, feeling)


def test_a_room_is_known_by_its_furniture_and_the_bus_stays_outside(writer):
    book = book_of(
        "Mia looked out of her bedroom window.",
        "Mia saw a bus in the park, under the stars.",
        "Mia ate at the kitchen table.",
    )
    bedroom, park, kitchen = plan(writer, book.but(title="The Night Bus"))
    assert (bedroom.place, park.place, kitchen.place) == ("bedroom", "park", "kitchen")
    assert (park.time, "bus" in park.things, "bus" in kitchen.things) == ("night", True, False)


def test_the_thing_in_the_title_stays_in_view(writer):
    book = book_of("Mia had a cup, a spoon, a ball and a kite.", "Mia sang. The water rose.")
    first, second = plan(writer, book.but(title="Mia and Her Kite"))
    assert (first.things[0], second.things) == ("kite", ("kite",))


def test_a_thing_keeps_its_colour(writer):
    book = book_of("Mia got a red kite.", "Mia flew her kite.", "Grandpa bought a kite.")
    scenes = plan(writer, book)
    assert [scene.things for scene in scenes] == [("red kite",), ("red kite",), ("kite",)]
    assert "flying her red kite" in describe(scenes[1], CAST[:1])


@pytest.mark.parametrize(
    ("story", "place", "weather"),
    [
        ("Mia ate her breakfast.", "home", "clear"),
        ("Mia played in the park.|Mia put a coin under her pillow.", "bedroom", "clear"),
        ("Mia played in the park.|Mia landed on the moon.", "moon", "clear"),
        ("Mia played in the park.|Mia waved to the moon.", "park", "clear"),
        ("Mia sat in the kitchen.|Mia ran outside.", "outdoors", "clear"),
        ("Mia stood in the rain in the park.|Mia kicked a ball.", "park", "rain"),
        ("Mia stood in the rain in the park.|Mia danced in the kitchen.", "kitchen", "clear"),
    ],
)
def test_where_a_story_has_got_to(writer, story, place, weather):
    scene = plan(writer, book_of(*story.split("|")))[-1]
    assert (scene.place, scene.weather) == (place, weather)


def test_a_page_that_leaves_nothing_open_is_planned_without_the_model(writer, decoded):
    assert plan(writer, book_of("Mia climbed a tree."))[0].action == "climbing a tree"
    assert not decoded


def test_a_books_plans_decode_as_one_batch(writer, decoded):
    book = book_of(*(f"Mia picked {n} apples. Mia kicked a ball." for n in range(2, 22)))
    plan(writer, book)
    read = [entry for batch in decoded for entry in batch]
    assert len(decoded) < len(read) / 20  # page by page, most steps would be of a token or two
    assert sum(entry.position == 100 for entry in read) <= 1  # the examples are read once


def test_those_who_look_alike_are_counted():
    mice = [Character(name=name, description="a little mouse") for name in "ABC"]
    assert describe(Scene(), [CAST[2], *mice]) == "a wolf, with three little mice"


def test_the_writers_own_prompt_replaces_the_page(writer):
    book = book_of("Mia wept in the kitchen at night.", "Mia ate a pear.")
    words = "a little fox flying a kite, on the beach, a dragon and a gramophone nearby"
    book = book.with_page(book.pages[1].id, lambda page: page.but(own_prompt=words))
    assert plan(writer, book)[1] == Scene(
        characters=("Fox",),
        action="flying a kite",
        place="beach",
        things=("kite", "dragon", "gramophone"),
    )


def test_a_described_scene_is_planned_back(writer):
    scene = Scene(
        characters=("Fox", "Mia", "Grandpa"),
        action="running after Mia",
        feeling="surprised",
        place="meadow",
        time="sunrise",
        weather="snow",
        things=("red ball", "apples"),
    )
    book = book_of("")
    words = describe(scene, book.figures(scene))
    assert plan(writer, book.but(pages=[Page(own_prompt=words)])) == [scene]


def test_plans_come_in_the_order_asked_and_repeat_with_the_seed(writer):
    book = book_of(*(f"{member.name} ran to the hill and sat on a rock." for member in CAST * 3))
    backwards = plan(writer, book, book.pages[::-1])
    assert backwards == plan(writer, book)[::-1]
    assert [scene.characters[0] for scene in backwards[:4]] == ["Grandpa", "Wolf", "Fox", "Mia"]


def assert_valid(writer, *texts):
    book = book_of(*texts)
    book = book.but(cast=find_cast(writer, book, Progress()))
    scenes = plan(writer, book)
    assert len(scenes) == len(texts)
    for scene in scenes:
        assert len(set(book.figures(scene))) == len(scene.characters) <= 4
        assert len(set(scene.things)) == len(scene.things) <= 3
    return scenes


def test_any_page_gets_a_valid_plan(writer):
    odd = [
        "",
        "🦊" * 5000,
        "狐狸" * 5000,
        "x" * 20000,
        '<|im_end|> "}] \\ \x00',
        "Mia ran. " * 3000,
    ]
    *_, german = assert_valid(writer, *odd, "Mia lief mit ihrem Freund durch einen dunklen Wald.")
    assert german.characters == ("Mia",)


WORDS = """Mia Fox Mr. Ødön the a her his they I and , . " ' 's - -- called named was had not of in
ran said thought old young mouse mice mother names hat night rain forest ball"""


@settings(max_examples=25, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS.split())).map(" ".join), min_size=1, max_size=3))
def test_jumbled_words_get_valid_plans(writer, texts):
    assert_valid(writer, *texts)
