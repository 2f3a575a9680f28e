"""`pilotseat run`: the daemon."""

import gc
import json
import signal
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from agent.cli._options import AirlinesFile, Config, Device, Model, Scenes
from agent.launch.children import end_with_parent

app = typer.Typer()


@app.command()
def run(
    config: Config = None,
    inbound: Annotated[
        str | None, typer.Option("--in", help="Where instructions come in.", show_default="tcp://127.0.0.1:5555")
    ] = None,
    outbound: Annotated[
        str | None, typer.Option("--out", help="Where replies go out.", show_default="tcp://127.0.0.1:5556")
    ] = None,
    connect: Annotated[bool | None, typer.Option("--connect/--bind", help="Connect to the two endpoints.")] = None,
    record: Annotated[
        Path | None, typer.Option(help="The recording, resumed if it exists.", show_default="recordings/pilotseat.db")
    ] = None,
    daily: Annotated[bool | None, typer.Option("--daily/--one-file", help="Record to a new file each day.")] = None,
    keep_days: Annotated[
        int | None, typer.Option(help="With --daily: delete the files of days longer ago.", show_default="keep all")
    ] = None,
    keys: Annotated[Path | None, typer.Option(help="A folder made by `pilotseat keys`.")] = None,
    model: Model = None,
    device: Device = None,
    airlines: AirlinesFile = None,
    scenes: Scenes = None,
    metrics_port: Annotated[int | None, typer.Option(help="Serve Prometheus metrics on this loopback port.")] = None,
    log_level: Annotated[str | None, typer.Option(help="debug logs every reply.", show_default="info")] = None,
    child: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run the daemon: hear instructions, publish readbacks and commands, and record everything."""
    stop, ready = threading.Event(), threading.Event()

    def on_signal(*_: object) -> None:
        stop.set()
        if not ready.is_set():
            sys.exit(0)

    def on_ready() -> None:
        # The collector would otherwise walk all that was loaded, and run several times for each large picture.
        gc.freeze()
        gc.set_threshold(20_000)
        ready.set()
        if child:
            print("ready", flush=True)

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)
    if sys.platform == "win32":  # what a service manager sends there
        signal.signal(signal.SIGBREAK, on_signal)

    from agent.daemon.loop import serve
    from agent.logs import configure_logs
    from agent.settings import check_settings, load_settings

    if child:  # of `agent.launch.spawn`, which sends the settings
        settings = check_settings(json.loads(sys.stdin.readline()))
        end_with_parent()
    else:
        settings = load_settings(
            config,
            inbound=inbound,
            outbound=outbound,
            connect=connect,
            record=record,
            daily=daily,
            keep_days=keep_days,
            keys=keys,
            model=model,
            device=device,
            airlines=airlines,
            scenes=scenes,
            metrics_port=metrics_port,
            log_level=log_level,
        )
    configure_logs(settings.log_level)
    raise typer.Exit(0 if serve(settings, stop, on_ready=on_ready) else 1)
