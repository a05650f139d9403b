"""The models as they are put to the writer: what is here, what is recommended, at what cost."""

from dataclasses import dataclass

from fairycraft.models.catalogue import Catalogue, Model

COLUMNS = ("ID", "Role", "Size", "State", "Licence")


@dataclass(frozen=True)
class ModelList:
    models: list[Model]

    @property
    def size(self) -> str:
        return size_of(sum(model.size_gb for model in self.models))

    @property
    def lines(self) -> list[str]:
        return [f"{m.name}, {size_of(m.size_gb)}, {_licence(m)}" for m in self.models]


def recommended_downloads(catalogue: Catalogue) -> ModelList:
    return ModelList(catalogue.to_fetch(catalogue.recommended()))


def model_rows(catalogue: Catalogue) -> list[tuple[str, ...]]:
    return [
        (model.id, model.role, size_of(model.size_gb), state_of(model, catalogue), _licence(model))
        for model in catalogue.models.values()
    ]


def state_of(model: Model, catalogue: Catalogue) -> str:
    if model.server:
        return f"on {model.server.address}" if catalogue.installed(model) else "lacks a download"
    if catalogue.installed(model):
        is_picked = model.role not in ("part", "voice")  # a book names its own voice
        in_use = is_picked and model == catalogue.best_installed(model.role)
        if in_use or model.fits(catalogue.hardware):
            return "installed, in use" if in_use else "installed"
        return "installed, but too large to be chosen here"
    if model.path and not model.present:
        return "not at its path"
    if model.starter:
        return "fetched when first needed"
    if model in recommended_downloads(catalogue).models:
        return "recommended"
    return "available" if model.fits(catalogue.hardware) else "too large for this computer"


def size_of(gigabytes: float) -> str:
    return f"{gigabytes:.1f} GB" if gigabytes >= 1 else f"{gigabytes * 1000:.0f} MB"


def _licence(model: Model) -> str:
    return model.licence if model.commercial else f"{model.licence} (non-commercial)"
