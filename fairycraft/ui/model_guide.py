"""The models in a parent's words: what each is for, and what it costs."""

from fairycraft.models.catalogue import Catalogue, Model, Role
from fairycraft.studio.model_list import size_of, state_of
from fairycraft.ui.parts import Json

_PURPOSES: dict[Role, tuple[str, str]] = {
    "writer": (
        "Writing",
        "Suggests what comes next, writes whole stories and decides what each picture shows. "
        "You need one; FairyCraft uses the best that you have.",
    ),
    "painter": (
        "Painting",
        "Makes the pictures. The collage is quick on any computer. The others make real "
        "paintings, and are slow without a graphics card.",
    ),
    "embedder": (
        "Matching words",
        "Helps to rank suggestions, and picks the pieces of a collage, also for print.",
    ),
    "voice": ("Reading aloud", "Narrates the book. Each book chooses its voice on the desk."),
    "faces": ("Finding faces", "Finds the face in your photo when you lock a character."),
    "restorer": ("Mending faces", "Tidies painted faces before they are given a likeness."),
    "upscaler": ("Sharpening for print", "Enlarges a painting so that it prints without blur."),
    "eye": ("Comparing pictures", "Notices a page whose picture does not go with the rest."),
    "matcher": ("Searching your pictures", "Finds which of your own pictures suit a page."),
    "screen": (
        "Keeping pictures fit for children",
        "Checks every painting before you see it. It comes with the painters that need it.",
    ),
    "part": (
        "Helpers for the painters",
        "These come with the painters that need them, so there is nothing to choose here.",
    ),
}
_PACKED_SHARE = 0.3  # of its download, that a large language model takes once it is converted


def groups(catalogue: Catalogue) -> list[Json]:
    """A server has a card of its own, and a row only while it lacks a download."""
    listed = [m for m in catalogue.models.values() if not (m.server and catalogue.installed(m))]
    return [
        {"heading": heading, "purpose": purpose, "models": models}
        for role, (heading, purpose) in _PURPOSES.items()
        if (models := [_row(m, catalogue) for m in listed if m.role == role])
    ]


def summary(models: list[Model]) -> list[str]:
    """A line for each purpose. The helpers' names would say nothing."""
    lines = []
    for role, (heading, _) in _PURPOSES.items():
        if serving := [model for model in models if model.role == role]:
            names = [model.name for model in serving if role != "part"]
            size = size_of(sum(model.size_gb for model in serving))
            lines.append(f"{heading}: {', '.join([*names, size])}")
    return lines


def _row(model: Model, catalogue: Catalogue) -> Json:
    sale = "You may sell books made with it" if model.commercial else "Not for books that you sell"
    return {
        "id": model.id,
        "name": model.name,
        "state": state_of(model, catalogue).capitalize(),
        "cost": " ".join(filter(None, (_room(model, catalogue), _needs(model)))),
        "terms": "" if model.server else f"{sale}. Licence: {model.licence}.",
        "missing": not catalogue.installed(model),
        "removable": model.downloaded,
    }


def _room(model: Model, catalogue: Catalogue) -> str:
    if missing := catalogue.missing(model):
        download, kept = sum(one.size_gb for one in missing), sum(map(_on_disk, missing))
        helpers = ", with its helpers," * (missing != [model])
        disk = f"about {size_of(kept)}" if kept < download else "as much"
        return f"A {size_of(download)} download{helpers} that takes {disk} on disk."
    if model.downloaded:
        return f"Takes {size_of(_on_disk(model))} on disk."
    return "Your own copy." if model.path else "Comes with FairyCraft."


def _on_disk(model: Model) -> float:
    if model.downloaded:
        return sum(file.stat().st_size for file in model.location.rglob("*")) / 1e9
    return model.size_gb * (_PACKED_SHARE if model.convert and model.size_gb > 1 else 1)


def _needs(model: Model) -> str:
    memory = model.ram_gb and f"{model.ram_gb:g} GB of memory"
    card = model.gpu_gb and f"a graphics card with {model.gpu_gb:g} GB"
    either = " or ".join(need for need in (memory, card) if need)
    if model.role in ("part", "screen"):
        return "The memory that it needs is counted in its painter's."
    return f"Needs {either}." if either else ""
