import hashlib
import json
import os
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from huggingface_hub import close_session, constants

from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.models.catalogue import Catalogue
from fairycraft.models.download import install, remove
from fairycraft.models.hardware import Hardware
from fairycraft.progress import Progress

WEIGHTS = random.Random(0).randbytes(400_000)


class Hub(BaseHTTPRequestHandler):
    """One repository with one file, which can be refused, cut short or damaged."""

    def do_GET(self):
        if self.server.fault == "refuse":
            return self.send_error(403)
        self.server.paths.append(self.path)
        if self.server.fault == "only main" and "/main" not in self.path:
            return self.send_error(404)
        if "/api/" in self.path:
            lfs = {
                "size": len(WEIGHTS),
                "oid": hashlib.sha256(WEIGHTS).hexdigest(),
                "pointerSize": 1,
            }
            file = {"type": "file", "path": "w.gguf", "size": len(WEIGHTS), "oid": "0", "lfs": lfs}
            return self.answer(200, json.dumps([file]).encode())
        return self.send_weights(int(self.headers["Range"].removeprefix("bytes=").rstrip("-")))

    def send_weights(self, start):
        self.server.starts.append(start)
        if self.server.fault == "gated":
            return self.answer(403, b"", headers={"X-Error-Code": "GatedRepo"})
        match self.server.mishaps and self.server.mishaps.pop(0):
            case "hang up":
                return None
            case "cut":
                return self.answer(206, WEIGHTS[start:], cut=True)
            case int(status):
                return self.answer(status, b"", headers={"Retry-After": self.server.retry_after})
        if self.server.fault == "cut" and start:
            return None
        if self.server.fault == "stall":
            self.answer(206, WEIGHTS, cut=True)
            return self.server.released.wait(30)
        if self.server.fault == "no ranges":
            return self.answer(200, WEIGHTS)
        body = WEIGHTS[::-1] if self.server.fault == "damage" else WEIGHTS
        return self.answer(206, body[start:], cut=self.server.fault == "cut")

    def answer(self, status, body, cut=False, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, add_models):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fault, server.starts, server.paths = None, [], []
    server.mishaps, server.retry_after = [], "0"
    monkeypatch.setattr("fairycraft.models.download._PAUSES", (0, 0, 0))
    server.released = threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    server.address = address
    add_models('[mine]\nrole = "writer"\nrepo = "me/mine"\nfiles = ["*.gguf"]')
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def mine():
    return Catalogue.load()["mine"]


def test_a_fetched_model_takes_over_and_can_be_removed(hub, fairycraft):
    assert Catalogue.load().choose("writer").starter
    fairycraft("models", "get", "mine")
    assert Catalogue.load().choose("writer").weights("*.gguf").read_bytes() == WEIGHTS
    assert "in use" in next(
        row for row in fairycraft("models").splitlines() if row.startswith("mine")
    )
    fairycraft("models", "remove", "mine")
    assert Catalogue.load().choose("writer").starter


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("refuse", "refused"),
        ("cut", "resumes"),
        ("damage", "damaged"),
        ("gated", r"agree to its terms.*huggingface.co/me/mine.*hf auth login"),
    ],
)
def test_a_failed_download_installs_nothing_and_can_be_tried_again(hub, fault, message):
    hub.fault = fault
    with pytest.raises(FairyCraftError, match=message):
        install(mine(), Progress())
    assert not mine().present
    hub.fault = None
    install(mine(), Progress())
    assert mine().weights("*.gguf").read_bytes() == WEIGHTS
    assert hub.starts[-1] == (len(WEIGHTS) // 2 if fault == "cut" else 0)


def test_a_download_outlasts_a_busy_host_and_dropped_connections(hub):
    hub.mishaps = [429, 503, "cut", "hang up", 502, "cut", 429]
    install(mine(), Progress())
    assert mine().weights("*.gguf").read_bytes() == WEIGHTS
    assert hub.starts == [0] * 3 + [200_000] * 3 + [300_000] * 2


def test_without_a_network_a_download_fails_at_once(hub, monkeypatch):
    monkeypatch.setattr("fairycraft.models.download._PAUSES", (20,))
    hub.shutdown()
    hub.server_close()
    started = time.monotonic()
    for model in (mine(), mine().but(repo=None, url=f"{hub.address}/w.gguf")):
        with pytest.raises(FairyCraftError, match="when online"):
            install(model, Progress())
    assert time.monotonic() - started < 15


def test_a_host_that_stays_busy_is_given_up_and_its_pause_is_kept_until_stop(hub):
    hub.mishaps = [503] * 4
    with pytest.raises(FairyCraftError, match=r"too busy \(HTTP 503\)"):
        install(mine(), Progress())

    class StopsWhileWaiting(Progress):
        def step(self, label, fraction=None):
            super().step(label, fraction)
            if label.endswith("Trying again in 200 s"):
                self.stop.set()

    hub.mishaps, hub.retry_after = [429], "200"
    with pytest.raises(Stopped):
        install(mine(), StopsWhileWaiting())


@pytest.mark.parametrize(("fault", "revision"), [(None, "abc123"), ("only main", "main")])
def test_a_pinned_revision_is_fetched_or_the_same_weights_from_a_mirror(
    hub, add_models, fault, revision
):
    add_models(f'revision = "abc123"\nsha256 = "{hashlib.sha256(WEIGHTS).hexdigest()}"')
    hub.fault = fault
    with pytest.raises(FairyCraftError, match="not those"):
        install(mine().but(sha256="0" * 64), Progress())
    install(mine(), Progress())
    assert [path for path in hub.paths if "resolve" in path] == [
        f"/me/mine/resolve/{revision}/w.gguf"
    ]


def test_what_downloads_unasked_is_pinned_until_its_source_is_changed(add_models):
    starters = [one for one in Catalogue.load().models.values() if one.starter and one.repo]
    assert {(len(one.revision), len(one.sha256)) for one in starters} == {(40, 64)}
    add_models('[minilm]\nrepo = "me/other"')
    assert (Catalogue.load()["minilm"].revision, Catalogue.load()["minilm"].sha256) == (
        "main",
        None,
    )


class Socks(StreamRequestHandler):
    """A SOCKS5 proxy that leads to the tests' hub, whatever it is asked for."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        is_named = self.rfile.read(4)[3] == 3
        self.rfile.read((self.rfile.read(1)[0] if is_named else 4) + 2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        self.server.calls += 1
        Hub(self.request, self.client_address, self.server.hub)


@pytest.fixture
def proxy(hub, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    close_session()
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.hub, server.calls = hub, 0
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
    close_session()


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_download_goes_through_a_socks_proxy(proxy, scheme, fairycraft, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://me:secret@127.0.0.1:{proxy.server_address[1]}")
    with pytest.raises(SystemExit, match="proxy setting cannot be used"):
        fairycraft("models", "get", "mine")
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
    fairycraft("models", "get", "mine")
    assert (mine().weights("*.gguf").read_bytes(), proxy.calls) == (WEIGHTS, 3)


def test_a_server_that_cannot_resume_still_gives_a_whole_file(hub):
    hub.fault = "cut"
    with pytest.raises(FairyCraftError):
        install(mine(), Progress())
    hub.fault = "no ranges"
    install(mine(), Progress())
    assert mine().weights("*.gguf").read_bytes() == WEIGHTS


def test_a_download_reports_progress_and_stops(hub):
    class StopsEarly(Progress):
        def step(self, label, fraction=None):
            super().step(label, fraction)
            if fraction:
                self.stop.set()

    with pytest.raises(Stopped):
        install(mine(), progress := StopsEarly())
    assert 0 < progress.fraction < 1
    assert not mine().present


def test_a_stalled_download_stops_at_once_and_resumes(hub):
    class StopsWhenStalled(Progress):
        def step(self, label, fraction=None):
            super().step(label, fraction)
            if fraction == 0.5:
                threading.Timer(0.2, self.stop.set).start()

    hub.fault, started = "stall", time.monotonic()
    with pytest.raises(Stopped):
        install(mine(), StopsWhenStalled())
    assert time.monotonic() - started < 10
    hub.fault = None
    install(mine(), Progress())
    assert (mine().weights("*.gguf").read_bytes(), hub.starts) == (WEIGHTS, [0, len(WEIGHTS) // 2])


def test_a_download_under_way_is_waited_for_and_cannot_be_removed(hub):
    arrived, go_on = threading.Event(), threading.Event()

    class Dawdles(Progress):
        def step(self, label, fraction=None):
            if fraction:
                arrived.set()
                go_on.wait()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(install, mine(), Dawdles())
        try:
            assert arrived.wait(60)
            with pytest.raises(FairyCraftError, match="being downloaded"):
                remove(mine())
            (impatient := Progress()).stop.set()
            with pytest.raises(Stopped):
                install(mine(), impatient)
            second = pool.submit(install, mine(), Progress())
        finally:
            go_on.set()
    assert (first.exception(), second.exception(), hub.starts) == (None, None, [0])


def test_a_model_too_big_for_the_disk_is_refused_before_it_is_fetched(hub, home, monkeypatch):
    nearly_full = shutil.disk_usage(home)._replace(free=len(WEIGHTS) - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with pytest.raises(FairyCraftError, match="no room"):
        install(mine(), Progress())
    assert hub.starts == []


def test_an_address_and_a_checksum_work_as_people_copy_them(hub, add_models, fairycraft):
    checksum = hashlib.sha256(WEIGHTS).hexdigest().upper()
    url = f"{hub.address}/w.gguf?download=true"
    add_models(f'[copied]\nrole = "writer"\nurl = "{url}"\nsha256 = "{checksum}"')
    fairycraft("models", "get", "copied")
    assert Catalogue.load()["copied"].weights("*.gguf").read_bytes() == WEIGHTS


@pytest.mark.parametrize("source", ['repo = "not a/repo/at all"', 'url = "w.gguf"'])
def test_a_mistyped_source_is_pointed_out(hub, add_models, fairycraft, source):
    add_models(f'[typo]\nrole = "writer"\n{source}')
    with pytest.raises(SystemExit, match=r"give \[typo\]"):
        fairycraft("models", "get", "typo")


def test_extras_come_with_a_model_but_it_is_installed_without_them(hub, add_models, fairycraft):
    add_models('extras = ["extra"]\n[extra]\nrole = "part"\nrepo = "me/extra"')
    fairycraft("models", "get", "mine")
    assert Catalogue.load()["extra"].present
    fairycraft("models", "remove", "extra")
    assert Catalogue.load().installed(mine())


@pytest.mark.parametrize(
    ("hardware", "writer"),
    [
        (Hardware(cores=2, ram_gb=2), "smollm2-135m"),
        (Hardware(cores=2, ram_gb=4), "story-model"),
        (Hardware(cores=4, ram_gb=16), "story-model"),
        (Hardware(cores=12, ram_gb=32), "qwen3-4b"),
        (Hardware(cores=8, ram_gb=32, gpu_gb=24), "qwen3-8b"),
        (Hardware(cores=4, ram_gb=16, gpu_gb=24, llama_uses_gpu=False), "story-model"),
    ],
)
def test_the_recommendation_follows_the_hardware(hardware, writer):
    assert Catalogue(Catalogue.load().models, hardware).recommended()[0].id == writer


@pytest.mark.parametrize(("ram_gb", "writer"), [(8, "story-model"), (2, "smollm2-135m")])
def test_a_fresh_install_takes_the_story_model_if_it_fits(home, ram_gb, writer):
    (home / "models/qwen3-1-7b").mkdir(parents=True)
    catalogue = Catalogue(Catalogue.load().models, Hardware(cores=2, ram_gb=ram_gb))
    assert catalogue.choose("writer").id == writer
    assert 0 < catalogue["story-model"].adapter.stat().st_size <= 40e6


def test_an_own_writer_is_preferred_to_the_story_model(home, add_models):
    (home / "mine.gguf").touch()
    add_models('[mine]\nrole = "writer"\npath = "mine.gguf"\nadapter = "lora.gguf"')
    assert Catalogue.load().choose("writer").adapter == home / "lora.gguf"


def test_auto_passes_over_what_does_not_fit_but_a_name_is_obeyed(home, add_models):
    (home / "huge.gguf").touch()
    add_models('[huge]\nrole = "writer"\npath = "huge.gguf"\nquality = 9\nram_gb = 9000')
    assert Catalogue.load().choose("writer").starter
    assert Catalogue.load().choose("writer", "huge").location == home / "huge.gguf"
    with pytest.raises(FairyCraftError, match="never deletes"):
        remove(Catalogue.load()["huge"])


def test_an_own_model_that_has_moved_is_listed_as_such(add_models, fairycraft):
    add_models('[moved]\nrole = "writer"\npath = "gone.gguf"')
    assert "not at its path" in fairycraft("models")


def test_a_non_commercial_model_is_labelled_and_never_recommended(add_models, fairycraft):
    add_models('[nc]\nrole = "writer"\nrepo = "a/b"\nquality = 9\ncommercial = false')
    assert "nc" not in [model.id for model in Catalogue.load().recommended()]
    assert "(non-commercial)" in fairycraft("models")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[x", "cannot be read"),
        ('[x]\nrole = "cook"', r"\[x\] role"),
        ('role = "writer"', "role must stand under a heading"),
        ('[x]\nrole = "writer"\nneeds = ["y"]', r"\[x\] needs y"),
    ],
)
def test_a_mistake_in_models_toml_is_pointed_out(add_models, toml, message):
    add_models(toml)
    with pytest.raises(FairyCraftError, match=message):
        Catalogue.load()


def test_the_converted_embedder_knows_meaning_from_spelling(embed):
    wolf, like, unlike = embed(["A wolf howled.", "The wild dog bayed.", "A golf towel."])
    assert wolf @ like > wolf @ unlike + 0.2
