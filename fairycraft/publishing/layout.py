"""Puts a book's leaves in order, from the cover to the colophon."""

from collections.abc import Mapping
from dataclasses import replace

from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError
from fairycraft.publishing.artwork import Art
from fairycraft.publishing.colophon import colophon
from fairycraft.publishing.covers import Covers
from fairycraft.publishing.leaves import RULE, SOFT_INK, Kind, Layout, Leaf, Panel
from fairycraft.publishing.papers import MOST_BOUND_PAGES, Paper
from fairycraft.publishing.story import Compositor, Matter
from fairycraft.publishing.typesetting import Passage, flowed, tidy

_BLANK = Leaf("blank")
_AFTER_BLANK = "A blank page is added, so that the words face their picture,"


def lay_out(book: Book, arts: Mapping[str, Art], paper: Paper) -> Layout:
    """`arts` has the pictures that can be printed, by their page's id."""
    pages = (
        Matter(number, tidy(page.text), arts.get(page.id), book.chosen_layout(page) or "above")
        for number, page in enumerate(book.pages, 1)
    )
    story = [matter for matter in pages if matter.text or matter.art]
    if not story:
        raise FairyCraftError("The book is empty. Write a page first.")
    on = Compositor(paper, book.age)
    covers = Covers(tidy(book.title), tidy(book.author), list(arts.values()), on)
    is_bound = bool(paper.press or paper.folded) or any(matter.faces for matter in story)
    leaves = _front_matter(covers, tidy(book.dedication), is_bound)

    size, remarks = on.common_size(story), []
    for matter in story:
        made, said = on.set(matter, size)
        if matter.faces and len(leaves) % 2 == 0:
            said += [_AFTER_BLANK] if matter is not story[0] else []
            leaves.append(_BLANK)
        leaves += [_numbered(made[0], matter.number, on), *made[1:]]
        remarks += [(remark, matter.number) for remark in said]

    small_print = _centred("colophon", tidy("\n\n".join(colophon(book))), 9, 1, on)
    leaves += [_for_drawing(on)] * _spare(len(leaves) + len(small_print), paper) + small_print
    wrap = (covers.back(), covers.front()) if paper.press else ()
    return Layout(covers.title, covers.author, paper, tuple(leaves), wrap, tuple(remarks))


def _front_matter(covers: Covers, dedication: str, is_bound: bool) -> list[Leaf]:
    """In a bound book each part starts on the right; loose pages waste no paper on that."""
    on, is_named = covers.on, bool(covers.title or covers.author)
    parts = [
        [covers.front()] if is_named and not on.paper.press else [],
        [covers.title_page()] if covers.title else [],
        _centred("dedication", dedication, 15 * on.paper.type_scale, 0.3, on),
    ]
    leaves: list[Leaf] = []
    for part in filter(None, parts):
        leaves += [_BLANK, *part] if is_bound and len(leaves) % 2 else part
    return leaves


def _centred(kind: Kind, text: str, size: float, down: float, on: Compositor) -> list[Leaf]:
    column = on.live.holding(on.live.width * 0.8, on.live.height)
    return [
        Leaf(kind, words=(passage.within(column, down, "center", SOFT_INK),))
        for passage in flowed(text, size, column)
    ]


def _numbered(leaf: Leaf, number: int, on: Compositor) -> Leaf:
    if leaf.plate and leaf.plate.box == on.full:
        return leaf
    foot = on.live.below(on.live.bottom + 10)
    return replace(leaf, folio=Passage(str(number), 9, 40).within(foot, 0, "center", SOFT_INK))


def _spare(count: int, paper: Paper) -> int:
    """How many more pages the binding needs."""
    if paper.press and count > MOST_BOUND_PAGES:
        raise FairyCraftError(
            f"The book has {count} pages, and a printer's file may have {MOST_BOUND_PAGES}. "
            "Divide it into two books."
        )
    needed = max(count, paper.press.fewest_pages if paper.press else 0)
    return needed + -needed % paper.multiple - count


def _for_drawing(on: Compositor) -> Leaf:
    """A spare page is given to the reader; printers turn down long runs of blank ones."""
    frame = on.live._replace(height=on.live.height - 34)
    caption = Passage("Draw your own picture", 13, frame.width).within(on.live, 1, None, SOFT_INK)
    return Leaf("drawing", panels=(Panel(frame, outline=RULE, radius=12),), words=(caption,))
