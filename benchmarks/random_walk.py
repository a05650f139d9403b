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
from math import dist
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

import psutil
from PIL import Image
from playwright.sync_api import Dialog, Locator, sync_playwright
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import Page as Tab
from playwright.sync_api import TimeoutError as Unreachable
from random_walk_oracle import EMPHASES, Key, all_words, letters, made_by_writer, shown_for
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
PATIENCE = 10  # seconds for the screen and the disk to agree
# The fields that a button may change, of one page or character. No other button may change any.
ALLOWED = {
    "Delete": ("text", "frame", "page.", "scene.", "picture."),
    "Split": ("text",),
    "Join": ("text", "frame", "page.", "scene.", "picture."),
    **{name.title(): ("text",) for name in EMPHASES},
    "Put the words back": ("frame",),
    "Plan from the page": ("page.prompt", "scene."),
    "Discard my": ("page.prompt", "scene."),
    "Erase it": ("picture.",),
    "Remove": ("character.",),
}
FOLLOWS = {"page.prompt": ("scene.",), "page.layout": ("frame",), "character.name": ("character.",)}
ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")
ARRANGING = (
    *(f".arrange-{part} button" for part in ("tabs", "options", "tools", "notes")),
    "[data-part=undo], [data-part=redo]",
)
# The page's words are a line to an element, and each emphasised letter is followed by a digit.
VALUE = """(control) => control.isContentEditable
  ? [...control.children].map((line) => [...line.children].map((run) => {
      const bits = ["big", "bold", "italic"].map((name) => +run.classList.contains(name));
      return run.textContent.replace(/\\S/gu, `$&${" ₁₂₃₄₅₆₇"[parseInt(bits.join(""), 2)].trim()}`);
    }).join("")).join("\\n")
  : control.type === "radio" ? control.closest(".layouts").querySelector(":checked").value
  : control.type === "checkbox" ? String(control.checked) : control.value"""
# Every field that can be seen, with whose it is and what it shows.
SCREEN = f"""() => [...document.querySelectorAll("[data-field], [data-part=text]")]
  .filter((one) => (one.type === "hidden" ? one.parentElement : one).checkVisibility())
  .map((control) => [
    control.dataset.field ?? "text",
    [...document.querySelectorAll(".member")].indexOf(control.closest(".member")),
    ({VALUE})(control),
  ])"""

# What the Arrange dialog shows of each thing, with its edges in hundredths of the picture.
BOXES = """() => Object.fromEntries([...document.querySelectorAll(".arrange-boxes > button")].map(
  ({ value, style, classList }) =>
    [value, [+classList.contains("pinned"), parseFloat(style.left), parseFloat(style.top)]]))"""
MEMBER = "one => [...document.querySelectorAll('.member')].indexOf(one.closest('.member'))"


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
    def __init__(self, tab: Tab, folder: BookFolder, seed: int) -> None:
        self.tab, self.folder, self.dice = tab, folder, Random(seed)
        self.tally: Counter[str] = Counter()
        self.errors: list[str] = []
        self.agreed = False  # to a question, in this step
        self.doing = ""
        tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
        tab.on("dialog", self._answer)
        tab.on("filechooser", lambda chooser: chooser.set_files([]))
        tab.on("pageerror", lambda error: self.errors.append(error.message))

    def run(self, steps: int) -> None:
        """Raises `Fault` at the first one."""
        self._open("Write")
        moves = {
            self.edit: 10,
            self.press: 8,
            self.change_tab: 3,
            self.move_frame: 1,
            self.arrange: 1,
            self.reload: 0.3,
        }
        for step in range(1, steps + 1):
            [move] = self.dice.choices(list(moves), list(moves.values()))
            self.agreed, self.doing = False, move.__name__
            before = self._made()
            try:
                allowed = move()
                self._settle()
                self._check_nothing_went(before, allowed)
                if self.errors:
                    raise Fault(self.errors[0])
            except (Fault, Unreachable) as fault:
                raise Fault(f"Step {step}, {self.doing}: {fault}") from fault

    # Each move gives the beginnings of the names of the fields that it may change.

    def edit(self) -> tuple[str, ...]:
        control = self._any(":is([data-field], [data-part=text], .swatches):visible")
        if not control:
            return self.change_tab()
        field = control.evaluate(
            "one => (one.querySelector('[data-field]') ?? one).dataset.field ?? 'text'"
        )
        member = control.evaluate(MEMBER)
        [mishap] = self.dice.choices(["", "offline", "reload", "turn"], [20, 2, 1, 2])
        self.doing = f"editing {field} {mishap}"
        page_id, cast = self._page(self.folder.load()).id, self.folder.load().cast
        self.tab.context.set_offline(mishap == "offline")
        typed = self._change(control)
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
        if not (frame := self._any(".text-frame:visible")):
            return self.change_tab()
        self.tally["frame"] += 1
        is_cover = frame.evaluate("one => Boolean(one.closest('.cover'))")
        place = frame.get_attribute("style")
        frame.press(self.dice.choice(["", "Shift+"]) + self.dice.choice(ARROWS))
        self._until(self._unsaved)
        book = self.folder.load()
        if not (book.cover if is_cover else self._page(book)).text_frame:
            raise Fault(f"“Saved”, but the disk has no frame at {place} (cover: {is_cover})")
        return ("frame",)

    def arrange(self) -> tuple[str, ...]:
        if not (self._any("button:text-is('Arrange'):visible") or self._paint()):
            return self.change_tab()
        self.tab.locator("button:text-is('Arrange'):visible").press("Enter")
        self._until(self._unsaved_arrangement)
        page_id = self._page(self.folder.load()).id if self._any(".desk:visible") else COVER
        for _ in range(self.dice.randint(1, 4)):
            self.tally["arrange"] += 1
            box = self._any(".arrange-boxes > button")
            key = None
            if box and self.dice.random() < 0.5:
                box.press(key := self.dice.choice([*ARROWS, "+", "-", "f", "p", "Delete"]))
            elif button := self._any(f"dialog :is({self.dice.choice(ARRANGING)}):visible"):
                key = button.text_content()
                button.dispatch_event("click")
            self.doing += f" {key!r}"
            self._until(self._unsaved_arrangement)
        self._until(lambda: next(self._misplaced(page_id), None))
        self.tab.keyboard.press("Escape")
        self.tab.locator("dialog").wait_for(state="detached")
        return ("picture.",)

    def press(self) -> tuple[str, ...]:
        button = self._any(".widget button:visible:enabled:not([data-part=read])")
        if not button:
            return self.change_tab()
        button = button.element_handle()  # a locator would follow its index to a new neighbour
        name, clicks = button.evaluate("one => one.textContent"), self.dice.choice([1, 1, 2])
        self.doing, before = f"{clicks} clicks on {name!r}", self.folder.load()
        try:
            button.click(click_count=clicks, timeout=1000)
        except BrowserError:  # it has been redrawn, its job has ended, or the news lies over it
            self.tally["missed"] += 1
        self.tally["double click" if clicks == 2 else "click"] += 1
        self.tab.wait_for_timeout(250)
        if self.tab.locator("dialog").count():
            self.tab.keyboard.press("Escape")
        if (stop := self._any(".job button:visible")) and self.dice.random() < 0.7:
            stop.dispatch_event("click")
            self.tally["stop"] += 1
        self._await_jobs()
        self._settle()
        after = self.folder.load()
        if name in ("Undo", "Redo"):
            return ("*", "text", "frame", "page.", "scene.", "picture.")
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

    def _paint(self) -> bool:
        """Whether the open page then has a picture that can be arranged."""
        if not (button := self._any(".desk [data-part=paint]:visible")):
            return False
        with self.tab.expect_response(lambda reply: '"paint"' in (reply.request.post_data or "")):
            button.press("Enter")
        self.tab.wait_for_timeout(250)
        self._await_jobs()
        return bool(self._page(self.folder.load()).composition)

    def _await_jobs(self) -> None:
        self._until(lambda: self._any(".job:visible") and "a job goes on", patience=600)

    def _unsaved_arrangement(self) -> str | None:
        is_busy = self.tab.locator("dialog [aria-busy=true]").count()
        return "the choices have not come" if is_busy else self._unsaved("dialog")

    def _misplaced(self, page_id: str) -> Iterator[str]:
        shown = self.tab.evaluate(BOXES)
        for one in self.folder.load().page(page_id).composition.elements:
            saved = [one.pinned, 100 * max(one.area.left, 0), 100 * max(one.area.top, 0)]
            if one.id not in shown or dist(shown.pop(one.id), saved) > 0.1:
                yield f"{one.what} is not shown as the disk has it"
        yield from (f"{id_} is shown, and not on the disk" for id_ in shown)

    def _change(self, control: Locator) -> str:
        """Change a field in one of the ways that a writer can, and give what it then shows."""
        kind, word = control.evaluate("one => one.type"), self.dice.choice(WORDS)
        keys = self.tab.keyboard
        if kind == "fieldset":  # of swatches
            self.tally["swatch"] += 1
            self.dice.choice(control.get_by_role("radio").all()).press("Space")
            return control.locator("[data-field]").input_value()
        control.focus()
        if kind in ("checkbox", "radio", "range", "select-one"):
            keys.press("Space" if kind in ("checkbox", "radio") else self.dice.choice(ARROWS[2:]))
            return control.evaluate(VALUE)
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
        return control.evaluate(VALUE)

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
        self.tab.get_by_role("tab", name=name, exact=True).click()
        self.tab.locator(TABS[name]).first.wait_for()
        self.tab.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")

    def _settle(self) -> None:
        self._until(lambda: self._unsaved() or next(self._differences(), None))

    def _unsaved(self, within: str = ".desk") -> str | None:
        status = self.tab.locator(f"{within} [data-part=saved]").text_content()
        return None if status == "Saved" else f"the app says {status!r}"

    def _differences(self) -> Iterator[str]:
        book = self.folder.load()
        page = self._page(book)
        for field, member, shown in self.tab.evaluate(SCREEN):
            if shown != (saved := shown_for(book, page, field, member)):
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
        page_id = self.tab.evaluate("location.hash.slice(1)")
        return next((page for page in book.pages if page.id == page_id), book.pages[0])

    def _any(self, selector: str) -> Locator | None:
        found = self.tab.locator(selector)
        return found.nth(self.dice.randrange(count)) if (count := found.count()) else None

    def _until(self, wrong: Callable[[], object], patience: float = 0) -> None:
        deadline = time.monotonic() + max(patience, PATIENCE)
        while found := wrong():
            if time.monotonic() > deadline:
                raise Fault(found)
            self.tab.wait_for_timeout(60)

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
        folder = sample_book()
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        walk = Walk(browser.new_page(viewport={"width": 1366, "height": 900}), folder, options.seed)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                walk.tab.goto(re.findall(r"http://\S+", app.stdout.readline())[0])
                walk.tab.goto(urljoin(walk.tab.url, f"book?id={folder.path.name}"))
                started = clocks()
                walk.run(options.steps)
                for name, start, end in zip(("wall_s", "cpu_s"), started, clocks(), strict=True):
                    a_step[name] = round((end - start) / options.steps, 2)
            except Fault as fault:
                faults.append(str(fault))
            finally:
                app.terminate()
    print_table("Move", {move: {"times": times} for move, times in sorted(walk.tally.items())})
    print(json.dumps({"steps": options.steps, **a_step, "moves": walk.tally, "faults": faults}))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
