"""Which models are here, and one click to fetch better ones."""

import gradio as gr

from fairycraft.models import download
from fairycraft.models.catalogue import Catalogue
from fairycraft.studio import offer
from fairycraft.studio.toolbox import fetch
from fairycraft.ui.parts import Json, Studio, job_view, widget

_NO_BOOK = ""


def build(studio: Studio) -> None:
    gr.Markdown("# Models\nOnce fetched, they work offline.", elem_classes="masthead")
    offer_card(studio, with_table=True)


def offer_card(studio: Studio, with_table: bool = False) -> None:
    def view() -> Json:
        catalogue = Catalogue.load()
        wanted = offer.recommended_offer(catalogue)
        rows = [
            {
                "id": model.id,
                "name": model.name,
                "size": cells[offer.COLUMNS.index("Size")],
                "cells": cells,
                "missing": not catalogue.installed(model),
                "removable": model.downloaded,
            }
            for model, cells in zip(
                catalogue.models.values(), offer.model_rows(catalogue), strict=True
            )
        ]
        return {
            "computer": str(catalogue.hardware),
            "starters": studio.tools.starter_notice("writer", "painter"),
            "offer": wanted.lines,
            "size": wanted.size,
            "jobs": [job_view(job) for job in studio.jobs.of(_NO_BOOK) if job.lane == "downloads"],
            "columns": offer.COLUMNS,
            "rows": rows if with_table else [],
        }

    def get(model: str | None = None) -> None:
        catalogue = Catalogue.load()
        wanted = [catalogue[model]] if model else catalogue.recommended()
        studio.jobs.start("downloads", _NO_BOOK, lambda progress: fetch(wanted, progress))

    def stop() -> None:
        studio.jobs.stop(_NO_BOOK, "downloads")

    def remove(model: str) -> None:
        studio.tools.unload(entry := Catalogue.load()[model])
        download.remove(entry)

    widget("models", view, get, stop, remove)
