import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.engines import can, load_painter
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox


@pytest.fixture
def own_painters(add_models, tmp_path):
    """Only as much of each as tells its family."""
    for name, pipeline in [("folder", "StableDiffusionPipeline"), ("klein", "Flux2KleinPipeline")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "model_index.json").write_text(json.dumps({"_class_name": pipeline}))
    save_file({"conditioner.weight": np.zeros(1)}, tmp_path / "xl")
    (tmp_path / "damaged").write_text("no weights")
    for name in ("folder", "klein", "xl", "damaged"):
        add_models(f"[{name}]\nrole = 'painter'\npath = '{tmp_path / name}'")


@pytest.mark.parametrize(
    ("installed", "able"),
    [
        ([], {"klein"}),
        (["ip-adapter", "ip-adapter-xl"], {"klein"}),
        (["ip-adapter", "clip-vit-h"], {"klein", "folder"}),
        (["ip-adapter-face-xl", "clip-vit-h"], {"klein", "xl"}),
    ],
)
def test_references_need_klein_or_an_adapter_of_the_family(own_painters, installed, able):
    catalogue = Catalogue.load()
    for id_ in installed:
        catalogue[id_].location.mkdir(parents=True)
    assert {id_ for id_, one in catalogue.models.items() if can(one, "references")} == able


def test_asking_needs_neither_weights_nor_torch(own_painters):
    script = """
import sys
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.engines import can
from fairycraft.studio.toolbox import Toolbox
assert can(Catalogue.load()["sd15"], "inpainting")
assert not can(Catalogue.load()["xl"], "references")
assert Toolbox(painter="collage").painter_can("vector_art")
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
