"""How well FairyCraft spots a stray picture, picks a matching set, and finds a picture by words.

A mixed set is eight pictures drawn from one book, with one replaced by a stranger. It is a hit
only if that very picture is flagged; any flag on the set as it was drawn is a false alarm.
`--tune` writes assets/style_statistics.npy afresh from the tuning books.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from fairycraft.book.character import Character
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.painting.consistency import (
    ODD,
    ImageFeatures,
    closest_set,
    extract_features,
    oddest,
)
from fairycraft.painting.library import best_matches
from fairycraft.painting.styles import styles
from fairycraft.paths import asset
from fairycraft.progress import Progress
from fairycraft.studio.environment import settle_environment
from fairycraft.studio.toolbox import Toolbox

DATA = Path(__file__).parents[2] / "shared/data"
TUNING = ["aesop-for-children", "jemima-puddle-duck", "peter-rabbit", "pied-piper"]
HELD_OUT = ["golden-goose-book", "jeremy-fisher", "tom-kitten"]
POTTER = ["jemima-puddle-duck", "peter-rabbit", "jeremy-fisher", "tom-kitten"]
BOOKS = TUNING + HELD_OUT
TUNING_STYLES, HELD_OUT_STYLES = list(styles())[::2], list(styles())[1::2]
MEASURES = {
    "kl": ImageFeatures.divergence,
    "dinov2": ImageFeatures.dissimilarity,
    "fairycraft": ImageFeatures.distance,
}
SETS, PAGES = 2000, 8

PLACES = ["meadow", "forest", "garden", "village", "castle", "sea", "river", "snow", "cave"]
PLACES += ["kitchen", "bedroom", "school"]
FOLK = dict.fromkeys(["girl", "boy", "king", "old woman"], "person") | dict.fromkeys(
    ["fox", "rabbit", "bear", "duck", "mouse", "wolf"], "animal"
)


def collage_book(tools: Toolbox, style: str, folder: Path) -> list[Path]:
    """Eight pages that wander through four places, with one night among the days."""
    random = Random(style)
    cast = [
        Character(name=name.title(), kind=FOLK[name], description=f"a {name}")
        for name in random.sample(list(FOLK), 3)
    ]
    places = random.sample(PLACES, 4)
    pages = []
    with tools.painter(tools.model("painter"), Progress()) as painter:
        for time in ["day"] * 6 + ["sunset", "night"]:
            figures = random.sample(cast, random.randint(1, 2))
            scene = Scene(
                characters=[figure.name for figure in figures],
                place=random.choice(places),
                time=time,
                weather=random.choice(["clear", "clear", "cloudy", "rain"]),
            )
            request = PictureRequest(
                painter="collage",
                prompt="",
                scene=scene,
                figures=figures,
                style=style,
                seed=random.getrandbits(32),
                size=(512, 512),
            )
            pages.append(folder / f"{style}-{len(pages)}.png")
            painter.paint(request, Progress()).save(pages[-1], compress_level=1)
    return pages


def samples(tools: Toolbox, in_styles: Sequence[str], folder: Path) -> dict[str, list[Path]]:
    return (
        {book: sorted((DATA / "pictures" / book).glob("*.jpg")) for book in BOOKS}
        | {"photos": sorted(DATA.glob("photos/[gnps]*/*.jpg"))}  # not the format samples
        | {style: collage_book(tools, style, folder) for style in in_styles}
    )


def seen(tools: Toolbox, pictures: Sequence[Path]) -> ImageFeatures:
    from fairycraft.models.vision import ImageEncoders  # after the environment is settled

    with tools.borrow(tools.model("eye"), ImageEncoders, Progress()) as encoders:
        return extract_features(pictures, encoders, Progress())


def draw_sets(
    rows: dict[str, range], homes: Sequence[str], strangers: Sequence[str], pages: int = PAGES
) -> list[tuple[list[int], list[int]]]:
    """Pairs of an unmixed set and the same set with a stranger in first place."""
    random = Random(0)
    sets = []
    for _ in range(SETS):
        home = random.choice(homes)
        own = random.sample(rows[home], pages)
        stranger = random.choice(rows[random.choice([s for s in strangers if s != home])])
        sets.append((own, [stranger, *own[1:]]))
    return sets


def verdicts(distance: np.ndarray, sets: Sequence[tuple[list[int], list[int]]]) -> np.ndarray:
    """By (unmixed or mixed, index or oddness, set)."""
    found = [[oddest(distance[np.ix_(rows, rows)]) for rows in pair] for pair in sets]
    return np.array(found).transpose(1, 2, 0)


def rates(found: np.ndarray, threshold: float) -> dict[str, float]:
    (_, unmixed), (index, mixed) = found
    return {
        "hits": share((index == 0) & (mixed > threshold)),
        "false_alarms": share(unmixed > threshold),
        "ranked_first": share(index == 0),
    }


def flagging(distances: dict[str, np.ndarray], rows: dict[str, range]) -> dict[str, Any]:
    trials = {
        "all": draw_sets(rows, BOOKS, BOOKS),
        "tuning": draw_sets(rows, TUNING, TUNING),
        "held_out": draw_sets(rows, HELD_OUT, BOOKS),
        "held_out_strangers_too": draw_sets(rows, HELD_OUT, HELD_OUT),
        "potter_among_potter": draw_sets(rows, POTTER, POTTER),
        "all_4_pages": draw_sets(rows, BOOKS, BOOKS, pages=4),
        "all_20_pages": draw_sets(rows, BOOKS, BOOKS, pages=20),
        "scan_among_collages": draw_sets(rows, HELD_OUT_STYLES, BOOKS),
        "photo_among_collages": draw_sets(rows, HELD_OUT_STYLES, ["photos"]),
        "other_style_among_collages": draw_sets(rows, HELD_OUT_STYLES, list(styles())),
    }
    results: dict[str, Any] = {trial: {} for trial in trials}
    for name, distance in distances.items():
        found = {trial: verdicts(distance, sets) for trial, sets in trials.items()}
        # The rivals get the threshold that raises a false alarm on a tenth of the tuning sets.
        threshold = ODD if name == "fairycraft" else float(np.quantile(found["tuning"][0, 1], 0.9))
        for trial in trials:
            results[trial][name] = rates(found[trial], threshold)
    return results


def choosing(distance: np.ndarray, rows: dict[str, range]) -> float:
    """The share of pages given a held-out book's picture, when each also offers two strangers."""
    random = Random(0)
    right = []
    for _ in range(SETS // 10):
        home = random.choice(HELD_OUT)
        others = [row for book in BOOKS if book != home for row in rows[book]]
        own, strangers = random.sample(rows[home], PAGES), random.sample(others, 2 * PAGES)
        offered = np.column_stack([np.reshape(strangers, (PAGES, 2)), own]).ravel()
        chosen = closest_set(distance[np.ix_(offered, offered)], [3] * PAGES, Progress())
        right += [choice == 2 for choice in chosen]
    return share(right)


def seconds_to_choose(features: ImageFeatures, pages: int = 300, alternatives: int = 4) -> float:
    rows = np.random.default_rng(0).choice(len(features.subjects), pages * alternatives)
    many = ImageFeatures(
        features.predictions[rows], features.subjects[rows], features.style_vectors[rows]
    )
    start = perf_counter()
    closest_set(many.distance(), [alternatives] * pages, Progress())
    return round(perf_counter() - start, 2)


def retrieval(tools: Toolbox) -> dict[str, Any]:
    """Search all the books with the paragraph after each picture, unless it holds a caption."""
    embed = tools.embedder(Progress())
    ranks = []
    for book in BOOKS:
        folder = DATA / "pictures" / book
        captions, context = (
            json.loads((folder / f"{name}.json").read_bytes()) for name in ("captions", "context")
        )
        for name, caption in captions.items():
            words = context[name].get("text_after") or caption
            quoted = caption.casefold() in words.casefold()
            if not quoted and not any(words in other for other in captions.values()):
                found = best_matches(DATA / "pictures", words, embed, Progress())
                ranks.append([match.path == folder / name for match in found])
    return {
        "queries": len(ranks),
        "first": share([found[0] for found in ranks]),
        "in_best_three": share([any(found) for found in ranks]),
    }


def share(outcomes: Any) -> float:
    return round(float(np.mean(outcomes)), 3)


def measure() -> dict[str, Any]:
    tools = Toolbox(painter="collage")
    with TemporaryDirectory() as folder:
        books = samples(tools, list(styles()), Path(folder))
        features = seen(tools, [path for book in books.values() for path in book])
    ends = np.cumsum([len(book) for book in books.values()])
    rows = {name: range(end - len(books[name]), end) for name, end in zip(books, ends, strict=True)}
    distances = {name: of(features) for name, of in MEASURES.items()}
    return {
        "flagging": flagging(distances, rows),
        "choosing": {name: choosing(distance, rows) for name, distance in distances.items()},
        "seconds_to_choose_300_pages": seconds_to_choose(features),
        "caption_search": retrieval(tools),
    }


def tune() -> None:
    tools = Toolbox(painter="collage")
    with TemporaryDirectory() as folder:
        books = samples(tools, TUNING_STYLES[:2], Path(folder))
        pictures = [path for name in books if name not in HELD_OUT for path in books[name]]
        style_vectors = seen(tools, pictures).style_vectors
    np.save(asset("style_statistics.npy"), [style_vectors.mean(axis=0), style_vectors.std(axis=0)])


def main() -> None:
    settle_environment()
    if "--tune" in sys.argv:
        tune()
    result = measure()
    print(f"{'Hits / false alarms':<28}" + "".join(f"{name:>14}" for name in MEASURES))
    for trial, row in result["flagging"].items():
        cells = (f"{each['hits']:.0%} / {each['false_alarms']:.0%}" for each in row.values())
        print(f"{trial:<28}" + "".join(f"{cell:>14}" for cell in cells))
    print(f"{'Right choices':<28}" + "".join(f"{v:>14.0%}" for v in result["choosing"].values()))
    print(json.dumps(result))


if __name__ == "__main__":
    main()
