import numpy as np
import pypdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.collage.painter import CollagePainter
from fairycraft.painting.outlines import outlined
from fairycraft.progress import Progress
from fairycraft.studio import class_copies, illustrating
from fairycraft.studio.class_list import Child, read_class_list, with_photos
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox

HEROS_SKIN = "#1fe01f"


@pytest.fixture
def folder(tmp_path, use_real, monkeypatch):
    use_real("minilm")
    monkeypatch.setattr(CollagePainter, "side", 200)
    monkeypatch.setattr(class_copies, "_HOME_DPI", 40)
    lock = Lock(portraits=["a.jpg"], seen=Appearance(skin=HEROS_SKIN))
    cast = [
        Character(name="Mia Chen", aliases=["Mimi"], description="a girl in a dress", lock=lock),
        Character(name="Dad", description="Mia Chen's father"),
    ]
    scene = Scene(characters=["Mia Chen", "Dad"], action="Mia Chen waves to Dad", place="kitchen")
    page = Page.of("Mia waves. She is glad. “Mimi!” says Dad.").but(scene=scene, own_scene=True)
    book = Book(title="Mia's Day", dedication="For Mia Chen", cast=cast, pages=[page])
    folder = BookFolder.create(tmp_path / "book", book.but(layout="above"))
    Illustrating(Toolbox(), folder, Progress(), seed=1).paint_missing()
    return folder


def files_in(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def painted_in(monkeypatch):
    """The requests, as they come."""
    requests, paint = [], illustrating.paint_to_file
    monkeypatch.setattr(
        illustrating, "paint_to_file", lambda *given: requests.append(given[2]) or paint(*given)
    )
    return requests


def said_in(pdf):
    """Its words, metadata and alt text."""
    reader = pypdf.PdfReader(pdf)
    objects = (reader.get_object(number) for number in reader.xref[0])
    words = " ".join(page.extract_text() for page in reader.pages)
    return " ".join(
        [*words.split(), *map(str, objects), reader.xmp_metadata.stream.get_data().decode()]
    )


def test_each_child_gets_a_copy_with_nothing_of_anyone_else(
    folder, fairycraft, photo, home, tmp_path, monkeypatch
):
    photo.rename(tmp_path / "Sam Jones.jpg")
    (listed := tmp_path / "class.csv").write_text(
        "Name,Pronouns,Look\nSam Jones,he,\nSam Okafor,they,glasses\nZoë Li,she,\n", "utf-8"
    )
    requests = painted_in(monkeypatch)
    before, out = files_in(folder.path), tmp_path / "out"
    assert "He / They" in fairycraft("copies", folder.path, listed, "-o", out)
    assert "No photo or look was found for Zoë Li." in fairycraft.notices
    assert not out.exists()
    fairycraft("copies", folder.path, listed, "-o", out, "--yes")

    said = {pdf.name: said_in(pdf) for pdf in out.iterdir()}
    for name, words, strangers in [
        ("sam-jones.pdf", "Sam waves. He is glad. “Sam!”", ["Zoë", "Okafor", "glasses"]),
        ("sam-okafor.pdf", "Sam waves. They are glad.", ["Zoë", "Jones"]),
        ("zoë-li.pdf", "Zoë waves. She is glad.", ["Sam", "glasses"]),
    ]:
        assert words in said[name]
        assert not [one for one in (*strangers, "Mia", "Mimi", "Chen") if one in said[name]]
    assert "with glasses" in said["sam-okafor.pdf"]  # so the alt text was searched

    assert len(requests) == 1 + 3 * 2  # the cover that the book lacks, and then two for each child
    assert not any(HEROS_SKIN in one.model_dump_json() for one in requests)
    for request in requests[1:]:
        hero = request.figures[0]
        [look] = (e.figure.appearance for e in request.composition.elements if e.id == hero.id)
        assert bool(hero.lock) == (hero.description == "a boy")
        assert not hero.lock or look.skin == hero.lock.seen.skin
        assert (look.outfit == "dress") == (hero.description == "a girl")
    assert files_in(folder.path) == before
    assert not [file for file in files_in(home) if file.suffix == ".jpg"]


def test_a_diffusion_painter_is_told_of_the_child_and_not_the_hero(
    tiny, fairycraft, use_real, tmp_path, monkeypatch
):
    use_real("minilm")
    hero = Character(name="Mia", description="a girl with freckles")
    page = Page.of("Mia waves.").but(scene=Scene(characters=["Mia"]), own_scene=True)
    folder = BookFolder.create(tmp_path / "book", Book(cast=[hero], pages=[page], layout="facing"))
    fairycraft("paint", folder.path, "--painter", "tiny")
    assert "freckles" in folder.load().pages[0].painted_as.prompt
    requests = painted_in(monkeypatch)
    (listed := tmp_path / "class.csv").write_text("Sam,he", "utf-8")
    fairycraft("copies", folder.path, listed, "-o", tmp_path / "out", "--painter", "tiny", "--yes")
    [request] = requests
    assert (request.painter, "boy" in request.prompt) == ("tiny", True)
    assert "freckles" not in request.prompt


def test_a_photo_of_two_children_and_the_writers_own_pictures_are_not_used_unasked(
    folder, fairycraft, photo, tmp_path, capsys
):
    pair, one = Image.new("RGB", (1024, 512)), Image.open(photo)
    for left in (0, 512):
        pair.paste(one, (left, 0))
    pair.save(tmp_path / "leo.jpg")
    (listed := tmp_path / "class.csv").write_text("Name,Sex\nLeo,M\nAda,F\nAda,F\n", "utf-8")
    own = Picture(file=folder.add_picture(one), request=None, label="Yours")
    folder.change(lambda book: book.but(cover=book.cover.showing(own)))
    command = "copies", folder.path, listed, "-o", tmp_path / "out", "--yes"
    with pytest.raises(SystemExit, match="--own-pictures"):
        fairycraft(*command)
    with pytest.raises(SystemExit, match="Skipped Leo"):
        fairycraft(*command, "--own-pictures")
    assert "leo.jpg shows several faces" in capsys.readouterr().err
    assert {pdf.name for pdf in (tmp_path / "out").iterdir()} == {"ada.pdf", "ada-2.pdf"}


@pytest.mark.parametrize(
    "content",
    [
        "Name,Pronouns\nZoë Müller,she/her\nSam Jones,He/Him\n".encode(),
        "sep=;\r\nClass 2;\r\n;\r\nLast name;First Name;Gender\r\nMüller;Zoë;F\r\n;;\r\n"
        "Jones;Sam;M\r\n".encode(),
        'Pupil\tSex\r\n"Müller, Zoë"\tgirl\r\n"JONES, SAM"\tboy\r\n'.encode("utf-16"),
        "Zoë,she\nSam,he".encode("utf-8-sig"),
    ],
)
def test_a_class_list_is_read_however_it_was_saved(tmp_path, content):
    (file := tmp_path / "class.csv").write_bytes(content)
    children = read_class_list(file)
    assert [(one.name, one.pronouns) for one in children] == [("Zoë", "she"), ("Sam", "he")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Name,Pronouns\nSam,ze", "Row 2 .* “ze”"),
        ("Name,Pronouns\n,he", "Row 2 .* no child's name"),
        ("Desk,Who\n1,Sam", "headed Name"),
        ("Name\n", "lists 0 children"),
    ],
)
def test_a_doubtful_class_list_is_refused(tmp_path, content, cause):
    (file := tmp_path / "class.csv").write_text(content, "utf-8")
    with pytest.raises(FairyCraftError, match=cause):
        read_class_list(file)


def test_accents_in_an_old_encoding_are_to_be_checked(tmp_path):
    for encoding in ("cp1252", "utf-8", "utf-16"):
        (file := tmp_path / "class.csv").write_text("Name\nSiân\nTom", encoding)
        doubts = [one.may_be_misread for one in read_class_list(file)]
        assert doubts == [encoding == "cp1252", False]


def test_a_photo_goes_to_nobody_if_it_could_be_eithers():
    children = [Child(name="Sam", full_name=f"Sam {last}") for last in ("Jones", "Li")]
    found = with_photos([*children, Child(name="Ada")], ["sam.jpg", "Sam_Li.PNG", "ADA.heic"])
    assert [one.photo for one in found] == ["", "Sam_Li.PNG", "ADA.heic"]


def test_a_colouring_book_is_black_on_white_with_closed_regions(folder, fairycraft, tmp_path):
    fairycraft("export", folder.path, pdf := tmp_path / "lines.pdf", "--colouring")
    pages = [
        page.render(scale=2, rev_byteorder=True).to_numpy() for page in pypdfium2.PdfDocument(pdf)
    ]
    assert "Mia waves" in said_in(pdf)
    for pixels in pages:
        assert np.ptp(pixels[..., :3], axis=2).max() < 16
        assert (pixels > 235).mean() > 0.75
    regions = [ndimage.label(pixels[..., 0] > 128)[0] for pixels in pages]
    assert (np.bincount(regions[0].ravel()) > 400).sum() > 25  # on the cover


def test_any_picture_gets_outlines_that_a_fill_cannot_leak_through():
    picture = Image.new("RGB", (400, 300), "#80b0e0")
    ImageDraw.Draw(picture).ellipse((120, 70, 280, 230), "#d06050")
    grain = np.random.default_rng(1).normal(0, 6, (300, 400, 3))
    lines = outlined(Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8)))
    regions, count = ndimage.label(np.asarray(lines) > 128)
    disc = regions == regions[lines.height // 2, lines.width // 2]
    assert count == 2
    assert disc.mean() == pytest.approx(np.pi * 80**2 / (400 * 300), rel=0.1)
