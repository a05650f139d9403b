"""FLUX.2 klein: a flow transformer that reads reference pictures beside the one it paints."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from diffusers.pipelines.flux2.pipeline_flux2_klein import compute_empirical_mu
from PIL.Image import Image
from torch import Tensor
from torch.nn.functional import pixel_shuffle, pixel_unshuffle

from fairycraft.book.images import read_image
from fairycraft.book.schema import Settings
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion.conditioning import Conditioning, Subject
from fairycraft.painting.diffusion.family import Family, Predict
from fairycraft.painting.diffusion.offload import Offloader
from fairycraft.painting.diffusion.resolution import native_size, resized
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

_MOST_REFERENCES = 4
_PATCH = 2  # the transformer's latents are squares of this many of the VAE's
_PLACES = {
    1: [""],
    2: [", on the left", ", on the right"],
    3: [", on the left", ", in the middle", ", on the right"],
    4: [", on the far left", ", left of the middle", ", right of the middle"],
}


class Klein(Family):
    pipeline_class = "Flux2KleinPipeline"
    default_settings: ClassVar[Settings] = {
        "size": 1024,
        "steps": 4,
        "precision": "bfloat16",
        "restyle_strength": 1,  # the init image is a reference, so it can start from noise
    }

    def __init__(self, pipeline: Any, offloader: Offloader, catalogue: Catalogue) -> None:
        super().__init__(pipeline, offloader, catalogue)
        if not (pipeline.config.is_distilled and pipeline.tokenizer.chat_template):
            raise ValueError("not the distilled model, or its chat template is missing")
        self.dtype = pipeline.transformer.dtype
        self.channels = pipeline.transformer.config.in_channels
        self.latent_scale = self.size_multiple = _PATCH * pipeline.vae_scale_factor
        self.most_tokens = pipeline.tokenizer_max_length
        self._own_tokenizer = deepcopy(pipeline.tokenizer)

    def fits(self, prompt: str) -> bool:
        chat = self._own_tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], add_generation_prompt=True, enable_thinking=False
        )
        return len(chat.input_ids) <= self.most_tokens

    def full_prompt(self, conditioning: Conditioning) -> str:
        if conditioning.is_img2img:
            return f"Repaint image 1, with everything in its place, as: {conditioning.prompt}"
        pointers = (
            f" Image {number} shows {one.description}{_PLACES[one.columns][one.column]}."
            for number, (one, _) in enumerate(_reference_files(conditioning.subjects), start=1)
        )
        return (
            f"{conditioning.prompt}.{''.join(pointers)}"
            if conditioning.subjects
            else conditioning.prompt
        )

    def encode(self, pixels: Tensor) -> Tensor:
        vae = self.vae()
        fine = vae.encode(pixels.to(vae.device, vae.dtype)).latent_dist.mode()
        mean, std = _statistics(vae)
        return (pixel_unshuffle(fine, _PATCH) - mean) / std

    def decode(self, latents: Tensor) -> Tensor:
        vae = self.vae()
        mean, std = _statistics(vae)
        fine = pixel_shuffle(latents.to(vae.dtype) * std + mean, _PATCH)
        pixels: Tensor = vae.decode(fine).sample
        return pixels

    def make_scheduler(self, recipe: Recipe, steps: int, latents: Tensor) -> Any:
        scheduler = deepcopy(self.pipeline.scheduler)
        scheduler.set_timesteps(
            sigmas=np.linspace(1, 1 / steps, steps),
            mu=compute_empirical_mu(latents[0, 0].numel(), steps),
            device=latents.device,
        )
        return scheduler

    def add_noise(self, scheduler: Any, clean: Tensor, noise: Tensor, timestep: Tensor) -> Tensor:
        latents: Tensor = scheduler.scale_noise(clean, timestep[None], noise)
        return latents

    @contextmanager
    def conditioned(self, conditioning: Conditioning, progress: Progress) -> Iterator[Predict]:
        text, text_ids = self.offloader.run(
            lambda: self._encode_prompt(self.full_prompt(conditioning)), progress
        )
        references = self.offloader.run(lambda: self._references(conditioning), progress)

        def predict(latents: Tensor, timestep: Tensor) -> Tensor:
            batch = len(latents)
            pictures = [latents, *(one.expand(batch, -1, -1, -1) for one in references)]
            flow = self.offloader.compiler.call(
                self.offloader.onload(self.pipeline.transformer),
                progress,
                hidden_states=torch.cat([one.flatten(2) for one in pictures], dim=2).mT,
                timestep=timestep.expand(batch).to(latents.dtype) / 1000,
                encoder_hidden_states=text.expand(batch, -1, -1),
                txt_ids=text_ids,
                img_ids=_positions(pictures),
            )
            return flow[:, : latents[0, 0].numel()].mT.reshape(latents.shape)

        yield predict

    def _encode_prompt(self, prompt: str) -> Any:
        self.offloader.onload(self.pipeline.text_encoder)
        return self.pipeline.encode_prompt(prompt, device=self.offloader.device)

    def _references(self, conditioning: Conditioning) -> list[Tensor]:
        def encoded(picture: Image, side: int) -> Tensor:
            fitted = resized(picture, native_size(picture.size, side, self.size_multiple))
            return self.encode(self.pipeline.image_processor.preprocess(fitted))

        if conditioning.init_image:
            return [encoded(conditioning.init_image, conditioning.recipe.size)]
        # At half size, four references cost as much as the picture itself.
        side = conditioning.recipe.size // 2
        return [
            encoded(read_image(file), side) for _, file in _reference_files(conditioning.subjects)
        ]


def _reference_files(subjects: Sequence[Subject]) -> list[tuple[Subject, Path]]:
    return [
        (subject, file)
        for subject in subjects
        for file in subject.files[: _MOST_REFERENCES // len(subjects)]
    ]


def _positions(pictures: Sequence[Tensor]) -> Tensor:
    """(time, row, column, 0) for each latent. References lie at times 10, 20 and so on."""
    grids = [
        torch.cartesian_prod(
            torch.tensor([10 * number]), *map(torch.arange, (*picture.shape[-2:], 1))
        )
        for number, picture in enumerate(pictures)
    ]
    return torch.cat(grids).to(pictures[0].device)


def _statistics(vae: Any) -> tuple[Tensor, Tensor]:
    std = (vae.bn.running_var + vae.config.batch_norm_eps).sqrt()
    return vae.bn.running_mean[:, None, None].to(vae.dtype), std[:, None, None].to(vae.dtype)
