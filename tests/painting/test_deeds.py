"""A picture shows what is done: who touches, looks at or changes what."""

import pytest
from staging import CAST, bearer, one, request_of, staged

from fairycraft.book.character import Character
from fairycraft.book.composition import Prop
from fairycraft.painting.collage.cutout import render
from fairycraft.painting.collage.sprites import prop_sprite
from fairycraft.painting.collage.states import states
from fairycraft.painting.composition.areas import centre, overlap
from fairycraft.painting.composition.composing import compose
from fairycraft.painting.composition.describing import alt_text


def props(composition):
    held = (element.figure.held for element in composition.elements if element.figure)
    return [prop for prop in (*held, *(element.prop for element in composition.elements)) if prop]


@pytest.mark.parametrize(
    ("action", "art", "state"),
    [
        ("Mia breaks the vase", "vase", "broken"),
        ("Mia finds a muddy boot", "boot", "muddy"),
        ("The snowman melts", "snowman", "melting"),
        ("Mia opens a present", "open present", ""),
        ("Mia stares at an empty cereal bowl", "empty bowl", ""),
        ("Mia opens a book", "book", ""),
        ("Mia plants a seed in a pot", "empty flowerpot", ""),
    ],
)
def test_a_prop_is_as_its_words_leave_it(embed, action, art, state):
    assert (art, state) in {(prop.art, prop.state) for prop in props(staged(embed, action))}


def test_the_alt_text_gives_gestures_and_states(embed):
    alt = alt_text(staged(embed, "Mia covers her ears", things=["broken vase"]), CAST)
    assert "is covering ears" in alt
    assert "a broken vase" in alt


def test_each_state_looks_different_and_an_unlisted_one_changes_nothing():
    def pixels(state):
        svg = prop_sprite(Prop(art="vase", state=state), 0).svg
        return render(svg, (-70, -110, 140, 120), (70, 60)).tobytes()

    general = [name for name, state in states().items() if state.is_general]
    assert len({pixels(name) for name in ["", *general]}) == len(general) + 1
    assert pixels("<b>") == pixels("")


def test_eyes_and_arm_go_to_the_target(embed):
    up, down = (
        one(staged(embed, f"Mia points at {thing}"), "Mia").figure for thing in ("the sun", "a key")
    )
    assert up.gaze > 0 > down.gaze
    assert up.aim > 90 > down.aim


def test_a_hand_reaches_what_it_works_on(embed):
    composition = staged(embed, "Mia stirs a pot", place="kitchen")
    assert bearer(composition, "pot") == ("on", "table")
    assert overlap(one(composition, "Mia").area, one(composition, "pot").area)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("action", "order"),
    [
        ("Mia kicks a football into the goal", ["Mia", "football", "goal"]),
        ("Mia and Dad build a snowman", ["Mia", "snowman", "Dad"]),
    ],
)
def test_the_object_is_in_the_middle(embed, action, order, seed):
    composition = staged(embed, action, seed=seed)
    lined = sorted(order, key=lambda what: centre(one(composition, what).area))
    assert lined[1] == order[1]


def test_a_plural_is_one_armful_unless_it_is_counted(embed):
    assert [prop.count for prop in props(staged(embed, "Mia carries apples"))] == [2]
    assert [prop.count for prop in props(staged(embed, "Mia sees three apples"))] == [1, 1, 1]


@pytest.mark.parametrize(
    ("action", "place"),
    [
        ("Mia and Dad drive down the road", "bus"),
        ("Mia pretends to be a pirate for Dad", "park"),
    ],
)
def test_nobody_and_nothing_is_invented(embed, action, place):
    shown = {element.what for element in staged(embed, action, place=place).elements}
    assert shown - {"bus seat"} == {"Mia", "Dad"}


def test_a_crowd_is_those_who_are_there_already(embed):
    pupils = [Character(name=name, description="a child") for name in ("Al", "Bo")]
    request = request_of("Dad counts the children").but(figures=[CAST[1], *pupils])
    shown = {element.what for element in compose(request, lambda: embed).elements}
    assert shown == {"Dad", "Al", "Bo"}


def test_what_is_sought_is_in_a_thought(embed):
    assert bearer(staged(embed, "Mia looks for her key"), "key") == ("in", "thought")


def test_who_is_carried_somewhere_is_still_in_arms(embed):
    composition = staged(embed, "Dad carries Mia up the stairs", place="hall")
    assert bearer(composition, "Mia") == ("held", CAST[1].name)
