"""`pilotseat exercise`: BlueSky, the daemon and the console together, for a person to control."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from agent.cli._options import EXERCISE_HELP, AirlinesFile, Model, Scenes, command_line
from agent.cli._serving import DEFAULT_PORT, Browser, Host, Port, Token, open_in_browser
from agent.launch.children import wait_for_stop

app = typer.Typer()


@app.command()
def exercise(
    name: Annotated[str, typer.Argument(help=EXERCISE_HELP)] = "approach-en",
    record: Annotated[
        Path | None, typer.Option(help="The recording.", show_default="recordings/NAME-DATE-TIME.db")
    ] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait until the instructor's page resumes it.")] = False,
    model: Model = None,
    scenes: Scenes = None,
    airlines: AirlinesFile = None,
    port: Port = DEFAULT_PORT,
    host: Host = "127.0.0.1",
    token: Token = False,
    browser: Browser = True,
) -> None:
    """Control an exercise in the browser: starts BlueSky, the daemon and the console. Ctrl-C ends all three."""
    from agent.exercise import running
    from agent.launch.console import console, links
    from bridge.console.live import DaemonAddress
    from bridge.flying.exercise import load_exercise
    from bridge.recording import DEFAULT_RECORDING
    from bridge.wire.sockets import free_endpoints

    chosen = load_exercise(name)
    record = record or DEFAULT_RECORDING.with_name(f"{Path(name).stem}-{datetime.now():%Y%m%d-%H%M%S}.db")
    daemon = DaemonAddress(*free_endpoints())
    # The console first: a port that is taken should be named before the wait for BlueSky.
    with console(daemon, record.parent, host, port, token=token, airlines=airlines) as site:
        print("Starting BlueSky and the pilot...", flush=True)
        equipment: dict[str, Any] = {"model": model, "scenes": scenes, "airlines": airlines}
        with running(chosen, record, daemon.inbound, daemon.outbound, paused=paused, **equipment) as run:
            print(f"{links(site)}\nRecording to {record}. Ctrl-C ends the exercise.", flush=True)
            if browser:
                open_in_browser(site.link("/instructor") if paused else site.link("/", "trainee"))
            wait_for_stop(lambda: run.mend(lambda news: print(news, file=sys.stderr)))
    print(f"For the debrief, run: {command_line('debrief', record)}")
