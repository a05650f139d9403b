"""A book is printed on another computer: one with no models yet, or with little memory."""

import subprocess
import sys

import pytest
from PIL import Image
from pypdf import PdfReader

from fairycraft.book import archive
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.book.scene import Scene

_PEAK = """
import atexit
from fairycraft.cli import main
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
main()
"""


def test_a_packed_collage_is_drawn_again_for_print_with_nothing_fetched_by_hand(
    use_real, fetched, fairycraft, tmp_path, monkeypatch
):
    use_real("minilm")
    monkeypatch.setattr("fairycraft.studio.print_copies.PRINT_DPI", 75)
    monkeypatch.setattr("fairycraft.painting.collage.painter.CollagePainter.side", 300)
    page = Page.of("One.").but(scene=Scene(place="a meadow"), own_scene=True)
    folder = BookFolder.create(tmp_path / "book", Book(title="Hens", layout="bleed", pages=[page]))
    fairycraft("paint", folder.path)
    folder.change(lambda book: book.but(cover=book.cover.showing(book.pages[0].picture)))
    fairycraft("export", folder.path, packed := tmp_path / "hens.fairycraft")

    def install(model, progress):
        model.location.parent.mkdir(parents=True, exist_ok=True)
        model.location.symlink_to(embedder)

    embedder = fetched("minilm").location
    monkeypatch.setattr("fairycraft.models.download.install", install)
    monkeypatch.setenv("FAIRYCRAFT_HOME", str(tmp_path / "new computer"))
    arrived = archive.unpack(packed, tmp_path / "arrived")
    fairycraft("export", arrived.path, tmp_path / "hens.pdf")
    [printed] = (
        one for one in PdfReader(tmp_path / "hens.pdf").pages if "One." in one.extract_text()
    )
    assert printed.images[0].image.width == 8 * 75


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_pdfs_memory_does_not_grow_with_its_pictures(tmp_path):
    def peak_megabytes(count):
        folder, pages = BookFolder.create(tmp_path / str(count), Book()), []
        for n in range(count):
            file = folder.add_picture(Image.new("RGB", (1200, 1200), (6 * n, 150, 90)))
            pages.append(Page.of("One.").showing(Picture(file=file, request=None, label="Ann")))
        cover = folder.load().cover.showing(pages[0].picture)
        folder.change(lambda book: book.but(pages=pages, cover=cover))
        command = [sys.executable, "-c", _PEAK, "export", folder.path, tmp_path / f"{count}.pdf"]
        return int(subprocess.check_output(command).split()[-1]) / 1000

    assert peak_megabytes(42) - peak_megabytes(2) < 40  # 0.2.0 took 4 MB a page
