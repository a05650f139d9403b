"""No visible word is lost and no hidden one appears, in any format."""

from base64 import b64encode

import pytest
from manuscript_files import docx, epub, marked, odt, p, png, r
from PIL import Image

from fairycraft.studio import shelf

BREAK = '<p><r><br w:type="page"/></r></p>'
DRAWING = '<p><r><drawing><docPr descr="A hat"/><blip embed="r1"/></drawing></r></p>'
NUMBERING = (
    '<abstractNum w:abstractNumId="0"><lvl w:ilvl="0"><lvlText w:val="%1."/></lvl>'
    '<lvl w:ilvl="1"><numFmt w:val="lowerLetter"/><lvlText w:val="%2)"/></lvl></abstractNum>'
    '<num w:numId="5"><abstractNumId w:val="0"/></num>'
)
STYLES = (
    '<style w:styleId="Count"><pPr><numPr><numId w:val="5"/></numPr></pPr></style>'
    '<style w:styleId="Secret"><rPr><vanish/></rPr></style>'
    '<style w:styleId="Soft"><rPr><i/></rPr></style>'
    '<style w:styleId="Softer"><basedOn w:val="Soft"/></style>'
    '<style w:styleId="Titel"><name w:val="Title"/></style>'
)


def word(body):
    return docx(body, png(), styles=STYLES, numbering=NUMBERING)


def styled(text, style, more=""):
    return p(text, f'<pStyle w:val="{style}"/>{more}')


def look(name, properties, kind="text"):
    return f'<style:style style:name="{name}"><style:{kind}-properties {properties}/></style:style>'


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def rtf(body):
    fonts = r"{\fonttbl{\f0 Times;}{\f1\fcharset204 Arial;}}{\*\generator Pad;}{\info{\title No}}"
    return rf"{{\rtf1\ansi\ansicpg1252{fonts}{body}}}"


BOX = f"<txbxContent>{p('Nobody came.')}</txbxContent>"
PAGES = {
    "field.docx": (
        word(
            p(
                r("She was ")
                + f"<fldSimple>{r('Ida')}</fldSimple><r><instrText>X</instrText></r>"
                + r(".")
            )
        ),
        "She was Ida.",
    ),
    "ruby.docx": (
        word(
            p(
                f"<r><ruby><rt>{r('かわ')}</rt><rubyBase>{r('川')}</rubyBase></ruby></r>{r('へいく。')}"
            )
        ),
        "川へいく。",
    ),
    "drop cap.docx": (
        word(
            p(r("L", '<sz w:val="90"/>'), '<framePr w:dropCap="drop"/>') + p("ong ago, a hen ran.")
        ),
        "Long ago, a hen ran.",
    ),
    "hidden.docx": (
        word(
            p(
                r("A ")
                + r("red ", "<strike/>")
                + r("hen.")
                + r(" Dull.", '<rStyle w:val="Secret"/>')
            )
        ),
        "A hen.",
    ),
    "box.docx": (
        word(
            p(f"{r('She knocked.')}<r><Choice>{BOX}</Choice><Fallback>{BOX}</Fallback></r>")
            + p("She left.")
        ),
        "She knocked.\n\nNobody came.\n\nShe left.",
    ),
    "list.docx": (
        word(
            styled("hen", "Count")
            + styled("egg", "Count", '<numPr><ilvl w:val="1"/></numPr>')
            + styled("ducks", "Count")
        ),
        "1. hen\na) egg\n2. ducks",
    ),
    "poem.docx": (
        word(
            p("I see a bee.")
            + p("It sees me.", '<ind w:left="720"/>')
            + p()
            + p("I run.")
            + p("I hide.")
        ),
        "I see a bee.\n    It sees me.\n\nI run.\nI hide.",
    ),
    "emphasis.docx": (
        word(
            p(
                r("The hen was ")
                + r("so", '<rStyle w:val="Softer"/>')
                + r(" very ")
                + r("cross", "<b/>")
                + r(". ", '<b w:val="0"/>')
                + r("Cluck!", '<sz w:val="60"/>')
            )
        ),
        "The hen was /so/ very *cross*. ^Cluck!^",
    ),
    "hidden.odt": (
        odt(
            f"<text:p>A {span('Out', 'red ')}{span('It', 'fat')} hen."
            f"{span('No', ' Dull.')}</text:p>",
            look("Out", 'style:text-line-through-style="solid"')
            + look("No", 'text:display="none"')
            + look("It", 'fo:font-style="italic"'),
        ),
        "A /fat/ hen.",
    ),
    "list.odt": (
        odt(
            '<text:list text:style-name="L"><text:list-item><text:p>hen</text:p></text:list-item>'
            "<text:list-item><text:p>ducks</text:p></text:list-item></text:list>",
            '<text:list-style style:name="L"><text:list-level-style-number text:level="1" '
            'style:num-format="I" style:num-suffix="."/></text:list-style>',
        ),
        "I. hen\nII. ducks",
    ),
    "continued list.odt": (
        odt(
            '<text:list text:style-name="L"><text:list-item><text:p>hen</text:p><text:list>'
            "<text:list-item><text:p>egg</text:p></text:list-item></text:list></text:list-item>"
            '</text:list><text:list text:style-name="L" text:continue-numbering="true">'
            "<text:list-item><text:p>ducks</text:p></text:list-item></text:list>",
            '<text:list-style style:name="L"><text:list-level-style-number text:level="1" '
            'style:num-format="1" style:num-suffix="."/></text:list-style>',
        ),
        "1. hen\n• egg\n2. ducks",
    ),
    "box.odt": (
        odt(
            "<text:p>She <draw:frame><draw:text-box><text:p>Nobody came.</text:p></draw:text-box>"
            "</draw:frame>knocked.</text:p>"
        ),
        "She knocked.\n\nNobody came.",
    ),
    "verse.epub": (
        epub(
            "<style>.v span {display: block} .in {margin-left: 3em} .x {display: none}</style>"
            '<p class="v">\n<span>A hen set out</span>\n<span class="in">to <i>sea</i>.</span></p>'
            '<p class="v"><span>She sank.</span><span>Oh dear.</span></p><p class="x">Dull.</p>'
        ),
        "A hen set out\n    to /sea/.\n\nShe sank.\nOh dear.",
    ),
    "drawn words.epub": (
        epub(
            '<svg xmlns="http://www.w3.org/2000/svg"><desc>Art</desc><text>A hen ran.</text></svg>'
        ),
        "A hen ran.",
    ),
    "words drawn in pieces.epub": (
        epub(
            '<svg xmlns="http://www.w3.org/2000/svg"><text><tspan x="0" y="0">A h</tspan>\n'
            '<tspan x="9" y="0">en</tspan>\n<tspan x="0" y="9">ran.</tspan></text></svg>'
        ),
        "A hen\nran.",
    ),
    "contents.epub": (
        epub("<h1>Inside</h1>" + '<p><a href="1.xhtml">The hen</a></p>' * 3, "<p>A hen ran.</p>"),
        "A hen ran.",
    ),
    "list.epub": (
        epub('<ol start="3">\n<li>hens</li>\n<li><p>ducks</p></li></ol>'),
        "3. hens\n4. ducks",
    ),
    "words.rtf": (
        rtf(
            r"Zo\'eb\rquote s {\i fat} {\strike red }hen{\v  dull} said \b no\b0 ."
            r"\line {\f1 \'c4\'e0} \u-10179?\u-9196?\par"
        ),
        "Zoë’s /fat/ hen said *no*.\nДа 🐔",
    ),
    "field.rtf": (
        rtf(r"{\header Li 1\par}{\listtext 1.\tab}A {\field{\*\fldinst X}{\fldrslt hen}} ran.\par"),
        "1. A hen ran.",
    ),
    "nested table.rtf": (
        rtf(r"\pard\intbl She ran.\nestcell He hid.\nestcell{\nonesttables Old.\par}\cell\row"),
        "She ran.\n\nHe hid.",
    ),
    "indented list.rtf": (
        rtf(r"Hens:\par\li720 one\par{\listtext\pard -\tab}two\par"),
        "Hens:\n    one\n    - two",
    ),
    "line end.md": ("**Look out!**  \nA hen ran.", "*Look out!*\nA hen ran."),
    "link.md": (
        "![A hen.](my pictures/hen 1.jpg)\n\nA ~~red~~ hen ran.<!-- dull\n\n-->",
        "A hen ran.",
    ),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_reads_as_it_is_shown(imported, name):
    content, shown = PAGES[name]
    assert list(map(marked, imported(content, name).book.pages)) == [shown]


def test_the_writer_is_told_what_was_left_out(tmp_path):
    (file := tmp_path / "hen.docx").write_bytes(PAGES["hidden.docx"][0])
    shelf.bring(file, 6, tell=(told := []).append)
    assert told == [
        "Left out of the book. Struck-out words: red",
        "Left out of the book. Hidden words: Dull.",
    ]


def table(rows, whole, row, cell):
    return whole.format("".join(row.format("".join(map(cell.format, one))) for one in rows))


ROWS = [("Page", "Text", "Illustration"), ("3", "A hen ran.", "a hen"), ("4-5", "", "a storm")]
TABLES = {
    "a.docx": word(
        p("The Fox") + table(ROWS, "<tbl>{}</tbl>", "<tr>{}</tr>", f"<tc>{p('{}')}</tc>")
    ),
    "no headings.docx": word(
        p("The Fox") + table(ROWS[1:], "<tbl>{}</tbl>", "<tr>{}</tr>", f"<tc>{p('{}')}</tc>")
    ),
    "a.odt": odt(
        "<text:h>The Fox</text:h>"
        + table(
            ROWS,
            "<table:table>{}</table:table>",
            "<table:table-row>{}</table:table-row>",
            "<table:table-cell><text:p>{}</text:p></table:table-cell>",
        )
    ),
    "a.epub": epub(table(ROWS, "<table><tbody>{}</tbody></table>", "<tr>{}</tr>", "<td>{}</td>")),
    "a.rtf": rtf(
        table(ROWS, r"The Fox\par {}\pard\par", r"\trowd {}\row ", r"\pard\intbl {}\cell ")
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_a_page_a_row(imported, name):
    book = imported(TABLES[name], name).book
    pages = [(page.text, page.art_note, page.spread) for page in book.pages]
    assert (book.title, pages) == (
        "The Fox",
        [("A hen ran.", "a hen", False), ("", "a storm", True)],
    )


def test_a_title_page_goes_to_its_fields_and_the_story_is_paged_for_its_age(imported):
    front = styled("hen party", "Titel") + styled("Up all night", "Subtitle") + p("by Bo Li")
    story = p("The hen ran over the hill to the old mill. " * 4) * 4
    body = front + p("For the hens next door") + BREAK + story + BREAK + p("The End")
    book = imported(word(body), "a.docx").book
    assert (book.title, book.subtitle, book.author) == ("hen party", "Up all night", "Bo Li")
    assert book.dedication == "For the hens next door"
    assert [len(page.text.split()) for page in book.pages] == [40, 40, 40, 40, 2]


EMBEDDED = f"![A hat](data:image/png;base64,{b64encode(png()).decode()})"
FRAME = '<text:p><draw:frame><draw:image href="Pictures/a.png"/></draw:frame></text:p>'
PICT = rf"{{\*\shppict{{\pict\pngblip {png().hex()}}}}}{{\nonshppict{{\pict 00}}}}\par "
ILLUSTRATED = {
    "a.docx": word((DRAWING + p("A hen ran.")) * 2),
    "below.docx": word((p("A hen ran.") + DRAWING) * 2),
    "a.odt": odt(f"{FRAME}<text:p>A hen ran.</text:p>" * 2),
    "a.epub": epub('<img src="a.png"/><p>A hen ran.</p>' * 2),
    "a.rtf": rtf(rf"{PICT}A hen ran.\par " * 2),
    "a.md": f"{EMBEDDED}\n\nA hen ran.\n\n" * 2,
}


@pytest.mark.parametrize("name", ILLUSTRATED)
def test_an_embedded_picture_becomes_its_pages_own(imported, tmp_path, name):
    folder = shelf.shelve_imported(imported(ILLUSTRATED[name], name), tmp_path / "book")
    book = folder.load()
    assert [page.text for page in book.pages] == ["A hen ran."] * 2
    for page in book.pages:
        assert page.picture.request is None
        assert not book.is_outdated(page)
        assert Image.open(folder.picture(page.chosen)).getpixel((9, 9))[0] > 250


def test_a_picture_on_the_title_page_is_the_covers(imported):
    found = imported(word(styled("Hen", "Titel") + DRAWING + BREAK + p("A hen ran.")), "a.docx")
    assert [len(found.pictures[page.id]) for page in found.book.pages_and_cover] == [0, 1]


def test_an_epubs_cover_is_no_page(imported):
    content = epub('<img src="a.png"/>', "<p>A hen ran.</p>", cover="a.png")
    found = imported(content, "a.epub")
    assert [len(found.pictures[page.id]) for page in found.book.pages_and_cover] == [0, 1]


def test_an_isbn_at_the_front_does_not_end_a_book_of_pictures(imported):
    front = "<p>Hen Party</p><p>Hill Press</p><p>ISBN 978-0-306-40615-7</p>"
    book = imported(epub(front, *['<img src="a.png"/>'] * 4), "a.epub").book
    assert (book.isbn, sum(not page.text for page in book.pages)) == ("978-0-306-40615-7", 4)


def test_a_damaged_picture_costs_only_itself(imported, tmp_path):
    found = imported(docx(DRAWING + p("A hen ran."), png()[:60]), "a.docx")
    book = shelf.shelve_imported(found, tmp_path / "book", (told := []).append).load()
    assert (book.pages[0].text, book.pages[0].picture) == ("A hen ran.", None)
    assert "damaged" in told[0]


def test_a_linked_picture_is_read_only_from_the_manuscripts_own_folder(imported, tmp_path):
    (tmp_path / "hen-pictures").mkdir()
    for name in ("photo.png", "hen-pictures/a.png"):
        (tmp_path / name).write_bytes(png())
    (tmp_path / "hen-pictures/link.png").symlink_to(tmp_path / "photo.png")
    addresses = [
        "photo.png",
        "hen-pictures/../photo.png",
        "hen-pictures/link.png",
        "hen-pictures/a.png",
    ]
    found = imported("\n##\n".join(f"![]({one}) A hen ran." for one in addresses), "hen.md")
    assert [len(found.pictures[page.id]) for page in found.book.pages] == [0, 0, 0, 1]


def test_among_pictures_with_words_one_without_is_a_page(imported):
    picture = '<p><img src="a.png"/></p>'
    body = f"{picture}<p>A hen ran.</p>{picture * 2}<p>She hid.</p>{picture}"
    found = imported(epub(body), "a.epub")
    pages = [(page.text, len(found.pictures[page.id])) for page in found.book.pages]
    assert pages == [("A hen ran.", 1), ("", 1), ("She hid.", 1), ("", 1)]


def test_what_an_epub_sets_round_its_story_is_no_page(imported):
    title = '<section epub:type="titlepage"><img src="t.svg" alt="The title page"/></section>'
    story = "<canvas>No canvas here.</canvas><p>A hen ran.</p>"
    imprint = '<div class="copyright-text"><img src="a.png"/><p>Free to share.</p></div>'
    found = imported(epub(title, story + imprint), "a.epub")
    assert [(page.text, found.pictures[page.id]) for page in found.book.pages] == [
        ("A hen ran.", [])
    ]
    assert found.book.credits == "Free to share."


def test_the_largest_of_several_bold_lines_is_the_title_and_a_dated_name_its_author(imported):
    sizes = {"Hen on a hill": 36, "Bo Li": 32, "3rd May 2020": 28}
    front = "".join(p(r(text, f'<b/><sz w:val="{size}"/>')) for text, size in sizes.items())
    book = imported(docx(front + p("A hen ran up the hill.")), "a.docx").book
    assert (book.title, book.author) == ("Hen on a hill", "Bo Li")
    assert [page.text for page in book.pages] == ["A hen ran up the hill."]


@pytest.mark.parametrize(("end", "cut"), [("steep", "  \n"), ("the", "\n\n")])
def test_a_break_typed_at_the_margin_does_not_cut_a_sentence(imported, end, cut):
    line = f"A hen ran {'on and on and ' * 7}up {end}"
    assert imported(f"{line}{cut}hill.", "a.md").book.pages[0].text == f"{line} hill."
