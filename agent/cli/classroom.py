"""`pilotseat class`: an exercise for each trainee, and one instructor's page."""

import sys
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from agent.cli._options import (
    EXERCISE_HELP,
    AirlinesFile,
    Device,
    KeepAudio,
    Model,
    RecogniserName,
    RubricFile,
    Scenes,
    Speech,
    Voices,
    command_line,
)
from agent.cli._serving import DEFAULT_PORT, Browser, CertificateFile, Host, KeyFile, Port, open_in_browser
from agent.launch.children import wait_for_stop
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.voice.settings import RECOGNISER

app = typer.Typer()


@app.command("class")
def classroom(
    name: Annotated[str, typer.Argument(help=EXERCISE_HELP)],
    trainees: Annotated[str, typer.Option(help="How many, or a file of their names.")],
    out: Annotated[
        Path | None,
        typer.Option(help="A new folder for the recordings and debriefs.", show_default="recordings/NAME-DATE-TIME"),
    ] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait until the class page resumes them.")] = False,
    rubric: RubricFile = None,
    model: Model = None,
    device: Device = None,
    scenes: Scenes = None,
    airlines: AirlinesFile = None,
    speech: Speech = None,
    recogniser: RecogniserName = RECOGNISER,
    voices: Voices = None,
    keep_audio: KeepAudio = False,
    port: Port = DEFAULT_PORT,
    host: Host = "127.0.0.1",
    certificate: CertificateFile = None,
    key: KeyFile = None,
    browser: Browser = True,
) -> None:
    """Give each trainee the same exercise and a private link. Ctrl-C ends the class, and writes its debriefs."""
    from agent.debrief import Options, load_rubric
    from agent.debrief.rubric import keep_rubric
    from agent.launch.classroom import RECORDING, hand_out, teaching
    from agent.launch.console import class_links, console
    from agent.launch.roll import roll_of
    from agent.launch.voice import new_address, voice_beside
    from bridge.console.classroom import Crash
    from bridge.flying.exercise import load_exercise
    from bridge.recording import DEFAULT_RECORDING

    chosen, roll, options = load_exercise(name), roll_of(trainees), Options(load_rubric(rubric))
    folder = out or DEFAULT_RECORDING.with_name(f"{Path(name).stem}-{datetime.now():%Y%m%d-%H%M%S}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PilotseatError(f"{folder} is in use; --out names a new folder, or an empty one")
    daemon, tell = new_address(speech, keep_audio, voices), partial(print, file=sys.stderr)
    hearing: dict[str, Any] = {"model": model, "device": device, "airlines": airlines}
    voice = voice_beside(daemon, recogniser, voices, tell, keep_audio=keep_audio, **hearing)
    crashes: dict[str, Crash] = {}
    serving: dict[str, Any] = {"rubric": rubric, "certificate": certificate, "key": key, "crashes": crashes}
    with (
        console(daemon, folder, host, port, roll=roll, airlines=airlines, scenes=scenes, **serving) as site,
        voice as watch_voice,
    ):
        print(f"Starting the pilot, and BlueSky {len(roll)} times...", flush=True)
        equipment: dict[str, Any] = hearing | {"scenes": scenes}
        with teaching(chosen, roll, folder, daemon.inbound, daemon.outbound, paused=paused, **equipment) as room:
            keep_rubric(folder / RECORDING, rubric)
            print(printable(f"{class_links(site)}\nRecording to {folder}. Ctrl-C ends the class."), flush=True)
            if browser:
                open_in_browser(site.link("/class"))
            wait_for_stop(lambda: crashes.update(room.mend(tell)), watch_voice)
    again = command_line("debrief", folder / RECORDING, "--all", "--out", "FOLDER")
    print(printable(f"Writing the debriefs. To write them again later, run: {again}"), flush=True)
    print(printable(f"The results are in {hand_out(folder, options)}"))
    print(printable(f"For the replays, run: {command_line('console', '--recordings', folder)}"))
