"""A seeded random walk through an open book in Chromium, checked against the disk at every step.

A fault is an edit that the disk lacks once the app says "Saved", a field that shows something
other than the disk holds, something of the writer's that went unasked, or a script error.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from math import dist
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urljoin

import psutil
from PIL import Image
from playwright.sync_api import Dialog, ElementHandle, sync_playwright
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import Page as Tab
from random_walk_oracle import (
    EMPHASES,
    TYPED_FOR_THE_BOOK,
    Key,
    all_words,
    letters,
    made_by_writer,
    shown_for,
)
from tables import print_table

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.language import is_tag
from fairycraft.book.model import COVER, Book, Page
from fairycraft.book.picture import Picture
from fairycraft.book.scene import Scene
from fairycraft.paths import data_folder
from fairycraft.studio.shelf import shelve

WORDS = ("fox", "Zoë", "🦊", "<b>", "${1+1}", "kite", "山", "o'clock")
TABS = {"Write": ".strip button", "Cast": ".cast h1", "Story": ".story form", "Print": ".print p"}
PATIENCE = 30  # seconds for the screen and the disk to agree
# The fields that a button may change, of one page or character. No other button may change any.
ALLOWED = {
    "Delete": ("text", "frame", "page.", "scene.", "picture."),
    "A correction": ("text",),
    "Split": ("text",),
    "Join": ("text", "frame", "page.", "scene.", "picture."),
    **{name.title(): ("text",) for name in EMPHASES},
    "Put the words back": ("frame",),
    "Plan from the page": ("page.prompt", "scene."),
    "Discard my": ("page.prompt", "scene."),
    "Erase it": ("picture.",),
    "Remove": ("character.",),
}
UNDONE = {
    "Write": ("text", "frame", "page.", "scene.", "picture.", "book.outline"),
    "Cast": ("character.",),
    "Story": ("frame", *(f"book.{name}" for name in TYPED_FOR_THE_BOOK)),
}
FOLLOWS = {"page.prompt": ("scene.",), "page.layout": ("frame",), "character.name": ("character.",)}
ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")
FIELDS = "[data-field]:not([type=hidden]), [data-part=text], .swatches"
NAME = "one => one.matches('.notes .row > :not(.quiet)') ? 'A correction' : one.textContent"
ARRANGING = (
    *(f".arrange-{part} button" for part in ("tabs", "options", "tools", "notes")),
    "[data-part=undo], [data-part=redo]",
)
THRIFTY = ["--disable-gpu", "--fake-vsync-rate=20"]  # drawing frames is most of the cost
STEPS_A_BOOK = 250  # by then the book is in shreds


class Screen(NamedTuple):
    """See `look` in random_walk.js."""

    status: str | None
    is_waiting: bool
    is_choosing: bool
    has_dialog: bool
    has_job: bool
    page: str
    fields: list[tuple[str, int, str]]
    boxes: dict[str, list[float]]


class Fault(Exception):
    pass


def sample_book() -> BookFolder:
    cast = [Character(name=name, description="a girl") for name in ("Mia", "Ada", "Noor")]
    folder = shelve(Book(title="Walk", author="Ann", notes="A walk.", cast=cast))
    pages = []
    for number in range(4):
        page = Page.of(f"Mia walks {number}.").but(scene=Scene(place="beach"), own_scene=True)
        file = folder.add_picture(Image.new("RGB", (64, 64), (60 * number, 90, 90)))
        pages.append(page.showing(Picture(file=file, request=None, label="Mine", alt="A beach")))
    folder.change(lambda book: book.but(pages=pages))
    return folder


class Walk:
    def __init__(self, tab: Tab, address: str) -> None:
        self.tab, self.address = tab, address
        self.tally: Counter[str] = Counter()
        self.errors: list[str] = []
        self.agreed = False  # to a question, in this step
        self.doing = ""
        tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
        tab.add_init_script(path=Path(__file__).with_suffix(".js"))
        tab.on("dialog", self._answer)
        tab.on("filechooser", lambda chooser: chooser.set_files([]))
        tab.on("pageerror", lambda error: self.errors.append(error.message))

    def run(self, steps: int, seed: int) -> None:
        """Through a new book. Raises `Fault` at the first one."""
        self.folder, self.dice = sample_book(), Random(seed)
        self.errors.clear()
        self.tab.context.set_offline(False)
        self.tab.goto(urljoin(self.address, f"book?id={self.folder.path.name}"))
        self._open("Write")
        moves = {
            self.edit: 10,
            self.press: 8,
            self.change_tab: 3,
            self.move_frame: 1,
            self.arrange: 0.3,
            self.reload: 0.1,
        }
        for step in range(1, steps + 1):
            [move] = self.dice.choices(list(moves), list(moves.values()))
            self.agreed, self.doing = False, move.__name__
            self.tally["step"] += 1
            before = self._made()
            try:
                allowed = move()
                self._settle()
                self._check_nothing_went(before, allowed)
                if self.errors:
                    raise Fault(self.errors[0])
            except (Fault, BrowserError) as fault:
                raise Fault(f"Seed {seed}, step {step}, {self.doing}: {fault}") from fault

    # Each move gives the beginnings of the names of the fields that it may change.

    def edit(self) -> tuple[str, ...]:
        if not (control := self._any(FIELDS, focus=True)):
            return self.change_tab()
        field, member, _ = control.evaluate("one => walk.read(one)")
        [mishap] = self.dice.choices(["", "offline", "reload", "turn"], [40, 4, 1, 4])
        self.doing = f"editing {field} {mishap}"
        page_id, cast = self._page(self.folder.load()).id, self.folder.load().cast
        if mishap == "offline":
            self.tab.context.set_offline(True)
        self._change(control)
        *_, typed = control.evaluate("one => walk.read(one)")
        self._suffer(mishap)
        self._until(self._unsaved)
        book = self.folder.load()
        saved = shown_for(book, book.page(page_id), field, member)
        is_refused = field == "character.name" and (
            not typed.strip() or any(one.answers_to(" ".join(typed.split())) for one in cast)
        )
        is_refused |= field.endswith("language") and not is_tag(typed.strip())
        is_planned = field == "page.prompt" and not typed.strip()
        is_followed = field == "text" and saved.startswith(typed)  # by a story being written
        if letters(saved) != letters(typed) and not (is_refused or is_planned or is_followed):
            raise Fault(f"“Saved”, but the disk has {saved!r} and not {typed!r}")
        return (field, *FOLLOWS.get(field, ()))

    def move_frame(self) -> tuple[str, ...]:
        if not self._any(".text-frame", focus=True):
            return self.change_tab()
        self.tally["frame"] += 1
        self.tab.keyboard.press(self.dice.choice(["", "Shift+"]) + self.dice.choice(ARROWS))
        self._until(self._unsaved)
        self._until(lambda _: self._misplaced_frame())
        return ("frame",)

    def arrange(self) -> tuple[str, ...]:
        if not self._any("button", "Arrange", focus=True):
            self._paint()
            if not self._any("button", "Arrange", focus=True):
                return self.change_tab()
        page_id = self._page(self.folder.load()).id if self.open_tab == "Write" else COVER
        self.tab.keyboard.press("Enter")
        self._until(lambda screen: self._unsaved(screen) if screen.has_dialog else "no dialog")
        for _ in range(self.dice.randint(1, 4)):
            self.tally["arrange"] += 1
            key = None
            if self.dice.random() < 0.5 and self._any(".arrange-boxes > button", focus=True):
                key = self.dice.choice([*ARROWS, "+", "-", "f", "p", "Delete"])
                self.tab.keyboard.press(key)
            elif button := self._any(f"dialog :is({self.dice.choice(ARRANGING)})"):
                key = button.evaluate("one => (one.click(), one.textContent)")
            self.doing += f" {key!r}"
            self._until(lambda screen: self._unsaved(screen) or self._misplaced(screen, page_id))
        self.tab.keyboard.press("Escape")
        return ("picture.",)

    def press(self) -> tuple[str, ...]:
        if not (button := self._any(".widget button:enabled:not([data-part=read])")):
            return self.change_tab()
        name, clicks = button.evaluate(NAME), self.dice.choice([1, 1, 2])
        self.doing, before = f"{clicks} clicks on {name!r}", self.folder.load()
        if point := button.evaluate("one => walk.reach(one)"):
            self.tab.mouse.click(*point, click_count=clicks)
            self.tally["double click" if clicks == 2 else "click"] += 1
        else:  # it has been redrawn, or the news lies over it
            self.tally["missed"] += 1
        screen = self._until(
            lambda screen: screen.is_waiting and not screen.has_job and "no answer"
        )
        if screen.has_dialog:
            self.tab.keyboard.press("Escape")
        if self.dice.random() < 0.7 and screen.has_job and (stop := self._any(".job button")):
            stop.evaluate("one => one.click()")
            self.tally["stop"] += 1
        self._await_jobs()
        after = self.folder.load()
        if name in ("Undo", "Redo"):
            return ("*", *UNDONE[self.open_tab])
        if name in ("Delete", "Split", "Join") and abs(len(after.pages) - len(before.pages)) > 1:
            raise Fault("it acted twice")
        if name in ("Split", "Join") and all_words(before) != all_words(after):
            raise Fault("the words changed")
        if name in ("Erase it", "Remove") and not self.agreed:
            return ()
        allowed = next((kinds for start, kinds in ALLOWED.items() if name.startswith(start)), ())
        return ("*", *allowed) if name == "Join" else allowed

    def change_tab(self) -> tuple[str, ...]:
        self.tally["tab"] += 1
        self._open(self.dice.choices(list(TABS), [5, 2, 2, 1])[0])
        return ()

    def reload(self) -> tuple[str, ...]:
        self.tally["reload"] += 1
        self.tab.reload()
        self._open("Write")
        return ()

    def _paint(self) -> None:
        if self._any(".desk [data-part=paint]", focus=True):
            self.tab.keyboard.press("Enter")
            self._await_jobs()

    def _await_jobs(self) -> None:
        self._until(lambda one: (one.has_job or one.is_waiting) and "a job goes on", patience=600)

    def _misplaced(self, screen: Screen, page_id: str) -> str | None:
        shown = dict(screen.boxes)
        for one in self.folder.load().page(page_id).composition.elements:
            saved = [one.pinned, 100 * max(one.area.left, 0), 100 * max(one.area.top, 0)]
            if one.id not in shown or dist(shown.pop(one.id), saved) > 0.1:
                return f"{one.what} is not shown as the disk has it"
        return next((f"{id_} is shown, and not on the disk" for id_ in shown), None)

    def _misplaced_frame(self) -> str | None:
        book, is_cover = self.folder.load(), self.open_tab == "Story"
        if not (book.cover if is_cover else self._page(book)).text_frame:
            return f"“Saved”, but the disk has no frame (cover: {is_cover})"
        return None

    def _change(self, control: ElementHandle) -> None:
        """Change the field that has the focus, in one of the ways that a writer can."""
        kind, word = control.evaluate("one => one.type"), self.dice.choice(WORDS)
        keys = self.tab.keyboard
        if kind == "fieldset":  # of swatches
            self.tally["swatch"] += 1
            self.dice.choice(control.query_selector_all("[type=radio]")).press("Space")
            return
        if kind in ("checkbox", "radio", "range", "select-one"):
            self.tally["choice"] += 1
            keys.press("Space" if kind in ("checkbox", "radio") else self.dice.choice(ARROWS[2:]))
            return
        ways = ["type", "paste", "delete", "cut", "input method"]
        way = self.dice.choice(ways if kind else [*ways, "emphasis", "emphasis", "line", "undo"])
        self.tally[way] += 1
        keys.press("Control+End")
        if way == "type":
            keys.type(f" {word}")
        elif way == "paste":
            self.tab.evaluate("word => navigator.clipboard.writeText(word)", f" {word}")
            keys.press("Control+v")
        elif way == "delete":
            keys.press("Backspace")
        elif way == "cut":
            keys.press("Control+Shift+ArrowLeft")
            keys.press("Control+x")
        elif way == "emphasis":
            keys.press("Control+Shift+ArrowLeft")
            keys.press(self.dice.choice(["Control+i", "Control+b", "Control+Shift+B"]))
        elif way in ("line", "undo"):
            keys.press("Enter" if way == "line" else "Control+z")
        else:
            keys.insert_text(word)

    def _suffer(self, mishap: str) -> None:
        if mishap == "reload":
            self.reload()
        elif mishap == "turn":
            self.change_tab()
        self.tab.evaluate("document.activeElement.blur()")
        if mishap == "offline":
            self.tally["offline"] += 1
            self.tab.wait_for_timeout(200)
            self.tab.context.set_offline(False)

    def _open(self, name: str) -> None:
        self.open_tab = name
        self.tab.locator(f"[role=tab]:text-is('{name}')").click()
        self.tab.locator(TABS[name]).first.wait_for()
        self._until(lambda screen: screen.is_waiting and "no answer")

    def _settle(self) -> None:
        def wrong(screen: Screen) -> str | None:
            if screen.has_dialog:
                return "a dialog stays open"
            return self._unsaved(screen) or next(self._differences(screen), None)

        self._until(wrong)

    def _unsaved(self, screen: Screen) -> str | None:
        if screen.is_choosing:
            return "the choices have not come"
        return None if screen.status == "Saved" else f"the app says {screen.status!r}"

    def _differences(self, screen: Screen) -> Iterator[str]:
        book = self.folder.load()
        for field, member, shown in screen.fields:
            if shown != (saved := shown_for(book, self._page(book), field, member)):
                yield f"{field} shows {shown!r}, and the disk has {saved!r}"

    def _check_nothing_went(self, before: dict[Key, str], allowed: tuple[str, ...]) -> None:
        """A "*" in `allowed` lets the change reach several pages."""
        after = self._made()
        gone = [key for key, value in before.items() if after.get(key) != value]
        owners = {owner for _, owner in gone}
        if unasked := [key for key in gone if not key[0].startswith(allowed)]:
            raise Fault(f"{unasked} changed unasked")
        if len(owners) > 1 and "*" not in allowed:
            raise Fault(f"it reached all of {sorted(owners)}")

    def _made(self) -> dict[Key, str]:
        return made_by_writer(self.folder.load(), self.folder)

    def _page(self, book: Book) -> Page:
        return next((page for page in book.pages if page.id == self.screen.page), book.pages[0])

    def _any(self, selector: str, text: str = "", focus: bool = False) -> ElementHandle | None:
        choice = [selector, self.dice.random(), text, focus]
        return self.tab.evaluate_handle("choice => walk.pick(...choice)", choice).as_element()

    def _until(self, wrong: Callable[[Screen], object], patience: float = 0) -> Screen:
        deadline = time.monotonic() + max(patience, PATIENCE)
        while True:
            self.screen = Screen(**self.tab.evaluate("walk.look()"))
            if not (found := wrong(self.screen)):
                return self.screen
            if time.monotonic() > deadline:
                raise Fault(found)
            time.sleep(0.1)

    def _answer(self, dialog: Dialog) -> None:
        self.agreed = self.dice.random() < 0.5
        (dialog.accept if self.agreed else dialog.dismiss)()


def clocks() -> tuple[float, float]:
    """Seconds on the wall, and of CPU in the walk, the browser and the app together."""
    own = psutil.Process()
    return time.monotonic(), sum(sum(one.cpu_times()[:4]) for one in (own, *own.children(True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    command = [sys.executable, Path(__file__).parents[1] / "app.py", "--no-browser", "--seed", "0"]
    faults, a_step = [], {}
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        for name in ("models", "models.toml"):  # the models are borrowed; no book is
            if (data_folder() / name).exists():
                Path(home, name).symlink_to(data_folder() / name)
        os.environ["FAIRYCRAFT_HOME"] = home
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=THRIFTY)
        tab = browser.new_page(viewport={"width": 1366, "height": 900}, device_scale_factor=0.5)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                tab.goto(re.findall(r"http://\S+", app.stdout.readline())[0])
                walk, started = Walk(tab, tab.url), clocks()
                for seed in count(options.seed):
                    if not (left := options.steps - walk.tally["step"]):
                        break
                    try:
                        walk.run(min(left, STEPS_A_BOOK), seed)
                    except Fault as fault:
                        faults.append(str(fault))
                        print(fault, file=sys.stderr)
                    print(f"{walk.tally['step']} steps", file=sys.stderr)
                for name, start, end in zip(("wall_s", "cpu_s"), started, clocks(), strict=True):
                    a_step[name] = round((end - start) / options.steps, 2)
            finally:
                app.terminate()
    print_table("Move", {move: {"times": times} for move, times in sorted(walk.tally.items())})
    print(json.dumps({"steps": options.steps, **a_step, "moves": walk.tally, "faults": faults}))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
