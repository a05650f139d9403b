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
from fairycraft.book.model import Settings
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.diffusion.brief import Brief, Likeness
from fairycraft.painting.diffusion.canvas import canvas, on_canvas
from fairycraft.painting.diffusion.family import Family, Predict
from fairycraft.painting.diffusion.stage import Stage
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

_MOST_REFERENCES = 4
_PATCH = 2  # the transformer's latents are squares of this many of the autoencoder's
_PLACES = {
    1: [""],
    2: [", on the left", ", on the right"],
    3: [", on the left", ", in the middle", ", on the right"],
    4: [", on the far left", ", left of the middle", ", right of the middle"],
}


class Klein(Family):
    pipeline_class = "Flux2KleinPipeline"
    usual_settings: ClassVar[Settings] = {
        "size": 1024,
        "steps": 4,
        "precision": "bfloat16",
        "restyle_strength": 1,  # it is shown the original, so need not start from it
    }

    def __init__(self, pipeline: Any, stage: Stage, catalogue: Catalogue) -> None:
        super().__init__(pipeline, stage, catalogue)
        if not (pipeline.config.is_distilled and pipeline.tokenizer.chat_template):
            raise ValueError("not the distilled model, or its chat template is missing")
        self.dtype = pipeline.transformer.dtype
        self.channels = pipeline.transformer.config.in_channels
        self.cell = self.grain = _PATCH * pipeline.vae_scale_factor
        self.most_tokens = pipeline.tokenizer_max_length
        self._counter = deepcopy(pipeline.tokenizer)

    def fits(self, prompt: str) -> bool:
        chat = self._counter.apply_chat_template(
            [{"role": "user", "content": prompt}], add_generation_prompt=True, enable_thinking=False
        )
        return len(chat.input_ids) <= self.most_tokens

    def wording(self, brief: Brief) -> str:
        if brief.restyling:
            return f"Repaint image 1, with everything in its place, as: {brief.prompt}"
        pointers = (
            f" Image {number} shows {likeness.subject}{_PLACES[likeness.columns][likeness.column]}."
            for number, (likeness, _) in enumerate(_shown(brief.likenesses), start=1)
        )
        return f"{brief.prompt}.{''.join(pointers)}" if brief.likenesses else brief.prompt

    def encode(self, pixels: Tensor) -> Tensor:
        vae = self.autoencoder()
        fine = vae.encode(pixels.to(vae.device, vae.dtype)).latent_dist.mode()
        mean, spread = _statistics(vae)
        return (pixel_unshuffle(fine, _PATCH) - mean) / spread

    def decode(self, latents: Tensor) -> Tensor:
        vae = self.autoencoder()
        mean, spread = _statistics(vae)
        fine = pixel_shuffle(latents.to(vae.dtype) * spread + mean, _PATCH)
        pixels: Tensor = vae.decode(fine).sample
        return pixels

    def schedule(self, recipe: Recipe, steps: int, latents: Tensor) -> Any:
        scheduler = deepcopy(self.pipeline.scheduler)
        scheduler.set_timesteps(
            sigmas=np.linspace(1, 1 / steps, steps),
            mu=compute_empirical_mu(latents[0, 0].numel(), steps),
            device=latents.device,
        )
        return scheduler

    def noised(self, scheduler: Any, clean: Tensor, noise: Tensor, timestep: Tensor) -> Tensor:
        latents: Tensor = scheduler.scale_noise(clean, timestep[None], noise)
        return latents

    @contextmanager
    def attending(self, brief: Brief, progress: Progress) -> Iterator[Predict]:
        text, text_ids = self.stage.run(lambda: self._read(self.wording(brief)), progress)
        references = self.stage.run(lambda: self._references(brief), progress)

        def predict(latents: Tensor, timestep: Tensor) -> Tensor:
            batch = len(latents)
            pictures = [latents, *(one.expand(batch, -1, -1, -1) for one in references)]
            flow = self.stage.compiler.call(
                self.stage.bring(self.pipeline.transformer),
                progress,
                hidden_states=torch.cat([one.flatten(2) for one in pictures], dim=2).mT,
                timestep=timestep.expand(batch).to(latents.dtype) / 1000,
                encoder_hidden_states=text.expand(batch, -1, -1),
                txt_ids=text_ids,
                img_ids=_positions(pictures),
            )
            return flow[:, : latents[0, 0].numel()].mT.reshape(latents.shape)

        yield predict

    def _read(self, prompt: str) -> Any:
        self.stage.bring(self.pipeline.text_encoder)
        return self.pipeline.encode_prompt(prompt, device=self.stage.device)

    def _references(self, brief: Brief) -> list[Tensor]:
        def encoded(picture: Image, side: int) -> Tensor:
            fitted = on_canvas(picture, canvas(picture.size, side, self.grain))
            return self.encode(self.pipeline.image_processor.preprocess(fitted))

        if brief.original:
            return [encoded(brief.original, brief.recipe.size)]
        # At half size, four references cost as much as the picture itself.
        side = brief.recipe.size // 2
        return [encoded(read_image(file), side) for _, file in _shown(brief.likenesses)]


def _shown(likenesses: Sequence[Likeness]) -> list[tuple[Likeness, Path]]:
    return [
        (likeness, file)
        for likeness in likenesses
        for file in likeness.files[: _MOST_REFERENCES // len(likenesses)]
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
    spread = (vae.bn.running_var + vae.config.batch_norm_eps).sqrt()
    return vae.bn.running_mean[:, None, None].to(vae.dtype), spread[:, None, None].to(vae.dtype)
