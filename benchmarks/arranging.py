"""How soon a change in the Arrange dialog shows: from its event to the end of the next frame."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import sleep
from urllib.parse import urljoin

import psutil
from playwright.sync_api import Locator, sync_playwright
from playwright.sync_api import Page as Tab
from tables import print_table

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.scene import Scene
from fairycraft.paths import data_folder
from fairycraft.progress import Progress
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.shelf import shelve
from fairycraft.studio.toolbox import Toolbox

KEYS = {"move": "ArrowLeft"}
TILES = {"Pose": ["run", "jump"], "Place": ["beach", "bakery"], "Add": ["balloon"]}
TIMED = """(target, key) => new Promise((resolve) => {
  const start = performance.now();
  const art = document.querySelector("dialog [data-part=art]").shadowRoot;
  const afterFrame = () => setTimeout(() => resolve(performance.now() - start));
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(afterFrame);
  }).observe(art, { subtree: true, childList: true, attributes: true });
  if (key) target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  else target.click();
})"""


def sample_book() -> BookFolder:
    cast = [
        Character(name="Mia", description="a girl in a red coat"),
        Character(name="Dad", description="a man with a beard"),
        Character(name="Fox", description="a fox", kind="animal"),
    ]
    action, things = "Mia waves to Dad", ["cake"]
    scene = Scene(characters=["Mia", "Dad"], action=action, place="garden", things=things)
    page = Page.of(f"{action}.").but(scene=scene, own_scene=True)
    folder = shelve(Book(title="Mia", cast=cast, pages=[page]))
    Illustrating(Toolbox(), folder, Progress(), seed=1).paint(page.id)
    return folder


def cpu_ms() -> float:
    """Of the app, the browser and its driver together."""
    spent = (one.cpu_times() for one in psutil.Process().children(recursive=True))
    return 1000 * sum(times.user + times.system for times in spent)


def measure(tab: Tab) -> dict[str, dict[str, float]]:
    def button(name: str) -> Locator:
        return tab.get_by_role("dialog").get_by_role("button", name=name, exact=True).first

    def timed(name: str, key: str | None = None) -> tuple[float, float]:
        target = button(name).element_handle()
        tab.get_by_role("dialog").get_by_text("Saved", exact=True).wait_for()
        sleep(1)  # thumbnails arrive
        before = cpu_ms()
        return target.evaluate(TIMED, key), cpu_ms() - before

    tab.get_by_role("button", name="Arrange").click()
    button("Mia").press("Enter")
    found = {change: [timed("Mia", key) for _ in range(3)] for change, key in KEYS.items()}
    for heading, tiles in TILES.items():
        button(heading).click()
        found[heading.lower()] = list(map(timed, tiles))
    return {
        change: {
            "median ms": round(median(wall for wall, _ in runs)),
            "slowest ms": round(max(wall for wall, _ in runs)),
            "median CPU ms": round(median(cpu for _, cpu in runs)),
        }
        for change, runs in found.items()
    }


def main() -> None:
    command = [sys.executable, Path(__file__).parents[1] / "app.py", "--no-browser"]
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        Path(home, "models").symlink_to(data_folder() / "models")
        os.environ["FAIRYCRAFT_HOME"] = home
        folder = sample_book()
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        tab = browser.new_page(viewport={"width": 1366, "height": 900})
        tab.set_default_timeout(120_000)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                tab.goto(re.findall(r"http://\S+", app.stdout.readline())[0])
                tab.goto(urljoin(tab.url, f"book?id={folder.path.name}"))
                results = measure(tab)
            finally:
                app.terminate()
    print_table("Change", results)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
