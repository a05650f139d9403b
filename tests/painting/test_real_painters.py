"""`pytest -m real_weights` runs these on whichever models are installed. See docs/diffusion.md."""

import numpy as np
import pytest
from PIL import Image

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.identity.faces import load_face_finder
from fairycraft.identity.injection import inject
from fairycraft.identity.restoration import Restorer
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion import DiffusionPainter
from fairycraft.progress import Progress

pytestmark = pytest.mark.real_weights

PAINTERS = ["flux2-klein", "sdxl-lightning", "lcm-dreamshaper", "sd15"]


@pytest.fixture(autouse=True)
def home():
    """The user's own data folder, where every other test gets an empty one. It is only read."""


def installed(id_):
    catalogue = Catalogue.load()
    if not catalogue.installed(catalogue[id_]):
        pytest.skip(f"needs `fairycraft models get {id_}`")
    return catalogue[id_]


@pytest.fixture(scope="module", params=PAINTERS)
def painter(request):
    return DiffusionPainter(installed(request.param), Catalogue.load())


@pytest.fixture
def keep(request):
    """Save a picture, for a person to judge what no assertion can."""

    def save(picture, name):
        folder = request.config.cache.mkdir("pictures")
        picture.save(folder / f"{request.node.name}-{name}.png")
        return picture

    return save


def asking(painter, prompt, **more):
    return PictureRequest(
        painter=painter.id,
        prompt=prompt,
        scene=Scene(),
        figures=(),
        style="watercolour",
        seed=1,
        size=(painter.side, painter.side),
    ).but(**more)


def redness(picture):
    red, _, blue = np.asarray(picture, float).mean(axis=(0, 1))
    return red - blue


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other))


def test_it_paints_what_is_asked_the_same_way_twice(painter, keep):
    apples = asking(painter, "a heap of red apples on a red cloth, picture book illustration")
    sea = asking(painter, "a blue whale in the deep blue sea, picture book illustration")
    red = keep(painter.paint(apples, Progress()), "red")
    blue = keep(painter.paint(sea, Progress()), "blue")
    assert redness(red) > 20
    assert redness(blue) < -20
    assert np.abs(np.diff(np.asarray(red, float), axis=0)).mean() < 15  # a picture, not noise
    assert difference(red, painter.paint(apples, Progress())).mean() < 1


def test_a_draft_looks_like_the_finished_picture(painter, keep):
    request = asking(painter, "a fox under an oak, picture book illustration")
    if not (draft := painter.draft(request, Progress())):
        pytest.skip("needs a draft decoder")
    finished = keep(painter.paint(request, Progress()), "finished")
    assert difference(keep(draft.picture, "draft").reduce(8), finished.reduce(8)).mean() < 10


def test_this_computers_precision_gives_the_picture_that_float32_does(painter, keep):
    if painter.id != "lcm-dreamshaper":
        pytest.skip("the others are too large or too slow in float32")
    model = installed(painter.id)
    exact = model.but(settings=model.settings | {"precision": "float32"})
    request = asking(painter, "a fox under an oak, picture book illustration")
    theirs = keep(DiffusionPainter(exact, Catalogue.load()).paint(request, Progress()), "float32")
    assert difference(keep(painter.paint(request, Progress()), "usual"), theirs).mean() < 10


def test_a_reference_draws_the_picture_towards_itself(painter, photo, keep):
    """The woman in the photo wears an orange suit."""
    prompt = "a woman standing in the snow, picture book illustration"
    request = asking(painter, prompt, figures=[Character(name="Eileen", description="a woman")])
    plain = keep(painter.paint(request, Progress()), "plain")
    alike = keep(painter.paint(request, Progress(), {"Eileen": [photo]}), "alike")
    assert redness(alike) > redness(plain)


def test_restyling_keeps_the_layout(painter, photo, keep):
    picture = Image.open(photo)
    request = asking(painter, "an astronaut, watercolour picture book illustration")
    restyled = keep(painter.img2img(picture, request, Progress()), "restyled")
    before, after = (np.ravel(one.convert("L").resize((16, 16))) for one in (picture, restyled))
    assert np.corrcoef(before, after)[0, 1] > 0.6


def test_a_face_survives_injection(painter, photo, tmp_path, keep):
    folder, progress = BookFolder.create(tmp_path / "book", Book()), Progress()
    lock = Lock(portraits=[folder.add_portrait(Image.open(photo).crop((130, 20, 320, 210)))])
    prompt = "head and shoulders photo of a smiling woman looking at the camera"
    request = asking(painter, prompt, figures=[Character(name="Eileen", lock=lock)])
    find_faces = load_face_finder(Catalogue.load().choose("faces"))
    page = keep(painter.paint(request, Progress()), "before")
    injected = keep(inject(page, request, painter, find_faces, folder, progress), "after")
    assert not progress.notices
    assert injected != page
    assert find_faces(injected)


def test_restoration_keeps_a_face_much_as_it_was(photo, keep):
    restore = Restorer(installed("codeformer"))
    picture = Image.open(photo)
    face = load_face_finder(Catalogue.load().choose("faces"))(picture)[0]
    restored = keep(restore(picture, [face]), "restored")
    assert 0 < difference(picture.crop(face), restored.crop(face)).mean() < 15
