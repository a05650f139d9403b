from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw

from fairycraft.painting.finish import finish
from fairycraft.painting.styles import Finish, style_of, styles


def drawing(side):
    image = Image.new("RGB", (side, side), "#8fcbec")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, side * 0.6, side, side), "#6ba855")
    pen.ellipse((side * 0.3, side * 0.3, side * 0.7, side * 0.8), "#c4574a")
    return image


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


def test_there_are_eight_styles_or_more_and_watercolour_leads():
    assert len(styles()) >= 8
    assert next(iter(styles())) == "watercolour"
    assert all(len(style.words.split()) <= 12 for style in styles().values())


def test_the_writers_own_words_make_a_style():
    style = style_of("felt and buttons")
    assert (style.words, style.finish) == ("felt and buttons", Finish())


def test_every_two_styles_differ_visibly():
    finished = {name: finish(drawing(400), style, 1) for name, style in styles().items()}
    for one, other in combinations(finished, 2):
        assert difference(finished[one], finished[other]) > 4, (one, other)


@pytest.mark.parametrize("name", styles())
def test_a_finish_looks_the_same_at_any_resolution(name):
    small, large = (finish(drawing(side), style_of(name), 1) for side in (600, 1200))
    assert difference(small.reduce(3), large.reduce(6)) < 3


@pytest.mark.parametrize("mode", ["L", "P", "CMYK", "RGBA"])
@pytest.mark.parametrize("size", [(1, 1), (90, 31)])
def test_any_picture_can_be_finished(mode, size):
    for style in styles().values():
        finished = finish(drawing(64).resize(size).convert(mode), style, -1)
        assert (finished.mode, finished.size) == ("RGB", size)


def test_transparency_becomes_paper():
    finished = finish(Image.new("RGBA", (50, 50)), style_of("watercolour"), 1)
    assert np.asarray(finished).mean() > 230
