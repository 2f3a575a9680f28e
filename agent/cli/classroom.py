"""`pilotseat class`: an exercise for each trainee, and one instructor's page."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from agent.cli._equipment import Equipment, equipped, tell
from agent.cli._options import EXERCISE_HELP, command_line
from agent.cli._serving import open_in_browser
from agent.launch.children import wait_for_stop
from bridge.errors import PilotseatError
from bridge.files.text import printable

app = typer.Typer()


@app.command("class")
@equipped
def classroom(
    equipment: Equipment,
    name: Annotated[str, typer.Argument(help=EXERCISE_HELP)],
    trainees: Annotated[str, typer.Option(help="How many, or a file of their names.")],
    out: Annotated[
        Path | None,
        typer.Option(help="A new folder for the recordings and debriefs.", show_default="recordings/NAME-DATE-TIME"),
    ] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait until the class page resumes them.")] = False,
) -> None:
    """Give each trainee the same exercise and a private link. Ctrl-C ends the class, and writes its debriefs."""
    from agent.debrief import Options, load_rubric
    from agent.debrief.rubric import keep_rubric
    from agent.launch.classroom import RECORDING, hand_out, teaching
    from agent.launch.console import class_links
    from agent.launch.roll import roll_of
    from bridge.console.classroom import Crash
    from bridge.flying.exercise import load_exercise
    from bridge.recording import DEFAULT_RECORDING

    chosen, roll, options = load_exercise(name), roll_of(trainees), Options(load_rubric(equipment.rubric))
    folder = out or DEFAULT_RECORDING.with_name(f"{Path(name).stem}-{datetime.now():%Y%m%d-%H%M%S}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PilotseatError(f"{folder} is in use; --out names a new folder, or an empty one")
    crashes: dict[str, Crash] = {}
    with equipment.started(folder, roll=roll, crashes=crashes) as (daemon, site, watch_voice):
        print(f"Starting the pilot, and BlueSky {len(roll)} times...", flush=True)
        settings = equipment.daemon_settings
        with teaching(chosen, roll, folder, daemon.inbound, daemon.outbound, paused=paused, **settings) as room:
            keep_rubric(folder / RECORDING, equipment.rubric)
            print(printable(f"{class_links(site)}\nRecording to {folder}. Ctrl-C ends the class."), flush=True)
            if equipment.browser:
                open_in_browser(site.link("/class"))
            wait_for_stop(lambda: crashes.update(room.mend(tell)), watch_voice)
    again = command_line("debrief", folder / RECORDING, "--all", "--out", "FOLDER")
    print(printable(f"Writing the debriefs. To write them again later, run: {again}"), flush=True)
    print(printable(f"The results are in {hand_out(folder, options)}"))
    print(printable(f"For the replays, run: {command_line('console', '--recordings', folder)}"))
