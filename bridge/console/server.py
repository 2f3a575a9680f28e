"""Serving pages: what the console and the labelling page have in common."""

import json
import mimetypes
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from bridge.console.access import MAX_BODY_BYTES, Guard, Role, Tokens, is_loopback
from bridge.console.facts import FACTS
from bridge.errors import PilotseatError
from bridge.messages import MAX_TEXT

HERE = Path(__file__).parent

# Windows can register .js as plain text, which browsers refuse to run as a module.
mimetypes.add_type("text/javascript", ".js")


def new_app(pages: Mapping[str, str]) -> FastAPI:
    """An app that serves `pages` (a path to the name of its template) and their static files."""
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(directory=HERE / "static"))
    templates = Jinja2Templates(HERE / "templates")
    shared = {"facts": json.dumps(FACTS), "max_text": MAX_TEXT}

    async def page(request: Request) -> Response:
        name = pages[request.scope["path"]]
        shown = pages if request.state.role == "instructor" else {"/": name}
        return templates.TemplateResponse(request, f"{name}.html", {"page": name, "pages": shown, **shared})

    for path in pages:
        app.get(path)(page)
    for error in (PilotseatError, OSError):
        app.add_exception_handler(error, lambda _, raised: PlainTextResponse(str(raised), 400))
    return app


class Site(NamedTuple):
    address: str
    tokens: Tokens | None

    def link(self, path: str = "/", role: Role = "instructor") -> str:
        return f"{self.address}{path}" + (f"?token={getattr(self.tokens, role)}" if self.tokens else "")


@contextmanager
def serving(app: FastAPI, host: str = "127.0.0.1", port: int = 0, *, token: bool = False) -> Iterator[Site]:
    """Serve on a thread until the block ends. Port 0 is any free one. Beyond loopback there is always a token."""
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except OSError as error:
        raise PilotseatError(f"cannot serve: {error.strerror}; choose another --port or --host") from None
    # Replies are small and should leave at once; accepted connections inherit this.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    tokens = Tokens.new() if token or not is_loopback(host) else None
    config = uvicorn.Config(
        Guard(app, port, tokens),
        log_level="warning",
        lifespan="off",
        proxy_headers=False,
        ws="websockets-sansio",
        ws_max_size=MAX_BODY_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="console", daemon=True)
    thread.start()
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ipv6 else host
    try:
        yield Site(f"http://{name}:{port}", tokens)
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
