"""`pilotseat console`: the web console, for a daemon that runs elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli._options import ClientKeys, Config, DaemonIn, DaemonOut, RubricFile, Scenes
from agent.cli._serving import DEFAULT_PORT, CertificateFile, Host, KeyFile, Port, Token
from agent.launch.children import wait_for_stop
from bridge.voice.settings import ENDPOINT

app = typer.Typer()


@app.command()
def console(
    port: Port = DEFAULT_PORT,
    host: Host = "127.0.0.1",
    token: Token = False,
    certificate: CertificateFile = None,
    key: KeyFile = None,
    rubric: RubricFile = None,
    config: Config = None,
    inbound: DaemonIn = None,
    outbound: DaemonOut = None,
    keys: ClientKeys = None,
    voice: Annotated[str, typer.Option(help="The --listen of `pilotseat voice`.")] = ENDPOINT,
    scenes: Scenes = None,
    recordings: Annotated[
        Path | None, typer.Option(help="The folder of recordings to replay.", show_default="recordings")
    ] = None,
) -> None:
    """Serve the radar scope, the instructor's page and replays. It attaches whenever the daemon is up."""
    from agent.launch.console import console, links
    from agent.settings import load_settings
    from bridge.console.live import DaemonAddress

    settings = load_settings(config, inbound=inbound, outbound=outbound, scenes=scenes)
    daemon = DaemonAddress(*settings.client_endpoints, keys, voice)
    if recordings and not recordings.is_dir():
        raise typer.BadParameter(f"{recordings} is not a folder", param_hint="--recordings")
    with console(
        daemon,
        recordings or settings.record.parent,
        host,
        port,
        token=token,
        airlines=settings.airlines,
        scenes=settings.scenes,
        rubric=rubric,
        certificate=certificate,
        key=key,
    ) as site:
        print(links(site), flush=True)
        wait_for_stop()
