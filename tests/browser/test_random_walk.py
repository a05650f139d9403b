from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def starters(no_language_model, add_models):
    for voice in ("ljspeech", "john", "cori"):  # none is fetched
        add_models(f'[{voice}]\npath = "absent"')


@pytest.fixture
def walk(page, app, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import random_walk

    monkeypatch.setattr(random_walk, "PATIENCE", 60)
    return random_walk.Walk(page, f"{app.address}/")


def test_a_short_walk_finds_no_fault_until_one_is_planted(walk, page):
    from random_walk import Fault

    walk.run(30, seed=1)

    script = (ROOT / "assets/app/fields.js").read_text(encoding="utf-8")
    deaf_to_paste = script.replace('addEventListener("input"', 'addEventListener("keypress"')
    page.route(
        "**/fields.js",
        lambda route: route.fulfill(body=deaf_to_paste, content_type="text/javascript"),
    )
    with pytest.raises(Fault, match="the disk has"):
        walk.run(200, seed=2)  # it ends at the first paste
