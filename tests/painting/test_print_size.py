from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from fairycraft.book.character import Character
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.painting.collage.painter import CollagePainter
from fairycraft.painting.composition.composing import compose
from fairycraft.painting.print_size import at_print_size
from fairycraft.painting.vignette import vignetted
from fairycraft.progress import Progress

SMALL, LARGE = (360, 360), (900, 900)
LUMA = (0.3, 0.59, 0.11)


def requested(style, place="beach"):
    request = PictureRequest(
        painter="collage",
        prompt="",
        scene=Scene(characters=("Mia",), place=place),
        figures=(Character(name="Mia"),),
        style=style,
        seed=1,
        size=SMALL,
    )
    return request.but(composition=compose(request, None))


def painted(request):
    return CollagePainter().paint(request, Progress())


def levels(image):
    return np.asarray(Image.open(BytesIO(image)) if isinstance(image, bytes) else image, float)


@pytest.mark.parametrize("style", ["watercolour", "cartoon"])
def test_a_print_copy_is_nearer_than_an_enlargement_to_painting_at_that_size(style):
    request = requested(style)
    picture, truth = painted(request), levels(painted(request.but(size=LARGE)))
    copies = at_print_size(picture, request, {}, LARGE), picture.resize(LARGE, Image.LANCZOS)
    errors, plain_errors = (levels(copy) - truth for copy in copies)
    assert (errors**2).mean() < 0.75 * (plain_errors**2).mean()
    assert ((errors @ LUMA) ** 2).mean() < 0.6 * ((plain_errors @ LUMA) ** 2).mean()


def test_no_edge_shows_where_a_vignette_has_faded():
    request = requested("watercolour", "forest")
    copy = at_print_size(vignetted(painted(request), 1), request, {}, LARGE)
    assert levels(copy)[:40, :40].min() == levels(copy)[-40:, -40:].min() == 255


def test_a_picture_that_is_drawn_otherwise_now_gets_no_copy():
    request = requested("watercolour")
    mirrored = painted(request).transpose(Image.FLIP_LEFT_RIGHT)
    assert at_print_size(mirrored, request, {}, LARGE) is None
