"""ComfyUI's HTTP API: uploading, running a workflow, and leaving nothing behind."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from secrets import token_hex
from time import monotonic, sleep
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import httpx2
from httpx2.websockets import HTTPXWSException, WebSocketSession
from PIL import Image
from pydantic import BaseModel

from fairycraft.book.images import MOST_MEGAPIXELS
from fairycraft.errors import FairyCraftError
from fairycraft.models.connection import Connection, Refused
from fairycraft.models.servers import Server
from fairycraft.painting.comfyui.workflow import OUTPUT, Workflow
from fairycraft.progress import Progress

_KIND = "ComfyUI"
_POLL_SECONDS, _TICK_SECONDS = 1, 0.1
_BRIEF_SECONDS = 2  # for what a picture can do without, and what comes after Stop
_ENDING_SECONDS = 60  # an interrupted job runs to the end of its step


class _Queued(BaseModel):
    prompt_id: str


class _Queue(BaseModel):
    queue_running: list[list[Any]]  # each is its number, its id, then more
    queue_pending: list[list[Any]]

    def runs(self, job: str) -> bool:
        return any(job in one[:2] for one in self.queue_running)

    def holds(self, job: str) -> bool:
        return self.runs(job) or any(job in one[:2] for one in self.queue_pending)


class _Output(BaseModel):
    images: list[dict[str, Any]] = []


class _Status(BaseModel):
    messages: list[tuple[str, dict[str, Any]]] = []


class _Finished(BaseModel):
    outputs: dict[str, _Output]
    status: _Status = _Status()


class _Inputs(BaseModel):
    required: dict[str, Any] = {}
    optional: dict[str, Any] = {}

    def choices(self, name: str) -> list[Any] | None:
        match (self.required | self.optional).get(name):
            case [list(choices), *_] | ["COMBO", {"options": list(choices)}]:
                return choices
        return None


class _NodeClass(BaseModel):
    input: _Inputs


def checkpoints_on(server: Server, progress: Progress) -> list[str]:
    return Connection(server, _KIND).ask(list[str], "GET", "/models/checkpoints", progress)


class Client:
    def __init__(self, server: Server, timeout: float) -> None:
        self._connection = Connection(server, _KIND, timeout)

    def check(self, workflow: Workflow, progress: Progress) -> None:
        """Names the nodes and models of `workflow` that the server lacks."""
        lacking = []
        for node in workflow.root.values():
            path = f"/object_info/{quote(node.class_type, safe='')}"
            known = self._connection.ask(dict[str, _NodeClass], "GET", path, progress)
            if not (kind := known.get(node.class_type)):
                lacking.append(f"the node “{node.class_type}”")
                continue
            for name, value in node.named_files.items():
                if (choices := kind.input.choices(name)) is not None and value not in choices:
                    lacking.append(f"“{value}”")
        if lacking:
            raise self._connection.trouble(
                f"lacks {', '.join(dict.fromkeys(lacking))}. Install that in ComfyUI, or connect "
                "it with another model or workflow on the Models page."
            )

    @contextmanager
    def uploaded(self, picture: Image.Image, progress: Progress) -> Iterator[str]:
        """Gives its name in a workflow. ComfyUI deletes nothing, so it is blanked afterwards."""
        name = f"fairycraft-{token_hex(8)}.png"

        def send() -> None:
            self._connection.content("POST", "/upload/image", Progress(), **_upload(name, picture))

        def blank() -> None:
            self._tidy("/upload/image", **_upload(name, Image.new("RGB", (1, 1))))

        with _sent(send, blank, progress):
            yield f"{name} [temp]"

    def run(self, workflow: Workflow, progress: Progress) -> Image.Image:
        job = client = str(uuid4())
        body = {"prompt": workflow.as_json(), "client_id": client, "prompt_id": job}
        has_ended = False

        def send() -> None:
            nonlocal job  # an older ComfyUI chooses the id itself
            try:
                queued = self._connection.ask(_Queued, "POST", "/prompt", Progress(), json=body)
            except Refused:
                self.check(workflow, progress)  # which says it more plainly
                raise
            job = queued.prompt_id

        def delete() -> None:
            if not has_ended:
                self._cancel(job)
                self._await_end(job)
            self._tidy("/history", json={"delete": [job]})

        with self._listening(client, progress) as listen, _sent(send, delete, progress):
            self._await(job, listen, progress)
            has_ended = True
            return self._picture(job, progress)

    def _await(self, job: str, listen: Callable[[], None], progress: Progress) -> None:
        was_running = True
        while (queue := self._queue(progress)).holds(job):
            if queue.runs(job) != was_running:
                was_running = not was_running
                progress.step("Painting" if was_running else "Waiting for ComfyUI's other work")
            listen()

    def _queue(self, progress: Progress, **options: float) -> _Queue:
        return self._connection.ask(_Queue, "GET", "/queue", progress, **options)

    def _picture(self, job: str, progress: Progress) -> Image.Image:
        history = self._connection.ask(dict[str, _Finished], "GET", f"/history/{job}", progress)
        finished = history.get(job, _Finished(outputs={}))
        if failure := dict(finished.status.messages).get("execution_error"):
            node, said = failure.get("node_type"), failure.get("exception_message")
            raise self._connection.failure(f"{node}: {said}")
        if not (files := finished.outputs.get(OUTPUT, _Output()).images):
            raise self._connection.trouble(
                "gave no picture. The work was cancelled there, or ComfyUI restarted. Paint again."
            )
        content = self._connection.content("GET", "/view", progress, params=files[0])
        with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            picture = Image.open(BytesIO(content), formats=["PNG"])
            if picture.width * picture.height <= MOST_MEGAPIXELS * 1e6:
                plain = picture.convert("RGB")
                plain.info = {}  # ComfyUI writes the whole workflow there
                return plain
        raise self._connection.trouble("sent a damaged picture. Paint again.")

    def _cancel(self, job: str) -> None:
        """Only if it is running: an older ComfyUI interrupts whoever's work that is."""
        self._tidy("/queue", json={"delete": [job]})
        with suppress(FairyCraftError):
            if self._queue(Progress(), timeout=_BRIEF_SECONDS).runs(job):
                self._tidy("/interrupt", json={"prompt_id": job})

    def _await_end(self, job: str) -> None:
        """ComfyUI writes a job into its history only as the job leaves the queue."""
        until = monotonic() + _ENDING_SECONDS
        with suppress(FairyCraftError):
            while self._queue(Progress(), timeout=_BRIEF_SECONDS).runs(job) and monotonic() < until:
                sleep(_POLL_SECONDS / 4)

    def _tidy(self, path: str, **request: Any) -> None:
        with suppress(FairyCraftError):
            self._connection.content("POST", path, Progress(), timeout=_BRIEF_SECONDS, **request)

    @contextmanager
    def _listening(self, client: str, progress: Progress) -> Iterator[Callable[[], None]]:
        """Gives a pause between two polls. Steps come by WebSocket, which a proxy may not pass."""
        socket: WebSocketSession | None = None

        def listen() -> None:
            nonlocal socket
            until = monotonic() + _POLL_SECONDS
            while monotonic() < until:
                progress.check()
                if not socket:
                    progress.stop.wait(_TICK_SECONDS)
                    continue
                try:
                    if _is_last(getattr(socket.receive(_TICK_SECONDS), "data", None), progress):
                        return
                except TimeoutError:
                    pass
                except HTTPXWSException:
                    socket = None

        progress.step("Painting")
        with ExitStack() as stack:
            with suppress(httpx2.HTTPError, HTTPXWSException):
                url = self._connection.url(f"/ws?clientId={client}")
                timeout = httpx2.Timeout(_BRIEF_SECONDS)
                socket = stack.enter_context(
                    self._connection.client.websocket(url, timeout=timeout)
                )
            yield listen


@contextmanager
def _sent(
    send: Callable[[], object], undo: Callable[[], None], progress: Progress
) -> Iterator[None]:
    """`undo` always comes after the end of `send`. Stop waits for them only briefly."""
    progress.check()
    in_order = ThreadPoolExecutor(1)
    try:
        sending = in_order.submit(send)
        while not wait([sending], _TICK_SECONDS).done:
            progress.check()
        sending.result()
        yield
    finally:
        wait([in_order.submit(undo)], _BRIEF_SECONDS)
        in_order.shutdown(wait=False)


def _is_last(message: object, progress: Progress) -> bool:
    """Reports a step. Previews, which come as bytes, have not been screened and are ignored."""
    with suppress(ValueError):
        match json.loads(message) if isinstance(message, str) else None:
            case {"type": "progress", "data": {"value": int(done), "max": int(steps)}} if steps:
                progress.step("Painting", done / steps)
            case {"type": "executing", "data": {"node": None}}:
                return True
    return False


def _upload(name: str, picture: Image.Image) -> dict[str, Any]:
    picture.save(content := BytesIO(), "PNG")
    files = {"image": (name, content.getvalue(), "image/png")}
    return {"files": files, "data": {"type": "temp", "overwrite": "true"}}
