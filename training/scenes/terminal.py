"""Labelling in a terminal, with each scene drawn in characters."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from agent.scenes.picture import LEVEL_UNDER_FPM, wrap_deg
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.messages.scenes import Standing
from training.scenes.labelling import Labelling

COLUMNS, ROWS = 76, 22
ARROWS = "↑↗→↘↓↙←↖"
SYMBOL_WIDTH = len("→350+")


def draw(aircraft: list[dict[str, Any]]) -> Panel:
    """A plan view: an arrow for the track, the flight level, and + or - for a climb or descent."""
    lat, lon = np.array([[one["lat"], one["lon"]] for one in aircraft]).T
    east_nm, south_nm = wrap_deg(lon - lon[0]) * 60 * np.cos(np.radians(lat.mean())), -lat * 60
    # A character is twice as tall as it is wide.
    nm_a_column = max(np.ptp(east_nm) / (COLUMNS - SYMBOL_WIDTH), np.ptp(south_nm) / (ROWS - 1) / 2, 0.25)
    columns = np.rint((east_nm - east_nm.min()) / nm_a_column).astype(int)
    rows = np.rint((south_nm - south_nm.min()) / nm_a_column / 2).astype(int)
    grid: dict[int, list[str]] = {}
    for one, wanted, column in zip(aircraft, rows.tolist(), columns.tolist(), strict=True):
        rate = one["vertical_rate_fpm"]
        trend = " " if abs(rate) < LEVEL_UNDER_FPM else "+" if rate > 0 else "-"
        symbol = f"{ARROWS[round(one['track_deg'] / 45) % 8]}{max(round(one['altitude_ft'] / 100), 0):03d}{trend}"
        # The pairs that matter most are the ones that would hide each other, so the second goes underneath.
        row, place = wanted, slice(column, column + SYMBOL_WIDTH)
        while "".join(grid.setdefault(row, [" "] * COLUMNS)[place]).strip():
            row += 1
        grid[row][place] = symbol
    lines = ("".join(grid.get(row, [])).rstrip() for row in range(max(grid) + 1))
    scale = f"├────────┤ {10 * nm_a_column:.0f} NM"
    return Panel(Text("\n".join(lines), no_wrap=True), subtitle=scale, width=COLUMNS + 4)


def ask_all(labelling: Labelling, console: Console) -> None:
    """Ask until the controller quits or no scene is left."""
    choices = {str(number): name for number, name in enumerate(labelling.classes, start=1)}
    prompt = "  ".join(f"{key} {name}" for key, name in choices.items()) + "  s skip  u undo  q quit > "
    choices |= {name.casefold(): name for name in labelling.classes if not name.isdigit()}
    while question := labelling.question():
        console.print(
            f"\n{datetime.fromtimestamp(question['time'], UTC):%Y-%m-%d %H:%M} UTC, {question['answered']} answered"
        )
        console.print(draw(question["aircraft"]))
        console.print(printable("; ".join(fact["text"] for fact in question["facts"])))
        if curve := labelling.curve():
            console.print("answers foretold, batch by batch: " + " ".join(f"{p['accuracy']:.0%}" for p in curve[-12:]))
        last = labelling.last or ""
        if (reply := _reply(console, prompt)) == "q":
            return
        try:
            if reply in choices:
                labelling.answer(question["id"], choices[reply])
            elif reply == "s":
                labelling.skip(question["id"])
            elif reply == "u":
                labelling.undo(last)
            else:
                console.print(f"{reply!r} is none of the choices")
        except PilotseatError as error:
            console.print(f"Not saved: {error}")


def _reply(console: Console, prompt: str) -> str:
    try:
        return console.input(Text(prompt)).strip().casefold()
    except (EOFError, KeyboardInterrupt):
        return "q"


def agrees(standing: Standing, console: Console) -> bool:
    """Whether the answers may take the place of the library's labels."""
    labels, answers = standing["replaces"], standing["usable"]
    prompt = f"\nReplace {labels:,} labels of the library with your {answers:,} answers? y/N > "
    return not labels or _reply(console, prompt) in ("y", "yes")


def in_words(standing: Standing, folder: Path) -> str:
    usable, aside = standing["usable"], standing["aside"]
    kept = f" {aside:,} more are about scenes that it lacks, and are kept for when it has them." if aside else ""
    if standing["current"]:
        return f"{folder} uses your {usable:,} answers as its labels.{kept}"
    if not usable:
        lacking = (
            f"Your {aside:,} answers are all kept, but {folder} has none of their scenes. They count again once it has."
        )
        return lacking if aside else f"No scene of {folder} has been answered yet."
    command = f"pilotseat-train scenes-label {folder} --apply"
    return f"{usable:,} answers are saved, and not all in use: `{command}` uses them.{kept}"
