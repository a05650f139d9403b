from itertools import pairwise

import numpy as np
import pytest
from pydantic import ValidationError
from staging import CAST, bearer, one, request_of, staged

from fairycraft.book.composition import Framing
from fairycraft.book.schema import Area
from fairycraft.errors import FairyCraftError
from fairycraft.painting.composition import editing
from fairycraft.painting.composition.areas import centre, overlap
from fairycraft.painting.composition.composing import compose
from fairycraft.painting.composition.describing import alt_text, drawn
from fairycraft.painting.composition.matching import Index, Matcher
from fairycraft.painting.composition.thumbnails import search


@pytest.mark.parametrize(
    ("action", "poses"),
    [
        ("Mia dances while Dad sleeps", {"Mia": "dance", "Dad": "sleep"}),
        ("Mia and Dad run", {"Mia": "run", "Dad": "run"}),
        ("Mia waves and Fox jumps", {"Mia": "wave", "Fox": "jump"}),
        ("Mia watches Dad dancing", {"Mia": "stand", "Dad": "dance"}),
        ("Mia quietly crept past Fox", {"Mia": "tiptoe", "Fox": "stand"}),
        ("Mia falls asleep", {"Mia": "sleep"}),
        ("Dad gives Mia a big hug", {"Mia": "hug", "Dad": "hug"}),
        ("Mia creeps past the sleeping Fox", {"Mia": "tiptoe", "Fox": "sleep"}),
        ("Mia walks with Dad", {"Mia": "walk", "Dad": "walk"}),
        (
            "Mia covers her ears as Dad rubs his tummy",
            {"Mia": "cover ears", "Dad": "hold tummy"},
        ),
        ("Dad asks Mia to dance", {"Dad": "talk", "Mia": "dance"}),
        ("Mia is pushed by Dad", {"Mia": "stand", "Dad": "push"}),
    ],
)
def test_each_character_takes_the_pose_of_their_own_verb(embed, action, poses):
    composition = staged(embed, action)
    assert {name: one(composition, name).figure.pose for name in poses} == poses


@pytest.mark.parametrize(
    ("action", "place", "who", "expected"),
    [
        ("Mia sleeps", "bedroom", "Mia", ("in", "bed")),
        ("Mia rides her bike", "park", "Mia", ("on", "bicycle")),
        ("Mia rides Star", "field", "Mia", ("on", "Star")),
        ("Fox hides under the table", "kitchen", "Fox", ("under", "table")),
        ("Mia hides behind a tree", "park", "Mia", ("behind", "tree")),
        ("Mia sits on Dad's shoulders", "park", "Mia", ("on", "Dad")),
        ("Dad puts Fox in a box", "park", "Fox", ("in", "box")),
        ("Mia waves", "open sea", "Mia", ("in", "boat")),
        ("Mia curls up under her quilt", "bedroom", "Mia", ("in", "bed")),
        ("Mia hides under her blanket", "bedroom", "Mia", ("in", "bed")),
        ("Mia sits on the swings", "park", "Mia", ("on", "swing")),
        ("Mia sits in a chair", "dentist's surgery", "Mia", ("on", "dentist's chair")),
        ("A mouse sleeps in a backpack", "hall", "mouse", ("in", "backpack")),
        ("Mia wakes Dad", "bedroom", "Dad", ("in", "bed")),
        ("Mia flies a rocket", "space", "Mia", ("in", "rocket")),
        ("A mouse sleeps in a teacup", "kitchen", "mouse", ("in", "cup")),
        ("Mia smiles", "bus", "Mia", ("on", "bus seat")),
    ],
)
def test_a_figure_is_on_in_or_under_what_the_action_says(embed, action, place, who, expected):
    composition = staged(embed, action, place=place)
    assert bearer(composition, who) == expected
    assert overlap(one(composition, who).area, one(composition, expected[1]).area) > 0


def test_a_seat_for_one_leaves_the_second_on_the_ground(embed):
    composition = staged(embed, "Mia and Dad slide down the slide", place="playground")
    assert bearer(composition, "Mia") == ("on", "slide")
    assert one(composition, "Dad").grounded


@pytest.mark.parametrize("action", ["Mia hugs Dad", "Mia sings to Dad", "Star eyes a big drum"])
def test_no_mark_or_loose_thing_covers_a_face(embed, action):
    elements = staged(embed, action).elements
    (thing,) = (element for element in elements if element.prop)
    assert not any(overlap(thing.area, element.face) for element in elements if element.face)


def test_a_backpack_is_worn(embed):
    (mia,) = staged(embed, "Mia wears a purple backpack").elements
    assert (mia.figure.appearance.overwear, mia.figure.held) == ("backpack", None)


def test_a_diner_sits_at_a_table_with_the_food(embed):
    composition = staged(embed, "Mia eats", place="kitchen", things=["spoon", "cake"])
    assert bearer(composition, "Mia") == ("on", "chair")
    assert bearer(composition, "chair") == ("at", "table")
    assert {"spoon", "cake"} <= {thing["what"] for thing in drawn(composition)}


@pytest.mark.parametrize(
    ("action", "held"),
    [
        ("Mia holds up a shell", "shell"),
        ("Mia digs", "spade"),
        ("Mia brushes her teeth", "toothbrush"),
    ],
)
def test_a_thing_or_a_verbs_tool_is_in_the_hand(embed, action, held):
    assert drawn(staged(embed, action))[1:] == [{"what": held, "pose": None}]
    assert one(staged(embed, action), "Mia").figure.held.art == held


def test_a_place_after_a_name_is_that_characters(embed):
    composition = staged(embed, "Dad reads to Mia in bed", place="bedroom")
    assert (bearer(composition, "Mia"), one(composition, "Dad").to) == (("in", "bed"), "")


def test_looking_into_a_box_is_not_being_in_it(embed):
    assert not one(staged(embed, "Mia peers into a box"), "Mia").to


@pytest.mark.parametrize("seed", range(4))
def test_a_giver_faces_the_taker_and_the_chased_looks_away(embed, seed):
    def faces(composition, name, other):
        is_right = centre(one(composition, other).area) > centre(one(composition, name).area)
        return one(composition, name).facing == ("right" if is_right else "left")

    giving = staged(embed, "Mia gives Dad a red apple", seed=seed)
    assert faces(giving, "Mia", "Dad")
    assert faces(giving, "Dad", "Mia")
    assert one(giving, "Mia").figure.held.art == "apple"
    chase = staged(embed, "Fox chases Mia", seed=seed)
    assert faces(chase, "Fox", "Mia")
    assert not faces(chase, "Mia", "Fox")


def test_counts_colours_clothes_and_absences(embed):
    things = [thing["what"] for thing in drawn(staged(embed, "Hens watch three pigs"))]
    assert (things.count("Hens"), things.count("pig")) == (4, 3)
    red, blue, _ = np.frombuffer(
        bytes.fromhex(one(staged(embed, "A red car"), "car").prop.colour[1:]), np.uint8
    )
    assert red > blue
    assert one(staged(embed, "Mia wearing a crown"), "Mia").figure.appearance.headwear == "crown"
    assert [thing["what"] for thing in drawn(staged(embed, "Dad stands without Mia"))] == ["Dad"]
    moon = staged(embed, "A castle on the moon", place="moon")
    assert (moon.place, [element.what for element in moon.elements]) == ("moon", ["castle"])


def test_where_the_action_says_outranks_a_landmark_named_as_the_place(embed):
    moon = staged(embed, "A castle stands on the moon", place="castle")
    assert (moon.place, [element.what for element in moon.elements]) == ("moon", ["castle"])


def test_the_writers_without_holds_though_the_plan_drops_it(embed):
    request = request_of("Dad waves to Mia").but(prompt="Dad in the garden without Mia")
    assert [element.what for element in compose(request, lambda: embed).elements] == ["Dad"]


def test_too_many_and_what_cannot_be_worn_are_reported(embed):
    assert staged(embed, "Mia counts 40 apples").not_drawn == ("40 apples (shown as 10)",)
    assert staged(embed, "Mia wears a monocle").not_drawn == ("monocle",)


def test_a_door_is_in_its_wall_or_its_house(embed):
    inside = staged(embed, "Mia points at the door", place="hall")
    assert one(inside, "door").area.bottom == pytest.approx(inside.camera.back, abs=0.03)
    assert one(staged(embed, "Mia knocks on the door"), "house")


def test_a_child_is_in_bed_at_night_unless_up_and_about(embed):
    bedtime = {"place": "bedroom", "time": "night"}
    assert bearer(staged(embed, "Dad reads to Mia", **bedtime), "Mia") == ("in", "bed")
    assert not one(staged(embed, "Mia dances", **bedtime), "Mia").to


def test_what_has_no_art_is_said_and_not_described(embed, monkeypatch):
    monkeypatch.setattr(Index, "nearest", lambda *_: [])
    composition = staged(embed, "Mia holds a kite and a theodolite", things=["theodolite", "kite"])
    assert composition.not_drawn == ("theodolite",)
    alt = alt_text(composition, CAST)
    assert "Mia (a girl in a red coat)" in alt
    assert "kite" in alt
    assert "theodolite" not in alt


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("Grandma's kitchen", "kitchen"),
        ("dentist's room", "dentist's surgery"),
        ("outside the school", "school gate"),
        ("bottom of the sea", "underwater"),
        ("train carriage", "train"),
        ("museum hall", "museum"),
        ("museum steps", "forecourt"),
        ("Mia's room", "bedroom"),
    ],
)
def test_a_place_comes_from_its_words(embed, words, place):
    assert Matcher(lambda: embed).place(words).name == place


def test_an_unlisted_verb_takes_the_pose_of_its_nearest(embed):
    verbs = Index({"sleep": "sleep", "run": "run", "eat": "eat"}, lambda: embed)
    assert (verbs.synonym("jog", 0.4), verbs.synonym("theodolite", 0.4)) == ("run", None)


def test_no_shot_comes_twice_running(embed):
    pages = []
    for seed in range(8):
        pages.append(staged(embed, "Mia waves", seed=seed, neighbours=pages[-1:]))
    assert all(page.shot != following.shot for page, following in pairwise(pages))
    heights = {page.shot: page.camera.adult for page in pages}
    assert heights["wide"] < heights["medium"] < heights["close"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("action", ["Mia waves", "Mia hugs Dad", "Mia and Dad watch Hens and Fox"])
@pytest.mark.parametrize(
    "framing",
    [
        Framing(aspect=2, gutter=True, words=Area(left=0.04, top=0.07, right=0.46, bottom=0.4)),
        Framing(aspect=0.8, words=Area(left=0.08, top=0.07, right=0.92, bottom=0.4)),
    ],
)
def test_faces_are_in_the_picture_and_clear_of_words_and_fold(embed, action, framing, seed):
    elements = staged(embed, action, framing=framing, seed=seed).elements
    for face in [element.face for element in elements if element.figure]:
        assert face.left > 0
        assert face.right < 1
        assert face.top > 0
        assert face.bottom < 1
        assert not overlap(face, framing.words)
        assert not (framing.gutter and face.left < 0.52 and face.right > 0.48)


def test_edits_move_what_is_attached_and_pin_it(embed):
    before = staged(embed, "Mia rides a bike")
    bike = one(before, "bicycle")
    after = editing.flip(
        editing.resize(editing.move(before, bike.id, 0.1, 0), bike.id, 0.5), bike.id
    )
    assert centre(one(after, "bicycle").area)[0] == pytest.approx(centre(bike.area)[0] + 0.1)
    sizes = [one(each, "Mia").area.bottom - one(each, "Mia").area.top for each in (before, after)]
    assert sizes[1] == pytest.approx(sizes[0] / 2)
    assert one(after, "Mia").facing != one(before, "Mia").facing
    assert one(after, "bicycle").pinned
    assert not bike.pinned
    assert not one(editing.remove(after, bike.id), "Mia").to


def test_adding_reordering_and_posing(embed):
    composition = editing.add_prop(staged(embed, "Mia stands"), search("bike", embed)[0].name)
    composition = editing.add_character(composition, CAST[2], CAST, embed, {})
    assert [element.what for element in composition.elements] == ["Mia", "bicycle", "Fox"]
    assert editing.reorder(composition, CAST[2].id, -9).elements[0].what == "Fox"
    lying = one(editing.set_pose(composition, CAST[0].id, "lie"), "Mia")
    assert lying.area.top > one(composition, "Mia").area.top
    with pytest.raises(FairyCraftError, match="no pose called"):
        editing.set_pose(composition, CAST[0].id, "<b>")


def test_painting_again_restages_all_but_what_is_pinned(embed):
    action = "Mia waves to Dad and Fox"
    first = staged(embed, action)
    assert staged(embed, action, seed=2, earlier=first).shot != first.shot
    edited = editing.set_time(editing.move(first, CAST[0].id, -0.05, 0), "night")
    again = staged(embed, action, seed=2, earlier=editing.remove(edited, CAST[2].id))
    assert centre(one(again, "Mia").area) == pytest.approx(centre(one(edited, "Mia").area))
    assert (again.time, {element.what for element in again.elements}) == ("night", {"Mia", "Dad"})


def test_a_strangers_composition_is_bounded(embed):
    composition = staged(embed, "Mia waves")
    with pytest.raises(ValidationError):
        composition.but(elements=composition.elements * 1000)
    with pytest.raises(ValidationError):
        composition.elements[0].but(area=Area(left=0, top=0, right=1e6, bottom=1))
