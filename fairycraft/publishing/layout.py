"""Puts a book's pages in order, so that spreads face and the binding has the pages it needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fairycraft.book.language import is_rtl, language_of
from fairycraft.book.model import COVER, Book, Page
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.covers import Covers
from fairycraft.publishing.document import Document, PageLayout
from fairycraft.publishing.fonts import family_of
from fairycraft.publishing.framing import framing_of, layouts_of, words_area
from fairycraft.publishing.papers import MOST_BOUND_PAGES, Paper
from fairycraft.publishing.parts import Parts
from fairycraft.publishing.phrases import phrases_for, valid_tag
from fairycraft.publishing.story import Compositor, StoryPage
from fairycraft.publishing.typesetting import Text, mostly_verse, tidy

_UNKNOWN_LANGUAGE = "und"
_THE_END_SCALE = 2
_PAGES_FOR_COVERS = 16


@dataclass(frozen=True)
class Designer:
    book: Book
    art_of: Callable[[Page], Art | None]  # None if it has no picture that can be printed
    paper: Paper

    def document(self, small_print: Sequence[str]) -> Document:
        # A wordless spread keeps its place in a binding, even before it is painted.
        is_bound, pictured = self.paper.binding != "loose", map(self._pictured, self._story)
        story = [one for one in pictured if one.text or one.art or (is_bound and one.two_pages)]
        if not any(page.text or page.art for page in story):
            raise FairyCraftError("The book is empty. Write a page first.")
        parts = Parts(self._covers, small_print)
        pages, story = self._bound(parts, story) if is_bound else (self._loose(parts, story), story)
        remarks = [(said, one.number) for one in story for said in self._set(one)[1]]
        cover = (self._covers.back(), self._covers.front()) if self.paper.press else ()
        return replace(self._of(pages), cover=cover, remarks=tuple(remarks))

    def opening(self, page_id: str) -> Document:
        """Only that page and what faces it, keeping the place of any picture that is to come."""
        if page_id == COVER:
            return self._of([self._covers.front()])
        number = self.book.index_of(page_id) + 1
        paired = _paired(self._story, lambda page: 2 if _takes_two(page) else 1)
        group = next(group for group in paired if any(one.number == number for one in group))
        pages = []
        for page in map(self._pictured, group):
            stored = self.book.page_numbered(page.number)
            framing = framing_of(self.book, stored)
            art = page.art or Art(None, framing.aspect, framing=framing)
            pages += self._set(replace(page, art=art))[0]
        return self._of(pages)

    def _loose(self, parts: Parts, story: Sequence[StoryPage]) -> list[PageLayout]:
        """Sheets that are not bound waste no paper on facing."""
        book = self.book
        front = [self._covers.front()] if self._is_named else []
        front += [parts.title_page()] if book.title.strip() else []
        back = [self._covers.back()] if book.blurb.strip() or book.isbn.strip() else []
        told = [made for page in story for made in self._set(page)[0]]
        end = [*parts.about_author(), *parts.copyright_pages(), *back]
        return [*front, *parts.dedication(book.dedication), *told, *end]

    def _bound(
        self, parts: Parts, story: Sequence[StoryPage]
    ) -> tuple[list[PageLayout], list[StoryPage]]:
        """Three pages come first, so that the story opens on a spread, at page 4."""
        press = self.paper.press
        groups = _paired(story, lambda page: _count(self._set(page)[0]))
        imprint, *more = parts.copyright_pages(self.book.dedication)
        front = [parts.half_title() if press else self._covers.front(), imprint, parts.title_page()]
        end, back = [*parts.about_author(), *more], [] if press else [self._covers.back()]

        def spare() -> int:
            return self._spare(len(front + end + back) + _count(self._told(groups, parts)))

        if spare():
            end.insert(0, parts.the_end())
        if spare() >= 4:
            front[1:1] = [parts.endpaper()] * 2
            back[:0] = [parts.endpaper()] * 2
        pairs = [at for at, group in enumerate(groups) if len(group) == 2]
        for at in [at for at in pairs if all(map(_can_stretch, groups[at]))][: spare() // 2]:
            groups[at] = [replace(page, two_pages=True) for page in groups[at]]
        if spare() >= 2 and not more and (dedication := parts.dedication(self.book.dedication)):
            front[-2:] = [
                parts.endpaper(),
                parts.title_page(),
                *parts.copyright_pages(),
                *dedication,
            ]
        extra = spare()
        front[1:1] = [parts.endpaper()] * (extra // 4 * 2)
        end += [parts.endpaper()] * (extra - extra // 4 * 2)
        pages = [*front, *self._told(groups, parts), *end, *back]
        return pages, [page for group in groups for page in group]

    def _told(self, groups: Sequence[Sequence[StoryPage]], parts: Parts) -> list[PageLayout]:
        """A page that can neither be paired nor stretched faces an endpaper."""
        pages: list[PageLayout] = []
        for group in groups:
            made = [one for page in group for one in self._set(page)[0]]
            is_short = _count(made) % 2 and (group is not groups[-1] or group[0].two_pages)
            pages += [*made, parts.endpaper()] if is_short else made
        return pages

    def _spare(self, count: int) -> int:
        """How many more pages the binding needs."""
        press = self.paper.press
        if press and count > MOST_BOUND_PAGES:
            raise FairyCraftError(
                f"The book has {count} pages, and a printer's file may have {MOST_BOUND_PAGES}. "
                "Divide it into two books."
            )
        needed = max(count, press.fewest_pages if press else 0)
        return needed + -needed % max(2, self.paper.multiple) - count

    def _of(self, pages: Sequence[PageLayout]) -> Document:
        title, author = (" ".join(tidy(one).split()) for one in (self.book.title, self.book.author))
        language, family = self._text.language, self._text.family
        return Document(title, author, language, is_rtl(language), family, self.paper, tuple(pages))

    def _set(self, page: StoryPage) -> tuple[list[PageLayout], list[str]]:
        if page not in self._made:
            self._made[page] = self._compositor.set(page)
        return self._made[page]

    def _text_of(self, page: Page) -> Text:
        text = replace(self._text, runs=page.runs, translation=page.translation)
        is_the_end = not page.translation and phrases_for(text.language).is_the_end(page.text)
        return replace(text, is_title=True, title_scale=_THE_END_SCALE) if is_the_end else text

    def _pictured(self, page: StoryPage) -> StoryPage:
        return replace(page, art=self.art_of(self.book.page_numbered(page.number)))

    @cached_property
    def _made(self) -> dict[StoryPage, tuple[list[PageLayout], list[str]]]:
        return {}

    @cached_property
    def _text(self) -> Text:
        book = self.book
        first, second = (
            valid_tag(tag) or _UNKNOWN_LANGUAGE for tag in (language_of(book), book.second_language)
        )
        in_verse = mostly_verse(page.text for page in book.pages[:40])
        return Text((), family_of(book.typeface), first, second_language=second, in_verse=in_verse)

    @cached_property
    def _story(self) -> list[StoryPage]:
        """Without their pictures, which cost a file's reading each."""
        book = self.book
        return [
            StoryPage(
                number=index + 1,
                text=self._text_of(page),
                art=None,
                layout=layout,
                words_area=words_area(book, page, layout, index, is_rtl(self._text.language)),
                is_placed=page.text_frame is not None,
                two_pages=page.spread,
                picture_first=index % 2 == 1 and not book.chosen_layout(page),
            )
            for index, (page, layout) in enumerate(zip(book.pages, layouts_of(book), strict=True))
        ]

    @cached_property
    def _compositor(self) -> Compositor:
        return Compositor.of(self.paper, self.book.age, is_rtl(self._text.language), self._story)

    @cached_property
    def _covers(self) -> Covers:
        book = self.book
        cover = book.cover.scene or Scene()

        def unlikeness(page: Page) -> tuple[bool, ...]:
            """To the cover. The first page comes last, since it follows the title page."""
            scene = page.scene or Scene()
            is_first, is_glum = page is book.pages[0], scene.feeling != "happy"
            return scene.time != cover.time, is_first, is_glum, scene.place != cover.place

        art = self.art_of(book.cover) or next(self._arts(book.pages), None)
        pages = list(self._arts(sorted(book.pages[:_PAGES_FOR_COVERS], key=unlikeness)))
        return Covers(book, art, pages, self._text, self.paper, is_rtl(self._text.language))

    @property
    def _is_named(self) -> bool:
        return bool(tidy(self.book.title + self.book.author))

    def _arts(self, pages: Sequence[Page]) -> Iterator[Art]:
        """Vignettes come last, since they cannot be cropped."""
        vignettes = []
        for art in filter(None, map(self.art_of, pages)):
            if art.framing and art.framing.vignette:
                vignettes.append(art)
            else:
                yield art
        yield from vignettes


def _paired(story: Sequence[StoryPage], count: Callable[[StoryPage], int]) -> list[list[StoryPage]]:
    """In groups that each start on a left-hand page. One left without a partner takes two."""
    groups: list[list[StoryPage]] = []
    is_open = False
    for page in story:
        if is_open and count(page) == 1 and not page.two_pages:
            groups[-1].append(page)
            is_open = False
            continue
        if is_open:
            groups[-1][-1] = replace(groups[-1][-1], two_pages=True)
        groups.append([page])
        is_open = count(page) % 2 == 1 and not page.two_pages
    return groups


def _takes_two(page: StoryPage) -> bool:
    return page.two_pages or page.layout in ("spread", "facing")


def _can_stretch(page: StoryPage) -> bool:
    is_plain = page.layout in ("bleed", "vignette", "above") and not page.is_placed
    return is_plain and bool(page.art and page.text) and not page.two_pages


def _count(pages: Sequence[PageLayout]) -> int:
    return sum(1 + page.is_spread for page in pages)
