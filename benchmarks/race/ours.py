"""FairyCraft, through the calls that the app makes. Every picture includes its safety check."""

import os
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from time import perf_counter

from PIL.Image import Image, fromarray
from skimage.data import astronaut

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.identity.box import Box
from fairycraft.identity.face_layer import FaceLayer
from fairycraft.identity.faces import FaceFinder
from fairycraft.models.catalogue import Model
from fairycraft.painting.painter import Painter
from fairycraft.progress import Progress
from fairycraft.studio.environment import settle_environment
from fairycraft.studio.requests import carry_out, draft
from fairycraft.studio.toolbox import Toolbox

from .stopwatch import Course, Stopwatch

_LEARNING_STEPS = 10


class _Tools(Toolbox):
    precision = ""

    def painter(self, model: Model, progress: Progress) -> AbstractContextManager[Painter]:
        settings = {"precision": self.precision} if self.precision else {}
        return super().painter(model.but(settings=model.settings | settings), progress)

    def face_finder(self, progress: Progress) -> FaceFinder:
        """Noise has no face. The real finder searches a photo as large, then one is pointed out."""
        search, photo = super().face_finder(progress), fromarray(astronaut())

        def find_faces(image: Image) -> list[Box]:
            search(photo.resize(image.size))
            return [Box.square(image.width / 2, image.height / 2, min(image.size) / 2.2)]

        return find_faces


class _Studio:
    def __init__(self, course: Course) -> None:
        settle_environment()
        os.environ["FAIRYCRAFT_HOME"] = str(course.home)
        course.limit_gpu_memory()
        self.course, self.folder, self.progress = course, BookFolder(course.book), Progress()
        self.tools = _Tools(painter=course.painter)
        self.tools.precision = course.precision
        (self.boy,) = self.folder.load().cast

    def request(self, prompt: str, seed: int, *figures: Character) -> PictureRequest:
        return PictureRequest(
            painter=self.course.painter,
            prompt=prompt,
            scene=Scene(),
            figures=figures,
            style="paint",  # short, since to these tokenizers every letter is a token
            seed=seed,
            size=(self.course.size, self.course.size),
        )

    def painter(self) -> AbstractContextManager[Painter]:
        return self.tools.painter(self.tools.model("painter"), self.progress)

    def page(self, prompt: str, seed: int) -> Image:
        return carry_out(self.tools, self.folder, self.request(prompt, seed), self.progress)

    def on_screen(self, prompt: str, seed: int) -> object:
        rough = draft(self.tools, self.request(prompt, seed), self.progress)
        return rough or self.page(prompt, seed)

    def with_references(self, prompt: str, seed: int) -> Image:
        request = self.request(prompt, seed, self.boy)
        with self.painter() as painter:
            return painter.paint(request, self.progress, {"Boy": [self.course.portrait]})

    def with_identity(self, prompt: str, seed: int) -> Image:
        request = self.request(prompt, seed, self.boy)
        return carry_out(self.tools, self.folder, request, self.progress, FaceLayer())

    def finished(self, latent: bytes) -> Image:
        self.folder.add_latent("0.jpg", latent)
        with self.painter() as painter:
            size = self.course.size, self.course.size
            return painter.finish(self.folder.latent("0.jpg"), size, self.progress)

    def deep_lock(self, _: str, seed: int) -> float:
        """Gives the seconds that a step takes, from the first few."""
        from fairycraft.identity.deep_lock import learn

        progress = _FirstSteps(notices=self.progress.notices)
        with self.painter() as painter, suppress(Stopped):
            learn(self.boy, painter.in_latent_space(), self.folder, seed, progress)
        return median(later - earlier for earlier, later in pairwise(progress.times))


@dataclass
class _FirstSteps(Progress):
    times: list[float] = field(default_factory=list)

    def step(self, label: str, fraction: float | None = None) -> None:
        if label.startswith("Learning"):
            self.times.append(perf_counter())
        if len(self.times) > _LEARNING_STEPS:
            raise Stopped


def run(course: Course) -> Stopwatch:
    studio, watch = _Studio(course), Stopwatch()
    watch.time("first picture", studio.on_screen)
    watch.time("second picture", studio.page)  # the one that any compiling delays
    watch.pictures = watch.time("page", studio.page, course.rounds)
    if "draft_decoder" in studio.tools.model("painter").settings:
        first, *_ = watch.time("draft", studio.on_screen, course.rounds)
        watch.time("finishing a draft", lambda *_: studio.finished(first.latent))
    watch.time("first with references", studio.with_references)
    watch.time("with references", studio.with_references, course.rounds)
    watch.time("with identity", studio.with_identity, course.rounds)
    watch.notices = studio.progress.notices
    return watch


def pages(course: Course) -> Stopwatch:
    studio, watch = _Studio(course), Stopwatch()
    watch.time("first picture", studio.page)
    watch.pictures = watch.time("page", studio.page, course.rounds)
    watch.notices = studio.progress.notices
    return watch


def run_on_smaller_card(course: Course) -> Stopwatch:
    studio, watch = _Studio(course), Stopwatch()
    try:
        watch.time("first picture", studio.page)
        watch.pictures = watch.time("page", studio.page, course.rounds)
        watch.time("first with identity", studio.with_identity)
        watch.time("with identity", studio.with_identity)
        if course.painter != "flux2-klein":
            (step,) = watch.time("deep lock's start", studio.deep_lock)
            watch.rows["deep lock's step"] = {"seconds": step}
    except FairyCraftError as error:
        studio.progress.notice(str(error))
    watch.notices = studio.progress.notices
    return watch
