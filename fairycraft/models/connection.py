"""Calls to a connected server. Each can be stopped, and each failure becomes a plain message."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import httpx2
from pydantic import TypeAdapter, ValidationError

from fairycraft.errors import FairyCraftError
from fairycraft.models.servers import Server
from fairycraft.models.waiting import stoppable
from fairycraft.progress import Progress

Reply = TypeVar("Reply")

_CONNECT_SECONDS = 10
_MOST_BYTES = 200 * 10**6
_QUOTED_LETTERS = 300
_TELLING = ("error", "detail", "message", "details", "node_errors", "errors")


class Refused(FairyCraftError):
    """The server is there, and does not take this request."""


class Connection:
    """Goes to the server's own address only: through no proxy, and following no redirect."""

    def __init__(self, server: Server, kind: str, timeout: float = _CONNECT_SECONDS) -> None:
        """`kind` is what the server should be, such as "ComfyUI". `timeout` is for a silence."""
        self._server, self._kind, self._timeout = server, kind, timeout
        self.client = httpx2.Client(
            headers={"Authorization": f"Bearer {server.key}"} if server.key else {},
            timeout=httpx2.Timeout(timeout, connect=_CONNECT_SECONDS),
            # llama-server hangs up after a stream, without saying that it will.
            limits=httpx2.Limits(max_keepalive_connections=0),
            verify=_certificates(),
            trust_env=False,
        )

    def url(self, path: str) -> str:
        return self._server.address + path

    def content(self, method: str, path: str, progress: Progress, **request: Any) -> bytes:
        def chunks() -> Iterator[bytes]:
            with self._response(method, path, request) as response:
                yield from response.iter_bytes()

        content = bytearray()
        for chunk in stoppable(chunks(), progress):
            content += chunk
            if len(content) > _MOST_BYTES:
                raise self.wrong_kind()
        return bytes(content)

    def ask(
        self, reply: type[Reply], method: str, path: str, progress: Progress, **request: Any
    ) -> Reply:
        return self.parse(reply, self.content(method, path, progress, **request))

    def events(self, path: str, body: object, progress: Progress) -> Iterator[str]:
        """The data of each server-sent event."""

        def data() -> Iterator[str]:
            with self._response("POST", path, {"json": body}) as response:
                yield from (event.data for event in httpx2.EventSource(response))

        return stoppable(data(), progress)

    def parse(self, reply: type[Reply], content: str | bytes) -> Reply:
        try:
            return TypeAdapter(reply).validate_json(content)
        except ValidationError:
            raise self.wrong_kind() from None

    def failure(self, said: object) -> Refused:
        """With what the server said, less the key, which some repeat."""
        words = " ".join(_sentences(said))
        words = words.replace(self._server.key, "…") if self._server.key else words
        quoted = " ".join(words.split())[:_QUOTED_LETTERS]
        return Refused(f"{self._name} says: “{quoted}”. Put that right there, then try again.")

    def trouble(self, what: str) -> FairyCraftError:
        return FairyCraftError(f"{self._name} {what}")

    def wrong_kind(self) -> FairyCraftError:
        return self.trouble(f"does not answer as {self._kind} does. Check its address and port.")

    @property
    def _name(self) -> str:
        return f"The server at {self._server.address}"

    @contextmanager
    def _response(
        self, method: str, path: str, request: dict[str, Any]
    ) -> Iterator[httpx2.Response]:
        try:
            with self.client.stream(method, self.url(path), **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> FairyCraftError:
        if isinstance(error, httpx2.ReadTimeout | httpx2.WriteTimeout):
            return self.trouble(
                f"has been silent for {self._timeout:g} seconds. It may be busy, or its model too "
                "large for it. Try again, or choose a smaller model."
            )
        if isinstance(error, httpx2.SSEError | httpx2.DecodingError):
            return self.wrong_kind()
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return self.trouble("has a certificate that this computer does not trust. Install it.")
        if isinstance(error, httpx2.NetworkError | httpx2.ProtocolError) and not isinstance(
            error, httpx2.ConnectError
        ):
            return self.trouble("hung up before it had answered. See that it runs, and try again.")
        return self.trouble(
            "cannot be reached. Start it or check its address. "
            "To work without it, disconnect it on the Models page."
        )

    def _refusal(self, response: httpx2.Response) -> FairyCraftError:
        status = response.status_code
        if status in (401, 403):
            wish = "does not accept the key" if self._server.key else "asks for a key"
            return self.trouble(f"{wish}. Connect it with the right one on the Models page.")
        if status in (429, 502, 503, 504):
            return self.trouble(f"is busy or still starting (HTTP {status}). Try again shortly.")
        try:
            response.read()
            said = response.json()
        except ValueError:
            return self.failure(f"HTTP {status}") if status >= 500 else self.wrong_kind()
        return self.failure(said if any(_sentences(said)) else f"HTTP {status}")


def _sentences(said: object) -> Iterator[str]:
    """The words for people in an error's JSON. ComfyUI lists them by node."""
    if isinstance(said, str):
        yield said
    elif isinstance(said, list):
        for part in said:
            yield from _sentences(part)
    elif isinstance(said, dict):
        telling = [said[name] for name in _TELLING if name in said]
        yield from _sentences(telling or [one for one in said.values() if isinstance(one, dict)])


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
