from itertools import product
from time import process_time

import pytest

from fairycraft.book.model import Book, Character, Lock, Page
from fairycraft.errors import Stopped
from fairycraft.progress import Progress
from fairycraft.writing.cast import find_cast


def cast_of(writer, story, *cast):
    book = Book(pages=[Page.of(text) for text in story.split("|")], cast=cast)
    return find_cast(writer, book, Progress())


@pytest.mark.parametrize(
    ("story", "descriptions"),
    [
        ("A little fox met Mia by the river.", {"Fox": "a little fox", "Mia": "a girl"}),
        ("A fox met Lily.", {"Fox": "a fox", "Lily": "a girl"}),
        ("There was a small dog. His name was Toby.", {"Toby": "a small dog"}),
        ("This is Ben. Ben is a bear.|He wears a red hat.", {"Ben": "a bear in a red hat"}),
        ("Max wagged his tail.", {"Max": "a dog"}),
        ("Otto the otter swam home. The otter was tired.", {"Otto": "an otter"}),
        ("Nib the hare ran to his mother.", {"Nib": "a hare", "Mother": "a mother hare"}),
        ("Grandma and I baked a cake.", {"Grandma": "a grandmother", "Narrator": "a child"}),
        ("King Arthur met Mr. Baker.", {"King Arthur": "a king", "Mr. Baker": "a man"}),
        (
            "Two mice lived in a barn. Their names were Pip and Squeak.",
            {"Pip": "a mouse", "Squeak": "a mouse"},
        ),
        (
            "A young goat sang. An old goat frowned.",
            {"Young Goat": "a young goat", "Old Goat": "an old goat"},
        ),
        ("A baker lived in Lisbon. On Monday the man woke late.", {"Baker": "a baker"}),
        ('The hen thought of a wolf. "Is Rex at home?" she said.', {"Hen": "a hen"}),
        (
            "Ava built a robot in the shed. She named him Bolt.",
            {"Ava": "a girl", "Bolt": "a robot"},
        ),
        ("Pip the mouse hid. Mum laughed.", {"Pip": "a mouse", "Mum": "a mother mouse"}),
        ("Rex the dog hid. Mum laughed.", {"Rex": "a dog", "Mum": "a mother"}),
        ("Mia yawned and put on her pink pajamas.", {"Mia": "a girl"}),
        (
            "Pip the bear sang. Pip ran. Emma and Mum waved.",
            {"Pip": "a bear", "Emma": "a girl", "Mum": "a mother"},
        ),
        (
            "My name is Omar. I have curly black hair and glasses. I wore my orange hat.",
            {"Omar": "a boy with curly black hair and glasses in an orange hat"},
        ),
        ("Mia brushed her hair. She had two glasses of milk.", {"Mia": "a girl"}),
        ("Der Fuchs lief in den Wald und traf dort einen Hasen.", {}),
        ("|🦊🦊|   ", {}),
    ],
)
def test_the_cast_is_what_the_text_shows(writer, story, descriptions):
    assert {member.name: member.description for member in cast_of(writer, story)} == descriptions


def test_the_cast_knows_who_is_he_or_she_and_whose_relative(writer):
    story = 'I ran to my aunt. A driver waved his hat. "Where to, boy?" he asked. I smiled.'
    cast = {member.name: member for member in cast_of(writer, story)}
    assert cast["Narrator"].description == "a boy"
    assert cast["Driver"].description == "a male driver"
    assert cast["Aunt"].aliases == ("Narrator's aunt",)
    ava, sam, mum = cast_of(
        writer, "Ava hugged her baby brother Sam. Ava sang. Sam slept. Mum smiled."
    )
    assert (ava.aliases, mum.aliases) == ((), ("Ava's mother",))
    assert (sam.description, sam.aliases[-1]) == ("a baby boy", "Ava's brother")


def test_kinds_groups_and_aliases(writer):
    story = (
        'A Stable Boy fed the geese. The geese hissed at the Boy.|"Hush," said the teapot. '
        '"No," said the Pheasant. The Pheasant sulked, and then the Pheasant flew off.'
    )
    assert {(m.name, m.aliases, m.kind, m.group) for m in cast_of(writer, story)} == {
        ("Stable Boy", ("Boy",), "person", False),
        ("Geese", (), "animal", True),
        ("Teapot", (), "thing", False),
        ("Pheasant", (), "animal", False),
    }


def test_members_keep_their_place_and_all_that_they_have(writer):
    edited = Character(name="Fox", kind="thing", description="a paper fox")
    locked = Character(name="Shepherd Boy", lock=Lock(portraits=("ab.png",)))
    absent = Character(name="Zed", description="a robot")
    story = "An owl woke. A Shepherd Boy met a fox. The Boy waved."
    fox, boy, zed, owl = cast_of(writer, story, edited, locked, absent)
    assert (fox, zed, owl.name) == (edited, absent, "Owl")
    assert boy == locked.but(aliases=("Boy",), description="a shepherd boy")


def test_the_model_is_not_asked_when_nobody_is_new(writer, decoded):
    story = "Amara met Kofi.|Kofi gave her a mango."
    cast = cast_of(writer, story)
    decoded.clear()
    assert cast_of(writer, story + " Amara smiled.", *cast) == cast
    assert len(cast) == 2
    assert not decoded


def test_a_long_book_is_read_only_near_the_pages_in_question(writer):
    texts = ["An owl woke.", *["It rained."] * 80, "Otto the otter swam."]
    book = Book(pages=list(map(Page.of, texts)))
    near = [book.pages[-2].id]
    assert [member.name for member in find_cast(writer, book, Progress(), near)] == ["Otto"]
    undescribed = book.but(cast=[Character(name="Owl")])
    assert find_cast(writer, undescribed, Progress(), near)[0].description == "an owl"


def test_thousands_of_names_take_no_longer_than_their_words(writer):
    names = (
        "".join(letters).capitalize()
        for letters in product("bdgk", "aeiou", "lmnrs", "aeiou", "dk")
    )
    story = " ".join(f"Mr. {name} the fox wore a red hat." for name in names)
    started = process_time()
    assert len(cast_of(writer, story)) == 40
    assert process_time() - started < 10  # far longer when each is compared with each


def test_peter_is_a_rabbit_and_mr_mcgregor_a_man(writer, data):
    tale = (data / "tales/potter/the-tale-of-peter-rabbit.txt").read_text(encoding="utf-8")
    book = Book(cast=cast_of(writer, tale.partition("\n")[2]))
    assert book.character("Peter").description == "a little rabbit in a blue jacket"
    assert book.character("Peter").kind == "animal"
    assert book.character("Mr. McGregor").description == "a man"
    assert book.character("Mother") == book.character("Mrs. Rabbit") is not None


def test_it_stops_when_asked(writer):
    progress = Progress()
    progress.stop.set()
    with pytest.raises(Stopped):
        find_cast(writer, Book(pages=[Page.of("Mia ran.")]), progress)
