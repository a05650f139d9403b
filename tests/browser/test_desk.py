"""Typing on the spread: emphasis is kept, and the words stand where they will print."""

import pytest
from playwright.sync_api import expect
from test_app import click, saved_book, select

from fairycraft.book.model import Book, Page, Run
from fairycraft.studio.shelf import shelve

# For the editor and for the printed lines under it: where each visible letter is.
PLACES = """() => [".typed", ".typed-over"].map((selector) => {
  const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  const [range, places] = [new Range(), []];
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement.closest(".translation")) continue;
    for (const { index } of walker.currentNode.data.matchAll(/\\S/g)) {
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + 1);
      places.push(range.getBoundingClientRect().x, range.getBoundingClientRect().y);
    }
  }
  return places;
})"""
PASTE = """(area, kinds) => {
  const clipboardData = new DataTransfer();
  for (const [kind, content] of Object.entries(kinds)) clipboardData.setData(kind, content);
  area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


@pytest.fixture
def starters(no_language_model):
    pass


def open_book(page, app, *pages):
    folder = shelve(Book(title="Desk", age=4, layout="above", pages=pages))
    page.goto(f"{app.address}/book?id={folder.path.name}")
    expect(page.locator(".on-page")).to_be_visible()
    return page.get_by_label("Page text")


def saved(page):
    """The book's words, with each stretch's marks in brackets."""

    def marked(run):
        marks = "".join(f"{name} " for name in run.model_dump(exclude_defaults=True))[5:]
        return f"[{marks}{run.text}]" if marks else run.text

    return " | ".join("".join(map(marked, one.runs)) for one in saved_book(page).pages)


def test_emphasis_is_made_and_outlasts_every_kind_of_edit(page, app):
    runs = Run(text="A "), Run(text="huge", italic=True), Run(text=" drum.")
    text, keys = open_book(page, app, Page(runs=runs)), page.keyboard
    select(text, 4, 4)
    keys.type("uu")
    keys.press("End")
    keys.press("Enter")
    click(page, "Big")
    keys.type("BOOM")
    keys.press("Enter")
    keys.press("Control+b")
    input_method = page.context.new_cdp_session(page)
    for stage in ("y", "yama"):
        caret = {"selectionStart": len(stage), "selectionEnd": len(stage)}
        input_method.send("Input.imeSetComposition", {"text": stage, **caret})
    keys.insert_text("山🦊")
    keys.press("Backspace")
    typed = "A [italic huuuge] drum.\n[big BOOM]\n[bold 山]"
    assert saved(page) == typed

    select(text, 2, 9)
    keys.press("Control+x")
    keys.press("Control+Home")
    keys.press("Control+v")
    assert saved(page).startswith("[italic huuuge] A drum.")
    keys.press("Control+z")
    keys.press("Control+z")
    assert saved(page) == typed

    select(text, 5, 5)
    click(page, "Split")
    expect(page.get_by_role("button", name="Go to page 1")).to_be_attached()
    assert saved(page).startswith("A [italic huu] | [italic uge] drum.")
    click(page, "Undo")
    expect(text).to_contain_text("huuuge")
    assert saved(page) == typed

    select(text, 14, 21)
    html = '<b style="font-weight:400"> So <i>very loud</i>, <strong>&lt;b></strong></b>'
    text.evaluate(PASTE, {"text/plain": " So very loud, <b>", "text/html": html})
    assert saved(page) == "A [italic huuuge] drum. So [italic very loud], [bold <b>]"


def test_a_rewrite_keeps_the_emphasis_of_words_that_come_back(page):
    rewrite = """async ([runs, text, from, to]) => {
      const { lettersOf, machineLetters, runsOf } = await import("/app/marks.js");
      return runsOf(machineLetters(text, lettersOf(runs), from, to))
        .filter((run) => run.italic).map((run) => run.text);
    }"""
    runs = [{"text": "Hit the drum, "}, {"text": "the big one", "italic": True}, {"text": "."}]
    for text, start, end, italic in [
        ("Bang the drum now, the big one!", 0, 26, ["the big one"]),
        ("a huge thing", 14, 25, ["a huge thing"]),
        (" red", 21, 21, [" red"]),
        (" over there", 25, 25, []),
    ]:
        assert page.evaluate(rewrite, [runs, text, start, end]) == italic


def test_the_words_are_typed_where_they_print_and_the_page_is_arranged(page, app):
    verse = Run(text="She gave it a tap,\n  and a thump.\n\n"), Run(text="BOOM!", big=True)
    prose = Page.of("The fox ran down to the river, and there he sat to wait for the moon to rise.")
    arabic = Page.of("جلس الثعلب عند النهر ينتظر طلوع القمر، ثم نام حتى الصباح.")
    text = open_book(page, app, Page(runs=verse), prose.but(translation="El zorro."), arabic)
    for button, words in [("Page 3", "الثعلب"), ("Page 1", "BOOM"), ("Go to page 2", "fox")]:
        click(page, button)
        expect(text).to_contain_text(words)
        page.evaluate("document.fonts.ready")
        typed, printed = page.evaluate(PLACES)
        assert typed == pytest.approx(printed, abs=3), words  # half a row's last space

    page.get_by_label("Words alone").check()
    page.get_by_label("Art note").fill("A thin moon.")
    page.get_by_label("The words in a second language").fill("La luna.")
    expect(page.locator(".printed .translation")).to_have_text("La luna.")
    page.evaluate("scrollTo(0, 0)")
    page.locator(".desk .grip").hover()
    before = text.bounding_box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2, 0)
    page.mouse.up()
    expect(page.get_by_role("button", name="Put the words back")).to_be_visible()
    arranged = saved_book(page).pages[1]
    assert (arranged.layout, arranged.art_note) == ("words", "A thin moon.")
    assert arranged.text_frame.top == 0
    assert text.bounding_box()["y"] < before["y"] - 20
    click(page, "Undo")
    expect(page.get_by_role("button", name="Put the words back")).to_be_hidden()
    expect(page.locator(".printed .translation")).to_have_text("La luna.")

    page.set_viewport_size({"width": 390, "height": 700})
    expect(text).to_have_css("font-size", "18px")
    expect(page.locator(".printed").get_by_text("The fox ran")).to_be_visible()
