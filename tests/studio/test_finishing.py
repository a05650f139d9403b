"""Drafts are for the screen: whatever leaves the book, or is painted over, is finished first."""

import json
import shutil
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from PIL import Image
from pypdf import PdfReader
from safetensors.torch import save
from tiny import BUNDLED
from tiny.helpers import changed

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book, Page
from fairycraft.book.scene import Scene
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.safety_checker import SafetyChecker
from fairycraft.progress import Progress
from fairycraft.studio.exporting import check, export
from fairycraft.studio.finishing import best_file, is_draft
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox


def apart(one, other):
    return np.abs(np.asarray(one, int) - np.asarray(other)).mean()


def planned(book):
    scene = Scene(characters=[one.name for one in book.cast], place="hill")
    return book.with_page("one", lambda p: p.but(scene=scene, scene_source=book.scene_source(p)))


@pytest.fixture(scope="module")
def tools():
    """Shared, so that the painter is loaded once."""
    return Toolbox()


@pytest.fixture
def folder(tiny, tmp_path):
    page = Page.of("A hill.").but(id="one", layout="bleed")
    book = Book(title="Hill", style="ink", pages=[page])
    return BookFolder.create(tmp_path / "book", planned(book))


@pytest.fixture
def paint(tools, folder):
    def run(drafting):
        Illustrating(tools, folder, Progress(), 0, drafting).paint("one")
        return folder.load().pages[0].chosen

    return run


@pytest.fixture
def publish(tools, folder, tmp_path):
    def run(name="out.md", **options):
        progress = Progress()
        export(tools, folder, tmp_path / name, progress, **options)
        run.drafts = [notice for notice in progress.notices if "rough draft" in notice]
        return tmp_path / name

    return run


def exported_picture(file):
    match file.suffix:
        case ".pdf":
            page = next(one for one in PdfReader(file).pages if "A hill." in one.extract_text())
            return page.images[0].image
        case ".md":
            return read_image(next(file.with_name("out-pictures").iterdir()))
    with ZipFile(file) as packed:
        return Image.open(BytesIO(packed.read(max(n for n in packed.namelist() if ".jpg" in n))))


@pytest.mark.parametrize("suffix", [".pdf", ".md", ".epub", ".fairycraft"])
def test_every_export_gets_the_picture_that_no_draft_would_have_been(
    folder, paint, publish, suffix
):
    whole, draft = (read_image(folder.picture(paint(drafting))) for drafting in (False, True))
    exported = exported_picture(publish(f"out{suffix}"))
    assert apart(exported, whole) < apart(exported, draft) / 3  # some formats compress it again
    assert not publish.drafts


def test_show_gives_the_finished_picture_once_there_is_one(folder, paint, publish, fairycraft):
    name = paint(drafting=True)
    (before,) = json.loads(fairycraft("show", folder.path))["pages"]
    publish()
    (after,) = json.loads(fairycraft("show", folder.path))["pages"]
    assert (before["draft"], before["picture"]) == (True, str(folder.picture(name)))
    assert (after["draft"], after["picture"]) == (False, str(folder.print_copy(name)))


def test_a_retouch_starts_from_the_finished_picture(tools, folder, paint):
    whole = read_image(folder.picture(paint(drafting=False)))
    paint(drafting=True)
    mask = Image.new("L", whole.size)
    mask.paste(255, (0, 0, 40, 40))
    Illustrating(tools, folder, Progress(), 0, drafting=True).retouch("one", mask)
    name = folder.load().pages[0].chosen
    assert not is_draft(folder, name)
    assert not changed(whole, read_image(folder.picture(name)))[40:].any()


def test_a_page_with_a_locked_character_is_finished_at_once(folder, paint):
    lock = Lock(portraits=[folder.add_portrait(Image.new("RGB", (64, 64), "red"))])
    folder.change(lambda book: planned(book.with_character(Character(name="Mia", lock=lock))))
    assert not is_draft(folder, paint(drafting=True))


@pytest.mark.parametrize(
    ("painter", "cure"),
    [("sd15", "models get sd15"), *((id_, "not known") for id_ in ("auto", "collage", "minilm"))],
)
def test_without_its_painter_a_draft_is_named_and_nothing_is_fetched(
    folder, paint, publish, home, painter, cure
):
    paint(drafting=True)
    folder.file.write_text(folder.file.read_text().replace('"tiny"', f'"{painter}"'))
    publish()
    assert publish.drafts == check(Toolbox().catalogue, folder, ".md")
    assert "page 1" in publish.drafts[0]
    assert cure in publish.drafts[0]
    assert not (home / "models").exists()


def test_a_draft_enlarged_for_a_printer_is_not_used_once_it_is_finished(folder, paint, publish):
    latent = folder.latent(paint(drafting=True))
    whole = latent.read_bytes()
    latent.write_bytes(b"")
    rough = exported_picture(publish("out.pdf", printer="lulu"))
    latent.write_bytes(whole)
    finished = exported_picture(publish("out.pdf", printer="lulu"))
    assert apart(rough, finished) > 10


@pytest.mark.parametrize(
    "content",
    [
        b"not numbers",
        save({"other": torch.zeros(1, 4, 16, 16)}),
        save({"latents": torch.zeros(4, 16, 16)}),
        save({"latents": torch.zeros(9, 4, 16, 16)}),
        save({"latents": torch.zeros(1, 8, 16, 16)}),
        save({"latents": torch.zeros(1, 4, 0, 16)}),
        save({"latents": torch.zeros(1, 4, 64, 64)}),
        save({"latents": torch.zeros(1, 4, 16, 16, dtype=torch.int8)}),
        save({"latents": torch.full((1, 4, 16, 16), torch.nan)}),
    ],
    ids=["junk", "name", "axes", "batch", "channels", "empty", "huge", "integers", "nan"],
)
def test_a_strangers_latent_is_checked(folder, paint, publish, content):
    folder.add_latent(name := paint(drafting=True), content)
    publish()
    assert "damaged" in publish.drafts[0]
    assert best_file(folder, name) == folder.picture(name)


def test_the_draft_and_the_finished_picture_are_both_screened(folder, paint, publish, monkeypatch):
    verdicts = [False, True, False]
    monkeypatch.setattr(SafetyChecker, "passes", lambda *_: verdicts.pop(0))
    name = paint(drafting=True)
    publish()
    assert "screen turned it down" in publish.drafts[0]
    assert is_draft(folder, name)


def test_a_draft_that_replaced_a_flagged_one_is_the_one_finished(
    folder, paint, publish, monkeypatch
):
    verdicts = [False, True, False, True, True]
    monkeypatch.setattr(SafetyChecker, "passes", lambda *_: verdicts.pop(0))
    whole = read_image(folder.picture(paint(drafting=False)))
    paint(drafting=True)
    assert exported_picture(publish()) == whole


def test_the_draft_decoder_comes_with_a_new_painter_and_is_never_needed(folder, home):
    catalogue = Catalogue.load()
    painter = catalogue[BUNDLED["lcm"]]
    assert catalogue["taesd"] in catalogue.to_fetch([painter])
    for id_ in (painter.id, *painter.needs):
        catalogue[id_].location.mkdir(parents=True)
    assert not catalogue.to_fetch([painter])
    shutil.rmtree(home / "models")

    entries = home / "models.toml"
    entries.write_text(entries.read_text().replace('decoder = "tiny-draft"', 'decoder = "taesd"'))
    Illustrating(Toolbox(), folder, Progress(), 0, drafting=True).paint("one")
    assert not folder.latent(folder.load().pages[0].chosen).exists()


def test_a_character_is_locked_from_the_finished_picture(no_encoder, folder, paint):
    name = paint(drafting=True)
    folder.change(lambda book: book.with_character(Character(name="Pip", kind="animal")))
    whole = 0, 0, *read_image(folder.picture(name)).size
    Illustrating(Toolbox(), folder, Progress(), 0).lock_from_picture("one", "Pip", whole)
    crop = read_image(folder.portrait(folder.load().cast[0].lock.portraits[0]))
    draft, finished = (
        read_image(file).resize(crop.size)
        for file in (folder.picture(name), best_file(folder, name))
    )
    assert apart(crop, finished) < apart(crop, draft) / 2
