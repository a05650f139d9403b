"""Whether inversion and injection give a page the likeness of a child, on the miniature.

Twenty children of kinds that the miniature never saw are locked from three photos each, learned,
and injected into pages drawn with strangers. Writes build/identity.png. See docs/likeness.md.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time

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


class Bench:
    def __init__(self, painter: LatentPainter, folder: BookFolder, seed: int = 0) -> None:
        self.painter, self.folder, self.dice = painter, folder, Random(seed)
        self.find_faces, self.judge, self.yardstick = Finder.load().faces, Judge.load(), Yardstick()

    def child(self, kind: tuple[str, int, bool, bool]) -> Child:
        name, truth = "-".join(map(str, kind)), Identity.of(kind, self.dice)
        child = Child.locked(name, truth, self.find_faces, self.folder, self.dice)
        seed = self.dice.getrandbits(31)
        learned = learn(child.character, self.painter, self.folder, seed, Progress())
        return replace(child, character=learned)

    def injected(self, trial: Trial, **settings: float) -> Image.Image:
        page, request = trial.drawing.picture(), trial.request.but(settings=settings)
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


def measure(bench: Bench) -> dict[str, object]:
    children = [bench.child(kind) for kind in HELD_OUT]
    trials = [Trial.of([child], bench.dice) for _ in range(SCENES) for child in children]
    pairs = [Trial.of(bench.dice.sample(children, 2), bench.dice) for _ in range(PAIRS)]
    before, pairs_before = ([t.drawing.picture() for t in some] for some in (trials, pairs))
    ours, pairs_after = ([bench.injected(t) for t in some] for some in (trials, pairs))
    by_cycle = list(zip(*(bench.published(t, **PUBLISHED_SETTINGS) for t in trials), strict=True))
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
        own = bench.score(few, [bench.injected(trial, cycles=count) for trial in few])
        paper = bench.score(few, theirs[: len(few)])
        cycles[str(count)] = {
            "error": own["error"],
            "lost": own["lost"],
            "error_published": paper["error"],
            "lost_published": paper["lost"],
        }
    print_table("cycles", cycles)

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
    print(json.dumps(figures | {"cpu_seconds": round(process_time())}))


if __name__ == "__main__":
    main()
