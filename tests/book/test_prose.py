import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from fairycraft.book import prose


@seed(1)
@given(st.text(alphabet="aB é狐🦊.!?\"'“”\n\t,", min_size=1).filter(prose.words))
def test_sentences_join_back_into_the_text(text):
    assert "".join(prose.sentences(text)) == text


def test_a_speech_tag_and_an_abbreviation_do_not_end_a_sentence():
    text = "“Is it you?” Mia asked. Mr. Fox hid."
    assert prose.sentences(text) == ["“Is it you?” Mia asked. ", "Mr. Fox hid."]


def test_words_keep_their_apostrophes_and_accents():
    assert prose.words("Zoë’s fox didn't—2 _did_.") == ["Zoë’s", "fox", "didn't", "2", "did"]


@pytest.mark.parametrize("text", ["He ran.", "“Run!” ", "(Did he?)\n", "And then…"])
def test_sentence_ends(text):
    assert prose.ends_sentence(text)


@pytest.mark.parametrize("text", ["He met Mrs.", "He ran,", "He ran. Then", ""])
def test_not_sentence_ends(text):
    assert not prose.ends_sentence(text)
