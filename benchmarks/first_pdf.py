"""A 32-page collage book's first PDF, beside version 0.2.0's, and the memory for 700 pages.

Run `python benchmarks/first_pdf.py [pages] [spreads] [long]` in a clone; by default, all. Both
versions paint the same plans in their own default layouts, so no language model is needed. Only
`fairycraft export` is timed, and it includes painting the cover, which 0.2.0 did not do.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).resolve().parents[1]
OLD_COMMIT = "4fa1405"
PLANS = [
    ("forest", "Mia walks with Fox", "basket"),
    ("beach", "Mia waves to Fox", "boat"),
    ("kitchen", "Mia eats with Fox", "cake"),
    ("river", "Mia jumps with Fox", "ball"),
]
# Pages of story, and how many of them are spreads. With its front matter, the second makes 32
# printed pages; 0.2.0 has no spreads, and makes 24 of it.
BOOKS = {"pages": (32, 0), "spreads": (15, 14)}
PAPERS = {"home": [], "kdp": ["--printer", "kdp"]}
LONG = 700


def paint(path: Path, count: int, spreads: int) -> None:
    """In a process of either version, so it uses only what both have."""
    from fairycraft.book import model
    from fairycraft.book.folder import BookFolder
    from fairycraft.progress import Progress
    from fairycraft.studio.illustrating import Illustrating
    from fairycraft.studio.toolbox import Toolbox

    cast = [model.Character(name="Mia"), model.Character(name="Fox", description="a red fox")]
    book, pages = model.Book(title="Mia and Fox", author="Bo Li", cast=cast), []
    for index, (place, action, thing) in enumerate(islice(cycle(PLANS), count)):
        scene = model.Scene(characters=("Mia", "Fox"), action=action, place=place, things=(thing,))
        page = model.Page.of(f"{action} in the {place}. They have a {thing}, and it is the best.")
        if index < spreads and "spread" in model.Page.model_fields:
            page = page.but(spread=True)
        pages.append(page.but(scene=scene))
    book = book.but(pages=pages)
    book = book.but(pages=[page.but(scene_source=book.scene_source(page)) for page in pages])
    Illustrating(Toolbox(), BookFolder.create(path, book), Progress(), 1).paint_missing()


def lengthen(path: Path) -> None:
    """To `LONG` pages, each with a picture file of its own. Four are left to draw for print."""
    from fairycraft.book.folder import BookFolder

    folder = BookFolder(path)
    book, pages = folder.load(), []
    for index, page in enumerate(islice(cycle(book.pages), LONG)):
        name = f"{index:016x}.jpg"
        os.link(folder.picture(page.chosen), folder.picture(name))
        if index >= 4:
            os.link(folder.print_copy(page.chosen), folder.print_copy(name))
        pages.append(
            page.but(id=f"{index:012x}", pictures=[page.picture.but(file=name)], chosen=name)
        )
    folder.change(lambda book: book.but(pages=pages))


def measured(source: Path, *arguments: object) -> dict[str, float]:
    started, command = perf_counter(), [sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(source)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        log = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(log.decode())
    seconds, cpu = perf_counter() - started, usage.ru_utime + usage.ru_stime
    return {"s": seconds, "cpu_s": cpu, "GB": usage.ru_maxrss / 1e6}


def exported(source: Path, book: Path, options: list[str]) -> dict[str, float]:
    pdf = book.with_suffix(".pdf")
    figures = measured(source, source / "app.py", "export", book, pdf, *options)
    return figures | {"MB": pdf.stat().st_size / 1e6}


def main() -> None:
    from tables import print_table

    parts, table = sys.argv[1:] or [*BOOKS, "long"], {}
    with TemporaryDirectory() as scratch:
        archive = subprocess.check_output(["git", "archive", OLD_COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(old := Path(scratch, "old"), filter="data")
        sources = {"0.2.0": old, "now": ROOT}
        for name in (name for name in BOOKS if name in parts):
            for version, source in sources.items():
                measured(source, __file__, "--paint", Path(scratch, name + version), *BOOKS[name])
            for paper, options in PAPERS.items():
                for version, source in sources.items():
                    book = Path(scratch, f"{name}-{paper}-{source.name}")
                    shutil.copytree(Path(scratch, name + version), book)
                    table[f"{name}, {paper}, {version}"] = exported(source, book, options)
                before, now = (table[f"{name}, {paper}, {version}"] for version in sources)
                table[f"{name}, {paper}, ratio"] = {key: now[key] / before[key] for key in now}
        if "long" in parts:
            paint(book := Path(scratch, "long"), len(PLANS), 0)
            exported(ROOT, book, [])
            lengthen(book)
            table[f"{LONG} pages, now"] = exported(ROOT, book, ["--force"])
    print_table("first PDF", table)
    print(json.dumps(table))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--paint"]:
        paint(Path(sys.argv[2]), *map(int, sys.argv[3:]))
    else:
        main()
