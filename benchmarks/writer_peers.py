"""The usual ways to get several continuations from a GGUF, each in its likely best settings."""

import shutil
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import sleep

import httpx2
import llama_cpp

from fairycraft.llm.llamacpp.context import Tokens
from fairycraft.models.hardware import this_computer

TOKENS = 40
CANDIDATES = 10

Peer = Callable[[Tokens, int], object]  # after a story, writes all the candidates to that length

_SAMPLING = {"top_k": 64, "top_p": 0.9}
_SERVER_FLAGS = (
    "--kv-unified --flash-attn off -ctk bf16 -ctv bf16",
    "--kv-unified --flash-attn on",
    "--kv-unified --flash-attn off -ctk bf16 -ctv bf16 -t 1",  # for cores that share no cache
)


def llamas(weights: Path) -> Iterator[tuple[str, Peer]]:
    for flash in (True, False):
        yield f"flash_attn={flash}", _llama(weights, flash)


def servers(weights: Path, running: ExitStack) -> Iterator[tuple[str, Peer]]:
    if shutil.which("llama-server"):
        for flags in _SERVER_FLAGS:
            yield flags, _server(weights, flags, running)


def _llama(weights: Path, flash: bool) -> Peer:
    threads = this_computer().cores
    llama = llama_cpp.Llama(
        str(weights),
        n_ctx=4096,
        n_threads=threads,
        n_threads_batch=threads,
        flash_attn=flash,
        verbose=False,
    )

    def write(story: Tokens, length: int) -> None:
        for _ in range(CANDIDATES):
            # `generate` is `Llama`'s quickest way: no text is assembled, and it never stops early.
            tokens = llama.generate(story, temp=0.7, **_SAMPLING)
            for _ in range(length):
                next(tokens)

    return write


def _server(weights: Path, flags: str, running: ExitStack) -> Peer:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    common = f"--port {port} -t {this_computer().cores} -c 4096 -np {CANDIDATES} --cache-ram 0"
    command = ["llama-server", "-m", str(weights), "--offline", "--no-webui", "--log-disable"]
    server = running.enter_context(subprocess.Popen([*command, *f"{common} {flags}".split()]))
    running.callback(server.kill)
    client = httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=None)
    while server.poll() is None:
        with suppress(httpx2.ConnectError):
            if client.get("/health").is_success:
                break
        sleep(0.1)

    def write(story: Tokens, length: int) -> None:
        # One request for all ten, so that they share the story's cache.
        ask = {"prompt": story, "n_cmpl": CANDIDATES, "n_predict": length, "ignore_eos": True}
        settings = _SAMPLING | {"temperature": 0.7, "samplers": ["top_k", "top_p", "temperature"]}
        answers = client.post("/completion", json=ask | settings).raise_for_status().json()
        assert [one["tokens_predicted"] for one in answers] == [length] * CANDIDATES

    return write
