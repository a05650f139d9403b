"""25 class copies of a 12-page collage book, as PDFs, and its colouring book.

Run `python benchmarks/editions.py [CHILDREN]`. The hero is in all 13 pictures, and every child has
a photo. The plans are given, so no language model is needed. Only the commands are timed.
"""

import json
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import skimage.data
from first_pdf import ROOT, measured, paint
from PIL import Image, ImageEnhance
from tables import print_table

PAGES, CHILDREN = 12, 25


def write_class(place: Path, count: int) -> Path:
    """The photos are one portrait, each a little darker, so that no two children look alike."""
    portrait, rows = Image.fromarray(skimage.data.astronaut()), ["Name,Pronouns"]
    for number, pronouns in zip(range(count), cycle(("she", "he", "they")), strict=False):
        rows.append(f"Child{number},{pronouns}")
        photo = ImageEnhance.Brightness(portrait).enhance(1 - number / count / 2)
        photo.save(place / f"Child{number}.jpg")
    (listed := place / "class.csv").write_text("\n".join(rows), encoding="utf-8")
    return listed


def main() -> None:
    count, app = int("".join(sys.argv[1:]) or CHILDREN), ROOT / "app.py"
    with TemporaryDirectory() as scratch:
        book, out = Path(scratch, "book"), Path(scratch, "out")
        paint(book, PAGES, 0)
        lines = measured(ROOT, app, "export", book, Path(scratch, "lines.pdf"), "--colouring")
        listed = write_class(Path(scratch), count)
        copies = measured(ROOT, app, "copies", book, listed, "-o", out, "--hero", "Mia", "--yes")
        sizes = [pdf.stat().st_size / 1e6 for pdf in out.iterdir()]
    table = {f"{len(sizes)} copies": copies | {"MB": sum(sizes)}, "colouring book": lines}
    print_table(f"{PAGES} pages", table)
    print(json.dumps(table))


if __name__ == "__main__":
    main()
