import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image, ImageColor, ImageDraw, ImageOps
from skimage.color import rgb2lab
from tiny import save_face_finder

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.identity.box import Box
from fairycraft.identity.faces import load_face_finder
from fairycraft.identity.lock import lock_character
from fairycraft.identity.regions import Region
from fairycraft.identity.seams import smoothness
from fairycraft.identity.traits import Reading, appearance_in
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.progress import Progress

MIA = Character(name="Mia", description="a girl in a red coat")
FACE = Box.square(200, 200, 120)
SKINS = ["#f3d2bd", "#d9a47f", "#a8714c", "#70462e", "#45291b"]
HAIRS = ["#17130f", "#5a3a22", "#a8481f", "#d2b26b", "#c9c9c6"]


@pytest.fixture
def cascade():
    return load_face_finder(Catalogue.load().choose("faces"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "book").mkdir()
    return BookFolder.create(tmp_path / "book", Book())


def drawn_head(skin=SKINS[1], hair=HAIRS[1], wall="#5588cc"):
    photo = Image.new("RGB", (400, 400), wall)
    draw = ImageDraw.Draw(photo)
    draw.rectangle((110, 270, 290, 400), "white")
    draw.ellipse((135, 112, 265, 240), hair)
    draw.ellipse((152, 142, 248, 265), skin)
    for x in (180, 220):
        draw.ellipse((x - 8, 178, x + 8, 188), "#202030")
    draw.ellipse((180, 228, 220, 242), "#b04048")
    return photo


def paints(photo, face=FACE):
    seen = appearance_in([Reading.of(photo, face, None)])
    return seen.skin, seen.hair_colour


def lightness(paint):
    return rgb2lab(np.divide(ImageColor.getrgb(paint), 255))[0]


def nearest(paint, choices):
    def apart(choice):
        return np.linalg.norm(np.subtract(ImageColor.getrgb(paint), ImageColor.getrgb(choice)))

    return min(choices, key=apart)


@pytest.mark.parametrize("wall", ["#6f9a68", "white", "#101010", "#8a6242"])
@pytest.mark.parametrize("hair", HAIRS)
def test_paints_follow_the_head_and_not_the_wall(hair, wall):
    for skin in SKINS:
        skin_found, hair_found = paints(drawn_head(skin, hair, wall))
        assert nearest(hair_found, HAIRS) == hair
        assert lightness(skin_found) == pytest.approx(lightness(skin), abs=1)


@pytest.mark.parametrize("lamp", [(1, 0.88, 0.68), (0.85, 0.92, 1), (0.8, 0.8, 0.8)])
def test_skin_keeps_its_tone_under_other_light(lamp):
    for skin in SKINS[::2]:
        lit = Image.fromarray((np.asarray(drawn_head(skin)) * lamp).astype(np.uint8))
        assert nearest(paints(lit)[0], SKINS[::2]) == skin


@pytest.mark.parametrize("skin", SKINS)
def test_a_bald_drawing_gets_no_hair(skin):
    seen = appearance_in([Reading.of(drawn_head(skin, hair=skin), FACE, None)])
    assert (seen.hair_length, seen.hair_colour) == ("none", None)


def test_a_blue_hat_is_not_hair():
    assert paints(drawn_head(hair="#2050c0"))[1] is None


def test_grey_and_sepia_photos_give_no_colours():
    grey = drawn_head().convert("L")
    assert paints(grey.convert("RGB")) == (None, None)
    assert paints(ImageOps.colorize(grey, "#1a0d00", "#fff5e0", "#a07850")) == (None, None)


def test_a_lock_keeps_only_crops(data, cascade, folder):
    photos = sorted(data.glob("photos/person_c/*"))
    locked = lock_character(MIA, photos, cascade, folder, Progress())

    assert locked.but(lock=None) == MIA
    assert nearest(locked.lock.seen.skin, SKINS) in SKINS[:2]
    assert nearest(locked.lock.seen.hair_colour, HAIRS) in HAIRS[:2]
    assert {file.name for file in folder.path.glob("*/*")} == locked.lock.files
    for name in locked.lock.portraits:
        with Image.open(folder.portrait(name)) as portrait:
            assert portrait.width == portrait.height < 400
            assert not portrait.getexif()
            assert cascade(portrait)[0].side > portrait.width / 2


def test_each_photo_gets_a_verdict(data, cascade, folder, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a photo")
    samples = ["person_d/2.jpg", "group/crew.jpg", "no_face/cat.jpg", "gone.jpg"]
    photos = [*(data / "photos" / sample for sample in samples), tmp_path / "notes.jpg"]
    progress = Progress()

    locked = lock_character(MIA, photos, cascade, folder, progress)

    verdicts = ["not in colour", "the largest was used", "No face", "no photo at", "not a photo"]
    for verdict, notice in zip(verdicts, progress.notices, strict=True):
        assert verdict in notice
    assert progress.skipped == ["cat.jpg", "gone.jpg", "notes.jpg"]
    assert len(locked.lock.portraits) == 2
    assert locked.lock.seen.skin is not None


def test_the_largest_face_is_locked(folder, tmp_path):
    drawn_head().save(tmp_path / "two.png")
    faces = [Box.square(30, 30, 40), FACE]
    locked = lock_character(MIA, [tmp_path / "two.png"], lambda _: faces, folder, Progress())
    portrait = read_image(folder.portrait(locked.lock.portraits[0]))
    assert portrait.getpixel((100, 115)) == pytest.approx(ImageColor.getrgb(SKINS[1]), abs=3)


@pytest.mark.parametrize(
    ("count", "message"),
    [(0, "from 1 to 5"), (6, "from 1 to 5"), (1, "No face"), (2, "None of the photos")],
)
def test_nothing_is_written_when_locking_fails(cascade, folder, tmp_path, count, message):
    Image.new("RGB", (1, 40)).save(tmp_path / "sliver.png")
    with pytest.raises(FairyCraftError, match=message):
        lock_character(MIA, [tmp_path / "sliver.png"] * count, cascade, folder, Progress())
    assert not any(folder.path.glob("*/*"))


def test_stop_writes_nothing(folder, tmp_path):
    drawn_head().save(tmp_path / "mia.png")
    progress = Progress()

    def stop_while_looking(_image):
        progress.stop.set()
        return [FACE]

    with pytest.raises(Stopped):
        lock_character(MIA, [tmp_path / "mia.png"], stop_while_looking, folder, progress)
    assert not any(folder.path.glob("*/*"))


@pytest.mark.parametrize("tilt", [-25, 0, 25])
def test_the_cascade_finds_a_tilted_face(data, cascade, tilt):
    photo = read_image(data / "photos/single/astronaut.jpg").crop((0, 0, 330, 260))
    (face,) = cascade(photo.rotate(tilt, center=(224, 116)))
    assert face.centre == pytest.approx((224, 116), abs=15)


def test_the_cascade_finds_a_tightly_cropped_face(data, cascade):
    (face,) = cascade(read_image(data / "photos/single/astronaut.jpg").crop((182, 74, 266, 162)))
    assert face.centre == pytest.approx((42, 44), abs=10)


def test_retinaface_loads_from_its_own_folder_and_answers_in_the_photos_pixels(tmp_path):
    save_face_finder(tmp_path / "faces")
    model = Model(
        id="own", role="faces", name="own", path=tmp_path, settings={"backbone": "mobile0.25"}
    )
    find_faces = load_face_finder(model)
    small, large = (find_faces(Image.new("RGB", (side, side // 4))) for side in (800, 3200))
    assert small
    assert np.array(large) == pytest.approx(4 * np.array(small))


class Intruder:
    def __init__(self, trace):
        self.trace = trace

    def __reduce__(self):
        return self.trace.touch, ()


def test_a_weights_file_cannot_run_code(tmp_path):
    torch.save(Intruder(tmp_path / "trace"), tmp_path / "faces.pth")
    with pytest.raises(FairyCraftError, match="damaged or of another kind"):
        load_face_finder(Model(id="own", role="faces", name="own", path=tmp_path / "faces.pth"))
    assert not (tmp_path / "trace").exists()


def test_the_starter_needs_no_torch():
    script = """
import sys
from fairycraft.identity import faces, injection, lock
from fairycraft.identity.traits import Reading, appearance_in
from fairycraft.models.catalogue import Catalogue
faces.load_face_finder(Catalogue.load().choose("faces"))
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_pasted_face_has_a_seam_and_an_untouched_one_has_none():
    region = Region(Box(96, 96, 160, 160))
    picture = Image.linear_gradient("L").convert("RGB")
    pasted = picture.copy()
    pasted.paste("white", mask=region.mask(picture.size).point(lambda cover: 255 * (cover > 128)))
    assert smoothness(picture, region) > 0.95
    assert smoothness(pasted, region) < 0.5
