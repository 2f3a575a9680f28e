"""Serving pages: what the console and the labelling page have in common."""

import json
import mimetypes
import socket
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from bridge.console.access import MAX_BODY_BYTES, Guard, Role, Tokens, is_loopback
from bridge.console.certificate import Certificate, own_certificate
from bridge.console.facts import FACTS
from bridge.errors import PilotseatError
from bridge.messages import MAX_TEXT

HERE = Path(__file__).parent
REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

# Windows can register .js as plain text, which browsers refuse to run as a module.
mimetypes.add_type("text/javascript", ".js")


def new_app(pages: Mapping[str, str], unlisted: Mapping[str, str] | None = None) -> FastAPI:
    """An app that serves `pages` (a path to the name of its template) and their static files.

    Those that are `unlisted` are served too, but are not in the menu.
    """
    served = {**pages, **(unlisted or {})}
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(directory=HERE / "static"))
    templates = Jinja2Templates(HERE / "templates")
    shared = {"facts": json.dumps(FACTS), "max_text": MAX_TEXT}

    async def page(request: Request) -> Response:
        name = served[request.scope["path"]]
        shown = pages if request.state.role == "instructor" else {"/": name}
        return templates.TemplateResponse(request, f"{name}.html", {"page": name, "pages": shown, **shared})

    for path in served:
        app.get(path)(page)
    for error in (PilotseatError, OSError):
        app.add_exception_handler(error, lambda _, raised: PlainTextResponse(str(raised), 400))
    return app


def report_page(html: str) -> Response:
    return HTMLResponse(html, headers={"Content-Security-Policy": REPORT_POLICY})


class Site(NamedTuple):
    address: str
    tokens: Tokens | None
    made: Certificate | None = None  # by the console itself

    def link(self, path: str = "/", role: Role = "instructor") -> str:
        return f"{self.address}{path}" + (f"?token={getattr(self.tokens, role)}" if self.tokens else "")

    @property
    def advice(self) -> list[str]:
        """Lines to print under the links."""
        if self.made is None:
            return []
        return [
            f"Browsers will warn of the console's own certificate, {self.made.path}.",
            f"Accept it only if its SHA-256 fingerprint is {self.made.fingerprint}",
        ]


def _public_name(host: str, certificate: Certificate | None) -> str:
    """What other machines call this one."""
    if host not in ("", "0.0.0.0", "::"):
        return host
    return (certificate and certificate.host) or socket.gethostname()


@contextmanager
def serving(
    app: FastAPI,
    host: str = "127.0.0.1",
    port: int = 0,
    *,
    token: bool = False,
    seats: Collection[str] = (),
    certificate: Certificate | None = None,
) -> Iterator[Site]:
    """Serve on a thread until the block ends. Port 0 is any free one. Each of `seats` has a trainee of its own.

    Beyond loopback there are always tokens and HTTPS.
    """
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PilotseatError(f"cannot serve: {error.strerror}; choose another --port or --host") from None
    with listener:
        # Replies are small and should leave at once; accepted connections inherit this.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, name, public = listener.getsockname()[1], _public_name(host, certificate), not is_loopback(host)
        tokens = Tokens.new(seats) if token or seats or public else None
        made = own_certificate(name) if public and not certificate else None
        if shown := certificate or made:
            shown.read()
        config = uvicorn.Config(
            Guard(app, port, tokens),
            log_level="warning",
            lifespan="off",
            proxy_headers=False,
            ws="websockets-sansio",
            ws_max_size=MAX_BODY_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=3,
            ssl_certfile=shown.path if shown else None,
            ssl_keyfile=shown.key if shown else None,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="console", daemon=True)
        thread.start()
        try:
            scheme, address = "https" if shown else "http", f"[{name}]" if ":" in name else name
            yield Site(f"{scheme}://{address}:{port}", tokens, made)
        finally:
            server.should_exit = True
            thread.join()
