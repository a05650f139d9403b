"""Image encoders. Each takes RGB images and gives one row for each."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch.nn.functional import normalize

from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.device import best_device
from fairycraft.models.embedder import Vectors
from fairycraft.models.loading import loading, within_memory

Input = TypeVar("Input")

_BATCH = 8
_SIDE = 224
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32)


class _Network:
    def __init__(self, model: Model, network: Any) -> None:
        self.id = f"{model.id} at {model.location}"
        self._model = model
        self._device = best_device()
        self._network = network.eval().to(self._device)

    @torch.inference_mode()
    def _run(
        self,
        inputs: Sequence[Input],
        prepare: Callable[[Input], torch.Tensor],
        forward: Callable[[torch.Tensor], torch.Tensor],
    ) -> Vectors:
        batches = (inputs[start : start + _BATCH] for start in range(0, len(inputs), _BATCH))
        with within_memory(self._model):
            rows = [forward(torch.stack([*map(prepare, b)]).to(self._device)) for b in batches]
        return torch.cat(rows).cpu().numpy()


class Clip(_Network):
    """Words and pictures as unit vectors in one space."""

    def __init__(self, model: Model) -> None:
        import open_clip

        with loading(model):
            # Named by its weights: open_clip would serve a random model from a folder without any.
            name = f"local-dir:{model.weights('*.safetensors').parent}"
            network, _, self._prepare = open_clip.create_model_and_transforms(name)
            self._tokenize = open_clip.get_tokenizer(name)
            super().__init__(model, network)

    def texts(self, texts: Sequence[str]) -> Vectors:
        """A text is read as far as the model's context reaches: 77 tokens for ViT-B/32."""
        return self._run(
            texts,
            lambda text: self._tokenize([text])[0],
            lambda tokens: self._network.encode_text(tokens, normalize=True),
        )

    def images(self, images: Sequence[Image.Image]) -> Vectors:
        return self._run(
            images, self._prepare, lambda pixels: self._network.encode_image(pixels, normalize=True)
        )


class Dino(_Network):
    """DINOv2: unit vectors that lie close when two pictures look alike."""

    def __init__(self, model: Model) -> None:
        from transformers import Dinov2Model
        from transformers.utils import logging

        logging.disable_progress_bar()
        with loading(model):
            folder = model.weights("*.safetensors").parent
            loaded: Any = Dinov2Model.from_pretrained(
                folder, use_safetensors=True, local_files_only=True, output_loading_info=True
            )
            network, report = loaded
            if report["missing_keys"]:  # transformers fills them with random numbers
                raise KeyError(report["missing_keys"])
            super().__init__(model, network)

    def images(self, images: Sequence[Image.Image]) -> Vectors:
        return self._run(images, _pixels, lambda x: normalize(self._network(x).pooler_output))

    def tokens(self, images: Sequence[Image.Image], grid: int) -> Vectors:
        """For each picture the class token, then one for each of `grid`² patches, row by row."""
        prepare = partial(_pixels, side=grid * self._network.config.patch_size)
        return self._run(images, prepare, lambda pixels: self._network(pixels).last_hidden_state)

    def layers(self, images: Sequence[Image.Image]) -> Vectors:
        """Six rows a picture: its unit vector, then what layers 4 to 8 add to the class token.

        The last layers tell what a picture shows; the middle ones tell how it was drawn.
        """

        def forward(pixels: torch.Tensor) -> torch.Tensor:
            seen = self._network(pixels, output_hidden_states=True)
            tokens = torch.stack([state[:, 0] for state in seen.hidden_states[3:9]], dim=1)
            return torch.hstack([normalize(seen.pooler_output)[:, None], tokens.diff(dim=1)])

        return self._run(images, _pixels, forward)


class Classifier(_Network):
    """A ResNet trained on ImageNet."""

    def __init__(self, model: Model) -> None:
        with loading(model):
            super().__init__(model, timm_network(model))

    def predictions(self, images: Sequence[Image.Image]) -> Vectors:
        """The log-probability of each class."""
        return self._run(images, _pixels, lambda pixels: self._network(pixels).log_softmax(-1))


class ImageEncoders:
    """DINOv2 and the ResNet that its entry needs, loaded and lent as one."""

    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        self.dino = Dino(model)
        self.classifier = Classifier(catalogue[model.needs[0]])


def timm_network(model: Model) -> Any:
    """Loaded here, strictly: timm would put a random head in place of one that does not fit."""
    from timm import create_model

    weights = model.weights("*.safetensors")
    network = create_model(f"local-dir:{weights.parent}")
    network.load_state_dict(load_file(weights))
    return network.eval()


def _pixels(image: Image.Image, side: int = _SIDE) -> torch.Tensor:
    """Squashed rather than cropped, so that the ends of a wide picture are seen too."""
    small = np.asarray(image.resize((side, side), Image.Resampling.BICUBIC), np.float32) / 255
    return torch.from_numpy((small - _IMAGENET_MEAN) / _IMAGENET_STD).permute(2, 0, 1)
