import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from fairycraft.painting.embedding_cache import folder_of
from fairycraft.ui.login import Login

PATIENCE_MS = 180_000  # a model's first answer on a busy computer can take over a minute
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--mute-audio",
]


class App:
    """The real app, in a process of its own."""

    def __init__(self, log):
        self.log = log
        # A port of its own, which no other worker's app takes while this one restarts.
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def start(self):
        command = [
            sys.executable,
            Path(__file__).parents[2] / "app.py",
            "--no-browser",
            "--seed",
            "1",
            "--port",
            str(self.port),
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self.log, text=True)
        printed = re.search(r"(http://[\d.:]+)/\?token=\w+", self.process.stdout.readline())
        self.link, self.origin = printed[0], printed[1]
        self.address = self.origin + Login().root

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="session")
def browser(unavailable):
    chromium = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not chromium:
        unavailable("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def no_language_model(use_real, add_models):
    """In place of `starters`, for speed: whatever needs a language model fails at once."""
    use_real("minilm")
    for model in ("story-model", "smollm2-135m", "dinov2-small", "resnet18"):  # none is fetched
        add_models(f'[{model}]\npath = "absent"')


@pytest.fixture
def art_embeddings(tmp_path_factory):
    """Each test starts with those that the earlier ones worked out, which takes seconds."""
    kept, own = tmp_path_factory.getbasetemp() / "art-embeddings", folder_of(None)

    def copy(source, target):
        target.mkdir(parents=True, exist_ok=True)
        for file in source.glob("[!.]*.npy"):
            shutil.copy(file, target)

    copy(kept, own)
    yield
    copy(own, kept)


@pytest.fixture
def app(starters, art_embeddings, tmp_path):
    with (tmp_path / "app.log").open("w") as log:
        app = App(log)
        app.start()
        yield app
        app.kill()
    assert "Traceback" not in (tmp_path / "app.log").read_text()


@pytest.fixture
def page(browser, app):
    """A tab on the shelf. Any script error or request to another host fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error.message))
    context.on(
        "request",
        lambda request: request.url.startswith((app.origin, "blob:")) or faults.append(request.url),
    )
    page = context.new_page()
    page.goto(app.link)
    yield page
    context.close()
    assert faults == []
