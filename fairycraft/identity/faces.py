"""Face detection, in photos and in paintings."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Protocol

from PIL import Image, ImageOps

from fairycraft.identity.box import Box
from fairycraft.identity.cascade import Cascade
from fairycraft.models.catalogue import Model
from fairycraft.models.loading import loading

_SEARCH_PIXELS = 800  # the longest side of the copy that is searched


class FaceFinder(Protocol):
    def __call__(self, image: Image.Image) -> list[Box]:
        """The faces in `image`, surest first. A box may reach past the edge."""


def load_face_finder(model: Model) -> FaceFinder:
    if model.path or model.url or model.repo:
        return partial(_find, _retinaface(model))
    return partial(_find, Cascade())


def _find(detect: Callable[[Image.Image], list[Box]], image: Image.Image) -> list[Box]:
    # Detectors learnt from faces with room around them, so a tight crop needs a margin.
    for margin in (0, max(image.size) / 2):
        scale = min(2, _SEARCH_PIXELS / (max(image.size) + 2 * margin))
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        small = image.resize(size, reducing_gap=2)
        found = detect(ImageOps.expand(small, round(margin * scale), "grey"))
        boxes = (Box(*(edge / scale - margin for edge in box)) for box in found)
        if faces := [box for box in boxes if box.is_centred_in(image)]:
            return faces
    return []


def _retinaface(model: Model) -> Callable[[Image.Image], list[Box]]:
    # Not facexlib's `init_detection_model`, which downloads into its own package.
    import torch
    from facexlib.detection.retinaface import RetinaFace

    with loading(model), warnings.catch_warnings(action="ignore"):  # facexlib's torchvision is old
        stored = torch.load(model.weights("*.pth"), map_location="cpu", weights_only=True)
        network = RetinaFace(model.settings.get("backbone", "resnet50"), device="cpu")
        network.load_state_dict({key.removeprefix("module."): stored[key] for key in stored})

    @torch.inference_mode()
    def detect(image: Image.Image) -> list[Box]:
        return [Box(*row[:4].tolist()) for row in network.detect_faces(image)]

    return detect
