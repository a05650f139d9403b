import pytest

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character, Lock
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.colours import lightness
from fairycraft.painting.species import species_of

BROWN = "#6a4028"


def locked(**seen):
    return Lock(portraits=("1.jpg",), seen=Appearance(**seen))


def described(description, kind="person"):
    return appearance_of(Character(name="Someone", description=description, kind=kind))


@pytest.mark.parametrize(
    ("description", "traits"),
    [
        ("a girl with short brown hair", {"hair_length": "short", "hairstyle": "loose"}),
        ("a boy with long, curly, red hair", {"hair_length": "long", "hair_colour": "#bd5a2c"}),
        ("an old man with a white beard", {"age": "old", "sex": "male", "beard": "full"}),
        ("a girl in a yellow hat and red boots", {"headwear_colour": "#f4cb45", "shoes": "boots"}),
        ("a man in a bow tie", {"neckwear": "bow tie", "headwear": "none"}),
        ("a woman in a green hijab", {"headwear": "hijab", "headwear_colour": "#4f9d58"}),
        ("a 70-year-old woman in a wheelchair", {"age": "old", "wheelchair": True}),
        ("the king's daughter", {"sex": "female", "headwear": "none"}),
        ("a woman carrying a baby", {"age": "adult"}),
        ("a lion tamer", {"species": None}),
        ("a wolf", {"species": "wolf"}),
    ],
)
def test_a_description_is_followed(description, traits):
    look = described(description)
    assert {trait: getattr(look, trait) for trait in traits} == traits


def test_an_animal_has_its_breed_and_colours():
    dog = described("a black labrador puppy in a red collar", "animal")
    assert (dog.species, dog.breed, dog.age, dog.neckwear) == ("dog", "labrador", "child", "collar")
    assert lightness(dog.coat) < 0.3
    assert described("a black and white cat", "animal").markings == "patches"
    zebra = described("a black and white zebra", "animal")
    assert (zebra.markings, lightness(zebra.coat) > 0.8) == ("stripes", True)
    assert described("a fox with a white coat", "animal").outfit == "none"


@pytest.mark.parametrize(
    ("description", "drawn"),
    [("a stoat", "otter"), ("a pufferfish", "fish"), ("a quetzal with green feathers", "bird")],
)
def test_an_unlisted_species_takes_the_nearest_body(description, drawn):
    species, is_exact = species_of(described(description, "animal"))
    assert (species.name, is_exact) == (drawn, False)


def test_the_writer_outranks_the_description_which_outranks_the_photos():
    man = Character(name="Joe", description="a man", lock=locked(hair_colour="#b5592c", skin=BROWN))
    assert appearance_of(man).hair_colour == "#b5592c"
    man = man.but(description="a man with grey hair")
    assert appearance_of(man).hair_colour == "#aeaeb4"
    man = man.but(appearance=Appearance(hair_colour="#111111"))
    assert (appearance_of(man).hair_colour, appearance_of(man).skin) == ("#111111", BROWN)


def test_photos_outrank_what_a_word_only_suggests():
    seen = locked(glasses=False, hair_length="long", hair_colour="#222222")
    look = appearance_of(Character(name="Gran", description="a grandmother", lock=seen))
    assert (look.glasses, look.hairstyle, look.hair_colour) == (False, "loose", "#222222")


def test_relatives_resemble_a_locked_child_and_a_teacher_does_not():
    mia = Character(name="Mia", description="a girl", lock=locked(skin=BROWN))
    cast = [
        Character(name="Ms Lee", aliases=("Mia's teacher",), description="a woman"),
        mia.but(name="Mimi"),
        Character(name="Ana", aliases=("Mia's mother",), description="a woman"),
        Character(name="Grandpa", description="an old man"),
        Character(name="Tom", aliases=("Ana's brother",), description="a man"),
    ]
    assert [appearance_of(one, cast).skin == BROWN for one in cast] == [False, *[True] * 4]


def test_those_whose_skin_is_not_given_are_near_the_rest_of_the_book():
    others = [Character(name=name, description="a man") for name in ("Al", "Bo", "Cy", "Di", "Ed")]
    for skin in ("#734830", "#f9d9bf"):
        cast = [*others, Character(name="Mia", description="a girl", lock=locked(skin=skin))]
        tones = [lightness(appearance_of(one, cast).skin) for one in others]
        assert all(abs(tone - lightness(skin)) < 0.2 for tone in tones)
        assert len(set(tones)) > 1


def test_an_unlocked_family_is_alike_and_families_differ():
    skins = set()
    for name in ("Ada", "Bo", "Cy", "Di", "Ed", "Flo"):
        cast = [
            Character(name=name, description="a child"),
            Character(name="Pat", aliases=(f"{name}'s father",), description="a man"),
        ]
        (skin,) = {appearance_of(one, cast).skin for one in cast}
        skins.add(skin)
    assert len(skins) > 2


@pytest.mark.parametrize(
    "character",
    [Character(name="Grandma"), Character(name="Fox", kind="animal"), Character(name="Sam")],
)
def test_renaming_changes_nothing(character):
    assert appearance_of(character.but(name="King Wolf")) == appearance_of(character)


def test_one_who_was_first_called_by_a_common_noun_needs_no_description():
    assert appearance_of(Character(name="Grandma")).age == "old"
    assert appearance_of(Character(name="Mr Fox", kind="animal")).species == "fox"
    assert appearance_of(Character(name="Robin")).species is None


def test_no_two_of_a_cast_are_given_the_same_top():
    cast = [Character(name=f"Child {n}", description="a girl") for n in range(6)]
    assert len({appearance_of(one, cast).top_colour for one in cast}) == len(cast)
