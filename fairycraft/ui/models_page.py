"""Which models are here, and one click to fetch better ones."""

import gradio as gr

from fairycraft.models import download
from fairycraft.studio import model_list
from fairycraft.studio.studio import Studio
from fairycraft.studio.toolbox import fetch
from fairycraft.ui import model_guide, server_cards
from fairycraft.ui.parts import Json, job_view, widget
from fairycraft.ui.server_cards import NO_BOOK


def build(studio: Studio) -> None:
    about = "The programs that write and paint. They are free, and work offline once downloaded."
    gr.Markdown(f"# Models\n{about}", elem_classes="masthead")
    offer_card(studio, with_guide=True)
    server_cards.build(studio)


def offer_card(studio: Studio, with_guide: bool = False) -> None:
    def view() -> Json:
        catalogue = studio.tools.catalogue
        wanted = model_list.recommended_downloads(catalogue)
        return {
            "computer": str(catalogue.hardware),
            "starters": studio.tools.starter_notice("writer", "painter"),
            "recommended": model_guide.summary(wanted.models),
            "size": wanted.size,
            "jobs": [job_view(job) for job in studio.jobs.of(NO_BOOK) if job.lane == "downloads"],
            "groups": model_guide.groups(catalogue) if with_guide else [],
        }

    def get(model: str | None = None) -> None:
        catalogue = studio.tools.catalogue
        wanted = [catalogue[model]] if model else catalogue.recommended()
        studio.jobs.start("downloads", NO_BOOK, lambda progress: fetch(catalogue, wanted, progress))

    def stop() -> None:
        studio.jobs.stop(NO_BOOK, "downloads")

    def remove(model: str) -> None:
        studio.tools.unload(entry := studio.tools.catalogue[model])
        download.remove(entry)

    widget("models", view, get, stop, remove)
