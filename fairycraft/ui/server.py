"""Serves the app to its owner's browser on this computer, and to nothing else."""

import mimetypes
import os
import signal
import time
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from random import Random

import fontpkg_lexend
import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from fairycraft.book import archive
from fairycraft.errors import FairyCraftError
from fairycraft.paths import asset
from fairycraft.studio import book_bin, shelf
from fairycraft.studio.jobs import Jobs
from fairycraft.studio.studio import Studio
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui import book_page, images, models_page, print_tab, reader, scratch, shelf_page
from fairycraft.ui.guard import LOOPBACK, guards
from fairycraft.ui.login import Login
from fairycraft.ui.theme import theme

# On Windows these come from the registry, which often calls them plain text.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STYLE_SHEETS = ("app", "desk", "spread", "feedback")


def serve(tools: Toolbox, port: int | None, browser: bool, seed: int | None) -> None:
    """Run until interrupted."""
    # Closing the terminal tidies up as Ctrl+C does.
    for ending in signal.Signals:
        if ending.name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            signal.signal(ending, signal.default_int_handler)
    book_bin.erase_expired()
    with suppress(KeyboardInterrupt), scratch.opened(), closing(Jobs()) as jobs:
        app, login = _build(Studio(tools, jobs, Random(seed))), Login()
        try:
            with _without_proxy():
                address = _launch(app, tools, port, login)
        except OSError as error:
            raise FairyCraftError(
                f"Port {port or 7860} is taken. Give another with --port."
            ) from error
        try:
            print(f"FairyCraft is open at {login.link(address)} (Ctrl+C closes it)", flush=True)
            if browser:
                webbrowser.open(login.one_time_link(address))
            while True:
                time.sleep(1)
                scratch.forget_old_files()
                scratch.forget_abandoned()
        finally:
            app.close(verbose=False)
    book_bin.erase_expired()
    shelf.clear_abandoned()


def _build(studio: Studio) -> gr.Blocks:
    app = gr.Blocks(title="FairyCraft", analytics_enabled=False, fill_width=True)
    with app:
        _name_home_page()
        shelf_page.build(studio)
    with app.route("Book", "/book", show_in_navbar=False):
        _name_home_page()
        book_page.build(studio)
    with app.route("Models", "/models"):
        _name_home_page()
        models_page.build(studio)
    return app


def _name_home_page() -> None:
    gr.components.Navbar(main_page_name="Shelf")


def _launch(app: gr.Blocks, tools: Toolbox, port: int | None, login: Login) -> str:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    routes = [
        Mount("/app", StaticFiles(directory=asset("app"))),
        Mount("/typeface", StaticFiles(directory=fontpkg_lexend.ROOT / "files")),
        images.route(),
        reader.route(tools),
        print_tab.route(),
    ]
    _, address, _ = app.launch(
        server_name=LOOPBACK,
        server_port=port,
        share=False,
        quiet=True,
        prevent_thread_lock=True,
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        footer_links=[],
        max_file_size=f"{archive.MOST_MEGABYTES}mb",  # a whole book is the largest upload
        theme=theme(),
        # Linked, because Gradio rewrites the selectors of a stylesheet that it is given.
        head="".join(f'<link rel="stylesheet" href="/app/{name}.css">' for name in _STYLE_SHEETS)
        + '<script type="module" src="/app/login.js"></script>',
        favicon_path=asset("app/icon.svg"),
        app_kwargs={"routes": routes, **guards(login)},
    )
    return address


@contextmanager
def _without_proxy() -> Iterator[None]:
    """Gradio calls itself as it starts, and would ask the network's proxy to make the call."""
    name = "no_proxy"  # in lower case it has the last word
    usual = os.environ.get(name)
    os.environ[name] = "*"
    try:
        yield
    finally:  # downloads may need the proxy
        del os.environ[name]
        if usual is not None:
            os.environ[name] = usual
