"""Whether inversion and injection give a page the likeness of a child, on the miniature.

Twenty children of kinds that the miniature never saw are locked from three photos each, learned,
and injected into pages drawn with strangers. Writes build/identity.png. See docs/likeness.md.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from miniature.drawing import HELD_OUT, SIDE, Identity, scene_caption
from miniature.installing import install_miniature
from miniature.observers import Finder, Judge
from miniature.trials import TRAITS, Child, Trial, Yardstick
from PIL import Image, ImageDraw
from tables import print_table

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book
from fairycraft.book.picture import PictureRequest
from fairycraft.identity.deep_lock import learn, read_token
from fairycraft.identity.injection import MOST_CYCLES, inject
from fairycraft.identity.regions import Region
from fairycraft.painting.latents import PLACEHOLDER, LatentPainter
from fairycraft.progress import Progress

SHEET = Path(__file__).parents[1] / "build" / "identity.png"
SCENES, PAIRS = 10, 100
CYCLES = range(1, MOST_CYCLES + 1)
PUBLISHED_SETTINGS = {"guidance": 3.5}  # the best of those tried for it, on other children

Pages = Sequence[Image.Image]

_work: Callable[[Any], Any]  # what the forked processes of `on_every_core` inherit


class Bench:
    def __init__(self, painter: LatentPainter, folder: BookFolder, seed: int = 0) -> None:
        self.painter, self.folder, self.seed, self.dice = painter, folder, seed, Random(seed)
        self.find_faces, self.judge, self.yardstick = Finder.load().faces, Judge.load(), Yardstick()

    def child(self, kind: tuple[str, int, bool, bool]) -> Child:
        name = "-".join(map(str, kind))
        dice = Random(f"{self.seed} {name}")
        child = Child.locked(name, Identity.of(kind, dice), self.find_faces, self.folder, dice)
        learned = learn(
            child.character, self.painter, self.folder, dice.getrandbits(31), Progress()
        )
        return replace(child, character=learned)

    def injected(self, trial: Trial, **settings: float) -> Image.Image:
        return self._injected(trial.drawing.picture(), trial.request.but(settings=settings))

    def painted(self, trial: Trial, **settings: float | str) -> Image.Image:
        """The whole way: the painter paints the page itself, which is then injected."""
        request = trial.request.but(settings=settings)
        return self._injected(self.painter.paint(request, Progress()), request)

    def landed(self, trials: Sequence[Trial], pages: Pages) -> float:
        """The share of pages where each child's place has a face most like that child."""

        def is_right(trial: Trial, page: Image.Image, place: int) -> bool:
            put = trial.drawing.figures[place].face
            face = next((one for one in self.find_faces(page) if put.holds(one.centre)), None)
            if not face or not (verdict := self.judge.verdict(page, face)).is_a_face:
                return False
            errors = [self.yardstick.errors(verdict, one.truth).sum() for one in trial.children]
            return np.argmin(errors) == place

        pairs = zip(trials, pages, strict=True)
        return float(np.mean([is_right(*pair, 0) and is_right(*pair, 1) for pair in pairs]))

    def _injected(self, page: Image.Image, request: PictureRequest) -> Image.Image:
        return inject(page, request, self.painter, self.find_faces, self.folder, Progress())

    def published(self, trial: Trial, **settings: float) -> Pages:
        """The page after each cycle of the paper's loop, with our token and our mask."""
        (child,), (figure,), page = trial.children, trial.drawing.figures, trial.drawing.picture()
        token = read_token(self.folder.portrait(child.character.lock.learned[self.painter.id]))
        prompt = scene_caption([PLACEHOLDER], figure.feeling, trial.drawing.place)
        request, pages = trial.request.but(prompt=prompt, settings=settings), []
        with self.painter.denoising(request, [], token, Progress()) as loop:
            latents = scene = loop.encode(page)
            mask = Region(figure.face).mask(page.size).resize(scene.shape[2:], Image.Resampling.BOX)
            inside = torch.from_numpy(np.array(mask) > 127).to(scene.device)
            for cycle in CYCLES:
                latents = loop.denoise_face(
                    latents,
                    loop.face_strength,
                    request.seed + cycle,
                    lambda step: torch.where(inside, step.latents, scene),
                )
                pages.append(loop.decode(latents))
        return pages

    def score(self, trials: Sequence[Trial], pages: Pages) -> dict[str, float]:
        errors, lost, feelings, swaps, changed = [], [], [], [], 0
        for trial, page in zip(trials, pages, strict=True):
            verdicts = [self.judge.verdict(page, figure.face) for figure in trial.drawing.figures]
            # For each face and each child, the error in each trait.
            table = np.array(
                [[self.yardstick.errors(v, c.truth) for c in trial.children] for v in verdicts]
            )
            errors += [row[place] for place, row in enumerate(table)]
            swaps.append(any(row.sum(1).argmin() != place for place, row in enumerate(table)))
            lost += [not verdict.is_a_face for verdict in verdicts]
            feelings += [verdict.feeling == trial.request.scene.feeling for verdict in verdicts]
            changed += self._background_changed(trial.drawing.picture(), page)
        scores = {
            "error": np.mean(errors),
            **dict(zip(TRAITS, np.mean(errors, axis=0), strict=True)),
            "lost": np.mean(lost),
            "feeling": np.mean(feelings),
            "changed": changed,
        }
        if len(trials[0].children) > 1:
            scores["swapped"] = np.mean(swaps)
        return {name: round(float(value), 3) for name, value in scores.items()}

    def _background_changed(self, before: Image.Image, after: Image.Image) -> int:
        outside = np.ones(before.size[::-1], bool)
        for face in self.find_faces(before):
            outside &= np.asarray(Region(face).mask(before.size)) == 0
        return int(((np.asarray(before) != np.asarray(after)).any(axis=2) & outside).sum())


def on_every_core(work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """Only on Linux, where forking is safe."""
    global _work
    if sys.platform != "linux":
        return list(map(work, items))
    _work = work
    with get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        return pool.map(_inherited_work, items, chunksize=1)


def _inherited_work(item: Any) -> Any:
    return _work(item)


def measure(bench: Bench) -> dict[str, object]:
    children = on_every_core(bench.child, HELD_OUT)
    trials = [Trial.of([child], bench.dice) for _ in range(SCENES) for child in children]
    pairs = [Trial.of(bench.dice.sample(children, 2), bench.dice) for _ in range(PAIRS)]
    before, pairs_before = ([t.drawing.picture() for t in some] for some in (trials, pairs))
    ours, pairs_after = (on_every_core(bench.injected, some) for some in (trials, pairs))
    by_trial = on_every_core(partial(bench.published, **PUBLISHED_SETTINGS), trials)
    by_cycle = list(zip(*by_trial, strict=True))
    published = min(by_cycle, key=lambda pages: bench.score(trials, pages)["error"])
    table = {
        "before": bench.score(trials, before),
        "published, best": bench.score(trials, published),
        "FairyCraft": bench.score(trials, ours),
        "true drawing": bench.score(trials, [trial.ideal for trial in trials]),
        "two, before": bench.score(pairs, pairs_before),
        "two, FairyCraft": bench.score(pairs, pairs_after),
    }
    print_table("", table)

    few, cycles = trials[: 2 * len(children)], {}
    for count, theirs in zip(CYCLES, by_cycle, strict=True):
        own = bench.score(few, on_every_core(partial(bench.injected, cycles=count), few))
        paper = bench.score(few, theirs[: len(few)])
        cycles[str(count)] = {
            "error": own["error"],
            "lost": own["lost"],
            "error_published": paper["error"],
            "lost_published": paper["lost"],
        }
    print_table("cycles", cycles)

    alike = [Trial.alike(bench.dice.sample(children, 2), bench.dice) for _ in range(PAIRS)]
    unplaced = [replace(t, request=t.request.but(composition=None)) for t in alike]
    ways = {
        "drawn, no composition": on_every_core(bench.injected, unplaced),
        "drawn, composition": on_every_core(bench.injected, alike),
        "painted, no sketch": on_every_core(partial(bench.painted, sketch="never"), alike),
        "painted, sketch": on_every_core(bench.painted, alike),
    }
    landed = {way: bench.landed(alike, pages) for way, pages in ways.items()}
    print_table("two alike", {way: {"landed": share} for way, share in landed.items()})

    def photos(trials: Sequence[Trial], place: int) -> Pages:
        names = (trial.children[place].character.lock.portraits[0] for trial in trials[:20])
        return [read_image(bench.folder.portrait(name)) for name in names]

    second = slice(len(children), None)
    _write_sheet(
        [
            ("portrait", photos(trials, 0)),
            *(("before", before), ("published", published), ("FairyCraft", ours)),
            *(("before", before[second]), ("published", published[second])),
            ("FairyCraft", ours[second]),
            *(("left child", photos(pairs, 0)), ("right child", photos(pairs, 1))),
            *(("before", pairs_before), ("FairyCraft", pairs_after)),
            *(("left child", photos(alike, 0)), ("right child", photos(alike, 1))),
            ("sketched", ways["painted, sketch"]),
        ],
        len(children),
    )
    alone, two = table["FairyCraft"], table["two, FairyCraft"]
    return {
        "identities": len(children),
        "scenes": len(trials),
        "error_before": table["before"]["error"],
        "error_after": alone["error"],
        "error_published": table["published, best"]["error"],
        "faces_lost": (alone["lost"] * len(trials) + two["lost"] * 2 * PAIRS)
        / (len(trials) + 2 * PAIRS),
        "background_changed": int(alone["changed"] + two["changed"]),
        "swapped": two["swapped"],
        "landed": landed,
        "by_cycle": cycles,
    }


def _write_sheet(rows: Sequence[tuple[str, Pages]], columns: int) -> None:
    cell = 2 * SIDE
    sheet = Image.new("RGB", ((columns + 1) * cell, len(rows) * cell), "white")
    for row, (label, pages) in enumerate(rows):
        ImageDraw.Draw(sheet).text((4, (row + 0.4) * cell), label, "black", font_size=17)
        for column, page in enumerate(pages[:columns], 1):
            sheet.paste(page.resize((cell - 2, cell - 2)), (column * cell, row * cell))
    SHEET.parent.mkdir(exist_ok=True)
    sheet.save(SHEET)


def main() -> None:
    torch.set_num_threads(1)  # the networks are too small to share out
    with TemporaryDirectory() as home:
        os.environ["FAIRYCRAFT_HOME"] = home
        figures = measure(
            Bench(install_miniature(), BookFolder.create(Path(home) / "book", Book()))
        )
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
