"""A book as immutable data. These classes are also the schema of book.json."""

from collections.abc import Callable, Mapping
from itertools import groupby
from secrets import token_hex
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator

from fairycraft.book.character import Character
from fairycraft.book.composition import Composition
from fairycraft.book.layout import Layout, suits
from fairycraft.book.picture import Picture, PictureRequest, Shape
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Area, FileName, Frozen, RecordingFile, fingerprint
from fairycraft.errors import FairyCraftError

FORMAT = 2
MOST_PAGES = 2000
YOUNGEST, USUAL_AGE, OLDEST = 2, 6, 12
USUAL_PAGES = 8
USUAL_CYCLES, MOST_CYCLES = 3, 8
COVER = "cover"  # the id of the page that holds the cover's picture
_SMALLEST_FRAME = 0.05

Feature = Literal[
    "coherence", "readability", "diversity", "sentiment", "simplicity", "tale_likeness"
]


class Run(Frozen):
    """A stretch of text by one hand, in one type."""

    text: str
    machine: bool = False
    italic: bool = False
    bold: bool = False
    big: bool = False  # a sound word


class Recording(Frozen):
    """A page, or the title, read aloud by the family."""

    file: RecordingFile
    source: str  # a fingerprint of the words that it is played for


class Page(Frozen):
    id: str = Field(default_factory=lambda: token_hex(6))
    runs: tuple[Run, ...] = ()
    translation: str = ""  # the same words in the book's second language
    art_note: str = ""  # for the illustrator; never printed
    spread: bool = False  # the manuscript gives it two facing pages
    scene: Scene | None = None
    scene_source: str = ""  # `Book.scene_source` when the scene was planned
    own_scene: bool = False  # the writer has edited it, so it is not planned again unasked
    own_prompt: str = ""  # the writer's words, which replace the planned prompt
    pictures: tuple[Picture, ...] = ()
    chosen: FileName | None = None
    layout: Layout | None = None  # else the book's
    text_frame: Area | None = None  # where the writer has put the words, or the cover's title
    recordings: tuple[Recording, ...] = ()  # the newest last

    @field_validator("text_frame")
    @classmethod
    def _is_on_the_page(cls, frame: Area | None) -> Area | None:
        for start, end in ((frame.left, frame.right), (frame.top, frame.bottom)) if frame else ():
            if not 0 <= start <= end - _SMALLEST_FRAME <= 1 - _SMALLEST_FRAME:
                raise ValueError("a text frame must lie on its page")
        return frame

    @classmethod
    def of(cls, text: str) -> Self:
        return cls().followed_by(Run(text=text))

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def source(self) -> str:
        """A fingerprint of what the writer has said that this page's picture should show."""
        edited = [self.scene.model_dump_json()] if self.scene and self.own_scene else []
        return fingerprint(*(self.own_prompt or f"{self.text} {self.art_note}").split(), *edited)

    @property
    def has_words(self) -> bool:
        return bool((self.own_prompt or self.text + self.art_note).strip())

    @property
    def picture(self) -> Picture | None:
        return next((picture for picture in self.pictures if picture.file == self.chosen), None)

    @property
    def painted_as(self) -> PictureRequest | None:
        """What the picture shows, through any reworking. None if it began as the writer's own."""
        found: dict[str, PictureRequest | None] = {}
        for picture in self.pictures:
            request = picture.request
            if request and request.base:
                under = found.get(request.base)
                request = under and under.after(request)
            found[picture.file] = request
        return found.get(self.chosen or "")

    @property
    def composition(self) -> Composition | None:
        return request.composition if (request := self.painted_as) else None

    def followed_by(self, *more: Run) -> Self:
        alike = groupby((run for run in self.runs + more if run.text), lambda run: run.but(text=""))
        joined = [like.but(text="".join(run.text for run in runs)) for like, runs in alike]
        return self.but(runs=joined)

    def showing(self, picture: Picture) -> Self:
        """Show a new picture; the earlier ones stay as alternatives."""
        return self.but(pictures=(*self.pictures, picture), chosen=picture.file)


class Beat(Frozen):
    """What happens on one page."""

    text: str = ""
    machine: bool = False


class Outline(Frozen):
    beats: tuple[Beat, ...] = ()  # by page, from the first
    pages: int = Field(default=USUAL_PAGES, ge=1, le=MOST_PAGES)  # the length last asked for
    source: str = ""  # `Book.premise` when the machine's beats were planned


class Book(Frozen):
    format: int = FORMAT
    title: str = ""
    subtitle: str = ""
    author: str = ""
    about_author: str = ""
    blurb: str = ""
    isbn: str = ""
    copyright: str = ""  # the notice; else it is made from the author's name
    language: str = ""  # BCP 47; detected from the words if empty
    second_language: str = ""  # of the pages' translations
    dedication: str = ""
    credits: str = ""  # a manuscript's own licence and credits, printed in the colophon
    age: int = Field(default=USUAL_AGE, ge=YOUNGEST, le=OLDEST)
    style: str = "watercolour"  # the id of a bundled style, or the writer's own words
    shape: Shape = "square"  # of the trimmed page
    layout: Layout | Literal["varied"] = "varied"
    typeface: str = ""  # the id of a bundled one; else the first
    fixed_trim: bool = False  # each paper has its usual size whatever the shape, as in format 1
    likeness: int | None = Field(default=None, ge=1, le=MOST_CYCLES)  # cycles of injection, if set
    notes: str = ""  # the premise, and anything else that the language model should keep in mind
    outline: Outline | None = None
    weights: dict[Feature, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)  # if moved
    voice: str = ""  # the id of the model that reads the pages which have no recording
    pronunciations: dict[str, str] = Field(default_factory=dict)  # words, spelled as they sound
    cast: tuple[Character, ...] = ()
    dismissed: tuple[str, ...] = ()  # removed from the cast, and not to be found again
    dismissed_notes: tuple[str, ...] = ()  # the keys of feedback that is not to be given again
    pages: tuple[Page, ...] = Field(default_factory=lambda: (Page(),), min_length=1)
    cover: Page = Page(id=COVER)

    @field_validator("cast")
    @classmethod
    def _with_distinct_ids(cls, cast: tuple[Character, ...]) -> tuple[Character, ...]:
        """A newcomer may be given the name, and so the id, that another member began with."""
        by_id: dict[str, Character] = {}
        for member in cast:
            while member.id in by_id:
                member = member.but(id=fingerprint(member.id))
            by_id[member.id] = member
        return tuple(by_id.values())

    @property
    def pages_and_cover(self) -> tuple[Page, ...]:
        return (*self.pages, self.cover)

    @property
    def premise(self) -> str:
        """A fingerprint of what an outline is planned from."""
        return fingerprint(*self.title.split(), *self.notes.split())

    @property
    def beats(self) -> list[str]:
        """What happens on each page, less what the machine planned from an earlier premise."""
        outline = self.outline or Outline()
        is_stale = outline.source != self.premise
        beats = ["" if beat.machine and is_stale else beat.text for beat in outline.beats]
        return beats if any(beats) else []

    @property
    def picture_files(self) -> set[str]:
        pictures = (one for page in self.pages_and_cover for one in page.pictures)
        return {name for picture in pictures for name in picture.files}

    @property
    def portrait_files(self) -> set[str]:
        return {name for member in self.cast if member.lock for name in member.lock.files}

    @property
    def recording_files(self) -> set[str]:
        return {one.file for page in self.pages_and_cover for one in page.recordings}

    @property
    def files(self) -> set[str]:
        return self.picture_files | self.portrait_files | self.recording_files

    def without_lost_locks(self) -> Self:
        """A picture's request holds its figures' locks, which must not outlive the cast's."""
        portraits = self.portrait_files
        changes = {
            page.id: {"pictures": kept}
            for page in self.pages_and_cover
            if (kept := tuple(one.keeping_locks(portraits) for one in page.pictures))
            != page.pictures
        }
        return self.with_pages(changes) if changes else self

    def page_numbered(self, number: int) -> Page:
        if not 1 <= number <= len(self.pages):
            raise FairyCraftError(
                f"There is no page {number}. Choose a page from 1 to {len(self.pages)}."
            )
        return self.pages[number - 1]

    def index_of(self, page_id: str) -> int:
        for index, page in enumerate(self.pages):
            if page.id == page_id:
                return index
        raise FairyCraftError("That page has been deleted. Choose another page.")

    def page(self, page_id: str) -> Page:
        return self.cover if page_id == COVER else self.pages[self.index_of(page_id)]

    def with_page(self, page_id: str, change: Callable[[Page], Page]) -> Self:
        if page_id == COVER:
            return self.but(cover=change(self.cover))
        pages = list(self.pages)
        index = self.index_of(page_id)
        pages[index] = change(pages[index])
        return self.but(pages=pages)

    def with_pages(self, changes: Mapping[str, Mapping[str, object]]) -> Self:
        """Set fields of several pages, by id. A page deleted meanwhile is passed over."""
        *pages, cover = (
            page.but(**changes[page.id]) if page.id in changes else page
            for page in self.pages_and_cover
        )
        return self.but(pages=pages, cover=cover)

    def character(self, name: str) -> Character | None:
        """A character's own name comes before another's alias."""
        answering = [member for member in self.cast if member.answers_to(name)]
        return min(answering, key=lambda one: one.name.casefold() != name.casefold(), default=None)

    def with_character(self, character: Character) -> Self:
        """Replace the cast member of that name, or add a new one."""
        cast = {member.name: member for member in self.cast} | {character.name: character}
        return self.but(cast=tuple(cast.values()))

    def chosen_layout(self, page: Page) -> Layout | None:
        """The writer's choice for that page. None leaves it to vary with the story."""
        if page.id == COVER:
            return "bleed"
        return page.layout or (None if self.layout == "varied" else self.layout)

    def is_outdated(self, page: Page) -> bool:
        """Whether words, style, layout or a character has changed since the page's picture."""
        if not (picture := page.picture):
            return False
        if picture.kept_for and picture.kept_for == self.picture_source(page):
            return False
        if picture.source != page.source:
            return True
        if not (request := page.painted_as):
            return False
        recast = self._looks(request) != [figure.look for figure in request.figures]
        return recast or request.style != self.style or not self._is_framed(page, request)

    def _is_framed(self, page: Page, request: PictureRequest) -> bool:
        if not request.framing:
            return request.shape == self.shape
        return suits(request.framing, self.chosen_layout(page), self.shape, bool(page.text.strip()))

    def picture_source(self, page: Page) -> str:
        """A fingerprint of all that can put the page's picture out of date."""
        request = page.painted_as
        painted = request and (self.style, self.shape, self._looks(request))
        layout = [str(self.chosen_layout(page))] if request and request.framing else []
        return fingerprint(page.source, ascii(painted), *layout)

    def _looks(self, request: PictureRequest) -> list[object]:
        """How its figures look now. None for one who has left the cast."""
        members = (self.character(figure.name) for figure in request.figures)
        return [member and member.look for member in members]

    def scene_source(self, page: Page) -> str:
        """A fingerprint of all that a page's scene is planned from."""
        names = (name for member in self.cast for name in (member.name, *member.aliases))
        return fingerprint(page.source, *names)

    def figures(self, scene: Scene) -> tuple[Character, ...]:
        return tuple(member for name in scene.characters if (member := self.character(name)))
