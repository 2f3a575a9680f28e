"""Who may use the console. Other web sites never may; beyond this machine, only those who hold a token."""

import secrets
from collections.abc import Collection, Mapping
from functools import partial
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import URL, MutableHeaders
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
NO_TOKEN = "Open the link, with its token, that the console printed as it started.\n请打开控制台启动时给出的链接。"
NOT_A_TRAINEES = "This page needs the instructor's link.\n此页面需要教员的链接。"
NOT_YOURS = "This is another trainee's exercise. Open your own link.\n这是其他学员的练习，请打开自己的链接。"


class User(NamedTuple):
    role: Role
    seat: str | None = None  # in a class, the one exercise that a trainee may use


class Tokens(NamedTuple):
    trainee: str  # in a class there is none
    instructor: str
    seats: Mapping[str, str]  # by exercise

    @classmethod
    def new(cls, seats: Collection[str] = ()) -> "Tokens":
        token = partial(secrets.token_urlsafe, 24)
        return cls("" if seats else token(), token(), {seat: token() for seat in seats})

    def user_of(self, token: str) -> User | None:
        users = {self.instructor: User("instructor"), self.trainee: User("trainee")}
        users |= {own: User("trainee", seat) for seat, own in self.seats.items()}
        known = (user for own, user in users.items() if own and secrets.compare_digest(token.encode(), own.encode()))
        return next(known, None)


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
    """Stands before an app and refuses what must be refused. The app's state has the user's `role` and `seat`."""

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
        user: User | None = User("instructor")
        if self._tokens is not None:
            linked = connection.query_params.get("token")
            # Each role has its cookie, so an instructor who tries a trainee's link is still the instructor.
            held = [connection.cookies.get(f"{self._cookie}-{role}", "") for role in ("instructor", "trainee")]
            user = next(filter(None, map(self._tokens.user_of, [linked] if linked else held)), None)
            if user and linked:
                return self._remember(linked, user, connection)
        if user is None:
            return PlainTextResponse(NO_TOKEN, 401)
        connection.state.role, connection.state.seat = user
        connection.state.tokens = self._tokens
        return None if user.role == "instructor" else _keep_in_place(user, connection)

    def _remember(self, token: str, user: User, connection: HTTPConnection) -> Response:
        """Move the token from the address bar, where others would see it, to a cookie."""
        response = _redirect(connection.url.remove_query_params("token"), user)
        secure = connection.url.scheme == "https"
        response.set_cookie(f"{self._cookie}-{user.role}", token, httponly=True, samesite="lax", secure=secure)
        return response


def _redirect(url: URL, user: User) -> Response:
    url = url.include_query_params(exercise=user.seat) if user.seat else url
    return RedirectResponse(f"/{url.path.lstrip('/')}?{url.query}".removesuffix("?"), 303)


def _keep_in_place(trainee: User, connection: HTTPConnection) -> Response | None:
    path, asked = connection.scope["path"], connection.query_params.getlist("exercise")
    if path.startswith("/static/"):
        return None
    if path not in TRAINEE_PATHS:
        return PlainTextResponse(NOT_A_TRAINEES, 403)
    if trainee.seat is None or asked == [trainee.seat] or path.startswith("/voice"):  # which goes by the seat
        return None
    return PlainTextResponse(NOT_YOURS, 403) if asked else _redirect(connection.url, trainee)
