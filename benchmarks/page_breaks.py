"""How near FairyCraft's page breaks fall to the section breaks that people set in FairytaleQA.

Each tale is run into one paragraph, since its paragraph ends would give the sections away, and
every method makes as many pages as the people did. Every second tale was used for tuning; the
figures are for the others.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tables import print_table

from fairycraft.book import prose
from fairycraft.manuscript.manuscript import Manuscript, Section
from fairycraft.manuscript.pagination import paginate
from fairycraft.manuscript.styled import Styled

TALES = Path(__file__).parents[2] / "shared/data/tales/fairytaleqa"


def ends(pages: Sequence[str]) -> np.ndarray:
    """The number of words read by the end of each page."""
    return np.cumsum([len(prose.words(page)) for page in pages])


def window_diff(reference: np.ndarray, found: np.ndarray) -> float:
    """The share of windows, half a section wide, in which the two count different breaks.

    Pevzner and Hearst (2002), over words. Lower is better.
    """
    width = round(reference[-1] / len(reference) / 2)
    starts = np.arange(reference[-1] - width)

    def breaks_within(breaks: np.ndarray) -> np.ndarray:
        return breaks.searchsorted(starts + width, "right") - breaks.searchsorted(starts, "right")

    return float(np.mean(breaks_within(reference) != breaks_within(found)))


def equal_words(text: str, pages: int) -> np.ndarray:
    return np.linspace(0, len(prose.words(text)), pages + 1)[1:].round()


def equal_sentences(text: str, pages: int) -> np.ndarray:
    """Equal pages, with each break moved to the nearest sentence end."""
    stops = ends(prose.sentences(text))
    return stops[np.abs(stops - equal_words(text, pages)[:, None]).argmin(axis=1)]


def fairycraft(text: str, pages: int) -> np.ndarray:
    made = paginate(Manuscript((Section(Styled.of(text)),)), age=6, pages=pages)
    return ends([page.text.plain for page in made])


METHODS: dict[str, Callable[[str, int], np.ndarray]] = {
    "equal_words": equal_words,
    "equal_sentences": equal_sentences,
    "fairycraft": fairycraft,
}


def score(paths: Sequence[Path]) -> dict[str, Any]:
    tales = [json.loads(path.read_bytes())["sections"] for path in paths]
    tales = [sections for sections in tales if len(sections) > 1]
    scores = {
        name: np.array(
            [
                window_diff(ends(tale), split(" ".join(" ".join(tale).split()), len(tale)))
                for tale in tales
            ]
        )
        for name, split in METHODS.items()
    }
    gains = scores["equal_sentences"] - scores["fairycraft"]
    return {
        "tales": len(tales),
        "window_diff": {name: round(float(each.mean()), 3) for name, each in scores.items()},
        "gain": round(float(gains.mean()), 3),
        "gain_margin_95": round(float(1.96 * gains.std(ddof=1) / len(gains) ** 0.5), 3),
        "tales_better": int((gains > 0).sum()),
        "tales_worse": int((gains < 0).sum()),
    }


def measure() -> dict[str, Any]:
    return score(sorted(TALES.glob("*.json"))[1::2])


def print_figures(result) -> None:
    rows = {way: {"WindowDiff": figure} for way, figure in result["window_diff"].items()}
    print_table(f"Page breaks in {result['tales']} tales", rows)


def main() -> None:
    result = measure()
    print_figures(result)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
