"""An open book: the desk, with the cast, the story's settings and printing on tabs beside it."""

import gradio as gr

from fairycraft.studio.studio import Studio
from fairycraft.ui import cast_tab, copies_tab, desk, print_tab, story_tab


def build(studio: Studio) -> None:
    with gr.Tab("Write"):
        desk.build(studio)
    with gr.Tab("Cast"):
        cast_tab.build(studio)
    with gr.Tab("Story"):
        story_tab.build(studio)
    with gr.Tab("Print"):
        print_tab.build(studio)
    with gr.Tab("Copies"):
        copies_tab.build(studio)
