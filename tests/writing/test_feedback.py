"""Notes on the writer's own words."""

import json

import pytest

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page, Run
from fairycraft.studio import feedback
from fairycraft.writing.feedback.metre import Metre, scan
from fairycraft.writing.feedback.review import review
from fairycraft.writing.feedback.rhyme import match
from fairycraft.writing.feedback.verse_notes import verse_score
from fairycraft.writing.requests import Caret

COUPLETS = [
    "A badger called Bill had a house by the sea,\nwith room for a table, a bed and a tree.",
    "He woke in the morning and put on his hat,\nand went for a walk with a very old cat.",
    "They climbed up a hill and they sat in the sun.\n"
    "WHOOSH!\nwent the wind, and they started to run.",
    "They ran through the meadow and over the hill,\nand home to the kitchen of clever old Bill.",
]
BALLAD = [
    "The moon was shining on the pond,\nThe frogs were all asleep,",
    "When down the lane and through the gate\nThere came a flock of sheep.",
    "They jumped the wall, they swam the stream,\nThey ran across the hay,",
    "And when the farmer came to look\nThey all had gone away.",
]


def book_of(*texts, **fields):
    return Book(pages=list(map(Page.of, texts)), **fields)


def noted(*texts, **fields):
    book = book_of(*texts, **fields)
    notes = review(book).notes
    assert all(book.pages[n.page - 1].text.startswith(n.text, n.start) for n in notes if n.page)
    return [(note.page, note.kind, note.text) for note in notes]


@pytest.mark.parametrize(
    "pair",
    [
        *("grew do", "merrily sea", "fire higher", "Colour duller", "splooshing whooshing"),
        *("saw more", "giraffe scarf", "china finer", "been green", "poor door"),  # British
        *("cot caught", "laugh staff", "metal medal", "been pin"),  # American
        *("time nine", "cats hat"),  # near
    ],
)
def test_a_rhyme_in_either_accent_passes(pair):
    assert match(*pair.split()) in ("full", "near")


@pytest.mark.parametrize(
    "pair", ["orange snoring", "love move", "cot cart", "running jumping", "bear near", "cat cup"]
)
def test_a_rhyme_in_neither_accent_fails(pair):
    assert match(*pair.split()) == "none"


@pytest.mark.parametrize("pages", [COUPLETS, BALLAD, [*COUPLETS, "The End"]])
def test_sound_verse_is_left_alone(pages):
    assert review(book_of(*pages)).poem
    assert noted(*pages) == []


@pytest.mark.parametrize(
    ("pages", "page", "kind", "line"),
    [
        (COUPLETS, 2, "rhyme", "and went for a walk with a very old dog."),
        (
            COUPLETS,
            2,
            "metre",
            "and went for a long and leafy walk in the park with a very old cat.",
        ),
        (COUPLETS, 2, "metre", "and met a cat."),
        (BALLAD, 4, "metre", "Everyone ran away, hooray."),
        (BALLAD, 4, "rhyme", "They all had gone to bed."),
        (BALLAD, 4, "metre", "They all had packed their bags and gone away."),
    ],
)
def test_the_faulty_line_alone_is_noted(pages, page, kind, line):
    pages = [*pages]
    pages[page - 1] = f"{pages[page - 1].splitlines()[0]}\n{line}"
    assert noted(*pages) == [(page, kind, line)]


def test_a_line_still_being_written_is_not_noted():
    assert noted(*COUPLETS, "The badger was tired and he went up to bed,\nand pulled all the") == []


def test_prose_with_a_chance_rhyme_is_not_verse():
    pages = "Mia had a cat.", "One day it ran off with her best red hat.", "She looked.", "No luck!"
    assert review(book_of(*pages, "At last she found it, asleep under the stairs.")).poem is None


def test_a_line_is_scanned_word_by_word():
    beats = scan(("A", "badger", "called", "Bill"), Metre(rhythm=1, beats=2))
    assert beats == [[False], [True, False], [False], [True]]


def test_slips_are_noted_with_choices():
    notes = review(book_of("🐸 Thier freind dont know. It was a beatiful day.")).notes
    assert [(note.text, note.start, note.choices[0]) for note in notes] == [
        ("Thier", 2, "Their"),
        ("freind", 8, "friend"),
        ("dont", 15, "don't"),
        ("beatiful", 35, "beautiful"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "My favourite neighbour realised that her grey pyjamas were at the centre of an aeroplane.",
        "My favorite neighbor realized that her gray pajamas were in the center of the airplane.",
        "It went splish splash, zooooom, brrr and pitter-patter. Kersplash! Go runnin’.",
        "Tumi met Jonh, and Jonh's abuela said gracias to them at www.exampel.org.",
        "El perro corrió por el parque con su amiga, y luego volvieron a casa muy contentos.",
    ],
)
def test_what_is_no_slip_is_left_alone(text):
    english = "The two of them walked all the way home and had their supper by the fire."
    assert noted(english, text, language="en") == []


def test_the_cast_and_words_in_big_type_are_no_slips():
    text = "They all went to see littel bear."
    assert noted(text) == [(1, "spelling", "littel")]
    assert noted(text, cast=[Character(name="Littel Bear")]) == []
    assert review(Book(pages=[Page(runs=[Run(text=text, big=True)])])).notes == []


def test_hard_words_and_long_sentences_depend_on_the_age():
    long = "Then he ran " + "up the hill and\ndown the hill and " * 3 + "home."
    pages = "The hippopotamus was ecstatic.", f"He got up. {long} He slept."
    assert noted(*pages, age=4) == [(1, "hard_word", "ecstatic"), (2, "long_sentence", long)]
    assert noted(*pages, age=10) == []


def test_a_book_far_too_long_for_its_age_gets_few_notes():
    kinds = [kind for _, kind, _ in noted(*["The dog ran home. " * 20] * 12, age=3)]
    assert kinds == ["book_length", "page_length", "page_length", "page_length"]


def test_outside_english_only_lengths_are_judged():
    kinds = {kind for _, kind, _ in noted("Der Hund rennt nach Hause. " * 20, "", "🐸", age=3)}
    assert kinds == {"page_length"}
    assert noted("") == noted("…") == []


def test_a_dismissal_is_kept_in_the_book_and_follows_its_words(tmp_path, fairycraft):
    folder = BookFolder.create(tmp_path / "book", book_of("Her freind was littel."))

    def checked():
        printed = fairycraft("check", str(folder.path))
        return [(one["page"], one["kind"], one["text"]) for one in json.loads(printed)]

    feedback.dismiss(folder, review(folder.load()).notes[0].key)
    folder.change(lambda book: book.but(pages=(Page.of("Hello."), *book.pages)))
    assert checked() == [(2, "spelling", "littel")]
    feedback.restore(folder)
    assert checked() == [(2, "spelling", "freind"), (2, "spelling", "littel")]


def test_a_line_that_rhymes_and_scans_scores_best():
    before = "The badger was tired and he went up to bed,\n"
    score = verse_score(Caret(book_of(*COUPLETS, before), len(COUPLETS), before))
    both, scans, rhymes, neither = map(
        score,
        [
            "and pulled all the blankets up over his head.",
            "and pulled all the blankets up over his nose.",
            "where he lay for a very long time thinking about what the old cat had said.",
            "where he lay for a very long time thinking about what the old cat had done.",
        ],
    )
    assert both > max(scans, rhymes) >= min(scans, rhymes) > neither
    assert verse_score(Caret(Book(), 0, "Mia and her dog lived by the sea.")) is None
