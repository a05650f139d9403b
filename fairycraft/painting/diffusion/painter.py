"""What a diffusion painter can be asked for. Every picture that leaves it has been screened."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageChops, ImageFilter, ImageOps
from torch import Tensor

from fairycraft.book.model import PictureRequest, Settings
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.loading import within_memory
from fairycraft.painting.diffusion.brief import MOST_LIKENESSES, Brief, Likeness, lined_up
from fairycraft.painting.diffusion.canvas import Size, canvas, on_canvas
from fairycraft.painting.diffusion.checkpoint import load_family
from fairycraft.painting.diffusion.drafts import pack, unpack
from fairycraft.painting.diffusion.lesson import Lesson, lesson
from fairycraft.painting.diffusion.sitting import Easel, Sitting
from fairycraft.painting.latents import Step, Token
from fairycraft.painting.painter import NO_REFERENCES, Draft, References
from fairycraft.painting.recipe import Recipe
from fairycraft.painting.screening import Screen
from fairycraft.progress import Progress

_FEATHER = 1 / 128  # of the picture's shorter side
_LARGEST_DRAFT = 4  # times the area of the painter's own square


class DiffusionPainter:
    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        self.id, self.settings = model.id, model.settings
        self.screen = Screen(catalogue.choose("screen"))
        self._model = model
        self._family = load_family(model, catalogue)

    @property
    def side(self) -> int:
        """Of the square picture that it was trained on."""
        return self._recipe({}).size

    @property
    def reads_portraits(self) -> bool:
        recipe = self._recipe({})
        return not self._family.hindrance(recipe.adapter, recipe)

    def fits(self, prompt: str) -> bool:
        return self._family.fits(prompt)

    def paint(
        self, request: PictureRequest, progress: Progress, references: References = NO_REFERENCES
    ) -> Image.Image:
        brief = self._with_references(self._brief(request), request, references, progress)
        return self._afresh(request, brief, Sitting.decode, progress)[0]

    def draft(self, request: PictureRequest, progress: Progress) -> Draft | None:
        """None if it has no tiny decoder. `finish` turns a draft into what `paint` gives."""
        brief = self._brief(request)
        if self._family.draft_decoder(brief.recipe) is None:
            return None
        picture, latents = self._afresh(request, brief, Sitting.sketch, progress)
        return Draft(picture, pack(latents))

    def finish(self, latent: Path, size: Size, progress: Progress) -> Image.Image:
        family, recipe = self._family, self._recipe({})
        most_cells = _LARGEST_DRAFT * (recipe.size // family.cell) ** 2
        latents = unpack(latent, family.channels, most_cells).to(family.stage.device)
        picture = _fitted(Easel(self._model, family, recipe, progress).decode(latents), size)
        if not self.screen.passes(picture):
            raise FairyCraftError(
                "The picture screen turned it down once finished. Paint it again."
            )
        return picture

    def restyle(
        self, picture: Image.Image, request: PictureRequest, progress: Progress
    ) -> Image.Image:
        """`picture` at its own size, painted over in the look that the prompt asks for."""
        picture = picture.convert("RGB")
        brief = replace(self._brief(request), original=picture, restyling=True)
        with self._painting(brief, progress) as sitting:
            source = sitting.encode(on_canvas(picture, self._canvas(picture.size, brief)))

            def attempt(seed: int) -> Image.Image:
                restyled = _drawn(sitting, source, brief.recipe.restyle_strength, seed)
                return on_canvas(sitting.decode(restyled), picture.size)

            return self.screen.first_passing(attempt, request.seed, progress)

    def retouch(
        self, picture: Image.Image, mask: Image.Image, request: PictureRequest, progress: Progress
    ) -> Image.Image:
        """`picture`, painted again where `mask` is light. Where it is black, no pixel changes."""
        picture = picture.convert("RGB")
        mask = mask.convert("L").resize(picture.size, Image.Resampling.NEAREST)
        if not (brushed := mask.getbbox()):
            raise FairyCraftError("Nothing is brushed. Brush over the part to paint again.")
        blurred = mask.filter(ImageFilter.GaussianBlur(_FEATHER * min(mask.size)))
        soft = ImageChops.multiply(mask, blurred)  # fades inwards only
        brief = replace(self._brief(request), original=picture)
        with self._painting(brief, progress) as sitting:
            source = sitting.encode(on_canvas(picture, self._canvas(picture.size, brief)))
            pixels = torch.from_numpy(np.array(mask, np.float32))[None]
            touched = torch.nn.functional.adaptive_max_pool2d(pixels, source.shape[-2:]) > 0
            touched = touched.to(source.device)

            def keep_the_rest(step: Step) -> Tensor:
                return torch.where(touched, step.latents, step.source)

            def attempt(seed: int) -> Image.Image:
                fresh = _drawn(sitting, source, brief.recipe.retouch_strength, seed, keep_the_rest)
                patch = on_canvas(sitting.decode(fresh), picture.size)
                return Image.composite(patch, picture, soft)

            return self.screen.first_passing(attempt, request.seed, progress, brushed)

    @contextmanager
    def sitting(
        self,
        request: PictureRequest,
        portraits: Sequence[Path],
        token: Token | None,
        progress: Progress,
    ) -> Iterator[Sitting]:
        if token and not self._family.knows(token):
            raise FairyCraftError(
                f"The learned likeness does not fit {self._model.name}. Let it learn again."
            )
        brief = replace(self._brief(request), token=token)
        recipe = brief.recipe
        # The face adapter has seen only people.
        creature = request.figures and all(one.kind != "person" for one in request.figures)
        adapters = [recipe.body_adapter, recipe.adapter] if creature else [recipe.adapter]
        usable = [one for one in adapters if not self._family.hindrance(one, recipe)]
        if portraits and usable:
            likeness = Likeness("the character", portraits)
            brief = replace(brief, likenesses=[likeness], adapter=usable[0], weight=recipe.likeness)
        with self._attending(brief, progress) as sitting:
            yield sitting

    @contextmanager
    def lesson(self, progress: Progress) -> Iterator[Lesson]:
        frozen = lesson(self._model, self._family, self._recipe({}), progress)
        with within_memory(self._model), frozen as pupil:
            yield pupil

    def _afresh(
        self,
        request: PictureRequest,
        brief: Brief,
        decode: Callable[[Sitting, Tensor], Image.Image],
        progress: Progress,
    ) -> tuple[Image.Image, Tensor]:
        with self._painting(brief, progress) as sitting:
            blank, tries = sitting.blank(self._canvas(request.size, brief)), []

            def attempt(seed: int) -> Image.Image:
                tries.append(_drawn(sitting, blank, 1, seed))
                return _fitted(decode(sitting, tries[-1]), request.size)

            return self.screen.first_passing(attempt, request.seed, progress), tries[-1]

    def _recipe(self, changes: Settings) -> Recipe:
        return Recipe.of(self.id, self._family.defaults | self.settings | changes)

    def _brief(self, request: PictureRequest) -> Brief:
        return Brief(request.prompt, self._recipe(request.settings))

    def _canvas(self, shape: Size, brief: Brief) -> Size:
        return canvas(shape, brief.recipe.size, self._family.grain)

    def _with_references(
        self, brief: Brief, request: PictureRequest, references: References, progress: Progress
    ) -> Brief:
        recipe = brief.recipe
        if not (likenesses := lined_up(request.figures, references)):
            return brief
        if hindrance := self._family.hindrance(recipe.body_adapter, recipe):
            progress.notice(
                f"{self._model.name} cannot match build and clothes to the photos. {hindrance}"
            )
            return brief
        if sum(bool(references.get(one.name)) for one in request.figures) > len(likenesses):
            progress.notice(
                f"Only the first {MOST_LIKENESSES} locked characters in a picture "
                "take their build and clothes from the photos."
            )
        return replace(
            brief, likenesses=likenesses, adapter=recipe.body_adapter, weight=recipe.body_likeness
        )

    @contextmanager
    def _painting(self, brief: Brief, progress: Progress) -> Iterator[Sitting]:
        self._family.stage.compiler.begin_picture()
        with self._attending(brief, progress) as sitting:
            yield sitting

    @contextmanager
    def _attending(self, brief: Brief, progress: Progress) -> Iterator[Sitting]:
        if not self.fits(self._family.wording(brief)):
            progress.notice(
                f"{self._model.name} reads only the first {self._family.most_tokens} "
                "tokens of a prompt, so the end of one was left out. Shorten the picture prompt, "
                "the style or the characters' descriptions."
            )
        with (
            within_memory(self._model),
            torch.no_grad(),
            self._family.attending(brief, progress) as predict,
        ):
            yield Sitting(self._model, self._family, brief.recipe, progress, predict)


def _drawn(
    sitting: Sitting,
    source: Tensor,
    strength: float,
    seed: int,
    keep: Callable[[Step], Tensor] = lambda step: step.latents,
) -> Tensor:
    def report(step: Step) -> Tensor:
        sitting.progress.step("Painting", 0.8 * step.done)  # decoding is the rest
        return keep(step)

    sitting.progress.step("Painting", 0)
    return sitting.draw(source, strength, seed, report)


def _fitted(picture: Image.Image, size: Size) -> Image.Image:
    return ImageOps.fit(picture, size, Image.Resampling.LANCZOS)
