"""Getting the book out: a choice of formats, the check, and the pages as they will print."""

import html
import shutil
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import mkdtemp
from typing import cast
from urllib.parse import quote

import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Frozen
from fairycraft.errors import FairyCraftError
from fairycraft.paths import asset_table
from fairycraft.progress import Progress
from fairycraft.studio.exporting import check, export
from fairycraft.studio.jobs import Job
from fairycraft.studio.shelf import file_stem
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui import reader, scratch
from fairycraft.ui.parts import Studio, open_book, plain_errors

_EXPORT = "export"
_PREVIEW = (
    '<iframe title="The pages as they will print" src="{}" '
    'style="width:100%;height:78vh;border:0;border-radius:12px;color-scheme:light"></iframe>'
)
_LINK = '<p><a href="/exports/{address}" download="{name}">Save {name}</a> ({megabytes:.1f} MB)</p>'


class _Offer(Frozen):
    about: str
    action: str = "Make the PDF"
    suffix: str = ".pdf"
    paper: str = ""
    printer: str = ""

    def findings(self, folder: BookFolder) -> list[str]:
        return check(folder, self.suffix, paper=self.paper, printer=self.printer)

    def file_name(self, stem: str) -> str:
        """Names the printer or paper, so that two downloads cannot be mixed up."""
        return "-".join(filter(None, (stem, self.printer, self.paper))) + self.suffix


def route() -> Mount:
    return Mount("/exports", StaticFiles(directory=scratch.exports()))


def build(studio: Studio) -> None:
    entries = asset_table("publishing/offers.toml")
    offers = {name: _Offer.model_validate(entry) for name, entry in entries.items()}
    usual = next(iter(offers))

    @plain_errors()
    def look(name: str, request: gr.Request) -> tuple[str, gr.Button, str, str, str]:
        offer = offers[name]
        verdict, preview = _proof(open_book(request), offer)
        return offer.about, gr.Button(offer.action), "", verdict, preview

    @plain_errors()
    def make(name: str, request: gr.Request) -> str:
        folder = open_book(request)
        work = partial(_make, studio.tools, folder, offers[name])
        made = _await(studio.jobs.start("errands", folder.path.name, work, _EXPORT))
        return _links(made) if made else ""

    @plain_errors()
    def stop(request: gr.Request) -> None:
        studio.jobs.stop(open_book(request).path.name, _EXPORT)

    with gr.Row() as row:
        with gr.Column(scale=2, min_width=400):
            choice = gr.Radio(list(offers), value=usual, label="What would you like?")
            about = gr.Markdown(offers[usual].about, min_height=64)
            button = gr.Button(offers[usual].action, variant="primary")
            stop_button = gr.Button("Stop", visible=False)
            files = gr.HTML(elem_classes="exports")
        with gr.Column(scale=3):
            verdict = gr.Markdown(latex_delimiters=[])
            preview = gr.HTML()
    gr.on(
        [cast("gr.Tab", row.parent).select, choice.change],
        look,
        choice,
        [about, button, files, verdict, preview],
        trigger_mode="always_last",
        show_progress="hidden",
    )
    (
        button.click(lambda: gr.Button(visible=True), outputs=stop_button, show_progress="hidden")
        .then(make, choice, files, show_progress_on=choice)
        .then(lambda: gr.Button(visible=False), outputs=stop_button, show_progress="hidden")
    )
    stop_button.click(stop)


def _proof(folder: BookFolder, offer: _Offer) -> tuple[str, str]:
    """What the check found, and a frame with the pages."""
    try:
        findings = offer.findings(folder)
    except FairyCraftError as error:
        return html.escape(str(error)), ""
    listed = "".join(f"<li>{html.escape(finding)}</li>" for finding in findings)
    verdict = f"**Worth a look first**\n\n<ul>{listed}</ul>" if listed else "**All is ready.**"
    # An address that is new each time, so that the frame shows the latest words.
    pages = reader.address(folder, preview=token_hex(4), paper=offer.paper, printer=offer.printer)
    return verdict, _PREVIEW.format(html.escape(pages))


def _make(tools: Toolbox, folder: BookFolder, offer: _Offer, progress: Progress) -> list[Path]:
    place = Path(mkdtemp(dir=scratch.exports()), file_stem(folder.load()))
    place.mkdir()
    target = place / offer.file_name(place.name)
    already_shown = offer.findings(folder)
    files = export(tools, folder, target, progress, paper=offer.paper, printer=offer.printer)
    progress.notices = [notice for notice in progress.notices if notice not in already_shown]
    if offer.suffix == ".md":  # a browser cannot download the pictures' folder
        return [Path(shutil.make_archive(str(place), "zip", place))]
    return files


def _await(job: Job[list[Path]]) -> list[Path] | None:
    """Follow the job with Gradio's progress bar, then show what it had to say."""
    bar = gr.Progress()
    while not job.finished.wait(0.1):
        bar(job.progress.fraction, desc=job.progress.status)
    if job.error:
        raise FairyCraftError(job.error)
    for notice in job.progress.notices:
        gr.Info(html.escape(notice), title="FairyCraft")
    return job.result


def _links(files: list[Path]) -> str:
    links = "".join(
        _LINK.format(
            address=quote(file.relative_to(scratch.exports()).as_posix()),
            name=html.escape(file.name),
            megabytes=max(0.1, file.stat().st_size / 1e6),
        )
        for file in files
    )
    return f"{links}<p>Kept here for {scratch.KEPT_MINUTES} minutes; after that, make it again.</p>"
