from itertools import combinations
from random import Random
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.book.scene import Feeling
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.collage.cutout import Cutout, oval, render
from fairycraft.painting.collage.rig import POSES, draw_figure, portrait_svg
from fairycraft.painting.description import vocabulary
from fairycraft.painting.species import all_species

BALL = Cutout(oval(0, -10, 10, 10, "#ff00ff"), 20, 20)


def look(description, kind="person", **traits):
    character = Character(name="A", description=description, kind=kind)
    return appearance_of(character.but(appearance=Appearance(**traits)))


def pixels(drawn, edges=(-130, -200, 130, 20), size=(130, 110)):
    left, top, right, bottom = edges
    view = (left, top, right - left, bottom - top)
    return np.asarray(render(drawn.cutout.svg, view, size).convert("RGBA")).astype(int)


def height(drawn):
    return -drawn.box[1]


def test_sizes_compare():
    man, boy, baby = (height(draw_figure(look(one))) for one in ("a man", "a boy", "a baby"))
    cat, elephant = (height(draw_figure(look(one, "animal"))) for one in ("a cat", "an elephant"))
    assert man == pytest.approx(170, abs=12)
    assert cat < baby < boy < man < elephant


@pytest.mark.parametrize("who", [look("a girl in a dress"), look("a dog", "animal")])
def test_every_pose_lies_within_its_box_and_rests_on_the_ground(who):
    for name, pose in POSES.items():
        drawn = draw_figure(who, name)
        rows, columns = np.nonzero(pixels(drawn)[..., 3] > 127)
        seen = (
            columns.min() * 2 - 130,
            rows.min() * 2 - 200,
            columns.max() * 2 - 128,
            rows.max() * 2 - 198,
        )
        assert seen == pytest.approx(drawn.box, abs=5), name
        if pose.rests == "ground" and pose.animal not in ("run", "leap"):
            assert drawn.box[3] == pytest.approx(0, abs=10 if pose.turn else 6), name


def test_no_two_poses_have_one_silhouette():
    shapes = {name: pixels(draw_figure(look("a man"), name))[..., 3] > 127 for name in POSES}
    for one, other in combinations(shapes, 2):
        assert (shapes[one] ^ shapes[other]).sum() > 25, (one, other)


@pytest.mark.parametrize(
    "who", [look("a boy", skin="#fbe0cb"), look("a boy", skin="#4a2c1c"), look("a hen", "animal")]
)
def test_the_seven_feelings_differ_in_the_face(who):
    figures = [draw_figure(who, "stand", feeling) for feeling in get_args(Feeling)]
    for one, other in combinations([pixels(one, one.face, (48, 48)) for one in figures], 2):
        assert (np.abs(one - other).max(axis=-1) > 30).sum() > 20


def test_every_species_acts_feels_and_wears_a_hat():
    for name in all_species():
        animal = look(f"a {name}", "animal")
        usual = draw_figure(animal)
        assert not usual.stand_in, name
        changed = (
            draw_figure(animal, "jump"),
            draw_figure(animal, "stand", "sad"),
            draw_figure(animal.but(headwear="crown")),
        )
        assert all(one.cutout.svg != usual.cutout.svg for one in changed), name


def test_every_choice_of_a_trait_changes_the_drawing():
    woman = look("a woman", facial_hair=True, hairstyle="loose", hair_length="long")
    woman = woman.but(outfit="jumper", beard="short")
    for trait, field in Appearance.model_fields.items():
        kind = get_args(field.annotation)[0]
        choices = (True, False) if kind is bool else get_args(kind)
        choices = choices[1:] if trait == "outfit" else choices  # a person is never bare
        who = look("a cat", "animal", marking_colour="#112233") if trait == "markings" else woman
        if choices and choices[0] is not str:
            drawings = {draw_figure(who.but(**{trait: one})).cutout.svg for one in choices}
            assert len(drawings) == len(choices), trait


def test_any_mix_of_traits_can_be_drawn():
    """A book from someone else may hold any."""
    random = Random(0)
    kinds = {trait: get_args(one.annotation)[0] for trait, one in Appearance.model_fields.items()}
    choices = {trait: (True,) if kind is bool else get_args(kind) for trait, kind in kinds.items()}
    choices = {trait: own for trait, own in choices.items() if own[0] is not str}
    for _ in range(300):
        traits = {
            trait: random.choice(own) for trait, own in choices.items() if random.random() < 0.5
        }
        drawn = draw_figure(
            Appearance(**traits, species=random.choice([None, random.choice(list(all_species()))])),
            random.choice(list(POSES)),
            random.choice(get_args(Feeling)),
            held=random.choice([None, BALL]),
            legs=random.choice([None, "sit", "ride"]),
        )
        assert 5 < height(drawn) < 1000


def test_every_cue_gives_valid_traits():
    words = vocabulary()
    for cue in (*words.people, *words.qualities, *words.animals, *words.features):
        Appearance(**cue.usually | cue.model_extra)
        assert cue.dyes in ("", *Appearance.model_fields)


def test_a_dressed_pet_stays_on_four_legs_and_a_dressed_fox_stands_up():
    dog, fox = (draw_figure(look(f"a {one} in a red coat", "animal")) for one in ("dog", "fox"))
    assert dog.face[0] > 0 > fox.face[0]


def test_an_unlisted_species_names_its_stand_in():
    assert draw_figure(look("a gerbil", "animal")).stand_in == "hamster"
    assert draw_figure(look("a zorble", "animal")).stand_in == "animal"


@pytest.mark.parametrize("who", [look("a boy"), look("a dog", "animal"), look("a fish", "animal")])
def test_a_held_thing_is_at_the_hand_and_a_worn_one_on_the_head(who):
    for given, anchor in (
        ("held", lambda drawn: drawn.hands[1]),
        ("worn", lambda drawn: drawn.top),
    ):
        drawn = draw_figure(who, "give", **{given: BALL})
        rows, columns = np.nonzero((pixels(drawn) == (255, 0, 255, 255)).all(axis=-1))
        assert len(rows) > 50
        assert (columns.mean() * 2 - 130, rows.mean() * 2 - 200) == pytest.approx(
            anchor(drawn), abs=14
        )


def test_a_wheelchair_stays_with_its_user_except_in_bed():
    girl = look("a girl in a wheelchair")
    assert draw_figure(girl, "run").seat == draw_figure(girl, "read").seat
    assert draw_figure(girl, "sleep") == draw_figure(girl.but(wheelchair=False), "sleep")


def test_a_thing_gets_a_face_that_feels():
    ball = look("a ball", "thing")
    calm, sad = (draw_figure(ball, "wave", one, body=BALL.scaled(3)) for one in ("calm", "sad"))
    assert not calm.stand_in
    assert (pixels(calm, calm.face) != pixels(sad, sad.face)).any()


def test_a_portrait_is_a_document_without_the_writers_words():
    svg = portrait_svg(look("a cat", "animal", species='<script>"', breed="<b>"))
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert "script" not in svg
    assert portrait_svg(Appearance())
