"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[Path | None, typer.Option(help="The daemon's settings, as TOML. Flags outweigh it.")]
Model = Annotated[str | None, typer.Option(help="A model's folder or hub name, instead of the shipped one.")]
Device = Annotated[str | None, typer.Option(help="auto, cpu or cuda.")]
Exercise = Annotated[str | None, typer.Option(help="Which exercise, if the recording holds several.")]
RecordingFile = Annotated[Path, typer.Argument(metavar="FILE", help="A recording.")]
