"""One flight in several sources, which name its aircraft in different ways."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from agent.scenes.picture import Floats
from agent.scenes.tagger import STEP_S
from bridge.aviation.separation import AIRBORNE_KT
from training.scenes.flights import FASTEST_NM_PER_S, MAX_GAP_S, at_each_step

# Two sources put one aircraft this near to itself, as their clocks differ by a few seconds.
DOUBLE_NM, DOUBLE_FT = 1.5, 400
# Under different callsigns, it takes this many steps together, and this share of those that both have.
SURE_STEPS, SURE_SHARE = 4, 0.8
EARTH_NM = 10_800 / np.pi


def merge_doubles(reports: pd.DataFrame, left_out: Counter[str]) -> pd.DataFrame:
    """Cleaned reports with each flight once. Two addresses are always two aircraft.

    The source with an address counts first, then the fuller. Another adds only what comes before or after.
    """
    if reports["addressed"].all():
        return reports
    flights = reports.groupby("flight").agg(
        **{name: (name, "first") for name in ("callsign", "airframe", "source")},
        addressed=("addressed", "max"),
        first=("timeline_s", "first"),
        last=("timeline_s", "last"),
        rows=("timeline_s", "size"),
    )
    address = flights["airframe"][flights["addressed"]].to_dict()
    same = DisjointSet(flights.index)
    for one, other in (*_continued(reports, flights), *_together(reports, flights)):
        if len({address[each] for each in same.subset(one) | same.subset(other) if each in address}) < 2:
            same.merge(one, other)
    if same.n_subsets == len(flights):
        return reports

    best_first = flights.sort_values(["addressed", "rows", "airframe"], ascending=False, kind="stable")
    into: dict[int, int] = {}
    best: dict[int, int] = {}
    covered: dict[int, list[tuple[float, float]]] = {}
    kept = np.ones(len(reports), dtype=bool)
    rows_of, timeline_s = reports.groupby("flight").indices, reports["timeline_s"].to_numpy()
    for flight in best_first.itertuples():
        into[flight.Index] = best.setdefault(group := same[flight.Index], flight.Index)
        rows = rows_of[flight.Index]
        for first_s, last_s in covered.setdefault(group, []):
            kept[rows] &= (timeline_s[rows] < first_s) | (timeline_s[rows] > last_s)
        covered[group].append((flight.first, flight.last))
    if doubled := int(np.count_nonzero(~kept)):
        left_out["the same flight in another source"] += doubled

    # An address stands in for a callsign only where no source has one.
    named = best_first[~best_first["addressed"] | (best_first["callsign"] != best_first["airframe"])]
    callsign = named["callsign"].groupby(named.index.map(into)).first().combine_first(flights["callsign"])
    flight = reports["flight"].map(into)
    reports = reports.assign(flight=flight, callsign=flight.map(callsign), airframe=flight.map(flights["airframe"]))
    reports = reports[kept].sort_values(["flight", "timeline_s"], ignore_index=True)
    return reports.assign(lon=np.unwrap(reports["lon"], period=360))


def _in_space_nm(places: pd.DataFrame) -> Floats:
    lat, lon = np.radians(places[["lat", "lon"]].to_numpy()).T
    return np.column_stack(EARTH_NM * np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]))


def _continued(reports: pd.DataFrame, flights: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Under one callsign, a flight that begins where another ends."""
    ordered = flights.sort_values(["callsign", "first"])
    earlier, later, places = ordered[:-1], ordered[1:], reports.groupby("flight")[["lat", "lon"]]
    gap_s = later["first"].to_numpy() - earlier["last"].to_numpy()
    leap_nm = _in_space_nm(places.first().loc[later.index]) - _in_space_nm(places.last().loc[earlier.index])
    joined = (earlier["callsign"].to_numpy() == later["callsign"].to_numpy()) & (gap_s > -STEP_S) & (gap_s <= MAX_GAP_S)
    joined &= np.linalg.norm(leap_nm, axis=1) < DOUBLE_NM + FASTEST_NM_PER_S * np.abs(gap_s)
    return zip(earlier.index[joined], later.index[joined], strict=True)


def _together(reports: pd.DataFrame, flights: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Flights that are in one place at the same times. Those of one callsign come first."""
    states = at_each_step(reports)
    states["flight"] = flights.index.to_numpy()[states["flight"]]
    # Aircraft stand close together on the ground, so there only a callsign shows that two are one.
    yield from _met(states, apart_by=2.0 * pd.factorize(states["callsign"])[0], steps=1, share=0.5)
    moving = states[states["groundspeed_kt"] >= AIRBORNE_KT]
    for one, other in _met(moving, apart_by=np.zeros(len(moving)), steps=SURE_STEPS, share=SURE_SHARE):
        if flights.at[one, "source"] != flights.at[other, "source"]:
            yield one, other


def _met(states: pd.DataFrame, apart_by: Floats, steps: int, share: float) -> Iterator[tuple[int, int]]:
    """The flights that are in one place for so many steps, and for that share of those that both have."""
    places = [_in_space_nm(states) / DOUBLE_NM, states["altitude_ft"] / DOUBLE_FT, states["timeline_s"], apart_by]
    rows = KDTree(np.column_stack(places)).query_pairs(1, output_type="ndarray")
    pairs, counts = np.unique(np.sort(states["flight"].to_numpy()[rows], axis=1), axis=0, return_counts=True)
    spans = states.groupby("flight")["timeline_s"].agg(["min", "max"])
    one, other = (spans.loc[side].to_numpy() for side in pairs.T)
    both = (np.minimum(one, other)[:, 1] - np.maximum(one, other)[:, 0]) / STEP_S + 1
    return map(tuple, pairs[counts >= np.maximum(steps, share * both)].tolist())
