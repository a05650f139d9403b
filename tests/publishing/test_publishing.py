import re
import shutil
from base64 import b64decode
from html import unescape
from zipfile import ZipFile

import pytest
from markdown_it import MarkdownIt
from PIL import ExifTags, Image
from pypdf import PdfReader

from fairycraft.book import archive
from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page, Run
from fairycraft.book.picture import Picture, PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.models.catalogue import Catalogue
from fairycraft.progress import Progress
from fairycraft.studio.edition import Edition
from fairycraft.studio.exporting import check, export
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox

ODD = r'#panic() $x^2$ <script>alert(1)</script> ${1+1} {{7*7}} C:\new *a* [b](c) &amp; "Zoë" --- ~'
SCRIPTS = "Việt Καλημέρα Привет 🐺 👩‍🚀 🇬🇧"
SENTENCE = "The little fox ran over the hill and looked for her friends. "


@pytest.fixture
def book(tmp_path):
    """Makes a book with a page for each text, and a picture of `size` on each."""

    def make(*texts, size=(1300, 1300), painter=None, style="watercolour", label="Ann", **fields):
        folder = BookFolder.create(tmp_path / "book", Book())
        pages = [Page.of(text) for text in texts]
        request = painter and PictureRequest(
            painter=painter, prompt="", scene=Scene(), figures=(), style=style, seed=1, size=size
        )
        for index, page in enumerate(pages if size else []):
            file = folder.add_picture(Image.new("RGB", size, (40 * index % 256, 150, 90)))
            picture = Picture(file=file, request=request, label=label, alt=ODD, source=page.source)
            pages[index] = page.showing(picture)
        folder.change(lambda _: Book(pages=pages, **{"title": "The Fox"} | fields))
        return folder

    return make


@pytest.fixture
def publish(tmp_path):
    def run(folder, name="out.pdf", **options):
        progress = Progress()
        run.files = export(Toolbox(), folder, tmp_path / name, progress, **options)
        run.notices = " ".join(progress.notices)
        run.skipped = progress.skipped
        return tmp_path / name

    return run


def texts_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(pdf).pages]


def inches(page):
    return pytest.approx((page.mediabox.width / 72, page.mediabox.height / 72), abs=0.001)


def squeezed(text):
    return "".join(text.split())


def test_the_home_pdf_runs_from_cover_to_copyright_page(book, publish):
    folder = book("One.", "Two.", author="Ann Lee", dedication="For Mia", credits="After Aesop.")
    pdf = publish(folder)
    assert texts_of(pdf) == [
        "The Fox Ann Lee",
        "The Fox Ann Lee",
        "For Mia",
        "One.",
        "Two.",
        "After Aesop. Made with FairyCraft.",
    ]
    assert [len(page.images) for page in PdfReader(pdf).pages] == [1, 1, 0, 1, 1, 0]
    assert publish.notices == ""


def test_a_book_with_no_title_starts_with_its_story(book, publish):
    assert texts_of(publish(book("One.", title="", size=None)))[0] == "One."


@pytest.mark.parametrize(
    ("fields", "options", "size"),
    [
        ({}, {}, (8, 8)),
        ({"shape": "portrait"}, {}, (8, 10)),
        ({}, {"paper": "a4"}, (8.268, 11.693)),
        ({"shape": "landscape"}, {"paper": "Letter"}, (11, 8.5)),
        ({"shape": "landscape"}, {"printer": "kdp"}, (8.375, 6.25)),
        ({"shape": "landscape", "fixed_trim": True}, {"printer": "kdp"}, (8.625, 8.75)),
    ],
)
def test_the_trim_follows_the_books_shape(book, publish, fields, options, size):
    pdf = publish(book("One.", size=None, **fields), **options)
    assert inches(PdfReader(pdf).pages[0]) == size


def test_a_booklet_reads_in_order_once_folded(book, publish):
    pdf = publish(book("Aa", "Bb", "Cc", size=None, language="en"), paper="booklet")
    assert inches(PdfReader(pdf).pages[0]) == (11.693, 8.268)
    # Pages 8 and 1, 2 and 7, 6 and 3, 4 and 5.
    assert texts_of(pdf) == ["The Fox", "Made with FairyCraft. The End", "Cc The Fox", "Aa Bb"]


@pytest.mark.parametrize(
    ("printer", "size", "pages", "spine"),
    [("kdp", (8.625, 8.75), 24, 24 * 0.002347), ("lulu", (8.75, 8.75), 32, 32 / 444 + 0.06)],
)
def test_a_printer_gets_exact_pages_and_a_wrap_cover(book, publish, printer, size, pages, spine):
    fields = {"layout": "bleed", "blurb": "A fox runs.", "isbn": "0-306-40615-2"}
    folder = book("One.", size=(1024, 1024), **fields)
    inside = PdfReader(publish(folder, printer=printer), strict=True)
    assert len(inside.pages) == pages
    assert not inside.outline
    assert all(inches(page) == size for page in inside.pages)
    (story,) = (page for page in inside.pages if "One." in page.extract_text())
    assert story.images[0].image.width >= 8.75 * 300
    assert "117 dpi on the cover and page 1" in publish.notices
    for font in story["/Resources"]["/Font"].values():
        assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]
    (cover,) = PdfReader(publish.files[1]).pages
    assert inches(cover) == (17.25 + spine, 8.75)
    assert texts_of(publish.files[1]) == ["A fox runs. ISBN 0-306-40615-2 9 780306 406157 The Fox"]
    assert "117 dpi" in " ".join(check(Catalogue.load(), folder, printer=printer))


def test_an_export_paints_the_cover_and_draws_collages_for_print_once(
    use_real, book, publish, monkeypatch
):
    use_real("minilm")
    monkeypatch.setattr("fairycraft.studio.print_copies.PRINT_DPI", 75)
    monkeypatch.setattr("fairycraft.painting.collage.painter.CollagePainter.side", 400)
    folder = book("One.", size=None, layout="bleed", cast=[Character(name="Mia")])
    scene = Scene(characters=("Mia",), action="Mia waves", place="beach")
    Illustrating(Toolbox(), folder, Progress(), 1).paint_scene(folder.load().pages[0].id, scene)
    cover, _, story, _ = PdfReader(publish(folder)).pages
    painted = folder.load()
    assert painted.cover.picture.request.scene.characters == ("Mia",)
    assert cover.images[0].data != story.images[0].data
    assert cover.images[0].image.size == story.images[0].image.size == (8 * 75, 8 * 75)
    monkeypatch.delattr(Toolbox, "painter")
    publish(folder)
    assert folder.load() == painted


def test_a_collage_without_a_composition_is_never_drawn_again(book, publish, monkeypatch):
    monkeypatch.delattr(Toolbox, "painter")
    folder = book("One.", size=(512, 512), painter="collage", title="")
    assert PdfReader(publish(folder)).pages[0].images[0].image.size == (512, 512)


def test_a_bare_border_is_cropped_from_a_full_page_picture(book):
    folder = book("One.", painter="collage", style="ink-and-wash", layout="bleed")
    pages = Edition.of(Catalogue.load(), folder, ".pdf", printer="lulu").document.pages
    (frame,) = (page.picture for page in pages if page.number)
    painted = frame.image.inset(0.035 * frame.image.width)
    assert painted.x < frame.box.x < 0 < 612 < frame.box.bottom < painted.bottom


@pytest.mark.parametrize(
    ("layout", "size"),
    [("above", None), ("above", (70, 90)), ("facing", (200, 10)), ("bleed", (90, 90))],
)
def test_words_stay_on_their_page_and_none_is_lost(book, publish, layout, size):
    texts = [SENTENCE * count for count in (1, 2, 5, 14, 70)]
    texts += ["A verse,\n    indented,\n\nand a third line.", "W" * 300, "\n".join("abcdefgh" * 9)]
    folder = book(*texts, size=size, layout=layout, title="")
    *story, _ = Edition.of(Catalogue.load(), folder, ".pdf").document.pages
    for page in story:
        for words in page.texts:
            assert 43 <= words.box.y < words.box.bottom <= 576 - 43
            assert 43 <= words.box.x < words.box.right <= 576 - 43
            assert layout == "bleed" or not page.picture or page.picture.box.bottom < words.box.y
    assert squeezed("".join(texts_of(publish(folder))[:-1])) == squeezed("".join(texts))
    assert "run on to a further page, on pages 5, 8." in publish.notices


def test_a_long_title_dedication_and_credits_are_kept_whole(book, publish):
    title, dedication, credits = "Fox " * 200, "Mia " * 700, "Licence " * 3000
    folder = book("One.", size=None, title=title, dedication=dedication, credits=credits)
    printed = " ".join(texts_of(publish(folder, paper="square")))
    assert [printed.count(word) for word in ("Fox", "Mia", "Licence")] == [400, 700, 3000]


def test_emphasis_and_a_translation_reach_every_format(book, publish):
    folder = book("", size=None, title="", second_language="es", typeface="nunito")
    runs = [Run(text="A "), Run(text="big ", italic=True), Run(text="BANG", big=True)]
    folder.change(lambda old: old.but(pages=[Page(runs=runs, translation="Un gran pum")]))
    drawn = {}

    def note(text, _matrix, _text_matrix, font, size):
        drawn[text.strip()] = (font["/BaseFont"].partition("+")[2], size) if font else None

    PdfReader(publish(folder)).pages[0].extract_text(visitor_text=note)
    assert "Nunito" in drawn["A"][0]
    assert "Italic" in drawn["big"][0]
    assert "Baloo" in drawn["BANG"][0]
    assert drawn["Un gran pum"][1] < drawn["A"][1] < drawn["BANG"][1]
    assert "A *big* **BANG**" in publish(folder, "out.md").read_text(encoding="utf-8")
    assert '<p class="translation" lang="es"' in publish(folder, "out.html").read_text("utf-8")


def test_an_urdu_book_is_bound_on_the_right_and_says_its_language(book, publish):
    folder = book("گھونگے کی ٹوپی کہاں ہے۔", title="ٹوپی (۱)")
    pdf = PdfReader(publish(folder, paper="square"), strict=True)
    root = pdf.root_object
    assert pdf.metadata.title == "ٹوپی (۱)"
    assert (root["/Lang"], root["/ViewerPreferences"]["/Direction"]) == ("ur", "/R2L")
    with ZipFile(publish(folder, "out.epub")) as epub:
        package, end = (
            epub.read(f"book/{one}").decode() for one in ("package.opf", "page-5.xhtml")
        )
    assert '<spine page-progression-direction="rtl">' in package
    assert "<dc:language>ur<" in package
    assert "ختم شد" in end


def test_story_text_stays_text_in_every_format(book, publish):
    story = f"{ODD} {SCRIPTS}\n# 1\n2. two\n- three\n    four"
    folder = book(f"{story}\x00\x1b", title=ODD)
    assert squeezed(story) in squeezed(texts_of(publish(folder))[2])
    assert "font" not in publish.notices
    with ZipFile(publish(folder, "out.epub")) as epub:
        page = epub.read("book/page-4.xhtml").decode()
    markdown = MarkdownIt().render(publish(folder, "out.md").read_text(encoding="utf-8"))
    for markup in (page, publish(folder, "out.html").read_text(encoding="utf-8"), markdown):
        assert "<script>alert" not in markup
        assert squeezed(story) in squeezed(unescape(re.sub(r"<[^>]*>", "", markup)))


def test_markdown_comes_with_its_pictures(book, publish, tmp_path):
    text = publish(book("One.", "Two."), "my book.md").read_text(encoding="utf-8")
    links = re.findall(r"\]\(my%20book-pictures/(.*)\)", text)
    assert len(links) == 2
    assert all((tmp_path / "my book-pictures" / name).is_file() for name in links)


def test_epubcheck_finds_nothing(book, publish, epubcheck):
    fields = {"dedication": "For Mia", "blurb": ODD, "isbn": "9780306406157", "layout": "spread"}
    folder = book(ODD, "", SENTENCE * 60, "שלום\x0b 山", size=(200, 100), title=ODD, **fields)
    epubcheck(publish(folder, "out.epub"))


def test_the_check_names_each_page(book):
    folder = book("One.", "Two.", "Three \U0010fffd.", "Four.", size=(400, 400), title="")
    one, two, _, four = folder.load().pages
    cut_short = folder.picture(one.picture.file)
    cut_short.write_bytes(cut_short.read_bytes()[:-500])
    folder.change(
        lambda old: old.with_pages({two.id: {"runs": [Run(text="2")]}, four.id: {"chosen": None}})
    )
    untitled, damaged, missing, outdated, glyph, soft = check(Catalogue.load(), folder)
    assert untitled.startswith("The book has no title.")
    assert damaged.endswith("damaged on page 1.")
    assert outdated.endswith("was made on page 2.")
    assert missing == "There is no picture yet on page 4."
    assert re.search(r"U\+10FFFD.* on page 3\.", glyph)
    assert "dpi on pages 2, 3" in soft


def test_an_export_that_lacks_a_picture_counts_as_incomplete(book, publish):
    folder = book("One.", "Two.", "Three.", size=(64, 64))
    _, two, three = folder.load().pages
    folder.picture(two.picture.file).unlink()
    folder.change_page(three.id, lambda page: page.but(chosen=None, layout="words"))
    publish(folder)
    assert publish.skipped == ["page 2"]


@pytest.mark.parametrize("kind", ["pdf", "epub", "html"])
def test_a_picture_that_is_damaged_inside_is_named_by_its_page(book, publish, tmp_path, kind):
    folder = book("One.", "Two.", size=(64, 64))
    file = folder.picture(folder.load().pages[1].picture.file)
    tables = file.read_bytes().index(b"\xff\xc4") + 4
    file.write_bytes(file.read_bytes()[:tables] + b"\xff" * 9 + file.read_bytes()[tables + 9 :])
    with pytest.raises(FairyCraftError, match="picture on page 2 is damaged"):
        publish(folder, f"out.{kind}")
    assert not (tmp_path / f"out.{kind}").exists()


def test_no_export_for_readers_tells_of_the_camera_or_the_computer(book, publish, tmp_path):
    folder = book("One.", size=(64, 64))
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "private"
    file = folder.picture(folder.load().pages[0].picture.file)
    Image.new("RGB", (64, 64)).save(file, exif=exif, comment="private", xmp=b"private")
    with ZipFile(publish(folder, "out.epub")) as epub:
        contents = list(map(epub.read, epub.namelist()))
    contents += [publish(folder, f"out.{kind}").read_bytes() for kind in ("pdf", "html")]
    contents += map(b64decode, re.findall(rb"image/jpeg;base64,([^\"]+)", contents[-1]))
    for content in contents:
        assert b"private" not in content
        assert tmp_path.name.encode() not in content


def test_a_pdf_holds_a_picture_as_it_was_kept(book, publish):
    folder = book("One.", size=(64, 64))
    kept = folder.picture(folder.load().pages[0].picture.file).read_bytes()
    assert publish(folder).read_bytes().count(kept) == 1  # though on the cover and title page too


def test_the_colophon_names_machines_and_a_non_commercial_model(book, publish):
    folder = book("One.", painter="sd15", label="SD 1.5")
    page = folder.load().pages[0]
    mended = page.picture.but(non_commercial=["codeformer"])
    folder.change_page(page.id, lambda old: old.but(pictures=[mended]))
    folder.change_page(page.id, lambda old: old.followed_by(Run(text=" More.", machine=True)))
    last = texts_of(publish(folder))[-1]
    assert "written by a language model" in last
    assert "Pictures made by machine: SD 1.5" in last
    for told in (last, publish.notices):
        assert "CodeFormer was used, whose licence does not allow commercial use" in told


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.doc", {}, ".epub"),
        ("out.pdf", {"paper": "a9"}, "a4, letter"),
        ("out.pdf", {"printer": "a4"}, "kdp, lulu"),
        ("out.pdf", {"paper": "a4", "printer": "kdp"}, "not both"),
        ("out.epub", {"printer": "kdp"}, "Only a PDF"),
        ("out.html", {}, "empty"),
    ],
)
def test_a_refused_export_writes_nothing(book, publish, tmp_path, name, options, message):
    with pytest.raises(FairyCraftError, match=message):
        publish(book(" ", size=None), name, **options)
    assert not (tmp_path / name).exists()


@pytest.fixture
def locked(book, photo):
    folder = book("Mia ran.")
    mia = Character(name="Mia", lock=Lock(portraits=[folder.add_portrait(Image.open(photo))]))
    folder.change(lambda old: old.with_character(mia))
    return folder


def test_no_export_for_readers_opens_a_portrait(locked, publish, tmp_path):
    def sizes():
        return [publish(locked, f"out.{kind}").stat().st_size for kind in ("pdf", "html", "md")]

    with_photos = sizes()
    with ZipFile(publish(locked, "out.epub")) as epub:
        assert sum(name.endswith(".jpg") for name in epub.namelist()) == 2  # with the cover
    assert len(list((tmp_path / "out-pictures").iterdir())) == 1
    shutil.rmtree(locked.path / "portraits")
    assert sizes() == with_photos


def test_a_packed_book_opens_elsewhere_and_says_that_it_holds_faces(locked, publish, tmp_path):
    locked.add_picture(Image.new("RGB", (8, 8)))  # of a page since deleted
    opened = archive.unpack(publish(locked, "out.fairycraft"), tmp_path / "elsewhere")
    assert "crops of your photos of Mia" in publish.notices
    assert opened.load() == locked.load()
    copies = list(opened.path.glob("*/*"))
    assert len(copies) == 2
    for copy in copies:
        assert copy.read_bytes() == (locked.path / copy.relative_to(opened.path)).read_bytes()


def test_stop_keeps_the_earlier_export(book, publish, tmp_path):
    folder = book("One.")
    earlier = publish(folder).read_bytes()
    folder.change(lambda old: old.but(author="Ann Lee"))
    progress = Progress()
    progress.stop.set()
    with pytest.raises(Stopped):
        export(Toolbox(), folder, tmp_path / "out.pdf", progress)
    assert (tmp_path / "out.pdf").read_bytes() == earlier
