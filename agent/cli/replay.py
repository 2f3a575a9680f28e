"""`pilotseat runs`, `replay` and `pairs`: what is done with a recording afterwards."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli._options import AirlinesFile, Device, From, Model, RecordingFile, RunNumber
from bridge.errors import PilotseatError
from bridge.files.text import printable

if TYPE_CHECKING:
    from bridge.recording import Event, Run

app = typer.Typer()


@app.command()
def replay(
    file: Annotated[Path, typer.Argument(help="A recording, or a transcript as text, a table or JSON Lines.")],
    exercise: Annotated[str | None, typer.Option(help="Only this exercise.")] = None,
    run: RunNumber = None,
    start: From = "0",
    pace: Annotated[
        float | None,
        typer.Option(min=0, help="1 is the exercise's own pace; 0 is unpaced.", show_default="0, or 1 with --out"),
    ] = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print a line of JSON for each instruction's reply.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only the differences.")] = False,
    outbound: Annotated[str | None, typer.Option("--out", help="Also publish on this endpoint.")] = None,
    keys: Annotated[Path | None, typer.Option(help="With --out: a folder made by `pilotseat keys`.")] = None,
    config: Annotated[Path | None, typer.Option(help="Settings, as TOML, that outweigh the recorded ones.")] = None,
    model: Model = None,
    device: Device = None,
    airlines: AirlinesFile = None,
) -> None:
    """Send a recording through the pilot again. Exits 1 if anything is now said otherwise."""
    from agent.logs import configure_logs
    from agent.replay import playing
    from agent.replay.engine import Replay
    from agent.replay.times import parse_time
    from agent.seat import SAID
    from agent.settings import read_config
    from bridge.recording.runs import listing, options_for
    from bridge.wire.serving import open_publisher

    configure_logs("warning")
    changes = read_config(config) if config else {}
    changes |= {name: value for name, value in (("model", model), ("device", device), ("airlines", airlines)) if value}
    if (jsonl or quiet) and not outbound:
        changes["scene_period_s"] = 0
    engine = Replay(changes, parse_time(start), lambda warning: print(f"note: {printable(warning)}", file=sys.stderr))
    said = different = 0
    with ExitStack() as cleanup:
        events, runs = _events(file, exercise, run, cleanup)
        if runs:
            advice = f"all {len(runs)} runs are replayed; choose one with {options_for(runs)}"
            print(printable(f"{advice}\n{listing(runs)}"), file=sys.stderr)
        shows = [playing.print_json] if jsonl else [] if quiet else [playing.Terminal(runs).show]
        replayed = engine.run(events)
        wait: Callable[[float], None] = time.sleep
        if outbound:
            wire = playing.Wire(cleanup.enter_context(open_publisher(outbound, keys)), engine)
            print(f"waiting for a subscriber on {outbound}", file=sys.stderr, flush=True)
            wire.wait_for_subscriber()
            shows, wait, pace = [*shows, wire.show], wire.wait, 1.0 if pace is None else pace
        for step in playing.paced(replayed, pace, wait) if pace else replayed:
            for show in shows:
                show(step)
            playing.print_differences(step, sys.stderr if jsonl else sys.stdout)
            said += sum(topic in SAID for topic, _ in step.outputs)
            different += len(step.differences)
    verdict = f"; {different or 'none'} differ from the recording" if engine.compares else ""
    print(f"{said} replies and calls{verdict}", file=sys.stderr)
    raise typer.Exit(1 if different else 0)


def _events(
    file: Path, exercise: str | None, run: int | None, cleanup: ExitStack
) -> "tuple[Iterable[Event], list[Run]]":
    """What to replay, and its runs if there are several."""
    from agent.replay.transcript import read_transcript
    from bridge.recording import Recording, choose_run, is_recording, runs_of

    if is_recording(file) or not file.exists():
        recording = cleanup.enter_context(Recording(file))
        if run:
            return choose_run(recording, exercise, run).events(recording), []
        name = exercise and recording.choose(exercise)
        runs = runs_of(recording, name)
        return recording.events(name, with_starts=True), runs if len(runs) > 1 else []
    if run:
        raise PilotseatError(f"{file} is not a recording, so it has no --run")
    events = [event for event in read_transcript(file) if exercise in (None, event.exercise)]
    if not events:
        raise PilotseatError(f"{file} holds no exercise named {exercise!r}")
    return events, []


@app.command()
def runs(file: RecordingFile) -> None:
    """List a recording's runs: each is one exercise, flown once on one chart."""
    from bridge.recording import Recording, runs_of

    with Recording(file) as recording:
        print(printable("\n".join(map(str, runs_of(recording))) or "no traffic or instruction yet"))


@app.command()
def pairs(
    file: RecordingFile,
    out: Annotated[Path, typer.Option(help="The CSV file to make.")] = Path("pairs.csv"),
    exercise: Annotated[str | None, typer.Option(help="Only this exercise.")] = None,
) -> None:
    """Export a recording's instructions and readbacks as CSV, to correct and fine-tune on."""
    from agent.replay import pairs as export
    from bridge.files.output import check_free, write_new
    from bridge.files.tables import table_bytes
    from bridge.recording import Recording

    check_free(out)
    with Recording(file) as recording:
        rows = list(export.pairs(recording, exercise and recording.choose(exercise)))
    write_new({out: table_bytes(out, export.COLUMNS, rows)})
    print(f"{len(rows)} pairs in {out}")
