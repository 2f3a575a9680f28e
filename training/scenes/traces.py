"""Tracks in JSON: the records that the `traffic` package writes, and the traces of readsb and ADS-B Exchange."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agent.scenes.picture import HIGHEST_AIRFIELD_FT
from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError, column_key
from bridge.files.text import read_text
from training.scenes.cells import MAX_UNIX_S

MAX_BYTES = 2**30  # unpacked
TRACE_COLUMNS = ["timestamp", "latitude", "longitude", "altitude", "groundspeed", "track", "flags", "vertical_rate"]
DETAILS = len(TRACE_COLUMNS)  # their place in a row
GEOMETRIC_ALTITUDE = 8  # a flag: the row has no pressure altitude


def is_json(path: Path) -> bool:
    """A title above a table may begin with a bracket too, so the next sign counts as well."""
    with path.open("rb") as file:
        start = file.read(4096).translate(None, b"\0\xef\xbb\xbf\xff\xfe \t\r\n")
    return start.startswith((b"[{", b'{"', b"[]", b"{}"))


def read_json(path: Path, known: Collection[str]) -> pd.DataFrame:
    """The `known` columns. A trace has `traffic`'s names."""
    try:
        content = json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise PilotseatError(f"{path} is not whole JSON: {error}") from error
    if isinstance(content, dict) and "trace" in content:
        try:
            return _trace(content)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise PilotseatError(
                f"{path} is not a readsb trace: it needs icao, timestamp, and a trace of rows of numbers"
            ) from error
    if isinstance(content, list) and all(isinstance(record, dict) for record in content):
        names = {column_key(name): name for name in sorted(set().union(*content), reverse=True)}
        if columns := {key: [record.get(name) for record in content] for key, name in names.items() if key in known}:
            return pd.DataFrame({key: _plain(cells) for key, cells in columns.items()})
    raise NoHeaderError(f"{path} is JSON, but neither a list of position reports nor a readsb trace")


def _plain(cells: list[Any]) -> pd.Series:
    """A list or a map in a cell is no number, time or name."""
    column = pd.Series(cells)
    return column.astype("string") if column.dtype == object else column


def _trace(content: dict[str, Any]) -> pd.DataFrame:
    rows = [[*row, *[None] * (DETAILS + 1)][: DETAILS + 1] for row in content["trace"]]
    table = pd.DataFrame(rows, columns=[*TRACE_COLUMNS, "details"], dtype=object)
    details, on_ground = table.pop("details"), table["altitude"] == "ground"
    table = table.assign(altitude=table["altitude"].mask(on_ground)).astype(float)
    geometric = table.pop("flags").fillna(0).astype(int) & GEOMETRIC_ALTITUDE > 0
    table["altitude"] = table["altitude"].mask(geometric)
    # On the ground it is at the airfield's height, which the nearest report in the air gives best.
    if len(aloft := table.dropna(subset="altitude")):
        nearest = np.rint(np.interp(table["timestamp"], aloft["timestamp"], np.arange(len(aloft))))
        table.loc[on_ground, "altitude"] = aloft["altitude"].to_numpy()[np.nan_to_num(nearest).astype(int)][on_ground]
    table.loc[on_ground, "altitude"] = table["altitude"].where(table["altitude"] < HIGHEST_AIRFIELD_FT, 0)
    table.loc[on_ground, "vertical_rate"] = 0
    callsigns = [each.get("flight") if isinstance(each, dict) else None for each in details]
    start_s = start / 1_000 if (start := float(content["timestamp"])) > MAX_UNIX_S else start
    return table.assign(timestamp=table["timestamp"] + start_s, icao24=content["icao"].strip(), callsign=callsigns)
