"""A book as immutable data. These classes are also the schema of book.json."""

from collections.abc import Callable, Collection, Iterator, Mapping
from hashlib import sha256
from itertools import groupby
from secrets import token_hex
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from fairycraft.errors import FairyCraftError

FORMAT = 2
MOST_PAGES = 2000
MOST_PHOTOS = 5
YOUNGEST, USUAL_AGE, OLDEST = 2, 6, 12
USUAL_PAGES = 8
USUAL_CYCLES, MOST_CYCLES = 3, 8
_MOST_OBLONG = 4

# A bare name, so that a book from someone else cannot point outside its own folder.
FileName = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{1,64}\.(png|jpg)$")]
TokenFile = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{1,64}\.safetensors$")]
Colour = Annotated[str, StringConstraints(pattern=r"^#[0-9a-f]{6}$")]
Settings = dict[str, bool | int | float | str]

Edges = tuple[float, float, float, float]  # left, top, right and bottom, in pixels

Shape = Literal["square", "landscape", "portrait"]
Layout = Literal["above", "facing", "bleed"]  # the picture above, opposite or behind the words
Kind = Literal["person", "animal", "thing"]
Feeling = Literal["calm", "happy", "sad", "afraid", "angry", "surprised", "sleepy"]
TimeOfDay = Literal["day", "sunrise", "sunset", "night"]
Weather = Literal["clear", "cloudy", "rain", "storm", "snow", "wind"]
Feature = Literal[
    "coherence", "readability", "diversity", "sentiment", "simplicity", "tale_likeness"
]


def fingerprint(*words: str) -> str:
    return sha256(" ".join(words).encode()).hexdigest()[:12]


class Frozen(BaseModel):
    # What JSON cannot hold would be saved as a damaged book. Any length limit makes pydantic
    # look at the letters, and so refuse half of a surrogate pair.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_max_length=10**8
    )

    def but(self, **changes: object) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate(dict(self) | changes)


class Lock(Frozen):
    """A character's likeness: crops of photos, and what was measured and learned from them."""

    # A face, or a whole pet or toy.
    portraits: tuple[FileName, ...] = Field(min_length=1, max_length=MOST_PHOTOS)
    # Wider crops, which show build and clothes.
    bodies: tuple[FileName, ...] = Field(default=(), max_length=MOST_PHOTOS)
    learned: dict[str, TokenFile] = Field(default_factory=dict)  # by the painter's id
    preview: FileName | None = None
    skin: Colour | None = None  # None when the photos are black and white
    hair: Colour | None = None

    @property
    def files(self) -> set[str]:
        """All that is kept of the character in the book's portraits folder."""
        return {
            *self.portraits,
            *self.bodies,
            *self.learned.values(),
            *filter(None, [self.preview]),
        }


# Stands, in the request of an old picture, for a lock that has since been deleted.
LOST_LOCK = Lock(portraits=("0.jpg",))


class Character(Frozen):
    name: str
    aliases: tuple[str, ...] = ()
    kind: Kind = "person"
    group: bool = False  # the Villagers, a flock of sheep
    description: str = ""  # a noun phrase, the same in every prompt: "a boy in a blue coat"
    lock: Lock | None = None

    @property
    def look(self) -> object:
        """All that decides how a painter draws this character."""
        return self.kind, self.description, self.lock and (self.lock.portraits, self.lock.learned)

    def answers_to(self, name: str) -> bool:
        return name.casefold() in {own.casefold() for own in (self.name, *self.aliases)}


class Scene(Frozen):
    """What one picture shows."""

    characters: tuple[str, ...] = ()  # names from the cast, the main one first
    action: str = ""  # a sentence that calls the characters by name: "Mia waves to Fox"
    feeling: Feeling = "calm"
    place: str = ""
    time: TimeOfDay = "day"
    weather: Weather = "clear"
    things: tuple[str, ...] = ()


class PictureRequest(Frozen):
    """All that a painter is told, and so all that is needed to paint the picture again."""

    painter: str
    prompt: str
    scene: Scene
    figures: tuple[Character, ...]  # the scene's characters, in its order
    style: str
    seed: int
    size: tuple[int, int]
    settings: Settings = Field(default_factory=dict)
    # For work on an earlier picture, `base`.
    work: Literal["paint", "restyle", "retouch", "likeness"] = "paint"
    base: FileName | None = None
    mask: FileName | None = None  # light where the writer brushed
    boxes: dict[str, Edges] = Field(default_factory=dict)  # where the writer says each figure is

    @field_validator("size")
    @classmethod
    def _is_page_shaped(cls, size: tuple[int, int]) -> tuple[int, int]:
        """An export draws a collage again in these proportions, however absurd."""
        if not 0 < max(size) <= min(size) * _MOST_OBLONG:
            raise ValueError("no picture has this size")
        return size

    @property
    def has_lost_lock(self) -> bool:
        """If so, it would no longer give the same picture."""
        return any(figure.lock == LOST_LOCK for figure in self.figures)

    def after(self, work: Self) -> Self:
        """This request, with what later work on its picture has brought up to date."""
        if work.work == "restyle":
            return self.but(style=work.style)
        if work.work == "likeness":
            redrawn = {figure.name: figure for figure in work.figures if figure.lock}
            return self.but(figures=[redrawn.get(one.name, one) for one in self.figures])
        return self

    @property
    def shape(self) -> Shape:
        across, down = self.size
        return "square" if across == down else "landscape" if across > down else "portrait"


class Picture(Frozen):
    file: FileName
    request: PictureRequest | None  # None for the writer's own picture
    label: str  # who made it, as shown to the writer and in the colophon
    credit: str = ""  # attribution that every export must carry
    alt: str = ""
    source: str = ""  # `Page.source` when it was made
    kept_for: str = ""  # `Book.picture_source` when the writer said that it still fits

    @property
    def is_own(self) -> bool:
        """Whether the writer supplied it or reworked it."""
        return not self.request or bool(self.request.base)

    @property
    def files(self) -> Iterator[str]:
        """Its own, and those that it was made from."""
        yield self.file
        if self.request:
            yield from filter(None, (self.request.base, self.request.mask))

    def keeping_locks(self, portraits: Collection[str]) -> Self:
        """Without a trace of any lock but those on these portraits."""

        def is_lost(figure: Character) -> bool:
            lock = figure.lock
            return lock is not None and lock.portraits[0] not in portraits and lock != LOST_LOCK

        if not (request := self.request) or not any(map(is_lost, request.figures)):
            return self
        figures = [one.but(lock=LOST_LOCK) if is_lost(one) else one for one in request.figures]
        return self.but(request=request.but(figures=figures))


class Run(Frozen):
    """A stretch of text by one hand."""

    text: str
    machine: bool = False


class Page(Frozen):
    id: str = Field(default_factory=lambda: token_hex(6))
    runs: tuple[Run, ...] = ()
    scene: Scene | None = None
    scene_source: str = ""  # `Book.scene_source` when the scene was planned
    own_scene: bool = False  # the writer has edited it, so it is not planned again unasked
    own_prompt: str = ""  # the writer's words, which replace the planned prompt
    pictures: tuple[Picture, ...] = ()
    chosen: FileName | None = None
    layout: Layout | None = None  # else the book's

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
        return fingerprint(*(self.own_prompt or self.text).split(), *edited)

    @property
    def has_words(self) -> bool:
        return bool((self.own_prompt or self.text).strip())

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

    def followed_by(self, *more: Run) -> Self:
        hands = groupby((run for run in self.runs + more if run.text), lambda run: run.machine)
        joined = [
            Run(text="".join(run.text for run in runs), machine=machine) for machine, runs in hands
        ]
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
    author: str = ""
    dedication: str = ""
    credits: str = ""  # a manuscript's own licence and credits, printed in the colophon
    age: int = Field(default=USUAL_AGE, ge=YOUNGEST, le=OLDEST)
    style: str = "watercolour"  # the id of a bundled style, or the writer's own words
    shape: Shape = "square"
    layout: Layout = "above"
    likeness: int | None = Field(default=None, ge=1, le=MOST_CYCLES)  # cycles of injection, if set
    notes: str = ""  # the premise, and anything else that the language model should keep in mind
    outline: Outline | None = None
    weights: dict[Feature, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)  # if moved
    cast: tuple[Character, ...] = ()
    dismissed: tuple[str, ...] = ()  # removed from the cast, and not to be found again
    pages: tuple[Page, ...] = Field(default_factory=lambda: (Page(),), min_length=1)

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
        return {name for page in self.pages for one in page.pictures for name in one.files}

    @property
    def portrait_files(self) -> set[str]:
        return {name for member in self.cast if member.lock for name in member.lock.files}

    @property
    def files(self) -> set[str]:
        return self.picture_files | self.portrait_files

    def without_lost_locks(self) -> Self:
        """A picture's request holds its figures' locks, which must not outlive the cast's."""
        portraits = self.portrait_files
        changes = {
            page.id: {"pictures": kept}
            for page in self.pages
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
        return self.pages[self.index_of(page_id)]

    def with_page(self, page_id: str, change: Callable[[Page], Page]) -> Self:
        pages = list(self.pages)
        index = self.index_of(page_id)
        pages[index] = change(pages[index])
        return self.but(pages=pages)

    def with_pages(self, changes: Mapping[str, Mapping[str, object]]) -> Self:
        """Set fields of several pages, by id. A page deleted meanwhile is passed over."""
        return self.but(
            pages=[
                page.but(**changes[page.id]) if page.id in changes else page for page in self.pages
            ]
        )

    def character(self, name: str) -> Character | None:
        """A character's own name comes before another's alias."""
        answering = [member for member in self.cast if member.answers_to(name)]
        return min(answering, key=lambda one: one.name.casefold() != name.casefold(), default=None)

    def with_character(self, character: Character) -> Self:
        """Replace the cast member of that name, or add a new one."""
        cast = {member.name: member for member in self.cast} | {character.name: character}
        return self.but(cast=tuple(cast.values()))

    def is_outdated(self, page: Page) -> bool:
        """Whether the page's words, the style or a character has changed since its picture."""
        if not (picture := page.picture):
            return False
        if picture.kept_for and picture.kept_for == self.picture_source(page):
            return False
        if picture.source != page.source:
            return True
        if not (request := page.painted_as):
            return False
        recast = self._looks(request) != [figure.look for figure in request.figures]
        return recast or (request.style, request.shape) != (self.style, self.shape)

    def picture_source(self, page: Page) -> str:
        """A fingerprint of all that can put the page's picture out of date."""
        request = page.painted_as
        painted = request and (self.style, self.shape, self._looks(request))
        return fingerprint(page.source, ascii(painted))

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
