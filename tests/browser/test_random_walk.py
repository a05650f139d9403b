from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def starters(no_language_model):
    pass


@pytest.fixture
def walk(page, app, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import random_walk

    monkeypatch.setattr(random_walk, "PATIENCE", 60)
    folder = random_walk.sample_book()
    page.goto(f"{app.address}/book?id={folder.path.name}")
    return random_walk.Walk(page, folder, seed=1)


def test_a_short_walk_finds_no_fault_until_one_is_planted(walk, page):
    from random_walk import Fault

    before = walk.folder.load()
    walk.run(30)
    assert walk.folder.load() != before

    script = (ROOT / "assets/app/fields.js").read_text(encoding="utf-8")
    deaf_to_paste = script.replace('addEventListener("input"', 'addEventListener("keypress"')
    page.route(
        "**/fields.js",
        lambda route: route.fulfill(body=deaf_to_paste, content_type="text/javascript"),
    )
    page.reload()
    with pytest.raises(Fault, match="“Saved”, but the disk has"):
        walk.run(200)  # it ends at the first paste
