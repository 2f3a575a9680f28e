"""`pilotseat exercise`: BlueSky, the daemon and the console together, for a person to control."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from agent.cli._equipment import Equipment, equipped, tell
from agent.cli._options import EXERCISE_HELP, Trainee, command_line
from agent.cli._serving import Token, open_in_browser
from agent.launch.children import wait_for_stop

app = typer.Typer()


@app.command()
@equipped
def exercise(
    equipment: Equipment,
    name: Annotated[str, typer.Argument(help=EXERCISE_HELP)] = "approach-en",
    record: Annotated[
        Path | None, typer.Option(help="The recording.", show_default="recordings/NAME-DATE-TIME.db")
    ] = None,
    trainee: Trainee = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait until the instructor's page resumes it.")] = False,
    token: Token = False,
) -> None:
    """Control an exercise in the browser: starts BlueSky, the daemon, the console and voice. Ctrl-C ends them all."""
    from agent.debrief.rubric import keep_rubric
    from agent.exercise import running
    from agent.launch.console import links
    from bridge.flying.exercise import load_exercise
    from bridge.recording import DEFAULT_RECORDING

    chosen = load_exercise(name)
    record = record or DEFAULT_RECORDING.with_name(f"{Path(name).stem}-{datetime.now():%Y%m%d-%H%M%S}.db")
    with equipment.started(record.parent, token=token) as (daemon, site, watch_voice):
        if equipment.rubric:
            keep_rubric(record, equipment.rubric)
        print("Starting BlueSky and the pilot...", flush=True)
        settings: dict[str, Any] = equipment.daemon_settings | {"trainee": trainee or ""}
        with running(chosen, record, daemon.inbound, daemon.outbound, paused=paused, **settings) as run:
            print(f"{links(site)}\nRecording to {record}. Ctrl-C ends the exercise.", flush=True)
            if equipment.browser:
                open_in_browser(site.link("/instructor") if paused else site.link("/", "trainee"))
            wait_for_stop(lambda: run.mend(tell), watch_voice)
    print(f"For the debrief, run: {command_line('debrief', record)}")
