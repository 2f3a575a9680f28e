"""The mistakes that show only when the parts of an exercise are laid side by side."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from bridge.aviation import notation, slips
from bridge.aviation.chart import Chart
from bridge.aviation.routes import unknown
from bridge.flying.plans import FlightPlan, Flow, Plan
from bridge.messages.controls import Control, Emergency, PilotSettings

Keys = tuple[str | int, ...]  # that lead to a value in the file


class Mistake(NamedTuple):
    where: Keys
    cause: str
    names: tuple[str, ...] = ()  # fields and names that it rests on: if one of those is wrong, it may be no mistake


def mistakes(chart: Chart, flights: Sequence[FlightPlan], flows: Sequence[Flow]) -> Iterator[Mistake]:
    yield from _under(("chart",), _in_chart(chart))
    yield from _under(("chart",), _low_in_chart(chart))
    seen: Counter[str] = Counter()
    for number, flight in enumerate(flights):
        seen[flight.callsign] += 1
        if seen[flight.callsign] > 1:
            yield Mistake(("flights", number, "callsign"), f"{flight.callsign} is there twice", ("callsign",))
        yield from _under(("flights", number), _in_plan(flight, chart))
        yield from _under(("flights", number), _misplaced(flight, chart))
    for number, flow in enumerate(flows):
        yield from _under(("flows", number), _in_plan(flow, chart))
        for name, feet in (
            ("altitude_ft", min(flow.altitude_ft, default=None)),
            ("cleared_level_ft", flow.cleared_level_ft),
        ):
            yield from _found(slips.underground(feet, chart), "flows", number, name)


def unlisted_emergencies(
    flights: Sequence[FlightPlan], pilot: PilotSettings, script: Sequence[Control | None]
) -> Iterator[Mistake]:
    """Those that are scripted for a callsign that no listed flight has."""
    scripted: list[tuple[Keys, Emergency]] = [
        (("pilot", "emergencies", number), emergency) for number, emergency in enumerate(pilot.emergencies)
    ]
    for number, control in enumerate(script):
        ordered = (control.emergency, *(control.settings.emergencies if control.settings else ())) if control else ()
        scripted += [(("script", number, "control"), emergency) for emergency in ordered if emergency]
    listed = [flight.callsign for flight in flights]
    for where, emergency in scripted:
        if emergency.callsign not in listed:
            hint = "".join(f"; is it {near}?" for near in get_close_matches(emergency.callsign.upper(), listed, n=1))
            yield Mistake(where, f"{emergency.callsign[:20]!r} is not among the exercise's flights{hint}")


def _under(where: Keys, found: Iterable[Mistake]) -> Iterator[Mistake]:
    return (mistake._replace(where=where + mistake.where) for mistake in found)


def _missing(names: Iterable[str | None], known: Collection[str], kind: str, *where: str) -> Iterator[Mistake]:
    for name in dict.fromkeys(names):
        if name and name not in known:
            yield Mistake(where, unknown(name, list(known), kind), (name, kind))


def _frequency(written: str | None, *where: str | int) -> Iterator[Mistake]:
    """A name such as "tower" will do, but whatever starts with a digit must be a number."""
    if written and (text := written.strip())[:1].isdigit() and not re.fullmatch(r"[0-9]+(\.[0-9]*)?", text):
        meant = re.match(r"(\d{3})\D(\d{1,3})", text)
        hint = f"; is it {meant[1]}.{meant[2]}?" if meant else ""
        yield Mistake((*where, "frequency"), f"{written!r} is not a frequency{hint}")


def _in_chart(chart: Chart) -> Iterator[Mistake]:
    fixes, runways = chart.fixes, chart.runways
    for kind in ("fixes", "runways", "sids", "stars", "airways"):
        for name in getattr(chart, kind):
            if not re.fullmatch(notation.FIX_NAME, name):
                yield Mistake((kind, name), f"the name {name!r} must be capital letters and digits")
    yield from _frequency(chart.frequency)
    for number, station in enumerate(chart.stations):
        yield from _frequency(station.frequency, "stations", number)
    yield from _missing(chart.fix_names.values(), fixes, "fixes", "fix_names")
    yield from _missing(chart.holds, fixes, "fixes", "holds")
    for use in ("arrival_runway", "departure_runway"):
        yield from _missing([getattr(chart, use)], runways, "runways", use)
    for name, airway in chart.airways.items():
        yield from _missing(airway, fixes, "fixes", "airways", name)
    for name, runway in runways.items():
        legs = runway.missed_approach.route if runway.missed_approach else ()
        yield from _missing((leg.fix for leg in legs), fixes, "fixes", "runways", name, "missed_approach")
    for kind, procedures in (("sids", chart.sids), ("stars", chart.stars)):
        for name, procedure in procedures.items():
            yield from _missing((leg.fix for leg in procedure.every_leg()), fixes, "fixes", kind, name)
            yield from _missing(procedure.runways, runways, "runways", kind, name)


def _found(cause: str | None, *where: str | int) -> Iterator[Mistake]:
    if cause:
        yield Mistake(where, cause)


def _low_in_chart(chart: Chart) -> Iterator[Mistake]:
    yield from _found(slips.underground(chart.initial_level_ft, chart), "initial_level_ft")
    for name, runway in chart.runways.items():
        yield from _found(slips.underground(runway.circuit_ft, chart), "runways", name, "circuit_ft")
        if missed := runway.missed_approach:
            yield from _found(slips.underground(missed.level_ft, chart), "runways", name, "missed_approach", "level_ft")
            for leg in missed.route:
                yield from _found(slips.low_leg(leg, chart), "runways", name, "missed_approach")
    for kind, procedures in (("sids", chart.sids), ("stars", chart.stars)):
        for name, procedure in procedures.items():
            yield from _found(slips.underground(procedure.level_ft, chart), kind, name, "level_ft")
            for leg in procedure.every_leg():
                yield from _found(slips.low_leg(leg, chart), kind, name)


def _misplaced(flight: FlightPlan, chart: Chart) -> Iterator[Mistake]:
    """The ground away from the runways is not known, so a level below them may be meant."""
    for name in ("altitude_ft", "cleared_level_ft"):
        if (feet := getattr(flight, name)) and slips.is_flight_level(feet, flight.speed_kt):
            yield from _found(slips.underground(feet, chart), name)
    start = flight.position or next(iter(flight.routing(chart).fixes), "")
    if not flight.runway and start in chart.fixes:
        yield from _found(slips.astray(chart.fixes[str(start)], chart, str(start)), "position")
    elif not flight.runway and (isinstance(start, tuple) or _is_position(start)):
        yield from _found(slips.astray(notation.position(start), chart, None), "position")


def _in_plan(plan: Plan, chart: Chart) -> Iterator[Mistake]:
    yield from _frequency(plan.frequency)
    for use in ("runway", "arrival_runway"):
        yield from _missing([getattr(plan, use)], chart.runways, "runways", use)
    route = plan.routing(chart)
    yield from (Mistake(("route",), cause, (word, other or "", "fixes")) for word, cause, other in route.faults)
    position = plan.position if isinstance(plan, FlightPlan) else None
    if isinstance(position, str) and not _is_position(position):
        yield from _missing([position], chart.fixes, "fixes", "position")
    if isinstance(plan, FlightPlan) and plan.next_fix and not route.faults and plan.next_fix not in route.fixes:
        yield Mistake(("next_fix",), f"{plan.next_fix} is not on its route")
    if plan.runway:
        if position:
            yield Mistake(("position",), "it has a runway too, and can start from only one of them")
        return
    if route.sid and not position:
        yield Mistake(("runway",), f"it is missing, for the take-off on {route.sid}", ("runway", "position"))
    elif getattr(plan, "altitude_ft", None) in (None, ()):
        cause = "it is missing, and only a departure from a runway needs none"
        yield Mistake(("altitude_ft",), cause, ("altitude_ft", "altitude_m", "runway"))
    start = position or next(iter(route.fixes), None)
    steered = getattr(plan, "heading_deg", None) is not None or any(leg.fix != start for leg in route.legs)
    if not (route.faults or (start and steered)):
        cause = "it needs a fix to fly to, or heading_deg" if start else "it needs a route, a position or a runway"
        yield Mistake(("route",), cause, ("route", "position", "heading_deg", "runway"))


def _is_position(text: str) -> bool:
    try:
        return bool(notation.position(text))
    except ValueError:
        return False
