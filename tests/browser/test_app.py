import re
from itertools import pairwise

from PIL import Image, ImageChops
from playwright.sync_api import expect
from pypdf import PdfReader

from fairycraft.book.model import Run
from fairycraft.studio import characters
from fairycraft.studio.shelf import shelved

OPENING = "A girl called Mia met a fox by the river."
SPREAD_PIXELS = 1448  # across the collage of a first page, which is a spread
RANKED = "button.suggestion:has(meter)"


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def start_book(page, title, words):
    page.get_by_label("Title").fill(title)
    click(page, "Start writing")
    text = page.get_by_label("Page text")
    text.click()
    page.keyboard.type(words)
    return text


def select(text, start, end):
    script = """async (area, offsets) => {
      const { pointAt } = await import("/app/lines.js");
      area.focus();
      getSelection().setBaseAndExtent(...offsets.flatMap((offset) => pointAt(area, offset)));
    }"""
    text.evaluate(script, [start, end])


def choose_file(page, button, file):
    with page.expect_file_chooser() as chooser:
        click(page, button)
    chooser.value.set_files(file)


def lock_mia(page, photo):
    page.get_by_label("A new character's name").fill("Mia")
    click(page, "Add")
    choose_file(page, "Lock from photos", photo)


def drag_over_picture(page):
    sheet = page.locator("dialog canvas").bounding_box()
    page.mouse.move(sheet["x"] + sheet["width"] / 4, sheet["y"] + sheet["height"] / 4)
    page.mouse.down()
    page.mouse.move(sheet["x"] + sheet["width"] / 2, sheet["y"] + sheet["height"] / 2, steps=4)
    page.mouse.up()
    click(page, "Use this")


def saved_book(page):
    expect(page.locator("[data-part=saved]")).to_have_text("Saved")
    return shelved()[0].load()


def test_cowrite_lock_paint_repaint_reload_and_export(story_model, page, photo, home):
    text = start_book(page, "Mia and the Fox", OPENING)
    click(page, "Suggest")
    suggestions = page.locator(RANKED)
    expect(suggestions).to_have_count(3)
    for feature in ("Readability", "Diversity", "Coherence"):
        expect(suggestions.first.get_by_role("meter", name=feature)).to_be_visible()
    taken = suggestions.nth(1).locator(".words").text_content()
    suggestions.nth(1).click()
    page.keyboard.type(" Mia smiled.")
    whole = f"{OPENING} {taken} Mia smiled."
    expect(text).to_have_text(whole)

    tab(page, "Cast")
    lock_mia(page, photo)
    expect(page.get_by_alt_text("Locked likeness")).to_be_visible()
    expect(page.get_by_alt_text("As painted")).to_be_visible()
    assert not list(home.rglob("portrait.jpg"))

    tab(page, "Write")
    click(page, "Paint this page")
    expect(page.get_by_label("Picture prompt")).to_have_value(re.compile("girl"))
    expect(page.locator("figcaption")).to_contain_text("Collage")
    first = page.locator("figure img").get_attribute("src")
    click(page, "Paint again")
    expect(page.locator(".alternatives button")).to_have_count(2)
    expect(page.locator("figure img")).not_to_have_attribute("src", first)
    click(page, "Picture 1")
    expect(page.locator("figure img")).to_have_attribute("src", first)

    page.reload()
    expect(text).to_have_text(whole)
    expect(page.locator(".typed mark")).to_have_text(taken)
    expect(page.locator("figure img")).to_have_attribute("src", first)
    expect(page.locator("figure img")).to_have_js_property("naturalWidth", SPREAD_PIXELS)
    assert saved_book(page).pages[0].picture.request.figures[0].lock.seen.skin

    tab(page, "Print")
    click(page, "Make the PDF")
    with page.expect_download() as download:
        page.locator("a[download='mia-and-the-fox.pdf']").click()
    printed = PdfReader(download.value.path()).pages[2]
    plain = str.maketrans("“”‘’", "\"\"''", " \n")  # print curls the quotes
    assert whole.translate(plain) in printed.extract_text().translate(plain)
    assert len(printed.images) == 1


def test_a_pause_in_typing_asks_ahead_for_just_what_the_click_will_ask(page):
    def asking(name):
        signs = f'"fn_name":"{name}"', '"amount":"ending"'
        return page.expect_request(lambda sent: all(one in (sent.post_data or "") for one in signs))

    start_book(page, "Ahead", OPENING)
    saved_book(page)
    page.get_by_label("What should happen").fill("a storm comes")
    with asking("think_ahead") as ahead:
        page.get_by_label("How much to suggest").select_option("ending")
    expect(page.locator(".job:visible")).to_have_count(0)
    with asking("suggest") as asked:
        click(page, "Suggest")
    assert asked.value.post_data_json["data"] == ahead.value.post_data_json["data"] | {
        "quick": False
    }
    expect(page.locator("button.suggestion").first).to_be_visible()


def test_a_missing_picture_is_named_as_such_and_painted_again(page):
    start_book(page, "Gone", OPENING)
    click(page, "Paint this page")
    expect(page.locator("figure img")).to_be_visible()
    [folder] = shelved()
    folder.picture(folder.load().pages[0].picture.file).unlink()
    expect(page.locator("figure")).to_contain_text("missing or damaged")
    click(page, "Paint all")
    expect(page.locator("figure img")).to_have_js_property("naturalWidth", SPREAD_PIXELS)


def test_a_plan_is_changed_field_by_field_and_painted_as_changed(page):
    start_book(page, "Plan", OPENING)
    characters.edit(shelved()[0], "Owl", description="a grey owl", kind="animal")
    page.get_by_text("Change the plan").click()
    page.get_by_label("Owl", exact=True).check()
    page.get_by_label("What happens", exact=True).fill("Owl flies")
    page.get_by_label("Where", exact=True).fill("beach")
    page.get_by_label("Things, with commas").fill("kite, ball,")
    page.get_by_role("combobox", name="Time").select_option("night")
    prompt = "a grey owl flies, kite, ball, setting: beach, at night"
    expect(page.get_by_label("Picture prompt")).to_have_value(prompt)
    click(page, "Paint this page")
    expect(page.locator("figure img")).to_be_visible()
    assert prompt in saved_book(page).pages[0].picture.request.prompt


def test_machine_words_stay_marked_through_edits_undo_and_rewrites(story_model, page):
    text = start_book(page, "Marks", OPENING)
    page.keyboard.press("Control+Shift+Enter")
    taken = " " + page.locator(f"{RANKED} .words").first.text_content()
    page.keyboard.press("Alt+1")
    page.keyboard.press("Control+z")
    expect(text).to_have_text(OPENING)
    page.keyboard.press("Control+Shift+z")
    page.keyboard.press("ArrowLeft")
    page.keyboard.insert_text("🦊")
    page.keyboard.press("Control+Home")
    page.keyboard.type("Hi. ")
    assert saved_book(page).pages[0].runs == (
        Run(text=f"Hi. {OPENING}"),
        Run(text=taken[:-1], machine=True),
        Run(text="🦊"),
        Run(text=taken[-1], machine=True),
    )

    select(text, 4, 4 + len(OPENING))
    click(page, "More vivid")
    vivid = page.locator(f"{RANKED} .words").first.text_content()
    page.locator(RANKED).first.click()
    assert saved_book(page).pages[0].runs[:2] == (
        Run(text="Hi. "),
        Run(text=vivid + taken[:-1], machine=True),
    )


def test_no_word_is_lost_to_a_paint_job_a_reload_or_a_crash(page, app):
    odd = " <script>alert(1)</script> ${1+1} {{value}} C:\\new"
    text = start_book(page, "${1+1} <b>", OPENING)
    click(page, "Paint this page")
    text.press("Control+End")
    page.keyboard.type(odd)
    page.reload()
    expect(text).to_have_text(OPENING + odd)
    expect(page.get_by_role("heading", level=1)).to_have_text("${1+1} <b>")
    assert saved_book(page).pages[0].text == OPENING + odd

    app.kill()
    text.press("Control+End")
    page.keyboard.type(" Still here.")
    expect(page.get_by_role("alert").filter(has_text="not answering")).to_be_visible()
    app.start()
    assert saved_book(page).pages[0].text == f"{OPENING}{odd} Still here."


def test_a_whole_story_is_written_until_the_writer_takes_over(story_model, page):
    click(page, "Surprise me")
    page.get_by_label("ending on page").fill("4")
    click(page, "Outline it first")
    outline = page.get_by_label("A line for each page")
    expect(outline).to_have_value(re.compile(r"\n4\. \w"))
    outline.fill(re.sub(r"4\. .*", "4. They all eat plums.", outline.input_value()))
    click(page, "Write the whole story")
    expect(page.locator(".strip [aria-current]:not(:first-child)")).to_be_visible()
    page.keyboard.type(" My turn.")
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    book = saved_book(page)
    assert len(book.pages) < book.outline.pages
    assert [beat.machine for beat in book.outline.beats] == [True, True, True, False]
    assert Run(text=" My turn.") in [run for one in book.pages for run in one.runs[1:]]


def test_pasted_story_settings_and_cast_edits_are_saved(story_model, page):
    tab(page, "Bring a story")
    click(page, "Make it a book")
    expect(page.locator(".toast-body.error")).to_be_visible()
    page.get_by_label("Or paste the story").fill(f"The River\n\n{OPENING}\n##\nThe fox swam away.")
    click(page, "Make it a book")
    click(page, "Make the book")
    expect(page.get_by_label("Page text")).to_have_text(OPENING)
    tab(page, "Story")
    expect(page.get_by_label("Title", exact=True)).to_have_value("The River")
    page.get_by_label("Author").press_sequentially("Zoë Quick-Typist")
    page.get_by_text("What counts").click()
    page.get_by_role("slider", name="Warmth").fill("7")
    page.get_by_role("slider", name="Reader's age").press("ArrowRight")
    page.get_by_role("slider", name="Simplicity").press("End")
    page.get_by_label("Or a style").fill("wax crayon, bold")
    page.get_by_label("Page shape").select_option("portrait")
    tab(page, "Cast")
    click(page, "Find the characters in the story")
    page.get_by_role("form", name="Fox").get_by_label("Looks like").fill("a white fox")
    tab(page, "Write")
    click(page, "Plan from the page")
    expect(page.get_by_label("Picture prompt")).to_have_value(re.compile("a white fox"))
    book = saved_book(page)
    assert (book.author, book.age, book.shape, len(book.pages)) == (
        "Zoë Quick-Typist",
        7,
        "portrait",
        2,
    )
    assert book.style == "wax crayon, bold"
    assert book.weights == {"sentiment": 7, "simplicity": 10}


def test_a_face_is_picked_from_a_group_and_the_character_reused(page, app, photo, tmp_path):
    alone = Image.open(photo)
    group = Image.new("RGB", (2 * alone.width, alone.height))
    group.paste(alone)
    group.paste(alone.convert("L"), (alone.width, 0))
    group.save(tmp_path / "group.png")
    start_book(page, "First", OPENING)
    tab(page, "Cast")
    lock_mia(page, tmp_path / "group.png")
    faces = page.locator("dialog .face")
    expect(faces).to_have_count(2)
    max(faces.all(), key=lambda face: face.bounding_box()["x"]).click()
    expect(page.get_by_text("It is not in colour")).to_be_visible()
    expect(page.get_by_alt_text("As painted")).to_be_visible()

    page.goto(app.address)
    start_book(page, "Second", "")
    tab(page, "Cast")
    click(page, "Bring from another book")
    expect(page.get_by_alt_text("As painted")).to_have_js_property("naturalWidth", 1024)


def test_own_pictures_are_found_uploaded_and_restyled(page, photo, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    for name, colour in [
        ("fox-by-the-river", "red"),
        ("rocket", "blue"),
        ("cake", "pink"),
        ("bus", "grey"),
    ]:
        Image.new("RGB", (90, 60), colour).save(mine / f"{name}.png")
    start_book(page, "Mine", OPENING)
    page.get_by_text("More for this picture").click()
    page.get_by_label("A folder of your pictures").fill(str(mine))
    click(page, "Find the best three")
    expect(page.locator(".matches img")).to_have_count(3)
    expect(page.locator(".matches img").first).to_have_attribute("alt", "fox-by-the-river.png")
    page.locator(".matches button").first.click()
    expect(page.locator("figure img")).to_have_js_property("naturalWidth", 90)
    choose_file(page, "Use my own picture", photo)
    expect(page.locator("figure img")).to_have_js_property("naturalWidth", 512)
    click(page, "Bring it into the book's look")
    expect(page.locator("figcaption")).to_contain_text("Your picture, reworked")
    expect(page.locator(".alternatives button")).to_have_count(3)


def test_a_brushed_part_and_a_boxed_character_are_repainted(tiny, page, photo):
    start_book(page, "Brush", OPENING)
    characters.edit(shelved()[0], "Mia", description="a girl")
    page.get_by_text("More for this picture").click()
    choose_file(page, "Use my own picture", photo)
    click(page, "Repaint a part")
    drag_over_picture(page)
    expect(page.locator(".alternatives button")).to_have_count(2)
    click(page, "Lock a character from it")
    drag_over_picture(page)
    click(page, "Show where a locked character is")
    drag_over_picture(page)
    expect(page.locator(".alternatives button")).to_have_count(3)
    [folder] = shelved()
    pictures = [Image.open(folder.picture(one.file)) for one in folder.load().pages[0].pictures]
    for before, after in pairwise(pictures):
        left, top, right, bottom = ImageChops.difference(before, after).getbbox()
        assert 64 < left < 192 < right < 320
        assert 48 < top < 192 < bottom < 320


def test_two_tabs_on_one_book_follow_each_other_and_lose_nothing(page):
    text = start_book(page, "Two", OPENING)
    saved_book(page)
    other = page.context.new_page()
    other.goto(page.url)
    other_text = other.get_by_label("Page text")
    expect(other_text).to_have_text(OPENING)
    other.route("**/component_server/**", lambda route: route.abort())  # asleep, so out of date
    expect(other.get_by_text("not answering")).to_be_visible()
    text.fill("The first tab's words.")
    saved_book(page)
    other_text.fill("The second tab's words.")
    other.unroute_all()
    expect(page.get_by_role("button", name="Page 2")).to_be_visible()
    assert [one.text for one in saved_book(other).pages] == [
        "The first tab's words.",
        "The second tab's words.",
    ]


def test_pages_are_split_moved_deleted_and_brought_back(page, app):
    text = start_book(page, "Pages", "One. Two.")
    select(text, 4, 4)
    click(page, "Split")
    expect(text).to_have_text("Two.")
    click(page, "Move this page earlier")
    click(page, "Delete")
    expect(text).to_have_text("One.")
    click(page, "Undo")
    expect(text).to_have_text("Two.")
    click(page, "Join")
    expect(text.locator("div")).to_have_text(["Two.", "", "One."])

    page.goto(app.address)
    click(page, "Copy Pages")
    page.once("dialog", lambda dialog: dialog.accept("Leaves"))
    click(page, "Rename Pages (copy)")
    click(page, "Delete Leaves")
    expect(page.locator(".book")).to_have_count(1)
    click(page, "Undo")
    expect(page.locator(".book strong")).to_have_text(["Leaves", "Pages"])
