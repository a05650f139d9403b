import pytest
from manuscript_files import Read, pasted

PAGES = ("Otto found a boot.", "It was full of rain.", "A frog looked out.")
FORMS = [
    *("Página {n}\n\n", "## Seite {n}\n", "Страница {n}\n", "第{n}页\n", "{n}. oldal\n"),
    *("Pg. {n}\n", "(Page {n})\n", "Page {word}\n", "Page {n} - ", "S. {n}\n", "pp. {pair}\n"),
    *("Spread {n} (pages {pair})\n", "[{pair}]\n", "[{pair}] ", "{pair}\n", "- {n} -\n"),
]


def labelled(form, start=1):
    words = ("One", "Two", "Three")
    return "\n\n".join(
        form.format(n=n, word=word, pair=f"{2 * n}-{2 * n + 1}") + page
        for n, (word, page) in enumerate(zip(words, PAGES, strict=True), start)
    )


@pytest.mark.parametrize("form", FORMS)
def test_labels_turn_the_page_and_do_not_print(form):
    assert pasted(f"The Boot\n\n{labelled(form)}") == Read("The Boot", "", PAGES)


@pytest.mark.parametrize(
    "form",
    ["Day {n}\n\n", "Chapter {n}\n\n", "{n} Ducks\n\n", "{n}\n\n", "{n}!\n\n", "({n}) ", "[{n}] "],
)
def test_a_storys_own_numbers_print(form):
    text = labelled(form)
    assert " ".join(pasted(text).sections).split() == text.split()


def test_a_sentence_about_a_page_prints():
    text = "Page 1 was torn.\n\nPage 2 was gone.\n\nSide 1\n\nOtto sang."
    assert pasted(text).sections == (text,)


@pytest.mark.parametrize(
    ("front", "author", "dedication", "credits"),
    [
        (
            "by Bo Li\n\nFor Kit, who is six.\nLove, Bo",
            "Bo Li",
            "For Kit, who is six.\nLove, Bo",
            "",
        ),
        ("Para mi nieta\n\npor el abuelo Gil", "el abuelo Gil", "Para mi nieta", ""),
        ("Made in class,\none wet week.", "", "", "Made in class, one wet week."),
    ],
)
def test_front_matter_is_no_page(front, author, dedication, credits):
    found = pasted(f"# The Boot\n\n{front}\n\n" + labelled("Page {n}\n"))
    assert found == Read("The Boot", author, PAGES, credits, dedication)


@pytest.mark.parametrize("opening", ["For years, nobody came.", "By noon it was raining on Otto."])
def test_an_opening_before_page_two_is_story(opening):
    found = pasted(f"# The Boot\n\nFor Kit\n\n{opening}\n\n" + labelled("Page {n}\n", 2))
    assert (found.dedication, found.sections) == ("For Kit", (opening, *PAGES))
