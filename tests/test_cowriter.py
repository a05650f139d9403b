from dataclasses import replace
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest

from fairycraft.book.model import Book, Character, Outline, Page
from fairycraft.book.prose import ends_sentence, sentences, words
from fairycraft.progress import Progress
from fairycraft.writing.briefing import briefing
from fairycraft.writing.continuing import continuation
from fairycraft.writing.cowriter import CoWriter, NoSuggestion
from fairycraft.writing.criteria import weights_of
from fairycraft.writing.lexicon import reading_age
from fairycraft.writing.rewriting import rewriting
from fairycraft.writing.wishes import BEST, QUICK, Caret, Wish

STORY = "Mia and her dog Pip lived by the sea. One morning they found a little boat on the sand."


@pytest.fixture
def cowriter(writer, embed):
    return CoWriter(writer, embed, weights_of(Book()), np.random.default_rng(0), Progress())


def suggest(cowriter, before=STORY, after="", book=None, effort=BEST, **wish):
    commission = continuation(cowriter, Caret(book or Book(), 0, before, after), Wish(**wish))
    return [one.text for one in cowriter.write(commission, effort)]


def test_three_different_sentences_fit_between_the_words_around_the_caret(cowriter, embed):
    texts = suggest(cowriter, after="At last they reached the island.")
    assert len(texts) == 3
    assert all(text[0] == text[-1] == " " and ends_sentence(text.strip()) for text in texts)
    assert all(a @ b <= 0.85 for a, b in combinations(embed(texts), 2))


def test_quick_suggestions_are_streamed(cowriter):
    seen = []

    class Watching(Progress):
        def check(self):
            seen.append(self.drafts)

    assert suggest(replace(cowriter, progress=Watching()), before="", effort=QUICK)
    assert len({texts for texts in seen if len(texts) == 3}) > 4


def test_a_direction_is_followed(cowriter):
    assert "storm" in suggest(cowriter, direction="a storm comes")[0]


def test_the_rest_of_the_page_is_several_sentences(cowriter):
    assert all(
        len(sentences(text)) > 1 for text in suggest(cowriter, effort=QUICK, rest_of_page=True)
    )


def test_younger_readers_get_easier_text(cowriter):
    def age_of_drafts(age):
        commission = continuation(cowriter, Caret(Book(age=age), 0, STORY), Wish())
        return fmean(map(reading_age, cowriter.sample(commission, BEST)))

    assert age_of_drafts(4) + 1 < age_of_drafts(10)


def test_a_selection_is_made_shorter(cowriter):
    long = "Nevertheless, the tortoise proceeded steadily along the road until he reached the goal."
    found = cowriter.write(rewriting(cowriter, Caret(Book(), 0, ""), long, "shorter"), BEST)
    assert all(len(words(one.text)) < len(words(long)) for one in found)


def test_unfit_drafts_are_sampled_again_and_then_explained(cowriter):
    shown = []

    class Watching(Progress):
        def check(self):
            shown.extend(self.drafts)

    cowriter = replace(cowriter, progress=Watching())
    commission = continuation(cowriter, Caret(Book(), 0, STORY), Wish())
    with pytest.raises(NoSuggestion, match="fit for children"):
        cowriter.write(replace(commission, openers=[" The damn dog"]), QUICK)
    assert set(shown) == {""}


def test_a_long_book_is_summarised_and_what_matters_is_always_seen(writer):
    book = Book(
        title="The Long Walk",
        notes="Pip is afraid of bridges. " * 400,
        cast=[Character(name="Pip", description="a spotted dog")],
        outline=Outline(middle="They get lost.", pages=200),
        pages=[Page.of(f"Pip came to milestone {n} and rested. " + STORY * 3) for n in range(101)],
    )
    progress = Progress()
    tokens = briefing(Caret(book, 100, "Then it"), "snow falls", False, writer.vocabulary, progress)
    seen = b"".join(map(writer.vocabulary.spell, tokens)).decode()
    assert len(tokens) < 2500
    for expected in (
        "The Long Walk",
        "a spotted dog",
        "afraid of bridges",
        "They get lost.",
        "so far",
        "milestone 99",
        "snow falls",
    ):
        assert expected in seen
    assert "milestone 80 " not in seen
    assert seen.endswith("Then it")
    assert "notes" in progress.notices[0]
