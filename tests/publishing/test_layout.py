import pytest
from PIL import Image, ImageDraw

from fairycraft.book.character import Character
from fairycraft.book.composition import Element
from fairycraft.book.model import COVER, Book, Page, Run
from fairycraft.book.picture import Picture, PictureRequest
from fairycraft.book.punctuation import curled
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Area
from fairycraft.publishing import fonts, isbn
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.document import INK, WHITE
from fairycraft.publishing.framing import framing_of, layouts_of
from fairycraft.publishing.layout import Designer
from fairycraft.publishing.papers import paper_for
from fairycraft.publishing.phrases import languages
from fairycraft.studio.cover import cover_scene

LINE = "The little fox ran over the hill."
COUPLET = (
    "“Hush!” said the heron. “Now, can’t you all see,\n"
    "  I am trying to sip at a quiet and sensible tea?”"
)


def story(count, **fields):
    return Book(title="The Fox", pages=[Page.of(LINE) for _ in range(count)], **fields)


def painted(book, page):
    request = PictureRequest(
        painter="any",
        prompt="",
        scene=Scene(),
        figures=(),
        style=book.style,
        seed=1,
        size=(8, 8),
        framing=framing_of(book, page),
    )
    picture = Picture(file="a.jpg", request=request, label="", source=page.source)
    return book.with_page(page.id, lambda old: old.showing(picture))


@pytest.fixture
def design(tmp_path):
    """Lays a book out with `image` as every picture, in the shape that its page asks for."""

    def lay_out(book, image=None, elements=(), **paper):
        (image or Image.new("RGB", (64, 64), "lightblue")).save(path := tmp_path / "a.png")

        def art_of(page):
            framing = framing_of(book, page)
            return Art(path, framing.aspect, framing=framing, elements=elements)

        return Designer(book, art_of, paper_for(**paper or {"printer": "kdp"}, shape=book.shape))

    return lay_out


def words_on(designer, number=1):
    pages = designer.document(["Small print."]).pages
    return next(frame for page in pages if page.number == number for frame in page.texts)


def test_layouts_vary_and_follow_the_story():
    book = story(12)
    assert set(layouts_of(book)) == {"spread", "bleed", "vignette", "above"}
    _, two, three, four, *_ = book.pages
    changes = {
        two.id: {"runs": [], "art_note": "Night falls."},
        three.id: {"art_note": "A spot of the fox asleep"},
        four.id: {"runs": [Run(text=f"{LINE} " * 20)]},
    }
    assert list(layouts_of(book.with_pages(changes)))[1:4] == ["picture", "vignette", "facing"]


def test_a_picture_holds_its_layout_until_the_writer_changes_it():
    book = story(4)
    page = book.pages[3]
    edited = book.with_page(page.id, lambda old: old.followed_by(Run(text=" And away.")))
    assert framing_of(edited, edited.pages[3]) == framing_of(book, page)
    shorter = painted(book, page)
    shorter = shorter.but(pages=shorter.pages[2:])
    assert list(layouts_of(shorter)) == ["spread", "spread"]
    assert not shorter.is_outdated(shorter.pages[1])
    for changed in (shorter.but(layout="vignette"), shorter.but(shape="portrait")):
        assert changed.is_outdated(changed.pages[1])


def test_a_manuscript_of_fourteen_spreads_and_a_page_makes_32_pages(design):
    spreads = [Page.of(COUPLET).but(spread=True) for _ in range(14)]
    document = design(Book(title="Hush", pages=[*spreads, Page.of("The End")])).document(["©"])
    kinds = [side.page.kind for side in document.sides]
    assert kinds == ["title", "copyright", "title", *["story"] * 29]
    assert [side.offset for side in document.sides[3:31]] == [0, 612] * 14
    for page in document.pages[3:-1]:
        (words,) = page.texts
        assert [line.text for line in words.lines] == [one.strip() for one in COUPLET.split("\n")]
        assert words.lines[1].indent > 0
        assert words.box.right <= 612 - 54 or words.box.x >= 612 + 54


def test_an_unpainted_wordless_spread_keeps_its_pages():
    pages = [Page(art_note="Night.", spread=True), Page.of(LINE)]
    designer = Designer(Book(pages=pages), lambda _: None, paper_for("square"))
    assert [side.page.number for side in designer.document(["©"]).sides[3:6]] == [1, None, 2]


@pytest.mark.parametrize("count", [1, 5, 8, 14, 19])
@pytest.mark.parametrize("paper", [{"printer": "kdp"}, {"printer": "lulu"}, {"paper": "booklet"}])
def test_spreads_face_and_the_binding_is_filled(design, count, paper):
    book = story(count, dedication="For Mia", about_author="Ann keeps hens.")
    book = book.with_page(book.pages[count // 2].id, lambda page: page.but(layout="facing"))
    document = design(book, **paper).document(["©"])
    sides, press = document.sides, document.paper.press
    assert len(sides) % document.paper.multiple == 0
    assert len(sides) >= (press.fewest_pages if press else 4)
    for number in range(1, count + 1):
        first, *others = (at for at, side in enumerate(sides, 1) if side.page.number == number)
        assert others in ([], [first + 1])
        assert not others or first % 2 == 0
    told = [side.page.kind for side in sides]
    assert set(told[told.index("story") : len(told) - told[::-1].index("story")]) == {"story"}


@pytest.mark.parametrize(("colour", "ink"), [("lightblue", INK), ("midnightblue", WHITE)])
def test_words_lie_straight_on_a_calm_picture(design, colour, ink):
    words = words_on(design(story(1, layout="bleed"), Image.new("RGB", (64, 64), colour)))
    assert (words.colour, words.wash) == (ink, None)


def test_a_busy_picture_gets_a_wash_unless_it_has_a_calm_part(design):
    image = Image.new("RGB", (64, 64), "white")
    for x in range(0, 64, 4):
        ImageDraw.Draw(image).rectangle((x, 0, x + 1, 63), "black")
    assert words_on(design(story(1, layout="bleed"), image)).wash.opacity >= 0.8
    ImageDraw.Draw(image).rectangle((0, 40, 63, 63), "beige")
    words = words_on(design(story(1, layout="bleed"), image))
    assert words.box.y > 400
    assert not words.wash


def test_words_keep_off_a_face_unless_the_writer_puts_them_there(design):
    face = Area(left=0.3, top=0.05, right=0.7, bottom=0.4)
    book, elements = story(1, layout="bleed"), (Element(what="Fox", area=face, face=face),)
    assert words_on(design(book, elements=elements)).box.y > 0.4 * 612
    placed = book.with_page(book.pages[0].id, lambda page: page.but(text_frame=face))
    designer = design(placed, elements=elements)
    assert words_on(designer).room == pytest.approx((0.3 * 612, 0.05 * 612, 0.4 * 612, 0.35 * 612))
    assert ("The words cover a face", 1) in designer.document(["©"]).remarks


def test_a_loose_spread_is_one_sheet(design):
    for paper, size in (("home", (16, 8)), ("a4", (11.69, 8.27))):
        pages = design(story(1), paper=paper).document(["©"]).pages
        (spread,) = (page for page in pages if page.number)
        assert [side / 72 for side in spread.size] == pytest.approx(size, abs=0.01)


def test_an_opening_is_laid_out_as_in_the_whole_book_and_alone(design):
    book = story(30)
    designer = design(book, paper="square")
    whole = [page for page in designer.document(["©"]).pages if page.number in (5, 6)]
    asked = set()
    counted = Designer(
        book, lambda page: asked.add(page.id) or designer.art_of(page), designer.paper
    )
    assert list(counted.opening(book.pages[5].id).pages) == whole
    assert asked == {book.pages[4].id, book.pages[5].id}
    assert designer.opening(COVER).pages[0].texts[0].text == "The Fox"


def test_chinese_breaks_anywhere_but_before_a_stop(design):
    text = "小蜗牛早上醒来，发现自己的帽子不见了。" * 6
    lines = words_on(design(Book(pages=[Page.of(text)], layout="words"))).lines
    assert "".join(line.text for line in lines) == text
    assert len(lines) > 3
    assert not any(line.text[0] in "，。" for line in lines)


@pytest.mark.parametrize(
    "lines",
    [
        ["Then Biscuit saw a squirrel. WHOOSH!", "Off he shot, dragging Zuri through the mud."],
        ["On Saturday, Baba took her to see Dr. Okafor.", "The big chair went up, up, up."],
        ["小蜗牛早上醒来发现自己的帽子不见了。", "她爬到大树下面仔细地找了很久。"],
    ],
)
def test_a_few_lines_of_prose_break_where_a_reader_pauses(design, lines):
    text = (" " if lines[0][0].isascii() else "").join(lines)
    pages = design(Book(pages=[Page.of(text)], layout="bleed", age=6)).document(["©"]).pages
    (words,) = next(page.texts for page in pages if page.number and page.texts)
    assert [line.text for line in words.lines] == lines


@pytest.mark.parametrize(
    ("typed", "language", "printed"),
    [
        ("\"Can't you?\" The dogs' tea.", "en", "“Can’t you?” The dogs’ tea."),
        ("'Don't,' he said. 'Tis late.", "en", "‘Don’t,’ he said. ’Tis late."),
        ('"It goes on', "en", "“It goes on"),
        ('"Hallo", rief er.', "de", "„Hallo“, rief er."),
        ('A 6" nail, f("x") and f(\'x\')', "en", 'A 6" nail, f("x") and f(\'x\')'),
        ('name = "Mia"', "en", 'name = "Mia"'),
        ('"שלום"', "he", '"שלום"'),
    ],
)
def test_quotation_marks_are_a_printers(typed, language, printed):
    assert curled(typed, language) == printed


def test_the_type_keeps_nearly_one_size_but_for_sound_words_and_the_end(design):
    long = "She sniffed. There was smoke! There was something bright red,\nand it was night."
    loud = Page(runs=[Run(text="BOOM! BOOM!", big=True)])
    pages = [*(Page.of(LINE) for _ in range(10)), Page.of(long), loud, Page.of("The End")]
    made = design(Book(pages=pages, layout="spread", age=6)).document(["©"])
    *told, boom, end = (page.texts[0].lines[0].spans[0] for page in made.pages if page.number)
    size = told[0].size
    assert [span.size for span in told] == [size] * 10 + [size - 1]
    assert not made.remarks
    assert (boom.size > 4 * size, end.display, end.size) == (True, True, 2 * size)


def test_the_bundled_fonts_have_every_letter_of_books_in_nine_languages(data):
    books = [file.read_text("utf-8") for file in (data / "picture-books/other").glob("*.md")]
    fixed = [words for one in languages().values() for words in one.model_dump().values()]
    letters = {letter for letter in "".join(books + fixed) if letter.isprintable()}
    assert len(letters) > 800
    for typeface in fonts.typefaces().values():
        assert [one for one in letters if not fonts.font_for(one, typeface.family)] == []


@pytest.mark.parametrize(
    ("typed", "digits"),
    [("ISBN 978-0-306-40615-7", "9780306406157"), ("080442957X", "9780804429573")]
    + [(wrong, None) for wrong in ("978-0-306-40615-8", "0804429571", "soon", "")],
)
def test_an_isbn_is_checked(typed, digits):
    assert isbn.digits_of(typed) == digits


def test_the_cover_shows_the_hero_with_what_the_story_is_about():
    scenes = [
        Scene(characters=("Mum", "Pip"), place="kitchen", things=("cup",)),
        Scene(characters=("Pip",), place="hill", things=("kite", "cup"), time="sunset"),
        Scene(characters=("Pip", "Owl"), place="hill", time="sunset"),
    ]
    cast = [Character(name=name) for name in ("Mum", "Pip", "Owl")]
    book = Book(title="The Lost Kite", cast=cast, pages=[Page(scene=one) for one in scenes])
    scene = cover_scene(book)
    assert (scene.characters, scene.things) == (("Pip",), ("kite",))
    assert (scene.place, scene.time) == ("hill", "sunset")


def test_words_move_off_a_horizon(design):
    image = Image.new("RGB", (128, 128), "lightblue")
    usual = words_on(design(story(1, layout="bleed"), image)).box
    horizon = usual.y + usual.height / 2
    ImageDraw.Draw(image).rectangle((0, round(horizon / 612 * 128), 127, 127), "yellowgreen")
    words = words_on(design(story(1, layout="bleed"), image))
    assert not words.box.y < horizon < words.box.bottom
    assert not words.wash


def test_dark_words_on_a_middle_tone_get_a_faint_wash(design):
    words = words_on(design(story(1, layout="bleed"), Image.new("RGB", (64, 64), "#9a86b8")))
    assert words.colour == INK
    assert 0 < words.wash.opacity <= 0.3


@pytest.mark.parametrize(("sentences", "align"), [(2, "center"), (9, "start")])
def test_prose_is_centred_on_every_page_or_on_none(design, sentences, align):
    book = Book(pages=[Page.of(LINE), Page.of(f"{LINE} " * sentences)], layout="facing")
    assert [words_on(design(book), number).align for number in (1, 2)] == [align] * 2


def test_a_titles_small_words_are_set_smaller(design):
    (title,) = design(story(1).but(title="Pip and the Star")).opening(COVER).pages[0].texts
    sizes = {span.text.strip(): span.size for line in title.lines for span in line.spans}
    assert sizes["Pip"] == sizes["Star"] > 1.4 * min(sizes.values())


@pytest.mark.parametrize(("left", "is_scenery"), [(0.6, True), (0.3, False)])
def test_the_blurb_lies_on_half_a_spread_if_nobody_stands_there(design, left, is_scenery):
    face = Area(left=left, top=0.5, right=left + 0.1, bottom=0.7)
    book = story(1, layout="spread", blurb="A fox runs.")
    designer = design(book, elements=(Element(what="Fox", area=face, face=face),))
    back, _ = designer.document(["©"]).cover
    assert back.texts[0].text == "A fox runs."
    assert (back.picture.box == (-9, -9, 630, 630)) == is_scenery
