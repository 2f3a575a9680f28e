"""Recorded traffic cut into scenes, with what happened after each."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import msgpack
import numpy as np
import pandas as pd

from agent.scenes.features import AGES_S, measure
from agent.scenes.library import OUTCOME_S, RUN_S, Scenes
from agent.scenes.pairs import CLOSE_NM, pairs_within
from agent.scenes.picture import QUANTITIES, Picture
from agent.scenes.sector import Sector
from agent.scenes.slices import complete
from bridge.errors import PilotseatError
from bridge.traffic import MAX_AIRCRAFT
from training.scenes.interventions import Intervention, manoeuvres

# A sky that is empty for longer is taken for a break in the recording.
BREAK_S = 600
MAX_SCENES = 1_000_000

Progress = Callable[[Sequence[int]], Iterable[int]]


class History(NamedTuple):
    scenes: Scenes
    outcome_s: float


def cut(
    states: pd.DataFrame,
    clearances: Sequence[Intervention],
    sector: Sector,
    every_s: int = 60,
    progress: Progress = iter,
) -> History:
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
    for step in progress(range(len(steps_s))):
        now_s = steps_s[step]
        close.append(_close_pairs(picture(now_s), sector))
        if is_scene[step]:
            moments_s = {max(now_s - age_s, begins_s[step]) for age_s in AGES_S}
            features.append(complete(measure(now_s, [(at, picture(at)) for at in sorted(moments_s)], sector)))

    outcome_s = min(OUTCOME_S, float((ends_s - begins_s).max()) / 2)
    horizon = np.searchsorted(steps_s, steps_s + outcome_s, side="right")
    outcome = np.array(
        [len(set().union(*close[s + 1 : horizon[s]]) - close[s]) for s in np.flatnonzero(is_scene)], float
    )
    outcome[(steps_s + outcome_s > ends_s)[is_scene]] = np.nan

    shown = inside & np.repeat(is_scene, sizes)
    code_of = {callsign: code for code, callsign in enumerate(names)}
    interventions = [intervention for intervention in interventions if intervention.callsign in code_of]
    packed = [msgpack.packb(intervention.fields()) for intervention in interventions]
    scenes = Scenes(
        timeline_s=steps_s[is_scene],
        features=np.array(features),
        callsigns=callsigns,
        aircraft_starts=np.cumsum([0, *np.add.reduceat(shown, starts)[is_scene]]),
        aircraft_callsign=codes[shown].astype(np.int32),
        aircraft_states=everything[shown].states.astype(np.float32),
        done_timeline_s=np.array([intervention.timeline_s for intervention in interventions], dtype=float),
        done_callsign=np.array([code_of[intervention.callsign] for intervention in interventions], dtype=np.int32),
        done_starts=np.cumsum([0, *map(len, packed)]),
        done_packed=np.frombuffer(b"".join(packed), dtype=np.uint8),
        outcome=outcome,
    )
    return History(scenes, outcome_s)


def _close_pairs(picture: Picture, sector: Sector) -> set[frozenset[str]]:
    flying = picture[picture.airborne & sector.contains(picture)]
    return {
        frozenset(pair)
        for pairs in pairs_within(flying, CLOSE_NM)
        for pair in flying.callsigns[np.column_stack([pairs.first, pairs.second])[pairs.close]].tolist()
    }


def coverage(states: pd.DataFrame) -> tuple[float, float, float, float]:
    """West, south, east and north of the traffic, whichever way round the Earth is shorter."""
    lon = min(states["lon"], states["lon"] % 360, key=np.ptp)
    return float(lon.min()), float(states["lat"].min()), float(lon.max()), float(states["lat"].max())
