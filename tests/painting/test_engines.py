import subprocess
import sys

import pytest
from PIL import Image

from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.engines import can, load_painter
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox


def test_asking_needs_neither_weights_nor_torch():
    script = """
import sys
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.engines import can
from fairycraft.studio.toolbox import Toolbox
assert can(Catalogue.load()["sd15"], "inpainting")
assert Toolbox().painter_can("vector_art")
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("id_", ["someone/else", "taesd"])
def test_only_a_listed_painter_has_abilities(id_):
    assert not can(Catalogue.load().models.get(id_), "drafts")


def test_what_a_painter_lacks_is_refused_before_and_after_it_loads():
    catalogue, grey = Catalogue.load(), Image.new("RGB", (8, 8), "grey")
    request = PictureRequest(
        painter="collage", prompt="", scene=Scene(), figures=(), style="", seed=0, size=grey.size
    )
    with pytest.raises(FairyCraftError, match="need a diffusion painter"):
        Toolbox().require_painter("inpainting")
    painter = load_painter(catalogue["collage"], catalogue)
    with pytest.raises(FairyCraftError, match="need a diffusion painter"):
        painter.inpaint(grey, grey, request, Progress())
    assert painter.draft(request, Progress()) is None
