"""From files of recorded traffic to their scenes."""

import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agent.scenes.sector import Sector
from agent.scenes.tagger import STEP_S
from bridge.errors import PilotseatError
from bridge.recording import is_recording
from training.scenes.cells import DateOrder
from training.scenes.flights import MAX_GAP_S, clean, resample
from training.scenes.history import History, Progress, coverage, cut
from training.scenes.interventions import Intervention
from training.scenes.recorded import read_recording
from training.scenes.tracks import read_tracks


class TrackFile(NamedTuple):
    history: History
    sector: Sector
    simulated: bool
    rows: int
    left_out: Counter[str]


def read_history(
    paths: Sequence[Path],
    sector: Sector,
    every_s: int = 60,
    date_order: DateOrder | None = None,
    progress: Progress = iter,
) -> TrackFile:
    """Track files make one run of traffic together. Each exercise of a recording is a run of its own."""
    if every_s <= 0 or every_s % STEP_S:
        raise PilotseatError(f"--every must be a multiple of {STEP_S} seconds")
    tables: list[pd.DataFrame] = []
    clearances: list[Intervention] = []
    run_numbers = itertools.count(1)
    for path in paths:
        if is_recording(path):
            reports, cleared = read_recording(path, run_numbers)
            clearances += cleared
        else:
            reports = read_tracks(path, date_order)
        tables.append(reports)

    left_out: Counter[str] = Counter()
    reports = pd.concat(tables, ignore_index=True)
    tables.clear()
    rows = len(reports)
    reports = clean(reports, left_out)
    if reports.empty or (states := resample(reports)).empty:
        causes = "".join(f"; {count:,} rows left out: {cause}" for cause, count in left_out.most_common())
        files = ", ".join(map(str, paths))
        raise PilotseatError(f"no flight in {files} lasts {STEP_S} s with reports at most {MAX_GAP_S} s apart{causes}")
    sector = sector.model_copy(update={"coverage": coverage(states)})
    history = cut(states, clearances, sector, every_s, progress)
    return TrackFile(history, sector, any(map(is_recording, paths)), rows, left_out)
