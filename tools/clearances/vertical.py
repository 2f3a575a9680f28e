"""Levels, restrictions and speeds."""

from itertools import pairwise
from typing import NamedTuple

from bridge.aviation.commands import Command, Level
from bridge.aviation.geometry import distance_nm, moved, turn_to
from bridge.aviation.notation import is_named
from bridge.aviation.performance import indicated_kt, mach_of
from tools.clearances.cases import Case, command, kind, knots, level_at, nearest, turned, when


def _mach(state):
    return mach_of(state.airspeed_kt, state.altitude_ft)


def _fastest_fpm(track):
    return max(abs(state.vertical_rate_fpm) for state in track)


@kind
def level(draw):
    return Case(draw.flight(), {0: [draw.to_target()]}, level_at(draw.target))


@kind
def rate(draw):
    fpm = draw.dice.randrange(1000, 3500, 500)
    said = [draw.to_target(), command("vertical_rate", fpm)]
    return Case(draw.flight(), {0: said}, lambda t: abs(_fastest_fpm(t) - fpm) <= 100 and level_at(draw.target)(t))


@kind
def expedite_after_then(draw):
    said = [command("turn", 40, direction=draw.side), draw.to_target(when=when("previous")), command("expedite")]

    def flown(track):
        leaving = next(at for at, state in enumerate(track) if abs(state.altitude_ft - draw.feet) > 20)
        hurried = _fastest_fpm(track) > 1.3 * draw.can.usual_rate_fpm(draw.feet, draw.target)
        return abs(turned(track[:leaving])) > 34 and hurried and level_at(draw.target)(track)

    return Case(draw.flight(), {0: said}, flown)


@kind
def after_fix(draw):
    def flown(track):
        leaving = next(state for state in track if abs(state.altitude_ft - draw.feet) > 20)
        return distance_nm(leaving.position, draw.place) <= 1 and level_at(draw.target)(track)

    return Case(draw.inbound(), {0: [draw.to_target(when=when("fix", draw.fix))]}, flown)


@kind
def block(draw):
    top = Level(**draw.level(draw.usable(draw.target + 2000)).model_dump(exclude={"action"}))
    said = [draw.level(draw.target, "block", top=top)]
    return Case(
        draw.flight(), {0: said}, lambda t: all(draw.target - 50 < s.altitude_ft < top.feet + 50 for s in t[500:])
    )


@kind
def limit(draw):
    top = draw.usable(draw.feet + 2000)
    said = (
        [draw.level(draw.usable(draw.feet + 5000), direction="climb")],
        [draw.level(top, "level_limit", bound="at_most")],
    )
    return Case(draw.flight(), {0: said[0], 10: said[1]}, lambda t: abs(max(s.altitude_ft for s in t) - top) <= 50)


@kind
def cross(draw):
    """At the fix, or some miles before or after it. The way to it is too short for the usual rate."""
    relation, miles = draw.dice.choice([(None, 0), ("before", 10), ("after", 8)])
    usual_s = 60 * abs(draw.target - draw.feet) / draw.can.usual_rate_fpm(draw.feet, draw.target)
    way_nm = 4 + 0.8 * usual_s / draw.seconds(1, 280)
    flight = draw.inbound(max(way_nm + {None: 0, "before": miles, "after": -miles}[relation], 5))
    place = moved(draw.place, draw.course(flight), miles if relation == "after" else -miles)
    near = {"relation": relation, "distance_nm": miles} if relation else {}
    said = [draw.level(draw.target, "cross", fix=draw.fix, **near)]
    return Case(flight, {0: said}, lambda t: abs(t[nearest(t, place)].altitude_ft - draw.target) <= 100)


@kind
def cross_on_the_way(draw):
    above, bottom = draw.usable(draw.feet - 2000), draw.usable(draw.feet - 6000)
    said = [draw.level(bottom, direction="descend"), draw.level(above, "cross", fix=draw.fix, bound="at_least")]
    return Case(
        draw.inbound(), {0: said}, lambda t: t[nearest(t, draw.place)].altitude_ft > above - 100 and level_at(bottom)(t)
    )


@kind
def cross_at_time(draw):
    flight = draw.inbound(55)
    minutes = round(draw.seconds(55, flight["speed_kt"]) / 60 + 1.2)
    said = [command("cross", fix=draw.fix, time=f"{minutes:02d}")]
    return Case(flight, {0: said}, lambda track: abs(nearest(track, draw.place) - 60 * minutes) <= 30)


@kind
def cross_at_speed(draw):
    said = [command("cross", 230, unit="kt", fix=draw.fix)]
    return Case(draw.inbound(), {0: said}, lambda track: abs(track[nearest(track, draw.place)].airspeed_kt - 230) <= 5)


@kind
def speed(draw):
    flight, value = draw.flight(altitude_ft=draw.usable(12_000)), draw.dice.randrange(170, 320, 10)
    return Case(flight, {0: [knots(value)]}, lambda track: abs(track[-1].airspeed_kt - value) <= 3)


@kind
def speed_change(draw):
    flight, direction = draw.flight(altitude_ft=draw.usable(14_000)), draw.dice.choice(["reduce", "increase"])
    value = flight["speed_kt"] + (20 if direction == "increase" else -20)
    said = [command("speed_change", 20, unit="kt", direction=direction)]
    return Case(flight, {0: said}, lambda track: abs(track[-1].airspeed_kt - value) <= 3)


@kind
def mach(draw):
    feet, value = draw.usable(33_000), round(draw.can.max_mach - draw.dice.randrange(1, 9) / 100, 2)
    flight = draw.flight(altitude_ft=feet, speed_kt=indicated_kt(draw.can.max_mach - 0.05, feet))
    return Case(flight, {0: [command("speed", value, unit="mach")]}, lambda t: abs(_mach(t[-1]) - value) <= 0.005)


@kind
def mach_transition(draw):
    feet, bottom, value = draw.usable(35_000), draw.usable(18_000), round(draw.can.max_mach - 0.05, 2)
    said = [draw.level(bottom, direction="descend"), command("speed", value, unit="mach")]
    said.append(knots(300, when=when("transition")))

    def flown(track):
        return all(abs(s.airspeed_kt - min(300, indicated_kt(value, s.altitude_ft))) <= 3 for s in track[60:])

    return Case(draw.flight(altitude_ft=feet, speed_kt=indicated_kt(value, feet)), {0: said}, flown)


@kind
def chained_speeds(draw):
    said = [knots(250, until=when("fix", draw.fix)), knots(210, when=when("previous"))]

    def flown(track):
        at = nearest(track, draw.place)
        return abs(track[at].airspeed_kt - 250) <= 5 and all(abs(s.airspeed_kt - 210) <= 3 for s in track[at + 90 :])

    return Case(draw.inbound(altitude_ft=draw.usable(12_000)), {0: said}, flown)


def _through_10000(draw, said, wanted):
    flight = draw.flight(altitude_ft=draw.usable(draw.dice.choice([11_000, 13_000, 16_000])), speed_kt=310)
    bottom = draw.usable(7000)

    def flown(track):
        return all(wanted(s.airspeed_kt) for s in track if s.altitude_ft < 9950) and level_at(bottom)(track)

    return Case(flight, {0: [draw.level(bottom, direction="descend"), *said]}, flown)


@kind
def slows_to_250(draw):
    return _through_10000(draw, [], lambda airspeed_kt: airspeed_kt <= 255)


@kind
def released_from_250(draw):
    return _through_10000(draw, [command("cancel_restriction", type="speed")], lambda airspeed_kt: airspeed_kt > 300)


class _Arrival(NamedTuple):
    flight: dict
    via: Command
    fix: str  # the next, which has a floor
    floor_ft: int
    place: tuple
    miles: float  # to it


def _restricted_star(draw):
    """A flight at a fix of a STAR, before one with a floor."""
    choices = [
        (name, runway, legs[at - 1], leg)
        for name, star in draw.chart.stars.items()
        for runway in star.runways or [None]
        for legs in [star.legs("STAR", runway, next(iter(star.transitions), None))]
        for at, leg in enumerate(legs)
        if at and leg.fix and legs[at - 1].fix and leg.fix[0] != "_" and 6500 < (leg.above_ft or 0) < 20_000
        if not any(each.hold or (each.above_ft or 0) > leg.above_ft for each in legs[at - 1 :])
        if not legs[at - 1].above_ft and distance_nm(*(draw.chart.fixes[e.fix] for e in legs[at - 1 : at + 1])) < 50
    ]
    if not choices:
        return None
    name, runway, before, leg = draw.dice.choice(choices)
    place, start = draw.chart.fixes[leg.fix], draw.chart.fixes[before.fix]
    feet = draw.usable(leg.above_ft + 1400)
    flight = {"type": draw.type, "position": before.fix, "altitude_ft": feet, "route": [before.fix, name]}
    via = command("procedure", type="STAR", direction="descend")
    return _Arrival(flight | {"arrival_runway": runway}, via, leg.fix, leg.above_ft, place, distance_nm(start, place))


@kind
def via_except_maintain(draw):
    if not (star := _restricted_star(draw)):
        return None
    star.flight["altitude_ft"], bottom = draw.usable(star.floor_ft + 4000), draw.usable(star.floor_ft + 1400)
    return Case(
        star.flight, {0: [star.via, draw.level(bottom)]}, lambda t: abs(min(s.altitude_ft for s in t) - bottom) <= 50
    )


@kind
def via_restriction_cancelled(draw):
    if not (star := _restricted_star(draw)) or star.miles < 9 or 9000 < star.floor_ft < 11_000:
        return None
    bottom = draw.usable(star.floor_ft - 2000)
    said = [star.via, draw.level(bottom, direction="descend"), command("cancel_restriction", type="level")]
    return Case(
        star.flight,
        {0: said},
        lambda t: t[nearest(t, star.place)].altitude_ft < star.floor_ft - 300 and level_at(bottom)(t),
    )


@kind
def via_except_cross(draw):
    if not (star := _restricted_star(draw)) or star.miles < 6:
        return None
    star.flight["altitude_ft"], feet = draw.usable(star.floor_ft + 3000), draw.usable(star.floor_ft + 2000)
    said = [star.via, draw.level(feet, "cross", fix=star.fix)]
    return Case(star.flight, {0: said}, lambda track: abs(track[nearest(track, star.place)].altitude_ft - feet) <= 100)


@kind
def via_speeds_cancelled(draw):
    """Before a fix whose published speed is lower than its own."""
    choices = [
        (name, runway, legs[0].fix, legs[1].fix)
        for name, star in draw.chart.stars.items()
        for runway in star.runways or [None]
        for whole in [star.legs("STAR", runway, next(iter(star.transitions), None))]
        for legs in pairwise(whole)
        if legs[0].fix and is_named(legs[0].fix) and legs[1].fix and (legs[1].max_kt or 999) < 260
        if not legs[1].hold and 4 < distance_nm(*(draw.chart.fixes[leg.fix] for leg in legs)) < 60
    ]
    if not choices:
        return None
    name, runway, before, fix = draw.dice.choice(choices)
    flight = {"type": draw.type, "position": before, "route": [before, name], "arrival_runway": runway}
    flight |= {"altitude_ft": draw.usable(14_000), "speed_kt": 280}
    said = [command("cancel_restriction", type="speed")]
    return Case(flight, {0: said}, lambda track: track[nearest(track, draw.chart.fixes[fix])].airspeed_kt > 275)


@kind
def level_then_turn(draw):
    def flown(track):
        turning = next(state for state in track if abs(turn_to(state.heading_deg, track[0].heading_deg)) > 2)
        change = turn_to(track[0].heading_deg, track[-1].heading_deg)
        return abs(turning.altitude_ft - draw.target) <= 100 and abs(change - draw.sign * 40) <= 2

    return Case(
        draw.flight(), {0: [draw.to_target(), command("turn", 40, direction=draw.side, when=when("previous"))]}, flown
    )
