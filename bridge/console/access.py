"""Who may use the console. Other web sites never may; beyond this machine, only those who hold a token."""

import secrets
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridge.wire.sockets import is_local

Role = Literal["trainee", "instructor"]

# With the static files. Everything else shows what a trainee must not see.
TRAINEE_PATHS = ("/", "/live/trainee", "/voice", "/voice-check")
MAX_BODY_BYTES = 64 * 1024
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Tokens(NamedTuple):
    trainee: str
    instructor: str

    @classmethod
    def new(cls) -> "Tokens":
        return cls(secrets.token_urlsafe(24), secrets.token_urlsafe(24))

    def role_of(self, token: str) -> Role | None:
        if secrets.compare_digest(token.encode(), self.instructor.encode()):
            return "instructor"
        return "trainee" if secrets.compare_digest(token.encode(), self.trainee.encode()) else None


def is_loopback(host: str) -> bool:
    return is_local(f"tcp://{host}:0")


def _from_another_site(connection: HTTPConnection) -> bool:
    """Following a link is harmless; anything else must come from the console's own pages."""
    headers = connection.headers
    if "origin" in headers:
        return headers["origin"].partition("://")[2] != headers.get("host")
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and headers.get("sec-fetch-mode") != "navigate"


def _addressed_to_loopback(connection: HTTPConnection) -> bool:
    """A web site can point its own name at 127.0.0.1, but its requests still carry that name."""
    try:
        return is_loopback(urlsplit(f"//{connection.headers.get('host', '')}").hostname or "")
    except ValueError:
        return False


def _too_long(connection: HTTPConnection) -> bool:
    return (
        "transfer-encoding" in connection.headers or int(connection.headers.get("content-length", 0)) > MAX_BODY_BYTES
    )


class Guard:
    """Stands before an app and refuses what must be refused. The app finds the user's `role` in its state."""

    def __init__(self, app: ASGIApp, port: int, tokens: Tokens | None) -> None:
        self._app = app
        self._tokens = tokens
        self._cookie = f"pilotseat-{port}"  # a browser shares a host's cookies among its ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        answer = self._check(HTTPConnection(scope))
        if answer is not None and scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await (answer or self._app)(scope, receive, send_with_headers)

    def _check(self, connection: HTTPConnection) -> Response | None:
        if self._tokens is None and not _addressed_to_loopback(connection):
            return PlainTextResponse("The Host header must name this machine: open 127.0.0.1 or localhost.", 403)
        if _from_another_site(connection):
            return PlainTextResponse("Other web sites may not use the console.", 403)
        if _too_long(connection):
            return PlainTextResponse(f"A request must state its length, of at most {MAX_BODY_BYTES} bytes.", 413)
        role: Role | None = "instructor"
        if self._tokens is not None:
            linked = connection.query_params.get("token")
            role = self._tokens.role_of(linked or connection.cookies.get(self._cookie, ""))
            if role is None:
                return PlainTextResponse("Open the link, with its token, that the console printed as it started.", 401)
            if linked:
                return self._remember(linked, connection)
        path = connection.scope["path"]
        if role == "trainee" and path not in TRAINEE_PATHS and not path.startswith("/static/"):
            return PlainTextResponse("This page needs the instructor's link.", 403)
        connection.state.role = role
        return None

    def _remember(self, token: str, connection: HTTPConnection) -> Response:
        """Move the token from the address bar, where others would see it, to a cookie."""
        url = connection.url.remove_query_params("token")
        response = RedirectResponse(f"/{url.path.lstrip('/')}?{url.query}".removesuffix("?"), 303)
        response.set_cookie(self._cookie, token, httponly=True, samesite="lax")
        return response
