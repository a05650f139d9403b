"""What every page of the app is made with."""

import html
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import gradio as gr
from pydantic import validate_call
from pydantic_core import to_jsonable_python

from fairycraft.book.folder import BookFolder
from fairycraft.errors import FairyCraftError, explain
from fairycraft.paths import asset
from fairycraft.studio.jobs import Job
from fairycraft.ui import scratch

Json = dict[str, Any]


def job_view(job: Job[Any]) -> Json:
    finished = job.finished.is_set()
    return {
        "id": job.id,
        "lane": job.lane,
        "subject": job.subject,
        "finished": finished,
        "status": job.progress.status,
        "fraction": job.progress.fraction,
        "drafts": job.progress.drafts,
        "ready": job.progress.ready,
        "notices": list(job.progress.notices),
        "error": job.error,
        "result": to_jsonable_python(job.result, fallback=str),
    }


@contextmanager
def plain_errors() -> Iterator[None]:
    """Decorates a handler, so that an expected failure is one message and no traceback."""
    try:
        yield
    except (FairyCraftError, OSError) as error:
        message = html.escape(explain(error))
        raise gr.Error(
            message, title="That did not work", duration=20, print_exception=False
        ) from error


def book_address(folder: BookFolder) -> str:
    return f"book?id={quote(folder.path.name)}"


@contextmanager
def uploaded(paths: Sequence[str]) -> Iterator[list[Path]]:
    """Gradio's copies of uploaded files, which are deleted as soon as they have been used."""
    files = [Path(path).resolve() for path in paths]
    if not all(
        file.is_relative_to(scratch.folder().resolve()) and file.is_file() for file in files
    ):
        raise FairyCraftError("That file did not arrive, or has waited too long. Choose it again.")
    try:
        yield files
    finally:
        for file in files:
            file.unlink(missing_ok=True)


def widget(name: str, *actions: Callable[..., object]) -> gr.HTML:
    """assets/app/NAME.html, brought to life by NAME.js, which may call `actions` by name.

    The template is constant because Gradio evaluates it as JavaScript: a story's words only
    ever arrive as JSON. It is hidden until its script runs, as a click would do nothing.
    """
    script = json.dumps(f"/app/{name}.js")
    return gr.HTML(
        html_template=asset(f"app/{name}.html").read_text(encoding="utf-8"),
        css_template="&:not([data-started]) { visibility: hidden; }",
        js_on_load=f"""import({script}).then((widget) => {{
          element.dataset.started = "";
          widget.start(element, server, upload);
        }}, () => {{
          element.dataset.started = "";
          element.textContent = "FairyCraft is not answering. Start it again, then reload.";
        }});""",
        server_functions=list(map(_answering, actions)),
        apply_default_css=False,
    )


def actions_of(*owners: object) -> list[Callable[..., object]]:
    """Their public methods."""
    return [
        getattr(owner, name) for owner in owners for name in vars(type(owner)) if name[0] != "_"
    ]


def _answering(action: Callable[..., object]) -> Callable[[Json], Json]:
    checked = validate_call(action)

    def answer(arguments: Json) -> Json:
        try:
            return {"result": checked(**arguments)}
        except Exception as error:
            return {"error": explain(error)}

    answer.__name__ = action.__name__
    return answer
