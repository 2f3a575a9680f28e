"""From files of recorded traffic to their scenes."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agent.scenes.past import Scenes
from agent.scenes.sector import Sector
from agent.scenes.tagger import STEP_S
from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError
from bridge.recording import is_recording
from training.scenes.cells import DateOrder
from training.scenes.doubles import merge_doubles
from training.scenes.flights import MAX_GAP_S, clean, resample
from training.scenes.history import Progress, coverage, cut
from training.scenes.interventions import Intervention
from training.scenes.recorded import read_recording
from training.scenes.tracks import read_tracks

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".json", ".db")  # of a folder's files, before any .gz


class History(NamedTuple):
    scenes: Scenes
    sector: Sector
    simulated: bool
    rows: int
    left_out: Counter[str]
    passed_over: list[Path]  # a folder's files that hold no tracks


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file once, and whether it was only found in a folder."""
    seen = {path.resolve(): path for path in reversed(paths) if not path.is_dir()}
    for path in paths:
        if path.is_dir():
            for file in sorted(path.rglob("*")):
                hidden = any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
                if not hidden and file.is_file() and seen.setdefault(file.resolve(), file) is file:
                    yield file, True
        elif seen[path.resolve()] is path:
            yield path, False


def read_history(
    paths: Sequence[Path],
    sector: Sector,
    every_s: int = 60,
    date_order: DateOrder | None = None,
    progress: Progress = iter,
) -> History:
    """Track files make one run of traffic together. Each exercise of a recording is a run of its own."""
    if every_s <= 0 or every_s % STEP_S:
        raise PilotseatError(f"--every must be a multiple of {STEP_S} seconds")
    tables: list[pd.DataFrame] = []
    clearances: list[Intervention] = []
    run_numbers = itertools.count(1)
    passed_over, simulated = [], False
    for path, found in _files(paths):
        if found and not path.name.lower().removesuffix(".gz").endswith(SUFFIXES):
            passed_over.append(path)
        elif is_recording(path):
            reports, cleared = read_recording(path, run_numbers)
            tables.append(reports)
            clearances += cleared
            simulated = True
        elif found and path.suffix.lower() == ".db":
            passed_over.append(path)
        else:
            try:
                tables.append(read_tracks(path, date_order))
            except NoHeaderError:
                if not found:
                    raise
                passed_over.append(path)
    if not tables:
        raise PilotseatError(f"{', '.join(map(str, paths))} holds no file of tracks: {', '.join(SUFFIXES)}")

    left_out: Counter[str] = Counter()
    reports = pd.concat((table.assign(source=source) for source, table in enumerate(tables)), ignore_index=True)
    tables.clear()
    rows = len(reports)
    reports = merge_doubles(clean(reports, left_out), left_out)
    if reports.empty or (states := resample(reports)).empty:
        causes = "".join(f"; {count:,} rows left out: {cause}" for cause, count in left_out.most_common())
        files = ", ".join(map(str, paths))
        raise PilotseatError(f"no flight in {files} lasts {STEP_S} s with reports at most {MAX_GAP_S} s apart{causes}")
    sector = sector.model_copy(update={"coverage": coverage(states)})
    scenes = cut(states, clearances, sector, every_s, progress)
    return History(scenes, sector, simulated, rows, left_out, passed_over)
