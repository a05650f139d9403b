"""benchmarks/painter.py --gpu, from building to figures, on tiny architectures and any device."""

from importlib import import_module
from pathlib import Path

import tiny

from fairycraft.studio.toolbox import Toolbox

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_the_gpu_benchmark_runs_through(monkeypatch, tmp_path_factory):
    monkeypatch.syspath_prepend(BENCHMARKS)
    benchmark, full_size = map(import_module, ("painter", "race.full_size"))
    shapes = tmp_path_factory.getbasetemp() / "families"
    for family, (id_, _) in benchmark.FAMILIES.items():
        tiny.family_toml(shapes, family)
        monkeypatch.setitem(benchmark.FAMILIES, family, (id_, f"{family}/painter"))

    def here(function, *arguments):
        result = benchmark.call(function, *arguments)
        if function == "full_size.build":
            with (arguments[-1] / "models.toml").open("a") as entries:
                size = 128 if arguments[0] == "klein" else 32  # diffusers' least
                for setting in (f"size = {size}", "steps = 2", "learn_steps = 2", "cycles = 1"):
                    entries.write(f"settings.{setting}\n")
        return result

    monkeypatch.setattr(benchmark, "ARCHITECTURES", shapes)
    monkeypatch.setattr(benchmark, "apart", here)
    monkeypatch.setattr(full_size, "VIT_H", tiny.TRANSFORMER | {"image_size": 32, "patch_size": 8})
    monkeypatch.setattr(full_size, "ADAPTER_WIDTHS", {"lcm": 64, "sdxl": 64})
    monkeypatch.setattr(Toolbox, "face_finder", lambda *_: lambda _: [])  # it would take longest
    monkeypatch.setattr("torch.compile", lambda denoiser, **_: denoiser)

    monkeypatch.setattr(benchmark, "CARDS_GB", [8])

    figures = {family: benchmark.on_gpu(family, rounds=2) for family in benchmark.FAMILIES}

    for family in benchmark.FAMILIES:
        for side in (figures[family], figures[family]["compiled"]):
            assert side["within_tolerance"]
            assert side["mean_error"] < side["another_picture_differs_by"] / 4
            assert not side["notices"]
        card = figures[family]["cards"]["8 GB"]
        assert (card["mean_errors"], card["notices"]) == ([0, 0], [])
    assert {"draft_ratio", "identity_ratio", "references_ratio"} < figures["lcm"].keys()
    assert "deep lock's step" in figures["sdxl"]["cards"]["8 GB"]["rows"]
