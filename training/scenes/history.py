"""Recorded traffic cut into scenes, with what happened after each."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import msgpack
import numpy as np
import pandas as pd

from agent.scenes.features import AGES_S, measure
from agent.scenes.past import MAX_NEXT, OUTCOME_S, RUN_S, Scenes
from agent.scenes.picture import QUANTITIES, Picture
from agent.scenes.roles import OUTSIDE
from agent.scenes.sector import Sector
from agent.scenes.slices import complete
from agent.scenes.tracks import Track, corners
from bridge.errors import PilotseatError
from bridge.traffic import MAX_AIRCRAFT
from training.scenes.encounters import close_pairs, newly_close
from training.scenes.interventions import Intervention, manoeuvres

# A sky that is empty for longer is taken for a break in the recording.
BREAK_S = 600
MAX_SCENES = 1_000_000
# A track is kept to within these.
TRACK_NM, TRACK_FT, TRACK_KT = 0.15, 100, 10

Progress = Callable[[Sequence[int]], Iterable[int]]


def cut(
    states: pd.DataFrame,
    clearances: Sequence[Intervention],
    sector: Sector,
    every_s: int = 60,
    progress: Progress = iter,
) -> Scenes:
    """A scene every so often, while the sector holds an aircraft."""
    cleared_runs = list({intervention.timeline_s // RUN_S for intervention in clearances})
    seen = manoeuvres(states[~(states["timeline_s"] // RUN_S).isin(cleared_runs)])
    interventions = sorted([*clearances, *seen], key=lambda intervention: intervention.timeline_s)

    states = states.sort_values("timeline_s", kind="stable")
    codes, names = pd.factorize(states["callsign"], sort=True)
    callsigns = np.array(names, dtype=str)
    everything = Picture(callsigns[codes], *(states[name].to_numpy() for name in QUANTITIES))
    inside = sector.contains(everything)
    steps_s, starts, sizes = np.unique(states["timeline_s"], return_index=True, return_counts=True)
    occupied = np.add.reduceat(inside, starts) > 0
    is_scene = occupied & (steps_s % every_s == 0)
    if not is_scene.any():
        raise PilotseatError("no scene has an aircraft in it: check the sector's outline and levels, and --every")
    if is_scene.sum() > MAX_SCENES:
        raise PilotseatError(f"{is_scene.sum():,} scenes are over the limit of {MAX_SCENES:,}: raise --every")
    if sizes.max() > MAX_AIRCRAFT:
        raise PilotseatError(
            f"{sizes.max():,} aircraft at once are over the limit of {MAX_AIRCRAFT:,}: crop the tracks"
        )

    stretch = np.cumsum(np.diff(steps_s, prepend=-np.inf) > BREAK_S) - 1
    begins_s = steps_s[np.searchsorted(stretch, stretch)]
    ends_s = steps_s[np.searchsorted(stretch, stretch, side="right") - 1]

    def picture(moment_s: float) -> Picture:
        step = np.searchsorted(steps_s, moment_s)
        return everything[starts[step] : starts[step] + sizes[step] * (steps_s[step] == moment_s)]

    features, close = [], []
    roles = np.full(len(everything), OUTSIDE)
    for step in progress(range(len(steps_s))):
        now_s = steps_s[step]
        close.append(close_pairs(picture(now_s), sector, now_s))
        if is_scene[step]:
            moments_s = {max(now_s - age_s, begins_s[step]) for age_s in AGES_S}
            measured = complete(measure(now_s, [(at, picture(at)) for at in sorted(moments_s)], sector))
            features.append(measured.features)
            roles[starts[step] : starts[step] + sizes[step]] = measured.roles

    shown = roles != OUTSIDE  # in a scene's sector, or counted by one of its features
    code_of = {callsign: code for code, callsign in enumerate(names)}
    outcome_s = min(OUTCOME_S, float((ends_s - begins_s).max()) / 2)
    horizon = np.searchsorted(steps_s, steps_s + outcome_s, side="right")
    outcome = np.full(len(features), np.nan)
    next_callsigns = np.full((len(features), MAX_NEXT, 2), -1, dtype=np.int32)
    next_nearest = np.zeros((len(features), MAX_NEXT, 3), dtype=np.float32)
    for scene, step in enumerate(np.flatnonzero(is_scene).tolist()):
        if steps_s[step] + outcome_s <= ends_s[step]:
            pairs = newly_close(close[step], close[step + 1 : horizon[step]], steps_s[horizon[step] - 1])
            outcome[scene] = len(pairs)
            for place, (pair, met) in enumerate(pairs[:MAX_NEXT]):
                next_callsigns[scene, place] = [code_of[callsign] for callsign in pair]
                next_nearest[scene, place] = met.timeline_s - steps_s[step], met.apart_nm, met.apart_ft

    interventions = [intervention for intervention in interventions if intervention.callsign in code_of]
    packed = [msgpack.packb(intervention.fields()) for intervention in interventions]
    return Scenes(
        timeline_s=steps_s[is_scene],
        features=np.array(features),
        callsigns=callsigns,
        aircraft_starts=np.cumsum([0, *np.add.reduceat(shown, starts)[is_scene]]),
        aircraft_callsign=codes[shown].astype(np.int32),
        aircraft_states=everything[shown].states.astype(np.float32),
        aircraft_roles=roles[shown],
        done_timeline_s=np.array([intervention.timeline_s for intervention in interventions], dtype=float),
        done_callsign=np.array([code_of[intervention.callsign] for intervention in interventions], dtype=np.int32),
        done_starts=np.cumsum([0, *map(len, packed)]),
        done_packed=np.frombuffer(b"".join(packed), dtype=np.uint8),
        outcome=outcome,
        outcome_s=np.array(outcome_s),
        next_callsigns=next_callsigns,
        next_nearest=next_nearest,
        **_tracks(states[states["flight"].isin(states["flight"][shown])], code_of),
    )


def _tracks(states: pd.DataFrame, code_of: dict[str, int]) -> dict[str, Any]:
    """The fields of `Scenes` that hold each flight's corners."""
    states = states.sort_values("flight", kind="stable")
    timeline_s, values = states["timeline_s"].to_numpy(), states[list(QUANTITIES)].to_numpy()
    firsts = np.unique(states["flight"], return_index=True)[1]
    kept = []
    for first, end in pairwise([*firsts, len(states)]):
        path = (track := Track("", timeline_s[first:end], values[first:end])).path
        shape = np.column_stack([track.plan_nm / TRACK_NM, path.altitude_ft / TRACK_FT, path.groundspeed_kt / TRACK_KT])
        kept.append(first + corners(track.time_s, shape))
    rows = np.concatenate(kept)
    return {
        "track_callsign": states["callsign"].iloc[firsts].map(code_of).to_numpy(np.int32),
        "track_starts": np.cumsum([0, *map(len, kept)]),
        "track_timeline_s": timeline_s[rows],
        "track_states": values[rows].astype(np.float32),
    }


def coverage(states: pd.DataFrame) -> tuple[float, float, float, float]:
    """West, south, east and north of the traffic, whichever way round the Earth is shorter."""
    lon = min(states["lon"], states["lon"] % 360, key=np.ptp)
    return float(lon.min()), float(states["lat"].min()), float(lon.max()), float(states["lat"].max())
