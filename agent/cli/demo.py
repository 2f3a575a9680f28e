"""`pilotseat demo`: a live BlueSky exercise with a scripted controller."""

import signal
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from agent.cli._serving import Browser, open_in_browser

app = typer.Typer()

WATCHABLE_PACE = 6.0
FASTEST_PACE = 1000.0


@app.command()
def demo(
    exercise: Annotated[
        str, typer.Argument(help="approach-zh, area-zh, approach-en, or an exercise's .toml file that has a script.")
    ] = "approach-zh",
    fast: Annotated[bool, typer.Option("--fast", help="Unpaced, and with no browser.")] = False,
    record: Annotated[Path | None, typer.Option(help="Keep the recording in this file.")] = None,
    browser: Browser = True,
) -> None:
    """Watch a scripted controller work live BlueSky traffic, in Chinese and English."""
    from rich.console import Console

    from agent.exercise import running
    from agent.launch.demo import play
    from bridge.errors import PilotseatError
    from bridge.flying.exercise import load_exercise

    chosen, out = load_exercise(exercise), Console(markup=False, highlight=False)
    if not chosen.script:
        raise PilotseatError(f"{exercise} has no script; to control it yourself, use `pilotseat exercise`")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    out.print(f"{chosen.chart.title or chosen.chart.name}: starting BlueSky and the pilot...", style="bold")
    with ExitStack() as held:
        run = held.enter_context(running(chosen, record, paused=True, pace=FASTEST_PACE if fast else WATCHABLE_PACE))
        if not fast and find_spec("fastapi") and find_spec("uvicorn"):
            from agent.launch.console import console
            from bridge.console.live import DaemonAddress

            daemon = DaemonAddress(run.daemon.inbound, run.daemon.outbound)
            link = held.enter_context(console(daemon, run.daemon.record.parent)).link("/")
            out.print(f"The radar scope is at {link}")
            if browser:
                open_in_browser(link)
        play(chosen, run, out)
    out.print("To take the controller's seat, run: pilotseat exercise", style="bold")
    if record:
        out.print(f"The recording is in {record}", soft_wrap=True)
