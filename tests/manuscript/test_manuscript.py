import textwrap
import unicodedata
from io import BytesIO
from zipfile import ZipFile

import pytest
from manuscript_files import Read, docx, epub, odt, p, pasted, zipped
from PIL import Image

from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import read_manuscript
from fairycraft.manuscript.readers import limits

FIRST = (
    "Zoë’s fox lived under the café at the far end of the lane, where nobody ever thought to "
    "look for him. “It’s late,” he said to the moon, and he went out to find some supper."
)
SECOND = "The bins were empty—every one—so he trotted home again and dreamed about buns."
STORY = f"{FIRST}\n\n{SECOND}"
CLEAN = f"The Café Fox\n\n{STORY}\n"
VERSES = [
    "The owl is in the tree,\nThe boat is on the bay,\nAnd all the fishes in the sea\nAsleep.",
    "A little frog went out one day\nto find a pond where he could play.",
    "The moon came out\nand saw the bear\nasleep beneath\nthe kitchen chair.",
    "Mia has a cat.\nThe cat is big.\nIt likes to sleep.",
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="story.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Read.of(read_manuscript(path))

    return read


SAVED_AS = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "stray spaces": "\n\n" + CLEAN.replace("\n", "  \n").replace("the ", "the\xa0"),
    "no blank lines": CLEAN.replace("\n\n", "\n"),
    "underlined": CLEAN.replace("Fox\n", "Fox\n============\n"),
    "bold": CLEAN.replace("The Café Fox", "**The Café Fox**"),
    "indented": "The Café Fox\n"
    + "\n".join(textwrap.fill(one, initial_indent="    ") for one in (FIRST, SECOND)),
    **{
        f"wrapped at {width}": "\n\n".join(textwrap.fill(one, width) for one in CLEAN.split("\n\n"))
        for width in (25, 40, 72, 110)
    },
}


@pytest.mark.parametrize("name", ["story.txt", "STORY.MD"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_however_it_was_saved_it_reads_the_same(read, form, name):
    assert read(SAVED_AS[form], name) == Read("The Café Fox", "", (STORY,))


@pytest.mark.parametrize("verse", VERSES)
def test_verse_keeps_its_lines(verse):
    assert pasted(verse).sections == (verse,)


@pytest.mark.parametrize("verse", VERSES[:3])
def test_verse_keeps_its_lines_amid_wrapped_prose(read, verse):
    text = f"{textwrap.fill(FIRST)}\n\n{verse}\n\n{textwrap.fill(SECOND)}"
    assert read(text).sections == (f"{FIRST}\n\n{verse}\n\n{SECOND}",)


@pytest.mark.parametrize(
    ("top", "title", "author"),
    [
        ("# the fox", "the fox", ""),
        ("The fox who could not sleep", "The fox who could not sleep", ""),
        ("Where Is My Bun?", "Where Is My Bun?", ""),
        ("The Fox\nby Ada Obi", "The Fox", "Ada Obi"),
        ("Oh no, a fox!\n\nWritten by Ada Obi\nIllustrated by Bo Li", "Oh no, a fox!", "Ada Obi"),
        ("Title: The Fox\nAuthor: Ada Obi", "The Fox", "Ada Obi"),
        ('---\ntitle: "The Fox"\nauthor: Ada Obi\n---\n# The Fox', "The Fox", "Ada Obi"),
    ],
)
def test_title_and_byline(top, title, author):
    found = pasted(f"{top}\n\n{STORY}")
    assert (found.title, found.author, found.sections) == (title, author, (STORY,))


@pytest.mark.parametrize(
    "top",
    [
        "Once there was a fox",
        "A fox lived in the wood",
        "Mia ran.",
        "Meet Benny Bear.",
        "For years, nobody came.",
        "He lived at 12 Elm Road, by the sea.",
        "1, 2, 3, 4, 5, 6, 7, 8, 9, 10!",
        "BANG!",
        "“Hello, Mister Fox!”",
        "Chapter 1",
        "Jack and Jill\nWent up the hill",
        "Dear Granny,",
    ],
)
def test_the_start_of_a_story_is_not_taken_for_a_title(read, top):
    assert read(f"{top}\n\n{STORY}", "my fox.txt") == Read("my fox", "", (f"{top}\n\n{STORY}",))


def test_a_single_line_is_the_story():
    assert pasted("The Fox") == Read("", "", ("The Fox",))


def test_a_sentence_that_starts_with_by_is_no_byline():
    assert pasted(f"The Fox\n\nBy Monday he was gone.\n\n{STORY}").author == ""


@pytest.mark.parametrize(
    "mark",
    [
        "\n##\n",
        "\f",
        "\n\nPage 2\n",
        "\n**Pages 4-5:** ",
        "\n[page break]\n",
        "\n## Spread 3\n",
        "\n<!-- pagebreak -->\n",
        "\n##\n\n##\n",
    ],
)
def test_the_writers_page_breaks(mark):
    assert pasted(FIRST + mark + SECOND).sections == (FIRST, SECOND)


def test_closing_credits_are_kept_apart_from_the_story(read):
    text = f"# Fox\n\n##\n{FIRST}\n\n##\n* License: [CC-BY]\n* Text: Ada Obi\n\nA fox tale\n"
    credits = "License: [CC-BY]\nText: Ada Obi\nA fox tale"
    assert read(text, "fox.md") == Read("Fox", "Ada Obi", (FIRST,), credits)


def test_a_project_gutenberg_book(read):
    text = (
        "The Project Gutenberg eBook of The Fox\n\nTitle: The Fox\n\nAuthor: Ada Obi\n\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK THE FOX ***\n\n[Illustration]\n\nTHE FOX\n\n"
        "This eBook comes to you by courtesy of a kind library.\n\nFox and Sons\n\n"
        f"First published 1902\n\n{textwrap.fill(FIRST)}\n\n[Illustration: The fox\nat home]\n\n"
        f"{SECOND.replace('empty', '_empty_')}\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK THE FOX ***\n\nThe licence follows."
    )
    credits = "This eBook comes to you by courtesy of a kind library.\nFirst published 1902"
    assert read(text) == Read("The Fox", "Ada Obi", (f"{FIRST}\n\n\n{SECOND}",), credits)


def test_markdown_formatting_is_not_printed(read):
    text = (
        "> *Oh* __no__\\! A [fox](fox.html) &amp; ![a hen](hen.png) <img src='a.png'> `me`.  \nRun."
    )
    assert read(text, "story.md").sections == ("Oh no! A fox & me.\nRun.",)


@pytest.mark.parametrize("name", ["story.txt", "story.md"])
@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> said ${1+1} and {{ x }}.",
        "#panic() in C:\\new\\table, snake_case_name.",
        "2 * 3 * 4 is 2*3*4.",
        "- Hello, said Mia.\n- Hello, said Bo.",
        "1999. That was the year.",
        "[Mia]: Hello!",
    ],
)
def test_what_only_looks_like_markup_stays_as_typed(read, name, text):
    assert read(text, name).sections == (text,)


def test_word_page_breaks_of_every_kind(read):
    body = (
        p("The Fox")
        + '<p><r><t>One.</t><br w:type="page"/><t>Two.</t><lastRenderedPageBreak/></r></p>'
        + p("Three.", "<pageBreakBefore/>")
        + p("Four.", '<pageBreakBefore w:val="0"/><sectPr/>')
        + p("Five.", "<sectPr/>")
        + p("Six.")
        + '<sectPr><type w:val="continuous"/></sectPr>'
    )
    pages = ("One.", "Two.", "Three.\n\nFour.", "Five.\n\nSix.")
    assert read(docx(body), "a.docx") == Read("The Fox", "", pages)


def test_word_verse_and_tracked_changes(read):
    changed = "<p><del><r><delText>Old.</delText></r></del><ins><r><t>New.</t></r></ins></p>"
    stanzas = p().join("".join(map(p, verse.split("\n"))) for verse in VERSES[:3])
    text = "\n\n".join([*VERSES[:3], "New."])
    assert read(docx(stanzas + p() + changed), "a.docx").sections == (text,)


def test_opendocument_breaks_spaces_and_notes(read):
    styles = (
        '<style:style style:name="Turn" style:family="paragraph">'
        '<style:paragraph-properties fo:break-before="page"/></style:style>'
        '<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Turn"/>'
    )
    body = (
        "<text:h>the fox</text:h>"
        "<text:p>He<text:s/><text:span>ran</text:span> off<text:line-break/>home."
        "<text:note><text:note-body><text:p>A note.</text:p></text:note-body></text:note></text:p>"
        '<text:p text:style-name="P1">He <text:soft-page-break/>slept.</text:p>'
    )
    pages = ("He ran off\nhome.", "He slept.")
    assert read(odt(body, styles), "a.odt") == Read("the fox", "", pages)


def test_epub_follows_the_spine_and_sets_credits_aside(read):
    book = epub(
        '<section epub:type="dedication"><p>For Bo</p></section><nav><p>Contents</p></nav>',
        '<h1>The Fox</h1><p>He\n  <em>ran</em>&nbsp;off.<a epub:type="noteref">1</a></p>',
        "<div><div>Up the hill</div><div>and down</div></div><div><p>Home<br/>again.</p></div>",
    )
    pages = ("He ran off.", "Up the hill\nand down\n\nHome\nagain.")
    assert read(book, "a.epub") == Read("The Fox", "Ada Obi", pages, "", "For Bo")


def photo():
    data = BytesIO()
    Image.new("RGB", (8, 8)).save(data, "JPEG")
    return data.getvalue()


BAD_FILES = {
    "empty.txt": (b"", "empty"),
    "marks.md": (" \n##\n* * *\n![](fox.png)", "empty"),
    "empty.docx": (docx(p()), "empty"),
    "old.doc": (b"\xd0\xcf\x11\xe0", "Save it as"),
    "story.pdf": (b"%PDF-1.7", "Save it as"),
    "photo.txt": (photo(), "not plain text"),
    "rich.txt": (rb"{\rtf1 A fox.}", "not plain text"),
    "cut.txt": (CLEAN.encode("utf-16")[:-1], "cut short"),
    "cut.docx": (docx(p(FIRST))[:-30], "damaged"),
    "cut.rtf": (rb"{\rtf1 A fox", "damaged"),
    "text.rtf": (CLEAN, "damaged"),
    "deep.rtf": (rb"{\rtf1" + b"{" * 1000 + b"A fox." + b"}" * 1001, "damaged"),
    "text.odt": (CLEAN, "damaged"),
    "word.epub": (docx(p(FIRST)), "damaged"),
    "book.docx": (epub("<p>A fox.</p>"), "damaged"),
    "long.txt": ("fox " * (limits.MOST_WORDS + 1), "300,000 words"),
    "wide.txt": (("fox" * 1000 + " ") * 1000, "3,000,000 characters"),
    "wide.docx": (docx(p("fox" * 2_000_001)), "3,000,000 characters"),
    "tall.txt": ("a\n" * 100_001, "100,000 lines"),
    "word.txt": ("a" * 10**6, "5,000 characters without a space"),
    "brackets.md": ("![ " * 50_001, "50,000 marks"),
    "speech.txt": ("“Oh. " * 50_001, "50,000 quotations"),
    "quoted.md": ("> " * 21 + "A fox.", "more than 20 deep"),
    "tags.docx": (docx("<p/>" * 500_000), "500,000 XML tags"),
    "parts.epub": (zipped({f"{n}.xhtml": "" for n in range(5001)}), "5,000 parts"),
    "nested.epub": (epub("<div>" * 5000 + "A fox." + "</div>" * 5000), "damaged"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_its_fault(read, name):
    content, fault = BAD_FILES[name]
    with pytest.raises(FairyCraftError, match=f"^{name} .*{fault}"):
        read(content, name)


def test_size_limits(read):
    with pytest.raises(FairyCraftError, match="larger than the limit of 20 MB"):
        read(b"a" * 20_000_001)
    with pytest.raises(FairyCraftError, match="unpacks to more than"):
        read(docx(" " * 40_000_001), "a.docx")


def edited(document, name, edit):
    with ZipFile(BytesIO(document)) as archive:
        members = {name: archive.read(name).decode("latin-1") for name in archive.namelist()}
    return zipped(members | {name: edit(members.get(name, ""))})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("entity", ['SYSTEM "{}"', '"red red red"'])
def test_an_entity_can_neither_swell_nor_pull_in_another_file(read, tmp_path, entity, encoding):
    other = tmp_path / "other.txt"
    other.write_text("private")
    doctype = f"<!DOCTYPE a [<!ENTITY other {entity.format(other.as_uri())}>]>"
    for name, document, part in [
        ("a.odt", odt("<text:p>A &other; fox.</text:p>"), "content.xml"),
        ("a.docx", docx(p("A &other; fox.")), "word/document.xml"),
        ("a.epub", epub("<p>A &other; fox.</p>"), "c 0.xhtml"),
    ]:
        with pytest.raises(FairyCraftError, match="damaged"):
            read(edited(document, part, lambda xml: (doctype + xml).encode(encoding)), name)


def test_an_epub_may_declare_a_letter_and_list_a_chapter_twice(read):
    doctype = '<!DOCTYPE html [<!ENTITY space "&#160;">]>'
    book = edited(epub("<p>A&space;fox.</p>"), "c 0.xhtml", lambda xml: doctype + xml)
    book = edited(
        book, "book.opf", lambda xml: xml.replace("<spine>", '<spine><itemref idref="c0"/>')
    )
    assert read(book, "a.epub").sections == ("A fox.",)


def test_pictures_count_towards_no_limit_on_text(read):
    inline = f"![][image1]A fox.\n\n[image1]: <data:image/png;base64,{'iVBO' * 10**6}>"
    assert read(inline, "a.md").sections == ("A fox.",)
    swollen = edited(docx(p("A fox.")), "word/media/image1.png", lambda _: bytes(41 * 10**6))
    assert read(swollen, "a.docx").sections == ("A fox.",)


def test_a_raw_gutenberg_file_gives_the_words_of_the_clean_tale(data):
    raw = Read.of(read_manuscript(data / "tales/raw/15137-8.txt"))
    clean = Read.of(read_manuscript(data / "tales/potter/the-tale-of-mrs-tiggy-winkle.txt"))
    assert (raw.title, raw.author) == (clean.title, "Beatrix Potter")
    assert raw.sections[0].split() == clean.sections[0].split()


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("docx/strict-format.docx", "Test"),
        ("docx/text-box.docx", "Datum plane"),
        ("docx/tables.docx", "Top left\n\nTop right"),
        ("odt/trackedChanges.odt", "Some text with and inserted text."),
        ("epub/wasteland.epub", "into the Hofgarten,\nAnd drank coffee"),
    ],
)
def test_documents_from_real_programs(data, name, phrase):
    assert phrase in read_manuscript(data / "manuscripts" / name).sections[0].text.plain
