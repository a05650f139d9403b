"""Nothing leaves. Every test runs under `outside_calls`; these try the doors one by one."""

import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import httpx2
import psutil
import pytest
from playwright.sync_api import expect
from test_app import OPENING, click, lock_mia, tab
from watch import sitecustomize as watch

from fairycraft.paths import cache_folder
from fairycraft.studio.shelf import shelved
from fairycraft.ui import scratch


class Outside(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.cookies.append(self.headers["Cookie"])
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b'<link rel="icon" href="data:,">Elsewhere')

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def outside(monkeypatch):
    """A server of our own that plays the rest of the world, and notes what it is asked."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Outside) as server:
        server.asked, server.cookies = [], []
        server.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv(watch.STAND_IN_PORT, str(server.server_port))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def careless_shell(starters, outside, home, monkeypatch):
    """Started in the data folder, behind a proxy, with another project's settings still set."""
    monkeypatch.chdir(home)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("http_proxy", "https_proxy", "OTEL_EXPORTER_OTLP_ENDPOINT", "GRADIO_ROOT_PATH"):
        monkeypatch.setenv(name, outside.address)
    for name in ("GRADIO_ANALYTICS_ENABLED", "GRADIO_MCP_SERVER", "GRADIO_VIBE_MODE"):
        monkeypatch.setenv(name, "True")
    monkeypatch.setenv("GRADIO_NUM_WORKERS", "1")
    monkeypatch.setenv("GRADIO_ALLOWED_PATHS", str(home))
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")


@pytest.fixture
def client(app):
    with httpx2.Client(base_url=app.address, trust_env=False, timeout=60) as client:
        client.get(app.link)  # for its cookie
        yield client


def upload(client, file):
    [path] = client.post("/gradio_api/upload", files={"files": file.read_bytes()}).json()
    return Path(path)


def in_transit():
    return [file for file in cache_folder().glob("uploads-*/**/*") if file.is_file()]


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def let_time_pass():
    long_ago = time.time() - 60 * (scratch.KEPT_MINUTES + 1)
    for file in in_transit():
        os.utime(file, (long_ago, long_ago))


def test_the_watch_notices_a_call_from_any_python(outside, outside_calls):
    call = f"import socket; socket.create_connection({outside.server_address})"
    assert subprocess.run([sys.executable, "-c", call], capture_output=True).returncode == 1
    with socket.socket() as direct, pytest.raises(RuntimeError, match="allow no call"):
        direct.connect(outside.server_address)
    with pytest.raises(RuntimeError, match="allow no call"):
        sys.audit("socket.gethostbyname", "elsewhere.invalid")  # the event alone; nothing is sent
    assert len(outside_calls.read_text().splitlines()) == 3
    outside_calls.write_text("")


def test_a_sitting_in_a_careless_shell_stays_home_and_leaves_no_copy(
    careless_shell, app, page, outside, photo, tmp_path
):
    refused = []
    page.on("console", lambda line: "Security Policy" in line.text and refused.append(line.text))
    page.on("response", lambda reply: reply.status >= 400 and refused.append(reply.url))
    page.goto(f"{app.address}/models")
    expect(page.get_by_text("Collage", exact=True)).to_be_visible()
    page.goto(app.address)
    tab(page, "Bring a story")

    def bring(name, content):
        (tmp_path / name).write_text(content, encoding="utf-8")
        page.locator("input[type=file]").set_input_files(tmp_path / name)
        expect(page.locator(".file-preview")).to_be_visible()
        assert [file.name for file in in_transit() if file.stat().st_size] == [name]
        click(page, "Make it a book")

    bring("broken.docx", "Not a document")
    expect(page.locator(".toast-body.error")).to_be_visible()
    expect(page.locator(".file-preview")).to_be_hidden()
    bring("story.md", f"# Away\n\n{OPENING} ![a fox]({outside.address}/fox.png)")
    click(page, "Make the book")
    tab(page, "Cast")
    lock_mia(page, photo)
    expect(page.get_by_alt_text("As painted")).to_be_visible()
    assert not any(file.stat().st_size for file in in_transit())

    tab(page, "Print")
    page.get_by_label("Copy for another computer").check()
    click(page, "Make the copy")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save away.fairycraft").click()
    assert download.value.path().read_bytes() in [file.read_bytes() for file in in_transit()]
    let_time_pass()
    wait_until(lambda: not in_transit())
    assert (refused, outside.asked) == ([], [])
    process = psutil.Process(app.process.pid)
    listening = [one.laddr for one in process.net_connections() if one.status == "LISTEN"]
    assert listening == [("127.0.0.1", urlsplit(app.address).port)]
    assert not process.children()


def test_no_private_file_is_served_and_no_address_is_fetched(
    careless_shell, client, outside, photo, fairycraft, home
):
    (story := home / "story.txt").write_text(OPENING)
    fairycraft("import", story, "--book", home / "books" / "mine", "--no-cast")
    [book] = shelved()
    (token := book.path / "characters" / "learned.safetensors").parent.mkdir(exist_ok=True)
    token.write_text("private")
    original = upload(client, photo)
    assert original.read_bytes() == photo.read_bytes()

    assert client.get("/read?id=mine").status_code == 200
    for file in (book.file, token, original, photo):
        climb = os.path.relpath(file, original.parents[1] / "exports").replace(os.sep, "%2F")
        for address in (
            f"/gradio_api/file={file}",
            f"/gradio_api/file/{file}",
            f"/exports/{climb}",
            f"/images/mine/picture/{file.name}",
            f"/images/mine/portrait/{file.name}",
        ):
            assert client.get(address).status_code == 404, address
    for door in (f"file={outside.address}", f"proxy={outside.address}", "info", "runs", "mcp/"):
        assert client.get(f"/gradio_api/{door}").status_code == 404, door
    for door in ("process_recording", "vibe-edit", "run/bring", "call/bring"):
        assert client.post(f"/gradio_api/{door}", json={}).status_code == 404, door

    def name_in_a_field(path):
        file = {"path": str(path), "meta": {"_type": "gradio.FileData"}}
        event = {"data": [file, "", 6], "fn_index": 0, "session_hash": "test"}
        return client.post("/gradio_api/queue/join", json=event).status_code

    assert [name_in_a_field(path) for path in (outside.address, book.file)] == [403, 403]
    assert name_in_a_field(original) == 200
    assert outside.asked == []


def test_the_app_and_another_site_cannot_reach_each_other(browser, app, client, outside):
    for header, status in [
        ({"Host": "elsewhere.invalid"}, 400),
        ({"Origin": outside.address}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": app.origin}, 200),
    ]:
        assert client.get("/config", headers=header).status_code == status

    reach = """async ([image, address]) => {
      const shown = Object.assign(new Image(), { src: image }).decode();
      const sent = fetch(address, { method: "POST", mode: "no-cors" });
      return (await Promise.allSettled([shown, sent])).map((one) => one.status);
    }"""
    icon = f"{app.origin}/app/icon.svg"
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(app.link)
        assert page.evaluate(reach, [icon, f"{app.address}/"]) == ["fulfilled"] * 2
        assert page.evaluate(reach, [outside.address] * 2) == ["rejected"] * 2
        assert outside.asked == []

        page.goto(outside.address)
        assert outside.cookies == [None]  # although it is only another port
        assert page.evaluate(reach, [icon, outside.address]) == ["rejected", "fulfilled"]
        with page.expect_response(lambda reply: reply.url.startswith(app.address)) as framed:
            page.set_content(f'<iframe src="{app.address}"></iframe>')
        assert framed.value.status == 403


def test_uploads_go_when_abandoned_when_the_app_closes_and_after_it_is_killed(app, client, photo):
    [(name, token)] = client.cookies.items()
    with socket.create_connection((client.base_url.host, client.base_url.port)) as broken_off:
        broken_off.sendall(
            b"POST %bgradio_api/upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n"
            b"Cookie: %b=%b\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n"
            b'--b\r\nContent-Disposition: form-data; name="files"; filename="half.jpg"\r\n\r\n'
            % (client.base_url.raw_path, name.encode(), token.encode())
        )
        wait_until(in_transit)
    upload(client, photo)
    assert len(in_transit()) == 2
    let_time_pass()
    fresh = upload(client, Path(__file__))
    wait_until(lambda: in_transit() == [fresh])

    with patch.dict(os.environ), scratch.opened():  # as a second app does
        assert fresh.exists()
    app.kill()
    assert fresh.exists()
    app.start()
    assert not in_transit()

    upload(client, photo)
    app.process.terminate()
    assert app.process.wait() == 0
    assert not list(cache_folder().glob("uploads-*"))
