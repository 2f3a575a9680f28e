"""Headings, routings and holds."""

from itertools import groupby

from bridge.aviation.geometry import along_and_right, bearing_deg, distance_nm, moved, turn_to
from bridge.aviation.notation import is_named
from tools.clearances.cases import Case, command, kind, nearest, passes, turned, when


def _on_heading(draw, heading):
    return lambda track: abs(turn_to(track[-1].heading_deg, draw.true(heading))) <= 2


@kind
def heading(draw):
    flight = draw.flight()
    value = (flight["heading_deg"] + draw.dice.randrange(10, 350)) % 360 or 360
    said = [command("heading", value, direction=draw.side)]
    return Case(flight, {0: said}, lambda track: _on_heading(draw, value)(track) and draw.sign * turned(track) > 0)


@kind
def turn(draw):
    flight, degrees = draw.flight(), draw.dice.choice([10, 20, 30, 45, 90, 180])
    flown = _on_heading(draw, flight["heading_deg"] + draw.sign * degrees)
    said = [command("turn", degrees, direction=draw.side)]
    return Case(flight, {0: said}, lambda track: flown(track) and draw.sign * turned(track) > 0)


@kind
def track(draw):
    value = draw.dice.randrange(1, 361)
    said = [command("track", value)]
    return Case(draw.flight(), {0: said}, lambda t: abs(turn_to(t[-1].track_deg, draw.true(value))) <= 1)


@kind
def one_orbit(draw):
    said = [command("orbit", direction=draw.side, type="once")]
    return Case(
        draw.inbound(), {0: said}, lambda t: abs(turned(t) - draw.sign * 360) < 15 and passes(t, [draw.place], 1)
    )


@kind
def direct(draw):
    return Case(draw.flight(), {0: [command("direct", draw.fix)]}, lambda track: passes(track, [draw.place], 1))


@kind
def leave_on_heading(draw):
    flight, value = draw.inbound(20, *filter(None, [draw.another(draw.fix)])), draw.dice.randrange(1, 361)
    said = [command("heading", value, when=when("fix", draw.fix))]
    return Case(flight, {0: said}, lambda track: passes(track, [draw.place], 0.5) and _on_heading(draw, value)(track))


@kind
def reroute(draw):
    second = draw.another(draw.fix, 12, 35)
    third = second and draw.another(second, 12, 35)
    if not third or third == draw.fix:
        return None
    names = [draw.fix, second, third]
    said = [command("direct", draw.fix), command("route", names[1:], when=when("previous"))]
    return Case(
        draw.flight(12), {0: said}, lambda track: passes(track, [draw.chart.fixes[name] for name in names], 2.5)
    )


@kind
def airway(draw):
    fixes = draw.chart.fixes
    parts = [
        (name, way[at : at + 3])
        for name, listed in draw.chart.airways.items()
        for way in (listed, listed[::-1])
        for at in range(len(way) - 2)
        if sum(distance_nm(fixes[way[at + n]], fixes[way[at + n + 1]]) for n in range(2)) < 110
        and all(map(is_named, way[at : at + 3]))
    ]
    if not parts:
        return None
    name, way = draw.dice.choice(parts)
    places = [fixes[fix] for fix in way]
    position = moved(places[0], bearing_deg(places[1], places[0]) + draw.sign * 30, 12)
    flight = draw.flight(position=position, heading_deg=None, route=[way[2]])
    return Case(flight, {0: [command("airway", name, fix=way[0])]}, lambda track: passes(track, places))


@kind
def radial(draw):
    value, direction = draw.dice.randrange(1, 361), draw.dice.choice(["inbound", "outbound"])
    true_deg = draw.true(value)
    flight = draw.flight(position=moved(draw.place, true_deg + draw.sign * draw.dice.uniform(5, 15), 30))

    def flown(track):
        places = [along_and_right(draw.place, true_deg, state.position) for state in track]
        low, high = (2, 8) if direction == "inbound" else (55, 70)
        there = [(aside, state) for (out, aside), state in zip(places, track, strict=True) if low < out < high]
        course = true_deg + 180 * (direction == "inbound")
        return there and all(abs(aside) <= 0.5 and abs(turn_to(s.track_deg, course)) < 10 for aside, s in there)

    return Case(flight, {0: [command("radial", value, fix=draw.fix, direction=direction)]}, flown)


@kind
def offset(draw):
    flight, miles = draw.inbound(70), draw.dice.randrange(2, 11)

    def flown(track):
        aside = [along_and_right(flight["position"], draw.course(flight), track[at].position)[1] for at in (280, 295)]
        return all(abs(each - draw.sign * miles) <= 0.5 for each in aside) and passes(track, [draw.place], 1)

    return Case(flight, {0: [command("offset", miles, direction=draw.side)], 300: [command("cancel_offset")]}, flown)


@kind
def deviation(draw):
    flight, miles = draw.inbound(70), draw.dice.choice([5, 10, 15])
    said = [command("deviation", miles, unit="nm", direction=draw.side)]
    said.append(command("direct", draw.fix, when=when("weather")))

    def flown(track):
        at = nearest(track, draw.place, within_nm=1)
        aside = [
            draw.sign * along_and_right(flight["position"], draw.course(flight), s.position)[1] for s in track[:at]
        ]
        return at and miles / 2 < max(aside) <= miles and min(aside) > -0.5

    return Case(flight, {0: said}, flown)


def _holding(draw, place, inbound_deg, *, minutes=None, miles=None):
    """Its last whole lap: over the fix on the inbound track, turning to the right side, with a leg of that length."""

    def flown(track):
        near = (
            list(run)
            for close, run in groupby(range(len(track)), lambda at: distance_nm(track[at].position, place) < 0.5)
            if close
        )
        overhead = [run[len(run) // 2] for run in near]
        first, last = overhead[-2:]
        lap = track[first:last]
        course = track[max(overhead[0] - 3, 0)].track_deg if inbound_deg is None else inbound_deg
        places = [along_and_right(place, course, state.position) for state in lap]
        outbound = [
            along for (along, _), s in zip(places, lap, strict=True) if abs(turn_to(s.track_deg, course + 180)) < 3
        ]
        long_enough = abs(-min(outbound) - miles) <= 0.7 if miles else abs(len(outbound) - 60 * minutes) <= 12
        on_its_side = min(draw.sign * aside for _, aside in places) > -1
        inbound = abs(turn_to(track[last - 10].track_deg, course)) <= 10
        return abs(turned(lap) - draw.sign * 360) < 30 and long_enough and on_its_side and inbound

    return flown


@kind
def hold(draw):
    course, legs = draw.dice.randrange(5, 361, 5), draw.dice.choice([{"leg_min": 1}, {"leg_min": 2}, {"leg_nm": 7}])
    said = [command("hold", draw.fix, direction=draw.side, course=course, **legs)]
    flown = _holding(draw, draw.place, draw.true(course), minutes=legs.get("leg_min"), miles=legs.get("leg_nm"))
    return Case(
        draw.flight(8, altitude_ft=draw.usable(draw.dice.choice([8000, 12_000])), speed_kt=240), {0: said}, flown
    )


@kind
def hold_on_a_side(draw):
    compass, side_deg = draw.dice.choice([("north", 360), ("east", 90), ("south-west", 225)])
    said = [command("hold", draw.fix, direction=draw.side, compass=compass, radial=side_deg)]
    flight = draw.flight(10, altitude_ft=draw.usable(9000), speed_kt=240)
    published = draw.chart.holds.get(draw.fix)
    return (
        None if published else Case(flight, {0: said}, _holding(draw, draw.place, draw.true(side_deg + 180), minutes=1))
    )


@kind
def hold_as_published(draw):
    holds = [(fix, each) for fix, each in draw.chart.holds.items() if each.inbound_deg is not None and is_named(fix)]
    fix, published = draw.dice.choice(holds) if holds else (draw.fix, None)
    draw.place, draw.sign = draw.chart.fixes[fix], -1 if published and published.turns == "left" else 1
    inbound_deg, miles = (draw.true(published.inbound_deg), published.leg_nm) if published else (None, None)
    flown = _holding(draw, draw.place, inbound_deg, minutes=(published and published.minutes) or 1, miles=miles)
    flight = draw.flight(10, altitude_ft=draw.usable(9000), speed_kt=240)
    return Case(flight, {0: [command("hold", fix, type="published")]}, flown)


@kind
def hold_here(draw):
    flight = draw.flight(altitude_ft=draw.usable(9000), speed_kt=230)
    said = [command("hold_here", direction=draw.side)]
    return Case(flight, {0: said}, _holding(draw, flight["position"], None, minutes=1))


@kind
def leave_hold(draw):
    if not (onward := draw.another(draw.fix, 12, 35)):
        return None
    flight = draw.inbound(10, onward, altitude_ft=draw.usable(9000), speed_kt=240)

    def flown(track):
        held = all(distance_nm(state.position, draw.place) < 14 for state in track[:450])
        return held and passes(track[450:], [draw.place, draw.chart.fixes[onward]], 1)

    return Case(flight, {0: [command("hold", draw.fix)], 450: [command("leave_hold")]}, flown)


@kind
def arrival_by_name(draw):
    """One that it has not filed, by the name that it is spoken by."""
    if not draw.chart.stars:
        return None
    name, star = draw.dice.choice(list(draw.chart.stars.items()))
    runway = draw.chart.arrival_runway if star.serves(draw.chart.arrival_runway) else next(iter(star.runways))
    legs = star.legs("STAR", runway, next(iter(star.transitions), None))[:3]
    if len(legs) < 2 or not all(leg.fix and not leg.hold for leg in legs[:-1]) or not legs[-1].fix:
        return None
    places = [draw.chart.fixes[leg.fix] for leg in legs]
    if sum(map(distance_nm, places, places[1:])) > 80:
        return None
    position = moved(places[0], bearing_deg(places[1], places[0]), 8)
    flight = draw.flight(position=position, heading_deg=None, route=[legs[0].fix], altitude_ft=draw.usable(14_000))
    said = [command("procedure", next(iter(star.spoken), name), type="STAR")]
    return Case(flight, {0: said}, lambda track: passes(track, places, 2.5))
