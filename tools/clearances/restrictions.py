"""Every way through every SID and STAR of a chart, flown "via", and which of its restrictions are met."""

from typing import NamedTuple

from bridge.aviation.geometry import bearing_deg, distance_nm, moved
from bridge.aviation.performance import TYPES, true_kt
from tools.clearances.cases import Draw, command, nearest

FEET, KNOTS = 200, 10  # the tolerances
LEAD_IN_NM = 20


class Way(NamedTuple):
    flight: dict
    said: dict
    legs: list


def ways(chart, dice):
    for kind, procedures in (("SID", chart.sids), ("STAR", chart.stars)):
        for name, procedure in procedures.items():
            seen = set()
            for runway in procedure.runways or [chart.departure_runway if kind == "SID" else None]:
                for transition in procedure.transitions or [None]:
                    legs = _until_it_waits(procedure.legs(kind, runway, transition))
                    restricted = tuple(str(leg) for leg in legs if _limits(leg))
                    if restricted and (restricted, kind == "SID" and runway) not in seen:
                        seen.add((restricted, kind == "SID" and runway))
                        make = _departure if kind == "SID" else _arrival
                        yield make(Draw(chart, dice), name, runway, transition, legs)


def seconds(way, chart):
    """Time enough to pass its last restriction."""
    last = max(at for at, leg in enumerate(way.legs) if _limits(leg))
    start = way.flight.get("position") or chart.runways[way.flight["runway"]].threshold
    places = [start, *(chart.fixes[leg.fix] for leg in way.legs[: last + 1])]
    return 240 + round(3600 * sum(map(distance_nm, places, places[1:])) / 200)


def _until_it_waits(legs):
    """For vectors, or in a hold."""
    ends = next((at + bool(leg.fix) for at, leg in enumerate(legs) if leg.hold or not (leg.fix or leg.above_ft)), None)
    return [leg for leg in legs[:ends] if leg.fix]


def _limits(leg):
    limits = {"level": (leg.above_ft, leg.below_ft), "speed": (leg.min_kt, leg.max_kt)}
    return {axis: pair for axis, pair in limits.items() if pair != (None, None)}


def _departure(draw, name, runway, transition, legs):
    top = draw.usable(max([15_000, *(leg.above_ft + 1000 for leg in legs if leg.above_ft)]))
    flight = {"type": draw.type, "runway": runway, "route": [name, *filter(None, [transition])]}
    via = [command("procedure", type="SID", direction="climb"), draw.level(top, direction="climb")]
    return Way(flight, {0: via, 5: [command("takeoff", runway)]}, legs)


def _arrival(draw, name, runway, transition, legs):
    """From where a descent of 250 ft a mile would meet its first upper limit."""
    places = [draw.chart.fixes[leg.fix] for leg in legs]
    position = moved(places[0], bearing_deg(places[1], places[0]) if places[1:] else 0, LEAD_IN_NM)
    miles = [LEAD_IN_NM + sum(map(distance_nm, places[:at], places[1 : at + 1])) for at in range(len(legs))]
    highest = min(
        (leg.below_ft + 250 * nm for nm, leg in zip(miles, legs, strict=True) if leg.below_ft), default=20_000
    )
    feet = draw.usable(max(min(highest, 33_000), *((leg.above_ft or 0) + 1000 for leg in legs)))
    flight = {"type": draw.type, "position": position, "altitude_ft": feet, "arrival_runway": runway}
    flight |= {"speed_kt": draw.can.unassigned_kt(290, feet), "route": [transition or legs[0].fix, name]}
    has_levels = any("level" in _limits(leg) for leg in legs)
    return Way(flight, {0: [command("procedure", type="STAR", direction="descend")]} if has_levels else {}, legs)


def verdicts(way, track, chart):
    """For each restriction: its leg and axis, whether the type can meet it, whether it did, and its state there."""
    can, at, departing = TYPES[way.flight["type"]], 0, "runway" in way.flight
    track = [state for state in track if state.groundspeed_kt > 100] or track  # from the take-off run on
    place, miles, before = track[0].position, -0.5 if departing else 0.0, []  # before it lifts off
    before.append((0.0, {"level": (track[0].altitude_ft,) * 2}))
    for leg in way.legs:
        miles, place = miles + distance_nm(place, chart.fixes[leg.fix]), chart.fixes[leg.fix]
        passed = nearest(track, place, at)
        at, state = (at, None) if passed is None else (passed, track[passed])
        for axis, (least, most) in _limits(leg).items():
            value, slack = (
                (state and state.altitude_ft, FEET) if axis == "level" else (state and state.airspeed_kt, KNOTS)
            )
            met = state is not None and (least or 0) - slack <= value <= (most or 1e9) + slack
            yield leg, axis, _possible(can, axis, least, most, miles, before, departing), met, state
        before.append((miles, _limits(leg)))


def _possible(can, axis, least, most, miles, before, departing):
    """Within the type's limits, and within reach of each restriction before it at its highest rate and 200 kt."""
    if axis == "speed" and not ((least or 0) <= can.max_kt and (most or 1e9) >= can.approach_kt):
        return False
    for earlier_nm, limits in before:
        low, high = limits.get(axis, (None, None))
        up, down = (least or 0) - (high or 1e9), (low or 0) - (most or 1e9)
        minutes = 60 * max(miles - earlier_nm, 0) / true_kt(200, (least or most) if axis == "level" else 0)
        if max(up, down) > minutes * (can.max_rate_fpm if axis == "level" else 60):
            return False
        if axis == "level" and (down if departing else up) > 0:  # a descent in a climb, or the reverse
            return False
    return True
