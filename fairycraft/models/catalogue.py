"""The models of models.toml, and the rule that picks among them."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, ValidationError

from fairycraft.book.schema import Frozen, Settings
from fairycraft.errors import FairyCraftError
from fairycraft.models import servers
from fairycraft.models.hardware import Hardware, this_computer
from fairycraft.models.servers import Server
from fairycraft.paths import bundled, data_folder

AUTO = "auto"

Role = Literal[
    "writer",
    "embedder",
    "painter",
    "part",
    "faces",
    "restorer",
    "upscaler",
    "screen",
    "eye",
    "matcher",
    "voice",
]
# The roles for which a writer is offered one model; the others come along through `needs`.
_OFFERED_ROLES: tuple[Role, ...] = ("writer", "painter", "faces")
_SERVED = ("comfyui", "openai")  # engines whose entries are listed only once they are connected
_RAM_FOR_OTHERS_GB = 8  # the system, a browser, the app and the language model
_UNIFIED_FOR_WRITER_GB = 3
_USUAL_PAINTER_GB = 6  # for a diffusion painter whose entry gives no `gpu_gb`


class Model(Frozen):
    id: Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]
    role: Role
    engine: Literal["collage", "diffusion", "comfyui", "openai"] = "diffusion"  # or llama.cpp
    name: str
    licence: str = "not stated"
    commercial: bool = True
    credit: str = ""
    quality: int = 1
    starter: bool = False
    language: str = ""  # that a voice speaks, as a BCP 47 tag

    repo: str | None = None
    revision: str = "main"
    files: tuple[str, ...] = ("*",)
    url: str | None = None
    sha256: Annotated[str, StringConstraints(to_lower=True)] | None = None
    path: Path | None = None
    server: Server | None = None
    convert: bool = False
    adapter: Path | None = None  # a language model's LoRA, as GGUF
    needs: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()  # fetched along with it, though it runs without them

    size_gb: float = 0
    ram_gb: float | None = None
    cores: int = 1
    gpu_gb: float | None = None
    resident_gb: float | None = None  # a painter's GPU memory with nothing offloaded
    settings: Settings = Field(default_factory=dict)

    @property
    def location(self) -> Path:
        """The user's own file or folder, or else the folder that a download fills."""
        return self.path or data_folder() / "models" / self.id

    @property
    def present(self) -> bool:
        built_in = not (self.path or self.repo or self.url)
        return built_in or self.location.exists()

    @property
    def downloaded(self) -> bool:
        return self.path is None and self.location.exists()

    def weights(self, pattern: str) -> Path:
        """The weights file, for a model that has just one."""
        found = [self.location] if self.location.is_file() else sorted(self.location.rglob(pattern))
        if not found:
            raise FairyCraftError(
                f"{self.location} holds no {pattern} file for the model {self.id}. "
                "Correct its entry in models.toml, or remove it and fetch it again."
            )
        return found[0]

    def fits(self, hardware: Hardware) -> bool:
        if self.ram_gb is None:
            return self.gpu_gb is None or self._fits_gpu(hardware)
        return self.ram_gb <= hardware.ram_gb or self._fits_gpu(hardware)

    def is_brisk_on(self, hardware: Hardware) -> bool:
        return self._fits_gpu(hardware) or (self.fits(hardware) and self.cores <= hardware.cores)

    def _fits_gpu(self, hardware: Hardware) -> bool:
        usable = hardware.llama_uses_gpu if self.role == "writer" else hardware.torch_uses_gpu
        if not usable or self.gpu_gb is None or self.gpu_gb > hardware.gpu_gb:
            return False
        if self.settings.get("precision") == "bfloat16" and not hardware.gpu_has_bfloat16:
            return False
        if self.resident_gb is None:
            return True
        if hardware.unified_memory:
            return self.resident_gb + _UNIFIED_FOR_WRITER_GB <= hardware.gpu_gb
        offloaded = self.resident_gb - hardware.gpu_gb
        return offloaded <= max(0, hardware.ram_gb - _RAM_FOR_OTHERS_GB)


@dataclass(frozen=True)
class Catalogue:
    models: dict[str, Model]
    hardware: Hardware

    @classmethod
    def load(cls) -> Self:
        """The bundled models.toml, with the user's own laid over it key by key."""
        own = data_folder() / "models.toml"
        try:
            text = own.read_text(encoding="utf-8-sig") if own.exists() else ""
            models = _listed(own, text, servers.stored())
        except (ValueError, TypeError) as error:
            raise FairyCraftError(f"{own} cannot be read: {error}. Mend or remove it.") from error
        return cls(models, this_computer())

    def __getitem__(self, id_: str) -> Model:
        if id_ not in self.models:
            raise FairyCraftError(f"There is no model called {id_}. See `fairycraft models`.")
        return self.models[id_]

    def missing(self, model: Model) -> list[Model]:
        """What must still be fetched before `model` can run."""
        ids = model.needs if model.present else (*model.needs, *model.extras)
        return [part for part in (*map(self.__getitem__, ids), model) if not part.present]

    def installed(self, model: Model) -> bool:
        return not self.missing(model)

    def best_installed(self, role: Role) -> Model | None:
        """The `auto` rule. A starter counts as installed, since it is fetched when first needed."""
        models = self._of_role(role)
        usable = (m for m in models if m.fits(self.hardware) and (m.starter or self.installed(m)))
        starters = (model for model in models if model.starter)
        return _best(usable) or min(starters, key=lambda model: model.ram_gb or 0, default=None)

    def choose(self, role: Role, id_: str = AUTO) -> Model:
        """The model to run. One that was asked for by name is never replaced by another."""
        if id_ == AUTO:
            model = self.best_installed(role) or _best(self._of_role(role))
            if model is None:
                raise FairyCraftError(f"No {role} model is listed. Add one to models.toml.")
        else:
            model = self[id_]
        if model.role != role:
            choices = ", ".join(other.id for other in self._of_role(role))
            raise FairyCraftError(f"{id_} is not a {role}. Choose one of: {choices}.")
        if not model.starter and not self.installed(model):
            raise FairyCraftError(
                f"The model {model.id} is not installed. Fetch it on the Models page, "
                f"or with `fairycraft models get {model.id}`."
            )
        return model

    def recommended(self) -> list[Model]:
        """For each role, the best model that runs briskly here and allows a book to be sold."""
        best = (
            _best(m for m in self._of_role(role) if m.commercial and m.is_brisk_on(self.hardware))
            for role in _OFFERED_ROLES
        )
        return [model for model in best if model]

    def gpu_gb_beside(self, painter: Model) -> float:
        """What `painter` leaves of the card for the language model. It offloads down to that."""
        on_the_card = painter.engine == "diffusion" and self.hardware.torch_uses_gpu
        needed = (painter.gpu_gb or _USUAL_PAINTER_GB) if on_the_card else 0
        return max(0, self.hardware.gpu_gb - needed)

    def to_fetch(self, models: Iterable[Model]) -> list[Model]:
        return list({part.id: part for model in models for part in self.missing(model)}.values())

    def _of_role(self, role: Role) -> list[Model]:
        return [model for model in self.models.values() if model.role == role]


def _best(models: Iterable[Model]) -> Model | None:
    return max(models, key=lambda model: (model.quality, not model.starter), default=None)


@lru_cache(maxsize=1)
def _listed(own: Path, own_text: str, stored_servers: bytes) -> dict[str, Model]:
    listing = bundled("models.toml")
    entries = {
        id_: _with_full_paths(entry, listing)
        for id_, entry in tomllib.loads(listing.read_text(encoding="utf-8")).items()
    }
    for id_, changes in tomllib.loads(own_text).items():
        if not isinstance(changes, dict):
            raise ValueError(f"{id_} must stand under a heading such as [my-model]")
        entries[id_] = _overlaid(entries.get(id_, {}), _with_full_paths(changes, own))
    for role, server in servers.parsed(stored_servers).items():
        entries[f"{role}-server"] |= {"server": server}
    models = {id_: _parse(id_, entry) for id_, entry in entries.items()}
    models = {id_: one for id_, one in models.items() if one.server or one.engine not in _SERVED}
    for model in models.values():
        if unknown := {*model.needs, *model.extras} - models.keys():
            raise ValueError(f"[{model.id}] needs {min(unknown)}, which is not listed")
    return models


def _overlaid(entry: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """One changed setting leaves the others in place. Another source takes the pins away."""
    if changes.keys() & {"repo", "revision", "files", "url"}:
        entry = {key: value for key, value in entry.items() if key not in ("revision", "sha256")}
    merged = entry | changes
    return merged | {"settings": entry.get("settings", {}) | merged.get("settings", {})}


def _with_full_paths(entry: dict[str, Any], listing: Path) -> dict[str, Any]:
    """A path is relative to the models.toml that gives it."""
    paths = entry.keys() & {"path", "adapter"}
    return entry | {key: listing.parent / Path(entry[key]).expanduser() for key in paths}


def _parse(id_: str, entry: dict[str, Any]) -> Model:
    try:
        return Model.model_validate({"id": id_, "name": id_} | entry)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"[{id_}] {fault['loc'][0]}: {fault['msg'].lower()}") from error
