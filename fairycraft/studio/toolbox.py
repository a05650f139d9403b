"""Which models are in memory. Each is loaded when first needed and lent to one job at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

from fairycraft.models.catalogue import AUTO, Catalogue, Model, Role
from fairycraft.models.hardware import Hardware
from fairycraft.models.nvidia import first_card
from fairycraft.painting.engines import can, load_painter
from fairycraft.painting.painter import Ability, MissingAbility, Painter
from fairycraft.progress import Progress

if TYPE_CHECKING:
    from PIL.Image import Image

    from fairycraft.identity.box import Box
    from fairycraft.identity.faces import FaceFinder
    from fairycraft.identity.restoration import Restorer
    from fairycraft.llm.protocol import LanguageModel
    from fairycraft.models.embedder import Embedder
    from fairycraft.models.vision import Clip, ImageEncoders
    from fairycraft.painting.upscaler import Upscaler

Tool = TypeVar("Tool")


@dataclass
class _Slot:
    lock: Lock = field(default_factory=Lock)
    model: Model | None = None
    tool: Any = None


class Toolbox:
    def __init__(self, **choices: str) -> None:
        """`choices` names a model for a role; the other roles follow the `auto` rule."""
        self._choices = cast("dict[Role, str]", choices)
        self._slots: dict[tuple[Role, str], _Slot] = defaultdict(_Slot)
        self._gpu_gb_of_writer = 0.0  # what the language model was allowed when it was loaded
        for role in self._choices:
            self.model(role)  # a wrong name is refused before any work is done

    @property
    def catalogue(self) -> Catalogue:
        """Read afresh each time, so that a model listed a moment ago takes over at once."""
        return Catalogue.load()

    def model(self, role: Role) -> Model:
        return self.catalogue.choose(role, self._choices.get(role, AUTO))

    def has(self, role: Role) -> bool:
        return self.catalogue.best_installed(role) is not None

    def is_installed(self, *roles: Role) -> bool:
        """Whether using these would download nothing, not even a starter."""
        return not self.catalogue.to_fetch(map(self.model, roles))

    def llm(self, progress: Progress) -> AbstractContextManager[LanguageModel]:
        def load(model: Model) -> LanguageModel:
            if model.server:
                self._gpu_gb_of_writer = 0
                from fairycraft.llm.server import ServerModel

                return ServerModel(model, progress)
            from fairycraft.llm.llamacpp import LlamaCppModel

            self._gpu_gb_of_writer = self.catalogue.gpu_gb_beside(self.model("painter"))
            return LlamaCppModel(_within(self._gpu_gb_of_writer, model, self.catalogue.hardware))

        return self.borrow(self.model("writer"), load, progress)

    def embedder(self, progress: Progress) -> Embedder:
        """Shared rather than lent: its calls are short and take turns by themselves."""
        from fairycraft.models.embedder import Embedder

        with self.borrow(self.model("embedder"), Embedder, progress) as embed:
            return embed

    def face_finder(self, progress: Progress) -> FaceFinder:
        """Lent for each picture, so that a long injection does not hold up a lock."""
        from fairycraft.identity.faces import load_face_finder

        def find_faces(image: Image) -> list[Box]:
            with self.borrow(self.model("faces"), load_face_finder, progress) as find:
                return find(image)

        return find_faces

    def image_encoders(self, progress: Progress) -> AbstractContextManager[ImageEncoders]:
        from fairycraft.models.vision import ImageEncoders

        return self.borrow(
            self.model("eye"), lambda model: ImageEncoders(model, self.catalogue), progress
        )

    def clip(self, progress: Progress) -> AbstractContextManager[Clip]:
        from fairycraft.models.vision import Clip

        return self.borrow(self.model("matcher"), Clip, progress)

    def painter(self, model: Model, progress: Progress) -> AbstractContextManager[Painter]:
        def load(model: Model) -> Painter:
            if self.catalogue.gpu_gb_beside(model) < self._gpu_gb_of_writer:
                # It was loaded beside a smaller painter, and next takes less of the card.
                self.unload(self.model("writer"), progress)
            return load_painter(model, self.catalogue)

        return self.borrow(model, load, progress)

    def painter_can(self, ability: Ability) -> bool:
        return can(self.model("painter"), ability)

    def require_painter(self, ability: Ability) -> Model:
        if not can(model := self.model("painter"), ability):
            raise MissingAbility
        return model

    def restorer(self, progress: Progress) -> AbstractContextManager[Restorer]:
        from fairycraft.identity.restoration import Restorer

        return self.borrow(self.model("restorer"), Restorer, progress)

    def upscaler(self, progress: Progress) -> AbstractContextManager[Upscaler]:
        from fairycraft.painting.upscaler import Upscaler

        return self.borrow(self.model("upscaler"), Upscaler, progress)

    @contextmanager
    def borrow(
        self, model: Model, load: Callable[[Model], Tool], progress: Progress
    ) -> Iterator[Tool]:
        with self._slot(model, progress) as slot:
            if slot.model != model:
                slot.model = slot.tool = None  # frees the old one before the new one loads
                fetch(self.catalogue, [model], progress)
                progress.step(f"Loading {model.name}")
                slot.tool, slot.model = load(model), model
            yield slot.tool

    def unload(self, model: Model, progress: Progress | None = None) -> None:
        """Windows cannot delete a file that a loaded model still maps."""
        with self._slot(model, progress or Progress()) as slot:
            if slot.model == model:
                slot.model = slot.tool = None

    @contextmanager
    def _slot(self, model: Model, progress: Progress) -> Iterator[_Slot]:
        # A writing server takes the place of the local writer, and so frees its memory.
        slot = self._slots[model.role, model.engine if model.role == "painter" else ""]
        while not slot.lock.acquire(timeout=0.1):
            progress.step(f"Waiting for {model.name}")
        try:
            yield slot
        finally:
            slot.lock.release()

    def starter_notice(self, *roles: Role) -> str:
        """Says which starters are standing in, unasked, for better models."""
        stand_ins = {"writer": "the small starter writer", "painter": "the collage painter"}
        serving = [
            stand_ins[role]
            for role in roles
            if self._choices.get(role, AUTO) == AUTO
            and (model := self.model(role)).starter
            and not model.adapter
        ]
        return f"Using {' and '.join(serving)}." if serving else ""


def _within(gpu_gb: float, writer: Model, hardware: Hardware) -> Model:
    """`writer` with the `gpu_layers` that fit in `gpu_gb` and are free now, unless it has some."""
    from fairycraft.models.llama import layers_within

    if not (hardware.llama_uses_gpu and hardware.gpu_name and (card := first_card())):
        return writer
    context = int(writer.settings.get("context", 4096))
    layers = layers_within(min(gpu_gb, card.free_gb), writer.weights("*.gguf"), context)
    return writer.but(settings={"gpu_layers": layers} | writer.settings)


def fetch(catalogue: Catalogue, models: list[Model], progress: Progress) -> None:
    """Install these models and all that they need."""
    for part in catalogue.to_fetch(models):
        from fairycraft.models.download import install

        install(part, progress)
