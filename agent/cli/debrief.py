"""`pilotseat debrief` and `note`: a run, marked."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from agent.cli._options import Exercise, From, RecordingFile, RubricFile, RunNumber, Trainee
from bridge.errors import PilotseatError, explain

app = typer.Typer()


@app.command()
def debrief(
    file: RecordingFile,
    exercise: Exercise = None,
    run: RunNumber = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The new report. The CSV goes beside it.", show_default="debrief.html, then debrief-2.html"),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every run, and one table, in the folder --out.")] = False,
    language: Annotated[Literal["zh", "en"] | None, typer.Option(show_default="the one most spoken")] = None,
    start: From = "0",
    end: Annotated[str | None, typer.Option("--to", help="End this far in.")] = None,
    trainee: Trainee = None,
    frequency: Annotated[
        str | None, typer.Option(help="The trainee's frequency.", show_default="the one most spoken on")
    ] = None,
    rubric: RubricFile = None,
    console: Annotated[
        str | None, typer.Option(help="The console whose replay the links open.", show_default="this machine's")
    ] = None,
) -> None:
    """Turn a run of a recording into a marked report, as one HTML file, and its transcript as CSV."""
    from agent.debrief import Options, load_rubric, write_debrief
    from agent.debrief.results import Results
    from agent.debrief.review import WHOLE
    from agent.replay.times import parse_time
    from bridge.files.output import free_name

    span_s = (parse_time(start), parse_time(end) if end else float("inf"))
    options = Options(load_rubric(rubric) if rubric else None, trainee, frequency, console or Options.console)
    if every:
        if exercise or run or trainee or span_s != WHOLE:
            raise PilotseatError("--all takes no --exercise, --run, --trainee, --from or --to")
        print(Results(file, language, options).write(out or free_name(Path("debriefs"))))
        return
    out = out or free_name(Path("debrief.html"), ".csv")
    for path in write_debrief(file, out, exercise, language, span_s, run, options):
        print(path)


@app.command()
def note(
    file: RecordingFile,
    text: Annotated[str, typer.Argument(help="The note.")],
    exercise: Exercise = None,
    run: RunNumber = None,
    at: Annotated[str, typer.Option(help="The moment that it is about: seconds or H:MM:SS.")] = "0",
    callsign: Annotated[str | None, typer.Option(help="The aircraft that it is about.")] = None,
    competence: Annotated[str | None, typer.Option(help="As the rubric names it.")] = None,
    points: Annotated[float, typer.Option(help="Added to that competence's mark; below 0, taken off.")] = 0,
    waive: Annotated[bool, typer.Option("--waive", help="Do not count the findings of that second.")] = False,
    rubric: RubricFile = None,
) -> None:
    """Add the instructor's note to a run, for its debrief."""
    from pydantic import ValidationError

    from agent.debrief import load_rubric
    from agent.debrief.review import Review
    from agent.debrief.rubric import rubric_of
    from agent.replay.times import clock, parse_time
    from bridge.messages.controls import Annotation
    from bridge.recording import Recording, choose_run
    from bridge.recording.notes import Timed, add_note

    marking, at_s = load_rubric(rubric) if rubric else rubric_of(file), parse_time(at)
    if competence not in (None, *marking.competences):
        raise PilotseatError(f"the rubric has no {competence!r}; it has {', '.join(marking.competences)}")
    try:
        made = Annotation(text=text, callsign=callsign, competence=competence, points=points, waive=waive)
    except ValidationError as error:
        raise PilotseatError(explain(error)) from None
    with Recording(file) as recording:
        chosen = choose_run(recording, exercise, run)
        if at_s > chosen.end_s - chosen.start_s + 1:
            raise PilotseatError(f"--at {clock(at_s)} is after the end, {clock(chosen.end_s - chosen.start_s)}")
        findings = Review(recording, chosen, rubric=marking).findings if waive else []
        if waive and not any(Timed(at_s, made).waives(each.at_s, each.key, each.callsigns) for each in findings):
            raise PilotseatError(f"there is no finding to waive at {clock(at_s)}; give its time as the debrief does")
        print(add_note(recording, chosen, at_s, made))
