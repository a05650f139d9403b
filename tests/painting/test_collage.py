from itertools import combinations
from random import Random
from typing import get_args

import numpy as np
import pytest
from PIL import ImageColor

from fairycraft.book.character import Character, Lock
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Feeling, Scene
from fairycraft.errors import Stopped
from fairycraft.painting.appearance import vocabulary
from fairycraft.painting.collage import CollagePainter
from fairycraft.painting.collage.acting import pose_of
from fairycraft.painting.collage.art import gallery, places
from fairycraft.painting.collage.casting import Caster
from fairycraft.painting.collage.cutout import Frame, render
from fairycraft.painting.collage.figures import Pose
from fairycraft.painting.collage.matching import Index
from fairycraft.painting.collage.staging import stage
from fairycraft.progress import Progress


def animal(name, description="", **more):
    return Character(name=name, description=description, kind="animal", **more)


BOY = Character(name="Shepherd Boy", description="a shepherd boy")
SHEEP, WOLF, MOUSE = animal("Sheep", group=True), animal("Wolf"), animal("Mouse")
SQUARE = Frame.of((1, 1))


@pytest.fixture(scope="module")
def caster(embed, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAIRYCRAFT_HOME", str(tmp_path_factory.mktemp("collage")))
        return Caster(embed)


@pytest.fixture
def paint(embed, caster, monkeypatch):
    monkeypatch.setattr("fairycraft.painting.collage.painter.Caster", lambda embed: caster)

    def paint(*figures, seed=1, size=(256, 256), progress=None, **scene):
        request = PictureRequest(
            painter="collage",
            prompt="",
            scene=Scene(**scene),
            figures=figures,
            style="cartoon",
            seed=seed,
            size=size,
        )
        return CollagePainter(embed).paint(request, progress or Progress())

    return paint


@pytest.fixture
def staged(caster):
    def staged(*figures, seed=1, frame=SQUARE, **scene):
        scene = Scene(**scene)
        return stage(scene, caster.cast(scene, figures), frame, Random(seed))

    return staged


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


def test_a_request_repeats_and_a_new_seed_recomposes(paint):
    first = paint(BOY, WOLF)
    assert first.mode == "RGB"
    assert difference(first, paint(BOY, WOLF)) == 0
    assert all(difference(first, paint(BOY, WOLF, seed=seed)) > 8 for seed in range(2, 6))


def test_print_size_shows_the_same_picture(paint):
    small, large = paint(BOY, WOLF, size=(600, 400)), paint(BOY, WOLF, size=(1800, 1200))
    assert large.size == (1800, 1200)
    assert difference(small.reduce(4), large.reduce(12)) < 3


def test_every_place_is_painted_and_differs(paint):
    pictures = [paint(BOY, place=name, size=(96, 96)) for name in places()]
    assert all(difference(one, other) > 0.5 for one, other in combinations(pictures, 2))


def test_night_and_storms_are_darker(paint):
    scenes = ({}, {"weather": "storm"}, {"time": "night"})
    day, storm, night = (np.asarray(paint(BOY, **scene)).mean() for scene in scenes)
    assert day > storm > night


def test_odd_scenes_are_still_painted(paint):
    odd = Character(name='<b>"{{ 1 / 0 }}', description="</svg> & 🙂, of")
    crowd = [animal(name) for name in list(gallery())[:20]]
    for figures in ([], [odd], [odd.but(kind="thing")], [animal("")], crowd):
        picture = paint(*figures, place="<?>", things=("", "of", "&amp;"), size=(120, 160))
        assert np.asarray(picture).std() > 20


def test_painting_can_be_stopped(paint):
    progress = Progress()
    progress.stop.set()
    with pytest.raises(Stopped):
        paint(BOY, progress=progress)


def test_all_art_can_be_drawn_as_a_character(caster):
    for art in gallery().values():
        if art.role != "detail":
            figure = caster.figure(Character(name=art.name, kind="thing"))
            assert figure.art.name == art.name
            assert figure.drawn(Pose()).height > 10, art.name


def test_no_word_names_two_pieces_of_art():
    labels = [label for art in gallery().values() for label in art.labels]
    assert sorted(labels) == sorted(set(labels))


@pytest.mark.parametrize(
    ("words", "art"),
    [
        ("a bunch of grapes", "grapes"),
        ("basket of apples", "basket"),
        ("Cherries", "cherry"),
        ("old apple tree", "apple tree"),
        ("automobile", "car"),
        *((words, None) for words in ("trick", "voice", "idea", "fish hook", "hatch", "kids")),
        *((words, None) for words in ("gun", "knife", "beer", "cigarette", "flag", "blood")),
    ],
)
def test_a_thing_gets_the_right_art_or_none(caster, words, art):
    assert getattr(caster.thing(words), "name", None) == art


@pytest.mark.parametrize("thing", ["kite", "bicycle", "ball", "building"])
def test_a_thing_has_the_colour_that_it_is_given(caster, thing):
    for colour, channel in (("red", 0), ("blue", 2)):
        svg = caster.thing(f"a {colour} {thing}").cutout(Random(0)).svg
        pixels = np.asarray(render(svg, (-200, -320, 400, 400), (100, 100)))
        assert pixels[pixels[..., 3] > 0][:, :3].mean(axis=0).argmax() == channel


def test_a_child_with_no_place_is_in_the_garden(caster):
    assert (
        caster.cast(Scene(), (Character(name="Mia", description="a girl"),)).place.name == "garden"
    )


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("a pasture near the forest", "meadow"),
        ("Grandma's kitchen", "kitchen"),
        ("outside the house", "garden"),
        ("the bottom of the sea", "underwater"),
        ("lagoon", "pond"),
        ("somewhere", "savanna"),
        ("", "savanna"),
    ],
)
def test_the_place_comes_from_its_words_or_the_animals_home(caster, words, place):
    assert caster.cast(Scene(place=words), (animal("Lion"),)).place.name == place


@pytest.mark.parametrize(
    ("character", "art"),
    [
        (animal("Peter", "a rabbit in a blue jacket"), "rabbit"),
        (animal("Mr. Fox", "an animal"), "fox"),
        (animal("Gruffalo"), "creature"),
        (Character(name="Bolt", kind="thing", description="a robot"), "robot"),
        (Character(name="Blob", kind="thing", description="a whatsit"), "creature"),
        (Character(name="Grey", description="a wolf"), "wolf"),
        (Character(name="Robin"), None),
        (Character(name="Liesl", description="a goose girl with a dog"), None),
    ],
)
def test_a_character_is_the_right_animal_or_a_person(caster, character, art):
    assert getattr(caster.figure(character).art, "name", None) == art


def test_a_description_dresses_its_character(caster):
    def traits(description):
        return caster.figure(Character(name="Kim", description=description)).members[0]

    colours = vocabulary().colours
    gran = traits("an old woman with grey hair in a red cloak")
    assert (gran["build"], gran["hair"], gran["cloak"]) == (
        "adult",
        colours["grey"],
        colours["red"],
    )
    assert traits("a five-year-old girl in an old green coat")["top"] == colours["green"]
    assert "old" not in traits("a five-year-old girl in an old green coat")
    assert traits("a king")["hat"] == "crown"
    assert "hat" not in traits("the king's servant")


def test_a_locked_character_keeps_the_photos_colours_on_every_page(paint):
    lock = Lock(portraits=("ada.png",), seen={"skin": "#7a4a2e", "hair_colour": "#b89a68"})
    girl = Character(name="Ada", description="a pale girl with black hair", lock=lock)

    def area(picture, colour):
        return (np.abs(np.asarray(picture, int) - ImageColor.getrgb(colour)).max(2) < 16).sum()

    for seed, place in enumerate(("beach", "snow", "bedroom")):
        locked, free = (paint(one, seed=seed, place=place) for one in (girl, girl.but(lock=None)))
        for colour in (lock.seen.skin, lock.seen.hair_colour):
            assert area(locked, colour) > area(free, colour) + 100


def test_every_feeling_shows(caster):
    for character in (BOY, WOLF):
        drawings = {caster.figure(character).drawn(Pose(one)).svg for one in get_args(Feeling)}
        assert len(drawings) == len(get_args(Feeling))


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (2, 3)])
@pytest.mark.parametrize("seed", range(5))
def test_figures_stay_in_the_frame_and_apart(staged, size, seed):
    frame = Frame.of(size)
    herd = [animal(name) for name in ("Giraffe", "Bee", "Hyena", "Zebra", "Stork", "Fish")]
    for cast in ([MOUSE], [BOY, WOLF], [BOY, SHEEP, WOLF], [BOY, SHEEP, *herd[:2]], herd):
        boxes = [
            (
                one.x - one.cutout.width / 2,
                one.y - one.cutout.height,
                one.x + one.cutout.width / 2,
                one.y,
            )
            for one in staged(*cast, seed=seed, frame=frame, things=("cake", "ball"))
        ]
        assert len(boxes) >= len(cast)
        for left, top, right, bottom in boxes:
            assert 0 < left < right < frame.width
            assert 0 < top < bottom < frame.height
        for one, other in combinations(boxes, 2):
            assert (
                one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
            )


@pytest.mark.parametrize("seed", range(4))
def test_two_figures_face_each_other_at_sensible_sizes(staged, seed):
    lion, mouse = staged(animal("Lion"), MOUSE, seed=seed)
    assert lion.faces_right == (lion.x < mouse.x) != mouse.faces_right
    assert lion.cutout.height > 2 * mouse.cutout.height
    assert staged(MOUSE, seed=seed)[0].cutout.height > 0.4 * SQUARE.height


def poses(caster, *characters, **scene):
    figures = [caster.figure(character) for character in characters]
    return [pose_of(figure, figures[0], Scene(**scene)) for figure in figures]


def test_a_feeling_and_an_action_belong_to_those_who_share_them(caster):
    scene = {"action": "running alongside Mouse", "feeling": "happy"}
    running = Pose("happy", moving=True)
    assert poses(caster, BOY, MOUSE, SHEEP, **scene) == [running, running, Pose()]


@pytest.mark.parametrize(
    ("action", "lying"),
    [
        ("{boy} tucks Mouse into bed", [False, True]),
        ("{boy} and Mouse sleep", [True, True]),
        ("{boy} naps while Mouse reads", [True, False]),
    ],
)
def test_each_figure_does_what_the_sentence_says_of_them(caster, action, lying):
    scene = {"action": action.format(boy=BOY.name), "characters": (BOY.name, "Mouse")}
    assert [pose.lying for pose in poses(caster, BOY, MOUSE, **scene)] == lying


def test_an_attack_frightens_the_rest(caster):
    wolf, sheep = poses(caster, WOLF, SHEEP, action="falling upon Sheep")
    assert (wolf.feeling, sheep.feeling) == ("angry", "afraid")


@pytest.mark.parametrize("name", ["Mia", "Tom", "Noor", "Narrator"])
def test_relatives_share_a_skin_but_not_their_clothes(caster, name):
    relatives = [Character(name=one, aliases=(f"{name}'s {one}",)) for one in ("mother", "aunt")]
    family = [caster.figure(one).members[0] for one in (Character(name=name), *relatives)]
    assert len({member["skin"] for member in family}) == 1
    assert len({member["top"] for member in family}) == 3


def test_a_crowd_stands_in_two_rows_rather_than_shrink(staged):
    actors = staged(BOY, WOLF, SHEEP, Character(name="Villagers", group=True))
    assert max(one.y for one in actors) - min(one.y for one in actors) > 0.3 * SQUARE.height
    assert min(one.cutout.height for one in actors) > 0.18 * SQUARE.height


def test_birds_fly_and_fish_swim(staged):
    cast = (animal("Crow"), animal("Trout"), animal("Robin"))
    actors = staged(*cast, action="flying away", place="lake")
    assert [actor.level for actor in actors] == ["air", "water", "ground"]


def test_the_labels_are_embedded_once(embed):
    class Counting:
        id, texts = embed.id, 0

        def __call__(self, texts):
            self.texts += len(texts)
            return embed(texts)

    counting, meadow = Counting(), places()["meadow"]
    for _ in range(2):
        Index([meadow], counting)
    assert counting.texts == len(meadow.labels)
