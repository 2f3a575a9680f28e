"""From dirty position reports to flights sampled at an even step."""

from collections import Counter

import numpy as np
import pandas as pd

from agent.scenes.picture import HIGHEST_AIRFIELD_FT, QUANTITIES, Floats, wrap_deg
from agent.scenes.tagger import STEP_S
from bridge.aviation.separation import AIRBORNE_KT
from bridge.errors import PilotseatError

# A flight that is silent for longer has ended.
MAX_GAP_S = 180
# A report is an outlier if it is further from the median of its neighbours than an aircraft could have got.
OUTLIER_WINDOW = 7
FASTEST_NM_PER_S, STEEPEST_FT_PER_S = 0.25, 100
MOTION = ("track_deg", "groundspeed_kt", "vertical_rate_fpm")


def clean(reports: pd.DataFrame, left_out: Counter[str]) -> pd.DataFrame:
    """The usable reports in order, numbered by `flight`. The others are counted in `left_out`, by cause."""

    def drop(cause: str, bad: pd.Series) -> None:
        nonlocal reports
        if bad.any():
            left_out[cause] += int(bad.sum())
            reports = reports[~bad]

    def possible(name: str) -> pd.Series:
        return reports[name].between(*QUANTITIES[name])

    drop("no readable time", reports["timeline_s"].isna())
    drop("no callsign or address", reports["airframe"].isna())
    drop("no position", reports["lat"].isna() | reports["lon"].isna())
    drop("impossible position", ~(possible("lat") & possible("lon")))
    drop("no altitude", reports["altitude_ft"].isna())
    drop("impossible altitude", ~possible("altitude_ft"))
    reports = reports.assign(**{name: reports[name].where(possible(name)) for name in MOTION})
    reports = reports.sort_values(["airframe", "timeline_s"], kind="stable", ignore_index=True)
    repeated = _same(reports, "airframe", "timeline_s")
    if (repeated & ~_same(reports, "lat", "lon")).mean() > 0.25 and not (reports["timeline_s"] % 60).any():
        raise PilotseatError(
            "the times have lost their seconds; in Excel, format them as yyyy-mm-dd hh:mm:ss and save again"
        )
    drop("repeated", repeated)
    drop("position not updated", _same(reports, "airframe", "lat", "lon") & ~(reports["groundspeed_kt"] < 50))

    # A callsign is not in every report, so it is carried along an airframe's unbroken track.
    track = _number(reports, "airframe")
    callsign = reports["callsign"].groupby(track).ffill().groupby(track).bfill()
    reports = reports.assign(callsign=callsign.fillna(reports["airframe"]).str.slice(0, 20))
    reports = reports.assign(flight=_number(reports, "airframe", "callsign"), lon=np.unwrap(reports["lon"], period=360))

    flights = reports.groupby("flight")
    gap_s = np.fmax(flights["timeline_s"].diff(), -flights["timeline_s"].diff(-1))
    window = flights[["lat", "lon", "altitude_ft"]].rolling(OUTLIER_WINDOW, center=True, min_periods=1)
    off = (reports[["lat", "lon", "altitude_ft"]] - window.median().to_numpy()).abs()
    off_nm = 60 * np.hypot(off["lat"], off["lon"] * np.cos(np.radians(reports["lat"])))
    jump, spike = off_nm > 1 + 2 * FASTEST_NM_PER_S * gap_s, off["altitude_ft"] > 500 + 2 * STEEPEST_FT_PER_S * gap_s
    drop("position jump", jump)
    drop("altitude spike", spike[~jump])
    drop("a flight's only report", ~reports["flight"].duplicated(keep=False))
    return reports.reset_index(drop=True)


def _same(reports: pd.DataFrame, *columns: str) -> pd.Series:
    """Which rows agree with the row before."""
    chosen = reports[list(columns)]
    return (chosen == chosen.shift()).fillna(False).all(axis=1).astype(bool)


def _number(reports: pd.DataFrame, *columns: str) -> pd.Series:
    return (~_same(reports, *columns) | (reports["timeline_s"].diff() > MAX_GAP_S)).cumsum()


def resample(reports: pd.DataFrame) -> pd.DataFrame:
    """The flights at each step. Two airframes that fly at once under one callsign are told apart by their addresses."""
    states = at_each_step(reports)
    flight, names = states["flight"].to_numpy(), reports.groupby("flight")[["callsign", "airframe"]].first()
    shared = np.isin(flight, flight[states.duplicated(["timeline_s", "callsign"], keep=False)])
    with_address = (names["callsign"] + "/" + names["airframe"].str.slice(-8)).to_numpy()
    states.loc[shared, "callsign"] = with_address[flight[shared]]
    return states.drop_duplicates(["timeline_s", "callsign"], ignore_index=True)


def at_each_step(reports: pd.DataFrame) -> pd.DataFrame:
    """Each flight at every multiple of `STEP_S` that its reports span. Missing motion is worked out from positions."""
    ends = reports.groupby("flight").agg(
        first=("timeline_s", "first"),
        last=("timeline_s", "last"),
        callsign=("callsign", "first"),
    )
    first_step = np.ceil(ends["first"].to_numpy() / STEP_S)
    steps = (ends["last"].to_numpy() // STEP_S - first_step + 1).astype(int)
    flight = np.repeat(np.arange(len(ends)), steps)
    timeline_s = (first_step[flight] + np.arange(len(flight)) - (steps.cumsum() - steps)[flight]) * STEP_S

    # With the flights laid end to end on one axis, one call interpolates them all.
    span_s = (ends["last"] - ends["first"] + 1).to_numpy()
    first_s, place_s = ends["first"].to_numpy(), span_s.cumsum() - span_s
    reported = pd.factorize(reports["flight"])[0]
    known_s = reports["timeline_s"].to_numpy() - first_s[reported] + place_s[reported]
    wanted_s = timeline_s - first_s[flight] + place_s[flight]

    def at(values: Floats, shift_s: float = 0) -> Floats:
        return np.interp(around(shift_s), known_s, values)

    def around(shift_s: float) -> Floats:
        moments: Floats = (known_s + shift_s).clip(place_s[reported], (place_s + span_s - 1)[reported])
        return moments

    def rate_per_s(name: str) -> Floats:
        values, half_s = reports[name].to_numpy(), STEP_S / 2
        rate: Floats = (at(values, half_s) - at(values, -half_s)) / (around(half_s) - around(-half_s)).clip(1e-3)
        return rate

    north_kt = rate_per_s("lat") * 60 * 3600
    east_kt = rate_per_s("lon") * 60 * 3600 * np.cos(np.radians(reports["lat"].to_numpy()))
    derived = (np.degrees(np.arctan2(east_kt, north_kt)), np.hypot(east_kt, north_kt), rate_per_s("altitude_ft") * 60)
    # After touchdown, many a source repeats the last speed and rate from the air.
    stuck = (np.hypot(east_kt, north_kt) < AIRBORNE_KT) & (reports["groundspeed_kt"] >= AIRBORNE_KT)
    reports = reports.assign(
        **{name: reports[name].mask(stuck & (reports["altitude_ft"] <= HIGHEST_AIRFIELD_FT)) for name in MOTION}
    )
    reports = reports.fillna({name: pd.Series(values) for name, values in zip(MOTION, derived, strict=True)})
    reports["track_deg"] = np.unwrap(reports["track_deg"], period=360)

    states = pd.DataFrame({name: np.interp(wanted_s, known_s, reports[name]) for name in QUANTITIES})
    states = states.assign(lon=wrap_deg(states["lon"].to_numpy()), track_deg=states["track_deg"] % 360)
    states = states.assign(**{name: states[name].clip(*QUANTITIES[name]) for name in MOTION})
    return states.assign(flight=flight, timeline_s=timeline_s, callsign=ends["callsign"].to_numpy()[flight])
