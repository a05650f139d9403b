"""What holds for the whole book; see assets/app/story.js."""

from dataclasses import dataclass
from typing import get_args

from fairycraft.book.language import language_of
from fairycraft.book.layout import Layout
from fairycraft.book.model import COVER, MOST_CYCLES, OLDEST, USUAL_CYCLES, YOUNGEST, Book
from fairycraft.book.picture import Shape
from fairycraft.painting.styles import styles
from fairycraft.publishing.fonts import typefaces
from fairycraft.publishing.phrases import languages
from fairycraft.studio.edition import Edition
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.ui import reader
from fairycraft.ui.fields import Owner
from fairycraft.ui.parts import Json, actions_of, widget
from fairycraft.writing.ranking import CRITERIA, MOST_WEIGHT, weights_of

LAYOUTS: dict[Layout, str] = {
    "spread": "Picture across both pages",
    "bleed": "Picture filling the page",
    "vignette": "Vignette on white",
    "above": "Picture above the words",
    "facing": "Picture facing the words",
    "words": "Words alone",
    "picture": "Picture alone",
}

_SHOWN_AS_STORED = {
    *("title", "subtitle", "author", "dedication", "notes"),
    *("blurb", "isbn", "about_author", "copyright", "credits"),
    *("age", "shape", "layout", "language", "second_language"),
}


def build(studio: Studio) -> None:
    widget("story", *actions_of(Story(studio)))


@dataclass(frozen=True)
class Story:
    studio: Studio

    def view(self, book: str) -> Json:
        history = self.studio.histories(book).story
        return _form(history.look()) | history.offers

    def cover(self, book: str) -> Json:
        """The front cover as it will print."""
        edition = Edition.of(self.studio.tools.catalogue, from_shelf(book))
        is_placed = edition.book.cover.text_frame is not None
        html = reader.spread(edition, COVER)
        return {"html": html, "placed": is_placed, "file": edition.book.cover.chosen}

    def undo(self, book: str) -> str | None:
        return self.studio.histories(book).story.undo()

    def redo(self, book: str) -> str | None:
        return self.studio.histories(book).story.redo()


def _form(story: Book) -> Json:
    is_bundled = story.style in styles()
    return {
        "values": {
            **story.model_dump(include=_SHOWN_AS_STORED),
            **{str(name): weight for name, weight in weights_of(story).items()},
            "style": story.style if is_bundled else "",
            "own_style": "" if is_bundled else story.style,
            "typeface": story.typeface
            if story.typeface in typefaces()
            else next(iter(typefaces())),
            "likeness": story.likeness or USUAL_CYCLES,
        },
        "choices": {
            "style": [*((one.id, one.name) for one in styles().values()), ("", "My own words")],
            "shape": [(shape, shape.title()) for shape in get_args(Shape)],
            "layout": [("varied", "Varied with the story"), *LAYOUTS.items()],
            "typeface": [(id_, f"{one.family}: {one.about}") for id_, one in typefaces().items()],
        },
        "languages": [(tag, phrases.name) for tag, phrases in languages().items()],
        "detected": language_of(story.but(language="")),
        "sliders": {
            "age": [_slider("book", "age", "Reader's age", YOUNGEST, OLDEST)],
            "likeness": [_slider("book", "likeness", "Likeness", 1, MOST_CYCLES)],
            "weights": [
                _slider("weight", name, criterion.label, 0, MOST_WEIGHT, step=0.5)
                for name, criterion in CRITERIA.items()
            ],
        },
    }


def _slider(
    owner: Owner, name: str, label: str, least: float, most: float, step: float = 1
) -> Json:
    return {"owner": owner, "name": name, "label": label, "min": least, "max": most, "step": step}
