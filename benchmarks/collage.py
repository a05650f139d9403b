"""How much of a picture plan does the collage draw? `python benchmarks/collage.py [--tuning]`

The plans are the story model's training data. Every third book is kept aside: choose new art only
by the others. A word counts as drawn if it is matched to art, however good the likeness.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from time import process_time

from fairycraft.studio.environment import settle_environment

settle_environment()

from tables import print_table

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture, PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.progress import Progress
from fairycraft.studio.requests import carry_out, composed, request_for
from fairycraft.studio.toolbox import Toolbox

PLANS = Path(__file__).parents[1] / "training/story_model/data"
NO_FOLDER = BookFolder(Path())  # nobody is locked, so no file is read


def books(tuning: bool) -> list[Book]:
    files = sorted(PLANS.glob("plans-*.jsonl"))
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    return [_book(json.loads(line)) for n, line in enumerate(lines) if bool(n % 3) == tuning]


def _book(record: dict) -> Book:
    cast = [
        Character(
            name=one["name"],
            aliases=[one["role"]] if "role" in one else [],
            kind=one["kind"],
            group=one.get("group", False),
            description=one["look"],
        )
        for one in record["cast"]
    ]
    pages = [
        Page.of(plan.get("text") or plan["action"]).but(
            scene=Scene(**{field: plan[field] for field in plan.keys() & Scene.model_fields})
        )
        for plan in record["pages"]
    ]
    return Book(title=record.get("title", ""), cast=cast, pages=pages)


def requests(tools: Toolbox, book: Book) -> Iterator[PictureRequest]:
    """Each page is framed and composed after the one before it, as when a book is painted."""
    for seed, page in enumerate(book.pages):
        request = request_for(tools, book, page.scene, "", seed, Progress())
        yield (request := composed(tools, NO_FOLDER, book, page, request, Progress()))
        picture = Picture(file=f"{seed}.jpg", request=request, label="")
        book = book.with_pages({page.id: {"pictures": [picture], "chosen": picture.file}})


def marks(request: PictureRequest) -> Iterator[tuple[str, str, bool]]:
    """What the plan asks for: its kind, its words, and whether it is drawn."""
    scene, missing = request.scene, request.composition.not_drawn
    yield "places", scene.place, scene.place not in missing
    yield from (("key_things", one, one not in missing) for one in scene.things[:1])
    yield from (("things", one, one not in missing) for one in scene.things)
    for one in request.figures:
        stand_ins = [note for note in missing if "(shown as" in note]
        called = f"{one.name} {one.description}"
        is_own = not any(note.split(" (")[0] in called for note in stand_ins)
        yield "characters", one.description, is_own
    if names := tuple(f"{name} " for name in scene.characters):
        verbs = [one.split()[-1] for one in missing if one.startswith(names) and "(" not in one]
        yield "verbs", " ".join(verbs), not verbs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="and list what is missing")
    tuning, tools = parser.parse_args().tuning, Toolbox(painter="collage")
    pages = [request for book in books(tuning) for request in requests(tools, book)]
    found, missed = defaultdict(list), defaultdict(Counter)
    for kind, words, is_drawn in (mark for request in pages for mark in marks(request)):
        found[kind].append(is_drawn)
        missed[kind][words] += not is_drawn
    sample, started = pages[:: len(pages) // 12], process_time()
    for request in sample:
        carry_out(tools, NO_FOLDER, request, Progress())
    seconds = (process_time() - started) / len(sample)
    for kind, counts in missed.items() if tuning else ():
        print(f"{kind}:", ", ".join(f"{words} {n}" for words, n in (+counts).most_common()))
    figures = {kind: {"asked": len(row), "drawn": fmean(row)} for kind, row in found.items()}
    print_table("Collage", figures)
    print(json.dumps(figures | {"cpu_s_a_page": seconds}))


if __name__ == "__main__":
    main()
