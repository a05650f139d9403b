import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from fairycraft.book import prose
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import Choices, Source, pagination, parse_manuscript, read_manuscript
from fairycraft.manuscript.manuscript import Manuscript, Section
from fairycraft.manuscript.styled import Styled

SENTENCE = "The fox ran over the hill to the old mill. "  # ten words


def story(*sections, labelled=False):
    return Manuscript(tuple(Section(Styled.of(one.strip()), is_page=labelled) for one in sections))


def paginate(*arguments):
    return [page.text.plain for page in pagination.paginate(*arguments)]


def lengths(pages):
    return [len(page.split()) for page in pages]


WORDS = st.sampled_from(
    [
        *("the", "fox", "Mia", "ran", "One day", "Mr.", "Zoë’s", "狐", "🦊", "3.5", "snake_case"),
        *("home.", "why?", "“Run!”", '"Go', 'on,"', "'Tis", "so…", "2 * 3", "<b>", "a\\b", "--"),
    ]
)
GAPS = st.sampled_from([" "] * 8 + ["  ", "\n", "\r\n", "\n\n", "\n   ", "\n##\n", "\n* * *\n"])


@seed(4)
@settings(deadline=None, max_examples=200)
@given(st.lists(st.tuples(GAPS, WORDS), max_size=300), st.integers(2, 12), st.data())
def test_no_word_is_lost_changed_or_reordered(parts, age, data):
    manuscript = Source.pasted(
        "# Title\n\nOnce" + "".join(gap + word for gap, word in parts)
    ).manuscript(Choices(translation=False))
    count = data.draw(st.none() | st.integers(*pagination.page_range(manuscript)))
    pages = paginate(manuscript, age, count)
    assert " ".join(pages).split() == " ".join(["Once", *(word for _, word in parts)]).split()
    assert all(
        page and page == page.lstrip("\n").rstrip() and "\n\n\n" not in page for page in pages
    )
    assert count in (None, len(pages))


@pytest.mark.parametrize("age", [4, 6, 9])
def test_pages_suit_the_age_and_end_with_sentences(age):
    pages = paginate(story(SENTENCE * 60), age)
    ideal = prose.reading_level(age).words_per_page
    assert all(0.7 * ideal <= length <= 1.4 * ideal for length in lengths(pages))
    assert all(page.endswith("mill.") for page in pages)


def test_a_paragraph_end_beats_an_even_split():
    assert lengths(paginate(story(f"{SENTENCE * 4}\n\n{SENTENCE * 6}"), 6, 2)) == [40, 60]


def test_a_page_turns_where_time_passes():
    text = f"{SENTENCE * 4}The next morning it snowed on all of the hills. {SENTENCE * 5}"
    assert paginate(story(text), 6, 2)[1].startswith("The next morning")


def test_a_speech_is_kept_whole_if_it_can_be():
    text = f'{SENTENCE * 2}Owl said, "{SENTENCE * 3}Go home." {SENTENCE * 2}'
    assert all(page.count('"') in (0, 2) for page in paginate(story(text), 6, 2))


def test_a_long_speech_may_take_several_pages():
    assert max(lengths(paginate(story(f'"{SENTENCE * 10}The end."'), 6))) < 70


def test_chapters_and_marked_scenes_start_a_page_with_their_heading():
    text = f"# T\n\n## One\n\n{SENTENCE}\n\n* * *\n\n{SENTENCE}\n\nChapter 2\n\n{SENTENCE}"
    line = SENTENCE.strip()
    assert paginate(parse_manuscript(text), 9) == [f"One\n\n{line}", line, f"Chapter 2\n\n{line}"]


def test_verse_turns_between_stanzas_and_never_within_a_line():
    stanza = "Hush. The owl is in the tree,\nHush. The boat is on the sea,\nHush. The moon is high"
    poem = parse_manuscript("\n\n".join([stanza] * 4))
    assert paginate(poem, 4) == [stanza] * 4
    assert paginate(poem, 4, 12) == stanza.split("\n") * 4


def test_only_an_enormous_sentence_is_broken():
    assert len(paginate(story("and then we ran, " * 25 + "home."), 4)) == 1
    pages = paginate(story("and then we ran, " * 100 + "home."), 6)
    assert max(lengths(pages)) < 90
    assert all(page.endswith(",") for page in pages[:-1])


def test_the_writers_pages_are_kept_but_a_chapter_is_divided():
    assert lengths(paginate(story(SENTENCE, SENTENCE * 20, labelled=True), 4)) == [10, 200]
    first, *chapter = lengths(paginate(story(SENTENCE, SENTENCE * 40), 9))
    assert first == 10
    assert max(chapter) <= 100


def test_extra_pages_go_to_the_fullest_sections():
    assert lengths(paginate(story(SENTENCE * 2, SENTENCE * 9), 6, 4)) == [20, 30, 30, 30]


@pytest.mark.parametrize(
    ("pages", "message"),
    [(0, "one or more"), (1, "own page breaks make 2"), (4, "Ask for 3 or fewer")],
)
def test_an_impossible_count_is_explained(pages, message):
    with pytest.raises(FairyCraftError, match=message):
        paginate(story(SENTENCE, SENTENCE * 2), 6, pages)


def test_a_long_book_gets_even_pages():
    text = "\n\n".join([SENTENCE * 5] * 600)
    assert lengths(paginate(parse_manuscript(text), 6, 300)) == [100] * 300


def test_published_picture_books_keep_their_pages(data):
    paths = list((data / "manuscripts/md").glob("*.md"))
    assert paths
    for path in paths:
        _title, *printed, _credits = path.read_text(encoding="utf-8").split("\n##")
        pages = paginate(read_manuscript(path), 6)
        assert list(map(prose.words, pages)) == list(filter(None, map(prose.words, printed)))


def test_a_break_before_the_end_does_not_leave_the_story_on_one_page():
    assert lengths(paginate(story(SENTENCE * 18, "The End"), 8)) == [90, 90, 2]


@pytest.mark.parametrize(
    "sentence",
    ["小兔子在大树下面找到了一个红苹果。", "こうさぎは大きな木の下で赤いりんごを見つけました。"],
)
def test_a_story_without_spaces_is_paged_by_its_length(sentence):
    assert set(paginate(parse_manuscript(sentence * 12), 4)) <= {sentence * n for n in (2, 3, 4)}
