"""What holds for the whole book; see assets/app/story.js."""

from typing import get_args

from fairycraft.book.model import MOST_CYCLES, OLDEST, USUAL_CYCLES, YOUNGEST, Layout
from fairycraft.book.picture import Shape
from fairycraft.painting.styles import styles
from fairycraft.studio.shelf import from_shelf
from fairycraft.ui.fields import Owner
from fairycraft.ui.parts import Json, widget
from fairycraft.writing.ranking import CRITERIA, MOST_WEIGHT, weights_of

LAYOUTS: dict[Layout, str] = {
    "above": "Picture above the words",
    "facing": "Picture facing the words",
    "bleed": "Picture filling the page",
}

_SHOWN_AS_STORED = {"title", "author", "dedication", "notes", "credits", "age", "shape", "layout"}


def build() -> None:
    widget("story", view)


def view(book: str) -> Json:
    story = from_shelf(book).load()
    is_bundled = story.style in styles()
    return {
        "values": {
            **story.model_dump(include=_SHOWN_AS_STORED),
            **{str(name): weight for name, weight in weights_of(story).items()},
            "style": story.style if is_bundled else "",
            "own_style": "" if is_bundled else story.style,
            "likeness": story.likeness or USUAL_CYCLES,
        },
        "choices": {
            "style": [*((one.id, one.name) for one in styles().values()), ("", "My own words")],
            "shape": [(shape, shape.title()) for shape in get_args(Shape)],
            "layout": list(LAYOUTS.items()),
        },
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
