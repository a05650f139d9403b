"""FLUX.2 klein: a flow transformer that reads reference pictures beside the one it paints."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from math import ceil, exp
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from diffusers.pipelines.flux2.pipeline_flux2_klein import compute_empirical_mu
from torch import Tensor, nn
from torch.nn.functional import pixel_shuffle, pixel_unshuffle

from fairycraft.book.images import read_image
from fairycraft.book.schema import Settings
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion.conditioning import WHOLE, Conditioning, Subject
from fairycraft.painting.diffusion.family import Family, Predict
from fairycraft.painting.diffusion.offload import Offloader
from fairycraft.painting.diffusion.resolution import native_size, resized
from fairycraft.painting.families import KLEIN_PIPELINE
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

_MOST_REFERENCES = 4
_PATCH = 2  # the transformer's latents are squares of this many of the VAE's
_PLACES = ("on the left", "in the middle", "on the right")
_TEXT_LAYERS = 9, 18, 27  # the transformer reads the text encoder's output after these


class Klein(Family):
    pipeline_class = KLEIN_PIPELINE
    default_settings: ClassVar[Settings] = {
        "size": 1024,
        "steps": 4,
        "face_steps": 2,
        "precision": "bfloat16",
        # The init image is a reference, so these can start from noise.
        "restyle_strength": 1,
        "sketch_strength": 1,
    }

    def __init__(self, pipeline: Any, offloader: Offloader, catalogue: Catalogue) -> None:
        super().__init__(pipeline, offloader, catalogue)
        if not (pipeline.config.is_distilled and pipeline.tokenizer.chat_template):
            raise ValueError("not the distilled model, or its chat template is missing")
        self.denoiser = pipeline.transformer
        # A quarter of the text encoder's weights come after the last layer that is read.
        text_encoder = pipeline.text_encoder.model
        del text_encoder.layers[max(_TEXT_LAYERS) :]
        text_encoder.norm = pipeline.text_encoder.lm_head = nn.Identity()
        self.text_encoders = [pipeline.text_encoder]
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
        prompt, files = conditioning.prompt, _reference_files(conditioning.subjects)
        if conditioning.edit == "img2img":
            prompt = f"Repaint image 1, with everything in its place, as: {prompt}"
        if conditioning.edit == "face" and files:
            others = " and ".join(f"image {number + 2}" for number in range(len(files)))
            return (
                f"Edit image 1 so that it shows the character in {others}. "
                f"Keep the pose, the background and the style of image 1: {prompt}"
            )
        pointers = (
            f" Image {number} shows {one.description}{_place(one)}."
            for number, (one, _) in enumerate(files, start=2 if conditioning.edit else 1)
        )
        return f"{prompt}.{''.join(pointers)}" if files else prompt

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

    def schedule(
        self, recipe: Recipe, latents: Tensor, strength: float, steps: int | None
    ) -> tuple[Any, Tensor]:
        scheduler = deepcopy(self.pipeline.scheduler)
        mu = compute_empirical_mu(latents[0, 0].numel(), recipe.steps)
        # The scheduler shifts even steps toward noise, so that 3 steps of 4 begin at 97%.
        share = strength / (strength + exp(mu) * (1 - strength))
        steps = steps or ceil(share * recipe.steps - 1e-6)
        sigmas = np.linspace(share, share / steps, steps)
        scheduler.set_timesteps(sigmas=sigmas, mu=mu, device=latents.device)
        return scheduler, scheduler.timesteps

    def add_noise(self, scheduler: Any, clean: Tensor, noise: Tensor, timestep: Tensor) -> Tensor:
        latents: Tensor = scheduler.scale_noise(clean, timestep[None], noise)
        return latents

    @contextmanager
    def conditioned(self, conditioning: Conditioning, progress: Progress) -> Iterator[Predict]:
        text, text_ids = self.offloader.run(
            lambda: self._encode_prompt(self.full_prompt(conditioning)), progress
        )
        references = self.offloader.run(lambda: self._references(conditioning), progress)

        def predict(latents: Tensor, timestep: Tensor, source: Tensor) -> Tensor:
            batch = len(latents)
            shown = [source, *references] if conditioning.edit else references
            pictures = [latents, *(one.expand(batch, -1, -1, -1) for one in shown)]
            flow = self.run_denoiser(
                (),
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
        return self.pipeline.encode_prompt(
            prompt, device=self.offloader.device, text_encoder_out_layers=_TEXT_LAYERS
        )

    def _references(self, conditioning: Conditioning) -> list[Tensor]:
        def encoded(file: Path) -> Tensor:
            picture = read_image(file)
            # At half size, four references cost as much as the picture itself.
            size = native_size(picture.size, conditioning.recipe.size // 2, self.size_multiple)
            return self.encode(self.pipeline.image_processor.preprocess(resized(picture, size)))

        return [encoded(file) for _, file in _reference_files(conditioning.subjects)]


def _place(subject: Subject) -> str:
    if subject.area == WHOLE:
        return ""
    middle = (subject.area.left + subject.area.right) / 2
    return f", {_PLACES[(middle > 0.3) + (middle > 0.6)]}"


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
