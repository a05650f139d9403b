import numpy as np
import pytest
import torch
from PIL import Image
from spandrel_extra_arches.architectures.CodeFormer import CodeFormer

from fairycraft.errors import FairyCraftError
from fairycraft.identity.box import Box
from fairycraft.identity.restoration import Restorer
from fairycraft.models.catalogue import Catalogue


@pytest.fixture
def weights(tmp_path, add_models):
    add_models(f'[codeformer]\npath = "{tmp_path.as_posix()}/codeformer.pth"')
    return tmp_path / "codeformer.pth"


def test_only_the_face_is_restored_at_half_fidelity(weights, photo):
    network = CodeFormer(n_layers=1, connect_list=["32"])
    torch.save({"params_ema": network.half().state_dict()}, weights)
    restore = Restorer(Catalogue.load().best_installed("restorer"))
    weights.unlink()  # it is large
    picture, face, seen = Image.open(photo), Box.square(225, 30, 100), {}

    def watch(layer, inputs):
        seen.setdefault(type(layer).__name__, inputs)

    with torch.nn.modules.module.register_module_forward_pre_hook(watch):
        restored = restore(picture, [face])

    (pixels,), (*_, fidelity) = seen["CodeFormer"], seen["Fuse_sft_block"]
    assert (pixels.shape, fidelity) == ((1, 3, 512, 512), 0.5)
    assert pixels.min() == -1
    assert 0.5 < pixels.max() <= 1
    differs = (np.asarray(picture) != np.asarray(restored)).any(axis=2)
    radial_distance = np.hypot(*face.offsets(picture.size))
    assert differs[radial_distance < 0.4].mean() > 0.99
    assert not differs[radial_distance > 0.65].any()
    assert restore(picture, []).tobytes() == picture.tobytes()


def test_it_is_never_used_or_offered_unasked():
    catalogue = Catalogue.load()
    assert catalogue.best_installed("restorer") is None
    assert catalogue["codeformer"] not in catalogue.to_fetch(catalogue.recommended())
    assert not catalogue["codeformer"].commercial


def test_a_damaged_file_is_explained(weights):
    weights.write_bytes(b"not a model")
    with pytest.raises(FairyCraftError, match=r"codeformer.*damaged"):
        Restorer(Catalogue.load()["codeformer"])
