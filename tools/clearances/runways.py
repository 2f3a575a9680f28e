"""Approaches, circuits and the runway."""

from itertools import groupby

from bridge.aviation.geometry import distance_nm, moved, turn_to
from bridge.aviation.performance import TYPES
from tools.clearances.cases import FLY_S, Case, command, kind, knots, level_at, passes, turned, when


def _runway(draw):
    name = draw.dice.choice(list(draw.chart.runways))
    return name, draw.chart.runways[name]


def _touchdowns(track, runway):
    """The seconds at which it comes down at the threshold, slow and on the centreline."""
    low = groupby(range(len(track)), lambda at: track[at].altitude_ft < runway.elevation_ft + 90)
    firsts = [next(run) for is_low, run in low if is_low]
    return [
        at
        for at in firsts
        if at
        and distance_nm(track[at].position, runway.threshold) < 0.25
        and abs(runway.final(track[at].position)[1]) < 0.03
    ]


def _landed(runway, type_name):
    def flown(track):
        slow = [at for at in _touchdowns(track, runway) if track[at].airspeed_kt < TYPES[type_name].final_kt + 5]
        return slow and len(track) < FLY_S and abs(runway.final(track[-1].position)[1]) > 0.05

    return flown


def _on_base(draw):
    """A flight on a base leg, and the heading that closes the final."""
    name, runway = _runway(draw)
    joins = moved(runway.threshold, runway.course_deg + 180, draw.dice.uniform(11, 15))
    closing = runway.course_deg - draw.sign * draw.dice.choice([20, 30, 45])
    position = moved(joins, closing + 180, draw.dice.uniform(5, 8))
    heading_deg = draw.magnetic(runway.course_deg - draw.sign * 90)
    flight = draw.flight(position=position, heading_deg=heading_deg, speed_kt=draw.dice.randrange(180, 240))
    flight["altitude_ft"] = round(runway.elevation_ft + draw.dice.choice([2500, 3000]), -2)
    said = [command("heading", draw.magnetic(closing), direction=draw.side), command("approach", name, type="ILS")]
    return flight, said, name, runway


@kind
def approach(draw):
    flight, said, _, runway = _on_base(draw)
    return Case(flight, {0: said}, _landed(runway, draw.type))


@kind
def speed_to_final(draw):
    flight, said, _, runway = _on_base(draw)

    def flown(track):
        at_six = next(state for state in track if runway.final(state.position)[0] < 6)
        return abs(at_six.airspeed_kt - 170) <= 3 and _landed(runway, draw.type)(track)

    return Case(flight, {0: [*said, knots(170, until=when("final", 5))]}, flown)


@kind
def own_approach(draw):
    name, runway = _runway(draw)
    position = moved(runway.threshold, draw.dice.uniform(0, 360), draw.dice.uniform(8, 16))
    flight = draw.flight(position=position, altitude_ft=round(runway.elevation_ft + 4000, -3), speed_kt=220)
    return Case(flight, {0: [command("approach", name, type="visual")]}, _landed(runway, draw.type))


@kind
def go_around(draw):
    """By the published missed approach, where there is one."""
    flight, said, _, runway = _on_base(draw)
    missed = runway.missed_approach

    def flown(track):
        lowest = min(range(len(track)), key=lambda at: track[at].altitude_ft)
        places = [draw.chart.fixes[leg.fix] for leg in missed.route if leg.fix] if missed else []
        climbed = level_at(missed.level_ft)(track) if missed else track[-1].altitude_ft > runway.elevation_ft + 2500
        return (
            400 < track[lowest].altitude_ft - runway.elevation_ft < 800 and climbed and passes(track[lowest:], places)
        )

    return Case(flight, {0: [*said, command("go_around", when=when("final", 2))]}, flown)


@kind
def low_approach(draw):
    flight, said, name, runway = _on_base(draw)

    def flown(track):
        lowest_ft = min(state.altitude_ft for state in track) - runway.elevation_ft
        return 50 < lowest_ft < 250 and track[-1].altitude_ft > runway.elevation_ft + 2000

    return Case(flight, {0: said, 60: [command("low_approach", name)]}, flown)


@kind
def circle(draw):
    flight, said, _, runway = _on_base(draw)
    others = [
        name for name, each in draw.chart.runways.items() if abs(turn_to(each.course_deg, runway.course_deg)) > 30
    ]
    if not others:
        return None
    name = draw.dice.choice(others)
    return Case(flight, {0: [*said, command("circle", name)]}, _landed(draw.chart.runways[name], draw.type))


def _joining(draw, leg):
    name, runway = _runway(draw)
    draw.type = draw.dice.choice([draw.type, "C172", "DA42", "BE20"])
    bearing = runway.course_deg + draw.sign * (
        draw.dice.uniform(20, 90) if leg == "downwind" else draw.dice.uniform(100, 140)
    )
    position, speed_kt = moved(runway.threshold, bearing, 5), TYPES[draw.type].final_kt + 35
    flight = draw.flight(position=position, altitude_ft=round(runway.elevation_ft + 1800, -2), speed_kt=speed_kt)
    flight["heading_deg"] = draw.magnetic(bearing + 180)
    return flight, command("join", name, direction=draw.side, type=leg), name, runway


def _downwind_nm(track, runway, sign):
    """How far beyond the threshold it flies downwind, on its own side."""
    places = [runway.final(s.position) for s in track if abs(turn_to(s.track_deg, runway.course_deg + 180)) < 10]
    return max(to_go for to_go, right in places if 0.6 < sign * right < 3)


@kind
def join_downwind(draw):
    flight, join, _, runway = _joining(draw, "downwind")
    return Case(
        flight, {0: [join]}, lambda t: 0.5 < _downwind_nm(t, runway, draw.sign) < 4 and _landed(runway, draw.type)(t)
    )


@kind
def join_base(draw):
    flight, join, _, runway = _joining(draw, "base")
    return Case(flight, {0: [join]}, _landed(runway, draw.type))


@kind
def short_approach(draw):
    flight, join, _, runway = _joining(draw, "downwind")
    most_nm = 2 if TYPES[draw.type].final_kt > 100 else 1.2
    said = {0: [join], 20: [command("short_approach")]}
    return Case(flight, said, lambda t: _downwind_nm(t, runway, draw.sign) < most_nm and _landed(runway, draw.type)(t))


@kind
def extend_downwind(draw):
    flight, join, _, runway = _joining(draw, "downwind")
    base_s = round(3600 * 12 / (TYPES[draw.type].final_kt + 25))

    def flown(track):
        going_out = abs(turn_to(track[base_s].track_deg, runway.course_deg + 180)) < 10
        return going_out and abs(turned(track[base_s : base_s + 45])) > 60 and _landed(runway, draw.type)(track)

    return Case(flight, {0: [join], 20: [command("extend_downwind")], base_s: [command("turn_base")]}, flown)


@kind
def touch_and_go(draw):
    flight, join, name, runway = _joining(draw, "downwind")

    def flown(track):
        first, second = _touchdowns(track, runway)
        return abs(turned(track[first:second]) - draw.sign * 360) < 15 and _landed(runway, draw.type)(track)

    return Case(flight, {0: [join], 30: [command("touch_and_go", name)]}, flown)


@kind
def line_up_and_take_off(draw):
    name, runway = _runway(draw)
    feet = draw.usable(runway.elevation_ft + draw.dice.randrange(4000, 9000, 1000))
    takeoff = [draw.level(feet, direction="climb", when=when("airborne")), command("takeoff", name)]

    def flown(track):
        aside = [abs(runway.final(track[at].position)[1]) for at in (15, 85)]
        rotation = next(state for state in track if state.altitude_ft > runway.elevation_ft + 10)
        on_runway = -runway.final(rotation.position)[0] * 1852 < runway.length_m and track[85].groundspeed_kt == 0
        return aside[0] > 0.05 and aside[1] < 0.001 and on_runway and level_at(feet)(track)

    return Case({"type": draw.type, "runway": name}, {20: [command("line_up", name)], 90: takeoff}, flown)


@kind
def stop_take_off(draw):
    name, runway = _runway(draw)

    def flown(track):
        rolled = 30 < max(state.groundspeed_kt for state in track) < 110
        return rolled and level_at(runway.elevation_ft)(track) and abs(runway.final(track[-1].position)[1]) > 0.05

    said = {0: [command("takeoff", name)], 40: [command("cancel_takeoff", type="stop")]}
    return Case({"type": draw.type, "runway": name}, said, flown)
