"""The pages before and after the story: endpapers, titles, copyright, dedication and author."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from fairycraft.publishing.covers import Covers
from fairycraft.publishing.document import (
    SOFT_INK,
    WHITE,
    Box,
    Kind,
    PageLayout,
    Rectangle,
    TextFrame,
)
from fairycraft.publishing.phrases import phrases_for
from fairycraft.publishing.typesetting import Passage, flowed, framed, shrunk

_DOTS_ACROSS = 7


@dataclass(frozen=True)
class Parts:
    covers: Covers
    small_print: Sequence[str]

    def endpaper(self) -> PageLayout:
        """Staggered dots, which carry on across the fold."""
        page, palette = self.covers.page, self.covers.palette
        step = page.width / _DOTS_ACROSS
        dots = []
        for row in range(round(2 * page.height / step) + 1):
            radius = step * (0.05 if row % 2 else 0.11)
            for column in range(_DOTS_ACROSS + row % 2):
                centre = Box((column + 0.5 * (1 - row % 2)) * step, row * step / 2, 0, 0)
                dots.append(Rectangle(centre.inset(-radius), palette.pale, radius))
        return PageLayout("endpaper", page[2:], palette.soft, rectangles=tuple(dots))

    def half_title(self) -> PageLayout:
        """As a label on the endpaper."""
        made = self.endpaper()
        room = self._live.holding(self._live.width * 0.6, self._live.height * 0.22, 0.4)
        if not (titles := self.covers.titles(room, 36, with_author=False)):
            return made
        label = titles[0].box.inset(-30)
        border = Rectangle(label.inset(-2.5), self.covers.palette.deep, 20.5)
        shapes = (*made.rectangles, border, Rectangle(label, WHITE, 18))
        return replace(made, kind="title", rectangles=shapes, texts=(self._coloured(titles[0]),))

    def title_page(self) -> PageLayout:
        live, art = self._live, next(iter(self.covers.cameos), None)
        room = live.holding(live.width * 0.9, live.height * 0.36, 0.05 if art else 0.35)
        made = self._page("title", *map(self._coloured, self.covers.titles(room, 60)))
        below = live.below(room.bottom + 18).inset(8)
        return replace(made, picture=art.cameo(below) if art else None)

    def copyright_pages(self, dedication: str = "") -> list[PageLayout]:
        """With `dedication` at the head of the first, if both fit."""
        live, text = self._live, self.covers.text.saying("\n\n".join(self.small_print))
        column = live.holding(live.width * 0.8, live.height)
        passage = Passage(text, 9, column.width)
        pages = [
            self._page("copyright", replace(framed(lines, 9, column, 1, "center"), colour=SOFT_INK))
            for lines in flowed(passage.lines, repeat(column.height))
        ]
        if not (dedicated := self.dedication(dedication)):
            return pages
        (words,), (small,) = dedicated[0].texts, pages[0].texts
        if words.box.bottom + 20 < small.box.y:
            return [replace(pages[0], texts=(words, small))]
        return [*dedicated, *pages]

    def dedication(self, words: str) -> list[PageLayout]:
        if not (text := self.covers.text.saying(words, italic=True)):
            return []
        room = self._live.inset(self._live.width * 0.12)
        passage = shrunk(text, room, 17 * self.covers.paper.type_scale)
        return [self._page("dedication", passage.within(room, 0.15, "center"))]

    def the_end(self) -> PageLayout:
        """An endpaper, if the story has said it already."""
        words, last = phrases_for(self.covers.text.language).the_end, self.covers.book.pages[-1]
        if not words or last.text.strip(" \n.!。").casefold().endswith(words.casefold()):
            return self.endpaper()
        live, art = self._live, next(iter(self.covers.cameos[1:]), None)
        room = live.holding(live.width * 0.6, live.height * 0.2, 0.9 if art else 0.45)
        cameo = art.cameo(live.holding(live.width, live.height * 0.55, 0.3)) if art else None
        passage = shrunk(self.covers.text.saying(words, is_title=True), room, 44)
        made = self._page("end", self._coloured(passage.within(room)))
        return replace(made, background=self.covers.palette.pale, picture=cameo)

    def about_author(self) -> list[PageLayout]:
        text, room = self.covers.text, self._live.inset(self._live.width * 0.08)
        if not (note := text.saying(self.covers.book.about_author)):
            return []
        heading = text.saying(phrases_for(text.language).about_author, is_title=True)
        body = shrunk(note, room.below(room.y + 50), 15).within(room.below(room.y + 50), 0.35)
        above = room._replace(y=body.box.y - 50, height=40)
        frames = [self._coloured(shrunk(heading, above, 26).within(above))] if heading else []
        return [self._page("author", *frames, body)]

    @property
    def _live(self) -> Box:
        return self.covers.page.inset(self.covers.paper.margin)

    def _coloured(self, frame: TextFrame) -> TextFrame:
        return replace(frame, accent=self.covers.palette.deep)

    def _page(self, kind: Kind, *texts: TextFrame) -> PageLayout:
        return PageLayout(kind, self.covers.paper.size, texts=texts)
