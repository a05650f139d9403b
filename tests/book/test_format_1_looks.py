from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character, Lock
from fairycraft.book.migrations import migrated
from fairycraft.painting.appearance import appearance_of


def opened(cast, figures=()):
    pages = [{"pictures": [{"label": "", "request": {"figures": list(figures)}}]}]
    book = migrated({"format": 1, "cast": cast, "pages": pages})
    figures = book["pages"][0]["pictures"][0]["request"]["figures"]
    return [Character(**one) for one in (*book["cast"], *figures)]


def test_a_person_keeps_what_format_1_drew_from_their_name():
    (mia,) = opened([{"name": "Mia", "description": "a girl"}])
    look = appearance_of(mia)
    assert (look.skin, look.hair_colour, look.top_colour, look.hairstyle) == (
        "#8d5a3a",
        "#33272a",
        "#eeae38",
        "bunches",
    )


def test_what_the_description_settled_still_follows_it():
    (leo,) = opened([{"name": "Leo", "description": "a boy with red hair in a blue coat"}])
    assert appearance_of(leo.but(description="a boy in a green coat")).top_colour == "#4f9d58"
    assert appearance_of(leo).hair_colour == "#bd5a2c"


def test_measured_colours_still_outrank_the_description():
    lock = {"portraits": ["1.jpg"], "skin": "#cd9d70", "hair": "#3f2a1f"}
    (joe,) = opened([{"name": "Joe", "description": "a man with grey hair", "lock": lock}])
    assert (appearance_of(joe).skin, appearance_of(joe).hair_colour) == ("#cd9d70", "#3f2a1f")


def test_a_picture_stays_up_to_date_though_its_figure_was_renamed():
    cast = [{"name": "Ana", "aliases": ["Mum", "Mia's mother"], "description": "a woman"}]
    member, figure = opened(cast, [{"name": "Mum", "description": "a woman"}])
    assert member.look == figure.look


def test_an_animal_known_only_by_name_keeps_its_species():
    (peter,) = opened([{"name": "Peter Rabbit", "kind": "animal"}])
    assert appearance_of(peter).species == "rabbit"


def test_new_photos_and_new_words_outrank_what_format_1_drew():
    (mia,) = opened([{"name": "Mia", "description": "a girl"}])
    seen = Appearance(skin="#f0d0b0", hair_colour="#dcae56", hair_length="short")
    look = appearance_of(mia.but(lock=Lock(portraits=["1.jpg"], seen=seen)))
    assert (look.skin, look.hair_colour, look.hairstyle) == ("#f0d0b0", "#dcae56", "loose")
    assert look.top_colour == appearance_of(mia).top_colour
    assert appearance_of(mia.but(description="a girl with red hair")).hair_colour == "#bd5a2c"
