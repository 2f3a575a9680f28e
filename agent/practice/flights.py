"""A recorded track as a flight of an exercise: a route of unnamed fixes, and a profile of levels and speeds."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from agent.practice.briefings import Timed, changes_level
from agent.scenes.picture import HIGHEST_AIRFIELD_FT, Floats, wrap_deg
from agent.scenes.tracks import LOWEST_LEVEL_FT, Track, corners, is_landing
from bridge.aviation import slips
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command
from bridge.aviation.levels import clearable_ft
from bridge.aviation.performance import UNKNOWN_TYPE, UNLISTED, indicated_kt, sound_kt
from bridge.aviation.separation import AIRBORNE_KT
from bridge.flying.plans import MAX_ROUTE
from bridge.flying.speeds import LIMIT_KT
from bridge.messages import Fields

# How closely the route and the profile follow the track.
ROUTE_NM, LEVEL_FT, SPEED_KT = 0.2, 150, 8
LEVEL_UNDER_FPM, STEEPEST_FPM = 150, 6_000
# An arrival is not sent all the way down at once, since it goes on to its level when the controller takes it.
FINAL_FT = 3_000
ROLL_S = 60  # a track may go on for this long on the runway, at a flying speed

Plan = tuple[Fields, list[Timed]]


def airborne_part(track: Track) -> Track | None:
    """From when it is first in the air until it is next on the ground."""
    aloft = (path := track.path).airborne
    if len(aloft) > 1:  # a library of version 1 believed a speed that was stuck
        moved_kt = 3600 * np.hypot(*np.diff(track.plan_nm, axis=0).T) / np.diff(track.time_s)
        aloft &= (np.maximum(np.append(0, moved_kt), np.append(moved_kt, 0)) >= AIRBORNE_KT) | (
            path.altitude_ft > HIGHEST_AIRFIELD_FT
        )
    if not aloft.any():
        return None
    first = int(aloft.argmax())
    end = first + int(np.append(aloft[first:], False).argmin())
    return Track(track.callsign, track.time_s[first:end], track.states[first:end], track.type)


def route_of(track: Track, coarseness: float) -> list[list[float]]:
    """Where it turns, and where it ends. Empty if it hardly moves."""
    path, plan_nm = track.path, track.plan_nm
    flown_nm = np.cumsum(np.hypot(*np.diff(plan_nm, axis=0, prepend=0).T))
    if flown_nm[-1] < 1:
        return []
    rows = corners(flown_nm, plan_nm / (ROUTE_NM * coarseness))[1 : MAX_ROUTE + 1]
    return list(np.column_stack([path.lat, wrap_deg(path.lon)])[rows].round(4).tolist())


def flight_of(track: Track, route: list[str], chart: Chart, plan: Plan | None, *, cut_short: bool) -> Fields:
    """`track` is timed from the start of the exercise, and is `cut_short` if it lasts as long as any.

    With a recording's `plan`, levels and speeds come from the track only until a clearance gives them.
    """
    (filed, clearances), metric = plan or ({}, []), chart.language == "zh"
    path, knots = track.path, _indicated_kt(track, chart)
    feet = path.altitude_ft.clip(0, UNLISTED.ceiling_ft)

    def first_s(sets: Callable[[Command], bool]) -> float:
        return next((at_s for at_s, commands in clearances if any(map(sets, commands))), math.inf)

    free = track.time_s < first_s(changes_level)
    levels = list(_levels(track.time_s[free], feet[free], path.groundspeed_kt[free], metric)) if free.any() else []
    speeds_until_s = first_s(lambda each: each.channel in ("speed", "approach") or each.action == "hold")
    steps: dict[int, Fields] = {}
    for at_s, fields in (*levels, *(step for step in _speeds(track.time_s, knots) if step[0] < speeds_until_s)):
        steps.setdefault(round(at_s), {"at_s": round(at_s)}).update(fields)
    cleared = [{"at_s": round(at_s), "clearance": list(map(_written, commands))} for at_s, commands in clearances]

    start_ft, start_kt = _level(feet[0]), round(float(knots[0]))
    if not (plan or start_ft < LOWEST_LEVEL_FT or (levels and levels[0][0] == track.time_s[0])):  # it holds a level
        start_ft = clearable_ft(start_ft, metric=metric)
    if slips.is_flight_level(start_ft, start_kt):  # a reported level can be below the runway, and would be refused
        start_ft = max(start_ft, math.ceil(slips.lowest_runway_ft(chart)))
    heading_deg = round(float(path.track_deg[0]) - chart.variation_deg) % 360
    lands = first_s(lambda each: each.action in ("approach", "land")) < math.inf
    goes_on = cut_short and ("route" in filed or first_s(lambda each: each.channel == "lateral") < math.inf)
    profile = sorted([*steps.values(), *cleared], key=lambda step: step["at_s"])
    return {
        "callsign": track.callsign,
        "type": track.type or UNKNOWN_TYPE,
        "at_s": round(float(track.time_s[0])),
        "position": [round(float(path.lat[0]), 4), round(float(wrap_deg(path.lon)[0]), 4)],
        "altitude_ft": start_ft,
        "speed_kt": start_kt,
        **({"route": " ".join(route)} if route else {} if "route" in filed else {"heading_deg": heading_deg}),
        **filed,
        **({} if lands or goes_on else {"leaves_at_s": math.ceil(track.time_s[-1]) + 1}),
        **({"profile": profile} if profile else {}),
    }


def _written(command: Command) -> Fields:
    """TOML has no null."""

    def given(fields: Fields) -> Fields:
        return {
            name: given(each) if isinstance(each, dict) else each for name, each in fields.items() if each is not None
        }

    return given(command.model_dump())


def _level(feet: float) -> int:
    """An aircraft that holds a level reports a little more or less."""
    return int(round(feet, -2))


def _indicated_kt(track: Track, chart: Chart) -> Floats:
    """That give the recorded ground speed in the chart's wind."""
    path, wind = track.path, chart.wind
    east_kt, north_kt = path.velocity_kt
    if wind:
        east_kt = east_kt + wind.speed_kt * math.sin(math.radians(wind.from_deg))
        north_kt = north_kt + wind.speed_kt * math.cos(math.radians(wind.from_deg))
    flown = zip(np.hypot(east_kt, north_kt).tolist(), path.altitude_ft.tolist(), strict=True)
    knots = [indicated_kt(true / sound_kt(feet), feet) for true, feet in flown]
    return np.clip(knots, UNLISTED.approach_kt, UNLISTED.max_kt)


def _levels(time_s: Floats, feet: Floats, knots: Floats, metric: bool) -> Iterator[tuple[float, Fields]]:
    """Each stretch of a climb or descent has its own rate, and the level that the whole of it was cleared to."""
    rows = corners(time_s, feet[:, None] / LEVEL_FT)
    time_s, feet, knots = time_s[rows], feet[rows], knots[rows]
    rates_fpm = 60 * np.diff(feet) / np.diff(time_s)
    ways = np.sign(rates_fpm) * ((np.abs(rates_fpm) >= LEVEL_UNDER_FPM) | (np.abs(np.diff(feet)) > 2 * LEVEL_FT))
    for at in np.flatnonzero(ways).tolist():
        end = at + int(np.append(ways[at:] == ways[at], False).argmin())
        rate = {"vertical_rate_fpm": int(min(max(round(abs(rates_fpm[at]), -1), 100), STEEPEST_FPM))}
        if ways[at] > 0 or not is_landing(feet[end], knots[end], last=time_s[-1] - time_s[end] <= ROLL_S):
            onward = ways[at] if end == len(ways) else 0  # its track ends before it gets there
            yield time_s[at], {"level_ft": clearable_ft(feet[end], metric=metric, way=onward)} | rate
            continue
        platform_ft = clearable_ft(feet[end] + FINAL_FT, metric=metric, way=1)
        down = {"level_ft": _level(feet[end]), "landing": True} | rate
        yield time_s[at], {"level_ft": platform_ft} | rate if feet[at] > platform_ft else down
        if feet[at] > platform_ft >= feet[at + 1]:
            passing_s = time_s[at] + 60 * (platform_ft - feet[at]) / rates_fpm[at]
            yield max(time_s[at], passing_s - 5), down


def _speeds(time_s: Floats, knots: Floats) -> Iterator[tuple[float, Fields]]:
    """The mean of each stretch of a minute or so, which keeps it on time."""
    marks_s = np.linspace(time_s[0], time_s[-1], math.ceil(np.ptp(time_s) / 60) + 1)
    flown = float(knots[0])
    for start_s, end_s in pairwise(marks_s.tolist()):
        mean = float(np.interp(np.linspace(start_s, end_s, 7), time_s, knots).mean())
        if abs(mean - flown) > SPEED_KT / 2 or (start_s == time_s[0] and mean > LIMIT_KT):
            yield start_s, {"speed_kt": round(flown := mean)}
