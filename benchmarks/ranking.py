"""Does ranking pick what a reader would? Run `python benchmarks/ranking.py [PART...]`.

The parts are next_sentence, openings and ratings; by default, all of them.
"""

import argparse
import csv
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from fairycraft.studio.environment import settle_environment

settle_environment()

import numpy as np
from published_formula import published_order
from scipy.stats import spearmanr
from tables import print_table

from fairycraft.book.model import Book, Feature
from fairycraft.book.prose import sentences, words
from fairycraft.manuscript import read_manuscript
from fairycraft.progress import Progress
from fairycraft.studio.cowriting import CoWriting
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing import ranking
from fairycraft.writing.cowriter import CoWriter
from fairycraft.writing.features import Values, measure
from fairycraft.writing.lexicon import reading_age
from fairycraft.writing.primers import primers
from fairycraft.writing.ranking import weights_of
from fairycraft.writing.requests import BEST, Caret, Request
from fairycraft.writing.suggestions import suggestion
from fairycraft.writing.surroundings import Surroundings

DATA = Path(__file__).parents[2] / "shared/data"
WEIGHTS = weights_of(Book())
TUNED_ON = 150  # the first cases; the rest were never looked at
RATED_SENTENCES = 6

Table = dict[str, dict[str, float]]


def next_sentence(pen: CoWriting, count: int | None) -> Table:
    """How often ranking, as `fairycraft rank` does it, puts a tale's true next sentence first."""
    lines = (DATA / "tales/next_sentence.jsonl").read_text(encoding="utf-8").splitlines()
    cases = list(map(json.loads, lines[TUNED_ON:][:count]))
    ranked = [pen.assess(Book(), case["context"], case["candidates"]) for case in cases]

    def hits(orders: Sequence[Sequence[int]]) -> dict[str, float]:
        pairs = zip(cases, orders, strict=True)
        places = [list(order).index(case["kinds"].index("true")) for case, order in pairs]
        return {"first": fmean(n == 0 for n in places), "top_three": fmean(n < 3 for n in places)}

    def ordered(weights: Mapping[Feature, float]) -> list[list[int]]:
        def worth(one: ranking.Suggestion | None) -> float:
            return sum(weights[name] * x for name, x in one.features.items()) if one else -1

        return [list(np.argsort([-worth(one) for one in row])) for row in ranked]

    return {
        "fairycraft rank": hits(ordered(WEIGHTS)) | {"cases": len(cases)},
        "published formula": hits([published_order(c["context"], c["candidates"]) for c in cases]),
    } | {f"without {name}": hits(ordered(WEIGHTS | {name: 0})) for name in WEIGHTS}


def openings(pen: CoWriting, count: int | None) -> Table:
    """The top suggestion after 50 openings, beside the unranked samples that it came from."""
    rows: dict[str, list[dict[str, float]]] = {}
    for age in (5, 9):
        for salt, opening in enumerate(_openings()[:count]):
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
    stories = [" ".join(one.text.plain for one in read_manuscript(file).sections) for file in files]
    firsts = ["".join(sentences(story)[:2]).strip() for story in stories]
    return [*firsts, *(primer.text for primer in primers())][:50]


def _picks(cowriter: CoWriter, caret: Caret) -> Iterator[tuple[str, dict[str, float]]]:
    task = suggestion(cowriter, caret, Request())
    texts: list[str] = []
    while not texts:
        texts = cowriter.sample(task, sum(BEST.batches))
    measured = _measure(cowriter, texts, task.surroundings)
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


def _measure(cowriter: CoWriter, texts: list[str], around: Surroundings) -> dict[Feature, Values]:
    return measure(texts, around, cowriter.embed, cowriter.llm, cowriter.progress)


def ratings(pen: CoWriting, count: int | None) -> Table:
    """Agreement with people: on which of two endings is better, and on whole stories."""
    with pen.cowriter(Book(), "Ratings") as cowriter:

        def features(context: str, text: str) -> dict[Feature, Values]:
            return _measure(cowriter, [text], Surroundings(context, Book().age))

        def of_story(story: str) -> dict[Feature, Values]:
            parts = sentences(story)
            return _stack(
                [
                    features("".join(parts[:n]), parts[n])
                    for n in range(1, len(parts))[:RATED_SENTENCES]
                ]
            )

        agreed = []
        for row in _rows("scratchplot_ending_pairs")[:count]:
            if lead := int(row["votes_a"]) - int(row["votes_b"]):
                a, b = _scores([features(row[f"story_{x}"], row[f"ending_{x}"]) for x in "ab"])
                agreed.append((a > b) == (lead > 0))
        table = {"scratchplot endings": {"cases": len(agreed), "agreement": fmean(agreed)}}
        for name, criterion in (
            ("scratchplot_stories", "coherence"),
            ("hanna_human_stories", "coherence"),
            ("confederacy_stories", "total"),
        ):
            rows = [row for row in _rows(name)[:count] if len(sentences(row["story"])) > 1]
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


PARTS: dict[str, Callable[[CoWriting, int | None], Table]] = {
    part.__name__: part for part in (next_sentence, openings, ratings)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--writer", default="auto")
    parser.add_argument("--cases", type=int, help="only so many of each part")
    given = parser.parse_args()
    pen = CoWriting(Toolbox(writer=given.writer), Progress(), seed=0)
    figures = {}
    for name in given.parts:
        figures[name] = PARTS[name](pen, given.cases)
        print_table(name, figures[name])
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
