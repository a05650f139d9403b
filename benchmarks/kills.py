"""Kills FairyCraft in the middle of its work, and looks at what is left of the book.

Half of the kills come at a random time. Since little of that time is spent on the disk, the other
half come just after a random one of the work's calls to the file system. The last row is a control:
it saves once by overwriting book.json, is killed after every such call, and must show faults.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import sys
import time
from collections import Counter
from contextlib import nullcontext, suppress
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from fairycraft.studio.environment import settle_environment

settle_environment()

import psutil
import skimage.data
from PIL import Image
from pypdf import PdfReader
from tables import print_table

import fairycraft.identity.lock
import fairycraft.painting.collage  # imported here, so that no victim has to
from fairycraft.book import archive
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Run
from fairycraft.progress import Progress
from fairycraft.studio import characters
from fairycraft.studio.exporting import export
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox

BOOKS = Path(__file__).parents[1] / "tests/books"
DISK_CALLS = {open, os.open, os.fsync, os.replace, os.rename, os.unlink, os.mkdir, os.rmdir}
EXPORTS = ("out.pdf", "out.epub", "out.html", "out.fairycraft")

# Each kind of work yields what it has promised: words that the book must hold (True), must not
# hold (False) or may hold (None), or a path that must exist.


def saving(folder, place):
    page = folder.load().pages[0].id
    for number in range(5):
        run = Run(text=f" Edit {number}.")
        folder.change_page(page, lambda page, run=run: page.followed_by(run))
        yield run.text, True


def painting(folder, place):
    page = folder.load().pages[0].id
    Illustrating(Toolbox(painter="collage"), folder, Progress()).paint(page)
    yield folder.load().page(page).chosen, True


def locking(folder, place):
    """A newcomer is locked, and the book's own heroine is deleted."""
    Image.fromarray(skimage.data.astronaut()).save(photo := place / "photo.jpg")
    characters.lock(Toolbox(), folder, "Eileen", [photo], Progress(), {photo: (180, 70, 270, 170)})
    yield folder.load().character("Eileen").lock.portraits[0], True
    skin = folder.load().character("Mia").lock.seen.skin
    yield skin, None
    characters.dismiss(folder, "Mia")
    yield skin, False


def exporting(folder, place):
    for name in EXPORTS:
        yield export(Toolbox(), folder, place / name, Progress())[0], True


def importing(folder, place):
    yield archive.unpack(BOOKS / "format-1.fairycraft", place / "imported").path, True


def overwriting(folder, place):
    fairycraft.book.folder.replacing = nullcontext
    yield from islice(saving(folder, place), 1)


def victim(work, place, promises, last_call):
    calls = count(1)

    def watch(frame, event, function):
        if event == "c_return" and function in DISK_CALLS and next(calls) == last_call:
            psutil.Process().kill()

    promises.send("started")
    started = time.perf_counter()
    sys.setprofile(watch)
    for promise in work(BookFolder(place / "book"), place):
        promises.send(promise)
    sys.setprofile(None)
    promises.send(("finished", (time.perf_counter() - started, next(calls) - 1)))


def run(work, place, seconds=None, last_call=None):
    """Do `work` on a fresh book in another process, until it is killed. Gives its promises."""
    shutil.rmtree(place, ignore_errors=True)
    shutil.copytree(BOOKS / "format-1", place / "book")
    heard, told = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    process = context.Process(target=victim, args=(work, place, told, last_call))
    process.start()
    told.close()
    heard.recv()
    process.join(seconds)
    process.kill()
    process.join()
    if process.exitcode == 1:
        sys.exit(f"{work.__name__} failed by itself")
    promises = []
    with suppress(EOFError):
        while True:
            promises.append(heard.recv())
    return dict(promises)


def check_book(folder):
    """It opens, and every picture and portrait that it names is whole."""
    for name, file in folder.files_of(folder.load()).items():
        is_optional = name.startswith("print/") and not file.exists()
        if not (is_optional or name.endswith(".safetensors")):
            with Image.open(file) as image:
                image.load()


def check_promises(folder, promises):
    words = folder.load().model_dump_json()
    for promise, wanted in promises.items():
        is_kept = promise.exists() if isinstance(promise, Path) else promise in words
        assert wanted in (None, is_kept), f"{promise} was promised"


def check_exports(place):
    """Each is whole, or not there at all."""
    for file in place.glob("out.*"):
        if file.suffix == ".pdf":
            assert len(PdfReader(file, strict=True).pages) > 4
        elif file.suffix == ".html":
            assert file.read_bytes().rstrip().endswith(b"</html>")
        else:
            with ZipFile(file) as packed:
                assert packed.testzip() is None


def check_import(place):
    """It is whole, or else nothing is in the way of a second try."""
    if not (imported := BookFolder(place / "imported")).holds_book:
        archive.unpack(BOOKS / "format-1.fairycraft", imported.path)
    check_book(imported)


def leftovers(folder):
    wanted = set(folder.files_of(folder.load()).values())
    return [
        file
        for file in folder.path.rglob("*")
        if file.is_file()
        and file not in wanted
        and not file.name.startswith(("book.", ".lock", "enlarged-"))
    ]


def check_next_visit(folder):
    """The book can be changed, and is then left tidy."""
    folder.change(lambda book: book.but(notes="After the crash."))
    folder.release()
    assert not leftovers(folder), leftovers(folder)


def trial(work, kills, seed, place):
    run(work, place)  # fills the caches
    seconds, calls = run(work, place)["finished"]
    tally, folder = Counter(kills=0, faults=0, left_files=0), BookFolder(place / "book")
    random = Random(seed)
    last_calls = cycle(random.sample(range(1, calls + 1), calls))
    kills = 2 * calls if work is overwriting else kills
    while tally["kills"] < kills:
        if tally["kills"] % 2:
            promises = run(work, place, seconds=random.uniform(0, seconds))
        else:
            promises = run(work, place, last_call=next(last_calls))
        if "finished" in promises:
            continue  # too late
        tally["kills"] += 1
        try:
            check_book(folder)
            check_promises(folder, promises)
            check_exports(place)
            check_import(place)
            tally["left_files"] += any(".in-use" not in file.name for file in leftovers(folder))
            check_next_visit(folder)
        except Exception as fault:
            tally["faults"] += 1
            print(f"{work.__name__}: {fault!r}", file=sys.stderr)
    return dict(tally)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50, help="for each kind of work")
    parser.add_argument("--seed", type=int, default=0)
    works = {
        work.__name__: work
        for work in (saving, painting, locking, exporting, importing, overwriting)
    }
    parser.add_argument("--only", nargs="+", choices=works, default=works)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        table = {
            name: trial(works[name], options.kills, options.seed, Path(scratch, name))
            for name in options.only
        }
    print_table("Killed while", table)
    print(json.dumps(table))


if __name__ == "__main__":
    main()
