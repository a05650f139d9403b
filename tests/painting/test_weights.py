"""No model file can run code, whichever loader it is handed to."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from tiny import tiny_models_toml
from tiny.helpers import load, paint

from fairycraft.book.character import Character
from fairycraft.errors import FairyCraftError
from fairycraft.identity.deep_lock import read_token
from fairycraft.identity.faces import load_face_finder
from fairycraft.identity.restoration import Restorer
from fairycraft.models.catalogue import Catalogue
from fairycraft.models.vision import Classifier, Clip, Dino


class Trap:
    """Leaves a mark if it is ever unpickled in full."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return Path.touch, (self.mark,)


@pytest.fixture
def mark(tmp_path):
    yield tmp_path / "mark"
    assert not (tmp_path / "mark").exists()


@pytest.fixture
def own(tmp_path_factory, tmp_path, add_models):
    tiny_models_toml(models := tmp_path_factory.getbasetemp() / "tiny")
    add_models(tiny_models_toml(shutil.copytree(models, tmp_path / "own")))
    return tmp_path / "own"


@pytest.fixture
def pickled(own, mark, add_models):
    """An entry whose one file is a pickle, beside a configuration that could be its own."""

    def add(role, beside="screen"):
        torch.save(Trap(mark), file := own / beside / "pytorch_model.bin")
        add_models(f'[odd]\nrole = "{role}"\npath = "{file.as_posix()}"')
        return Catalogue.load()["odd"]

    return add


def test_the_trap_would_spring(tmp_path):
    torch.save(Trap(tmp_path / "mark"), tmp_path / "trap.bin")
    torch.load(tmp_path / "trap.bin", weights_only=False)
    assert (tmp_path / "mark").exists()


@pytest.mark.parametrize(
    "loader", [load_face_finder, Restorer, Classifier, Clip, Dino, lambda m: read_token(m.location)]
)
def test_a_pickle_is_no_model(pickled, loader):
    with pytest.raises(FairyCraftError, match="damaged"):
        loader(pickled("part"))


@pytest.mark.parametrize(
    ("setting", "beside"),
    [("lora", "body"), ("body_adapter", "body"), ("image_encoder", "encoder/models/image_encoder")],
)
def test_a_pickle_is_no_part_of_a_painter(pickled, photo, setting, beside):
    pickled("part", beside)
    with pytest.raises(FairyCraftError, match=r"odd.*damaged"):
        paint(load("tiny", **{setting: "odd"}), {"Mia": [photo]}, figures=[Character(name="Mia")])


@pytest.mark.parametrize("part", ["vae", "text_encoder", "unet"])
def test_a_painters_folder_holds_no_pickle(own, mark, part):
    (weights,) = (own / "painter" / part).glob("*.safetensors")
    weights.unlink()
    for name in ("pytorch_model.bin", "diffusion_pytorch_model.bin"):
        torch.save(Trap(mark), weights.with_name(name))
    with pytest.raises(FairyCraftError, match="of another kind"):
        load("tiny")


def test_code_in_a_painters_folder_is_not_run(own, mark):
    index = own / "painter" / "model_index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"vae": ["theirs", "Theirs"]}))
    (own / "painter" / "vae" / "theirs.py").write_text(f"open({str(mark)!a}, 'w')")
    with pytest.raises(FairyCraftError, match="of another kind"):
        load("tiny")
