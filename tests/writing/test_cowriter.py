"""What is asked of the model, and what becomes of its answers."""

import re

import numpy as np
import pytest
from fakes import Scripted

from fairycraft.book.character import Character
from fairycraft.book.model import Beat, Book, Outline, Page
from fairycraft.progress import Progress
from fairycraft.studio.pages import with_outline
from fairycraft.writing import rewrites, stories
from fairycraft.writing.cowriter import CoWriter, NoSuggestion
from fairycraft.writing.ranking import weights_of
from fairycraft.writing.requests import BEST, Caret, Request
from fairycraft.writing.suggestions import suggestion

STORY = "Mia and her dog Pip lived by the sea. One morning they found a little boat on the sand."
PLOT = "Problem: All goes wrong.\nSolution: A friend helps.\n"


@pytest.fixture
def replying(embed):
    def make(*replies):
        random = np.random.default_rng(0)
        return CoWriter(Scripted(*replies), embed, weights_of(Book()), random, Progress())

    return make


def suggest(cowriter, before=STORY, after="", book=None, page=0, **request):
    task = suggestion(cowriter, Caret(book or Book(), page, before, after), Request(**request))
    return [one.text for one in cowriter.write(task, BEST)]


def rewritten(cowriter, selection, manner, before="", after="", direction=""):
    """The page with each rewrite in it."""
    task = rewrites.rewrite(cowriter, Caret(Book(), 0, before, after), selection, manner, direction)
    found = cowriter.write(task, rewrites.EFFORT)
    return [before.removesuffix(one.replaces_before) + one.text + after for one in found]


def test_the_suggestions_shown_differ_in_meaning_and_can_be_taken_before_the_ranking(replying):
    same = " Pip jumped into the boat.", " Pip jumped in the boat."
    cowriter = replying(*same, " Its sail was torn.", " A gull cried overhead.")
    texts = suggest(cowriter)
    assert (len(texts), len(set(same) & set(texts))) == (3, 1)
    assert cowriter.progress.ready[0] == same[0]


def test_a_direction_is_put_to_the_model_and_what_follows_it_comes_first(replying):
    cowriter = replying("Pip sniffed the little boat.", "Then a storm blew in.")
    assert suggest(cowriter, direction="a storm comes")[0] == " Then a storm blew in."
    assert cowriter.llm.prompts[0].turns[-2:] == (STORY, "Go on: a storm comes")


def test_inside_a_sentence_only_words_that_lead_on_to_the_rest_are_offered(replying):
    cowriter = replying(
        ".", " goodbye. Then she ran.", " from the sand.", " her hat from the sand."
    )
    assert suggest(cowriter, "Mia waved", " from the sand.") == [" her hat"]


def test_between_sentences_a_suggestion_is_spaced_on_both_sides(replying):
    cowriter = replying(" They rowed and rowed all day. At last they landed.")
    assert suggest(cowriter, after="At last they landed.") == [" They rowed and rowed all day. "]


def test_the_rest_of_a_word_is_judged_with_its_beginning(replying):
    cowriter = replying("ass to eat.")
    assert suggest(cowriter, "The goat had some gr") == ["ass to eat."]


def test_a_refrain_that_the_writer_begins_is_finished(replying):
    story = "\"I'll huff, and I'll puff, and I'll blow your house in!\" Down it fell. \"I'll huff,"
    rest = " and I'll puff, and I'll blow your house in!\""
    assert suggest(replying(rest), story) == [rest]


def test_unfit_words_are_never_shown_and_their_absence_is_explained(replying):
    shown = []
    cowriter = replying(" The damn dog ran off.")
    cowriter.progress.check = lambda: shown.extend(cowriter.progress.drafts)
    with pytest.raises(NoSuggestion, match="fit for children"):
        suggest(cowriter)
    assert shown == []


def test_a_long_book_is_summarised_and_what_matters_is_always_seen(replying):
    book = Book(
        title="The Long Walk",
        notes="Pip is afraid of bridges. " * 400,
        cast=[Character(name="Pip", description="a spotted dog")],
        outline=Outline(beats=[Beat(text=f"They cross bridge {n}.") for n in range(200)]),
        pages=[Page.of(f"Pip came to milestone {n} and rested. " + STORY * 3) for n in range(101)],
    )
    cowriter = replying(" began to snow hard.")
    suggest(cowriter, "Then it", book=book, page=100)
    prompt = cowriter.llm.prompts[0]
    seen = " ".join(prompt.turns)
    assert cowriter.llm.count_tokens(seen) < 2500
    for expected in ("The Long Walk", "a spotted dog", "afraid of bridges", "milestone 99"):
        assert expected in seen
    assert "milestone 80 " not in seen
    assert (prompt.turns[-1].endswith("bridge 100."), prompt.prefill) == (True, "Then it")
    assert "notes" in cowriter.progress.notices[0]


def test_the_simplest_faithful_rewrite_is_first(replying):
    old = "The magnificent vessel proceeded cautiously across the tempestuous ocean."
    simple = "The big ship sailed slowly over the wild sea."
    cowriter = replying(old.replace("vessel", "ship"), "I like my cat.", simple, old)
    assert rewritten(cowriter, old, "simpler") == [simple, old.replace("vessel", "ship")]


def test_a_rewritten_word_fits_its_sentence_and_may_change_its_article(replying):
    cowriter = replying(" a big pig.", " an enormous house.", " an enormous pig.")
    page = rewritten(cowriter, "enormous", "simpler", "It rained. He met an ", " pig. It ran.")
    assert page == ["It rained. He met a big pig. It ran."]


def test_a_rewrite_keeps_lines_paragraphs_and_indents(replying):
    old = "The rabbit hopped,\n  and then he stopped.\n\nThe rabbit slept."
    new = "The fox trotted,\nand then he stopped.\n\nThe fox slept."
    cowriter = replying(new)
    [page] = rewritten(cowriter, old, "as_told", direction="make the rabbit a fox")
    assert page == new.replace("\nand", "\n  and")
    assert re.fullmatch(cowriter.llm.constraints[0], new)
    assert not re.fullmatch(cowriter.llm.constraints[0], " ".join(new.split()))


def outlined(cowriter, book):
    return book.but(outline=stories.outline(cowriter, book, pages=3))


def test_the_outline_that_keeps_to_the_premise_is_chosen(replying):
    kept = f"{PLOT}1. Leo fears the dentist.\n2. Gran brings the dog.\n3. Leo opens wide."
    lost = f"{PLOT}1. Leo is at home.\n2. Leo eats his lunch.\n3. Leo goes to bed."
    book = outlined(replying(lost, kept), Book(notes="Leo fears the dentist. Gran and a dog help."))
    assert book.beats == ["Leo fears the dentist.", "Gran brings the dog.", "Leo opens wide."]


def test_a_new_premise_drops_the_machines_beats_and_keeps_the_writers(replying):
    book = outlined(
        replying(f"{PLOT}1. Leo is scared.\n2. Gran helps him.\n3. Leo smiles."), Book()
    )
    book = with_outline(book, "1. Leo is scared.\n2. Gran helps him.\n3. A cake (with jam)!")
    book = book.but(title="Pip and the Lost Star")
    assert book.beats == ["", "", "A cake (with jam)!"]
    new = f"{PLOT}1. Pip sees a star.\n2. Pip climbs to it.\n3. A cake (with jam)!"
    cowriter = replying(new)
    assert [beat.machine for beat in outlined(cowriter, book).outline.beats] == [True, True, False]
    assert "Leo" not in str(cowriter.llm.prompts[0])
    assert re.fullmatch(cowriter.llm.constraints[0], new)
    assert not re.fullmatch(cowriter.llm.constraints[0], new.replace("cake", "pie"))


def test_the_page_that_tells_its_beat_is_chosen(replying):
    book = with_outline(Book(), "Pip finds a fallen star in the grass.")
    star = "Pip looked down. There in the grass lay a star!"
    cowriter = replying("It was a fine day. Everyone was very glad.", star)
    assert stories.page(cowriter, Caret(book, 0, ""), is_last=True) == star


def test_in_a_rhyming_book_what_rhymes_and_scans_comes_first(replying):
    first = "A badger called Bill had a house by the sea,\nwith room for a table, a bed and a tree."
    line = "He woke in the morning and put on his hat,\n"
    book = Book(pages=[Page.of(first), Page.of(line)])
    verse = "and tripped on a bucket and fell with a splat."
    prose = "and then Bill the badger left his house by the sea to go for a happy morning walk."
    assert suggest(replying(prose, verse), line, book=book, page=1)[0] == verse
    pages = replying(f"{line}{prose}", f"{line}{verse}")
    assert stories.page(pages, Caret(book, 1, ""), is_last=False) == line + verse
