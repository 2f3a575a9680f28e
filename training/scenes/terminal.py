"""Labelling in a terminal, with each scene drawn in characters."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from agent.scenes.picture import LEVEL_UNDER_FPM, wrap_deg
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
        console.print("; ".join(fact["text"] for fact in question["facts"]))
        if curve := labelling.curve():
            console.print("answers foretold, batch by batch: " + " ".join(f"{p['accuracy']:.0%}" for p in curve[-12:]))
        try:
            reply = console.input(Text(prompt)).strip().casefold()
        except (EOFError, KeyboardInterrupt):
            reply = "q"
        if reply in choices:
            labelling.answer(question["id"], choices[reply])
        elif reply == "s":
            labelling.skip(question["id"])
        elif reply == "u":
            labelling.undo()
        elif reply == "q":
            return
        else:
            console.print(f"{reply!r} is none of the choices")
