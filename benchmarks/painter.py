"""FairyCraft's painter beside stock diffusers, at full size on random weights. Downloads nothing.

With no option: Stable Diffusion 1.5's size, 512², 4 steps; it needs 7 GB of memory and of disk.
It is timed against OpenVINO too, if that is installed, which needs 16 GB of memory.
With --gpu: every family, compiled and not, and within each smaller card that it is offered for,
beside diffusers' own offloading. That needs 40 GB of memory, 20 GB of disk and a card of 24 GB.
Each side runs in a process of its own, so that its memory and its first picture are its own.
"""

import argparse
import json
import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from race.stock import PAPER_STEPS
from race.stopwatch import Course, Stopwatch
from tables import print_table

from fairycraft.models.catalogue import Catalogue
from fairycraft.models.hardware import Hardware, this_computer

ARCHITECTURES = Path(__file__).parents[2] / "shared" / "architectures"
FAMILIES = {  # the bundled painter, and the folder of its architecture
    "lcm": ("lcm-dreamshaper", "sd15"),
    "sdxl": ("sdxl-lightning", "sdxl"),
    "klein": ("flux2-klein", "flux2-klein-4b"),
}
CARDS_GB = (4, 6, 8, 12, 16)
WRITER_CONTEXT_GB = 1  # beside its weights
TOLERANCE = 2.0  # the mean difference from stock diffusers' picture, in levels of 255
AVX2_ONLY = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}

Figures = dict[str, Any]


def one_page(rounds: int) -> Figures:
    with installed("lcm", rounds) as course:
        theirs, ours = apart("stock.run", course, False), apart("ours.run", course)
        peers = {"bfloat16": apart("stock.run", replace(course, precision="bfloat16"), False)}
        if find_spec("openvino"):
            peers["openvino"] = apart("stock.run", course, False, "openvino")
        with patch.dict(os.environ, AVX2_ONLY):
            capped = replace(course, precision="float32")
            on_avx2 = apart("stock.run", capped, False), apart("ours.pages", capped)
    for side, watch in {"stock diffusers": theirs, "FairyCraft": ours, **peers}.items():
        print_table(side, watch.rows)
    avx2 = compared(*on_avx2)
    return compared(theirs, ours) | {
        **{f"{name}_ratio": peer["page"] / ours["page"] for name, peer in peers.items()},
        "avx2_ratio": avx2["same_work_ratio"],
        "avx2": avx2,
    }


def on_gpu(family: str, rounds: int) -> Figures:
    with installed(family, rounds) as course:
        theirs, ours = apart("stock.run", course, True), apart("ours.run", course)
        cards = {f"{one.card_gb} GB": within(one, ours) for one in smaller_cards(course)}
        for offload in ("model", "group"):
            offloaded = apart("stock.run", replace(course, rounds=3), False, offload)
            theirs.rows[f"page, {offload} offload"] = offloaded.rows["page"]
        with (course.home / "models.toml").open("a", encoding="utf-8") as entries:
            entries.write("settings.compile = true\n")  # the painter's entry comes last
        compiled = apart("ours.run", course)
    for side, watch in (("stock", theirs), ("FairyCraft", ours), ("compiled", compiled)):
        print_table(f"{course.painter}, {side}", watch.rows)
    return compared(theirs, ours) | {"compiled": compared(theirs, compiled), "cards": cards}


def smaller_cards(course: Course) -> Iterator[Course]:
    """Each card that the painter is offered for, up to the first that holds all of it."""
    models = Catalogue.load().models
    painter = models[course.painter]
    for card_gb in (one for one in CARDS_GB if one >= painter.gpu_gb):
        catalogue = Catalogue(models, Hardware(cores=8, ram_gb=32, gpu_gb=card_gb))
        writer = next(model for model in catalogue.recommended() if model.role == "writer")
        writer_gb = min(catalogue.gpu_gb_beside(painter), writer.size_gb + WRITER_CONTEXT_GB)
        yield replace(course, card_gb=card_gb, writer_gb=writer_gb, rounds=3)
        if card_gb - writer_gb >= painter.resident_gb:
            return


def within(course: Course, resident: Stopwatch) -> Figures:
    ours = apart("ours.run_on_smaller_card", course)
    print_table(f"{course.painter} within {course.card_gb} GB", ours.rows)
    pairs = zip(ours.pictures, resident.pictures, strict=False)
    errors = [np.abs(np.array(one, float) - np.array(other)).mean() for one, other in pairs]
    return {
        "writer_gb": course.writer_gb,
        "rows": ours.rows,
        "mean_errors": errors,  # against the pictures with nothing offloaded
        "notices": ours.notices,
    }


def compared(theirs: Stopwatch, ours: Stopwatch) -> Figures:
    stock, own = (np.array(watch.pictures, float) for watch in (theirs, ours))
    error = np.abs(stock - own)
    figures = {"same_work_ratio": theirs["page"] / ours["page"]}
    if "draft" in ours.rows:
        figures["draft_ratio"] = theirs["page"] / ours["draft"]
    if "with identity" in ours.rows:
        figures["identity_cost"] = ours["with identity"] / ours["page"]
    if "with references" in theirs.rows:
        figures["references_ratio"] = theirs["with references"] / ours["with references"]
    if "paper's step" in theirs.rows:  # another recipe, whose time is extrapolated from a few steps
        figures["paper_seconds_extrapolated"] = PAPER_STEPS * theirs["paper's step"]
        figures["identity_ratio"] = PAPER_STEPS * theirs["paper's step"] / ours["with identity"]
    figures |= {
        "mean_error": error.mean(),
        "tolerance": TOLERANCE,
        "largest_error": error.max(),
        "another_picture_differs_by": np.abs(stock[0] - stock[1]).mean(),
        "first_picture_seconds": ours["first picture"],
        "peak_gb": max(row["peak_gb"] for row in ours.rows.values()),
    }
    print_table("", {name: {"figure": figure} for name, figure in figures.items()})
    return figures | {
        "within_tolerance": bool(error.mean() <= TOLERANCE),
        "notices": ours.notices,  # any at all means that some work was not done as asked
        "stock": theirs.rows,
        "fairycraft": ours.rows,
    }


@contextmanager
def installed(family: str, rounds: int) -> Iterator[Course]:
    id_, architecture = FAMILIES[family]
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["FAIRYCRAFT_HOME"] = home
        apart("full_size.build", family, ARCHITECTURES / architecture, Path(home))
        settings = Catalogue.load()[id_].settings
        guidance = settings.get("guidance", 1)
        yield Course(id_, Path(home), settings["size"], settings["steps"], guidance, rounds)


def apart(function: str, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(call, function, *arguments).result()


def call(function: str, *arguments: object) -> Any:
    """By name, so that a process imports only its own side."""
    module, name = function.split(".")
    return getattr(import_module(f"race.{module}"), name)(*arguments)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--gpu", action="store_true")
    options.add_argument("--family", choices=FAMILIES, help="with --gpu, only this one")
    given, computer = options.parse_args(), this_computer()
    if not ARCHITECTURES.is_dir():
        sys.exit(f"This needs the painters' config.json files in {ARCHITECTURES}.")
    if given.gpu and not (computer.gpu_name and computer.torch_uses_gpu):
        sys.exit("--gpu needs an NVIDIA card that torch can use. See `fairycraft doctor`.")
    print(f"{computer}\n")
    families = [given.family] if given.family else FAMILIES
    figures = {one: on_gpu(one, rounds=7) for one in families} if given.gpu else one_page(rounds=3)
    rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 3))
    print(json.dumps({"computer": str(computer), **rounded}))


if __name__ == "__main__":
    main()
