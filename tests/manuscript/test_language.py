import pytest

from fairycraft.book import prose
from fairycraft.book.language import detect, is_rtl, language_of
from fairycraft.book.model import Book, Page

TWO_SENTENCES = {
    "en": ("The snail lost her hat. ", "She looked under every leaf."),
    "es": ("El caracol perdió su sombrero. ", "¿Dónde puede estar ahora?"),
    "de": ("Am 3. Mai verlor die Schnecke ihren Hut. ", "Sie suchte überall."),
    "zh": ("小蜗牛的帽子不见了。", "她找了很久。"),
    "zh-Hant": ("小蝸牛的帽子不見了。", "她找了很久。"),
    "ja": ("かたつむりはぼうしをなくしました。", "どこにあるのかな？"),
    "hi": ("घोंघे की टोपी खो गई। ", "वह बहुत उदास था।"),
    "ur": ("گھونگے کی ٹوپی کھو گئی۔ ", "وہ بہت اداس تھا۔"),
    "ar": ("أين ذهبت قبعة الحلزون؟ ", "بحث عنها في كل مكان."),
    "am": ("ቀንድ አውጣው ባርኔጣውን አጣ። ", "በጣም አዘነ።"),
}


@pytest.mark.parametrize(("language", "sentences"), TWO_SENTENCES.items())
def test_a_language_is_found_and_its_sentences_end(language, sentences):
    text = "".join(sentences)
    assert detect(text) == language
    assert prose.sentences(text, language) == list(sentences)
    assert all(map(prose.ends_sentence, sentences))


@pytest.mark.parametrize("text", ["", "Mia ran.", "Meet Benny Bear.", "BOOM!", "🦊 1 2 3 \x00"])
def test_too_little_to_tell_gives_the_default(text):
    assert (detect(text), detect(text, "")) == ("en", "")


def test_the_writers_choice_comes_before_the_words():
    book = Book(pages=[Page.of("".join(TWO_SENTENCES["es"]))])
    assert (language_of(book), language_of(book.but(language="gl"))) == ("es", "gl")


def test_direction():
    tags = ["ar", "ur-PK", "pa-Arab", "pa", "en", "sd-Deva", ""]
    assert list(filter(is_rtl, tags)) == tags[:3]


def test_length_is_comparable_between_scripts():
    assert prose.words("घोंघे की टोपी") == ["घोंघे", "की", "टोपी"]
    for sentences in TWO_SENTENCES.values():
        assert 6 <= prose.word_count("".join(sentences)) <= 11
