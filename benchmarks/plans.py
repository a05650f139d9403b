"""Does a language model plan the right pictures? `python benchmarks/plans.py [--writer ID]`

Each held-out book is planned as `fairycraft import` plans it. The answers are model-labelled lists
of keywords, any one of which counts, so the scoring is lenient about wording.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter

from fairycraft.studio.environment import settle_environment

settle_environment()

from tables import print_table

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.prose import words
from fairycraft.book.scene import Scene
from fairycraft.progress import Progress
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox

DATA = Path(__file__).parents[2] / "shared/data"
CASES = Path(__file__).parent / "held_out/plans.jsonl"


def book_of(case: dict) -> Book:
    title, texts = case.get("title"), [page.get("text") for page in case["pages"]]
    if source := case.get("source"):
        text = (DATA / source).read_text(encoding="utf-8")
        title, *texts, _credits = re.split(r"^##\s*$", text, flags=re.MULTILINE)
    return Book(title=title.strip("# \n"), pages=[Page.of(text.strip()) for text in texts])


def marks(case: dict, book: Book) -> Iterator[tuple[str, bool]]:
    """A mark for each character and page, under the name of the figure that it counts for."""
    labels = {member.name: _label_of(member, case["cast"]) for member in book.cast}
    rightly_cast = {
        member.name
        for member in book.cast
        if (label := labels[member.name]) and _has(member.description, label["is"])
    }
    for label in case["cast"]:
        if not label.get("minor"):
            yield "right_kind", any(labels[name] is label for name in rightly_cast)
    for number, label in enumerate(labels.values()):  # a second name for someone is invented too
        yield "invented", not label or label in list(labels.values())[:number]
    for answer, page in zip(case["pages"], book.pages, strict=True):
        scene = page.scene or Scene()
        shown = [label["names"][0] if (label := labels[n]) else None for n in scene.characters]
        who = set(answer["who"]) <= set(shown) <= {*answer["who"], *answer["may"]}
        who = who and len(set(shown)) == len(shown)
        # Anywhere in a word, since a bedroom is a room.
        where = not answer["where"] or any(one in scene.place.lower() for one in answer["where"])
        what = not answer["what"] or _has(" ".join([scene.action, *scene.things]), answer["what"])
        yield from (("who", who), ("where", where), ("what", what))
        yield "wholly_right", who and where and what and rightly_cast >= set(scene.characters)


def _label_of(member: Character, labels: list[dict]) -> dict | None:
    """The labelled character with the same name, or else with a name within the member's."""

    def plain(name: str) -> set[str]:
        return set(words(name.casefold())) - {"the", "a", "an"}

    for matches in (set.__eq__, set.__le__, set.__ge__):
        for label in labels:
            if any(matches(plain(name), plain(member.name)) for name in label["names"]):
                return label
    return None


def _has(text: str, stems: Iterable[str]) -> bool:
    return any(re.search(rf"\b{re.escape(stem)}", text, re.IGNORECASE) for stem in stems)


def measure(writer: str = "auto", cases: Path = CASES) -> dict[str, dict[str, float]]:
    tools, found = Toolbox(writer=writer), defaultdict(lambda: defaultdict(list))
    for case in map(json.loads, cases.read_text(encoding="utf-8").splitlines()):
        with TemporaryDirectory() as scratch:
            folder, started = BookFolder.create(Path(scratch), book_of(case)), perf_counter()
            Illustrating(tools, folder, Progress()).plan([page.id for page in folder.load().pages])
            book, seconds = folder.load(), perf_counter() - started
        print(json.dumps({"seconds": seconds, "book": book.model_dump()}), file=sys.stderr)
        for group in ("all", "published" if "source" in case else "model-written"):
            for name, mark in (*marks(case, book), ("s_a_page", seconds / len(book.pages))):
                found[group][name].append(mark)
    return {
        group: {"pages": len(row["who"])} | {name: fmean(row[name]) for name in row}
        for group, row in found.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writer", default="auto", help="any writer in models.toml")
    parser.add_argument("--cases", type=Path, default=CASES)
    figures = measure(**vars(parser.parse_args()))
    print_table("Plans", figures)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
