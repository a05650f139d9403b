"""Every feature, from the command line and in the browser, on a 4-page and a 320-page book.

Run `python benchmarks/journeys.py [commands] [browser]`; by default, both. It uses the default
models, in a data folder of its own. The browser part needs Chromium on the PATH.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from journeys_in_browser import in_browser, start_times
from tables import print_table

from fairycraft.book.prose import sentences, words
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox, fetch

DATA = Path(__file__).parents[2] / "shared/data"
PHOTO = DATA / "photos/person_b/1.jpg"
FAIRYCRAFT = [sys.executable, str(Path(__file__).parents[1] / "app.py")]
SIZES, WORDS_A_PAGE = (4, 320), 50

SETTING_UP = {
    "import": "import {story} --book {book} --pages {pages}",
    "lock": "lock {book} King {photo}",
    "paint every page": "paint {book}",
}
COMMANDS = {
    "--help": "--help",
    "models": "models",
    "show": "show {book}",
    "import --no-cast": "import {story} --book plain{pages} --pages {pages} --no-cast",
    "suggest": "suggest {story}",
    "paint one page again": "paint {book} --page 3",
    "first PDF": "export {book} {pages}.pdf",
    "PDF again": "export {book} {pages}.pdf",
    "EPUB": "export {book} {pages}.epub",
    "web page": "export {book} {pages}.html",
    "Markdown": "export {book} {pages}.md",
    "pack": "export {book} {pages}.fairycraft",
    "unpack": "import {pages}.fairycraft --book unpacked{pages}",
    "evaluate": "evaluate {book}",
}
# A long `make` is the sum of the rows above, and a long story is only more pages of the same.
SHORT_ONLY = {
    "make": "make {story} -o made.pdf --book made --pages {pages} --character King={photo}",
    "write": "write Moonlight --book written --pages {pages} --seed 0",
}

Table = dict[str, dict[str, float]]


def manuscript(pages: int) -> str:
    """The last tales of FairytaleQA by name, one after another, to fill that many pages."""
    text, wanted = "", pages * WORDS_A_PAGE
    for file in sorted(DATA.glob("tales/fairytaleqa/*.json"), reverse=True):
        for sentence in sentences(" ".join(json.loads(file.read_bytes())["sections"])):
            text += sentence
            wanted -= len(words(sentence))
            if wanted <= 0:
                return f"# Tales\n\n{text}"
        text += "\n\n"
    raise ValueError("The tales are too short")


def settle_in(home: Path) -> None:
    """Make `home` the data folder, with the usual one's small models."""
    models = [Toolbox().model(role) for role in ("writer", "embedder", "eye")]
    fetch(Toolbox().catalogue, models, Progress())
    entries = [f'[{one.id}]\npath = "{one.location.as_posix()}"\n' for one in models]
    (home / "models.toml").write_text("".join(entries), encoding="utf-8")
    os.environ["FAIRYCRAFT_HOME"] = str(home)


def run(commands: dict[str, str], pages: int, home: Path, table: Table) -> None:
    names = {"story": f"tales{pages}.md", "book": f"books/{pages}", "photo": PHOTO, "pages": pages}
    for label, command in commands.items():
        arguments = [part.format_map(names) for part in command.split()]
        with (home / "log").open("w+") as log:
            started = perf_counter()
            process = subprocess.Popen([*FAIRYCRAFT, *arguments], cwd=home, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            figures = {f"{pages}_s": perf_counter() - started, f"{pages}_GB": usage.ru_maxrss / 1e6}
        if status:
            sys.exit(f"{label} failed: {(home / 'log').read_text()}")
        table.setdefault(label, {}).update(figures)


def main() -> None:
    parts = sys.argv[1:] or ["commands", "browser"]
    tables: dict[str, Table] = {"commands": {}}
    with TemporaryDirectory() as scratch:
        settle_in(home := Path(scratch))
        for pages in SIZES:
            (home / f"tales{pages}.md").write_text(manuscript(pages), encoding="utf-8")
            rest = COMMANDS | (SHORT_ONLY if pages == min(SIZES) else {})
            run(SETTING_UP | (rest if "commands" in parts else {}), pages, home, tables["commands"])
        if "browser" in parts:
            tables["start"] = start_times(FAIRYCRAFT)
            tables["browser, in ms"] = in_browser(FAIRYCRAFT, SIZES, PHOTO)
    for title, table in tables.items():
        print_table(title, table)
    print(json.dumps(tables))


if __name__ == "__main__":
    main()
