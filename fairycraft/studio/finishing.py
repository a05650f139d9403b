"""Drafts: pictures from a tiny decoder, which the full one finishes before they are used."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from fairycraft.book.folder import BookFolder
from fairycraft.book.images import pixels_of
from fairycraft.book.model import Book
from fairycraft.book.picture import Picture
from fairycraft.errors import FairyCraftError, explain
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.painting.engines import can
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import Toolbox

Drafts = Mapping[int, Picture]  # by page number; the cover is 0


def is_draft(folder: BookFolder, name: str) -> bool:
    return folder.latent(name).exists() and not pixels_of(folder.print_copy(name))


def best_file(folder: BookFolder, name: str) -> Path:
    """The picture itself or, if it began as a draft and has been finished, the finished one."""
    is_finished = folder.latent(name).exists() and not is_draft(folder, name)
    return folder.print_copy(name) if is_finished else folder.picture(name)


def drafts_in(folder: BookFolder, book: Book) -> Drafts:
    return {
        number: page.picture
        for number, page in enumerate((book.cover, *book.pages))
        if page.picture and is_draft(folder, page.picture.file)
    }


def finish(tools: Toolbox, folder: BookFolder, drafts: Drafts, progress: Progress) -> None:
    """One that cannot be finished stays a draft, and a notice says so."""

    def decode(draft: Picture, model: Model, share: float) -> None:
        if size := pixels_of(folder.picture(draft.file)):
            with tools.painter(model, progress) as painter:
                progress.step("Finishing the pictures", share)
                latent = folder.latent(draft.file)
                finished = painter.finish(latent, size, progress)
            folder.add_print_copy(draft.file, finished)

    for warning in _warnings(tools.catalogue, drafts, decode):
        progress.notice(warning)


def foreseen(catalogue: Catalogue, drafts: Drafts) -> list[str]:
    """The notices that `finish` is sure to give, found without loading a model."""
    return _warnings(catalogue, drafts, lambda *_: None)


def _warnings(
    catalogue: Catalogue, drafts: Drafts, attempt: Callable[[Picture, Model, float], None]
) -> list[str]:
    failures = defaultdict(list)
    by_painter = sorted(drafts.items(), key=lambda pair: _painter_id(pair[1]))  # each loads once
    for done, (number, draft) in enumerate(by_painter):
        try:
            attempt(draft, _installed_painter(catalogue, _painter_id(draft)), done / len(drafts))
        except (FairyCraftError, OSError) as error:
            failures[explain(error)].append(number)
    return [
        f"The picture is a rough draft, which cannot be finished, on page{'s' * (len(pages) > 1)} "
        f"{', '.join(str(page or 'cover') for page in sorted(pages))}. {cause}"
        for cause, pages in failures.items()
    ]


def _painter_id(draft: Picture) -> str:
    return draft.request.painter if draft.request else ""


def _installed_painter(catalogue: Catalogue, id_: str) -> Model:
    """The id may be a stranger's word, so it must never start a download."""
    model = catalogue.models.get(id_)
    if not model or not can(model, "drafts"):
        raise FairyCraftError("Its painter is not known here. Paint it again.")
    if not catalogue.installed(model):
        raise FairyCraftError(
            f"It needs {model.name}. Fetch that on the Models page or with "
            f"`fairycraft models get {model.id}`, or paint it again."
        )
    return model
