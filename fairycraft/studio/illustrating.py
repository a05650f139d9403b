"""Giving pages their pictures. A new picture is added to the old ones, which stay."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from PIL.Image import Image

from fairycraft.book.composition import Composition
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import COVER, Book, Page
from fairycraft.book.picture import Picture, PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Edges
from fairycraft.errors import FairyCraftError, UnfitPicture
from fairycraft.painting.composition import describing
from fairycraft.painting.engines import can
from fairycraft.progress import Progress
from fairycraft.storyboard.picture_prompt import alt_text
from fairycraft.studio import arrangements, characters, finishing, planning
from fairycraft.studio.requests import (
    UnfitPrompt,
    carry_out,
    composed,
    draft,
    mends_faces,
    paint_to_file,
    request_for,
)
from fairycraft.studio.seeds import draw_seed
from fairycraft.studio.toolbox import Toolbox

_PLANNED_TOGETHER = 32  # a whole picture book, as one batch


@dataclass(frozen=True)
class Illustrating:
    tools: Toolbox
    folder: BookFolder
    progress: Progress
    seed: int | None = None
    drafting: bool = False  # new pictures may be drafts, which are quicker to show
    book_when_queued: Book | None = None  # None for work that starts at once

    def plan(self, page_ids: Sequence[str]) -> None:
        planning.plan(self.tools, self.folder, page_ids, self.progress)

    def paint(self, page_id: str, variations: int = 1) -> None:
        before = self.book_when_queued or self.folder.load()
        page = self.folder.load().page(page_id)
        if not (page.has_words or (page.scene and (page.own_scene or page_id == COVER))):
            raise FairyCraftError("This page has no words yet. Write some, or a picture prompt.")
        self.plan([page_id])
        self._paint(self.folder.load(), page_id, variations, before)

    def paint_scene(self, page_id: str, scene: Scene) -> None:
        """Paint a scene that does not come from the page's words, as the cover's does not."""
        before = self.book_when_queued or self.folder.load()
        book = self.folder.load().with_page(page_id, lambda page: page.but(scene=scene))
        self._paint(book, page_id, 1, before)
        self.folder.change(lambda book: book.with_pages({page_id: {"scene": scene}}))

    def save_composition(
        self, page_id: str, composition: Composition, replacing: Collection[str] = ()
    ) -> None:
        """Draw the page's picture as arranged by hand. The old one goes if it is in `replacing`."""
        book = self.folder.load()
        shown, before = arrangements.arrangeable(page := book.page(page_id))
        if composition == before.composition:
            return
        request = arrangements.request_with(self.tools, book, page, composition)
        # It is as up to date as the picture that it was made from.
        made = self.painted(request, shown.source).but(kept_for=shown.kept_for)
        if arrangements.has_own_alt(shown, before):
            made = made.but(alt=shown.alt)
        self.folder.change_page(page_id, lambda now: arrangements.showing(now, made, replacing))

    def paint_composition(self, page_id: str) -> None:
        """Have the book's painter paint the page just as it is arranged."""
        book = self.folder.load()
        page = self._as_queued(book.page(page_id))
        shown, sketch = arrangements.arrangeable(page)
        page = page.but(scene=arrangements.scene_shown(sketch))
        request = self._request(book, page)
        request = composed(self.tools, self.folder, book, page, request, self.progress)
        if request.framing == sketch.framing:  # else the layout has changed, and the pins are kept
            request = request.but(composition=sketch.composition)
        self._save(page_id, self.painted(request, shown.source), self.book_when_queued or book)

    def paint_missing(self, variations: int = 1, outdated: bool = False) -> list[str]:
        """Paint the pages that have no picture, or an `outdated` one, and give their ids."""
        book = self.folder.load()
        page_ids = [page.id for page in book.pages if self._wants_picture(book, page, outdated)]
        if not page_ids:
            self.progress.notice("Every page with words has a picture. Choose one to paint again.")
        if planning.unplanned(book, page_ids):
            characters.discover(self.tools, self.folder, self.progress, near=page_ids)
        started = monotonic()
        for done, page_id in enumerate(page_ids):
            # Looked at just in time: the writer may be editing while earlier pages are painted.
            ahead = 1 if done % _PLANNED_TOGETHER else _PLANNED_TOGETHER
            upcoming = page_ids[done : done + ahead]
            planning.plan_scenes(self.tools, self.folder, upcoming, self.progress)
            book = self.folder.load()
            if any(p.id == page_id and self._wants_picture(book, p, outdated) for p in book.pages):
                number = book.index_of(page_id) + 1
                self.progress.heading = _heading(number, done, len(page_ids), started)
                on_page = replace(self, progress=_Relay(self.progress, f"Page {number}: "))
                try:
                    on_page._paint(book, page_id, variations, before=book)
                except (UnfitPrompt, UnfitPicture) as error:
                    self.progress.skip(f"page {number}", f"Page {number} was not painted. {error}")
        self.progress.heading = ""
        return page_ids

    def restyle(self, page_id: str) -> None:
        """Bring the page's picture into the book's look."""
        self._rework(page_id, work="restyle")

    def retouch(self, page_id: str, mask: Image) -> None:
        """Paint again only where `mask` is light."""
        self.tools.require_painter("inpainting")
        self._rework(page_id, work="retouch", mask=self.folder.add_picture(mask, lossless=True))

    def give_likenesses(self, page_id: str, boxes: Mapping[str, Edges]) -> None:
        """Repaint the locked characters in the page's picture, or those in `boxes`, by id."""
        self.tools.require_painter("injection")
        self.plan([page_id])
        book = self.folder.load()
        scene = book.page(page_id).scene or Scene()
        boxes = {characters.member_of(book, who).name: box for who, box in boxes.items()}
        figures = book.figures(scene.but(characters=tuple(boxes) or scene.characters))
        if not any(figure.lock for figure in figures):
            raise FairyCraftError("Nobody on this page is locked. Lock a character under Cast.")
        self._rework(page_id, work="likeness", figures=figures, boxes=boxes)

    def lock_from_picture(self, page_id: str, who: str, box: Edges) -> None:
        book = self.folder.load()
        member = characters.member_of(book, who)
        picture = self._finished(book, self._as_queued(book.page(page_id)))
        path = finishing.best_file(self.folder, picture.file)
        quiet = Progress(stop=self.progress.stop)  # its verdicts speak of photos
        characters.lock_member(self.tools, self.folder, member, [path], quiet, {path: box})
        name = characters.member_of(self.folder.load(), member.id).name  # it may have changed
        self.progress.notice(f"{name} will look like this from now on.")
        self.preview(name)

    def preview(self, name: str) -> None:
        """Paint a locked character's portrait from the photos, for the writer to approve."""
        book = self.folder.load()
        character = book.character(name)
        if character and character.lock:
            lock = character.lock.but(approved=None)
            book = book.with_character(character.but(lock=lock))
            scene = Scene(characters=(character.name,), feeling="happy")
            prompt = f"portrait of {character.description or character.name}"
            seed = draw_seed(self.seed)
            request = request_for(self.tools, book, scene, prompt, seed, self.progress)
            portrait = carry_out(self.tools, self.folder, request, self.progress)
            preview = self.folder.add_portrait(portrait)
            style = book.style if can(self.tools.catalogue[request.painter], "references") else ""
            characters.amend_lock(self.folder, lock.but(preview=preview, preview_style=style))

    def _wants_picture(self, book: Book, page: Page, outdated: bool) -> bool:
        if not page.has_words:
            return False
        if not page.picture or not self.folder.picture(page.picture.file).is_file():
            return True
        return outdated and needs_repainting(book, page)

    def _paint(self, book: Book, page_id: str, variations: int, before: Book) -> None:
        """From a planned page to a saved picture."""
        page = book.page(page_id)
        for variation in range(variations):
            request = self._request(book, page, variation)
            request = composed(self.tools, self.folder, book, page, request, self.progress)
            picture = self.painted(request, page.source)  # painted, and given its likenesses
            self._save(page_id, picture, before)

    def _rework(self, page_id: str, **work: object) -> None:
        self.plan([page_id])
        book = self.folder.load()
        before = self.book_when_queued or book
        page = _as_reworked_since(self._as_queued(book.page(page_id)), before)
        base = self._finished(book, page)
        request = self._request(book, page).but(base=base.file, **work)
        if under := page.painted_as:
            request = request.but(
                size=under.size, framing=under.framing, composition=under.composition
            )
        watched = _Relay(self.progress)
        made = replace(self, progress=watched).painted(request, page.source)
        if request.work == "likeness":
            if self._is_unchanged(base, made):
                raise FairyCraftError("No face could be added, so the picture stays as it was.")
            request = request.but(missed=watched.missed)
        reworked = base.but(
            file=made.file,
            request=request,
            label=base.label + f", reworked with {made.label}" * (made.label not in base.label),
            non_commercial=list(dict.fromkeys(base.non_commercial + made.non_commercial)),
        )
        self._save(page_id, reworked, before)

    def _as_queued(self, page: Page) -> Page:
        """Showing the picture that it showed when the work was queued."""
        if not self.book_when_queued:
            return page
        chosen = self.book_when_queued.page(page.id).chosen
        if chosen and all(picture.file != chosen for picture in page.pictures):
            raise FairyCraftError(
                "That picture is no longer on its page. Choose one and ask again."
            )
        return page.but(chosen=chosen)

    def _finished(self, book: Book, page: Page) -> Picture:
        """The page's picture, fully decoded, since more is about to be made from it."""
        if not (picture := page.picture):
            raise FairyCraftError("This page has no picture yet. Paint one, or add your own.")
        if finishing.is_draft(self.folder, picture.file):
            number = _number(book, page.id)
            finishing.finish(self.tools, self.folder, {number: picture}, self.progress)
        return picture

    def _request(self, book: Book, page: Page, variation: int = 0) -> PictureRequest:
        index = len(book.pages) if page.id == COVER else book.index_of(page.id)
        seed = draw_seed(self.seed, index, variation)
        scene = page.scene or Scene()
        if page.composition and not self.tools.painter_can("vector_art"):  # it reads the prompt
            scene = scene.but(**page.composition.pinned_setting)
        return request_for(self.tools, book, scene, page.own_prompt, seed, self.progress)

    def painted(self, request: PictureRequest, source: str) -> Picture:
        painter = self.tools.catalogue[request.painter]  # `auto` may have moved on meanwhile
        restorers = [self.tools.model("restorer")] if mends_faces(self.tools, request) else []
        if request.composition and can(painter, "vector_art"):
            alt = describing.alt_text(request.composition, request.figures)
        else:
            alt = alt_text(request.scene, request.figures)
        return Picture(
            file=self._made(request),
            request=request,
            label=", faces mended with ".join(model.name for model in (painter, *restorers)),
            credit=painter.credit,
            non_commercial=tuple(one.id for one in (painter, *restorers) if not one.commercial),
            alt=alt,
            source=source,
        )

    def _made(self, request: PictureRequest) -> str:
        """Gives the name of the new picture's file."""
        if self.drafting and (rough := draft(self.tools, request, self.progress)):
            name = self.folder.add_picture(rough.picture)
            self.folder.add_latent(name, rough.latent)
            return name
        return paint_to_file(self.tools, self.folder, request, self.progress)

    def _save(self, page_id: str, made: Picture, before: Book) -> None:
        def joined(book: Book) -> Book:
            if all(page.id != page_id for page in book.pages_and_cover):  # deleted meanwhile
                return book
            return book.with_page(page_id, lambda page: _with_new_picture(page, made, before))

        pages = self.folder.change(joined).pages_and_cover
        if any(page.id == page_id and page.chosen != made.file for page in pages):
            self.progress.notice("Your own picture stays. The new one is among the page's others.")

    def _is_unchanged(self, base: Picture, made: Picture) -> bool:
        before = read_image(finishing.best_file(self.folder, base.file))
        return before.tobytes() == read_image(self.folder.picture(made.file)).tobytes()


def needs_repainting(book: Book, page: Page) -> bool:
    """What the writer supplied or reworked is painted over only when asked for by its page."""
    return page.picture is not None and not page.picture.is_own and book.is_outdated(page)


def _as_reworked_since(page: Page, before: Book) -> Page:
    """Showing the latest reworking of its picture, so that queued retouches add up."""
    for picture in page.pictures:
        is_reworking = page.chosen and picture.request and picture.request.base == page.chosen
        if is_reworking and picture.file not in before.picture_files:
            page = page.but(chosen=picture.file)
    return page


def _with_new_picture(page: Page, made: Picture, before: Book) -> Page:
    """A picture that the writer has added since `before` stays the one that is shown."""
    shown = page.picture
    if shown and not shown.request and shown.file not in before.picture_files:
        return page.but(pictures=(*page.pictures, made))
    return page.showing(made)


class _Relay(Progress):
    """One part of a larger job. It keeps its own `missed`, and passes on notices after a prefix."""

    def __init__(self, whole: Progress, prefix: str = "") -> None:
        super().__init__(stop=whole.stop)
        self._whole, self._prefix = whole, prefix

    def step(self, label: str, fraction: float | None = None) -> None:
        self._whole.step(label, fraction)

    def notice(self, message: str) -> None:
        self._whole.notice(self._prefix + message)


def _number(book: Book, page_id: str) -> int:
    return 0 if page_id == COVER else book.index_of(page_id) + 1


def _heading(number: int, done: int, total: int, started: float) -> str:
    if not done:
        return f"Page {number}"
    left = (monotonic() - started) / done * (total - done)
    return f"Page {number}, about {f'{left / 60:.0f} min' if left > 90 else f'{left:.0f} s'} left"
