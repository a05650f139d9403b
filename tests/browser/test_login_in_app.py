import httpx2
from playwright.sync_api import expect

from fairycraft.book.model import Book, Page
from fairycraft.studio.shelf import shelve


def test_only_a_browser_that_had_the_link_gets_in_and_its_bookmarks_last(browser, app):
    book = shelve(Book(title="Hens", pages=[Page.of("A hen.")])).path.name
    bookmark = f"{app.address}/book?id={book}"
    with httpx2.Client(base_url=app.address, trust_env=False) as stranger:
        for path in ("/", "/config", f"/read?id={book}", "/images/a/picture/0.jpg", "/exports/a"):
            assert stranger.get(path).status_code == 401, path
        for path in ("upload", "component_server/", "queue/join"):
            assert stranger.post(f"/gradio_api/{path}", json={}).status_code == 401, path

    with browser.new_context() as context:
        page = context.new_page()
        page.goto(bookmark)
        expect(page.get_by_text("open the whole link")).to_be_visible()
        page.goto(app.link)
        expect(page.get_by_role("link", name="Hens")).to_be_visible()
        assert page.url == f"{app.address}/"
        app.kill()
        app.start()
        for address in (bookmark, f"{app.origin}/book?id={book}"):
            page.goto(address)
            expect(page.get_by_label("Page text")).to_have_text("A hen.")
