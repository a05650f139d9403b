"""Manuscripts as authors and chatbots write them."""

from dataclasses import replace

import pytest
from manuscript_files import marked, pasted

from fairycraft.manuscript import Choices, Source

TEXTS = ["Otto found a boot.", "It was full of rain.", "A frog looked out."]
NOTES = ["a red boot on a path", "water up to the brim", "two eyes over the rim"]
STORY = "\n\n".join(TEXTS)


def written(form, between="\n\n"):
    pages = zip((1, 2, 3), TEXTS, NOTES, strict=True)
    return between.join(form.format(n=n, text=text, note=note) for n, text, note in pages)


def pages_of(book):
    return [(page.text, page.art_note) for page in book.pages]


SUBMISSION = """# Digby's Din

by Bo Li

Word count: 40. Ages 2-4.

Pages 4-5:

Deep in a hill, in the dark and the damp,
lived a *very* small mole with a very big lamp.

[Art note: Digby, a mole in goggles.]

Pages 6-7:

He dropped it.
**CLANG!**
    And then... *CRASH!* It was **gone**.

Pages 8-9:

[Wordless spread: pitch dark. Two eyes.]

Page 10:

The End

(Illo: spot of a glow-worm)

Back cover: Digby has lost his lamp.

Who will light the way?

About the author

Bo Li lives in a hill. Write to bo@example.com to say hello.

ISBN 978-0-306-40615-7
"""


@pytest.mark.parametrize("name", ["story.md", "story.markdown", "story.txt"])
def test_a_whole_picture_book(imported, name):
    book = imported(SUBMISSION, name).book
    assert [(marked(page), page.art_note, page.spread) for page in book.pages] == [
        (
            "Deep in a hill, in the dark and the damp,\n"
            "lived a /very/ small mole with a very big lamp.",
            "Digby, a mole in goggles.",
            True,
        ),
        ("He dropped it.\n*^CLANG!^*\n    And then... /^CRASH!^/ It was *gone*.", "", True),
        ("", "pitch dark. Two eyes.", True),
        ("The End", "spot of a glow-worm", False),
    ]
    assert book.model_dump(exclude_defaults=True, exclude={"pages"}) == {
        "title": "Digby's Din",
        "author": "Bo Li",
        "about_author": "Bo Li lives in a hill.",
        "blurb": "Digby has lost his lamp.\n\nWho will light the way?",
        "isbn": "978-0-306-40615-7",
        "language": "en",
        "age": 3,
    }


@pytest.mark.parametrize(
    "form",
    [
        "Page {n}\n{text}\n(Art note: {note})",
        "Page {n}\n[Illustration: {note}]\n{text}",
        "Page {n} [ILLO - {note}]\n{text}",
        "Page {n}: {text} [art: {note}]",
        "Page {n}\n{text}\n*[{note}]*",
        "Page {n}\n{text}\n{{Note to illustrator:\n{note}}}",
        "Page {n}\n{text}\n[[Picture: {note}]]",
        "Page {n}\nText: {text}\nIllustration: {note}",
        "Page {n}\nImage prompt: {note}\n{text}",
        "Page {n}\nText: {text} Illustration: {note}",
        '### 📖 Page {n}: Big Day\n\n- **Text:** "{text}"\n- **Image idea:** {note}\n\n---',
        "**Page {n}**\n\n**Illustration**\n\n{note}\n\n**Text:**\n{text}",
        "## Page {n}\n**Story Text:**\n{text}\n\n**Graphic Description:**\n{note}",
        "## Scene {n} (wet)\n*Two pages.*\n\n**Text:**  \n{text}\n\n**Art prompt:**  \n{note}",
        "{text}\n\n<!-- Illustration: {note} -->",
        "Página {n}\nTexto: {text}\nIlustración: {note}",
        "{text}\n\n[Art note: {note}]",
        "[Art note: {note}]\n\n{text}",
        "{text}\nArt: {note}",
    ],
)
def test_art_notes_stay_with_their_pages_and_do_not_print(imported, form):
    book = imported(f"# The Boot\n\n{written(form)}", "story.md").book
    assert pages_of(book) == list(zip(TEXTS, NOTES, strict=True))
    assert (book.title, book.author, book.credits) == ("The Boot", "", "")


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("| Page | Text | Illustration |\n|---|---|---|", "| {n} | {text} | {note} |"),
        ("| Art notes | Words |\n|---|---|", "| {note} | {text} |"),
        ("Page\tStory\tPicture", "{n}\t{text}\t{note}"),
    ],
)
def test_a_typed_table_gives_a_page_a_row(imported, head, row):
    book = imported("\n".join(["The Boot", "", head, written(row, "\n")])).book
    assert (book.title, pages_of(book)) == ("The Boot", list(zip(TEXTS, NOTES, strict=True)))


@pytest.mark.parametrize(
    ("middle", "note"),
    [
        ("[Illustration: a frog leaps]", "a frog leaps"),
        ("(no text)", ""),
        ("Text: (none)\nIllustration: a frog leaps", "a frog leaps"),
        ("", ""),
    ],
)
def test_a_wordless_page_is_kept(imported, middle, note):
    book = imported(f"Page 1\n{TEXTS[0]}\n\nPage 2\n{middle}\n\nPage 3\n{TEXTS[2]}").book
    assert pages_of(book) == [(TEXTS[0], ""), ("", note), (TEXTS[2], "")]


def test_a_wordless_spread_needs_no_label(imported):
    book = imported(f"{TEXTS[0]}\n\n[Wordless spread: rain]\n\n{TEXTS[2]}").book
    assert [(page.text, page.spread) for page in book.pages] == [
        (TEXTS[0], False),
        ("", True),
        (TEXTS[2], False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Otto (who liked art) drew a picture: a boot.",
        "He wrote a note: “Back soon.”",
        "(The picture was upside down.)",
        "Words: Otto loved them.",
        "It was a [sic] boot.",
        "(Note: never lick a frog.)",
        "His dog (Spot) had no words (no words at all).",
        "Flap\n\nJacket: red.",
        "10 9 8 7 6 5 4 3 2 1 GO!",
        "Otto rang 0800 555 0199 and asked for a boot.",
    ],
)
def test_what_is_only_like_a_note_prints(text):
    assert pasted(f"{TEXTS[0]}\n\n{text}").sections == (f"{TEXTS[0]}\n\n{text}",)


def test_where_the_text_is_named_a_note_may_take_several_lines(imported):
    book = imported(written("Page {n}\nText: {text}\nImage: {note}.\nSoft blues.")).book
    assert pages_of(book)[0] == (TEXTS[0], f"{NOTES[0]}. Soft blues.")


def test_a_note_may_describe_the_sides_of_its_picture(imported):
    book = imported(written("Page {n}\nText: {text}\n\nImage: {note}.\nLeft: rain.")).book
    assert pages_of(book)[0] == (TEXTS[0], f"{NOTES[0]}. Left: rain.")


def test_the_sides_of_a_spread_a_running_head_and_a_signature_do_not_print(imported):
    book = imported(
        f"# 26 Cherry Lane\n\nSpread 1\nLeft: {TEXTS[0]}\nRight: {TEXTS[1]}\n\n"
        f"Li / CHERRY / 2\n\nSpread 2\n{TEXTS[2]}\n\nWritten by Bo Li"
    ).book
    assert [page.text for page in book.pages] == ["\n".join(TEXTS[:2]), TEXTS[2]]
    assert (book.title, book.author) == ("26 Cherry Lane", "Bo Li")


def test_a_chatbots_own_words_are_left_out(imported):
    pages = written("**Page {n}**\nText: {text}\nIllustration: {note}")
    found = imported(
        f"Sure! Here is a picture book for you:\n\n**Title: The Boot**\n\n{pages}\n\n---\n\n"
        "Would you like me to make it rhyme, or add some more pages?"
    )
    assert (found.book.title, found.book.credits) == ("The Boot", "")
    assert pages_of(found.book) == list(zip(TEXTS, NOTES, strict=True))
    assert [one.text[:5] for one in found.left_out] == ["Sure!", "Would"]


ADDRESS = "Bo Li\nRose Cottage\n4 Mill Lane, York YO1 7HH\nbo@example.com\n+44 7700 900456"
APART = ADDRESS.replace("\n", "\n\n")


@pytest.mark.parametrize(
    "text",
    [
        f"{ADDRESS}\nWord count: 12\n\nThe Boot\nby Bo Li\n\n{STORY}",
        f"{ADDRESS}\n\nThe Boot\n\n{STORY}",
        f"{APART}\n\nAbout 12 words\n\n# The Boot\n\n{STORY}",
        f"The Boot\nby Bo Li\n{ADDRESS.partition(chr(10))[2]}\n\n{STORY}",
        f"The Boot\n\n{ADDRESS}\n\n{STORY}",
        f"The Boot\nby Bo Li\n\n{STORY}\n\n{ADDRESS}",
        f"{ADDRESS}\n\nThe Boot\n\n" + written("Page {n}\n{text}"),
        f"Dear Editor,\n\nI hope that you will like my story.\n\n{ADDRESS}\n\n"
        f"The Boot\nby Bo Li\n\n{STORY}",
        f"Bo Li\t\t12 words\n77 Oak Street\nSalem, OR 97301\n(503) 555-0142\n\n"
        f"The Boot\n\nby Bo Li\n\n{STORY}",
    ],
)
def test_contact_details_reach_no_field(imported, text):
    found = imported(text)
    details = found.book.model_dump(exclude_defaults=True, exclude={"pages", "language"})
    assert details == {"title": "The Boot", "author": "Bo Li"}
    assert "\n\n".join(page.text for page in found.book.pages) == STORY
    assert "Contact details" in found.left_out_by_kind


@pytest.mark.parametrize(
    ("front", "details"),
    [
        ("by Bo Li\n\nFor Kit, with love", {"author": "Bo Li", "dedication": "For Kit, with love"}),
        ("To my two sons", {"dedication": "To my two sons"}),
        ("Dedication: Kit, of course.", {"dedication": "Kit, of course."}),
        ("A Rainy Day Story\nby Bo Li", {"subtitle": "A Rainy Day Story", "author": "Bo Li"}),
        ("Illustrators: Al Fry, Jo Dee", {"credits": "Illustrators: Al Fry, Jo Dee"}),
        ("© 2024 Bo Li", {"credits": "© 2024 Bo Li"}),
        ("Genre: picture book\nAges: 7-9", {"age": 8}),
    ],
)
def test_front_matter_goes_to_its_fields(imported, front, details):
    book = imported(f"The Boot\n\n{front}\n\n{STORY}").book
    found = book.model_dump(exclude_defaults=True, exclude={"pages", "language", "title"})
    assert (book.title, found, book.pages[0].text) == ("The Boot", details, STORY)


@pytest.mark.parametrize(
    "opening",
    ["For Otto, the day began badly.", "For my birthday I got a boot.", "To bed he went."],
)
def test_a_first_sentence_is_no_dedication(opening):
    found = pasted(f"The Boot\nby Bo Li\n\n{opening}\n\n{STORY}")
    assert (found.dedication, found.sections) == ("", (f"{opening}\n\n{STORY}",))


def test_labelled_front_pages_are_no_story(imported):
    book = imported(
        "Page 1: Title page\nThe Boot\nby Bo Li\n[Art: a boot]\n\n"
        f"Pages 2-3: Copyright and dedication\nFor Kit\n\nPages 4-5\n{TEXTS[0]}"
    ).book
    assert (book.title, book.author, book.dedication) == ("The Boot", "Bo Li", "For Kit")
    assert (book.cover.art_note, pages_of(book)) == ("a boot", [(TEXTS[0], "")])


def test_short_lines_are_the_writers_own_in_a_file_and_any_lines_when_pasted(imported):
    lullaby = (
        "Hush to the ducks and\nhush to the drake.\nHush to the swans who are\nstill wide awake."
    )
    assert imported(lullaby).book.pages[0].text == lullaby
    wide = (
        "Otto found a boot at the far end of the lane where nobody ever went and\n"
        "he took it home to show to his mother."
    )
    assert pasted(wide).sections == (wide,)
    assert imported(wide).book.pages[0].text == wide.replace("\n", " ")


SPANISH = ["Otto encontró una bota en el camino.", "La bota estaba llena de lluvia.", "¡Hola!"]
ENGLISH = ["Otto found a boot on the path.", "The boot was full of rain.", "Hello!"]


@pytest.mark.parametrize(
    "form",
    [
        "Page {n}\n\n{es}\n\n*{en}*",
        "Page {n}\n{es}\n{en}",
        "{es}\n({en})",
        "{es} / {en}",
        "{es}\n\n{en}",
        "Page {n}\nEspañol: {es}\nEnglish: {en}",
    ],
)
def test_a_second_language_is_set_apart(imported, form):
    pages = (form.format(n=n + 1, es=SPANISH[n], en=ENGLISH[n]) for n in range(3))
    book = imported("\n\n".join(["# La bota / The Boot", *pages]), "story.md").book
    assert [(page.text, page.translation) for page in book.pages] == list(
        zip(SPANISH, ENGLISH, strict=True)
    )
    assert (book.title, book.subtitle) == ("La bota", "The Boot")
    assert (book.language, book.second_language) == ("es", "en")


def test_a_song_in_another_language_is_no_translation(imported):
    text = written("Page {n}\n{text} They all walked home.") + f"\n\n*{SPANISH[0]}*\n*{SPANISH[1]}*"
    book = imported(text).book
    assert not book.second_language
    assert book.pages[-1].text.endswith(SPANISH[1])


def test_only_choices_that_matter_are_offered_and_each_can_be_reversed():
    source = Source.pasted("Big Wet Boot\n\n" + written("{n}. {text}\n[{note}]"))
    assert source.doubts(source.usual) == {"title": True, "brackets": True, "numbers": False}
    found = source.manuscript(replace(source.usual, title=False, brackets=False))
    assert found.sections[0].text.plain.startswith(f"Big Wet Boot\n\n1. {TEXTS[0]}\n[{NOTES[0]}]")
    found = source.manuscript(replace(source.usual, numbers=True))
    assert [section.text.plain for section in found.sections] == TEXTS
    plain = Source.pasted(f"# The Boot\n\n{STORY}")
    assert plain.doubts(plain.usual) == {}
    asking = Source.pasted(f"Who is in the boot?\n\n{STORY}")
    assert asking.doubts(asking.usual) == {"title": False}
    assert asking.manuscript(Choices(title=True)).details["title"] == "Who is in the boot?"
