"""A picture shows what its plan means, and leaves out what it cannot."""

import pytest
from staging import bearer, one, request_of, staged

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.composition.composing import compose
from fairycraft.painting.species import species_of


def shown(composition):
    held = (each.figure.held for each in composition.elements if each.figure)
    return {each.what for each in composition.elements} | {prop.art for prop in held if prop}


@pytest.mark.parametrize(
    ("place", "thing", "art", "home"),
    [
        ("kitchen", "steamer", "ferry", "harbour"),
        ("rooftop garden", "train tracks", "railway track", "meadow"),
        ("meadow", "earth", "earth", "moon"),
    ],
)
def test_what_cannot_be_in_the_place_is_left_out(embed, place, thing, art, home):
    composition = staged(embed, "Mia smiles", place=place, things=[thing])
    assert art not in shown(composition)
    assert composition.not_drawn == (thing,)
    assert art in shown(staged(embed, "Mia smiles", place=home, things=[thing]))


def test_a_name_brings_in_no_stranger_and_no_prop(embed):
    composition = staged(embed, "Mia tucks Captain into the fence", things=["Star"])
    assert shown(composition) == {"Mia", "fence"}
    assert one(composition, "Mia").grounded
    assert "captain" in shown(staged(embed, "Mia greets the captain"))


def test_an_animals_babies_are_of_its_kind(embed):
    elements = staged(embed, "Fox counts her babies", things=["babies"]).elements
    assert [each.figure.appearance.species for each in elements if each.figure] == ["fox"] * 4


def test_an_unlisted_vehicle_is_shown_as_the_nearest(embed):
    hero = Character(name="Lou", description="a white limousine", kind="thing")
    composition = compose(request_of("Lou waits").but(figures=[hero]), lambda: embed)
    assert one(composition, "Lou").figure.body.art == "car"
    assert composition.not_drawn == ("Lou (shown as car)",)


def test_a_wombat_is_itself_unless_it_was_stored_as_a_bear():
    look = appearance_of(Character(name="Wes", description="a wombat", kind="animal"))
    assert species_of(look)[0].name == "common wombat"
    assert species_of(Appearance(species="wombat"))[0].name == "bear"


def test_the_adult_drives_and_what_is_hugged_comes_along(embed):
    action, things = "Mia hugs the box of leftovers beside Dad", ["box of leftovers"]
    composition = staged(embed, action, place="car", things=things)
    mia, dad = one(composition, "Mia"), one(composition, "Dad")
    assert (dad.area.left > mia.area.left) == (one(composition, "car").facing == "right")
    assert mia.figure.held.art == "box"


@pytest.mark.parametrize(
    ("action", "thing"),
    [
        ("Mia pokes her tooth", "tooth"),
        ("Mia shows Dad a wobbly tooth", "tooth"),
        ("Dad shows Mia how to whistle", "whistle"),
    ],
)
def test_a_part_of_the_body_or_a_verb_is_no_prop(embed, action, thing):
    assert thing not in shown(staged(embed, action, things=[thing]))
    assert thing in shown(staged(embed, f"Mia holds a {thing}", things=[thing]))


def test_a_rider_on_the_head_is_above_the_eyes(embed):
    composition = staged(embed, "Fox sits on Star's head")
    face = one(composition, "Star").face
    assert bearer(composition, "Fox") == ("on", "Star")
    assert face.top - 0.05 < one(composition, "Fox").area.bottom < (face.top + face.bottom) / 2


def test_snow_lies_until_the_plan_tells_of_spring(embed):
    before = [staged(embed, "Mia waves", weather="snow")]
    assert staged(embed, "Mia runs", neighbours=before).weather == "snow"
    assert staged(embed, "Mia picks flowers", neighbours=before).weather == "clear"


def test_a_long_thing_is_larger_than_a_plain_one(embed):
    def share(thing):
        composition = staged(embed, f"Mia looks at a {thing}", things=[thing])
        ruler, mia = one(composition, "ruler").area, one(composition, "Mia").area
        return (ruler.bottom - ruler.top) / (mia.bottom - mia.top)

    assert share("long ruler") > 1.4 * share("ruler")
