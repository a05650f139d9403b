"""txt2img, img2img, inpainting and drafts. Each result has passed the safety checker."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import torch
from PIL import Image, ImageChops, ImageFilter, ImageOps
from torch import Tensor

from fairycraft.book.character import Character
from fairycraft.book.picture import PictureRequest
from fairycraft.book.schema import Settings
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.loading import within_memory
from fairycraft.painting.diffusion.conditioning import (
    MOST_SUBJECTS,
    Conditioning,
    Subject,
    subjects_of,
)
from fairycraft.painting.diffusion.denoise import DenoisingLoop
from fairycraft.painting.diffusion.drafts import read_latents, serialise_latents
from fairycraft.painting.diffusion.family import Family
from fairycraft.painting.diffusion.reloading import Reloader
from fairycraft.painting.diffusion.resolution import Size, native_size, resized
from fairycraft.painting.diffusion.stable import StableDiffusion
from fairycraft.painting.diffusion.textual_inversion import train_token
from fairycraft.painting.diffusion.vae import VaeCodec
from fairycraft.painting.latents import LatentPainter, Step, Token
from fairycraft.painting.painter import NO_REFERENCES, Draft, Painter, References
from fairycraft.painting.recipe import Recipe
from fairycraft.painting.safety_checker import SafetyChecker
from fairycraft.painting.sketch import sketch_for
from fairycraft.progress import Progress

Result = TypeVar("Result")

_FEATHER = 1 / 128  # of the picture's shorter side
_LARGEST_DRAFT = 4  # times the area of the painter's own square


class DiffusionPainter(Painter):
    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        self.id, self.settings = model.id, model.settings
        self.safety_checker = SafetyChecker(catalogue.choose("screen"))
        self._model = model
        self._reloader = Reloader(model, catalogue)

    @property
    def _family(self) -> Family:
        return self._reloader.family

    @property
    def side(self) -> int:
        """Of the square picture that it was trained on."""
        return self._recipe({}).size

    @property
    def accepts_portraits(self) -> bool:
        recipe = self._recipe({})
        return not self._family.adapter_problem(recipe.adapter, recipe)

    def fits(self, prompt: str) -> bool:
        return self._family.fits(prompt)

    def paint(
        self, request: PictureRequest, progress: Progress, references: References = NO_REFERENCES
    ) -> Image.Image:
        conditioning = self._with_references(
            self._conditioning(request), request, references, progress
        )
        return self._txt2img(request, conditioning, DenoisingLoop.decode, progress)[0]

    def draft(self, request: PictureRequest, progress: Progress) -> Draft | None:
        """None if it has no tiny VAE. `finish` turns a draft into what `paint` gives."""
        conditioning = self._conditioning(request)
        if self._family.draft_decoder(conditioning.recipe) is None:
            return None
        picture, latents = self._txt2img(
            request, conditioning, DenoisingLoop.decode_draft, progress
        )
        return Draft(picture, serialise_latents(latents))

    def finish(self, latent: Path, size: Size, progress: Progress) -> Image.Image:
        recipe = self._recipe({})
        most_latents = _LARGEST_DRAFT * (recipe.size // self._family.latent_scale) ** 2
        latents = read_latents(latent, self._family.channels, most_latents)

        def decode() -> Image.Image:
            vae = VaeCodec(self._model, self._family, recipe, progress)
            return vae.decode(latents.to(self._family.offloader.device))

        picture = _fitted(self._reloader.retrying_in_float32(decode, progress), size)
        if not self.safety_checker.passes(picture):
            raise FairyCraftError(
                "The picture screen turned it down once finished. Paint it again."
            )
        return picture

    def img2img(
        self, picture: Image.Image, request: PictureRequest, progress: Progress
    ) -> Image.Image:
        """`picture` at its own size, painted over in the look that the prompt asks for."""
        picture = picture.convert("RGB")
        conditioning = replace(self._conditioning(request), edit="img2img")

        def work(loop: DenoisingLoop) -> Image.Image:
            source = loop.encode(resized(picture, self._native_size(picture.size, conditioning)))

            def attempt(seed: int) -> Image.Image:
                latents = _denoised(loop, source, conditioning.recipe.restyle_strength, seed)
                return resized(loop.decode(latents), picture.size)

            return self.safety_checker.first_passing(attempt, request.seed, progress)

        return self._new_picture(conditioning, work, progress)

    def inpaint(
        self, picture: Image.Image, mask: Image.Image, request: PictureRequest, progress: Progress
    ) -> Image.Image:
        picture = picture.convert("RGB")
        mask = mask.convert("L").resize(picture.size, Image.Resampling.NEAREST)
        if not (brushed := mask.getbbox()):
            raise FairyCraftError("Nothing is brushed. Brush over the part to paint again.")
        blurred = mask.filter(ImageFilter.GaussianBlur(_FEATHER * min(mask.size)))
        soft = ImageChops.multiply(mask, blurred)  # fades inwards only
        conditioning = replace(self._conditioning(request), edit="inpaint")

        def work(loop: DenoisingLoop) -> Image.Image:
            source = loop.encode(resized(picture, self._native_size(picture.size, conditioning)))
            pixels = torch.from_numpy(np.array(mask, np.float32))[None]
            masked = torch.nn.functional.adaptive_max_pool2d(pixels, source.shape[-2:]) > 0
            masked = masked.to(source.device)

            def keep_unmasked(step: Step) -> Tensor:
                return torch.where(masked, step.latents, step.source)

            def attempt(seed: int) -> Image.Image:
                fresh = _denoised(
                    loop, source, conditioning.recipe.retouch_strength, seed, keep_unmasked
                )
                patch = resized(loop.decode(fresh), picture.size)
                return Image.composite(patch, picture, soft)

            return self.safety_checker.first_passing(attempt, request.seed, progress, brushed)

        return self._new_picture(conditioning, work, progress)

    def in_latent_space(self) -> LatentPainter:
        return self

    @contextmanager
    def denoising(
        self,
        request: PictureRequest,
        portraits: Sequence[Path],
        token: Token | None,
        progress: Progress,
    ) -> Iterator[DenoisingLoop]:
        if token and not self._family.accepts_token(token):
            raise FairyCraftError(
                f"The learned likeness does not fit {self._model.name}. Let it learn again."
            )
        conditioning = replace(self._conditioning(request), token=token, edit="face")
        recipe = conditioning.recipe
        # The face adapter was trained only on people.
        creature = request.figures and all(one.kind != "person" for one in request.figures)
        adapters = [recipe.body_adapter, recipe.adapter] if creature else [recipe.adapter]
        usable = [one for one in adapters if not self._family.adapter_problem(one, recipe)]
        if portraits and usable:
            subject = Subject("the character", portraits)
            conditioning = replace(
                conditioning, subjects=[subject], adapter=usable[0], adapter_scale=recipe.likeness
            )
        with (
            self._reloader.float32_after_overflow(),
            self._conditioned(conditioning, progress) as loop,
        ):
            yield loop

    def learn_token(
        self, character: Character, portraits: Sequence[Image.Image], seed: int, progress: Progress
    ) -> Token:
        model, recipe = self._model, self._recipe({})
        if not isinstance(self._family, StableDiffusion):
            raise FairyCraftError(
                f"{model.name} takes a likeness straight from the photos and cannot study them. "
                "Paint with it as it is, or choose a Stable Diffusion painter."
            )

        def train() -> Token:
            family = cast("StableDiffusion", self._family)
            return train_token(model, family, recipe, character, portraits, seed, progress)

        with self._reloader.for_training(recipe), within_memory(model):
            return self._reloader.retrying_in_float32(train, progress)

    def _txt2img(
        self,
        request: PictureRequest,
        conditioning: Conditioning,
        decode: Callable[[DenoisingLoop, Tensor], Image.Image],
        progress: Progress,
    ) -> tuple[Image.Image, Tensor]:
        """From noise alone, or over a sketch of the request's composition."""
        recipe, size = conditioning.recipe, self._native_size(request.size, conditioning)
        if sketch := sketch_for(request, recipe, size):
            conditioning = replace(conditioning, edit="img2img")

        def work(loop: DenoisingLoop) -> tuple[Image.Image, Tensor]:
            source = loop.encode_draft(sketch) if sketch else loop.empty_latents(size)
            strength, tries = recipe.sketch_strength if sketch else 1, []

            def attempt(seed: int) -> Image.Image:
                tries.append(_denoised(loop, source, strength, seed))
                return _fitted(decode(loop, tries[-1]), request.size)

            return self.safety_checker.first_passing(attempt, request.seed, progress), tries[-1]

        return self._new_picture(conditioning, work, progress)

    def _recipe(self, changes: Settings) -> Recipe:
        return Recipe.of(self.id, self._family.defaults | self.settings | changes)

    def _conditioning(self, request: PictureRequest) -> Conditioning:
        locks = [one.lock for one in request.figures if one.lock]
        # An approved portrait is in the book's style already, so it need not be held back.
        in_style = locks and all(lock.approved_in(request.style) for lock in locks)
        changes = request.settings | ({"photo_style": 1} if in_style else {})
        return Conditioning(request.prompt, self._recipe(changes))

    def _native_size(self, shape: Size, conditioning: Conditioning) -> Size:
        return native_size(shape, conditioning.recipe.size, self._family.size_multiple)

    def _with_references(
        self,
        conditioning: Conditioning,
        request: PictureRequest,
        references: References,
        progress: Progress,
    ) -> Conditioning:
        recipe = conditioning.recipe
        if not (subjects := subjects_of(request, references)):
            return conditioning
        if problem := self._family.adapter_problem(recipe.body_adapter, recipe):
            progress.notice(
                f"{self._model.name} cannot match build and clothes to the photos. {problem}"
            )
            return conditioning
        if sum(bool(references.get(one.name)) for one in request.figures) > len(subjects):
            progress.notice(
                f"Only the first {MOST_SUBJECTS} locked characters in a picture "
                "take their build and clothes from the photos."
            )
        return replace(
            conditioning,
            subjects=subjects,
            adapter=recipe.body_adapter,
            adapter_scale=recipe.body_likeness,
        )

    def _new_picture(
        self,
        conditioning: Conditioning,
        work: Callable[[DenoisingLoop], Result],
        progress: Progress,
    ) -> Result:
        def conditioned_work() -> Result:
            self._family.compiler.begin_picture()
            with self._conditioned(conditioning, progress) as loop:
                return work(loop)

        return self._reloader.retrying_in_float32(conditioned_work, progress)

    @contextmanager
    def _conditioned(
        self, conditioning: Conditioning, progress: Progress
    ) -> Iterator[DenoisingLoop]:
        if not self.fits(self._family.full_prompt(conditioning)):
            progress.notice(
                f"{self._model.name} reads only the first {self._family.most_tokens} "
                "tokens of a prompt, so the end of one was left out. Shorten the picture prompt, "
                "the style or the characters' descriptions."
            )
        with (
            within_memory(self._model),
            torch.no_grad(),
            self._family.conditioned(conditioning, progress) as predict,
        ):
            yield DenoisingLoop(self._model, self._family, conditioning.recipe, progress, predict)


def _denoised(
    loop: DenoisingLoop,
    source: Tensor,
    strength: float,
    seed: int,
    keep: Callable[[Step], Tensor] = lambda step: step.latents,
) -> Tensor:
    def report(step: Step) -> Tensor:
        loop.progress.step("Painting", 0.8 * step.done)  # decoding is the rest
        return keep(step)

    loop.progress.step("Painting", 0)
    return loop.denoise(source, strength, seed, report)


def _fitted(picture: Image.Image, size: Size) -> Image.Image:
    return ImageOps.fit(picture, size, Image.Resampling.LANCZOS)
