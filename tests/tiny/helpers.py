"""Shared by the tests of the diffusion painters."""

import itertools

import numpy as np
import torch

from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion import DiffusionPainter
from fairycraft.progress import Progress

REQUEST = PictureRequest(
    painter="tiny",
    prompt="a boy on a hill",
    scene=Scene(),
    figures=(),
    style="paint",
    seed=7,
    size=(144, 112),  # the area of the tiny painters' own square, so it is painted at this size
)


def load(id_, **settings):
    catalogue = Catalogue.load()
    model = catalogue[id_]
    return DiffusionPainter(model.but(settings=model.settings | settings), catalogue)


def limit_memory(monkeypatch, free):
    """Painters loaded from now on find only so many bytes free, as on a small card."""
    for module in ("offload", "textual_inversion"):
        monkeypatch.setattr(f"fairycraft.painting.diffusion.{module}.free_memory", lambda _: free)


def paint(painter, references=None, **changes):
    return painter.paint(REQUEST.but(**changes), Progress(), references or {})


def changed(before, after):
    return (np.asarray(before) != np.asarray(after)).any(axis=2)


def distance(one, other):
    """The largest difference in any pixel, in levels of 255."""
    return np.abs(np.asarray(one, int) - np.asarray(other)).max()


def run_out(monkeypatch, owner, method, calls):
    """These calls of the method, counted from 0, ask for more memory than there is."""
    real, count = getattr(owner, method), itertools.count()

    def greedy(*arguments, **options):
        return torch.empty(2**60) if next(count) in calls else real(*arguments, **options)

    monkeypatch.setattr(owner, method, greedy)
