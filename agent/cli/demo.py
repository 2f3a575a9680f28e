"""`pilotseat demo`: a live BlueSky exercise with a scripted controller."""

import math
import signal
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from agent.cli._options import EXERCISE_HELP, Device
from agent.cli._serving import Browser, open_in_browser

app = typer.Typer()

WATCHABLE_PACE = 6.0
FASTEST_PACE = 1000.0
UNSCRIPTED_S = 900


@app.command()
def demo(
    exercise: Annotated[str, typer.Argument(help=EXERCISE_HELP)] = "approach-zh",
    fast: Annotated[bool, typer.Option("--fast", help="Unpaced, and with no browser.")] = False,
    minutes: Annotated[
        float | None,
        typer.Option(min=0, max=1440, help="Simulated minutes to run for.", show_default="the script's, or 15"),
    ] = None,
    record: Annotated[Path | None, typer.Option(help="Keep the recording in this file.")] = None,
    device: Device = None,
    browser: Browser = True,
) -> None:
    """Watch a scripted controller work live BlueSky traffic, in Chinese and English, or run any exercise unattended."""
    from rich.console import Console

    from agent.exercise import running
    from agent.launch.demo import play
    from bridge.files.text import printable
    from bridge.flying.exercise import load_exercise

    chosen, out = load_exercise(exercise), Console(markup=False, highlight=False)
    if minutes is not None and math.isnan(minutes):
        raise typer.BadParameter("nan is not a number of minutes")
    end_s = max((cue.at_s for cue in chosen.script), default=UNSCRIPTED_S) if minutes is None else 60 * minutes
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    out.print(f"{printable(chosen.chart.title or chosen.chart.name)}: starting BlueSky and the pilot...", style="bold")
    with ExitStack() as held:
        pace = FASTEST_PACE if fast else WATCHABLE_PACE
        run = held.enter_context(running(chosen, record, paused=True, pace=pace, device=device))
        if not fast and all(map(find_spec, ("cryptography", "fastapi", "uvicorn"))):
            from agent.launch.console import console
            from bridge.console.live import DaemonAddress

            daemon = DaemonAddress(run.daemon.inbound, run.daemon.outbound)
            link = held.enter_context(console(daemon, run.daemon.record.parent)).link("/")
            out.print(f"The radar scope is at {link}")
            if browser:
                open_in_browser(link)
        play(chosen, run, out, end_s)
    out.print("To take the controller's seat, run: pilotseat exercise", style="bold")
    if record:
        out.print(f"The recording is in {record}", soft_wrap=True)
