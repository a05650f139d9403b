"""Only the owner gets in: by a token in the app's link, and after that by a cookie.

Browsers send a cookie to every port of an address. So the app is served under a path that cannot be
guessed, and the cookie is for that path alone. Addresses in the app's pages must be relative.
"""

import re
from contextlib import suppress
from hashlib import sha256
from secrets import compare_digest, token_hex

from filelock import FileLock
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from fairycraft.paths import asset, data_folder, replacing

_TOKEN_BYTES = 24
_COOKIE_SECONDS = 400 * 24 * 60 * 60  # the longest that browsers allow
_COOKIE = "fairycraft"
# Asked for without the cookie, by Gradio as it starts and by the browser. They tell of no book.
_PUBLIC = ("/app/", "/typeface/", "/favicon.ico", "/manifest.json", "/gradio_api/startup-events")


class Login:
    def __init__(self) -> None:
        self._token = _stored_token()
        self._one_time_token: str | None = None
        self.root = f"/{sha256(self._token.encode()).hexdigest()[:20]}"

    def link(self, address: str) -> str:
        return f"{address}?token={self._token}"

    def one_time_link(self, address: str) -> str:
        """For starting a browser, whose command line other accounts can read."""
        self._one_time_token = token_hex(_TOKEN_BYTES)
        return f"{address}?token={self._one_time_token}"

    def holds(self, path: str) -> bool:
        return _matches("/".join(path.split("/")[:2]), self.root)

    def intercept(self, request: HTTPConnection) -> Response | None:
        """The answer to give in the app's place, if any. Only the owner is told the root."""
        path, token = request.scope["path"], request.query_params.get("token")
        is_known = self.holds(path) and _matches(request.cookies.get(_COOKIE), self._token)
        if token is None:
            if is_known or path.startswith(_PUBLIC):
                return None
        elif self._redeem(token) or is_known:
            # Redirected, so that the token stays out of the address bar and bookmarks.
            inside = request.url.replace(path=self.root + path.removeprefix(self.root))
            welcome = RedirectResponse(inside.remove_query_params("token"), 303)
            welcome.set_cookie(
                _COOKIE, self._token, _COOKIE_SECONDS, path=self.root, httponly=True, samesite="lax"
            )
            return welcome
        return HTMLResponse(asset("app/login.html").read_bytes(), 401)

    def _redeem(self, token: str) -> bool:
        if _matches(token, self._one_time_token):
            self._one_time_token = None
            return True
        return _matches(token, self._token)


class OwnerOnly:
    """Middleware that puts a `Login` before every route."""

    def __init__(self, app: ASGIApp, login: Login) -> None:
        self._app, self._login = app, login

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None
        if scope["type"] != "lifespan":
            answer = self._login.intercept(HTTPConnection(scope))
            if self._login.holds(scope["path"]):
                scope = {**scope, "root_path": self._login.root}
        await (answer or self._app)(scope, receive, send)


def _matches(given: str | None, secret: str | None) -> bool:
    return bool(given and secret and given.isascii() and compare_digest(given, secret))


def _stored_token() -> str:
    """The same at every start, so that a browser stays known."""
    file = data_folder() / "token"
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        with suppress(FileNotFoundError):
            token = file.read_text(encoding="ascii", errors="replace").strip()
            if re.fullmatch(f"[0-9a-f]{{{2 * _TOKEN_BYTES}}}", token):
                return token
        with replacing(file) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(token := token_hex(_TOKEN_BYTES), encoding="ascii")
    return token
