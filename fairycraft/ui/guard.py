"""Whom the app answers, what it answers, and where its pages may reach."""

from contextlib import suppress
from pathlib import PurePath
from typing import Any

from fastapi import Depends, HTTPException, Request
from gradio_client.utils import is_file_obj, traverse
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairycraft.ui import scratch
from fairycraft.ui.login import Login, OwnerOnly

LOOPBACK = "127.0.0.1"

_EVENTS = "/gradio_api/queue/join"
# The routes of Gradio's that the pages use. Among the rest are ones that fetch any address,
# serve uploads back, and run ffmpeg.
_NEEDED = {
    "/",
    "/book",
    "/models",
    "/config",
    "/theme.css",
    "/favicon.ico",
    "/manifest.json",
    "/pwa_icon",
    "/assets/{path:path}",
    "/static/{path:path}",
    "/svelte/{path:path}",
    "/gradio_api/startup-events",
    "/gradio_api/heartbeat/{session_hash}",
    "/gradio_api/component_server/",
    "/gradio_api/queue/data",
    "/gradio_api/upload",
    "/gradio_api/upload_progress",
    _EVENTS,
}
_RULES_FOR_THE_BROWSER = {
    # Gradio's page has inline scripts and evaluates its templates, so these cannot be forbidden.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; "
        "form-action 'self'; frame-ancestors 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",  # holds for what is in its cache too
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guards(login: Login) -> dict[str, Any]:
    """Arguments for the FastAPI app that Gradio builds."""
    return {
        "middleware": [
            Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"]),
            Middleware(_OwnPagesOnly),
            Middleware(OwnerOnly, login=login),
        ],
        "dependencies": [Depends(_needed_routes_only)],
        "openapi_url": None,
        "telemetry": {"auto_configure": False},
    }


class _OwnPagesOnly:
    """Refuses another site's page, and has the browser keep ours from reaching another site."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RULES_FOR_THE_BROWSER)
            await send(message)

        handler = self._app
        if scope["type"] == "http" and _is_foreign(Headers(scope=scope)):
            handler = PlainTextResponse("FairyCraft answers only its own pages.", 403)
        with suppress(ClientDisconnect):  # a tab was closed in the middle of an upload
            await handler(scope, receive, send_with_rules)


def _is_foreign(headers: Headers) -> bool:
    own = f"http://{headers.get('host')}"
    # A picture embedded by another site is asked for without an Origin.
    embedded = headers.get("sec-fetch-dest", "document") != "document"
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return headers.get("origin", own) != own or (embedded and from_elsewhere)


async def _needed_routes_only(request: Request) -> None:
    route = request.scope["route"].path
    if route not in _NEEDED:
        raise HTTPException(404)
    if route == _EVENTS:
        traverse(await request.json(), _require_upload, is_file_obj)


def _require_upload(file: dict[str, str]) -> None:
    """Gradio downloads a file that any field's value names by its address."""
    if not PurePath(file["path"]).is_relative_to(scratch.folder()):
        raise HTTPException(403, "That file was not uploaded.")
