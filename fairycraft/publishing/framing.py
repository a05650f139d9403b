"""Each page's layout, and what it asks of the picture. It is settled before anything is painted."""

import re
from collections.abc import Iterator
from unicodedata import east_asian_width

from fairycraft.book.composition import Framing
from fairycraft.book.language import is_rtl, language_of
from fairycraft.book.layout import PAGE_ASPECTS, Layout, painted_for, picture_aspect
from fairycraft.book.model import COVER, Book, Page
from fairycraft.book.schema import Area

TITLE_AREA = Area(left=0.08, top=0.07, right=0.92, bottom=0.36)

# Illustrators' terms for a small picture on bare paper.
_ASKS_FOR_VIGNETTE = re.compile(
    r"\b(spot (of|art|illo|illus\w*)|^spot|vignette|white space)\b", re.I
)
_PAIRS: tuple[tuple[Layout, Layout], ...] = (
    ("vignette", "bleed"),
    ("bleed", "above"),
    ("bleed", "vignette"),
    ("above", "bleed"),
)
_LETTERS_TO_A_LINE = {"young": 44, "older": 58}
_MOST_LINES = {"spread": 10, "bleed": 6, "vignette": 6, "above": 7}


def framing_of(book: Book, page: Page) -> Framing:
    if page.id == COVER:
        return Framing(aspect=PAGE_ASPECTS[book.shape], words=page.text_frame or TITLE_AREA)
    index = book.index_of(page.id)
    layout = next(one for at, one in enumerate(layouts_of(book)) if at == index)
    rtl = is_rtl(language_of(book))
    is_on_art = layout in ("spread", "bleed") and page.text.strip()
    return Framing(
        aspect=picture_aspect(layout, book.shape),
        words=words_area(book, page, layout, index, rtl) if is_on_art else None,
        gutter=layout == "spread",
        vignette=layout == "vignette",
    )


def layouts_of(book: Book) -> Iterator[Layout]:
    """By page. Unless told, whole spreads take turns with pairs of single pages."""
    has_own_spreads = any(page.spread for page in book.pages)
    is_left, pairs, after_spread = True, 0, False
    for page, following in zip(book.pages, (*book.pages[1:], None), strict=True):
        layout = _settled(book, page)
        if layout is None:
            is_loud = any(run.big for run in page.runs)
            is_alone = following is not None and _settled(book, following) in ("spread", "facing")
            is_due = is_left and not has_own_spreads and (is_loud or is_alone or not after_spread)
            single = _PAIRS[pairs % len(_PAIRS)][not is_left]
            layout = _suited(book, page, "spread" if page.spread or is_due else single)
        yield layout
        if page.spread or layout in ("spread", "facing"):
            is_left, after_spread = True, True
        else:
            pairs += not is_left
            is_left, after_spread = not is_left, False


def words_area(book: Book, page: Page, layout: Layout, index: int, rtl: bool) -> Area:
    """Where words lie on the picture. It grows in large steps, so that few edits change it."""
    if page.text_frame:
        return page.text_frame
    lines = _lines(book, page)
    bottom = 0.3 if lines <= 3 else 0.4 if lines <= 6 else 0.56
    if layout != "spread":
        return Area(left=0.08, top=0.07, right=0.92, bottom=bottom)
    left = 0.54 if (index % 5 in (2, 3)) != rtl else 0.04
    return Area(left=left, top=0.07, right=round(left + 0.42, 2), bottom=bottom)


def _settled(book: Book, page: Page) -> Layout | None:
    """By the writer, or by a picture that is there already."""
    if chosen := book.chosen_layout(page):
        return chosen
    if not page.picture:
        return None
    request = page.painted_as
    if not request or not request.framing:
        return "spread" if page.spread else "above"
    layout = painted_for(request.framing, book.shape)
    return "picture" if layout == "facing" and not page.text.strip() else layout


def _suited(book: Book, page: Page, due: Layout) -> Layout:
    """The layout that is `due`, unless what is on the page calls for another."""
    if _ASKS_FOR_VIGNETTE.search(page.art_note):
        return "vignette"
    if not page.text.strip() and page.art_note:
        return "spread" if due == "spread" else "picture"
    if due != "spread" and page.scene and page.scene.feeling == "sad":
        due = "vignette"
    return due if _lines(book, page) <= _MOST_LINES[due] else "facing"


def _lines(book: Book, page: Page) -> int:
    """Roughly how many the words take on one page."""
    letters = _LETTERS_TO_A_LINE["young" if book.age <= 7 else "older"] * PAGE_ASPECTS[book.shape]
    lines = f"{page.text}\n{page.translation}".strip().splitlines()
    widths = (sum(1 + (east_asian_width(letter) == "W") for letter in line) for line in lines)
    big = [run.big for run in page.runs if run.text.strip()]
    loud = any(big) * (4 if all(big) else 2)
    return loud + sum(max(1, round(width / letters + 0.25)) for width in widths)
