"""Setting one page of the story in its layout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

from fairycraft.book.layout import Layout
from fairycraft.book.schema import Area
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.colours import LOUD_INKS, Palette, edges, inked, rgb_of
from fairycraft.publishing.document import WHITE, Align, Box, PageLayout, PictureFrame, TextFrame
from fairycraft.publishing.papers import Paper
from fairycraft.publishing.typesetting import Passage, Text, flowed, framed, largest, shrunk

_SMALLEST_TYPE = 12
_MOST_SHRINK = 0.8  # of the book's type size, before the picture has to give way instead
_SLIGHTLY_LESS = 0.84
_LOUD_SIZES = (1.5, 0.5)  # of the book's type size: sound words alone fill the room that they have
_SMALLEST_PICTURE = 0.5  # of the height between the margins
_MOST_CROP_ALONE, _MOST_CROP_BEHIND = 0.14, 0.25
_CALM = 0.15  # a `_disturbance` that no other place is worth moving for
_SAMPLE = 48  # pages that decide the book's type size

_FLOWS_ON = "The words do not fit, and run on to a further page,"
_SMALLER = "The words are set smaller, to fit,"
_NOT_ON_ART = "The words are too many for the picture, or would cover a face, so they are beside it"
_CROPPED = "A picture of another shape than the paper is cropped, and may lose a figure,"
_ON_FACE = "The words cover a face"
_IN_FOLD = "The words run into the fold"
_WRAPS = "A line of verse, or a word, is too long for the page and is broken"
_LEFT_OUT = "The layout is the picture alone, so the words are not printed,"


@dataclass(frozen=True)
class StoryPage:
    number: int
    text: Text
    art: Art | None
    layout: Layout
    words_area: Area  # where words go that lie on the picture
    is_placed: bool = False  # the writer chose that area, so it holds in any layout
    two_pages: bool = False  # its words and picture get a page each, if they would share one
    picture_first: bool = False  # of two such pages


@dataclass(frozen=True)
class Compositor:
    paper: Paper
    size: float  # of the type
    rtl: bool = False
    align: Align = "center"  # of prose

    @classmethod
    def of(cls, paper: Paper, age: int, rtl: bool, story: Sequence[StoryPage]) -> "Compositor":
        """One type size for the book: the largest at which nine pages in ten fit.

        If the rest need only a little less, all come within a point of it, since a jump shows.
        Prose is centred on every page or on none, for the same reason.
        """
        best = cls(paper, round((22 if age <= 5 else 20 if age <= 7 else 16) * paper.type_scale))
        room = best.live._replace(height=best.live.height * 0.8)
        told = [one.text for one in story[:_SAMPLE] if not one.text.is_loud]
        fitted = (largest(text, room, best.size, 0.7 * best.size) for text in told)
        sizes = sorted(one.size for one in fitted if one) or [best.size]
        usual = sizes[len(sizes) // 10]
        least = next(size for size in sizes if size >= _SLIGHTLY_LESS * usual)
        size = min(usual, least + 1)
        is_brief = all(Passage(text, size, room.width).is_brief for text in told)
        return cls(paper, size, rtl, "center" if is_brief else "start")

    @property
    def page(self) -> Box:
        return Box(0, 0, *self.paper.size)

    @property
    def live(self) -> Box:
        return self.page.inset(self.paper.margin)

    def set(self, page: StoryPage) -> tuple[list[PageLayout], list[str]]:
        """Its printed pages, and what had to give."""
        made = [replace(one, number=page.number) for one in self._pages(page)]
        return made, list(self._remarks(page, made))

    def _pages(self, page: StoryPage) -> list[PageLayout]:
        art = page.art
        if not art or page.layout == "words":
            return self._words_alone(page)
        if page.layout == "picture":
            page = replace(page, text=page.text.saying(""))
        is_wide = art.aspect > 1.5 * self.page.width / self.page.height
        if page.layout == "spread" and (is_wide or (art.framing and art.framing.gutter)):
            canvas = Box(0, 0, *self.paper.spread)
            if made := self._behind(page, art, canvas) or self._beside(page, art, canvas):
                return [replace(made, is_spread=True)]
        if not page.text:
            return [self._alone(page, art)]
        if page.two_pages or page.layout in ("spread", "facing"):
            first, *rest = self._words_alone(page)
            return [*[first, self._alone(page, art)][:: -1 if page.picture_first else 1], *rest]
        made = self._behind(page, art, self.page) if page.layout == "bleed" else None
        made = made or self._beside(page, art, self.page)
        return [made] if made else self._flowing(page, art)

    def _alone(self, page: StoryPage, art: Art) -> PageLayout:
        if page.layout == "vignette":
            return self._vignette(art, self.page.inset(self.paper.margin / 3), self.page)
        most = _MOST_CROP_BEHIND if page.layout in ("bleed", "picture") else _MOST_CROP_ALONE
        fills = art.lost_in(self.page) <= most
        frame = art.filling(self._bled(self.page)) if fills else art.whole(self._roomy)
        return PageLayout("story", self.paper.size, _tint(page), frame)

    def _vignette(self, art: Art, room: Box, canvas: Box) -> PageLayout:
        """A picture that does not fade at its edges is given round ones."""
        paper = art.paper_colour
        frame = art.whole(room, radius=0 if paper and art.path else room.height / 5)
        return PageLayout("story", canvas[2:], paper if paper and art.path else WHITE, frame)

    def _words_alone(self, page: StoryPage) -> list[PageLayout]:
        blank = PageLayout("story", self.paper.size, _tint(page))
        if page.is_placed:
            return [self._with_words(blank, page, self._placed(page, self.page))]
        for room in (self.live.inset(self.live.width * 0.06), self.live):
            least = self.size if room != self.live else self._smallest
            if passage := largest(page.text, room, self.size, least):
                return [self._with_words(blank, page, passage.within(room, 0.45, self.align))]
        return self._flowing(page, None)

    def _behind(self, page: StoryPage, art: Art, canvas: Box) -> PageLayout | None:
        if art.lost_in(canvas) > _MOST_CROP_BEHIND:
            return None
        frame = art.filling(self._bled(canvas), centred=True)
        made = PageLayout("story", canvas[2:], picture=frame)
        if not page.text:
            return made
        if page.is_placed:
            return self._with_words(made, page, self._placed(page, canvas))
        costs: dict[TextFrame, float] = {}
        most, least = _LOUD_SIZES if page.text.is_loud else (1, _MOST_SHRINK)
        for room, downs, reluctance in self._rooms(page, art, frame, canvas):
            if not (passage := largest(page.text, room, self.size * most, self.size * least)):
                continue
            shrink = 0 if page.text.is_loud else 1 - passage.size / self.size
            for down in downs:
                words = passage.within(room, down, self.align)
                if not any(words.box.overlap(face) for face in art.faces(frame)):
                    costs[words] = _disturbance(words.box, art, frame) + 2 * shrink + reluctance
                    if costs[words] < _CALM:
                        return self._with_words(made, page, words)
        return self._with_words(made, page, min(costs, key=costs.__getitem__)) if costs else None

    def _rooms(
        self, page: StoryPage, art: Art, frame: PictureFrame, canvas: Box
    ) -> Iterator[tuple[Box, tuple[float, ...], float]]:
        """Where words might lie on the picture, how far down, and what it costs to go there."""
        columns = self._columns(canvas)
        calm = art.framing and art.framing.words
        asked = frame.image.part(calm) if calm else canvas.part(page.words_area)
        column = max(columns, key=asked.overlap)
        if (room := asked.within(column)).height:
            yield column._replace(y=room.y, height=room.height), (0.3, 0, 0.65, 1), 0
        for column in columns:
            height = column.height * (0.6 if len(columns) > 1 else 0.42)
            yield column.holding(column.width, height, 0), (0, 0.5, 0.75, 1), _CALM
            yield column.holding(column.width, height, 1), (1, 0.5), _CALM

    def _beside(self, page: StoryPage, art: Art, canvas: Box) -> PageLayout | None:
        """Above the words. The picture gives way to them, and then the type does."""
        column = self._columns(canvas)[0]
        inside, gap = canvas.inset(self.paper.margin), self.size * 1.2
        most = column.height * (1 - _SMALLEST_PICTURE) - gap
        passage = largest(page.text, column._replace(height=most), self.size, self._smallest)
        if not passage:
            return None
        lowest = inside.bottom - passage.height - gap * bool(page.text)
        natural = canvas.width / art.aspect
        band = canvas.above(min(natural if art.path else canvas.height * 0.69, lowest))
        if page.layout == "vignette":
            room = canvas.inset(self.paper.margin / 2).above(lowest + gap / 2)
            made = self._vignette(art, room.above(min(room.bottom, room.y + natural)), canvas)
        elif art.framing and art.lost_in(band) <= _MOST_CROP_BEHIND:
            frame = art.filling(self._bled(canvas).above(band.bottom), 0.7, centred=True)
            made = PageLayout("story", canvas[2:], picture=frame)
        else:
            made = PageLayout("story", canvas[2:], picture=art.whole(inside.above(lowest), 0.3))
        if page.is_placed:
            return self._with_words(made, page, self._placed(page, canvas))
        foot = made.picture.box.bottom if made.picture else 0
        room = column.below(min(foot + gap / 2, lowest + gap))
        return self._with_words(made, page, passage.within(room, 0.45, self.align))

    def _flowing(self, page: StoryPage, art: Art | None) -> list[PageLayout]:
        live = self.live
        upper = live._replace(height=live.height * _SMALLEST_PICTURE)
        frame = art.whole(upper, 0) if art else None
        first = live.below(frame.box.bottom + self.size * 1.2) if frame else live
        endless = live._replace(height=float("inf"))
        passage = largest(page.text, endless, self.size, self._smallest)
        passage = passage or Passage(page.text, self._smallest, live.width)
        columns = flowed(passage.lines, chain([first.height], repeat(live.height)))
        return [
            self._with_words(
                PageLayout("story", self.paper.size, picture=None if index else frame),
                page,
                framed(lines, passage.size, live if index else first, 0, "start"),
            )
            for index, lines in enumerate(columns)
        ]

    def _placed(self, page: StoryPage, canvas: Box) -> TextFrame:
        room = canvas.part(page.words_area)
        return shrunk(page.text, room, self.size).within(room, prose=self.align)

    def _with_words(self, made: PageLayout, page: StoryPage, words: TextFrame) -> PageLayout:
        if not words.lines:
            return made
        ground = rgb_of(made.background)[None, None]
        if page.art and made.picture and words.box.overlap(made.picture.box):
            ground = page.art.under(words.box, made.picture, made.background)
        accent = "#1f4e79" if page.text.translation else LOUD_INKS[0]
        return replace(made, texts=(inked(words, ground, accent),))

    def _remarks(self, page: StoryPage, made: Sequence[PageLayout]) -> Iterator[str]:
        frames = [(one, words) for one in made for words in one.texts]
        if page.text and not frames:
            yield _LEFT_OUT
        if len(frames) > 1:
            yield _FLOWS_ON
        for one, words in frames[:1]:
            if words.size < self.size * 0.9 and not page.text.is_loud:
                yield _SMALLER
            if not Passage(page.text, words.size, words.room.width).keeps_its_lines:
                yield _WRAPS
            if page.art:
                yield from self._remarks_on_art(page, page.art, one, words)

    def _remarks_on_art(
        self, page: StoryPage, art: Art, made: PageLayout, words: TextFrame
    ) -> Iterator[str]:
        canvas, frame = Box(0, 0, *made.size), made.picture
        if not frame or not words.box.overlap(frame.box):
            if page.layout == "bleed" and not page.two_pages and art.lost_in(canvas) < 0.1:
                yield _NOT_ON_ART
        elif any(words.box.overlap(face) for face in art.faces(frame)):
            yield _ON_FACE
        elif art.lost_in(canvas) > _MOST_CROP_ALONE and not art.framing:
            yield _CROPPED
        is_folded = made.is_spread and self.paper.binding != "loose"
        if is_folded and words.box.x - 18 < canvas.width / 2 < words.box.right + 18:
            yield _IN_FOLD

    @property
    def _roomy(self) -> Box:
        """A picture may go nearer to the trim than words."""
        return self.page.inset(self.paper.margin * 2 / 3)

    @property
    def _smallest(self) -> float:
        return min(self.size, round(_SMALLEST_TYPE * self.paper.type_scale))

    def _bled(self, canvas: Box) -> Box:
        return canvas.inset(-self.paper.bleed)

    def _columns(self, canvas: Box) -> list[Box]:
        """Inside the margins and clear of the gutter, in reading order."""
        if canvas == self.page or self.paper.turns:
            return [canvas.inset(self.paper.margin)]
        halves = [self.live, self.live._replace(x=self.live.x + self.page.width)]
        return halves[::-1] if self.rtl else halves


def _tint(page: StoryPage) -> str:
    """The colour of the paper round a picture, and of the page that faces it."""
    if not (page.art and page.art.path):
        return WHITE
    if page.layout == "vignette":
        return page.art.paper_colour or WHITE
    return Palette.of(page.art.thumbnail).pale


def _disturbance(box: Box, art: Art, frame: PictureFrame) -> float:
    """How much words there would hide, and how hard they would be to read. Calm sky is near 0."""
    hidden = sum(box.overlap(frame.image.part(one.area)) for one in art.elements)
    return 7 * edges(art.under(box.inset(-6), frame, WHITE)) + 3 * hidden / max(
        1, box.width * box.height
    )
