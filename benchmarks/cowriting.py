"""What the co-writer makes of held-out premises, carets and requests.

    python benchmarks/cowriting.py stories|one_pass|carets|requests [--writer ID] > figures 2> texts

Whether a story or a suggestion is good takes a reader, so each answer goes to standard error as a
line of JSON. `one_pass` is the usual way to get a story from a chat model, as a baseline.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import perf_counter

from fairycraft.studio.environment import settle_environment

settle_environment()

from tables import print_table

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.progress import Progress
from fairycraft.studio.cowriting import CoWriting
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.requests import Caret, Request, manner_of

CASES = Path(__file__).parent / "held_out"


class Stopwatch(Progress):
    """Notes when the first words, and the first whole suggestion, could be on screen."""

    def __init__(self) -> None:
        super().__init__()
        self.started, self.times = perf_counter(), {}

    def check(self) -> None:
        for name, is_shown in (("first_words_s", any(self.drafts)), ("first_s", self.ready)):
            if is_shown:
                self.times.setdefault(name, perf_counter() - self.started)

    def read(self) -> dict[str, float]:
        return self.times | {"seconds": perf_counter() - self.started}


def stories(tools: Toolbox, cases: list[dict]) -> Iterator[tuple[dict, dict[str, float]]]:
    for seed, case in enumerate(cases):
        watch, book = Stopwatch(), Book(title=case["title"], age=case["age"], notes=case["premise"])
        with TemporaryDirectory() as scratch:
            folder = BookFolder.create(Path(scratch), book)
            with suppress(FairyCraftError):
                CoWriting(tools, watch, seed).write_story(folder, case["pages"])
            pages = [page.text for page in folder.load().pages]
        story = "\n\n".join(pages)
        figures = {"seconds": watch.read()["seconds"], "finished": len(pages) == case["pages"]}
        yield case | {"story": story}, figures | kept(case, story)


def one_pass(tools: Toolbox, cases: list[dict]) -> Iterator[tuple[dict, dict[str, float]]]:
    from fairycraft.llm.protocol import Prompt, Sampling

    ask = (
        'Write a picture-book story for a child of {age}, called "{title}", in {pages} short '
        "paragraphs, one for each page. {premise}"
    )
    prompts = [Prompt("You write picture books.", (ask.format_map(case),)) for case in cases]
    with tools.llm(Progress()) as llm:
        written = llm.generate(prompts, Sampling(max_tokens=800, temperature=0.7), Progress())
    for case, story in zip(cases, written, strict=True):
        yield case | {"story": story.text}, {"finished": story.ended} | kept(case, story.text)


def kept(case: dict, story: str) -> dict[str, float]:
    """The shares of the premise's names and key events that the story has, by keyword."""

    def has(stem: str) -> bool:
        return bool(re.search(rf"\b{re.escape(stem)}", story, re.IGNORECASE))

    events = (any(map(has, stems)) for stems in case["events"])
    return {"names": fmean(map(has, case["names"])), "events": fmean(events)}


def carets(tools: Toolbox, cases: list[dict]) -> Iterator[tuple[dict, dict[str, float]]]:
    for seed, case in enumerate(cases):
        pages = list(map(Page.of, [*case["earlier"], case["before"] + case["after"]]))
        book = Book(title=case["title"], age=case["age"], pages=pages)
        yield _answer(tools, seed, case, Caret(book, len(pages) - 1, case["before"], case["after"]))


def requests(tools: Toolbox, cases: list[dict]) -> Iterator[tuple[dict, dict[str, float]]]:
    for seed, case in enumerate(cases):
        caret = Caret(Book(age=case["age"]), 0, case["before"], case.get("after", ""))
        yield _answer(tools, seed, case, caret)


def _answer(tools: Toolbox, seed: int, case: dict, caret: Caret) -> tuple[dict, dict[str, float]]:
    pen, found = CoWriting(tools, watch := Stopwatch(), seed), []
    with suppress(FairyCraftError):
        if how := case.get("how"):
            found = pen.rewrite(caret, case["selection"], manner_of(how), how)
        else:
            found = pen.suggest(caret, Request(case.get("direction", "")))
    pages = [
        f"{caret.before.removesuffix(one.replaces_before)}«{one.text}»{caret.after}"
        for one in found
    ]
    return case | {"shown": pages}, watch.read() | {"shown": len(found)}


def main() -> None:
    parts = {part.__name__: part for part in (stories, one_pass, carets, requests)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--writer", default="auto")
    parser.add_argument("--every", type=int, default=1, help="take only every nth case")
    given = parser.parse_args()
    name = "premises" if given.part in ("stories", "one_pass") else given.part
    lines = (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    cases = list(map(json.loads, lines[:: given.every]))
    rows = []
    for answer, figures in parts[given.part](Toolbox(writer=given.writer), cases):
        print(json.dumps(answer | {"figures": figures}, ensure_ascii=False), file=sys.stderr)
        rows.append(figures)
    columns = {name: [row[name] for row in rows if name in row] for row in rows for name in row}
    table = {
        summary.__name__: {name: summary(column) for name, column in columns.items()}
        for summary in (fmean, median)
    }
    print_table(given.part, table)
    print(json.dumps(table))


if __name__ == "__main__":
    main()
