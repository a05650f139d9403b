"""What a book keeps of a photo, and for how long."""

import json
import re
import shutil
from pathlib import Path

import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from pillow_heif import register_heif_opener

from fairycraft.book.appearance import Appearance
from fairycraft.book.bookfile import without_colours
from fairycraft.book.character import Character, Lock
from fairycraft.book.composition import Composition, Element, Figure
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.schema import Area
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.wording import in_words
from fairycraft.progress import Progress
from fairycraft.studio import characters, own_pictures, pages, shelf
from fairycraft.studio.history import History
from fairycraft.studio.toolbox import Toolbox

SAMPLE = Path(__file__).parents[1] / "books/format-1"
SECRET = "7 Acacia Road"

register_heif_opener()


pytestmark = pytest.mark.usefixtures("no_encoder")


def telling_photo(photo, path):
    """With the address in every place that the format has for it."""
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = SECRET
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = SECRET
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    texts = PngImagePlugin.PngInfo()
    texts.add_text("comment", SECRET)
    texts.add_itxt("XML:com.adobe.xmp", SECRET, zip=True)
    Image.open(photo).save(
        path,
        exif=exif.tobytes(),
        xmp=f"<x:xmpmeta xmlns:x='adobe:ns:meta/'>{SECRET}</x:xmpmeta>".encode(),
        icc_profile=srgb.replace("sRGB built-in".encode("utf-16-be"), SECRET.encode("utf-16-be")),
        comment=SECRET,
        pnginfo=texts,
        thumbnails=[64],
    )
    if path.suffix == ".jpg":  # phones append a thumbnail, or a whole video
        path.write_bytes(path.read_bytes() + photo.read_bytes())
    assert SECRET.encode() in path.read_bytes()
    return path


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic", "webp", "avif"])
def test_a_book_keeps_a_photos_pixels_and_nothing_else(photo, tmp_path, suffix):
    folder = BookFolder.create(tmp_path / "book", Book(pages=[Page(id="one")]))
    file = telling_photo(photo, tmp_path / f"{SECRET}.{suffix}")
    characters.lock(Toolbox(), folder, "Mia", [file], Progress(), {file: (180, 70, 270, 170)})
    characters.lock(Toolbox(), folder, "Toy", [file], Progress(), kind="thing")
    own_pictures.add(folder, "one", file)

    kept = list(folder.path.glob("*/*"))
    assert len(kept) == 4
    for copy in kept:
        with Image.open(copy) as image:
            assert [marker for marker, _ in image.applist] == ["APP0"]  # JFIF's own header
        assert copy.read_bytes().count(b"\xff\xd8\xff") == 1
    assert SECRET not in folder.file.read_text(encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    return BookFolder(shutil.copytree(SAMPLE, tmp_path / "book"))


def traces(lock, folder):
    """The files, in the book's folder, that are or that mention any part of the lock."""
    colours = [lock.seen.skin, lock.seen.hair_colour]

    def tells(file):
        # The copy from before an upgrade may keep the files' names, which are random.
        words = colours if file.match("book.format-*") else [*lock.files, *colours]
        return any(word == file.name or word.encode() in file.read_bytes() for word in words)

    return [file.name for file in folder.path.rglob("*") if file.is_file() and tells(file)]


@pytest.mark.parametrize(
    "delete",
    [
        lambda folder, photo: characters.dismiss(folder, "Amelia"),
        lambda folder, photo: characters.unlock(folder, "Amelia"),
        lambda folder, photo: characters.lock(
            Toolbox(), folder, "Amelia", [photo], Progress(), kind="thing"
        ),
    ],
    ids=["removed", "unlocked", "locked from other photos"],
)
def test_a_deleted_lock_leaves_no_trace_and_undo_brings_none_back(folder, photo, delete):
    book, history = folder.load(), History(folder)
    characters.edit(folder, "Mia", name="Amelia")
    folder.change(lambda book: pages.without_page(book, book.pages[1].id))
    history.look()
    lock = book.character("Mia").lock
    assert len(traces(lock, folder)) == 7

    delete(folder, photo)

    assert traces(lock, folder) == []
    history.undo()
    assert [page.chosen for page in folder.load().pages] == [page.chosen for page in book.pages]
    assert traces(lock, folder) == []


def test_work_that_ends_after_the_deletion_brings_nothing_back(folder):
    book = folder.load()
    lock, page = book.character("Mia").lock, book.pages[0]
    characters.unlock(folder, "Mia")
    folder.change_page(book.pages[3].id, lambda blank: blank.showing(page.picture))
    characters.amend_lock(folder, lock.but(learned={"tiny": folder.add_token(b"learned")}))
    assert traces(lock, folder) == []
    assert not list(folder.path.glob("portraits/*"))
    assert folder.load().is_outdated(folder.load().pages[0])


def test_unlocking_takes_the_colours_that_an_upgrade_copied(folder):
    lock = folder.load().character("Mia").lock
    characters.unlock(folder, "Mia")
    assert traces(lock, folder) == []


def test_unlocking_clears_compositions_prompts_and_relatives_but_not_the_writers_choice(folder):
    seen = Appearance(skin="#8d5a3b", hair_colour="#332721", hair_texture="coily", glasses=True)
    lock = Lock(portraits=[folder.add_portrait(Image.new("RGB", (8, 8)))], seen=seen)
    cast = [
        Character(name="Ada", description="a girl", lock=lock, appearance={"freckles": True}),
        Character(name="Mum", description="Ada's mother"),
        Character(name="Rex", kind="animal", description="a dog"),
    ]
    picture = folder.load().pages[0].picture

    def page_with(one):
        figure = Figure(character=one.id, appearance=appearance_of(one, cast))
        area = Area(left=0, top=0, right=1, bottom=1)
        composition = Composition(elements=[Element(what=one.name, area=area, figure=figure)])
        request = picture.request.but(
            figures=[one], composition=composition, prompt=in_words(one, cast)
        )
        return Page(id=one.id).showing(picture.but(request=request))

    before = folder.change(lambda book: book.but(cast=cast, pages=list(map(page_with, cast))))
    assert seen.skin in before.pages[1].model_dump_json()
    assert "glasses" in before.pages[0].picture.request.prompt

    characters.unlock(folder, "Ada")

    book = folder.load()
    assert traces(lock, folder) == []
    assert not re.search(r'coily|glasses(?!":null)', book.pages[0].model_dump_json())
    assert [page.picture.request.has_lost_lock for page in book.pages] == [True, True, False]
    assert book.cast[0].appearance == Appearance(freckles=True)


def test_a_slow_preview_does_not_undo_what_was_learned_meanwhile(folder):
    seen, token = folder.load().character("Mia").lock, folder.add_token(b"learned again")
    characters.amend_lock(folder, seen.but(learned={"tiny": token}))
    characters.amend_lock(folder, seen.but(preview=folder.add_portrait(Image.new("L", (8, 8)))))
    assert folder.load().character("Mia").lock.learned == {"tiny": token}
    assert {file.name for file in folder.path.glob("portraits/*")} == folder.load().portrait_files


def test_a_damaged_file_that_was_set_aside_loses_the_colours_too(folder):
    lock = folder.change(lambda book: book.but(title="New")).character("Mia").lock
    folder.file.write_bytes(folder.file.read_bytes()[:-9])
    kept = folder.recover()
    assert lock.seen.skin in kept.read_text(encoding="utf-8")
    characters.dismiss(folder, "Mia")
    left = kept.read_text(encoding="utf-8")
    assert [words in left for words in (lock.seen.skin, lock.seen.hair_colour, "Mia waved")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("indent", [None, 1])
def test_every_measured_trait_goes_from_a_file_cut_short_anywhere(indent):
    seen = {"skin": "#8d5a3a", "hair_colour": "#aaaaaa", "hair_length": "long", "glasses": True}
    seen |= {"hair_texture": "curly", "facial_hair": False, "beard": "moustache"}
    whole = json.dumps({"text": 'He said "glasses": true', "seen": seen}, indent=indent).encode()
    assert json.loads(without_colours(whole)) == json.loads(whole) | {"seen": dict.fromkeys(seen)}
    for length in range(whole.index(b"seen"), len(whole)):
        left = without_colours(whole[:length]).partition(b"seen")[2]
        assert not re.search(rb': ("|t|f)', left)


def test_a_book_from_an_earlier_version_forgets_at_its_next_save(folder):
    lock, stored = folder.load().character("Mia").lock, json.loads(folder.file.read_bytes())
    shutil.rmtree(folder.path / "portraits")
    folder.file.write_text(json.dumps(stored | {"cast": []}))
    assert traces(lock, folder) == ["book.json"]
    folder.change(lambda book: book.but(title="New"))
    assert traces(lock, folder) == []


def test_a_character_brought_to_another_book_has_copies_of_its_own(folder):
    other = shelf.shelve(Book())
    characters.bring(folder, "Mia", other)
    characters.dismiss(folder, "Mia")
    files = other.load().portrait_files
    assert {file.name for file in other.path.glob("portraits/*")} == files != set()
