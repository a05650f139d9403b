"""The quick part of benchmarks/identity.py: a trained painter, so these test behaviour."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return import_module("identity")


@pytest.fixture
def bench(benchmark, tmp_path):
    return benchmark.Bench(
        benchmark.install_miniature(), BookFolder.create(tmp_path / "book", Book())
    )


def test_unseen_children_are_learned_and_each_put_in_their_own_place(benchmark, bench):
    children = [bench.child(kind) for kind in benchmark.HELD_OUT[::9]]
    alone = [benchmark.Trial.of([child], bench.dice) for child in children * 4]
    pairs = [benchmark.Trial.of(bench.dice.sample(children, 2), bench.dice) for _ in range(8)]
    for trials in (alone, pairs):
        before = bench.score(trials, [trial.drawing.picture() for trial in trials])
        after = bench.score(trials, [bench.injected(trial) for trial in trials])
        assert after["error"] <= before["error"] / 4
        assert after["lost"] == after["changed"] == 0
    assert after["swapped"] == 0

    alike = [benchmark.Trial.alike(bench.dice.sample(children, 2), bench.dice) for _ in range(4)]
    assert bench.landed(alike, list(map(bench.injected, alike))) == 1


def test_the_score_notices_each_kind_of_failure(benchmark, bench):
    truths = [benchmark.Identity.of(kind, bench.dice) for kind in benchmark.HELD_OUT[::19]]
    children = [
        benchmark.Child.locked(name, truth, bench.find_faces, bench.folder, bench.dice)
        for name, truth in zip(("Mia", "Tom"), truths, strict=True)
    ]
    trials = [benchmark.Trial.of(children, bench.dice) for _ in range(10)]

    def faceless(trial):
        page = trial.ideal
        for figure in trial.drawing.figures:
            ImageDraw.Draw(page).ellipse(figure.face, figure.identity.skin)
        return page

    right = bench.score(trials, [trial.ideal for trial in trials])
    crossed = bench.score(trials, [replace(t, children=t.children[::-1]).ideal for t in trials])
    assert right["error"] < 0.1
    assert (right["lost"], right["swapped"], crossed["swapped"]) == (0, 0, 1)
    assert bench.score(trials, list(map(faceless, trials)))["lost"] >= 0.9
    assert bench.score(trials, [Image.new("RGB", t.request.size) for t in trials])["changed"] > 0


def test_the_miniature_stays_small():
    files = (file for file in (BENCHMARKS / "miniature").rglob("*") if file.is_file())
    assert sum(file.stat().st_size for file in files) < 10e6
