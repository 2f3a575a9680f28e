"""`pilotseat import`: an exercise from an openScope airport."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from agent.cli._options import command_line

app = typer.Typer()


@app.command("import")
def import_airport(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An openScope airport, such as ksea.json.")],
    out: Annotated[
        Path | None, typer.Option(metavar="EXERCISE", help="The exercise to write.", show_default="NAME.toml")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Another seed gives other traffic.")] = 0,
    difficulty: Annotated[Literal["easy", "normal", "hard"], typer.Option(help="How much traffic.")] = "normal",
) -> None:
    """Make an exercise of an openScope airport, with its procedures, map and traffic, and list what was left out."""
    from bridge.errors import PilotseatError
    from bridge.files.output import write_new
    from bridge.files.settings import MAX_BYTES
    from bridge.files.text import printable
    from bridge.flying.exercise import VERSION, check_suffix, exercise_of
    from bridge.flying.writing import exercise_text
    from bridge.openscope import read_airport

    out = out or Path(f"{file.stem}.toml")
    check_suffix(out)
    airport = read_airport(file)
    fields = {"version": VERSION, "seed": seed, "difficulty": difficulty} | airport.fields
    chart = exercise_of(fields, file).chart
    comments = [f"{chart.title}, from the openScope airport {file.name}.", "Left out or changed:"]
    content = exercise_text(fields, [*comments, *(f"- {note}" for note in airport.left_out)]).encode()
    if len(content) > MAX_BYTES:
        raise PilotseatError(f"{file} would make an exercise of over {MAX_BYTES // 2**20} MB; take out some areas")
    write_new({out: content})
    parts = ("runways", "fixes", "SIDs", "STARs", "airways")
    listed = ", ".join(f"{len(getattr(chart, part.lower()))} {part}" for part in parts)
    print(printable(f"Wrote {out}: {chart.title}, with {listed} and {len(airport.fields['flows'])} flows of traffic."))
    print("Left out or changed:", *(f"  {printable(note)}" for note in airport.left_out), sep="\n")
    print(printable(f"To control it, run: {command_line('exercise', out)}"))
