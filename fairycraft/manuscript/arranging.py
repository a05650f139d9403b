"""From a document to a manuscript: each line is given its role, and goes to its field or page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import get_args

from fairycraft.book import prose
from fairycraft.book.language import base_of, detect, is_tag
from fairycraft.book.model import OLDEST, YOUNGEST
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import back_matter, bilingual, contacts, fields, labels, notes
from fairycraft.manuscript.document import (
    Choices,
    Detail,
    Document,
    Gap,
    LeftOut,
    Line,
    give,
    paragraphs,
    plain_text,
)
from fairycraft.manuscript.emphasis import settle_styles
from fairycraft.manuscript.front_matter import mark_front_matter
from fairycraft.manuscript.gutenberg import mark_gutenberg
from fairycraft.manuscript.lines import settle_gaps
from fairycraft.manuscript.manuscript import Art, Manuscript, Section
from fairycraft.manuscript.sections import between_breaks, sections_of

_LEFT_OUT = {"contact": "Contact details", "remark": "Not part of the story"}


def arrange(document: Document, name: str, choices: Choices) -> Manuscript:
    lines, stated = [replace(line) for line in document.lines], document.details
    if not document.is_exact:
        lines, stated = _labelled(lines, stated, choices)
    pages, second_language = between_breaks(lines), stated.get("second_language", "")
    if not document.is_exact:
        settle_gaps([[one for one in page if one.is_story] for page in pages], choices.unwrap)
        if choices.translation:
            pages, second_language = bilingual.with_translations(pages)
        settle_styles([line for page in pages for line in page if line.is_story])
    sections = tuple(section for page in pages for section in sections_of(page))
    story = " ".join(section.text.plain for section in sections)
    if not (prose.words(story) or any(one.pictures or one.art_note for one in sections)):
        raise FairyCraftError(f"{name} is empty: it has no words. Add the story, then try again.")
    details, private = _details(lines, stated, document.is_exact)
    if second_language and "title" in details and not (document.is_exact or "subtitle" in details):
        details |= zip(("title", "subtitle"), bilingual.title_apart(details["title"]), strict=False)
    details["language"] = _language(story, stated.get("language", ""), document.is_exact)
    details["second_language"] = second_language
    cover = (Art(one.plain, one.picture) for one in lines if one.role in ("cover", "cover_note"))
    ages = (fields.age_in(line.plain) for line in lines if line.role == "remark")
    return Manuscript(
        sections,
        {key: value for key, value in details.items() if value},
        Section(art=tuple(cover)),
        next((age for age in ages if age and YOUNGEST <= age <= OLDEST), None),
        tuple(dict.fromkeys([*_left_out(lines), *private, *document.left_out])),
        document.picture_credit,
    )


def _labelled(
    lines: list[Line], stated: dict[str, str], choices: Choices
) -> tuple[list[Line], dict[str, str]]:
    """The lines with their roles, and the details that the file or its imprint states."""
    lines = notes.with_bracketed_notes(labels.with_breaks(lines, choices.numbers), choices.brackets)
    stated = stated | mark_gutenberg(lines)
    credited = back_matter.mark_closing_credits(lines)
    stated = credited | {key: value for key, value in stated.items() if value}
    lines = notes.with_note_fields(lines)
    mark_front_matter(lines, stated.get("title", ""), choices.title)
    back_matter.mark_back_matter(lines)
    # A writer may use the Title style for a chapter, or for “The End”.
    opening = next((at for at, line in enumerate(lines) if line.is_story), len(lines))
    later = [line for line in lines[opening:] if line.role in ("title", "subtitle")]
    if any(line.role == "subtitle" for line in later):  # then the first heads a chapter too
        later += [line for line in lines[:opening] if line.role == "subtitle"][-1:]
    give("heading", later)
    return lines, stated


def _details(
    lines: Sequence[Line], stated: dict[str, str], is_exact: bool
) -> tuple[dict[str, str], list[LeftOut]]:
    """The book's details, and the contact details that were taken out of them."""
    details, private = dict[str, str](), list[LeftOut]()
    for detail in get_args(Detail):
        text = _written(detail, [line for line in lines if line.role == detail and line.plain])
        text = text or stated.get(detail, "") or (_sender(lines) if detail == "author" else "")
        text, found = (
            (text, []) if is_exact or detail in ("isbn", "title") else contacts.removed(text)
        )
        private += [LeftOut(_LEFT_OUT["contact"], one.strip()) for one in found]
        details |= {detail: text} if text else {}
    return details, private


def _written(detail: Detail, lines: Sequence[Line]) -> str:
    if detail == "dedication":
        return "\n".join(line.plain for line in lines)
    # Only a plain text's line end may be the margin's.
    said = list(dict.fromkeys(map(plain_text, paragraphs(lines, Gap.BREAK))))
    if detail in ("blurb", "about_author"):
        return "\n\n".join(said)
    if detail == "credits":
        return "\n".join(filter(prose.words, said))
    return "".join(said[:1]) if detail == "isbn" else " ".join(said)


def _sender(lines: Sequence[Line]) -> str:
    """The name that heads an address."""
    first = next((line.plain for line in lines if line.role == "contact"), "")
    return first if fields.is_name(first) else ""


def _language(story: str, stated: str, is_exact: bool) -> str:
    """Files often state their program's language, so the story's own words come first."""
    detected = detect(story, "")
    agrees = is_exact or not detected or base_of(stated) == base_of(detected)
    return stated if agrees and is_tag(stated) else detected


def _left_out(lines: Sequence[Line]) -> Iterator[LeftOut]:
    for role, alike in groupby(lines, lambda line: line.role):
        if role in _LEFT_OUT and (
            text := " ".join(
                filter(None, (one.plain or "A picture" * bool(one.picture) for one in alike))
            )
        ):
            yield LeftOut(_LEFT_OUT[role], text)
