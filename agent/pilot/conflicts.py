"""Whether a clearance would lose separation: each aircraft is flown ahead on what it has been told."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.pilot.memory import Clearance, Memory
from agent.pilot.setup import Setup
from bridge.aviation import performance
from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position, along_and_right, offset_nm, turn_to
from bridge.aviation.separation import AIRBORNE_KT, LEVEL_FPM, LEVEL_TOLERANCE_FT
from bridge.traffic import Aircraft

MOVING_CHANNELS = frozenset({"level", "rate", "lateral", "speed"})
FASTEST_KT = 700
STEP_S = 3.0
# A missed conflict is worse than a false alarm, so the minimum grows by 0.1 NM in three minutes.
DOUBT_NM_S = 0.1 / 180
# A clearance this recent may not show in the traffic yet.
REACTION_S = 20
# By then any turn is over, and the track is a better guide than a clearance that may have lapsed.
TURN_S = 150


class Conflict(NamedTuple):
    other: str
    in_s: int
    distance_nm: float
    vertical_ft: int


class Motion(NamedTuple):
    aircraft: Aircraft
    position: Position
    altitude_ft: float
    track_deg: float
    speed_kt: float


class Intent(NamedTuple):
    """One aircraft's path: a turn, a change of level and a change of speed, all begun now."""

    east_nm: float
    north_nm: float
    track_deg: float
    turn_deg: float
    turn_deg_s: float
    altitude_ft: float
    climb_ft: float
    rate_ft_s: float
    speed_kt: float
    speed_change_kt: float
    kt_per_ft: float  # at one indicated speed, true speed grows with height


def _motion(aircraft: Aircraft) -> Motion | None:
    lat, lon, feet = aircraft.lat, aircraft.lon, aircraft.altitude_ft
    track, speed = aircraft.track_deg, aircraft.groundspeed_kt
    if lat is None or lon is None or feet is None or track is None or speed is None:
        return None
    return Motion(aircraft, (lat, lon), feet, track, speed) if AIRBORNE_KT <= speed < 2000 and abs(feet) < 1e5 else None


def _vertical(state: Motion, cleared: Mapping[str, Clearance], memory: Memory, span_s: float) -> tuple[float, float]:
    """Feet to climb, and the rate in feet a minute."""
    observed = state.aircraft.vertical_rate_fpm or 0
    level, rate = cleared.get("level"), cleared.get("rate")
    if level and level.command.action == "level_off" and memory.since(level.time) < REACTION_S:
        return 0, 0
    if level and level.command.feet is not None:
        to_go = level.command.feet - state.altitude_ft
        begun = observed * to_go > 0 and abs(observed) > LEVEL_FPM
        recent = min(memory.since(given.time) for given in (level, rate or level)) < REACTION_S
        if recent and (begun or not level.command.when):
            kind = performance.performance_of(state.aircraft.type)
            usual = kind.usual_rate_fpm(state.altitude_ft, level.command.feet)
            return to_go, performance.ordered_fpm(rate.command if rate else None, usual)
        if begun or abs(to_go) < 200:
            return to_go, abs(observed)
    if abs(observed) <= LEVEL_FPM:
        return 0, 0
    return max(observed * span_s / 60, -max(state.altitude_ft, 0)), min(abs(observed), 20_000)


def _turn_onto(state: Motion, fix: Position, side: str | None) -> float:
    """The turn after which the fix is dead ahead."""
    ahead, right = along_and_right(state.position, state.track_deg, fix)
    bearing = turn_to(0, math.degrees(math.atan2(right, ahead)), side)
    radius = performance.turn_radius_nm(state.speed_kt)
    across = right * math.copysign(1, bearing) - radius  # from the centre of the turn
    reach = math.hypot(ahead, across)
    if reach <= radius or abs(bearing) < 1:
        return bearing
    return math.copysign(math.degrees(math.atan2(across, ahead) + math.asin(radius / reach)) % 360, bearing)


def _turn(state: Motion, lateral: Clearance | None, memory: Memory, chart: Chart | None) -> float:
    if lateral is None or lateral.command.when or memory.since(lateral.time) > TURN_S:
        return 0
    command = lateral.command
    if command.traits.value == "fix":
        fix = chart.fixes.get(str(command.value)) if chart else None
        if fix is None:
            return 0
        turn = _turn_onto(state, fix, command.direction if command.action == "direct" else None)
    elif command.action == "heading":
        turn = turn_to(state.track_deg, command.number + (chart.variation_deg if chart else 0), command.direction)
    elif command.action == "turn" and lateral.track_deg is not None:
        target = lateral.track_deg + command.number * (-1 if command.direction == "left" else 1)
        turn = turn_to(state.track_deg, target, command.direction)
    else:
        return 0
    # Drift can leave the track just past the heading, which is not a circle still to fly.
    return 0 if abs(turn) > 330 and memory.since(lateral.time) > REACTION_S else turn


def _speeds(state: Motion, speed: Clearance | None, level_ft: float) -> tuple[float, float]:
    """The change of true speed that was ordered, and the change for each foot climbed. Wind is taken to stay."""
    now_ft, reported = state.altitude_ft, state.aircraft.airspeed_kt
    if speed is None and level_ft == now_ft:
        return 0, 0
    if reported is not None and 0 < reported < 2000:
        indicated = reported
    else:
        indicated = performance.indicated_kt(state.speed_kt / performance.sound_kt(now_ft), now_ft)
    kind = performance.performance_of(state.aircraft.type)
    here, there = indicated, kind.unassigned_kt(indicated, level_ft)
    if speed and speed.command.action == "speed" and not speed.command.when:
        ordered = [performance.cleared_kt(speed.command, feet) for feet in (now_ft, level_ft)]
        here, there = (performance.bounded(speed.command, knots, indicated) for knots in ordered)
    there = min(there, kind.speeds_kt(level_ft)[1])
    true_here = performance.true_kt(here, now_ft)
    per_ft = (performance.true_kt(there, level_ft) - true_here) / (level_ft - now_ft) if level_ft != now_ft else 0
    return true_here - performance.true_kt(indicated, now_ft), per_ft


def _paths(intents: list[Intent], times: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    """East, north and altitude: a row for each aircraft and a column for each time."""
    east, north, track, turn, turn_rate, feet, climb, rate, speed, change, per_ft = np.array(intents).T[:, :, None]
    middle = np.maximum(times - STEP_S / 2, 0)
    course = np.radians(track + np.copysign(np.minimum(np.abs(turn), turn_rate * middle), turn))
    climbed = np.copysign(np.minimum(np.abs(climb), rate * times), climb)
    gained = np.copysign(np.minimum(np.abs(change), performance.ACCELERATION_KT_S * middle), change)
    miles = (speed + gained + per_ft * climbed) * (STEP_S / 3600)
    miles[:, 0] = 0
    return east + (miles * np.sin(course)).cumsum(1), north + (miles * np.cos(course)).cumsum(1), feet + climbed


def _intent(state: Motion, cleared: Mapping[str, Clearance], origin: Position, memory: Memory, setup: Setup) -> Intent:
    climb_ft, rate_fpm = _vertical(state, cleared, memory, setup.settings.look_ahead_s)
    return Intent(
        *offset_nm(origin, state.position),
        state.track_deg,
        _turn(state, cleared.get("lateral"), memory, setup.chart),
        performance.turn_rate_deg_s(state.speed_kt),
        state.altitude_ft,
        climb_ft,
        rate_fpm / 60,
        state.speed_kt,
        *_speeds(state, cleared.get("speed"), state.altitude_ft + climb_ft),
    )


def _threats(own: Motion, intent: Intent, memory: Memory, setup: Setup) -> dict[str, Intent]:
    """The traffic worth flying ahead. The tests come cheapest first, as nearly all fail the first ones."""
    settings, (lat, lon) = setup.settings, own.position
    minutes, apart_ft = settings.look_ahead_s / 60, settings.separation_ft
    climb_ft = math.copysign(min(abs(intent.climb_ft), intent.rate_ft_s * settings.look_ahead_s), intent.climb_ft)
    low, high = own.altitude_ft + min(climb_ft, 0) - apart_ft, own.altitude_ft + max(climb_ft, 0) + apart_ft
    own_nm = (own.speed_kt + max(intent.speed_change_kt, 0) + max(intent.kt_per_ft * climb_ft, 0)) * minutes / 60
    own_nm += settings.separation_nm + 1
    reach_deg = (own_nm + FASTEST_KT * minutes / 60) / 60
    south, north, wide_deg = lat - reach_deg, lat + reach_deg, reach_deg / max(math.cos(math.radians(lat)), 0.01)
    threats = {}
    west = lon - wide_deg
    band = [each for each in memory.traffic or () if south < (each.lat or 0) < north]
    for other in [each for each in band if ((each.lon or 0) - west) % 360 < 2 * wide_deg]:
        flight, feet = memory.flights.get(other.callsign), other.altitude_ft or 0
        cleared = flight.cleared if flight else {}
        later_ft = feet + (other.vertical_rate_fpm or 0) * minutes
        level_ft = (cleared["level"].command.feet or feet) if "level" in cleared else feet
        above = feet >= high and later_ft >= high and level_ft >= high
        below = feet <= low and later_ft <= low and level_ft <= low
        if above or below or other.callsign == own.aircraft.callsign or (state := _motion(other)) is None:
            continue
        # Unless it has been turned, it can come no nearer than the line that it is on.
        ahead, right = along_and_right(state.position, state.track_deg, own.position)
        reach_nm = 1.2 * state.speed_kt * minutes / 60
        if "lateral" in cleared:
            gap_nm = math.hypot(ahead, right) - reach_nm
        else:
            gap_nm = math.hypot(ahead - max(0, min(ahead, reach_nm)), right)
        if gap_nm < own_nm:
            threats[other.callsign] = _intent(state, cleared, own.position, memory, setup)
    return threats


def predict(aircraft: Aircraft, cleared: Mapping[str, Clearance], memory: Memory, setup: Setup) -> Conflict | None:
    """The first loss of separation if `aircraft` flies `cleared`. A pair that has already lost it is left out."""
    own, settings = _motion(aircraft), setup.settings
    if own is None:
        return None
    intent = _intent(own, cleared, own.position, memory, setup)
    threats = _threats(own, intent, memory, setup)
    if not threats:
        return None
    times = np.arange(round(settings.look_ahead_s / STEP_S) + 1) * STEP_S
    east, north, feet = _paths([intent, *threats.values()], times)
    miles = np.hypot(east[1:] - east[0], north[1:] - north[0])
    near = miles < settings.separation_nm + DOUBT_NM_S * times
    if not np.count_nonzero(near):
        return None
    vertical = np.abs(feet[1:] - feet[0])
    level = vertical < settings.separation_ft - LEVEL_TOLERANCE_FT
    # A climb may run a step early or late.
    level[:, 1:-1] |= level[:, :-2] | level[:, 2:]
    lost = near & level
    lost[lost[:, 0]] = False
    if not lost.any():
        return None
    first = int(lost.any(0).argmax())
    other = int(lost[:, first].argmax())
    closest = np.where(lost[other], miles[other], np.inf).argmin()
    distance_nm = round(float(miles[other, closest]), 1)
    return Conflict(list(threats)[other], round(times[first]), distance_nm, round(vertical[other, closest]))
