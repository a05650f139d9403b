"""txt2img, img2img and inpainting on ComfyUI. Each result passes the safety checker here."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, zip_longest
from math import sqrt
from pathlib import Path

from PIL import Image, ImageChops, ImageFilter, ImageOps

from fairycraft.book.images import read_image
from fairycraft.book.picture import PictureRequest
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.painting.comfyui.client import Client
from fairycraft.painting.comfyui.workflow import Workflow
from fairycraft.painting.painter import NO_REFERENCES, Painter, References
from fairycraft.painting.safety_checker import SafetyChecker
from fairycraft.progress import Progress

Size = tuple[int, int]

_SIZE_MULTIPLE = 16  # pixels; FLUX needs the most
_RESTYLE_DENOISE, _INPAINT_DENOISE = 0.55, 0.9
_FEATHER = 1 / 128  # of the picture's shorter side
_LANCZOS = Image.Resampling.LANCZOS
_ALLOW = "allow it to be sent pictures, on the Models page."


class ComfyPainter(Painter):
    """A request's own `settings` are ignored, so a book cannot steer what a server runs."""

    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        assert model.server
        self._server = model.server
        self._client = Client(model.server, float(model.settings["timeout"]))
        self._safety_checker = SafetyChecker(catalogue.choose("screen"))

    @property
    def side(self) -> int:
        return self._workflow().side

    def fits(self, prompt: str) -> bool:
        return True  # ComfyUI encodes a long prompt in pieces

    def paint(
        self, request: PictureRequest, progress: Progress, references: References = NO_REFERENCES
    ) -> Image.Image:
        workflow = self._workflow()
        workflow.fill(request.prompt, self._native_size(request.size))
        photos = list(map(read_image, self._sendable(references, progress)))
        with self._uploaded(photos, progress) as names:
            workflow.set_references(names)

            def fitted(picture: Image.Image) -> Image.Image:
                return ImageOps.fit(picture, request.size, _LANCZOS)

            return self._screened(workflow, request.seed, fitted, progress)

    def img2img(
        self, picture: Image.Image, request: PictureRequest, progress: Progress
    ) -> Image.Image:
        return self._over(picture, None, request, progress)

    def inpaint(
        self, picture: Image.Image, mask: Image.Image, request: PictureRequest, progress: Progress
    ) -> Image.Image:
        mask = mask.convert("L").resize(picture.size, Image.Resampling.NEAREST)
        if not mask.getbbox():
            raise FairyCraftError("Nothing is brushed. Brush over the part to paint again.")
        return self._over(picture, mask, request, progress)

    def _over(
        self,
        picture: Image.Image,
        mask: Image.Image | None,
        request: PictureRequest,
        progress: Progress,
    ) -> Image.Image:
        if not self._server.gets_pictures:
            raise FairyCraftError(f"For ComfyUI to paint over a picture, {_ALLOW}")
        picture = picture.convert("RGB")

        def in_place(painted: Image.Image) -> Image.Image:
            painted = painted.resize(picture.size, _LANCZOS)
            if not mask:
                return painted
            blurred = mask.filter(ImageFilter.GaussianBlur(_FEATHER * min(mask.size)))
            return Image.composite(painted, picture, ImageChops.multiply(mask, blurred))

        workflow, size = self._workflow(), self._native_size(picture.size)
        workflow.fill(request.prompt, size)
        workflow.set_references([])
        sent = [one.resize(size, _LANCZOS) for one in (picture, mask) if one]
        with self._uploaded(sent, progress) as (base, *masks):
            workflow.start_from(base, _INPAINT_DENOISE if mask else _RESTYLE_DENOISE, *masks)
            brushed = mask.getbbox() if mask else None
            return self._screened(workflow, request.seed, in_place, progress, brushed)

    def _screened(
        self,
        workflow: Workflow,
        seed: int,
        finish: Callable[[Image.Image], Image.Image],
        progress: Progress,
        close_up: tuple[int, int, int, int] | None = None,
    ) -> Image.Image:
        def attempt(seed: int) -> Image.Image:
            workflow.set_seed(seed)
            return finish(self._client.run(workflow, progress))

        return self._safety_checker.first_passing(attempt, seed, progress, close_up)

    def _sendable(self, references: References, progress: Progress) -> list[Path]:
        """One of each character, then a second of each, for as many as the workflow takes."""
        if not references:
            return []
        if not (slots := self._workflow().reference_slots):
            progress.notice(
                "Your ComfyUI workflow takes no reference, so locked characters are painted from "
                "their descriptions. In your own, title a Load Image node “Reference”."
            )
        elif not self._server.gets_pictures:
            progress.notice(f"No photo was sent. For ComfyUI to use locked characters, {_ALLOW}")
            return []
        elif slots < len(references):
            progress.notice(f"Your ComfyUI workflow has references for only {slots} character(s).")
        return list(filter(None, chain(*zip_longest(*references.values()))))[:slots]

    @contextmanager
    def _uploaded(self, pictures: list[Image.Image], progress: Progress) -> Iterator[list[str]]:
        with ExitStack() as stack:
            yield [stack.enter_context(self._client.uploaded(one, progress)) for one in pictures]

    def _workflow(self) -> Workflow:
        return Workflow.model_validate(self._server.workflow).model_copy(deep=True)

    def _native_size(self, shape: Size) -> Size:
        scale = self.side / sqrt(shape[0] * shape[1]) / _SIZE_MULTIPLE
        width, height = (_SIZE_MULTIPLE * max(1, round(side * scale)) for side in shape)
        return width, height
