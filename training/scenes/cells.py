"""A table's numbers and times, as people write them."""

import re
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from bridge.errors import PilotseatError
from bridge.files.times import COMPACT, DAY_S, SERIAL_DAYS, check_digits, may_be_clock, plain_time

DateOrder = Literal["dmy", "mdy"]

MAX_UNIX_S = 1e10


def numbers(cells: pd.Series, decimal: str = ".") -> pd.Series:
    """Floats, with NaN for what is not a number."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    text = cells.astype("string")
    if decimal != "." or not text.str.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", na=True).all():
        text = _plain(text, decimal)
    return pd.to_numeric(text, errors="coerce").astype(float)


def _plain(text: pd.Series, decimal: str) -> pd.Series:
    """With a decimal point, and no mark between the thousands."""
    text = text.str.normalize("NFKC").str.replace(r"[\s'’]", "", regex=True).str.replace("−", "-")
    text = text.str.replace(r"^\(?([\d.,]+)[)-]$", r"-\1", regex=True)  # a spreadsheet's (64) and 64-
    mark = "," if decimal == "." else "."
    grouped = text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{decimal}]\d*)?", na=False)
    return text.mask(grouped, text.str.replace(mark, "")).str.replace(",", ".")


def unix_times(cells: pd.Series, source: Path, date_order: DateOrder | None, decimal: str = ".") -> pd.Series:
    """Seconds since 1970, with NaN for what is not a time. A time with no zone is UTC."""
    codes, distinct = pd.factorize(cells)
    values = pd.Series(distinct)
    counted = values[:0] if pd.api.types.is_datetime64_any_dtype(values) else numbers(values, decimal)
    counts = counted[np.isfinite(counted)] if len(counted) else counted
    check_digits(counts.tolist(), source)
    if len(counts) <= len(values) / 2:
        seconds = _from_text(values, source, date_order)
    elif COMPACT.fullmatch(f"{counts.min():.0f}") and COMPACT.fullmatch(f"{counts.max():.0f}"):
        seconds = _from_text(counted.map("{:.15g}".format), source, date_order)
    elif may_be_clock(counts.tolist()):
        raise _undated(source, f"{counts.iloc[0]:06.0f}")
    else:
        seconds = _from_count(counted)
    seconds = seconds.where(seconds.between(0, MAX_UNIX_S))
    return pd.Series(np.append(seconds.to_numpy(float), np.nan)[codes], index=cells.index)


def _from_count(counts: pd.Series) -> pd.Series:
    """Seconds, a thousandth of them or less, or a spreadsheet's days."""
    usual = counts[np.isfinite(counts)].median()
    too_fine_for_seconds = counts.max() - counts.min() < 30 or counts.sort_values().diff().median() < 0.005
    if SERIAL_DAYS[0] < usual < SERIAL_DAYS[1] and too_fine_for_seconds:
        return ((counts - SERIAL_DAYS[0]) * DAY_S).round()
    return counts / next((unit for unit in (1, 1e3, 1e6) if usual / unit < MAX_UNIX_S), 1e9)


def _undated(source: Path, example: str) -> PilotseatError:
    return PilotseatError(f"{source}: {example!r} is a time of day with no date; write it as YYYY-MM-DD HH:MM:SS")


def _from_text(values: pd.Series, source: Path, date_order: DateOrder | None) -> pd.Series:
    return (_moments(values, source, date_order) - pd.Timestamp(0, tz="UTC").as_unit("s")).dt.total_seconds()


def _moments(values: pd.Series, source: Path, date_order: DateOrder | None) -> pd.Series:
    if not pd.api.types.is_datetime64_any_dtype(values):  # Flightradar24 writes 07:41:03Z.515
        values = values.astype("string").str.replace(r"Z(\.\d+)$", r"\1Z", regex=True)
    moments = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    text = values[moments.isna()].astype(str).map(plain_time).astype("string")
    if len(clocks := text[text.str.fullmatch(r"\d\d?:\d\d[\d:.]*")]) > len(values) / 2:
        raise _undated(source, clocks.iloc[0])
    # A time of day alone would be given today's date.
    text = text[text.str.contains(r"\d{4}|\d[/.-]\w+[/.-]\d", flags=re.ASCII)]
    if text.empty:
        return moments
    parts = text.str.extract(r"^(\d{1,2})([/.-])(\d{1,2})[/.-]\d").dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if date_order is None and ((first > 12).any() or (parts[1] == ".").any()):
        date_order = "dmy"
    if date_order is None and (first != second).any() and not (second > 12).any():
        example = text[(first != second).idxmax()]
        raise PilotseatError(f"{source}: {example!r} may have the day or the month first; give --date-order dmy or mdy")
    if date_order == "dmy":
        text = text.str.replace(r"^(\d{1,2})[/.-](\d{1,2})[/.-]", r"\2/\1/", regex=True)
    return moments.fillna(pd.to_datetime(text, format="mixed", utc=True, errors="coerce").dt.as_unit(moments.dt.unit))
