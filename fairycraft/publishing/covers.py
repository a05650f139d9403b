"""The front and the back."""

from dataclasses import dataclass, replace
from functools import cached_property

from fairycraft.book.language import DEFAULT
from fairycraft.book.model import Book, Run
from fairycraft.book.schema import Area
from fairycraft.publishing import isbn
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.colours import Palette, inked, rgb_of
from fairycraft.publishing.document import WHITE, Box, PageLayout, Rectangle, TextFrame
from fairycraft.publishing.framing import TITLE_AREA
from fairycraft.publishing.papers import INCH, Paper
from fairycraft.publishing.typesetting import Text, shrunk

_LARGEST_TITLE = 96
_BARCODE = (2 * INCH, 1.2 * INCH)  # the area that the printers keep for it
_BARS = 1.47 * INCH  # EAN-13 at 120% of its nominal size
_PLAIN_TITLE = Area(left=0.12, top=0.2, right=0.88, bottom=0.7)


@dataclass(frozen=True)
class Covers:
    book: Book
    art: Art | None  # the cover's own, or a page's standing in
    last_art: Art | None
    text: Text  # gives the typeface and the language
    paper: Paper
    rtl: bool

    @cached_property
    def palette(self) -> Palette:
        return Palette.of(self.art.thumbnail) if self.art and self.art.path else Palette()

    @property
    def page(self) -> Box:
        return Box(0, 0, *self.paper.size)

    def front(self) -> PageLayout:
        art, placed = self.art, self.book.cover.text_frame
        if not art:
            titles = self.titles(self.page.part(placed or _PLAIN_TITLE), _LARGEST_TITLE)
            texts = tuple(inked(one, rgb_of(self.palette.deep)[None, None]) for one in titles)
            return PageLayout("cover", self.paper.size, self.palette.deep, texts=texts)
        room, full = self.page.part(placed or TITLE_AREA), self.page.inset(-self.paper.bleed)
        frame = art.filling(full)
        titles = self.titles(room, _LARGEST_TITLE)
        covers_face = any(one.box.overlap(face) for one in titles for face in art.faces(frame))
        if not placed and titles and (covers_face or not art.framing):
            # It was not painted to leave room, so the title gets a band of its own.
            frame = art.filling(full.below(room.bottom + 14), 0.6)
        band = self.palette.deep
        texts = tuple(inked(one, art.under(one.box, frame, band)) for one in titles)
        return PageLayout("cover", self.paper.size, band, frame, texts=texts)

    def back(self) -> PageLayout:
        """The corner by the spine is left bare if there is no ISBN, for the printer's barcode."""
        live = self.page.inset(self.paper.margin)
        room = live.above(live.bottom - _BARCODE[1] - 14)
        blurb, art = self.text.saying(self.book.blurb), self.last_art
        texts, frame = [], None
        if art:
            side = room.height * (0.56 if blurb else 0.7)
            frame = art.cameo(room.holding(room.width, side, 0.05 if blurb else 0.7))
            room = room.below(frame.box.bottom + 22)
        if blurb:
            room = room.holding(room.width * 0.86, room.height)
            words = shrunk(blurb, room, 20 * self.paper.type_scale).within(room, 0.4, "center")
            texts.append(replace(words, colour=WHITE))
        rectangles = []
        if digits := isbn.digits_of(self.book.isbn):
            area = live.holding(*_BARCODE, 1, 0 if self.rtl else 1)
            rectangles = [Rectangle(area, WHITE), *isbn.bars(digits, area.holding(_BARS, 50))]
            labels = (isbn.labelled(self.book.isbn), f"{digits[0]}  {digits[1:7]}  {digits[7:]}")
            for down, label in enumerate(labels):
                line = area.inset(4).holding(area.width - 12, 13, down)
                text = replace(self.text.saying(label), language=DEFAULT)  # never right to left
                texts.append(shrunk(text, line, 9).within(line))
        size = self.paper.size
        return PageLayout("back", size, self.palette.deep, frame, tuple(rectangles), tuple(texts))

    def titles(self, room: Box, size: float, with_author: bool = True) -> list[TextFrame]:
        """The title as large as `room` allows, with the subtitle and the author under it."""
        size *= self.paper.type_scale
        lesser = room._replace(height=room.height * 0.2)
        subtitle = self.text.saying(self.book.subtitle, italic=True)
        author = replace(subtitle, runs=(Run(text=self.book.author, bold=True),))
        under = [subtitle, author] if with_author else []
        passages = [shrunk(one, lesser, max(17, size * 0.26)) for one in under if one]
        gap = 0.04 * room.height
        left = room._replace(height=room.height - sum(one.height + gap for one in passages))
        if title := self.text.saying(" ".join(self.book.title.split()), is_title=True):
            passages.insert(0, shrunk(title, left, size))
        rest = room.holding(room.width, sum(one.height + gap for one in passages) - gap)
        frames = []
        for passage in passages:
            frames.append(replace(passage.within(rest, 0, "center"), room=room))
            rest = rest.below(frames[-1].box.bottom + gap)
        return frames
