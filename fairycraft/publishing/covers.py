"""The front and the back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fairycraft.book.language import DEFAULT
from fairycraft.book.model import Book, Run
from fairycraft.book.schema import Area
from fairycraft.publishing import isbn
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.colours import Palette, inked, rgb_of
from fairycraft.publishing.document import (
    WHITE,
    Box,
    PageLayout,
    PictureFrame,
    Rectangle,
    TextFrame,
)
from fairycraft.publishing.framing import TITLE_AREA
from fairycraft.publishing.papers import INCH, Paper
from fairycraft.publishing.typesetting import Text, shrunk

_LARGEST_TITLE, _BLURB_SIZE = 96, 20
_BARCODE = (2 * INCH, 1.2 * INCH)  # the area that the printers keep for it
_BARS = 1.47 * INCH  # EAN-13 at 120% of its nominal size
_PLAIN_TITLE = Area(left=0.12, top=0.2, right=0.88, bottom=0.7)


@dataclass(frozen=True)
class Covers:
    book: Book
    art: Art | None  # the cover's own, or a page's standing in
    pages: Sequence[Art]  # to choose from for the back and the title page, the best first
    text: Text  # gives the typeface and the language
    paper: Paper
    rtl: bool

    @cached_property
    def palette(self) -> Palette:
        return Palette.of(self.art.thumbnail) if self.art and self.art.path else Palette()

    @property
    def page(self) -> Box:
        return Box(0, 0, *self.paper.size)

    @cached_property
    def cameos(self) -> list[Art]:
        """The cover stands in if no page suits."""
        return [art for art in self.pages if art.suits_a_cameo] or [*filter(None, [self.art])]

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
        frame, blurb = self._blurb_on_scenery(room) or self._blurb_under_cameo(room)
        bars, labels = self._barcode(live.holding(*_BARCODE, 1, 0 if self.rtl else 1))
        return PageLayout(
            "back", self.paper.size, self.palette.deep, frame, bars, (*blurb, *labels)
        )

    def _blurb_on_scenery(self, room: Box) -> tuple[PictureFrame, list[TextFrame]] | None:
        """Unless there is no blurb, or too long a one for the calm part of a picture."""
        blurb = self._blurb(room.above(self.page.height * 0.4))
        if not blurb or blurb[0].size < 0.8 * _BLURB_SIZE * self.paper.type_scale:
            return None
        for art in self.pages:
            if frame := art.scenery(self.page.inset(-self.paper.bleed)):
                return frame, [inked(one, art.under(one.box, frame, WHITE)) for one in blurb]
        return None

    def _blurb_under_cameo(self, room: Box) -> tuple[PictureFrame | None, list[TextFrame]]:
        frame, (share, down) = None, (0.56, 0.05) if self.book.blurb.strip() else (0.7, 0.7)
        if self.cameos:
            frame = self.cameos[0].cameo(room.holding(room.width, room.height * share, down))
            room = room.below(frame.box.bottom + 22)
        return frame, [replace(one, colour=WHITE) for one in self._blurb(room)]

    def _blurb(self, room: Box) -> list[TextFrame]:
        if not (blurb := self.text.saying(self.book.blurb)):
            return []
        room = room.holding(room.width * 0.86, room.height)
        passage = shrunk(blurb, room, _BLURB_SIZE * self.paper.type_scale)
        return [passage.within(room, 0.4, "center")]

    def _barcode(self, area: Box) -> tuple[tuple[Rectangle, ...], list[TextFrame]]:
        if not (digits := isbn.digits_of(self.book.isbn)):
            return (), []
        labels = []
        said = (isbn.labelled(self.book.isbn), f"{digits[0]}  {digits[1:7]}  {digits[7:]}")
        for down, label in enumerate(said):
            line = area.inset(4).holding(area.width - 12, 13, down)
            text = replace(self.text.saying(label), language=DEFAULT)  # never right to left
            labels.append(shrunk(text, line, 9).within(line))
        return (Rectangle(area, WHITE), *isbn.bars(digits, area.holding(_BARS, 50))), labels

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
            passages.insert(0, shrunk(replace(title, has_small_words=True), left, size))
        rest = room.holding(room.width, sum(one.height + gap for one in passages) - gap)
        frames = []
        for passage in passages:
            frames.append(replace(passage.within(rest, 0, "center"), room=room))
            rest = rest.below(frames[-1].box.bottom + gap)
        return frames
