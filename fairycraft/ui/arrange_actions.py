"""What the Arrange dialog may ask for; see assets/app/arrange.js.

The browser holds the composition. `edit` only works out the next one, so that it shows at once;
`save` then draws the picture.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pydantic import validate_call

from fairycraft.book.composition import Composition
from fairycraft.book.model import COVER, Book
from fairycraft.book.schema import fingerprint
from fairycraft.errors import FairyCraftError, explain
from fairycraft.painting.composition import editing, thumbnails
from fairycraft.painting.composition.areas import with_attached
from fairycraft.painting.composition.casting import figure_of
from fairycraft.painting.composition.matching import Matcher
from fairycraft.painting.engines import can
from fairycraft.painting.preview import layers_of, view_box
from fairycraft.progress import Progress
from fairycraft.studio import arrangements
from fairycraft.studio.characters import member_of
from fairycraft.studio.history import History
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.requests import cutouts_of
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.ui import images
from fairycraft.ui.parts import Json, actions_of, widget

_PLAIN_EDITS: tuple[Callable[..., Composition], ...] = (
    editing.move, editing.resize, editing.flip, editing.reorder, editing.remove, editing.pin,
    editing.release, editing.dismiss_omission, editing.add_animal, editing.add_prop,
    editing.set_pose, editing.set_expression, editing.set_held, editing.set_place,
    editing.set_time, editing.set_weather,
)  # fmt: skip
_EDITS = {edit.__name__: validate_call(edit) for edit in _PLAIN_EDITS}


def build(studio: Studio) -> None:
    widget("arrange", *actions_of(ArrangeActions(studio)))


@dataclass(frozen=True)
class ArrangeActions:
    studio: Studio
    # By book and page, the files drawn since the dialog opened. A change replaces only these.
    _drawn: dict[tuple[str, str], set[str]] = field(default_factory=dict)

    def notes(self, book: str, page: str) -> Json | None:
        """What is said beside the picture. None if it cannot be arranged."""
        story = from_shelf(book).load()
        composition = story.page(page).composition
        return _notes(story, page, composition) if composition else None

    def open(self, book: str, page: str) -> Json:
        self._drawn.pop((book, page), None)
        return self.current(book, page)

    def current(self, book: str, page: str) -> Json:
        story, is_collage = from_shelf(book).load(), self.studio.tools.painter_can("vector_art")
        picture, request = arrangements.arrangeable(story.page(page))
        assert request.composition
        return self._view(book, page, request.composition, []) | {
            "file": picture.file,
            "choices": editing.choices(),
            "is_sketch": not can(
                self.studio.tools.catalogue.models.get(request.painter), "vector_art"
            ),
            "can_paint": not is_collage,
        }

    def edit(
        self,
        book: str,
        page: str,
        composition: Composition,
        name: str,
        arguments: Json,
        omission: str,
        known: list[str],
    ) -> Json:
        """The edit stands in for `omission`, if any. The browser has the `known` layers."""
        if name == "add_character":
            folder, embed = from_shelf(book), self.studio.tools.embedder(Progress())
            story = folder.load()
            member = member_of(story, arguments["name"])
            cutouts = cutouts_of(folder, [member])
            edited = editing.add_character(composition, member, story.cast, embed, cutouts)
        else:
            edited = _EDITS[name](composition, **arguments)
        return self._view(book, page, editing.dismiss_omission(edited, omission), known)

    def save(self, book: str, page: str, composition: str) -> Json:
        """Gives the picture's `file`, or a `refusal`. A failure worth retrying is raised."""
        folder, history = from_shelf(book), self._history(book, page)
        drawn, earlier = self._drawn.setdefault((book, page), set()), history.look().picture_files
        try:
            Illustrating(self.studio.tools, folder, Progress()).save_composition(
                page, Composition.model_validate_json(composition), replacing=drawn
            )
        except (FairyCraftError, ValueError) as error:
            return {"refusal": explain(error)}
        history.future.clear()
        saved = history.look()  # so that each change is a step to undo
        drawn |= saved.picture_files - earlier
        return {"file": saved.page(page).chosen}

    def undo(self, book: str, page: str) -> None:
        self._history(book, page).undo()

    def redo(self, book: str, page: str) -> None:
        self._history(book, page).redo()

    def paint(self, book: str, page: str) -> None:
        self.studio.illustrate(book, page, lambda work: work.paint_composition(page))

    def cast(self, book: str, seed: int) -> list[Json]:
        folder = from_shelf(book)
        cast = folder.load().cast
        matcher = Matcher(lambda: self.studio.tools.embedder(Progress()))
        return [
            {"id": one.id, "name": one.name}
            | (
                {"address": images.address(folder, "portrait", one.lock.cutout)}
                if one.lock and one.lock.cutout
                else {"svg": thumbnails.of_figure(figure_of(one, cast, matcher), seed)}
            )
            for one in cast
        ]

    def search(self, book: str, text: str, seed: int) -> list[Json]:
        found = thumbnails.search(text, self.studio.tools.embedder(Progress()))
        return [one._asdict() | {"svg": thumbnails.of_found(one, seed)} for one in found]

    def thumbnail(
        self,
        book: str,
        composition: Composition,
        part: Literal["pose", "expression", "place", "time", "weather"],
        arguments: Json,
    ) -> str:
        """What `edit` would make of that part, by day and in clear weather."""
        plain = composition.but(time="day", weather="clear")
        edited = _EDITS[f"set_{part}"](plain, **arguments)
        for element in edited.elements:
            if element.figure and element.id == arguments.get("id_"):
                figure = element.figure.but(pose="stand") if part != "pose" else element.figure
                return thumbnails.of_figure(figure, edited.scenery_seed, part == "expression")
        return thumbnails.of_backdrop(edited)

    def _history(self, book: str, page: str) -> History:
        histories = self.studio.histories(book)
        return histories.story if page == COVER else histories.desk

    def _view(self, book: str, page: str, composition: Composition, known: list[str]) -> Json:
        folder = from_shelf(book)
        story, elements = folder.load(), composition.elements
        figures = arrangements.figures_in(story, story.page(page), composition)
        layers = layers_of(composition, cutouts_of(folder, figures))
        keys = [fingerprint(*layer) for layer in layers]
        return _notes(story, page, composition) | {
            "composition": composition.model_dump(mode="json"),
            "size": view_box(composition)[2:],
            "layers": [
                {"key": key, "id": layer.element, "svg": None if key in known else layer.svg}
                for key, layer in zip(keys, layers, strict=True)
            ],
            "attached": {one.id: list(with_attached(elements, one.id)) for one in elements},
        }


def _notes(book: Book, page: str, composition: Composition) -> Json:
    names, scene = {one.id: one.name for one in book.cast}, book.page(page).scene
    pins = {one.id: one.what for one in composition.elements if one.pinned}
    pins |= {part: getattr(composition, part) for part in composition.pinned}
    for id_ in composition.removed:  # such as "cake 0", or a character's id
        what = id_.rstrip("+").rsplit(" ", 1)[0]
        pins[id_] = f"no {names.get(what, what)}"

    def where_to_add(omission: str) -> Json:
        """An omission is a place, a figure's action, or a thing with any bracketed remark."""
        figures = (one for one in composition.elements if one.figure and "(" not in omission)
        if actor := next((one for one in figures if omission.startswith(f"{one.what} ")), None):
            return {"tab": "pose", "select": actor.id}
        if scene and omission == scene.place:
            return {"tab": "place"}
        return {"tab": "add", "query": omission.partition(" (")[0]}

    return {
        "pins": [{"id": id_, "label": label} for id_, label in pins.items()],
        "omissions": [
            {"omission": omission} | where_to_add(omission) for omission in composition.not_drawn
        ],
    }
