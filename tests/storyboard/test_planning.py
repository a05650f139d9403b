import pytest
from fakes import Scripted

from fairycraft.book.character import Character, Lock
from fairycraft.book.model import Book, Page
from fairycraft.book.scene import Scene
from fairycraft.progress import Progress
from fairycraft.storyboard.cast import find_cast
from fairycraft.storyboard.scenes import newcomers, plan_scenes, within_cast

TEXTS = ["Mia saw two foxes.", "Dr. Lee, the vet, waved.", "", "I waved back."]
BOOK = Book(title="Tails", pages=list(map(Page.of, TEXTS)))
MIA = Character(name="Mia", description="a girl in red")


def entry(name, look="a child", kind="person", **more):
    return {"name": name, "look": look, "kind": kind} | more


def cast_from(*entries, book=BOOK):
    return find_cast(Scripted(list(entries)), book, Progress())


def test_a_character_must_come_from_the_text_and_is_cast_once():
    cast = cast_from(
        entry("Mia"),
        entry("Fox", "a fox", "animal", group=True),
        entry("Dr. Lee", role="the vet"),
        entry("Vet"),
        entry("mia"),
        entry("Theo"),
        entry("Ails"),
        entry("Narrator"),
        {"name": "Two", "look": "cut short"},
    )
    assert [member.name for member in cast] == ["Mia", "Fox", "Dr. Lee", "Narrator"]
    assert (cast[1].kind, cast[1].group, cast[2].aliases) == ("animal", True, ("the vet",))


def test_a_title_makes_no_second_character_and_a_prop_is_none():
    texts = ["Mia took an umbrella from Miss Lee. A cloud sang.", "The cloud hid Tug."]
    things = [entry(name, kind="thing") for name in ("Umbrella", "Cloud", "Tug")]
    book = Book(pages=list(map(Page.of, texts)))
    cast = cast_from(entry("Mia"), entry("Miss Mia"), *things, book=book)
    assert [member.name for member in cast] == ["Mia", "Cloud", "Tug"]


def test_a_described_member_stays_and_a_locked_one_gains_only_a_description():
    toy = Character(name="Lee", kind="thing", lock=Lock(portraits=("a.jpg",)))
    cast = cast_from(entry("Mia", "a boy"), entry("Lee", "a doll"), book=BOOK.but(cast=[MIA, toy]))
    assert cast == (MIA, toy.but(description="a doll"))


def test_every_page_is_planned_with_the_whole_story_and_the_writers_cast_in_view():
    llm, book = Scripted({"place": "park"}), BOOK.but(cast=[MIA])
    book = book.with_pages({book.pages[3].id: {"own_prompt": "a castle on the moon"}})
    plan_scenes(llm, book, [book.pages[0].id, book.pages[3].id], Progress())
    for prompt in llm.prompts:
        assert all(text in prompt.turns[0] for text in TEXTS)
        assert MIA.description in prompt.turns[1]
    assert llm.prompts[0].turns[2].endswith(TEXTS[0])
    assert "a castle on the moon" in llm.prompts[1].turns[2]
    assert TEXTS[3] not in llm.prompts[1].turns[2]


def test_a_plan_shows_only_those_whom_the_cast_or_the_text_has():
    book = BOOK.but(cast=[MIA, Character(name="Dr. Lee", aliases=("Mia's vet",))])
    plan = {
        "characters": ["Mia", "mia", "Vet", "Lee", "Fox", "Theo"],
        "action": "Mia waves.",
        "things": ["vet", "hat", "hat"],
    }
    [scene] = plan_scenes(Scripted(plan), book, [book.pages[0].id], Progress())
    assert newcomers(book, [scene]) == ["Fox"]
    assert within_cast(scene, book.cast) == Scene(
        characters=("Mia", "Dr. Lee"), action="Mia waves", things=("hat",)
    )


def test_whoever_acts_is_in_the_picture():
    names = ["Mia", "Bear", "Baby Bear", "Rex", "Owl", "Cloud", "Rose"]
    book = BOOK.but(cast=[Character(name=name) for name in names])
    action = "Mia shows Baby Bear a picture of Rex in the owl's rose bush as the cloud waves"
    plan = {"characters": [], "action": action}
    [scene] = plan_scenes(Scripted(plan), book, [book.pages[0].id], Progress())
    assert scene.characters == ("Mia", "Baby Bear", "Cloud")


@pytest.mark.parametrize(
    ("text", "offered", "names"),
    [
        ("Mia waved to Lee.", "Lee", ["Mia", "Lee"]),
        ("Mia waved. Ms. Lee smiled.", "Ms. Lee", ["Mia", "Ms. Lee"]),
        ("Mia waved, and I waved back.", "Narrator", ["Mia", "Narrator"]),
        ('Mia said, "I can wave."', "Narrator", ["Mia"]),
        ("Mia waved on Monday from a bus.", "Bus", ["Mia"]),
    ],
)
def test_one_more_is_asked_for_while_a_name_is_left_over(text, offered, names):
    llm = Scripted([entry("Mia")], [entry("Mia"), entry(offered)])
    assert [one.name for one in find_cast(llm, Book(pages=[Page.of(text)]), Progress())] == names


def test_a_name_cut_short_is_completed_from_the_text():
    book = Book(pages=[Page.of("Oluwaseun ran. Robot Six beeped. Oluwaseun hid. Robot Six slept.")])
    cast = cast_from(entry("Olu"), entry("Robot"), entry("Six"), book=book)
    assert [member.name for member in cast] == ["Oluwaseun", "Robot Six"]


def test_the_last_word_of_a_name_may_be_someone_or_something_else():
    book = Book(pages=[Page.of("Baby Bear threw Bear a ball. Mr Ball clapped.")])
    listed = entry("Baby Bear", "a cub"), entry("Bear", "a big bear"), entry("Mr Ball")
    book = book.but(cast=cast_from(*listed, book=book))
    assert [member.name for member in book.cast] == ["Baby Bear", "Bear", "Mr Ball"]
    plan = {"characters": ["Bear"], "things": ["ball"]}
    [scene] = plan_scenes(Scripted(plan), book, [book.pages[0].id], Progress())
    assert within_cast(scene, book.cast) == Scene(characters=("Bear",), things=("ball",))


def test_a_plan_is_led_by_the_art_note():
    llm, book = Scripted({}), Book(pages=[Page(art_note="a whale in the bath")])
    plan_scenes(llm, book, [book.pages[0].id], Progress())
    assert "a whale in the bath" in llm.prompts[0].turns[2]


def test_an_animal_is_not_given_the_species_of_another():
    llm = Scripted([entry("Rex", "a red squirrel", "animal")], [entry("Rex", "a dog", "animal")])
    book = Book(pages=[Page.of("Rex barked."), Page.of("Rex saw a squirrel.")])
    assert [member.description for member in find_cast(llm, book, Progress())] == ["a dog"]
    assert "squirrel" not in llm.prompts[1].turns[0]


def test_a_long_book_is_read_only_near_the_page():
    pages = [Page.of(f"Mia came to milestone {n}. " * 8) for n in range(300)]
    llm = Scripted({})
    plan_scenes(llm, Book(pages=pages), [pages[150].id], Progress())
    [prompt] = llm.prompts
    assert "milestone 150." in prompt.turns[0]
    assert llm.count_tokens(prompt.turns[0]) < 1600


@pytest.mark.parametrize("cast", [(), (MIA, Character(name='Zoë "Z"'))])
def test_even_the_smallest_model_gives_whole_plans(llm, cast):
    book = BOOK.but(cast=cast)
    book = book.but(cast=find_cast(llm, book, Progress()))
    assert [member.name for member in book.cast[: len(cast)]] == [member.name for member in cast]
    [scene] = plan_scenes(llm, book, [book.pages[0].id], Progress())
    assert scene.place
    assert scene.action
