"""Labels for scenes: from a file, or derived from what happened next."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from agent.scenes.library import Library
from agent.scenes.past import RUN_S, Scenes, time_of
from agent.scenes.picture import Integers
from bridge.errors import PilotseatError
from bridge.files.text import check_name
from training.scenes.cells import DateOrder, unix_times
from training.scenes.columns import read_columns
from training.scenes.examples import UNLABELLED
from training.scenes.identity import FORMER_ID, seen_by_former_id

DERIVED_CLASSES = ["routine", "demanding"]
MAX_CLASSES, MAX_LABEL_LENGTH = 50, 60
CHINESE = {
    "label": ("标签", "类别", "等级"),
    "id": ("编号", "场景"),
    "time": ("时间", "时刻"),
    "start": ("开始", "开始时间", "起始时间"),
    "end": ("结束", "结束时间"),
}


class Labels(NamedTuple):
    classes: list[str]
    codes: Integers  # of each scene: an index into `classes`, or UNLABELLED
    note: str  # how they were come by


def derive_labels(scenes: Scenes) -> Labels:
    """Demanding, where more pairs came close afterwards than after the median scene."""
    known = ~np.isnan(outcome := scenes.outcome)
    if not known.any():
        raise PilotseatError("the traffic is too short to tell what happened after any scene: give more, or --labels")
    usual = int(np.median(outcome[known]))
    note = f"demanding means {usual + 1} or more new close pairs in the next {float(scenes.outcome_s) / 60:g} min"
    return Labels(DERIVED_CLASSES, np.where(known, outcome > usual, UNLABELLED), note)


def check_classes(classes: list[str]) -> None:
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise PilotseatError(f"labels need 2 to {MAX_CLASSES} classes; found {len(classes)}: {', '.join(classes[:5])}")
    if not all(0 < len(name) <= MAX_LABEL_LENGTH and name.isprintable() for name in classes):
        raise PilotseatError(f"the name of a class is 1 to {MAX_LABEL_LENGTH} printable characters")


def read_labels(
    path: Path, scenes: Scenes, every_s: int, date_order: DateOrder | None = None, former: Library | None = None
) -> Labels:
    """A `label` for the scene with that `id`, the one nearest a `time`, or those from `start` to before `end`.

    `former` is the version 1 library whose ids the file may have.
    """
    table = read_columns(
        path, ["label", "id", "time", "timestamp", "start", "end"], text=["label", "id"], aliases=CHINESE
    )
    if "label" not in table:
        raise PilotseatError(f"{path} needs a label column")
    # A CSV's repeated header is not a label.
    table = table[table["label"].notna() & ~table["label"].str.casefold().isin(["label", *CHINESE["label"]])]
    for name in table["label"].unique():
        check_name(" ".join(name.split()), path)
    names = table["label"].str.normalize("NFKC").str.replace(r"\s+", " ", regex=True).str.rstrip(".。")
    names = names.groupby(names.str.casefold()).transform("first")

    found: dict[int, str] = {}
    unmatched = 0
    by_id = "id" in table and not ({"start", "end"} <= set(table) or {"time", "timestamp"} & set(table))
    rows = _named(table["id"], scenes, path, former) if by_id else _timed(table, scenes, every_s, path, date_order)
    for name, matches in zip(names, rows, strict=True):
        unmatched += not len(matches)
        for scene in matches:
            if found.setdefault(scene, name) != name:
                raise PilotseatError(f"{path} calls the scene {scenes.id(scene)} both {found[scene]} and {name}")
    if not found:
        span = f"{scenes.id(0)} to {scenes.id(len(scenes) - 1)}"
        raise PilotseatError(f"no label in {path} matches a scene. The scenes run from {span}, in UTC")
    classes = sorted(set(found.values()))
    check_classes(classes)
    codes = np.full(len(scenes), UNLABELLED)
    codes[list(found)] = [classes.index(name) for name in found.values()]
    return Labels(
        classes, codes, f"from {path.name}" + (f"; {unmatched} of its rows match no scene" if unmatched else "")
    )


def _named(cells: pd.Series, scenes: Scenes, path: Path, former: Library | None) -> list[list[int]]:
    ids = cells.fillna("").str.upper().tolist()
    earlier = seen_by_former_id(ids, former, scenes)
    for id in ids:
        if id not in earlier and FORMER_ID.fullmatch(id) and len(scenes.at(time_of(id))) > 1:
            raise PilotseatError(
                f"{path}: {id} is an id of version 1, and several runs have a scene at that time. "
                "Build with --replace in the folder of the library that gave it"
            )
    return [earlier[id].among(scenes) if id in earlier else scenes.named(id) for id in ids]


def _timed(
    table: pd.DataFrame, scenes: Scenes, every_s: int, path: Path, date_order: DateOrder | None
) -> list[list[int]]:
    def times(column: str) -> pd.Series:
        seconds = unix_times(table[column], path, date_order)
        if seconds.isna().any():
            raise PilotseatError(f"{path}: {table[column][seconds.isna()].iloc[0]!r} in the column {column} is no time")
        return seconds

    if {"start", "end"} <= set(table):
        start_s, end_s = times("start"), times("end")
        if (backwards := end_s < start_s).any():
            raise PilotseatError(f"{path}: the label from {table['start'][backwards].iloc[0]} ends before it starts")
    elif column := next((name for name in ("time", "timestamp") if name in table), None):
        start_s = times(column) - every_s / 2
        end_s = start_s + every_s
    else:
        raise PilotseatError(f"{path} needs a time column, start and end columns, or an id column")
    order = np.argsort(time_s := scenes.timeline_s % RUN_S, kind="stable")
    spans = np.searchsorted(time_s[order], np.column_stack([start_s, end_s])).tolist()
    return [order[start:end].tolist() for start, end in spans]
