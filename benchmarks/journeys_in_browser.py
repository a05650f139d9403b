"""The browser's half of journeys.py: from a click to the frame that shows its result."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urljoin

from playwright.sync_api import Page, sync_playwright

RUNS = 5
PAUSE_MS = 3000  # a writer thinking

EMPTY_APP = """
import gradio as gr
with gr.Blocks(analytics_enabled=False) as app:
    gr.Button("Start writing")
print(app.launch(quiet=True, ssr_mode=False, prevent_thread_lock=True)[1], flush=True)
app.block_thread()
"""
# Timed inside the page, so that the driver's own round trips do not count.
STOPWATCH = """async () => {{
  const part = (name) => document.querySelector(`.desk [data-part=${{name}}]`);
  const count = (selector) => document.querySelectorAll(selector).length;
  const before = {watched};
  const started = performance.now();
  {action};
  while (!({done})) {{
    if (part("problem").textContent) throw new Error(part("problem").textContent);
    await new Promise((resume) => setTimeout(resume, 2));
  }}
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}}"""
SUGGESTED = 'count("button.suggestion:has(meter)")'


@contextmanager
def _tab() -> Iterator[Page]:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab = browser.new_page(viewport={"width": 1366, "height": 900})
        tab.set_default_timeout(600_000)
        yield tab


@contextmanager
def _serving(command: Sequence[str]) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            yield re.findall(r"http://\S+", app.stdout.readline())[0]
        finally:
            app.terminate()


def start_times(fairycraft: Sequence[str]) -> dict[str, dict[str, float]]:
    """From the command to a first page that can be used."""
    apps = {
        "empty_s": ([sys.executable, "-c", EMPTY_APP], "button:text('Start writing')"),
        "fairycraft_s": ([*fairycraft, "--no-browser"], ".shelf .book"),
    }

    def start(command: Sequence[str], ready: str) -> float:
        started = perf_counter()
        with _serving(command) as link:
            tab.goto(link)
            _wait(tab, ready)
            took = perf_counter() - started
            tab.goto("about:blank")
        return took

    with _tab() as tab:
        rounds = [{name: start(*app) for name, app in apps.items()} for _ in range(RUNS)]
    took = {name: median(one[name] for one in rounds) for name in apps}
    return {"usable": took | {"ratio": took["fairycraft_s"] / took["empty_s"]}}


def in_browser(
    fairycraft: Sequence[str], sizes: Sequence[int], photo: Path
) -> dict[str, dict[str, float]]:
    times: dict[str, dict[str, list[float]]] = {}
    with _tab() as tab, _serving([*fairycraft, "--no-browser", "--seed", "0"]) as link:
        tab.goto(link)  # for its cookie
        shelf = tab.url
        for pages in sizes:
            for label, took in _sitting(tab, urljoin(shelf, f"book?id={pages}"), pages, photo):
                times.setdefault(label, {}).setdefault(f"{pages} pages", []).append(took)
    return {label: {size: median(row[size]) for size in row} for label, row in times.items()}


def _sitting(tab: Page, book: str, pages: int, photo: Path) -> Iterator[tuple[str, float]]:
    started = perf_counter()

    def since_start(selector: str) -> float:
        _wait(tab, selector)
        return 1000 * (perf_counter() - started)

    tab.goto(book)
    yield "open the book", since_start(".desk .printed img")
    tab.wait_for_timeout(PAUSE_MS)
    yield from _at_the_desk(tab, pages)

    for name, ready in (("Cast", ".member"), ("Story", "text=Author"), ("Print", "iframe")):
        started = perf_counter()
        tab.get_by_role("tab", name=name, exact=True).dispatch_event("click")
        yield f"the {name} tab", since_start(ready)
    started = perf_counter()
    tab.get_by_role("button", name="Make the PDF").dispatch_event("click")
    yield "make the PDF", since_start("a[download$=pdf]")

    tab.get_by_role("tab", name="Cast").click()
    tab.get_by_label("A new character's name").fill("Mia")
    tab.get_by_role("button", name="Add", exact=True).click()
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("form", name="Mia").get_by_role("button", name="Lock from photos").click()
    started = perf_counter()
    chooser.value.set_files(photo)
    yield "lock and preview", since_start("form[aria-label=Mia] img[alt='As painted']")

    started = perf_counter()
    tab.goto(book.replace("/book", "/read"))
    yield "open the reader", since_start("#place:not(:empty)")


def _at_the_desk(tab: Page, pages: int) -> Iterator[tuple[str, float]]:
    def until(action: str, done: str, watched: str = "null") -> float:
        return tab.evaluate(STOPWATCH.format(action=action, done=done, watched=watched))

    def until_changed(action: str, watched: str) -> float:
        return until(action, f"{watched} !== before", watched)

    def type_on(text: str) -> None:
        tab.get_by_label("Page text").press("Control+End")
        tab.keyboard.insert_text(text)

    for run in range(RUNS):
        tile = f'part("strip").children[{pages - 1 - run % 2}]'
        yield "turn the page", until_changed(f"{tile}.click()", 'part("text").textContent')
    for run in range(RUNS):
        type_on(f" The king counted {run + 2} sheep.")
        yield "save", until('part("text").blur()', 'part("saved").textContent === "Saved"')
        tab.wait_for_timeout(PAUSE_MS * (1 if run else 3))  # the first loads the writer
        yield "suggest, after a pause", until('part("suggest").click()', SUGGESTED)
    for run in range(RUNS):
        type_on(f" The queen baked {run + 2} pies.")
        yield "suggest, with no pause", until('part("suggest").click()', SUGGESTED)
        yield "suggest quickly", until('part("quick").click()', SUGGESTED)
    tab.get_by_label("Page text").press("Control+End")
    tab.evaluate('getSelection().modify("extend", "backward", "sentence")')
    for _ in range(RUNS):
        yield "rewrite", until('part("rewrites").children[3].click()', SUGGESTED)
    picture = 'part("picture").firstChild.src'
    for run in range(RUNS):
        type_on(f" The king rode past {run + 2} trees.")
        yield "paint a changed page", until_changed('part("paint").click()', picture)
        yield "paint again", until_changed('part("paint").click()', picture)
    tab.wait_for_timeout(PAUSE_MS)
    for _ in range(RUNS):
        yield "add a page", until_changed('part("add").click()', 'count(".strip > *")')
        yield "undo", until_changed('part("undo").click()', 'count(".strip > *")')


def _wait(tab: Page, selector: str) -> None:
    """Playwright's own waiting looks ever more seldom, which would be counted."""
    while not tab.locator(selector).first.is_visible():
        tab.wait_for_timeout(15)
