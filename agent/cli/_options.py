"""Options that several commands share."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

EXERCISE_HELP = (
    "approach-en, approach-zh, area-zh, tower-en, an exercise's .toml, an openScope airport's .json or a BlueSky .scn."
)

Config = Annotated[Path | None, typer.Option(help="The daemon's settings, as TOML. Flags outweigh it.")]
Model = Annotated[str | None, typer.Option(help="A model's folder or hub name, instead of the shipped one.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda"] | None, typer.Option(help="Where the network runs.", show_default="auto")
]
RecogniserName = Annotated[str, typer.Option("--recogniser", help="A Whisper model's folder or hub name.")]
Voices = Annotated[
    list[str] | None, typer.Option("--voice", help="A Piper voice's name or .onnx file. Give it once for each.")
]
KeepAudio = Annotated[bool, typer.Option("--keep-audio", help="Keep the controller's speech beside the recording.")]
AirlinesFile = Annotated[Path | None, typer.Option("--airlines", help="More airlines, as a table.")]
Scenes = Annotated[Path | None, typer.Option(help="A scene library.", show_default="the simulated one")]
DaemonIn = Annotated[str | None, typer.Option("--in", help="The daemon's --in.")]
DaemonOut = Annotated[str | None, typer.Option("--out", help="The daemon's --out.")]
ClientKeys = Annotated[Path | None, typer.Option(help="A client's key file, if the daemon has keys.")]
Exercise = Annotated[str | None, typer.Option(help="Which exercise, if the recording holds several.")]
RecordingFile = Annotated[Path, typer.Argument(metavar="FILE", help="A recording.")]
Speech = Annotated[
    bool | None, typer.Option("--speech/--no-speech", help="Start `pilotseat voice`.", show_default="if installed")
]
Trainee = Annotated[str | None, typer.Option(help="The trainee's name, for the debrief.")]
RubricFile = Annotated[
    Path | None,
    typer.Option("--rubric", help="How to mark.", show_default="the recording's own, or configs/rubric.toml"),
]
From = Annotated[str, typer.Option("--from", help="Begin this far in: seconds or H:MM:SS.")]
RunNumber = Annotated[int | None, typer.Option("--run", min=1, help="Which of the exercise's runs, from 1.")]


def command_line(*arguments: object) -> str:
    """A `pilotseat` command to suggest, quoted for this system's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["pilotseat", *map(str, arguments)])
