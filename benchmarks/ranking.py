"""Does ranking pick what a reader would? Run `python benchmarks/ranking.py [PART...]`.

The parts are next_sentence, openings, ratings and stories; by default, all of them.
"""

import csv
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from fairycraft.studio.environment import settle_environment

settle_environment()

import numpy as np
from published_formula import published_order
from scipy.stats import spearmanr
from tables import print_table

from fairycraft.book.folder import BookFolder
from fairycraft.book.manuscript import read_manuscript
from fairycraft.book.model import Book, Feature
from fairycraft.book.prose import ends_sentence, sentences, words
from fairycraft.progress import Progress
from fairycraft.studio.cowriting import CoWriting
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing import ranking
from fairycraft.writing.continuing import continuation
from fairycraft.writing.cowriter import CoWriter
from fairycraft.writing.criteria import weights_of
from fairycraft.writing.features import Setting, Values, measure
from fairycraft.writing.lexicon import reading_age
from fairycraft.writing.wishes import BEST, Caret, Wish
from fairycraft.writing.wording import primers

DATA = Path(__file__).parents[2] / "shared/data"
STARTER = "smollm2-135m"
WEIGHTS = weights_of(Book())
TUNED_ON = 150  # the first cases; the rest were never looked at
RATED_SENTENCES = 6

Table = dict[str, dict[str, float]]


def next_sentence(pen: CoWriting) -> Table:
    """How often `fairycraft rank` puts a tale's true next sentence first among ten."""
    path = DATA / "tales/next_sentence.jsonl"
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    command = [sys.executable, Path(__file__).parents[1] / "app.py", "rank", path]
    output = subprocess.check_output([*command, "--writer", STARTER], text=True)
    ranked = list(map(json.loads, output.splitlines()))

    def hits(orders: Sequence[Sequence[int]], start: int = 0) -> dict[str, float]:
        pairs = list(zip(cases, orders, strict=True))[start:]
        places = [list(order).index(case["kinds"].index("true")) for case, order in pairs]
        return {"first": fmean(n == 0 for n in places), "top_three": fmean(n < 3 for n in places)}

    def reweighted(weights: Mapping[Feature, float]) -> list[list[int]]:
        def worth(features: dict[Feature, float] | None) -> float:
            return sum(weights[name] * x for name, x in features.items()) if features else -1

        return [list(np.argsort([-worth(one) for one in row["features"]])) for row in ranked]

    ours = [row["order"] for row in ranked]
    return {
        "fairycraft rank": hits(ours),
        "held-out half": hits(ours, TUNED_ON),
        "published formula": hits([published_order(c["context"], c["candidates"]) for c in cases]),
    } | {f"without {name}": hits(reweighted(WEIGHTS | {name: 0})) for name in WEIGHTS}


def openings(pen: CoWriting) -> Table:
    """The top suggestion after 50 openings, beside the unranked samples that it came from."""
    rows: dict[str, list[dict[str, float]]] = {}
    for age in (5, 9):
        for salt, opening in enumerate(_openings()):
            book = Book(age=age)
            with pen.cowriter(book, "Openings", salt) as cowriter:
                for label, row in _picks(cowriter, Caret(book, 0, opening)):
                    rows.setdefault(label, []).append(row)
                    if label in ("top suggestion", "unranked sample"):
                        rows.setdefault(f"{label}, age {age}", []).append(row)
    return {
        label: {column: fmean(row[column] for row in found) for column in found[0]}
        for label, found in sorted(rows.items())
    }


def _openings() -> list[str]:
    files = [*sorted(DATA.glob("tales/[ap]*/*.txt")), *sorted(DATA.glob("manuscripts/md/*.md"))]
    stories = [" ".join(read_manuscript(file).sections) for file in files]
    firsts = ["".join(sentences(story)[:2]).strip() for story in stories]
    return [*firsts, *(primer.text for primer in primers())][:50]


def _picks(cowriter: CoWriter, caret: Caret) -> Iterator[tuple[str, dict[str, float]]]:
    commission = continuation(cowriter, caret, Wish())
    texts: list[str] = []
    while not texts:
        texts = cowriter.sample(commission, BEST)
    measured = _measure(cowriter, texts, commission.setting)
    ages = np.array(list(map(reading_age, texts)))
    columns = {
        "repetition": np.array([_repetition(caret.story, text) for text in texts]),
        "reading_age": ages,
        "age_distance": abs(ages - caret.book.age),
        "words": np.array([len(words(text)) for text in texts]),
    } | measured

    def top(weights: Mapping[Feature, float]) -> dict[str, float]:
        best = np.argmax([one.score for one in ranking.score(texts, measured, weights)])
        return {name: float(column[best]) for name, column in columns.items()}

    yield "top suggestion", top(WEIGHTS)
    yield "unranked sample", {name: float(column.mean()) for name, column in columns.items()}
    for name in WEIGHTS:
        yield f"without {name}", top(WEIGHTS | {name: 0})


def _repetition(story: str, text: str) -> float:
    """The share of the text's word pairs that have come before, in the story or in the text."""
    said = words(f"{story} {text}".lower())
    pairs = list(pairwise(said))
    own = range(len(words(story)), len(pairs))
    return fmean(pairs[n] in pairs[:n] for n in own) if own else 0


def _measure(cowriter: CoWriter, texts: list[str], setting: Setting) -> dict[Feature, Values]:
    return measure(texts, setting, cowriter.writer, cowriter.embed, cowriter.progress)


def ratings(pen: CoWriting) -> Table:
    """Agreement with people: on which of two endings is better, and on whole stories."""
    with pen.cowriter(Book(), "Ratings") as cowriter:

        def features(context: str, text: str) -> dict[Feature, Values]:
            return _measure(cowriter, [text], Setting(context, Book().age))

        def of_story(story: str) -> dict[Feature, Values]:
            parts = sentences(story)
            return _stack(
                [
                    features("".join(parts[:n]), parts[n])
                    for n in range(1, len(parts))[:RATED_SENTENCES]
                ]
            )

        agreed = []
        for row in _rows("scratchplot_ending_pairs"):
            if lead := int(row["votes_a"]) - int(row["votes_b"]):
                a, b = _scores([features(row[f"story_{x}"], row[f"ending_{x}"]) for x in "ab"])
                agreed.append((a > b) == (lead > 0))
        table = {"scratchplot endings": {"cases": len(agreed), "agreement": fmean(agreed)}}
        for name, criterion in (
            ("scratchplot_stories", "coherence"),
            ("hanna_human_stories", "coherence"),
            ("confederacy_stories", "total"),
        ):
            rows = [row for row in _rows(name) if len(sentences(row["story"])) > 1]
            people = np.array([float(row[criterion]) for row in rows])
            groups = np.array([row.get("group", "") for row in rows])
            for group in set(groups):  # each group had raters of its own
                people[groups == group] -= people[groups == group].mean()
            rho, p = spearmanr(_scores([of_story(row["story"]) for row in rows]), people)
            table[f"{name}, {criterion}"] = {"cases": len(rows), "spearman": rho, "p": p}
    return table


def _rows(name: str) -> list[dict[str, str]]:
    with (DATA / f"ratings/{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _stack(rows: list[dict[Feature, Values]]) -> dict[Feature, Values]:
    """The features that every row has, with one mean a row."""
    names = [name for name in WEIGHTS if all(name in row for row in rows)]
    return {name: np.array([row[name].mean() for row in rows]) for name in names}


def _scores(rows: list[dict[Feature, Values]]) -> list[float]:
    return [one.score for one in ranking.score([""] * len(rows), _stack(rows), WEIGHTS)]


def stories(pen: CoWriting) -> Table:
    """Twenty whole stories from titles alone, printed to standard error to be read."""
    titles = [primer.title for primer in primers()]
    titles += ["Teeth", "Why Is the Sky Blue?", "Priya's First Day", "The Wolf at the Window"]
    results = []
    for number, title in enumerate(titles):
        length = 4 + number % 3
        with TemporaryDirectory() as scratch:
            folder = BookFolder.create(
                Path(scratch), Book(title=title, age=(4, 5, 6, 7)[number % 4])
            )
            pen.write_story(folder, length)
            pages = [page.text for page in folder.load().pages]
        print(f"\n{title}", *pages, sep="\n  ", file=sys.stderr, flush=True)
        said = [tuple(words(part.lower())) for page in pages for part in sentences(page)]
        closes = [bool(_CLOSE.search(page)) for page in pages]
        results.append(
            {
                "right_length": len(pages) == length and all(map(ends_sentence, pages)),
                "closes_on_last_page_only": closes == [False] * (length - 1) + [True],
                "no_sentence_repeated": len(set(said)) == len(said),
            }
        )
    return {"of 20 stories": {name: sum(row[name] for row in results) for name in results[0]}}


_CLOSE = re.compile(r"ever after|[Ff]rom (that day|then) on|And so\b|That night,|The End")
PARTS: dict[str, Callable[[CoWriting], Table]] = {
    part.__name__: part for part in (next_sentence, openings, ratings, stories)
}


def main() -> None:
    pen = CoWriting(Toolbox(writer=STARTER), Progress(), seed=0)
    figures = {}
    for name in sys.argv[1:] or PARTS:
        figures[name] = PARTS[name](pen)
        print_table(name, figures[name])
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
