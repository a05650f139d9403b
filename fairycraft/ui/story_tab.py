"""What holds for the whole book: title, reader, style, notes and ranking weights."""

from collections.abc import Callable
from typing import Any, get_args

import gradio as gr

from fairycraft.book.model import (
    MOST_CYCLES,
    OLDEST,
    USUAL_AGE,
    USUAL_CYCLES,
    YOUNGEST,
    Book,
    Feature,
    Layout,
    Shape,
)
from fairycraft.painting.styles import styles
from fairycraft.ui.parts import open_book, plain_errors
from fairycraft.writing.ranking import CRITERIA, MOST_WEIGHT, weights_of

_Field = gr.Textbox | gr.Slider | gr.Dropdown
_Read = Callable[[Book], object]
_Write = Callable[[Book, Any], Book]

LAYOUTS: dict[Layout, str] = {
    "above": "Picture above the words",
    "facing": "Picture facing the words",
    "bleed": "Picture filling the page",
}


def build(tab: gr.Tab) -> None:
    readers: dict[_Field, _Read] = {}

    def bind(field: _Field, read: _Read, write: _Write) -> None:
        @plain_errors()
        def save(value: Any, request: gr.Request) -> None:
            if value is not None:
                held = _held_by(field, value) if isinstance(field, gr.Slider) else value
                open_book(request).change(lambda book: write(book, held))

        readers[field] = read
        edits = [field.input, field.release] if isinstance(field, gr.Slider) else [field.input]
        gr.on(
            edits, save, field, preprocess=False, trigger_mode="always_last", show_progress="hidden"
        )

    with gr.Row():
        with gr.Column():
            bind(gr.Textbox(label="Title"), *_of_book("title"))
            bind(gr.Textbox(label="Author"), *_of_book("author"))
            bind(gr.Textbox(label="Dedication"), *_of_book("dedication"))
            bind(
                gr.Slider(YOUNGEST, OLDEST, USUAL_AGE, step=1, label="Reader's age"),
                *_of_book("age"),
            )
            choices = [(style.name, style.id) for style in styles().values()]
            info = "Pick one, or describe your own and press Enter. It applies to new pictures."
            bind(
                gr.Dropdown(choices, label="Picture style", info=info, allow_custom_value=True),
                *_of_book("style"),
            )
            shapes = [(shape.title(), shape) for shape in get_args(Shape)]
            bind(gr.Dropdown(shapes, label="Picture shape"), *_of_book("shape"))
            layouts = [(label, layout) for layout, label in LAYOUTS.items()]
            bind(gr.Dropdown(layouts, label="Page layout"), *_of_book("layout"))
            info = "What the story is about, and anything else that it should keep in mind."
            bind(
                gr.Textbox(label="Notes for the co-writer", info=info, lines=3), *_of_book("notes")
            )
            bind(
                gr.Textbox(label="Credits", info="Printed on the last page."), *_of_book("credits")
            )
        with gr.Column():
            with gr.Accordion("What counts when suggestions are ranked", open=False):
                for name, criterion in CRITERIA.items():
                    slider = gr.Slider(
                        0, MOST_WEIGHT, criterion.weight, step=0.5, label=criterion.label
                    )
                    bind(slider, *_of_weights(name))
            with gr.Accordion("Locked characters in painted pictures", open=False):
                info = "How often a face is painted over. More is closer, and slower."
                bind(
                    gr.Slider(1, MOST_CYCLES, USUAL_CYCLES, step=1, label="Likeness", info=info),
                    lambda book: book.likeness or USUAL_CYCLES,
                    _of_book("likeness")[1],
                )

    @plain_errors()
    def load(request: gr.Request) -> list[object]:
        book = open_book(request).load()
        return [read(book) for read in readers.values()]

    tab.select(load, outputs=list(readers))


def _held_by(slider: gr.Slider, typed: float) -> float:
    """A number arrives digit by digit, and the 1 of 10 may be out of range."""
    steps = round(min(max(typed, slider.minimum), slider.maximum) / slider.step)
    return float(steps * slider.step)


def _of_book(name: str) -> tuple[_Read, _Write]:
    return lambda book: getattr(book, name), lambda book, value: book.but(**{name: value})


def _of_weights(name: Feature) -> tuple[_Read, _Write]:
    return (
        lambda book: weights_of(book)[name],
        lambda book, value: book.but(weights=book.weights | {name: value}),
    )
