"""What the commands that serve pages share."""

import os
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_PORT = 8600

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to serve on; 0 takes any free one.")]
Host = Annotated[str, typer.Option(help="The address to serve on. Beyond loopback it is HTTPS, with tokens.")]
Token = Annotated[bool, typer.Option("--token", help="Require a token on loopback too, as on a shared machine.")]
CertificateFile = Annotated[
    Path | None, typer.Option("--certificate", help="For HTTPS, as PEM.", show_default="one that it makes")
]
KeyFile = Annotated[Path | None, typer.Option("--key", help="The certificate's key, if it is in a file of its own.")]
Browser = Annotated[bool, typer.Option(help="Open the page in the default browser.")]


def open_in_browser(link: str) -> None:
    """On a thread, as some browsers return only when they are closed. A text browser cannot show a scope."""
    with suppress(webbrowser.Error):
        browser = webbrowser.get()
        if type(browser) is not webbrowser.GenericBrowser or "BROWSER" in os.environ:
            threading.Thread(target=browser.open, args=[link], daemon=True).start()
