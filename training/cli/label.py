"""`pilotseat-train label`: label a library's scenes in the browser."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli._serving import DEFAULT_PORT, Browser, Host, Port, Token, open_in_browser
from agent.launch.children import wait_for_stop

app = typer.Typer()


@app.command()
def label(
    library: Annotated[Path, typer.Argument(metavar="DIR", help="A library made by `pilotseat-train scenes`.")],
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", help="A label to offer; give it once for each.", show_default="the library's"),
    ] = None,
    port: Port = DEFAULT_PORT + 1,
    host: Host = "127.0.0.1",
    token: Token = False,
    browser: Browser = True,
) -> None:
    """Label the scenes that ASVM²L's committee is least sure of, on a radar scope. Each answer is saved at once."""
    from bridge.console.labelling import labelling_app
    from bridge.console.server import serving
    from training.scenes.labelling import Labelling

    with serving(labelling_app(Labelling(library, classes)), host, port, token=token) as site:
        print(
            f"Label at {site.link()}\nCtrl-C stops; the answers are kept in {library}.",
            *site.advice,
            sep="\n",
            flush=True,
        )
        if browser:
            open_in_browser(site.link())
        wait_for_stop()
