"""`pilotseat exercise`: BlueSky, the daemon and the console together, for a person to control."""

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
    Trainee,
    Voices,
    command_line,
)
from agent.cli._serving import DEFAULT_PORT, Browser, CertificateFile, Host, KeyFile, Port, Token, open_in_browser
from agent.launch.children import wait_for_stop
from bridge.voice.settings import RECOGNISER

app = typer.Typer()


@app.command()
def exercise(
    name: Annotated[str, typer.Argument(help=EXERCISE_HELP)] = "approach-en",
    record: Annotated[
        Path | None, typer.Option(help="The recording.", show_default="recordings/NAME-DATE-TIME.db")
    ] = None,
    trainee: Trainee = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait until the instructor's page resumes it.")] = False,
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
    token: Token = False,
    certificate: CertificateFile = None,
    key: KeyFile = None,
    rubric: RubricFile = None,
    browser: Browser = True,
) -> None:
    """Control an exercise in the browser: starts BlueSky, the daemon, the console and voice. Ctrl-C ends them all."""
    from agent.debrief.rubric import keep_rubric
    from agent.exercise import running
    from agent.launch.console import console, links
    from agent.launch.voice import new_address, voice_beside
    from bridge.flying.exercise import load_exercise
    from bridge.recording import DEFAULT_RECORDING

    chosen = load_exercise(name)
    record = record or DEFAULT_RECORDING.with_name(f"{Path(name).stem}-{datetime.now():%Y%m%d-%H%M%S}.db")
    daemon = new_address(speech, keep_audio, voices)
    tell = partial(print, file=sys.stderr)
    hearing: dict[str, Any] = {"model": model, "device": device, "airlines": airlines}
    voice = voice_beside(daemon, recogniser, voices, tell, keep_audio=keep_audio, **hearing)
    serving: dict[str, Any] = {"airlines": airlines, "rubric": rubric, "certificate": certificate, "key": key}
    # The console first: a port that is taken should be named before the wait for BlueSky.
    with console(daemon, record.parent, host, port, token=token, **serving) as site, voice as watch_voice:
        if rubric:
            keep_rubric(record, rubric)
        print("Starting BlueSky and the pilot...", flush=True)
        equipment: dict[str, Any] = hearing | {"scenes": scenes, "trainee": trainee or ""}
        with running(chosen, record, daemon.inbound, daemon.outbound, paused=paused, **equipment) as run:
            print(f"{links(site)}\nRecording to {record}. Ctrl-C ends the exercise.", flush=True)
            if browser:
                open_in_browser(site.link("/instructor") if paused else site.link("/", "trainee"))
            wait_for_stop(lambda: run.mend(tell), watch_voice)
    print(f"For the debrief, run: {command_line('debrief', record)}")
