"""A route as in a flight plan, "KELDA1A KELDA L10 NORBO DCT SUTAN SUTAN2B", and the legs that it stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from bridge.aviation.chart import Chart
from bridge.aviation.levels import feet_of
from bridge.aviation.procedures import Leg, Procedure, ProcedureKind, joined

_SPEED_AND_LEVEL = re.compile(r"(?:[NK]\d{4}|M\d{3})(?:([FA])(\d{3})|[SM](\d{4})|VFR)")
_NOT_PLACES = ("DCT", "IFR", "VFR")


class Fault(NamedTuple):
    word: str  # of the route, that cannot be flown
    cause: str
    other: str | None = None  # the fix or runway that it does not go with


@dataclass
class Route:
    legs: list[Leg] = field(default_factory=list)
    sid: str | None = None
    star: str | None = None
    arrival_runway: str | None = None
    level_ft: float | None = None  # as filed
    faults: list[Fault] = field(default_factory=list)

    @property
    def fixes(self) -> list[str]:
        return [leg.fix for leg in self.legs if leg.fix]


def route_words(written: object) -> object:
    """Text as its words. The dots of an American flight plan count as spaces."""
    return re.sub(r"[.,]", " ", written).upper().split() if isinstance(written, str) else written


def unknown(name: str, known: Sequence[str], kinds: str) -> str:
    near = get_close_matches(name, known, n=1, cutoff=0.75)
    return f"{name} is not among the chart's {kinds}" + (f"; is it {near[0]}?" if near else "")


def along_airway(airway: Sequence[str], start: str, end: str) -> list[str]:
    """Its fixes after `start`, up to `end`."""
    first, last = airway.index(start), airway.index(end)
    return list(airway[first + 1 : last + 1] if first <= last else airway[last:first][::-1])


def transition_at(procedure: Procedure, fix: str | None) -> str | None:
    """The transition that has this name, or else passes this fix; with none, the only one there is."""
    transitions = procedure.transitions
    if fix in transitions:
        return fix
    if any(leg.fix == fix for part in (procedure.route, *procedure.runways.values()) for leg in part if fix):
        return None
    passing = (name for name, legs in transitions.items() if fix and any(leg.fix == fix for leg in legs))
    return next(passing, next(iter(transitions)) if len(transitions) == 1 else None)


def through(procedure: Procedure, kind: ProcedureKind, runway: str | None, fix: str | None) -> list[Leg]:
    """A SID as far as the fix, or a STAR from it. The whole, if the fix is not on it."""
    transition = transition_at(procedure, fix)
    legs = procedure.legs(kind, runway, transition)
    at = next((at for at, leg in enumerate(legs) if fix and leg.fix == fix), None)
    if at is None or (fix == transition and kind == "SID"):
        return legs
    return legs[: at + 1] if kind == "SID" else legs[at:]


def read_route(chart: Chart, words: Sequence[str], runway: str | None = None, landing: str | None = None) -> Route:
    """The route of a flight that takes off from `runway`, if it does, and is to land on `landing`."""
    route, names = Route(arrival_runway=landing), []
    for word in words:
        name = word if word in chart.fixes else word.partition("/")[0]
        if name not in chart.fixes and (filed := _SPEED_AND_LEVEL.fullmatch(name)):
            level_ft = 100 * int(filed[2]) if filed[1] else feet_of(10 * int(filed[3] or 0), "m")
            route.level_ft = route.level_ft or level_ft or None
        elif name in chart.fixes or name not in (*_NOT_PLACES, chart.airport):
            names.append(name)
    departure = _departure(chart, names, runway, route)
    arrival = _arrival(chart, names, landing, route)
    route.legs = joined([*departure, *_en_route(chart, names, departure, arrival, route), *arrival])
    return route


def _departure(chart: Chart, names: list[str], runway: str | None, route: Route) -> list[Leg]:
    """Takes the SID off the front of `names`, and its transition too if that is no fix."""
    if not names or names[0] not in chart.sids or (names[0] in chart.fixes and not runway):
        return []
    route.sid = names.pop(0)
    sid, exit_fix = chart.sids[route.sid], names[0] if names else None
    if runway and not sid.serves(runway):
        route.faults.append(_other_runway(route.sid, sid, runway))
    legs = through(sid, "SID", runway or chart.departure_runway, exit_fix)
    if exit_fix in sid.transitions and (exit_fix not in chart.fixes or exit_fix in (leg.fix for leg in legs)):
        del names[0]
    return legs


def _arrival(chart: Chart, names: list[str], landing: str | None, route: Route) -> list[Leg]:
    """Takes the STAR off the end of `names`, and its transition too if that is no fix."""
    if not names or names[-1] not in chart.stars:
        return []
    star, entry = chart.stars[names[-1]], names[-2] if len(names) > 1 else None
    if names[-1] in chart.fixes and entry != names[-1] and entry not in star.transitions:
        return []
    route.star = names.pop()
    if landing and not star.serves(landing):
        route.faults.append(_other_runway(route.star, star, landing))
    usual = chart.arrival_runway if star.serves(chart.arrival_runway) else next(iter(star.runways))
    route.arrival_runway = landing or usual
    if entry in star.transitions and entry not in chart.fixes:
        del names[-1]
    return through(star, "STAR", route.arrival_runway, entry)


def _other_runway(name: str, procedure: Procedure, runway: str) -> Fault:
    return Fault(name, f"{name} is for runway {', '.join(procedure.runways)}, not {runway}", runway)


def _en_route(chart: Chart, names: list[str], departure: list[Leg], arrival: list[Leg], route: Route) -> list[Leg]:
    before = next((leg.fix for leg in reversed(departure) if leg.fix), None)
    after = next((leg.fix for leg in arrival if leg.fix), None)
    fixes: list[str] = []
    for previous, name, following in zip([before, *names], names, [*names[1:], after], strict=False):
        airway = chart.airways.get(name, ())
        if previous and following and previous in airway and following in airway:
            fixes += along_airway(airway, previous, following)
        elif name in chart.fixes:
            fixes.append(name)
        elif airway:
            off = previous if previous not in airway else following
            cause = f"{off} is not on {name}" if off else f"the airway {name} needs a fix on each side of it"
            route.faults.append(Fault(name, cause, off))
        elif name in chart.sids or name in chart.stars:
            route.faults.append(Fault(name, f"{name} must come {'first' if name in chart.sids else 'last'}"))
        else:
            known = [*chart.fixes, *chart.airways, *chart.sids, *chart.stars]
            kinds = "fixes" if len(known) == len(chart.fixes) else "fixes, airways or procedures"
            route.faults.append(Fault(name, unknown(name, known, kinds)))
    return [Leg.model_construct(fix=fix) for fix in fixes]
