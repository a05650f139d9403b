"""What the random walk expects, worked out from the book on the disk alone."""

import re

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import USUAL_CYCLES, Book, Page, Run
from fairycraft.book.scene import Scene
from fairycraft.painting.styles import styles
from fairycraft.publishing.fonts import typefaces
from fairycraft.studio.pages import prompt_of
from fairycraft.writing.ranking import weights_of

Key = tuple[str, str]  # a field, such as "scene.place", and whose it is

EMPHASES = ("italic", "bold", "big")
TYPED_FOR_THE_BOOK = (
    *("title", "subtitle", "author", "notes", "dedication", "credits"),
    *("blurb", "about_author", "isbn", "copyright", "language", "second_language"),
)


def with_emphasis(run: Run) -> str:
    bits = sum(getattr(run, name) << place for place, name in enumerate(EMPHASES))
    return re.sub(r"\S", r"\g<0>" + " ₁₂₃₄₅₆₇"[bits].strip(), run.text)


def shown_for(book: Book, page: Page, field: str, member: int) -> str:
    """What a field should show, worked out from the disk alone."""
    owner, _, name = field.partition(".")
    scene, own_style = page.scene or Scene(), book.style not in styles()
    special = {
        "text": "".join(map(with_emphasis, page.runs)),
        "page.spread": str(page.spread).lower(),
        "book.typeface": book.typeface or next(iter(typefaces())),
        "book.outline": "\n".join(f"{n}. {beat}" for n, beat in enumerate(book.beats, 1)),
        "book.style": "" if own_style else book.style,
        "book.own_style": book.style if own_style else "",
        "book.likeness": book.likeness or USUAL_CYCLES,
        "page.prompt": prompt_of(book, page),
        **{f"weight.{name}": f"{weight:g}" for name, weight in weights_of(book).items()},
    }
    if owner == "figure":
        return str(any(one.id == name for one in book.figures(scene))).lower()
    holders = {"book": book, "page": page, "scene": scene, "picture": page.picture}
    holder = dict(enumerate(book.cast)).get(member) if owner == "character" else holders.get(owner)
    if holder and name.startswith("appearance."):
        trait = getattr(holder.appearance, name.removeprefix("appearance."))
        return str(trait).lower() if isinstance(trait, bool) else trait or ""
    value = special[field] if field in special else getattr(holder, name, "")
    return ", ".join(value) if isinstance(value, tuple) else str(value or "")


def made_by_writer(book: Book, folder: BookFolder) -> dict[Key, str]:
    made = {(f"book.{name}", ""): getattr(book, name) for name in TYPED_FOR_THE_BOOK}
    made["frame", book.cover.id] = str(book.cover.text_frame or "")
    beats = book.outline.beats if book.outline else ()
    made["book.outline", ""] = "".join(beat.text for beat in beats if not beat.machine)
    for member in book.cast:
        made["character.description", member.name] = member.description
        made["character.aliases", member.name] = " ".join(member.aliases)
        for trait, value in member.appearance.model_dump(exclude_none=True).items():
            made[f"character.appearance.{trait}", member.name] = str(value)
    for page in book.pages:
        made["text", page.id] = "".join(with_emphasis(run) for run in page.runs if not run.machine)
        made["frame", page.id] = str(page.text_frame or "")
        for name in ("layout", "spread", "translation", "art_note"):
            made[f"page.{name}", page.id] = str(getattr(page, name) or "")
        made["page.prompt", page.id] = page.own_prompt
        if page.scene and page.own_scene:
            made["scene.action", page.id] = page.scene.action
            made["scene.place", page.id] = page.scene.place
            made["scene.things", page.id] = " ".join(page.scene.things)
        for picture in page.pictures:
            if folder.picture(picture.file).exists():
                made[f"picture.{picture.file}", page.id] = picture.file
    return {key: value for key, value in made.items() if value}


def all_words(book: Book) -> list[str]:
    story = (with_emphasis(run) for page in book.pages for run in page.runs)
    notes, translations = zip(*((one.art_note, one.translation) for one in book.pages), strict=True)
    return ["".join("".join(texts).split()) for texts in (story, notes, translations)]


def letters(text: str) -> str:
    """Without what saving may tidy: spaces, commas and an outline's numbers."""
    return re.sub(r"(?m)^\s*\d+[.)](?=\s|$)|[\s,]", "", text)
