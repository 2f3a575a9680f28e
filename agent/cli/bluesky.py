"""`pilotseat bluesky`: the adapter between BlueSky and a daemon."""

import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from agent.cli._options import EXERCISE_HELP, ClientKeys, Config, DaemonIn, DaemonOut
from agent.launch.children import end_with_parent

app = typer.Typer()


@app.command()
def bluesky(
    exercise: Annotated[
        str | None,
        typer.Argument(help=EXERCISE_HELP),
    ] = None,
    attach: Annotated[bool, typer.Option("--attach", help="Use the BlueSky that runs on this machine.")] = False,
    ports: Annotated[tuple[int, int], typer.Option(help="That BlueSky's recv_port and send_port.")] = (11000, 11001),
    config: Config = None,
    inbound: DaemonIn = None,
    outbound: DaemonOut = None,
    name: Annotated[str, typer.Option(help="The exercise's name on the daemon's wire.")] = "default",
    keys: ClientKeys = None,
    pace: Annotated[float | None, typer.Option(min=0.1, max=1000, help="Times real time.", show_default="1")] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait until the instructor resumes it.")] = False,
    child: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Fly the daemon's readbacks in BlueSky, and send it the traffic. Starts BlueSky unless told to attach."""
    from agent.logs import configure_logs
    from agent.settings import load_settings
    from bridge.bluesky.attached import Attached
    from bridge.bluesky.embedded import Embedded
    from bridge.client import Client
    from bridge.flying.adapter import TOPICS, Adapter
    from bridge.flying.exercise import Exercise, load_exercise
    from bridge.messages.controls import Pace

    if not (exercise or attach):
        raise typer.BadParameter("name an exercise, or pass --attach")
    if child:
        end_with_parent()
    chosen = load_exercise(exercise) if exercise else Exercise()
    settings = load_settings(config, inbound=inbound, outbound=outbound)
    configure_logs(settings.log_level)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    wanted = Pace(paused=paused, pace=pace or 1) if pace or paused or not attach else None
    with ExitStack() as held:
        client = held.enter_context(Client(*settings.client_endpoints, name, topics=TOPICS, keys=keys))
        simulator = held.enter_context(Attached(ports)) if attach else Embedded()
        Adapter(simulator, client, chosen, wanted).run()


@app.command("bluesky-plugin")
def bluesky_plugin(
    workdir: Annotated[Path, typer.Argument(help="Your BlueSky's working folder.")] = Path("~/bluesky"),
    replace: Annotated[bool, typer.Option("--replace", help="Replace the plugin that is there.")] = False,
) -> None:
    """Add the ATC command to your own BlueSky's console."""
    from bridge.bluesky.workdir import install_plugin

    folder = workdir.expanduser()
    if not folder.is_dir():
        raise typer.BadParameter(f"{folder} is not a folder; BlueSky makes it when it first starts")
    print(
        f"Wrote {install_plugin(folder, replace=replace)}. Restart BlueSky, then type PLUGIN PILOTSEAT in its console."
    )
